import re
from types import SimpleNamespace

import numpy as np
import pytest

from driftnose import InputError, Recalibration
from driftnose.datasets import Simulator, load_uci
from driftnose.interop import to_header
from driftnose.interop.export import distillation
from driftnose.interop.export.agreement import Agreement
from driftnose.interop.export.compact import Amounts, Results
from driftnose.interop.export.distillation import distil
from driftnose.interop.export.header import Header
from driftnose.interop.export.projecting import fit_projection

NOSE = Simulator(16, 1, noise=0.01)


def test_the_compact_model_says_what_the_full_one_does_of_new_rows(case):
    run, found = case.run, case.model(case.X)
    assert np.mean(found.unfamiliar == run.unfamiliar(case.X)) > 0.93
    assert found.unfamiliar.mean() < run.unfamiliar(case.X).mean() + 0.05
    assert case.model(case.wild).unfamiliar.mean() > run.unfamiliar(case.wild).mean() - 0.15
    if case.model.classes:
        agreement = np.mean(run.classes_[found.codes] == run.predict(case.X))
        assert agreement >= 0.98
        assert agreement == pytest.approx(case.agreement.labels, abs=0.015)
        assert np.abs(found.probabilities - run.predict_proba(case.X)).mean() < 0.02
    if case.model.analytes:
        low, high = run.amount_intervals(case.X)
        full = np.reshape([run.predict_amounts(case.X), low, high], (3, len(case.X), -1))
        assert np.median(np.abs(np.array(found.amounts[:3]) - full) / (full[2] - full[1])) < 0.05
        assert (case.model(case.wild).amounts.low[:, 0] >= 0).all()


def test_no_row_is_in_the_header(fitted):
    case = fitted("wide")
    text = Header(case.model, "nose").text()
    numbers = np.array(re.findall(r"(-?\d[\d.]*(?:e[-+]\d+)?)f\b", text), np.float32)
    assert len(numbers) > 300
    assert np.isin(case.seen.astype(np.float32), numbers).sum(axis=1).max() <= 1
    assert len(case.model.classifier.projection.gain) < case.seen.shape[1] / 4


def test_no_cluster_is_a_rare_row_however_often_it_is_repeated():
    rng = np.random.default_rng(0)
    columns = np.vstack([rng.normal(size=(100, 4)), np.tile([5, -5, 5, -5], (30, 1)), [[-5, -5, -5, -5]]])
    columns = columns.astype(np.float32)
    projection = fit_projection(columns, np.repeat([0, 1, 2], [100, 30, 1]), np.eye(4, 2), 2)
    distances = np.exp(projection(columns)[:, -2])
    assert distances[100:].min() > 5 * np.median(distances[:100])


def test_agreement_is_counted_as_by_hand():
    def results(codes, unfamiliar, value):
        value = np.array(value, float)[:, None]
        return Results(np.eye(2)[codes], np.array(unfamiliar, bool), Amounts(value, value - 5, value + 5, value < 0))

    compact, full = (
        results([0, 1, 1, 1], [0, 0, 1, 1], [11, 23, 30, 99]),
        results([0, 1, 1, 0], [0, 0, 0, 1], [10, 20, 30, 40]),
    )
    agreement = Agreement.of(compact, full, 1, labelled=True)
    assert agreement == Agreement(4, 1, 0.75, 0.25, 0.75, pytest.approx(2 / 3), (pytest.approx(4 / 3),))
    assert len(agreement.faults) == 3
    assert "75% of labels, 66.6% of amounts" in str(agreement)


def test_labels_may_differ_more_often_only_where_the_full_model_is_torn():
    def agreement(odds):
        full = np.array([[0.99, 0.01]] * 95 + [odds] * 5)
        return Agreement.of(
            *(Results(P, np.zeros(100, bool), None) for P in (np.eye(2)[[0] * 100], full)), 0, labelled=True
        )

    assert agreement([0.1, 0.9]).faults
    assert not agreement([0.48, 0.52]).faults
    assert str(agreement([0.48, 0.52])).endswith("they cost 0.2 points of accuracy.")


def test_one_feature_is_enough():
    X, y = np.r_[1:2:30j, 5:6:30j][:, None], np.repeat(["air", "tea"], 30)
    found = distil(Recalibration(X, y, X), "")[0](np.array([[1.5], [5.5], [60]]))
    assert list(found.codes[:2]) == [0, 1]
    assert list(found.unfamiliar) == [False, False, True]


def test_rows_that_measure_the_agreement_are_not_fitted_to(monkeypatch):
    fitted_to, compared = [], []
    fit, describe = distillation.fit_network, distillation.CompactModel.__call__
    monkeypatch.setattr(distillation, "fit_network", lambda e, u, X, *rest: fitted_to.append(X) or fit(e, u, X, *rest))
    monkeypatch.setattr(distillation.CompactModel, "__call__", lambda m, X: compared.append(X) or describe(m, X))
    old = NOSE.measure(600)
    model, agreement = distil(Recalibration(old.X, old.y, NOSE.measure(600, seed=1).X), "")
    assert agreement.rows == len(compared[0])
    assert agreement.measured > 100
    assert not {row.tobytes() for row in model.scaling(compared[0])} & {row.tobytes() for row in np.vstack(fitted_to)}


def test_another_method_is_exported_too():
    old, new = NOSE.measure(200), NOSE.measure(200, seed=1)
    run = Recalibration(old.X, old.y, new.X, "cdal")
    run.tell(rows := run.ask(10), new.y[rows])
    assert np.mean(run.classes_[distil(run, "")[0](new.X).codes] == run.predict(new.X)) >= 0.99


def test_a_model_that_no_network_can_follow_is_refused(monkeypatch):
    class Erratic:
        def start(self, task):
            model = SimpleNamespace(predict_proba=lambda X: np.eye(6)[(1e6 * X[:, 0]).astype(int) % 6])
            return SimpleNamespace(fit=lambda answers: model)

    monkeypatch.setattr(distillation, "ATTEMPTS", distillation.ATTEMPTS[:1])
    old = NOSE.measure(100)
    with pytest.raises(InputError, match=r"labels agree on [\d.]+% of the rows, where 99% are needed"):
        to_header(Recalibration(old.X, old.y, old.X, Erratic()))


@pytest.mark.parametrize(("factor", "baseline", "cause"), [(1, 1e7, "varies too little"), (1e40, 0, "is too large")])
def test_readings_that_a_float32_cannot_carry_are_refused(factor, baseline, cause):
    old = NOSE.measure(100)
    X = old.X.copy()
    X[:, 5] = factor * X[:, 5] + baseline * np.ptp(X[:, 5])
    with pytest.raises(InputError, match=f"Feature '5' {cause}"):
        to_header(Recalibration(X, old.y, X))


def test_a_predictor_is_refused_by_name(fitted):
    with pytest.raises(InputError, match="not a Predictor"):
        to_header(fitted("centred").run.predictor)


@pytest.mark.parametrize("number", [4, 10])
def test_a_uci_batch_agrees_in_a_small_header(real_data, number):
    batches = load_uci(real_data)
    old, new = batches[0], batches[number - 1]
    run = Recalibration(old.X, old.y, new.X)
    run.tell(rows := run.ask(30), new.y[rows])
    model, _ = distil(run, "")
    assert np.mean(run.classes_[model(new.X).codes] == run.predict(new.X)) >= 0.99
    assert Header(model, "nose").flash < 24_000
