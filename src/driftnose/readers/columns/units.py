"""Units of readings: where a name states one, and the exact conversion between two."""

import re
from unicodedata import normalize

UNITS = r"(?i:[km]?(?:Ω|ohms?)|[km]?Hz|pp[mb])|[mμu]?V|[mμun]A|%|°[CF]|[hk]?Pa|mbar|m?s"
_IN_NAME = re.compile(rf"(.*\S) *[(\[] *({UNITS}) *[)\]]|(.*[^ _/])[ _/]+({UNITS})")

# A unit's quantity, its size, and where its zero lies. Letter case is often lost, and no gas sensor reads milliohms.
_SCALES = {
    prefix + unit: (unit, size, 0.0)
    for units, prefixes in [
        (("ω", "hz"), {"": 1, "k": 1e3, "m": 1e6}),
        (("v", "a", "s"), {"": 1e9, "m": 1e6, "u": 1e3, "n": 1}),
        (("pa",), {"": 1, "h": 100, "k": 1e3}),
    ]
    for unit in units
    for prefix, size in prefixes.items()
} | {
    "mbar": ("pa", 100, 0),
    "ppb": ("ppb", 1, 0),
    "ppm": ("ppb", 1e3, 0),
    "°c": ("°c", 9, 0),
    "°f": ("°c", 5, 32),
}
_SPELLINGS = {
    r"ohms?": "ω",
    "μ": "u",
    r"deg(?=[cf])": "°",
    "^sec$": "s",
    "^%rh$": "%",
    r"^counts?$": "count",
    r"\s": "",
}


def split_unit(name: str) -> tuple[str, str]:
    """A column's name without its unit, and the unit or an empty string.

    Examples
    --------
    >>> split_unit("MQ2 (kΩ)"), split_unit("CO_ppm"), split_unit("PT08.S1(CO)")
    (('MQ2', 'kΩ'), ('CO', 'ppm'), ('PT08.S1(CO)', ''))
    """
    found = _IN_NAME.fullmatch(normalize("NFKC", name)) if len(name) < 200 else None
    return (found[1] or found[3], found[2] or found[4]) if found else (name, "")


def conversion(unit: str, target: str) -> tuple[float, float] | None:
    """The factor and then the offset that turn readings in ``unit`` into ``target``, or None if there are none.

    Examples
    --------
    >>> conversion("Ohm", "kΩ"), conversion("°C", "°F"), conversion("V", "Ω")
    ((0.001, 0.0), (1.8, 32.0), None)
    """
    (quantity, size, zero), (wanted, target_size, target_zero) = _scale(unit), _scale(target)
    factor = size / target_size
    return (factor, target_zero - zero * factor) if quantity == wanted else None


def _scale(unit: str) -> tuple[str, float, float]:
    key = normalize("NFKC", unit).casefold()
    for pattern, spelling in reversed(_SPELLINGS.items()):
        key = re.sub(pattern, spelling, key)
    return _SCALES.get(key, (key, 1, 0))
