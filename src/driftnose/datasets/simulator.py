"""A seeded simulator of an array of metal-oxide gas sensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.checks import check_count
from driftnose.datasets.labelled import Labelled
from driftnose.errors import InputError

GAS_NAMES = (
    *("ethanol", "ethylene", "ammonia", "acetaldehyde", "acetone", "toluene", "methane", "propane", "butane"),
    *("hydrogen", "methanol", "isopropanol", "benzene", "xylene", "formaldehyde", "hexane", "styrene", "limonene"),
    *(f"gas{number}" for number in range(19, 51)),
)
TRAITS = 4  # hidden properties of a molecule, such as its polarity, to which the sensors respond
BLOCK = 4096
HUMIDITY = "humidity"
REPEATABILITY = 0.3  # the noise between replicates, as a share of that between samples


@dataclass(frozen=True)
class _Array:
    """An instrument at one age. Each attribute has shape (n_gases, n_sensors) or (n_sensors,)."""

    sensitivity: Floats
    exponent: Floats
    time_constant: Floats
    offset: Floats
    damping: Floats


@dataclass(frozen=True)
class Simulator:
    """One design of instrument, which can be measured at any age and built any number of times.

    A sensor's steady response to a gas is a power law of the concentration, damped by humidity, and approached
    with a time constant that depends on the sensor and the gas. With age each sensor loses gain, slows and shifts
    its baseline at its own rate, and its selectivity changes differently for each gas. Humidity follows the
    seasons. The gas names are only names: no constant is taken from a real gas or sensor.

    Parameters
    ----------
    sensors : int
    features : int
        For each sensor: the steady response, then rates of rise and fall over ever longer times.
    gases : int
        From 2 to 50.
    noise : float
        Relative standard deviation of one reading.
    variation : float
        Relative standard deviation of a sensor's gain between devices.
    seed : int
        Fixes the design, its devices, and everything that they measure.
    hygrometer : bool
        Adds the ambient column ``humidity``, in percent, after the sensors' columns.

    Examples
    --------
    >>> nose = Simulator(sensors=8, features=2, gases=3)
    >>> reference, batch = nose.measure(300), nose.measure(500, age=12)
    >>> batch.X.shape, batch.feature_names[:3]
    ((500, 16), ('s1_response', 's1_rise1', 's2_response'))
    """

    sensors: int = 16
    features: int = 4
    gases: int = 6
    noise: float = 0.05
    variation: float = 0.15
    seed: int = 0
    hygrometer: bool = False

    def __post_init__(self) -> None:
        for name, least in (("sensors", 1), ("features", 1), ("gases", 2), ("seed", 0)):
            check_count(getattr(self, name), name, least)
        if self.gases > len(GAS_NAMES):
            raise InputError(f"The simulator has at most {len(GAS_NAMES)} gases, not {self.gases}.")
        _check_amount(self.noise, "noise")
        _check_amount(self.variation, "variation")

    @property
    def gas_names(self) -> tuple[str, ...]:
        """The labels that ``measure`` gives."""
        return GAS_NAMES[: self.gases]

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The columns that ``measure`` gives, a sensor at a time."""
        kinds = ["response", *(f"{('rise', 'fall')[k % 2]}{k // 2 + 1}" for k in range(self.features - 1))]
        return (*(f"s{sensor + 1}_{kind}" for sensor in range(self.sensors) for kind in kinds), *self.ambient)

    @property
    def ambient(self) -> tuple[str, ...]:
        """Those of ``feature_names`` that are not sensors."""
        return (HUMIDITY,) * self.hygrometer

    def measure(
        self,
        rows: int = 600,
        age: float = 0,
        *,
        device: int = 0,
        gases: Sequence[str] | None = None,
        seed: int = 0,
        humidity: tuple[float, float] | None = None,
        replicates: int = 1,
    ) -> Labelled:
        """Measure the gases equally often, in random order and at random concentrations from 10 to 300 ppm.

        Parameters
        ----------
        rows : int
        age : float
            Months in service.
        device : int
            Device 0 is the design itself. Every other has its own manufacturing errors and ages in its own way.
        gases : sequence of str, optional
            Some of ``gas_names``. By default, all.
        seed : int
            Gives other rows from the same device at the same age.
        humidity : (float, float), optional
            The least and the greatest relative humidity, in percent. By default it follows the season.
        replicates : int
            Rows of each sample. They stand together, share their ``groups``, and differ by a little noise.
        """
        for name, count in (("rows", rows), ("device", device), ("seed", seed)):
            check_count(count, name)
        check_count(replicates, "replicates", 1)
        _check_amount(age, "age")
        if humidity is not None and not (np.shape(humidity) == (2,) and 0 <= humidity[0] <= humidity[1] <= 100):
            raise InputError(f"humidity must be a range within 0 to 100, such as (35, 45), not {humidity!r}.")
        present = self.gas_names if gases is None else tuple(gases)
        if not present or not set(present) <= set(self.gas_names):
            raise InputError(f"gases must be some of {', '.join(self.gas_names)}, not {gases!r}.")

        rng = np.random.default_rng([self.seed, 2, device, round(age * 1e6), seed])
        count = -(-rows // replicates)
        codes = rng.permutation(np.resize([self.gas_names.index(gas) for gas in present], count))
        ppm = np.round(10 * 30 ** rng.random(count), 1)
        season = 45 + 12 * np.sin(age * np.pi / 6)
        moisture = np.clip(rng.normal(season, 8, count), 5, 95) if humidity is None else rng.uniform(*humidity, count)
        array, X = self._aged(device, age), np.empty((count, len(self.feature_names)))
        sensors = slice(self.sensors * self.features)
        for start in range(0, count, BLOCK):
            block = slice(start, start + BLOCK)
            X[block, sensors] = self._read(array, codes[block], ppm[block], moisture[block], rng)
        X[:, sensors.stop :] = moisture.round(1)[:, None]
        samples, groups = np.arange(rows) // replicates, None
        if replicates > 1:
            X, groups = X[samples], samples
            X[:, sensors] *= rng.lognormal(0, REPEATABILITY * self.noise, (rows, sensors.stop))
        name = f"device {device}, " * bool(device) + f"month {age:g}"
        labels = np.array(self.gas_names)[codes[samples]]
        return Labelled(X, labels, ppm[samples], self.feature_names, name, groups, self.ambient)

    @cached_property
    def _design(self) -> _Array:
        rng = np.random.default_rng([self.seed, 0])
        traits = rng.normal(size=(self.gases, TRAITS))

        def by_gas(spread: float) -> Floats:
            shared = traits @ rng.normal(size=(TRAITS, self.sensors)) / np.sqrt(TRAITS)
            return np.exp(spread * (shared + 0.5 * rng.normal(size=shared.shape)))

        return _Array(
            sensitivity=rng.lognormal(2, 0.7, self.sensors) * by_gas(0.09),
            exponent=rng.uniform(0.4, 0.7, self.sensors) * by_gas(0.04),
            time_constant=rng.lognormal(2.5, 0.3, self.sensors) * by_gas(0.04),
            offset=np.zeros(self.sensors),
            damping=rng.uniform(0, 0.015, self.sensors),
        )

    def _aged(self, device: int, months: float) -> _Array:
        new, rng = self._design, np.random.default_rng([self.seed, 1, device])
        shape, wear, error = new.sensitivity.shape, (months / 12) ** 0.7, self.variation * bool(device)
        built = error * (rng.normal(size=self.sensors) + 0.3 * rng.normal(size=shape))
        lost = wear * (rng.gamma(6, 0.05, self.sensors) + rng.normal(0, 0.1, shape))
        slowed = wear * (rng.gamma(6, 0.025, self.sensors) + rng.normal(0, 0.05, shape))
        return _Array(
            sensitivity=new.sensitivity * np.exp(built - lost),
            exponent=new.exponent * np.exp(np.tanh(wear) * rng.normal(0, 0.05, shape)),
            time_constant=new.time_constant * np.exp(slowed + 0.5 * error * rng.normal(size=self.sensors)),
            offset=wear * rng.normal(0, 0.02, self.sensors) * new.sensitivity.mean(axis=0),
            damping=new.damping,
        )

    def _read(self, array: _Array, codes: Ints, ppm: Floats, humidity: Floats, rng: np.random.Generator) -> Floats:
        steady = array.sensitivity[codes] * (ppm[:, None] / 50) ** array.exponent[codes]
        steady *= np.exp(-array.damping * (humidity[:, None] - 45) + rng.normal(0, self.noise, steady.shape))
        flow = rng.lognormal(0, 0.15, (len(codes), 1))
        time_constant = array.time_constant[codes] / flow * (ppm[:, None] / 50) ** -0.15

        # The mean slope of a first-order response over each window. Recovery is three times slower than the rise.
        k = np.arange(self.features - 1)
        seconds, falling = 4.0 * (k // 2 + 1) ** 2, k % 2 == 1
        slopes = -np.expm1(-seconds / (time_constant[..., None] * np.where(falling, 3, 1))) / seconds
        X = np.dstack([steady + array.offset, steady[..., None] * np.where(falling, -slopes, slopes)])
        return (X * rng.lognormal(0, self.noise, X.shape)).reshape(len(codes), -1)


def _check_amount(value: object, what: str) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise InputError(f"{what} must be a number of 0 or more, not {value!r}.")
