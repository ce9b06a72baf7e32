"""The ask and tell loop."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats, Ints
from driftnose.checks import Columns, Label, check_count, check_fraction
from driftnose.errors import InputError
from driftnose.methods import Method, make_method
from driftnose.methods.ordering import shuffled_rows
from driftnose.recalibration.answers import Doubt, Told
from driftnose.recalibration.audit import Audit, draw_audit, score_audit
from driftnose.recalibration.batch import Batch
from driftnose.recalibration.experience import Experience
from driftnose.recalibration.predictor import NO_AMOUNTS, NO_CLASSES, Predictor
from driftnose.recalibration.state import Start, State
from driftnose.recalibration.verdict import TARGET_ACCURACY, Shortfall, StopReason, Verdict


class Recalibration:
    """Picks the samples of a batch that are worth labelling, takes the answers, and says which substance and how much.

    Parameters
    ----------
    X_reference : array or data frame of shape (n_reference, n_features)
        The old, labelled rows.
    y_reference : sequence of str or int, of length n_reference, or None without classes
    X_batch : array or data frame of shape (n_batch, n_features)
        Newer rows, without labels. Frames are matched by column name. A float64 array of over 64 MB is not copied,
        so do not change it while the recalibration is in use. A row with NaN or infinity is left out: see ``readable``.
    method : str or Method
        One of ``driftnose.methods.METHOD_NAMES``, or an object that follows ``driftnose.methods.Method``.
    random_state : int
        The same data, seed and set of answers give the same result.
    target_accuracy : float
        The expected accuracy, up to 1, at which ``enough`` becomes true.
    reference_groups, groups : sequence of str or int, optional
        The sample that each row of the reference, and of the batch, is a measurement of.
    amounts : vector, or table with a column an analyte, optional
        How much there is in each row of the reference. NaN is an amount not known.
    ambient : sequence of column names or positions
        Measured conditions, such as humidity, which the model compensates for.
    target_error : float, or one for each analyte, optional
        The expected error of amounts, in their unit, at which ``enough`` becomes true. NaN is no target.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> gases = np.repeat(["acetone", "ethanol"], 50)
    >>> response = np.repeat([[9.0, 3.0, 5.0], [4.0, 8.0, 5.0]], 50, axis=0)
    >>> old = rng.normal(response, 0.2)
    >>> new = rng.normal(response, 0.2) * [0.4, 2.0, 1.0]
    >>> run = Recalibration(old, gases, new)
    >>> while not run.enough:
    ...     rows = run.ask(2)
    ...     run.tell(rows, gases[rows])
    >>> bool((run.predict(new) == gases).all())
    True
    """

    def __init__(
        self,
        X_reference: Any,
        y_reference: Any,
        X_batch: Any,
        method: str | Method = "default",
        random_state: int = 0,
        target_accuracy: float = TARGET_ACCURACY,
        *,
        reference_groups: Any = None,
        groups: Any = None,
        amounts: Any = None,
        ambient: Any = (),
        target_error: Any = None,
    ) -> None:
        past = Experience.of_reference(
            X_reference, y_reference, groups=reference_groups, amounts=amounts, ambient=ambient
        )
        self._begin(past, X_batch, groups, method, random_state, (target_accuracy, target_error))

    @classmethod
    def resume(
        cls,
        experience: Experience,
        X_batch: Any,
        method: str | Method = "default",
        random_state: int = 0,
        target_accuracy: float = TARGET_ACCURACY,
        *,
        groups: Any = None,
        target_error: Any = None,
    ) -> Self:
        """Start on a batch from the ``experience`` of an earlier recalibration, which may have been stored."""
        run = cls.__new__(cls)
        run._begin(experience, X_batch, groups, method, random_state, (target_accuracy, target_error))
        return run

    def _begin(
        self, past: Experience, X_batch: Any, groups: Any, method: str | Method, seed: int, targets: tuple[float, Any]
    ) -> None:
        self.method = make_method(method) if isinstance(method, str) else method
        if isinstance(self.method, type) or not isinstance(self.method, Method):
            raise InputError(f"method must be a name, or an object with a start(task) method, not {method!r}.")
        self.random_state = check_count(seed, "random_state")
        self.target_accuracy, self.target_error = check_fraction(targets[0], "target_accuracy"), targets[1]
        self._batch = Batch.checked(past.columns, X_batch, groups)
        self._start = Start(past, self._batch.X, self._batch.samples, self.method, self.random_state)
        self._state = State(self._start, Told(past, self._batch))
        self._audited: tuple[Told, float] | None = None
        self.model_id: str | None = None  # a project sets it, and it goes into exports
        self._target_errors()

    def ask(self, n: int = 1, among: Any = None, pending: Any = ()) -> Ints:
        """One row of each of the ``n`` samples without an answer that are most worth one. Asking changes nothing.

        Parameters
        ----------
        n : int
            Where fewer samples remain, all of those are returned.
        among : sequence of int, or a mask over the batch, optional
            Only these rows may be chosen.
        pending : sequence of int
            Rows whose samples are already at the lab. They are not chosen, and the default method avoids their like.

        Returns
        -------
        ndarray of int
            Positions in the batch, best first.
        """
        n, candidates, waiting = self._request(n, among, pending)
        for_classes = self._verdict.questions_for_classes(n, len(waiting))
        return self._batch.positions(self._state.pick(n, for_classes, candidates, waiting))

    def gains(self, n: int = 1, among: Any = None, pending: Any = ()) -> Floats:
        """What each of the next ``n`` answers is worth to the default method, for sharing a budget among batches.

        The arguments are those of ``ask``. A gain is the share of the batch that the label is expected to put right,
        or the share of the amounts' error that it is expected to remove.
        """
        n, candidates, waiting = self._request(n, among, pending)
        k, state = self._verdict.questions_for_classes(n, len(waiting)), self._state
        for_classes = state.appraisal.gains(k, candidates, waiting) if k else np.empty(0)
        return np.append(for_classes, state.amounts.pick(n - k, candidates, waiting)[1] if k < n else [])

    def tell(self, rows: Any, labels: Any = None, amounts: Any = None) -> None:
        """Give the labels, the amounts or both for any rows, asked or not. An answer covers the row's whole sample.

        Telling a sample again corrects it. A new label is a new class. An amount of NaN leaves the earlier one.
        A sample without a readable row is passed over.
        """
        self._state = State(self._start, self._state.told.tell(rows, labels, amounts))
        self.model_id = None

    def forget(self, rows: Any) -> None:
        """Withdraw the answers for these rows' samples. A sample without one is passed over."""
        self._state = State(self._start, self._state.told.forget(self._batch.find(rows)))
        self.model_id = None

    @property
    def answers(self) -> dict[int, Label]:
        """A copy of the labels so far, by the row that was told."""
        return self._state.told.by_position(self._state.told.labels)

    @property
    def amount_answers(self) -> dict[int, Any]:
        """A copy of the amounts so far, by the row that was told."""
        analytes, amounts = self._start.past.analytes, self._state.told.by_position(self._state.told.amounts)
        return {row: analytes.shaped(values.copy()) for row, values in amounts.items() if analytes}

    @property
    def samples(self) -> Ints:
        """A code for each row of the batch, which the rows of one group share."""
        return self._batch.given.codes.copy()

    @property
    def readable(self) -> Bools:
        """False for each row of the batch with NaN or infinity. It is never asked, learnt from or predicted."""
        return self._batch.readable.copy()

    @property
    def columns(self) -> Columns:
        """The reference's columns."""
        return self._start.past.columns

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels of the reference and the answers, sorted."""
        return np.sort(self._state.told.classes)

    @property
    def analytes(self) -> tuple[Hashable, ...]:
        """The name or position of each column of amounts."""
        return self._start.past.analytes.names if self._start.past.analytes else ()

    @property
    def predictor(self) -> Predictor:
        """The model as it stands, unaffected by later answers."""
        return self._state.predictor

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable label of any rows. A row's result does not depend on the others."""
        return self._state.labeller.predict(X)

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities of shape (n_rows, n_classes), in the order of ``classes_``."""
        return self._state.classifier.predict_proba(X)

    def predict_amounts(self, X: Any) -> Floats:
        """The amounts of any rows, shaped like the reference's: a vector, or a column an analyte."""
        return self.predictor.predict_amounts(X)

    def amount_intervals(self, X: Any, confidence: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and the upper bounds that hold each true amount with this chance."""
        return self.predictor.amount_intervals(X, confidence)

    def outside_calibration(self, X: Any) -> Bools:
        """True where an amount lies outside the range that was calibrated."""
        return self.predictor.outside_calibration(X)

    def unfamiliar(self, X: Any) -> Bools:
        """True where a row is like nothing seen so far, so that its prediction should not be trusted."""
        return self._state.appraisal.familiarity.unfamiliar(self._start.past.compensation(self.columns.rows(X)))

    @property
    def expected_accuracy(self) -> float | None:
        """The chance that a row of a sample without a label is classified rightly, or None without classes."""
        return self._verdict.accuracy if self._start.past.classes else None

    @property
    def accuracy_interval(self) -> tuple[float, float] | None:
        """Bounds that hold the true accuracy nine times in ten, or None without classes."""
        return self._verdict.interval if self._start.past.classes else None

    @property
    def expected_error(self) -> Any:
        """The mean absolute error of a new sample's amounts, in their unit and shaped like one row, or None."""
        analytes = self._start.past.analytes
        return analytes and analytes.shaped(self._state.amounts.expected_error.copy())

    @property
    def stop_reason(self) -> StopReason | None:
        """Why to stop labelling, or None while more answers are worth their cost."""
        return self._verdict.stop_reason

    @property
    def enough(self) -> bool:
        """Whether to stop labelling. ``stop_reason`` says why."""
        return self.stop_reason is not None

    @property
    def shortfall(self) -> Shortfall | None:
        """What would reach the target where answers cannot: "more samples" or "another sensor"."""
        return self._verdict.shortfall

    @property
    def doubtful(self) -> list[Doubt]:
        """Labels that contradict the others and deserve a second look, the most doubtful first."""
        return self._state.told.doubts(*self._state.appraisal.doubts())

    @property
    def unconfirmed(self) -> list[Label]:
        """The classes that no answer has named since the last drift. Should they come back, they may be mistaken."""
        classes = self._state.told.classes
        return sorted(classes[code] for code in self._state.appraisal.unconfirmed()) if classes else []

    def audit_rows(self, k: int) -> Ints:
        """Draw one row of each of ``k`` random samples without an answer, to be labelled for ``audit``."""
        k, candidates, _ = self._request(k, None, ())
        return self._batch.positions(draw_audit(self._state, k, candidates))

    def audit(self, rows: Any, labels: Any, confidence: float = 0.95) -> Audit:
        """Score the model on the samples from ``audit_rows``, with an exact interval. The labels are not learnt.

        An audit that contradicts the expected accuracy, or proves a target that it misses, takes its place until those
        samples are told, another audit is made or ``cancel_audit`` is called.
        """
        if not self._start.past.classes:
            raise InputError(f"{NO_CLASSES} To audit amounts, compare those samples' with predict_amounts.")
        held_out = Told(self._start.past, self._batch).tell(rows, labels, None)
        if not held_out.labels or held_out.labels.keys() & self._state.told.rows.keys():
            raise InputError("An audit needs samples that have not been told, such as audit_rows gives.")
        self._audited = held_out, check_fraction(confidence, "confidence")
        return score_audit(self._state, *self._audited)

    def cancel_audit(self) -> None:
        """Set the last audit aside."""
        self._audited = None

    def rows_seen(self, n: int) -> tuple[Floats, Floats]:
        """Up to ``n`` random rows of the batch, and of the earlier ones as the instrument would measure them now."""
        X, compensation = self._start.X, self._start.past.compensation
        batch, earlier = X[shuffled_rows(X, self.random_state, n)], self._state.appraisal.earlier_rows()
        earlier = earlier[shuffled_rows(earlier, self.random_state, n)]
        conditions = batch[np.arange(len(earlier)) % len(batch)][:, compensation.ambient]
        return batch, compensation.restored(earlier, conditions)

    def experience(self) -> Experience:
        """All that has been learnt, for ``resume``."""
        state, past = self._state, self._start.past
        amounts = state.amounts.carry() if past.analytes else None
        memory = state.appraisal.carry()
        if self._audited and (audited := self._verdict.accuracy) < state.appraisal.accuracy:
            memory = replace(memory, error=np.maximum(memory.error, 1 - audited))
        return replace(past, classes=state.told.classes, memory=memory, amounts=amounts)

    def next(self, X_batch: Any, *, groups: Any = None) -> Self:
        """A recalibration of a later batch that starts from all that has been learnt. This one is unchanged."""
        settings = self.method, self.random_state, self.target_accuracy
        return self.resume(self.experience(), X_batch, *settings, groups=groups, target_error=self.target_error)

    @property
    def _verdict(self) -> Verdict:
        return Verdict(self._state, self.target_accuracy, self._target_errors(), self._audited)

    def _target_errors(self) -> Floats:
        analytes, target = self._start.past.analytes, self.target_error
        if target is None:
            return np.full(len(self.analytes), np.nan)
        if analytes is None:
            raise InputError(f"target_error is for amounts. {NO_AMOUNTS}")
        return analytes.targets(target)

    def _request(self, n: int, among: Any, pending: Any) -> tuple[int, Bools, Ints]:
        candidates, waiting = self._batch.candidates(among, pending, self._state.told.covered)
        return min(check_count(n, "The number of samples"), self._batch.samples.count(candidates)), candidates, waiting
