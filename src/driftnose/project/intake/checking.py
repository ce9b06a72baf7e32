"""Is the reference good enough to build on?"""

import json
from typing import Any

import numpy as np

from driftnose.arrays import Bools, Floats
from driftnose.methods.drift import saturated_features
from driftnose.project.analysis.validation import cross_validate
from driftnose.project.intake.hints import amounts_as_labels
from driftnose.project.results.reference import SMALL_CLASS, AmountCheck, ClassCheck, ReferenceCheck
from driftnose.project.session import Session
from driftnose.project.storage import cache
from driftnose.project.storage.records import Rows, Settings
from driftnose.project.storage.store import REFERENCE

CONFUSED = 0.1  # two classes are too alike if this share of one is taken for the other
OVERFLOW = 1e5  # times a feature's usual size


def check_reference(session: Session) -> ReferenceCheck:
    """Cross-validate the default method on the reference, and look at each feature. The figures are cached."""
    with session.read() as store:
        settings, input = store.settings(), store.inputs(REFERENCE)[-1]
        key = cache.make_key("reference", cache.experience_keys(store)[REFERENCE])
        reference = None if (data := cache.lookup(store, key)) else store.rows(REFERENCE)
    if reference:
        session.keep({key: (data := json.dumps(_figures(reference, settings)).encode())})
    figures = json.loads(data or "")
    classes = tuple(ClassCheck(*found) for found in figures["classes"] if settings.label)
    scores = [found.accuracy for found in classes if found.accuracy is not None]
    hint = settings.label and amounts_as_labels(settings.label, [found.label for found in classes])
    return ReferenceCheck(
        source=input.source,
        rows=input.rows,
        samples=sum(samples for *_, samples in figures["classes"]),
        repeats=figures["repeats"],
        accuracy=sum(scores) / len(scores) if scores else None,
        classes=classes,
        amounts=tuple(AmountCheck(*found) for found in figures["amounts"]),
        small=tuple(found.label for found in classes if found.samples < SMALL_CLASS),
        alike=tuple(map(tuple, figures["alike"])),
        stuck=tuple(figures["stuck"]),
        overflowed=tuple(figures["overflowed"]),
        columns=settings.columns,
        acquisition=str(settings.acquisition),
        unreadable=input.unreadable,
        remarks=input.remarks,
        hints=(hint,) if hint else (),
    )


def _figures(reference: Rows, settings: Settings) -> dict[str, Any]:
    names, y = reference.labels.unique().sort().to_list(), reference.labels.rank("dense").to_numpy().astype(np.intp) - 1
    found, features = cross_validate(reference, y, settings), np.array(settings.features)
    shares = found.confusion / np.maximum(found.confusion.sum(axis=1, keepdims=True), 1e-300)
    scores = [round(share, 9) if row.any() else None for share, row in zip(shares.diagonal(), shares, strict=True)]
    confused = (shares >= CONFUSED) & (found.confusion > 1.001)
    stuck = np.ptp(reference.X, axis=0) == 0
    samples = None if reference.groups is None else reference.leads
    amounts = zip(settings.amounts, settings.units, found.errors.tolist(), strict=True)
    return {
        "classes": list(zip(names, np.bincount(y).tolist(), scores, found.samples.tolist(), strict=True)),
        "repeats": found.repeats,
        "amounts": [
            (analyte, unit, int(np.isfinite(values).sum()), np.nanmin(values), np.nanmax(values), _known(error))
            for (analyte, unit, error), values in zip(
                amounts, () if reference.amounts is None else reference.amounts.T, strict=True
            )
        ],
        "alike": [(names[i], names[j]) for i, j in np.argwhere(np.triu(confused | confused.T, 1))],
        "stuck": features[stuck].tolist(),
        "overflowed": features[(_absurd(reference.X) | saturated_features(reference.X, samples)) & ~stuck].tolist(),
    }


def _known(value: float) -> float | None:
    return None if np.isnan(value) else value


def _absurd(X: Floats) -> Bools:
    """Which features have a reading far beyond the middle of their distinct values."""
    magnitudes = (np.unique(np.abs(column[column != 0])) for column in X[:: len(X) // 10_000 + 1].T)
    usual = np.array([np.median(values) if len(values) else np.inf for values in magnitudes])
    return np.asarray(np.maximum(X.max(axis=0), -X.min(axis=0)) > OVERFLOW * usual)
