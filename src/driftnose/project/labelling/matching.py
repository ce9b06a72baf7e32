"""Labels and ids as people type them and spreadsheets save them, matched to the ones that a project knows."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

import polars as pl

from driftnose.arrays import Ints
from driftnose.checks import check_class_count
from driftnose.errors import InputError, Remedy
from driftnose.messages import listing
from driftnose.project.spelling import label_key

BLANKS = frozenset({"", "?", "-", "n/a", "#n/a", "na", "nan"})


class UnknownLabelError(InputError):
    """A label is none of the project's classes, and was not declared a new one. ``nearest`` are like it."""

    label: str = ""
    nearest: tuple[str, ...] = ()


def as_number(text: str) -> float | None:
    """The number that a spreadsheet would make of a text, if any."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def one_spelling(cells: pl.Series) -> dict[str, str]:
    """For each distinct cell of a reference's label column, the class's commonest spelling, or "" for a blank.

    Examples
    --------
    >>> sorted(set(one_spelling(pl.Series(["-", "+", "Na", "NA"])).values())), one_spelling(pl.Series(["-"]))
    (['', '+', '-', 'Na'], {'-': ''})
    """
    counts, chosen = Counter(cells.to_list()), dict[str, str]()
    graded = any(re.fullmatch(r"\d?\++|\+/?-|±", label_key(cell)) for cell in counts)
    keys = {  # programs write 1 as 1.0
        cell: re.sub(r"^(-?\d+)[.,]0+$", r"\1", label_key(cell)) for cell in counts if not is_blank(cell, graded)
    }
    for cell in sorted(keys, key=lambda cell: (-counts[cell], cell.swapcase())):
        chosen.setdefault(keys[cell], " ".join(cell.split()))
    check_class_count(len(chosen))
    return {cell: chosen[keys[cell]] if cell in keys else "" for cell in counts}


def is_blank(cell: str, graded: bool = False) -> bool:
    """Whether a cell stands for a missing label. Na is sodium, and a dash is a class where classes are ``graded``."""
    key = label_key(cell)
    return key in BLANKS and cell.strip() != "Na" and not (graded and key == "-")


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
            if is_blank(label, graded=True):
                raise InputError(f"{label!r} cannot be a class: it stands for a missing label.")
            self.spellings.setdefault(label_key(label), " ".join(label.split()))
        check_class_count(len(self.spellings))

    def __contains__(self, cell: str) -> bool:
        return label_key(cell) in self.spellings

    def blank(self, cell: str) -> bool:
        """Whether a cell gives no label."""
        return is_blank(cell, graded="-" in self.spellings)

    def label(self, cell: str, place: str) -> str | None:
        """The class that a cell names, or None if it is blank. ``place`` says where the cell is, for the error."""
        if self.blank(cell):
            return None
        if (key := label_key(cell)) in self.spellings:
            return self.spellings[key]
        number, classes = as_number(key), sorted(self.spellings.values())
        if number is not None and len(equal := [label for label in classes if as_number(label) == number]) == 1:
            return equal[0]
        close = [*get_close_matches(key, self.spellings), *(k for k in self.spellings if key in k or k in key.split())]
        near = tuple(self.spellings[known] for known in dict.fromkeys(close))
        hint = f"Did you mean {near[0]!r}?" if near else f"The classes are {listing(classes, 12)}."
        remedy = Remedy("new_classes", "If it is a new class, say so", (cell.strip(),))
        error = UnknownLabelError(f"{place}: {cell.strip()!r} is not a known class. {hint}", remedy)
        error.label, error.nearest = cell.strip(), near
        raise error


class IdIndex:
    """Finds the rows that some cells name, with one pass over a batch's ids however many cells there are.

    With ``leads``, which gives each row's sample's first row, it finds those instead.

    Examples
    --------
    >>> index = IdIndex(pl.Series(["007", "1E5", "b"]), ["7", "100000", "B"])
    >>> index.similar("7"), index.similar("100000"), index.similar("B"), index.exact
    ([0], [1], [2], {})
    """

    def __init__(self, ids: pl.Series, cells: Collection[str], leads: Ints | None = None) -> None:
        self.ids, self.cells, self._leads = ids, cells, leads
        self.exact = dict(self._found(ids.is_in(list(cells))))
        self._alike: dict[str | float, list[int]] | None = None

    def similar(self, cell: str) -> Sequence[int]:
        """The rows whose id is the same number as the cell, or the same text but for its case."""
        if self._alike is None:
            numbers = self.ids.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
            wanted = numbers.is_in([number for text in self.cells if (number := as_number(text)) is not None])
            wanted = wanted.fill_null(False) | self.ids.str.to_lowercase().is_in([text.lower() for text in self.cells])
            self._alike = {}
            for id, row in dict.fromkeys(self._found(wanted)):
                self._alike.setdefault(loose_id(id), []).append(row)
        return self._alike.get(loose_id(cell), ())

    def _found(self, wanted: pl.Series) -> Iterable[tuple[str, int]]:
        rows = wanted.arg_true().to_numpy()
        return zip(self.ids.gather(rows), (rows if self._leads is None else self._leads[rows]).tolist(), strict=True)


def loose_id(text: str) -> str | float:
    """What is left of an id after a spreadsheet or a typist has had it."""
    number = as_number(text)
    return number if number is not None and abs(number) < 2**53 else text.lower()
