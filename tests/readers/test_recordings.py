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


def bosch(steps, second_profile=(200, 300)):
    keys = "sensor_index sensor_id heater_profile_step_index resistance_gassensor label_tag error_code real_time_clock"
    heaters = {"one": (200, 300), "two": second_profile}
    return json.dumps(
        {
            "configBody": {
                "heaterProfiles": [
                    {"id": name, "timeBase": 140, "temperatureTimeVectors": [[degrees, 5] for degrees in profile]}
                    for name, profile in heaters.items()
                ],
                "sensorConfigurations": [{"sensorIndex": i, "heaterProfile": name} for i, name in enumerate(heaters)],
            },
            "rawDataBody": {
                "dataColumns": [{"key": key} for key in f"{keys} temperature pressure relative_humidity".split()],
                "dataBlock": [[chip, 900 + chip, *rest, 0, 25.0, 1000.0, 40.0] for chip, *rest in steps],
            },
        }
    )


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
    assert curve_features(curves)[:, :2].tolist() == [[-6, -0.6], [-6, -0.6], [6, 3], [0, 0]]


def test_a_folder_becomes_a_row_a_file(save, tmp_path):
    for name in ("air/1.csv", "苹果/1.csv", "air/.hidden.csv", "air/photo.jpg"):
        save(series(), name)
    table = read_table(tmp_path, folder_labels=True)
    roles = assign_roles(table)
    rows = table.extract(["CO_change", "CO_relative"], ["id", "label", "RH"])
    assert rows.text.rows() == [("air/1.csv", "air", "37.5"), ("苹果/1.csv", "苹果", "37.5")]
    assert rows.X.tolist() == [[-6, -0.6]] * 2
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


def test_bosch_rows_are_complete_cycles_of_one_chip(save):
    whole = [(0, 0, 10, 1, 0), (1, 0, 20, 0, 0), (0, 1, 100, 1, 0), (1, 1, 200, 0, 0)]
    partial = [(0, 0, 1, 1, 0), (0, 1, 1, 2, 0), (1, 0, 1, 1, 4), (1, 1, 1, 1, 0), (0, 0, 1, 1, 0)]
    save(json.dumps({"labelInformation": [{"labelTag": 1, "labelName": "coffee"}]}), "k.bmelabelinfo")
    table = read_table(save(bosch(whole + partial), "k.bmerawdata"))
    rows = table.extract(assign_roles(table).features, ["device", "label"])
    np.testing.assert_allclose(rows.X, np.log([[10, 100], [20, 200]]))
    assert rows.text.rows() == [("900", "coffee"), ("901", "")]
    assert "3 partial" in rows.remarks[0]


def test_mixed_heater_profiles_are_refused(save, tmp_path):
    first, second = [(0, 0, 1, 0, 0), (0, 1, 1, 0, 0)], [(1, 0, 1, 0, 0), (1, 1, 1, 0, 0)]
    with pytest.raises(InputError, match="mixes the heater profiles one and two"):
        read_table(save(bosch(first + second, (100, 400)), "k.bmerawdata"))
    save(bosch(first), "two/1.bmerawdata")
    save(bosch(second, (100, 400)), "two/2.bmerawdata")
    with pytest.raises(InputError, match="different heater profiles"):
        read_table(tmp_path / "two")


@pytest.mark.parametrize(("name", "text"), [("k.bmerawdata", '{"raw'), ("k.bmerawdata", "[]"), ("k.nos", "x")])
def test_a_file_that_is_not_a_recording_is_refused(save, name, text):
    with pytest.raises(InputError, match=name):
        read_table(save(text, name))


def test_the_command_writes_what_reading_the_folder_gives(save, tmp_path):
    recording = save(series(), "in/air/1.csv")
    result = CliRunner().invoke(app, ["features", str(tmp_path / "in"), "-o", str(tmp_path / "t.csv"), "--json"])
    features = json.loads(result.stdout)["features"]
    written, direct = read_table(tmp_path / "t.csv"), read_table(tmp_path / "in", folder_labels=True)
    assert assign_roles(written) == assign_roles(direct)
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


def test_a_real_bosch_file(real_data):
    table = read_table(real_data / "recordings" / "bme688")
    rows = table.extract(assign_roles(table).features, ["device"])
    assert (rows.X.shape, rows.text["device"].n_unique()) == ((48, 10), 8)
