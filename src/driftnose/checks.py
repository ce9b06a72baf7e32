"""Users' arrays, frames, row numbers and labels, turned into clean values or a clear error."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, ValuesView
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats, Ints, in_blocks
from driftnose.errors import InputError
from driftnose.messages import listing

Label = str | int
MAX_FEATURES = 4096
MAX_CLASSES = 200
MAX_COPIED_BYTES = 64_000_000
MAX_MAGNITUDE = 1e100  # squares and sums of squares of such readings still fit a float
LEAVE_OUT = "Pass only the rows that have every reading, such as X[numpy.isfinite(X).all(axis=1)]."


@dataclass(frozen=True)
class Columns:
    """The reference's columns, which all later rows must match: by name in a frame, by position in an array."""

    count: int
    names: tuple[Hashable, ...] | None

    @classmethod
    def of_reference(cls, X: Any) -> tuple[Columns, Floats]:
        """Check a reference, and return its columns with its numbers."""
        names = column_names(X, "X_reference")
        values = numbers(X, names, "X_reference")
        if values.ndim != 2:
            raise InputError(f"X_reference must be a table of rows and columns, but its shape is {values.shape}.")
        if not values.size:
            raise InputError(f"X_reference is empty: its shape is {values.shape}.")
        if values.shape[1] > MAX_FEATURES:
            raise InputError(f"X_reference has {values.shape[1]:,} columns, and the limit is {MAX_FEATURES:,}.")
        columns = cls(values.shape[1], names)
        return columns, columns._finite(values, "X_reference")

    def batch(self, X: Any) -> Floats:
        """Check a batch, which needs at least one row."""
        return self._finite(self._batch(X), "X_batch")

    def readable_batch(self, X: Any) -> tuple[Floats, Bools]:
        """A batch without its rows that lack a reading, and a mask of those kept. They must be at least half."""
        values, readable = (matrix := self._batch(X)), np.ones(len(matrix), bool)
        if not _all_finite(matrix):
            readable = in_blocks(lambda rows: (np.abs(rows) < MAX_MAGNITUDE).all(axis=1), matrix)
            values = matrix[readable]
            if 2 * len(values) < len(matrix):
                lost = f"{len(matrix) - len(values):,} of its {len(matrix):,} rows lack a reading."
                advice = "If a sensor has failed, leave its columns out of the reference and the batch."
                raise InputError(f"{self._first_gap(matrix, 'X_batch')} {lost} {advice} {LEAVE_OUT}")
        return _read_only(values), readable

    def rows(self, X: Any, what: str = "X") -> Floats:
        """A read-only float64 matrix in the reference's column order. A flat sequence is one row."""
        return self._finite(self._matrix(X, what), what)

    def _batch(self, X: Any) -> Floats:
        values = self._matrix(X, "X_batch")
        if not len(values):
            raise InputError("X_batch is empty: a batch needs at least one row.")
        return values

    def _matrix(self, X: Any, what: str) -> Floats:
        names = column_names(X, what)
        if self.names is not None and names is None and hasattr(X, "to_frame") and hasattr(X, "index"):
            return self._matrix(X.to_frame().T, what)  # one row of a pandas frame, which is named by its index
        if self.names is not None and names is not None and names != self.names:
            missing, extra = _absent(self.names, names), _absent(names, self.names)
            if missing or extra:
                faults = [f"it lacks {missing}"] * bool(missing) + [f"the reference lacks {extra}"] * bool(extra)
                raise InputError(f"The columns of {what} do not match the reference's: {', and '.join(faults)}.")
            X, names = X[list(self.names)], self.names
        values = numbers(X, names, what)
        if values.ndim == 1 and len(values) in (0, self.count):
            values = values.reshape(-1, self.count)
        if values.ndim != 2:
            raise InputError(f"{what} must be a table with {self.count} columns, but its shape is {values.shape}.")
        if values.shape[1] != self.count:
            raise InputError(f"{what} has {values.shape[1]} columns, but the reference has {self.count}.")
        return values

    def name(self, column: int) -> Hashable:
        """A column's name, or its position where the reference had no names."""
        return self.names[column] if self.names else column

    def ambient(self, columns: Any) -> Bools:
        """A mask of the ambient columns, which are given by name or by position. At least one must be a sensor."""
        wanted = [] if columns is None else [columns] if isinstance(columns, str | Real) else list(columns)
        mask, names = np.zeros(self.count, bool), self.names or ()
        for column in wanted:
            if column in names:
                mask[names.index(column)] = True
            elif isinstance(column, int | np.integer) and not isinstance(column, bool) and 0 <= column < self.count:
                mask[column] = True
            else:
                known = listing(map(repr, names), 10) or f"0 to {self.count - 1}"
                raise InputError(f"The ambient column {column!r} is not in X_reference, whose columns are {known}.")
        if mask.all():
            raise InputError("Every column of X_reference is ambient, but at least one must be a sensor.")
        return mask

    def _finite(self, values: Floats, what: str) -> Floats:
        if not _all_finite(values):
            raise InputError(f"{self._first_gap(values, what)} {LEAVE_OUT}")
        return _read_only(values)

    def _first_gap(self, values: Floats, what: str) -> str:
        row, column = np.unravel_index(np.argmin(np.abs(values) < MAX_MAGNITUDE), values.shape)
        value = values[row, column]
        found = "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else f"an overflow ({value:.3g})"
        return f"{what} has {found} at row {row}, column {self.name(int(column))!r}."


