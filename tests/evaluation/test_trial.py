from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from driftnose import InputError, Recalibration
from driftnose.datasets import Labelled, Simulator
from driftnose.evaluation import Outcome, Trial, shuffled
from driftnose.methods import make_method

NOSE = Simulator(sensors=6, gases=3)
OLD, NEW = NOSE.measure(90), NOSE.measure(60, age=12)


@dataclass
class Parrot:
    """Takes the first free rows, repeats their answers, and calls every other row class 0."""

    rounds: list = field(default_factory=list)
    uses_labels: bool = True

    def start(self, task):
        self.X = task.X_batch
        return self

    def fit(self, answers):
        self.answers = answers
        return self

    def pick(self, n, candidates, pending):
        self.rounds.append((len(self.answers.rows), n))
        return np.flatnonzero(candidates)[:n]

    def predict_proba(self, X):
        told = {self.X[row].tobytes(): code for row, code in zip(self.answers.rows, self.answers.y, strict=True)}
        return np.eye(self.answers.n_classes)[[told.get(row.tobytes(), 0) for row in X]]


def test_asked_rows_are_not_scored_and_keep_their_original_numbers():
    outcome = Trial(Parrot(), OLD, NEW, labels=20).run()
    assert (outcome.predicted[outcome.picked] == NEW.y[outcome.picked]).all()
    assert outcome.accuracy == pytest.approx(100 * np.mean(np.delete(NEW.y, outcome.picked) == min(OLD.y)))


def test_a_file_sorted_by_label_gives_nothing_away():
    batch = NEW.take(np.argsort(NEW.y))
    first, second = (Trial(Parrot(), OLD, batch, 15, seed).run().picked for seed in (0, 1))
    assert len(set(batch.y[first])) == 3
    assert set(first) != set(second)


@pytest.mark.parametrize(
    ("budget", "per_round", "uses_labels", "rounds"),
    [
        (3, 1, True, [(0, 1), (1, 1), (2, 1)]),
        (7, 5, True, [(0, 5), (5, 2)]),
        (500, 100, True, [(0, 59)]),
        (0, 1, True, []),
        (30, 1, False, []),
    ],
)
def test_the_budget_is_spent_in_rounds_and_reported_as_used(budget, per_round, uses_labels, rounds):
    method = Parrot(uses_labels=uses_labels)
    outcome = Trial(method, OLD, NEW, budget, per_round=per_round).run()
    assert method.rounds == rounds
    assert outcome.labels == sum(n for _, n in rounds)


def test_a_trial_is_the_loop_that_users_run():
    old, new = shuffled(OLD, 4), shuffled(NEW, 4)
    run = Recalibration(old.X, old.y, new.X, random_state=4)
    for _ in range(5):
        rows = run.ask()
        run.tell(rows, new.y[rows])
    rest = np.setdiff1d(np.arange(60), list(run.answers))
    expected = accuracy_score(new.y[rest], run.predict(new.X[rest]))
    assert Trial(make_method("default"), OLD, NEW, 5, seed=4).run().accuracy == pytest.approx(100 * expected)


def test_a_class_that_the_reference_lacks_can_be_scored():
    reference = OLD.take(OLD.y != "ammonia")
    outcome = Trial(make_method("default"), Labelled(reference.X, reference.y), NEW, 15).run()
    assert "ammonia" in outcome.predicted[outcome.scored]


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abce")), min_size=2))
def test_scores_equal_those_of_scikit_learn(rows):
    truth, predicted = np.array(rows).T
    outcome = Outcome.of(np.array([0]), np.arange(len(truth)) > 0, truth, predicted, 0)
    assert outcome.macro_f1 == pytest.approx(100 * f1_score(truth[1:], predicted[1:], average="macro"))
    assert outcome.accuracy == pytest.approx(100 * np.mean(truth[1:] == predicted[1:]))


@pytest.mark.parametrize("bad", [{"labels": -1}, {"per_round": 0}, {"tuning": "best"}, {"search": "x"}, {"seed": -1}])
def test_bad_arguments_are_refused_before_any_work(bad):
    with pytest.raises(InputError, match=repr(*bad.values())):
        Trial(Parrot(), OLD, NEW, **{"labels": 5} | bad)
