"""When two names are the same name, and which is nearest to one that is not known."""

from collections.abc import Iterable
from difflib import get_close_matches
from unicodedata import normalize


def label_key(text: str) -> str:
    """Texts with the same key are the same label.

    Examples
    --------
    >>> label_key(" Carbon  Monoxide") == label_key("carbon monoxide")
    True
    """
    return " ".join(normalize("NFKC", text).casefold().split())


def nearest(text: str, known: Iterable[str]) -> str:
    """A question that names the closest of ``known``, after a space, or nothing if none is close."""
    spellings = {label_key(name): name for name in known}
    close = get_close_matches(label_key(text), spellings, n=1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""
