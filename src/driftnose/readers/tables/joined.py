"""Files that were joined end to end, each with its header, and perhaps its own order of columns."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from driftnose.arrays import Bools
from driftnose.readers.columns.names import name_key
from driftnose.readers.tables.header import ROW_NAME
from driftnose.readers.tables.rows import SURPLUS

LEADING = 6  # cells, of which a later header has a known name in one
Order = dict[int, int]  # for a column of the first header, its position under a later one


class Headers:
    """Finds later headers among a table's rows, by the names of its first."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns, self._shift = columns, int(columns[0] == ROW_NAME)
        self._words = {
            name_key(name): index
            for index, name in enumerate(columns)
            if name.upper() != name.lower() or not name.isascii()
        }
        self._order: Order = {}

    def find(self, cells: pl.DataFrame, among: Bools) -> dict[int, Order]:
        """The headers among some rows, by row."""
        rows, cells = np.flatnonzero(among), cells.drop(SURPLUS, strict=False)
        if not len(rows) or cells.width < len(self._columns) or cells.width < 2:
            return {}
        letters = pl.all().str.to_lowercase().str.replace_all(r"[\W_]", "")
        names = pl.DataFrame({"name": self._columns}).select(letters).to_series().implode()
        likely = cells[rows, :LEADING].select(pl.any_horizontal(letters.is_in(names))).to_series().fill_null(False)
        orders = {row: self._read(cells.row(row)) for row in rows[likely.to_numpy()].tolist()}
        return {row: order for row, order in orders.items() if order}

    def in_order(self, order: Order) -> bool:
        """Whether each column stands where the first header has it."""
        return all(order.get(index) == index for index in range(len(self._columns)))

    def realign(self, cells: pl.DataFrame) -> pl.DataFrame:
        """The next rows of text with their cells in the first header's order, and with later headers made blank."""
        found = self.find(cells, np.ones(len(cells), bool))
        if not found and not self._order:
            return cells
        parts = []
        for start, end in pairwise([-1, *found, len(cells)]):
            if start in found:
                self._order = {} if self.in_order(found[start]) else found[start]
                parts.append(cells.clear(1))
            part = cells[start + 1 : end]
            parts.append(part.with_columns(map(self._moved, range(len(self._columns)))) if self._order else part)
        return pl.concat(parts)

    def _moved(self, index: int) -> pl.Expr:
        source = pl.col(str(self._order[index])) if index in self._order else pl.lit(None, pl.String)
        return source.alias(str(index))

    def _read(self, row: tuple[str | None, ...]) -> Order:
        keys = [name_key(cell or "") for cell in (*[ROW_NAME] * self._shift, *row)][: len(row)]
        order = {self._words[key]: at for at, key in enumerate(keys) if key in self._words}
        if len(order) < 2 or 2 * len(order) < sum(map(bool, keys)):
            return {}
        # A column without a name, or with only a number for one, stays where it is.
        unnamed = (at for at, key in enumerate(keys) if key in ("", name_key(self._columns[at])))
        return {at: at for at in unnamed if keys[at] or self._columns[at] == f"column {at + 1}"} | order
