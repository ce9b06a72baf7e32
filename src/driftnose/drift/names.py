"""What the names of features say about their sensors and their scale."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

_SEPARATOR = re.compile(r"[_ :/]+|(?<!\d)[.-]|[.-](?!\d)")
_STATISTIC = re.compile(
    r"(?i)(?:max|min|mean|avg|median|s(?:t?d)|var|peak|area|auc|integral|slope|rise|fall|decay|recovery|steady|base"
    r"|change|delta|d?r(?:el)?$|relative|ratio|resp|norm|ema|amp|range|final|raw|time|step|[tf]\d)"
)


def group_sensors(features: Sequence[str]) -> dict[str, list[str]]:
    """The features of each sensor, whose name may come first or last. Any other feature stands for itself.

    Examples
    --------
    >>> group_sensors(["NO2_change", "NO2_rise_0.1", "s1_t5", "s1_t10", "peak_area", "peak_time"])
    {'NO2': ['NO2_change', 'NO2_rise_0.1'], 's1': ['s1_t5', 's1_t10'], 'peak_area': ['peak_area'], \
'peak_time': ['peak_time']}
    >>> group_sensors(["max_MQ-2", "max_left", "slope_MQ-2", "slope_left"])
    {'MQ-2': ['max_MQ-2', 'slope_MQ-2'], 'left': ['max_left', 'slope_left']}
    """
    groups = defaultdict(list)
    for name in features:
        groups[name if is_heater_step(name) else next(_sensor_names(name), name)].append(name)
    return {sensor if len(own) > 1 else own[0]: own for sensor, own in groups.items()}


def logarithm_base(feature: str) -> float:
    """The natural logarithm of the base, for a feature that is named as a logarithm. Otherwise 0.

    Examples
    --------
    >>> [round(logarithm_base(name), 1) for name in ("step1_log_resistance", "log10(R)", "analog1")]
    [1.0, 2.3, 0]
    """
    found = re.search(r"(?i)(?<![a-z])(?:ln|log(10|2)?)(?![a-z\d])", feature)
    return math.log(float(found[1] or math.e)) if found else 0


def is_heater_step(sensor: str) -> bool:
    """Whether the name is that of a step of one chip's heater cycle, which has no array to be measured against."""
    return bool(re.match(r"(?i)(?:heater[_ ]?)?step[_ ]?\d", sensor))


def _sensor_names(feature: str) -> Iterator[str]:
    """The ends of a feature's name that may be its sensor's, the likeliest first."""
    from driftnose.readers.columns.vocabulary import names_a_sensor  # the readers are slow to import

    cuts = [(feature[: cut.start()], feature[cut.end() :]) for cut in _SEPARATOR.finditer(feature)]
    cuts = [(head, tail) for head, tail in cuts if head and tail]
    ends = [*cuts, *((tail, head) for head, tail in reversed(cuts))]
    numbered = [end for end, _ in ends if re.fullmatch(r"[^\W\d_]+[-_ .]?\d+[A-Za-z]?", end) and names_a_sensor(end)]
    yield from (end for end in numbered if not any(other != end and other in end for other in numbered))
    yield from (end for end, rest in ends if _STATISTIC.match(rest) and not _STATISTIC.match(end))
