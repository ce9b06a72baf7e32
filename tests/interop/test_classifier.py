import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted

from driftnose import InputError, Recalibration
from driftnose.datasets import Simulator
from driftnose.interop import RecalibratedClassifier, as_classifier

NOSE = Simulator(sensors=6, gases=3)
OLD, NEW = NOSE.measure(90), NOSE.measure(60, age=12)
STACKED, IN_BATCH = np.vstack([OLD.X, NEW.X]), np.arange(150) >= 90


def answered(form=np.asarray, code=np.asarray):
    run = Recalibration(form(OLD.X), code(OLD.y), form(NEW.X))
    run.tell(range(8), code(NEW.y)[:8])
    return run


def test_columns_with_integer_names_are_matched_by_name_too():
    frame = pd.DataFrame(OLD.X)
    model = RecalibratedClassifier().fit(frame, OLD.y)
    assert (model.predict_proba(frame.iloc[:, ::-1]) == model.predict_proba(frame)).all()


@parametrize_with_checks([RecalibratedClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_model_survives_pickling_cloning_refitting_and_later_answers():
    run = answered()
    model, expected = as_classifier(run), run.predict_proba(NEW.X)
    run.tell(range(8, 30), NEW.y[8:30])
    check_is_fitted(model)
    assert is_classifier(model)
    for copy in (model, pickle.loads(pickle.dumps(model)), clone(model).fit(OLD.X, OLD.y)):
        np.testing.assert_array_equal(copy.predict_proba(NEW.X), expected)


def test_the_model_works_inside_other_estimators():
    run = answered()
    pipeline = make_pipeline(FunctionTransformer(np.negative), as_classifier(run))
    right = run.predict(NEW.X) == NEW.y
    assert pipeline.score(-NEW.X, NEW.y) == pytest.approx(right.mean())
    assert cross_val_score(pipeline, -NEW.X, NEW.y, cv=3).mean() == pytest.approx(right.mean())
    assert CalibratedClassifierCV(as_classifier(run)).fit(NEW.X, NEW.y).score(NEW.X, NEW.y) > right.mean() - 0.1


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_are_matched_by_name(library):
    def frame(X):
        return library.DataFrame(dict(zip(OLD.feature_names, X.T, strict=True)))

    fitted = RecalibratedClassifier().fit(frame(STACKED), [*OLD.y, *NEW.y[:8], *[None] * 52], IN_BATCH)
    for model in (fitted, as_classifier(answered(frame))):
        assert tuple(model.feature_names_in_) == OLD.feature_names
        reversed_columns = frame(NEW.X)[list(OLD.feature_names[::-1])]
        np.testing.assert_allclose(model.predict_proba(reversed_columns), answered().predict_proba(NEW.X), atol=1e-4)
        with pytest.raises(InputError, match="s1_response"):
            model.predict(frame(NEW.X)[list(OLD.feature_names[1:])])


@pytest.mark.parametrize(("first", "blank"), [(0, None), (0, np.nan), (0, -1), (0, -1.0), (0, pd.NA), (-1, None)])
def test_fitting_in_a_pipeline_equals_the_loop(first, blank):
    def code(y):
        return np.unique(y, return_inverse=True)[1] + first

    y = [*code(OLD.y), *code(NEW.y)[:8], *[blank] * 52]
    pipeline = make_pipeline(FunctionTransformer(np.negative), RecalibratedClassifier())
    pipeline.fit(-STACKED, y, recalibratedclassifier__in_batch=IN_BATCH)
    np.testing.assert_allclose(pipeline.predict_proba(-NEW.X), answered(code=code).predict_proba(NEW.X))


def test_a_refit_forgets_the_old_column_names():
    model = RecalibratedClassifier().fit(pd.DataFrame(OLD.X, columns=OLD.feature_names), OLD.y)
    assert not hasattr(model.fit(OLD.X, OLD.y), "feature_names_in_")


@pytest.mark.parametrize("in_batch", [IN_BATCH[1:], np.flatnonzero(IN_BATCH), IN_BATCH.astype(int)])
def test_in_batch_must_be_a_mask(in_batch):
    with pytest.raises(InputError, match="in_batch"):
        RecalibratedClassifier().fit(STACKED, [*OLD.y, *NEW.y], in_batch)


def test_unknown_labels_without_a_mask_point_to_it():
    with pytest.raises(InputError, match="mark them with in_batch"):
        RecalibratedClassifier().fit(STACKED, [*OLD.y, *[None] * len(NEW)])


@pytest.mark.parametrize("state", [None, np.random.RandomState(3)])
def test_any_random_state_and_any_classifier_will_do(state):
    rows = Simulator(sensors=4, gases=3).measure(60)
    model = RecalibratedClassifier(KNeighborsClassifier(1), random_state=state).fit(rows.X, rows.y)
    assert (model.random_state, model.score(rows.X, rows.y)) == (state, 1)


def test_groups_and_ambient_columns_reach_the_recalibration():
    nose = Simulator(sensors=4, gases=3, hygrometer=True)
    old, new = (nose.measure(60, age, replicates=3) for age in (0, 12))
    run = Recalibration(old.X, old.y, new.X, reference_groups=old.groups, groups=new.groups, ambient=[16])
    run.tell(rows := run.ask(4), new.y[rows])
    y = [*old.y, *np.where(np.isin(np.arange(60), rows), new.y, None)]
    model = RecalibratedClassifier(ambient=[16])
    model.fit(np.r_[old.X, new.X], y, in_batch=np.arange(120) >= 60, groups=np.r_[old.groups, new.groups])
    assert model.predict_proba(new.X) == pytest.approx(run.predict_proba(new.X))
