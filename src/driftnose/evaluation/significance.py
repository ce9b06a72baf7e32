"""Tests between methods, after Demšar, Journal of Machine Learning Research 7, 2006. The units are batches."""

import numpy as np
from scipy import stats

from driftnose.arrays import Floats

TIE = 9  # decimals to which two means over seeds must agree to be a tie


def interval(values: Floats, confidence: float) -> tuple[float | None, float | None]:
    """Student's interval for the mean. One value gives none."""
    if len(values) < 2:
        return None, None
    reach = stats.t.ppf((1 + confidence) / 2, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean() - reach), float(values.mean() + reach)


def wilcoxon(differences: Floats) -> float | None:
    """The two-sided p-value of the signed-rank test. One difference gives none.

    Examples
    --------
    >>> wilcoxon(np.arange(1.0, 7.0)) == 2 / 2**6
    True
    """
    if len(differences) < 2:
        return None
    rounded = differences.round(TIE)
    return float(stats.wilcoxon(rounded).pvalue) if np.count_nonzero(rounded) > 1 else 1.0


def holm(p_values: Floats) -> Floats:
    """Holm's step-down correction, which SciPy lacks.

    Examples
    --------
    >>> holm(np.array([0.04, 0.01, 0.03]))
    array([0.06, 0.03, 0.06])
    """
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)[np.argsort(order)]


def friedman(losses: Floats, alpha: float) -> tuple[Floats, float | None, float | None]:
    """Mean ranks, the p-value of Friedman's test, and Nemenyi's critical difference between two mean ranks.

    ``losses`` has a row a batch and a column a method, and the lowest is ranked 1. All but the ranks need two
    batches and two methods. For two methods Friedman's test is the sign test, which is exact.
    """
    (n, k), ranks = losses.shape, stats.rankdata(losses.round(TIE), axis=1)
    if n < 2 or k < 2:
        return ranks.mean(axis=0), None, None
    if not np.ptp(ranks):
        p = 1.0
    elif k == 2:
        p = stats.binomtest(int(np.sum(ranks[:, 0] == 1)), int(np.sum(ranks[:, 0] != 1.5))).pvalue
    else:
        p = stats.friedmanchisquare(*ranks.T).pvalue
    critical = stats.studentized_range.ppf(1 - alpha, k, np.inf) * np.sqrt(k * (k + 1) / 12 / n)
    return ranks.mean(axis=0), float(p), float(critical)
