import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from typer.testing import CliRunner

from driftnose import InputError
from driftnose.cli.app import app
from driftnose.readers import assign_roles, read_recordings, read_table
from driftnose.readers.recordings.curves import curve_features

PULSE = np.array([10, 10, 10, 7, 4, 4, 4, 4, 4, 8, 10, 10.0])


def series(**channels):
    return pl.DataFrame({"Time (s)": range(12), "CO": PULSE, "RH": PULSE + 30, **channels}).write_csv()


@given(st.integers(5, 3000), st.integers(0, 99))
def test_transients_equal_a_linear_filter(length, seed):
    curves = np.random.default_rng(seed).normal(size=(length, 2)).cumsum(axis=0)
    steps = np.diff(curves, axis=0, prepend=curves[:1])
    averages = [lfilter([alpha], [1, alpha - 1], steps, axis=0) for alpha in (0.001, 0.01, 0.1)]
    expected = [y.max(axis=0) for y in averages] + [y.min(axis=0) for y in averages]
    np.testing.assert_allclose(curve_features(curves)[:, 2:].T, expected, atol=1e-12)


def test_the_change_is_signed_and_ignores_recovery_and_spikes():
    spiked = PULSE.copy()
    spiked[6] = 500
    curves = np.column_stack([PULSE, spiked, 10 - PULSE, 0 * PULSE])
    assert curve_features(curves)[:, :2].tolist() == [[-6, 0.4], [-6, 0.4], [6, 4], [0, 1]]
    assert curve_features(curves, version=1)[:, :2].tolist() == [[-6, -0.6], [-6, -0.6], [6, 3], [0, 0]]


def test_a_folder_becomes_a_row_a_file(save, tmp_path):
    for name in ("air/1.csv", "苹果/1.csv", "air/.hidden.csv", "air/photo.jpg"):
        save(series(), name)
    table = read_table(tmp_path, folder_labels=True)
    roles = assign_roles(table)
    rows = table.extract(["CO_change", "CO_relative"], ["id", "label", "RH"])
    assert rows.text.rows() == [("air/1.csv", "air", "37.5"), ("苹果/1.csv", "苹果", "37.5")]
    assert rows.X.tolist() == [[-6, 0.4]] * 2
    assert (len(roles.features), roles.notes) == (8, ("Time (s)", "RH"))
    assert "photo.jpg" in rows.remarks[0]
    assert assign_roles(read_table(tmp_path)).label is None


def test_bad_recordings_are_named_and_block_no_others(save, tmp_path):
    save(series(), "a/1.csv")
    save(series(CO=[10, 10, 10, None, 4, 4, 4, 4, 4, 8, 10, 10]), "a/2.csv")
    save(series(CO=[1] * 6 + [2**32 - 1] * 6), "a/3.csv")
    save("", "a/4.csv")
    rows = read_table(tmp_path).extract(["CO_change", "CO_fall_0.1"])
    assert rows.X[0].tolist() == rows.X[1].tolist()
    assert [fault.place for fault in rows.faults] == ["a/3.csv", "a/4.csv"]
    assert [word in remark for word, remark in zip(["empty", "gaps", "overflows"], rows.remarks, strict=True)] == [
        True
    ] * 3


def test_a_channel_named_as_a_concentration_can_be_made_a_sensor(save):
    table = read_recordings(save(series(NO2_ppm=PULSE)))
    assert len(assign_roles(table).features) == 8
    assert len(assign_roles(table, features=["NO2_ppm_*"]).features) == 16


def test_a_folder_hash_follows_names_and_content_but_not_place(save, tmp_path):
    files = {"p/a/1.csv": series(), "q/a/1.csv": series(), "r/b/1.csv": series(), "s/a/1.csv": series(CO=PULSE + 1)}
    p, q, r, s = (read_table(save(text, name).parents[1]).sha256 for name, text in files.items())
    assert p == q
    assert len({p, r, s}) == 3


@pytest.mark.parametrize("mark", ".,")
def test_a_pen3_file(save, mark):
    channels = "".join(f"W{number}\tkind\t1.0\r\n" for number in range(14))
    data = "".join("\t".join([str(value).replace(".", mark)] * 10 + ["0"] * 6) + "\r\n" for value in PULSE)
    table = read_table(save(f"[Channels]\r\n{channels}\r\n[Data]\r\n; 2016/9/26\r\n{data}", "pear/1.nos"))
    rows = table.extract(["W9_change"], ["id", "time"])
    assert (rows.X.item(), rows.text.row(0)) == (-6, ("pear/1.nos", "2016/9/26"))
    assert len(assign_roles(table).features) == 80


@pytest.mark.parametrize(("name", "text"), [("k.bmerawdata", '{"raw'), ("k.bmerawdata", "[]"), ("k.nos", "x")])
def test_a_file_that_is_not_a_recording_is_refused(save, name, text):
    with pytest.raises(InputError, match=name):
        read_table(save(text, name))


def test_the_command_writes_what_reading_the_folder_gives(save, tmp_path):
    recording = save(series(), "in/air/1.csv")
    result = CliRunner().invoke(app, ["features", str(tmp_path / "in"), "-o", str(tmp_path / "t.csv"), "--json"])
    features = json.loads(result.stdout)["features"]
    written, direct = read_table(tmp_path / "t.csv"), read_table(tmp_path / "in", folder_labels=True)
    assert assign_roles(written).features == assign_roles(direct).features
    assert written.acquisition(features).interval == direct.acquisition(features).interval == 1
    assert written.extract(features).X.tolist() == direct.extract(features).X.tolist()
    assert "is an input" in str(
        CliRunner().invoke(app, ["features", str(tmp_path / "in"), "-o", str(recording)]).exception
    )


@pytest.mark.parametrize(("folder", "least"), [("pen3", 0.9), ("smellnet/reference", 0.7)])
def test_the_features_classify_real_recordings(real_data, folder, least):
    table = read_table(real_data / "recordings" / folder, folder_labels=True)
    rows = table.extract(assign_roles(table).features, ["label"])
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    assert cross_val_score(model, rows.X, rows.text["label"].to_list()).mean() >= least
