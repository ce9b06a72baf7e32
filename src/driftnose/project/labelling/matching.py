"""Labels and ids as people type them and spreadsheets save them, matched to the ones that a project knows."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from unicodedata import normalize

import polars as pl

from driftnose.checks import check_class_count
from driftnose.errors import InputError
from driftnose.messages import listing

BLANKS = frozenset({"", "?", "-", "n/a", "#n/a", "na", "nan"})


class UnknownLabelError(InputError):
    """A label is none of the project's classes, and was not declared a new one."""


def label_key(text: str) -> str:
    """Texts with the same key are the same label.

    Examples
    --------
    >>> label_key(" Carbon  Monoxide") == label_key("carbon monoxide")
    True
    """
    return " ".join(normalize("NFKC", text).casefold().split())


def as_number(text: str) -> float | None:
    """The number that a spreadsheet would make of a text, if any."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def nearest(text: str, known: Iterable[str]) -> str:
    """A question that names the closest of ``known``, after a space, or nothing if none is close."""
    spellings = {label_key(name): name for name in known}
    close = get_close_matches(label_key(text), spellings, n=1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def one_spelling(cells: pl.Series) -> dict[str, str]:
    """For each distinct cell of a reference's label column, the class's commonest spelling, or "" for a blank."""
    counts, chosen = Counter(cells.to_list()), dict.fromkeys(BLANKS, "")
    keys = {cell: re.sub(r"^(-?\d+)[.,]0+$", r"\1", label_key(cell)) for cell in counts}  # programs write 1 as 1.0
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell.swapcase())):
        chosen.setdefault(keys[cell], " ".join(cell.split()))
    check_class_count(len(chosen) - len(BLANKS))
    return {cell: chosen[key] for cell, key in keys.items()}


class Vocabulary:
    """A project's classes, with any that the user has declared new.

    Examples
    --------
    >>> Vocabulary(["acetone", "ethanol"]).label(" Ethanol", "Line 2")
    'ethanol'
    """

    def __init__(self, classes: Iterable[str], new: str | Iterable[str] = ()) -> None:
        self.spellings = {label_key(label): label for label in classes}
        for label in [new] if isinstance(new, str) else new:
            if label_key(label) in BLANKS:
                raise InputError(f"{label!r} cannot be a class: it stands for a missing label.")
            self.spellings.setdefault(label_key(label), " ".join(label.split()))
        check_class_count(len(self.spellings))

    def __contains__(self, cell: str) -> bool:
        return label_key(cell) in self.spellings

    def label(self, cell: str, place: str) -> str | None:
        """The class that a cell names, or None if it is blank. ``place`` says where the cell is, for the error."""
        key, classes = label_key(cell), sorted(self.spellings.values())
        if key in self.spellings or key in BLANKS:
            return self.spellings.get(key)
        number = as_number(key)
        if number is not None and len(equal := [label for label in classes if as_number(label) == number]) == 1:
            return equal[0]
        hint = nearest(cell, classes) or f" The classes are {listing(classes, 12)}."
        raise UnknownLabelError(f"{place}: {cell.strip()!r} is not a known class.{hint}")

    def required(self, cell: object, place: str) -> str:
        """Like ``label``, where a blank is a mistake."""
        if cell is None or (label := self.label(str(cell), place)) is None:
            raise InputError(f"{place}: the label is missing.")
        return label


class IdIndex:
    """Finds the rows that some cells name, with one pass over a batch's ids however many cells there are.

    Examples
    --------
    >>> index = IdIndex(pl.Series(["007", "1E5", "b"]), ["7", "100000", "B"])
    >>> index.similar("7"), index.similar("100000"), index.similar("B"), index.exact
    ([0], [1], [2], {})
    """

    def __init__(self, ids: pl.Series, cells: Collection[str]) -> None:
        self.ids, self.cells = ids, cells
        rows = ids.is_in(list(cells)).arg_true()
        self.exact: dict[str, int] = dict(zip(ids.gather(rows), rows, strict=True))
        self._alike: dict[str | float, list[int]] | None = None

    def similar(self, cell: str) -> Sequence[int]:
        """The rows whose id is the same number as the cell, or the same text but for its case."""
        if self._alike is None:
            numbers = self.ids.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
            wanted = numbers.is_in([number for text in self.cells if (number := as_number(text)) is not None])
            wanted = wanted.fill_null(False) | self.ids.str.to_lowercase().is_in([text.lower() for text in self.cells])
            self._alike = {}
            for row, id in zip(wanted.arg_true(), self.ids.filter(wanted), strict=True):
                self._alike.setdefault(_loose(id), []).append(row)
        return self._alike.get(_loose(cell), ())


def _loose(text: str) -> str | float:
    number = as_number(text)
    return number if number is not None and abs(number) < 2**53 else text.lower()
