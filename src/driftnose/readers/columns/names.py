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
    spaced = re.sub(r"[\s_\-\u200b\ufeff]+", " ", normalize("NFKC", name).casefold())
    return re.sub(r"(?<!\d) | (?!\d)", "", spaced)


def feature_names(sensors: Iterable[str]) -> tuple[str, ...]:
    """The eight standard features of each sensor, in the order of the UCI data.

    Examples
    --------
    >>> feature_names(["s1"])[:3]
    ('s1_change', 's1_relative', 's1_rise_0.001')
    """
    return tuple(f"{sensor}_{kind}" for sensor in sensors for kind in FEATURE_KINDS)
