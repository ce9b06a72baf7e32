"""Numbers and names in a sentence, written the same way by every layer."""

import math
from collections.abc import Iterable


def count(n: int, noun: str) -> str:
    """A number with its noun.

    Examples
    --------
    >>> count(1, "row"), count(3600, "row"), count(2, "class")
    ('1 row', '3,600 rows', '2 classes')
    """
    return f"{n:,} {noun}{'' if n == 1 else 'es' if noun.endswith(('s', 'ch')) else 's'}"


def listing(names: Iterable[str], most: int = 5, word: str = "and") -> str:
    """Names in a sentence.

    Examples
    --------
    >>> listing("abc"), listing("abcdef", most=2), listing("ab", word="or")
    ('a, b and c', 'a, b and 4 more', 'a or b')
    """
    shown = list(names)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def percent(share: float) -> str:
    """A share to a tenth of a percent, rounded down, so that an accuracy just short of a target never shows as it.

    Examples
    --------
    >>> percent(0.98999), percent(0.99), percent(1)
    ('98.9%', '99%', '100%')
    """
    return f"{math.floor(share * 1000 + 1e-9) / 10:g}%"
