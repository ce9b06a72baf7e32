"""From a name to a sample. A sample goes by its group's name or by the id of any of its rows."""

import zlib
from collections.abc import Collection, Iterable
from itertools import islice

import numpy as np

from driftnose.arrays import Ints
from driftnose.errors import InputError, Remedy
from driftnose.project.labelling.matching import IdIndex
from driftnose.project.results.messages import batch_name
from driftnose.project.spelling import nearest
from driftnose.project.storage.records import Batch, Rows


def row_key(batch: int, rows: Rows, row: int) -> str:
    """A word that no spreadsheet alters, naming a batch, a row and that row's readings."""
    return f"k{batch}_{row}_{zlib.crc32(rows.X[row].astype('<f8').tobytes()):08x}"


def index_samples(rows: Rows, cells: Collection[str], *, by_row: bool = False) -> IdIndex:
    """Find the first rows of the samples that some cells name: as groups, or with ``by_row`` as rows.

    The other kind of name serves too, unless the two kinds overlap, as lots 1 to 4 and rows 1 to 18 do.
    """
    if rows.groups is None:
        return IdIndex(rows.ids, cells)
    meant, other = (rows.ids, rows.groups) if by_row else (rows.groups, rows.ids)
    index = IdIndex(meant, cells, rows.leads)
    missing = [cell for cell in cells if cell not in index.exact]
    if missing and not rows.groups.filter(rows.groups != rows.ids).is_in(rows.ids.implode()).any():
        index.exact |= IdIndex(other, missing, rows.leads).exact
    return index


def find_rows(batch: Batch, rows: Rows, ids: str | Iterable[object]) -> list[int]:
    """The first rows of samples, from their exact names."""
    wanted = [str(id).strip() for id in ([ids] if isinstance(ids, str) else ids)]
    found = index_samples(rows, wanted).exact
    for id in wanted:
        if id not in found:
            raise no_such_sample(batch, rows, id)
    return [found[id] for id in wanted]


def members(rows: Rows, leads: Collection[int]) -> Ints:
    """Every row of the samples with these first rows, in rising order."""
    if rows.groups is None:
        return np.array(sorted(leads), np.intp)
    wanted = np.zeros(len(rows.X), bool)
    wanted[list(leads)] = True
    return np.flatnonzero(wanted[rows.leads])


def replicates(rows: Rows, leads: Collection[int]) -> dict[int, tuple[str, ...]]:
    """The ids of the rows of each of some samples."""
    found: dict[int, list[str]] = {lead: [] for lead in leads}
    positions = members(rows, leads)
    for lead, id in zip(rows.leads[positions].tolist(), rows.ids.gather(positions), strict=True):
        found[lead].append(id)
    return {lead: tuple(ids) for lead, ids in found.items()}


def no_such_sample(batch: Batch, rows: Rows, id: str, place: str = "") -> InputError:
    """Why a name cannot be found."""
    place += ": " * bool(place)
    if cause := next((row.cause for row in rows.unreadable if row.id == id), None):
        return InputError(f"{place}{id!r} was left out of {batch_name(batch.name)}: {cause}")
    hint = nearest(id, islice(rows.names, 5000)) or f" Its ids are like {rows.names[0]!r}."
    what = "row with the id" if rows.groups is None else "sample"
    elsewhere = [Remedy("batch", "If the sample is in another batch, name that batch")] * (batch.number > 1)
    return InputError(f"{place}{batch_name(batch.name, opening=True)} has no {what} {id!r}.{hint}", *elsewhere)