def _all_finite(values: Floats) -> bool:
    return not values.size or bool(-MAX_MAGNITUDE < values.min() <= values.max() < MAX_MAGNITUDE)


def _read_only(values: Floats) -> Floats:
    view = values.view()
    view.flags.writeable = False
    return view


def column_names(X: Any, what: str) -> tuple[Hashable, ...] | None:
    """A frame's column names, which must differ, or None for an array."""
    if not hasattr(X, "columns"):
        return None
    names = tuple(X.columns)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{what} has more than one column named {repeated[0]!r}.")
    return names


def _absent(names: Iterable[Hashable], among: Iterable[Hashable]) -> str:
    present = set(among)
    return listing(repr(name) for name in names if name not in present)


def numbers(X: Any, names: tuple[Hashable, ...] | None, what: str) -> Floats:
    """A float64 array of any shape, or an error that names the first cell that is not a number."""
    for name, kind in zip(names, getattr(X, "dtypes", ()), strict=False) if names else ():
        if hasattr(kind, "is_temporal") and kind.is_temporal():  # polars would hand over the ticks as numbers
            raise InputError(f"Column {name!r} of {what} holds dates or times, but readings must be numbers.")
    if np.ma.is_masked(X):
        X = X.astype(float).filled(np.nan)
    try:
        values = np.asarray(X)
    except ValueError as error:
        raise InputError(f"The rows of {what} differ in length.") from error
    if values.dtype.kind in "cmM":
        raise InputError(f"{what} holds {values.dtype} values, but readings must be real numbers.")
    try:
        return values.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        if values.ndim == 1:
            values = values[:, None]
        if values.ndim != 2:
            raise InputError(f"{what} must be a dense table of numbers, not {type(X).__name__}.") from error
        row, column = next(place for place, cell in np.ndenumerate(values) if not _is_number(cell))
        raise InputError(
            f"{what} has {str(values[row, column])!r} at row {row}, "
            f"column {names[column] if names else column!r}, which is not a number."
        ) from error


def _is_number(cell: Any) -> bool:
    try:
        float(cell)
    except TypeError, ValueError:
        return False
    return True


def own(values: Floats) -> Floats:
    """A read-only copy that the caller's later changes cannot reach, unless the matrix is too large to copy freely."""
    return values if values.nbytes > MAX_COPIED_BYTES else _read_only(values.copy())


def check_rows(rows: Any, n_rows: int, ordered: bool = False) -> Ints:
    """Positions in a batch of ``n_rows``, from one number or many. ``ordered`` ones are to be paired with labels."""
    if ordered and isinstance(rows, set | frozenset) and len(rows) > 1:
        raise InputError("A set of rows has no order, so it cannot be paired with labels. Pass a list.")
    positions = np.asarray(as_sequence(rows.keys() if isinstance(rows, dict) else rows)).reshape(-1)
    if positions.dtype == object:
        positions = np.asarray(positions.tolist())
    if not positions.size:
        return np.empty(0, np.intp)
    if positions.dtype.kind not in "iu":
        hint = " For a mask, pass numpy.flatnonzero(mask)." if positions.dtype == bool else ""
        raise InputError(f"Row numbers must be integers, such as ask returns, not {positions.tolist()[0]!r}.{hint}")
    if (outside := positions[(positions < 0) | (positions >= n_rows)]).size:
        raise InputError(f"Row {outside[0]} is out of range: the batch has rows 0 to {n_rows - 1}.")
    return positions.astype(np.intp, copy=False)


