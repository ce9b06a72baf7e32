"""The keys of the labelling view."""

from collections.abc import Iterable

DIGITS = "123456789"


def class_keys(classes: Iterable[str]) -> dict[str, str]:
    """The key of each class that has one. A class's key depends only on those before it, so it never changes.

    A name of one character is its own key. Any other number has none, since a digit would mislead.

    Examples
    --------
    >>> class_keys(["0", "1", "10", "A", "air", "tea"])
    {'0': '0', '1': '1', 'A': 'a', 'air': '2', 'tea': '3'}
    """
    classes_by_key: dict[str, str] = {}
    for label in classes:
        wanted = label.lower() if len(label) == 1 and label.isascii() else "" if _is_number(label) else DIGITS
        if key := next((key for key in wanted if key not in classes_by_key), None):
            classes_by_key[key] = label
    return {label: key for key, label in classes_by_key.items()}


def _is_number(label: str) -> bool:
    return label.lstrip("+-").replace(".", "").replace(",", "").isdecimal()
