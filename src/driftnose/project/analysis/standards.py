"""Which known substances to measure, where samples cannot be labelled afterwards."""

from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from driftnose.arrays import Floats
from driftnose.project.analysis.history import BatchHistory
from driftnose.project.results.messages import amount_text, of_analyte
from driftnose.project.results.questions import Standard, Standards
from driftnose.project.storage.records import Settings
from driftnose.recalibration import Recalibration

PER_CLASS, WITHOUT_CLASSES = 3, 6
GOLDEN = 0.618  # its multiples spread evenly, and never in step with each other
LEVELS = 5  # more measurements than this repeat a level, which spares the lab a mixture


def plan_standards(run: Recalibration, history: BatchHistory, n: int | None) -> Standards:
    """Each class equally often. What is left over goes to the classes in which the method would have asked.

    Under drift the predicted classes of those rows are too uncertain to give them more than that.
    """
    reference, classes = history.reference, [str(label) for label in run.classes_]
    n = PER_CLASS * len(classes) or WITHOUT_CLASSES if n is None else n
    amounts = np.empty((len(reference.X), 0)) if reference.amounts is None else reference.amounts
    if not classes:
        return Standards(history.batch or "", {}, tuple(_levels(None, n, amounts, history.settings)))
    wanted = Counter(map(str, run.predict(history.rows.X[run.ask(n)])))
    counts = Counter(islice(cycle(sorted(classes, key=lambda label: -wanted[label])), n))
    standards = (
        standard
        for label, times in counts.items()
        for standard in _levels(label, times, amounts[(reference.labels == label).to_numpy()], history.settings)
    )
    return Standards(history.batch or "", dict(counts), tuple(standards))


def _levels(label: str | None, times: int, amounts: Floats, settings: Settings) -> Iterator[Standard]:
    """Levels that span the reference's. Analytes go through theirs out of step, so that they can be told apart."""
    shares = np.linspace(0.05, 0.95, min(times, LEVELS)) if times > 1 else [0.5]
    for step in range(times):
        levels, words = {}, []
        for column, (analyte, unit) in enumerate(zip(settings.amounts, settings.units, strict=True)):
            if len(known := amounts[~np.isnan(amounts[:, column]), column]):
                order = np.argsort(np.arange(1, len(shares) + 1) * column * GOLDEN % 1, kind="stable")
                share = shares[order[step % len(shares)]]
                levels[analyte] = float(f"{np.quantile(known, share, method='nearest'):.2g}")
                words.append(amount_text(levels[analyte], unit) + of_analyte(analyte, unit))
        yield Standard(label, levels, " at ".join(filter(None, [label, " with ".join(words)])))
