"""What a user could write with scikit-learn: each way to scale, to pick samples and to classify."""

from itertools import product

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from driftnose.methods.comparison.classifiers import logistic_regression


def accuracies(situation, n, seed):
    """The accuracy in percent of twelve recipes, each with ``n`` samples labelled."""
    parts = situation.reference, situation.batch, situation.later
    positive = all((rows.X > 0).all() for rows in parts)
    old, new, later = (np.log(rows.X) if positive else rows.X for rows in parts)
    samples = np.unique(situation.batch.groups, return_inverse=True)[1]
    for scale_by, at_random in product((old, new), (True, False)):
        batch, test = map(StandardScaler().fit(scale_by).transform, (new, later))
        centres = np.array([batch[samples == sample].mean(axis=0) for sample in range(samples.max() + 1)])
        if at_random:
            picked = np.random.default_rng(seed).permutation(len(centres))[:n]
        else:
            picked = cdist(KMeans(n, random_state=seed).fit(centres).cluster_centers_, centres).argmin(axis=1)
        X, y = batch[np.isin(samples, picked)], situation.batch.y[np.isin(samples, picked)]
        both = np.vstack([StandardScaler().fit_transform(old), X]), np.append(situation.reference.y, y)
        weights = np.repeat([1, max(len(old) / len(y), 1)], [len(old), len(y)])
        nearest = KNeighborsClassifier(1).fit(X, y)
        answers_alone = logistic_regression(C=10).fit(X, y) if len(set(y)) > 1 else nearest
        for model in (nearest, answers_alone, logistic_regression(C=10).fit(*both, sample_weight=weights)):
            yield 100 * model.score(test, situation.later.y)