def check_labels(labels: Any, rows: Ints, like: Label | None = None) -> list[Label]:
    """One string or integer for each of ``rows``, all of the same kind as each other and as ``like``."""
    if isinstance(labels, set | frozenset) and len(labels) > 1:
        raise InputError("A set of labels has no order, so it cannot be paired with rows. Pass a list.")
    cells = np.asarray(as_sequence(labels), dtype=object)
    if cells.ndim > 1 and cells.size != len(cells):
        raise InputError(f"Labels must be one column, but their shape is {cells.shape}.")
    if cells.size != len(rows):
        raise InputError(f"There are {len(rows)} rows but {cells.size} labels.")
    clean = cells.ravel().tolist()
    kinds = {*map(type, clean), *([] if like is None else [type(like)])}
    if kinds == {int} or (kinds == {str} and all(map(str.strip, set(clean)))):
        return clean
    clean = [_label(cell, row) for row, cell in zip(rows, clean, strict=True)]
    for row, label in zip(rows, clean, strict=True):
        like = label if like is None else like
        if isinstance(label, str) != isinstance(like, str):
            raise InputError(
                f"The label for row {row} is {label!r}, but other labels are like {like!r}. "
                "Use strings throughout, or integers throughout."
            )
    return clean


def check_groups(groups: Any, n_rows: int, what: str = "groups") -> Ints | None:
    """A code from 0 up for each row's sample, or None if each row is a sample of its own."""
    if groups is None:
        return None
    if isinstance(groups, set | frozenset) and len(groups) > 1:
        raise InputError(f"A set has no order, so it cannot be {what}. Pass a list.")
    groups = groups.tolist() if np.ma.is_masked(groups) else as_sequence(groups)
    cells = np.asarray(groups, None if hasattr(groups, "__array__") else object)
    if cells.size != n_rows or cells.ndim == 0 or len(cells) != n_rows:
        raise InputError(f"{what} must name the sample of each of the {n_rows} rows, but its shape is {cells.shape}.")
    if cells.dtype.kind in "iu":
        names, codes = np.unique(cells.ravel(), return_inverse=True)
        return None if len(names) == n_rows else codes
    seen = dict[Hashable, int]()
    try:
        codes = np.fromiter((seen.setdefault(cell, len(seen)) for cell in cells.ravel().tolist()), np.intp, n_rows)
    except TypeError as error:
        raise InputError(f"{what} must hold one string or integer for each row, and no lists.") from error
    for name, code in seen.items():
        if _is_missing(name) and not (isinstance(name, str) and name.strip()):
            raise InputError(f"{what} names no sample for row {np.argmax(codes == code)}.")
    return None if len(seen) == n_rows else codes


def check_one_label_each(samples: Ints, y: Ints, classes: NDArray[Any], names: Any) -> None:
    """Refuse a reference in which rows of one sample have different labels. ``names`` are the user's groups."""
    firsts = np.unique(samples, return_index=True)[1][samples]
    if (differ := y != y[firsts]).any():
        row = int(differ.argmax())
        one, other = classes[y[[firsts[row], row]]].tolist()
        raise InputError(
            f"Rows {firsts[row]} and {row} of the reference are both of the sample {np.asarray(names).flat[row]}, "
            f"but have different labels: {one!r} and {other!r}."
        )


def _is_missing(cell: Any) -> bool:
    return str(cell).strip() in ("", "None", "nan", "<NA>", "NaT")


def as_sequence(values: Any) -> Any:
    """A list in place of a set, a dictionary's view or a generator, which NumPy would take for one object."""
    return list(values) if isinstance(values, AbstractSet | ValuesView | Iterator) else values


def _label(cell: Any, row: int) -> Label:
    if isinstance(cell, str) and cell.strip():
        return str(cell)
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, Integral) or (isinstance(cell, Real) and float(cell).is_integer()):
        return int(cell)  # type: ignore[call-overload]
    if _is_missing(cell):
        raise InputError(f"The label for row {row} is missing.")
    raise InputError(f"The label for row {row} is {cell!r}, but a label must be a string or an integer.")


def check_count(n: Any, what: str, least: int = 0) -> int:
    """A whole number of at least ``least``."""
    if not isinstance(n, int | np.integer) or isinstance(n, bool) or n < least:
        raise InputError(f"{what} must be a whole number of {least} or more, not {n!r}.")
    return int(n)


def check_fraction(value: Any, what: str) -> float:
    """A number above 0 and at most 1."""
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{what} must be above 0 and at most 1, such as 0.95, not {value!r}.")
    return float(value)


def check_class_count(count: int) -> None:
    """Refuse a column of ids or concentrations that was given as the labels."""
    if count > MAX_CLASSES:
        raise InputError(f"There are {count:,} classes, and the limit is {MAX_CLASSES:,}. Are these the labels?")
