"""From a sheet's lines to samples, whatever a spreadsheet has done to their ids."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from driftnose.errors import InputError, Remedy
from driftnose.project.labelling.matching import IdIndex, as_number
from driftnose.project.labelling.samples import index_samples, no_such_sample, row_key
from driftnose.project.labelling.worksheet import Line, read_sheet
from driftnose.project.results.messages import batch_name
from driftnose.project.spelling import label_key
from driftnose.project.storage import provenance
from driftnose.project.storage.records import Batch, Rows
from driftnose.project.storage.store import Store
from driftnose.readers import Table

_KEY = re.compile(r"k(\d+)_(\d+)_([0-9a-f]{8})")
# A spreadsheet leaves a word alone, unless it reads as a truth value or, like Mar-01, as a date.
_MONTHS = "jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz]"
_STABLE = re.compile(rf"(?!(true|false)$|({_MONTHS})[a-z]*[-/. ]*[\d-]+$)[^\W\d_]", re.IGNORECASE)


class Locator:
    """Finds the samples that a sheet's lines mean. Lines that name no batch are about ``default``, or the newest."""

    def __init__(self, store: Store, rows_of: Callable[[int], Rows], default: str | None, by_row: bool) -> None:
        self.store, self.rows_of, self.by_row = store, rows_of, by_row
        self.default, self.assumed = store.batch(default), default is None
        self.batches = {batch.number: batch for batch in store.batches()[1:]}
        self.named = {label_key(batch.name): batch for batch in self.batches.values()}

    def batch(self, line: Line) -> Batch:
        """The batch that a line is about."""
        key = _KEY.fullmatch(line.key)
        if batch := (key and self.batches.get(int(key[1]))) or self.named.get(label_key(line.batch)):
            return batch
        try:
            return self.store.batch(line.batch) if line.batch else self.default
        except InputError as error:
            raise InputError(f"{line.place}: {error.cause}", *error.remedies) from None

    def locate(self, lines: Iterable[Line], *, strict: bool = True) -> Iterator[tuple[Batch, Line, int | None]]:
        """Each line with its batch and its first row, or None if that was unreadable or, unless strict, unknown."""
        placed = sorted(((self.batch(line), line) for line in lines), key=lambda pair: pair[0].number)
        for batch, pairs in groupby(placed, key=lambda pair: pair[0]):
            group, rows = [line for _, line in pairs], self.rows_of(batch.number)
            index = index_samples(rows, {line.id for line in group}, by_row=self.by_row)
            unreadable, asked = {row.id for row in rows.unreadable}, self.store.ledger(batch.number).asked
            asked_numbers: dict[float | None, list[int]] = {}
            for row in asked:
                asked_numbers.setdefault(as_number(index.ids[row]), []).append(row)
            formerly = provenance.asked_in_removed(self.store, batch.name) if self.assumed else set()
            for line in group:
                found = _by_key(line, batch, rows, index)
                if found is None and line.id not in unreadable:
                    number = as_number(line.id)
                    found = _by_id(line, index, [] if number is None else asked_numbers.get(number, []))
                    if line.batch and line.id in formerly and found not in asked:
                        raise _stale(
                            line, batch, Remedy("batch", "If they are the same, name the batch", (batch.name,))
                        )
                    if found is None and strict and not line.id:
                        raise InputError(f"{line.place}: The id is missing.")
                    if found is None and strict:
                        raise no_such_sample(batch, rows, line.id, line.place)
                yield batch, line, found


def listed_rows(table: Table, store: Store, batch: Batch, rows: Rows) -> list[int]:
    """The samples of a batch that a list names. The list may name others too, as an inventory does."""
    sheet = read_sheet(table, store.settings(), labelled=False)
    locator = Locator(store, lambda _: rows, batch.name, sheet.by_row)
    lines = [line for line in sheet.lines if locator.batch(line) == batch]
    if len(table.columns) == 1:  # a list typed without a heading begins with an id
        lines.append(Line("", table.columns[0], "", 0, table.name))
    found = [row for *_, row in locator.locate(lines, strict=False) if row is not None]
    if not found:
        raise InputError(
            f"{table.name} names no sample of {batch_name(batch.name)}, whose ids are like {rows.names[0]!r}."
        )
    return found


def _by_key(line: Line, batch: Batch, rows: Rows, index: IdIndex) -> int | None:
    """The sample that the key names, unless the user has written another sample's id on the line."""
    if not (key := _KEY.fullmatch(line.key)):
        return None
    keyed, named = int(key[2]), index.exact.get(line.id)

    def measured(row: int | None) -> bool:
        return row is not None and row < len(rows.X) and row_key(batch.number, rows, row).endswith(key[3])

    if measured(keyed):
        keyed = int(rows.leads[keyed])
        if named == keyed or not line.id or keyed in (alike := index.similar(line.id)):
            return keyed
        # Only a spreadsheet's rewriting is passed over, and it makes nothing that could be another sample's id.
        rewritten = not _STABLE.match(rows.names[keyed]) and named is None and (not alike or "E+" in line.id)
        return keyed if rewritten else None
    if measured(named):  # the batch was removed, and added again from a mended file
        return named
    raise _stale(line, batch)


def _stale(line: Line, batch: Batch, *remedies: Remedy) -> InputError:
    return InputError(
        f"{line.place}: this worksheet was made for other measurements than {batch_name(batch.name)} now holds. "
        f"Those that {line.id!r} was asked for have been removed since.",
        *remedies,
    )


def _by_id(line: Line, index: IdIndex, asked_alike: list[int]) -> int | None:
    """``asked_alike`` are the samples that were asked and whose id is the same number as the line's."""
    row = index.exact.get(line.id)
    if row is not None and (not asked_alike or row in asked_alike or re.search(r"^0\d|\d[eE]\d", line.id)):
        return row
    candidates = (asked_alike or list(index.similar(line.id))) + ([] if row is None else [row])
    if len(candidates) > 1:
        raise InputError(
            f"{line.place}: the id {line.id!r} could be {index.ids[candidates[0]]!r} or {index.ids[candidates[1]]!r}, "
            "since spreadsheets rewrite numbers. Give this answer on the worksheet that ask wrote, or by its id alone."
        )
    return candidates[0] if candidates else None
