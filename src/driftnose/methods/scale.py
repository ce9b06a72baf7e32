"""Where each feature's zero is, and how large its readings usually are."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats

LARGEST = 1e15  # readings this many times the usual size are all alike, and still fit a float32
TWO_SIDED = 0.05  # a feature with this share of its readings on each side of zero has had its zero moved
HEADROOM = 0.3  # from the weakest readings to the restored zero, as a share of the way from there to the median
FILLED = 0.3  # features that all lie from 0 to 1, and mostly span this much of it, have been scaled to that range
WIDEST_BASELINE = 1000  # times a feature's range; on a larger one, a float32 would lose the response


def origins(X: Floats) -> Floats:
    """Each feature's reading for no response: 0, unless it has been centred, or scaled to the range 0 to 1.

    Responses trail off toward the strong side, so a centred feature's zero lies just beyond its shorter tail.
    Responses that ride on a vast baseline, as a crystal's frequency does, have most of that baseline taken off.
    """
    centred = np.minimum((X > 0).mean(axis=0), (X < 0).mean(axis=0)) >= TWO_SIDED
    least, range_ = X.min(axis=0), np.ptp(X, axis=0)
    centred |= least.min() > -1e-9 and X.max() < 1 + 1e-9 and np.median(range_) > FILLED and range_ > 0
    origin = np.sign(least) * np.maximum(np.abs(least) - WIDEST_BASELINE * range_, 0) * (range_ > 0)
    if centred.any():
        low, middle, high = np.quantile(X[:, centred], [0.01, 0.5, 0.99], axis=0)
        weakest = np.where(middle - low < high - middle, low, high)
        origin[centred] = weakest + HEADROOM * (weakest - middle)
    return origin


@dataclass(frozen=True)
class Scale:
    """Each feature's ``origin``, and the median of its non-zero distances from there (1 if there are none).

    A feature of infinite size counts for nothing.
    """

    origin: Floats
    sizes: Floats

    @classmethod
    def of(cls, X: Floats, origin: Floats) -> Scale:
        sizes = np.abs((X - origin).T, order="C")
        sizes.sort(axis=1)
        non_zero = np.count_nonzero(sizes, axis=1)
        medians = sizes[np.arange(len(sizes)), len(X) - 1 - non_zero // 2]
        return cls(origin, np.where(non_zero, np.maximum(medians, 1e-150), 1))

    def relative(self, X: Floats) -> Floats:
        """Readings as multiples of their usual size, in float32."""
        quotients = np.empty(X.shape, np.float32)
        with np.errstate(over="ignore"):
            np.multiply(X - self.origin, 1 / self.sizes, out=quotients)
        return np.clip(quotients, -LARGEST, LARGEST, out=quotients)

    def raw(self, relative: Floats) -> Floats:
        """The inverse of ``relative``."""
        return relative * np.nan_to_num(self.sizes, posinf=0) + self.origin
