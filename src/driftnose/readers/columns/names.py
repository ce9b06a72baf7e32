"""Column names: when two are the same, and what the standard features are called."""

import re
from collections.abc import Iterable
from unicodedata import normalize

EMA_ALPHAS = (0.001, 0.01, 0.1)
FEATURE_KINDS = ("change", "relative", *(f"{phase}_{alpha}" for phase in ("rise", "fall") for alpha in EMA_ALPHAS))


def name_key(name: str) -> str:
    """What is left of a name without its case and spacing. Names with the same key are the same column.

    Examples
    --------
    >>> name_key(" Gas Resistance") == name_key("gas_resistance") == name_key("GasResistance")
    True
    >>> name_key("s1_11") == name_key("s11_1")
    False
    """
    spaced = re.sub(r"^[#;]+ *(?=[^\W\d])|[\s_\-\u200b\ufeff]+", " ", normalize("NFKC", name).casefold())
    return re.sub(r"(?<!\d) | (?!\d)", "", spaced)


def feature_names(sensors: Iterable[str]) -> tuple[str, ...]:
    """The eight standard features of each sensor, in the order of the UCI data.

    Examples
    --------
    >>> feature_names(["s1"])[:3]
    ('s1_change', 's1_relative', 's1_rise_0.001')
    """
    return tuple(f"{sensor}_{kind}" for sensor in sensors for kind in FEATURE_KINDS)


def curve_sensors(features: Iterable[str]) -> tuple[str, ...]:
    """The sensors whose response curves any of these features are named after.

    Examples
    --------
    >>> curve_sensors(["CO_change", "CO_rise_0.1", "RH"])
    ('CO',)
    """
    endings = tuple(f"_{kind}" for kind in FEATURE_KINDS)
    named = (name for name in features if name.endswith(endings))
    return tuple(dict.fromkeys(name.removesuffix(end) for name in named for end in endings if name.endswith(end)))


def step_names(steps: int) -> tuple[str, ...]:
    """The features of a heater cycle: the natural logarithm of the ohms at each step."""
    return tuple(f"step{step}_log_resistance" for step in range(1, steps + 1))


def cycle_steps(features: Iterable[str]) -> int:
    """The number of heater steps that these features come from, or 0.

    Examples
    --------
    >>> cycle_steps(step_names(10)), cycle_steps(["CO"])
    (10, 0)
    """
    steps = (re.fullmatch(r"step(\d{1,3})_log_resistance", name) for name in features)
    return max((int(step[1]) for step in steps if step), default=0)
