"""Sharing a number of labels among devices."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from heapq import nlargest


def share_budget(gains: Mapping[str, Iterable[float]], n: int) -> Counter[str]:
    """How many of ``n`` labels each device gets, given what its first, second, … label would gain.

    The labels with the largest gains are taken, which maximises the total where each device's gains fall.
    Of equal gains, each device gets one in turn.

    Examples
    --------
    >>> share_budget({"old": [0.20, 0.10, 0.05], "new": [0.06, 0.01]}, 3)
    Counter({'old': 2, 'new': 1})
    """
    labels = ((gain, -rank, device) for device, curve in gains.items() for rank, gain in enumerate(levelled(curve)))
    return Counter(device for *_, device in nlargest(n, labels, key=lambda label: label[:2]))


def share_equally(devices: Collection[str], n: int) -> Counter[str]:
    """``n`` labels, with one more for the first devices where they do not divide.

    Examples
    --------
    >>> share_equally(["a", "b"], 5)
    Counter({'a': 3, 'b': 2})
    """
    return +Counter({device: len(range(rank, n, len(devices))) for rank, device in enumerate(devices)})


def levelled(gains: Iterable[float]) -> list[float]:
    """Gains that never rise. A label that must come before a better one shares that one's gain.

    Examples
    --------
    >>> levelled([8, 1, 5, 2])
    [8.0, 3.0, 3.0, 2.0]
    """
    runs: list[tuple[float, int]] = []
    for total in gains:
        size = 1
        while runs and runs[-1][0] / runs[-1][1] < total / size:
            before = runs.pop()
            total, size = total + before[0], size + before[1]
        runs.append((total, size))
    return [total / size for total, size in runs for _ in range(size)]
