"""Users' amounts, turned into a clean matrix and back."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from driftnose.arrays import Floats
from driftnose.checks import MAX_MAGNITUDE, as_sequence, column_names, numbers
from driftnose.errors import InputError
from driftnose.messages import listing

MAX_ANALYTES = 50


@dataclass(frozen=True)
class Analytes:
    """What amounts are of: a name or position for each, and whether the user gave them as one vector."""

    names: tuple[Hashable, ...]
    vector: bool

    @classmethod
    def of_reference(cls, amounts: Any, n_rows: int) -> tuple[Analytes, Floats]:
        """Check a reference's amounts. Each analyte needs at least one."""
        amounts = as_sequence(amounts)
        if (names := _column_names(amounts)) is not None:
            analytes = cls(names, vector=False)
        elif len(shape := numbers(amounts, None, "amounts").shape) < 2:
            analytes = cls((getattr(amounts, "name", None) or 0,), vector=True)
        else:
            analytes = cls(tuple(range(shape[1])), vector=False)
        if not 0 < len(analytes.names) <= MAX_ANALYTES:
            raise InputError(f"amounts has {len(analytes.names):,} columns, but needs 1 to {MAX_ANALYTES}.")
        values = analytes.matrix(amounts, n_rows)
        if (empty := np.isnan(values).all(axis=0)).any():
            raise InputError(f"The reference has no amount of {analytes.names[empty.argmax()]!r} in any row.")
        return analytes, values

    def matrix(self, amounts: Any, n_rows: int) -> Floats:
        """Amounts of shape (n_rows, n_analytes), with NaN for those not known. Named ones may be only some."""
        amounts, named = as_sequence(amounts), self.names != tuple(range(len(self.names)))
        if named and not self.vector and hasattr(amounts, "to_frame"):  # a series: one analyte, or one row
            if amounts.name in self.names and len(amounts) == n_rows:
                amounts = {amounts.name: amounts}
            elif n_rows == 1 and hasattr(amounts, "index") and any(name in self.names for name in amounts.index):
                amounts = amounts.to_dict()
        given = _column_names(amounts)
        if given is not None and (named or isinstance(amounts, Mapping)):
            if unknown := [repr(name) for name in given if name not in self.names]:
                known = listing(map(repr, self.names))
                raise InputError(f"amounts has {listing(unknown)}, but the reference's analytes are {known}.")
            one, blank = Analytes((0,), vector=True), np.full((n_rows, 1), np.nan)
            return np.hstack([one.matrix(amounts[name], n_rows) if name in given else blank for name in self.names])
        values = numbers(amounts, given, "amounts")
        if values.ndim < 2 and (len(self.names) == 1 or n_rows <= 1) and values.size == n_rows * len(self.names):
            values = values.reshape(n_rows, len(self.names))
        if values.shape != (n_rows, len(self.names)):
            wanted = (n_rows,) if self.vector else (n_rows, len(self.names))
            raise InputError(f"amounts must have the shape {wanted}, one for each row, but has {values.shape}.")
        if (vast := np.abs(values) >= MAX_MAGNITUDE).any():
            place = int(vast.any(axis=1).argmax())
            raise InputError(f"amounts has {values[vast][0]} at position {place}. For an amount not known, give NaN.")
        return values.copy()

    def shaped(self, values: Any) -> Any:
        """An array whose last axis is the analytes, shaped as the user's amounts were."""
        return values[..., 0][()] if self.vector else values

    def targets(self, target_error: Any) -> Floats:
        """A target for each analyte, from one for all, one each, or some by name. NaN is none."""
        if isinstance(target_error, Real):
            target_error = [target_error] * len(self.names)
        try:
            (targets,) = self.matrix(target_error, 1)
        except InputError as error:
            raise InputError(f"target_error needs one number, or one for each analyte. {error}") from None
        if (targets <= 0).any():
            raise InputError(f"target_error must be above 0, not {target_error!r}.")
        return targets


def _column_names(amounts: Any) -> tuple[Hashable, ...] | None:
    return tuple(amounts) if isinstance(amounts, Mapping) else column_names(amounts, "amounts")
