"""The rows that the default method remembers: the reference at first, and then what each batch hands on."""

from dataclasses import dataclass, field, replace

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.numerics import even_sample, rank_within
from driftnose.methods.ordering import shuffled_rows
from driftnose.methods.relevance import informative_columns
from driftnose.methods.samples import Samples
from driftnose.methods.scale import Scale, origins
from driftnose.methods.threads import one_thread

CAPACITY = 1200
ROWS_PER_CLASS = 40
SCALE_ROWS = 330  # enough for a median
BY_ROW = ("X", "y", "known", "fresh", "weight", "sample")


@dataclass(frozen=True)
class Memory:
    """Rows with their classes. Every class has at least one known row.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
    y : ndarray of shape (n_rows,)
    known : ndarray of bool
        Whether a laboratory gave the class. Otherwise the model inferred it.
    fresh : ndarray of bool
        Whether the row was measured since the last drift. Otherwise it has been moved by the estimated drift.
    weight : ndarray of float32
        1 for a fresh, known row, and less for an older or inferred one.
    sample : ndarray of shape (n_rows,)
        Rows of one sample share a code.
    origin : ndarray of shape (n_features,)
        Each feature's zero, as the reference showed it.
    informative : ndarray of bool, of shape (n_features,)
        False for features that the reference showed to be noise.
    error : ndarray of shape ()
        The expected share of errors when it was handed on, which only new answers can lower.
    """

    X: Floats
    y: Ints
    known: Bools
    fresh: Bools
    weight: Floats
    sample: Ints
    origin: Floats
    informative: Bools
    error: Floats = field(default_factory=lambda: np.zeros(()))

    @classmethod
    @one_thread
    def of_reference(cls, X: Floats, y: Ints, samples: Samples | None = None) -> Memory:
        """A whole reference, in the user's order."""
        every, samples = np.ones(len(y), bool), samples or Samples(len(y))
        some = shuffled_rows(X, 0, CAPACITY)
        distinct = samples.distinct(some)
        informative = informative_columns(X[distinct], y[distinct])
        return cls(X, y, every, every, every.astype(np.float32), samples.codes, origins(X[some]), informative)

    @property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    @property
    def shares(self) -> Floats:
        """The share of its sample that each row is."""
        return 1 / np.bincount(self.sample)[self.sample]

    def scale_of(self, X: Floats) -> Scale:
        """The usual sizes of some rows' readings, in which noise counts for nothing."""
        scale = Scale.of(X[:: 1 + len(X) // SCALE_ROWS], self.origin)
        return replace(scale, sizes=np.where(self.informative, scale.sizes, np.inf))

    def working_sample(self, seed: int) -> Memory:
        """The rows to work on. Those of a reference are drawn at random, so that their order has no effect."""
        if not (self.known & self.fresh).all():
            return self
        order = shuffled_rows(self.X, seed)
        order = order[np.argsort(rank_within(self.sample[order]), kind="stable")]  # a row of each sample first
        return self._take(order[even_sample(self.y[order], self._capacity)])

    def before(self, older: Memory) -> Memory:
        """These rows, and as many of the older ones as there is room for."""
        older = replace(older, sample=np.unique(older.sample, return_inverse=True)[1] + self.sample.max() + 1)
        both = replace(self, **{name: np.concatenate([getattr(self, name), getattr(older, name)]) for name in BY_ROW})
        return both._take(both.first(both._capacity, np.ones(len(both.y), bool)))

    def first(self, n: int, among: Bools) -> Ints:
        """The first ``n`` of some rows. Each class has equal room for its known rows and for its inferred ones."""
        rows = np.flatnonzero(among)
        return rows[even_sample((2 * self.y + self.known)[rows], n)]

    @property
    def _capacity(self) -> int:
        return max(CAPACITY, ROWS_PER_CLASS * self.n_classes)

    def _take(self, rows: Ints) -> Memory:
        return replace(self, **{name: getattr(self, name)[rows] for name in BY_ROW})
