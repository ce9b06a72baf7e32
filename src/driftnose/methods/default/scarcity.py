"""How much of the method's reading of a batch's own structure is chance."""

FEW, PLENTY = 50, 150  # samples: about half of it at the first, and none from the second on


def scarcity(samples: int) -> float:
    """Near 1 where there are too few samples to show the classes' shapes, and 0 where there are plenty.

    Examples
    --------
    >>> [round(scarcity(samples), 2) for samples in (0, 10, 50, 150)]
    [1.0, 0.96, 0.44, 0.0]
    """
    return max(1 - (samples / PLENTY) ** 2, 0) / (1 + (samples / FEW) ** 2)
