"""A batch whose labels are all known."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats, Ints
from driftnose.errors import InputError


@dataclass(frozen=True, eq=False)
class Labelled:
    """Rows with their true labels, for use as a reference or to score a method.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
        May be given as a data frame, which also gives the feature names.
    y : ndarray of shape (n_rows,)
        Without classes, give None. It is then stored as empty labels.
    concentration : ndarray of shape (n_rows,) or (n_rows, n_analytes), or None
        The amounts: ppm for the UCI data and the simulator. NaN for a row, or None for all, where it is not known.
    feature_names : tuple of str
    name : str
        What tables of results call these rows.
    groups : ndarray of shape (n_rows,), or None
        Each row's sample. Without it, each row is a sample.
    ambient : tuple of str
        The features that are conditions, such as humidity, and not sensors.
    analytes : tuple of str
        A name for each column of amounts.
    """

    X: Floats
    y: NDArray[Any]
    concentration: Floats | None = None
    feature_names: tuple[str, ...] = ()
    name: str = ""
    groups: NDArray[Any] | None = None
    ambient: tuple[str, ...] = ()
    analytes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "feature_names", tuple(map(str, getattr(self.X, "columns", self.feature_names))))
        object.__setattr__(self, "X", np.asarray(self.X))
        object.__setattr__(self, "y", np.full(self.X.shape[:1], "") if self.y is None else np.asarray(self.y))
        if self.X.ndim != 2 or self.y.shape != self.X.shape[:1]:
            raise InputError(f"Each row needs one label, but X has shape {self.X.shape} and y {self.y.shape}.")
        for field in ("concentration", "groups"):
            if (values := getattr(self, field)) is not None:
                object.__setattr__(self, field, np.asarray(values))
                if np.shape(values)[:1] != self.y.shape:
                    raise InputError(f"X has {len(self.X)} rows, but {field} has shape {np.shape(values)}.")
        if unknown := [name for name in self.ambient if name not in self.feature_names]:
            raise InputError(f"The ambient column {unknown[0]!r} is not among the names of the features.")

    def __len__(self) -> int:
        return len(self.y)

    @property
    def has_classes(self) -> bool:
        """Whether the rows have labels, and not only amounts."""
        return self.y.dtype.kind != "U" or bool((self.y != "").any())

    @property
    def amounts(self) -> Floats:
        """The concentrations with a column an analyte, or with none."""
        return np.empty((len(self), 0)) if self.concentration is None else np.c_[self.concentration].astype(float)

    @property
    def has_amounts(self) -> bool:
        """Whether the amount of any row is known."""
        return not np.isnan(self.amounts).all()

    def take(self, rows: Ints | Bools | slice) -> Self:
        """Some of the rows, by position, mask or slice."""
        concentration = None if self.concentration is None else self.concentration[rows]
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, X=self.X[rows], y=self.y[rows], concentration=concentration, groups=groups)
