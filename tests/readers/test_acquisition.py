"""A change of settings is converted or refused, and never left to look like drift."""

import numpy as np
import polars as pl
import pytest

from driftnose import InputError
from driftnose.readers import Acquisition, assign_roles, read_recordings, read_table
from driftnose.readers.recordings.curves import curve_features


def acquisition(table):
    return Acquisition.from_json(table.acquisition(assign_roles(table).features).to_json())


def features(source, like):
    return read_table(source, like=like).extract(like.features).X


def curve(seconds):
    return 100 + 50 * (1 - np.exp(-np.maximum(seconds - 5, 0) / 8))


def recording(rate=1, duration=60, clock="time", name="CO", factor=1):
    seconds = np.arange(duration * rate) / rate
    clocks = {
        "time": seconds,
        "millis": (seconds * 1000).round(),
        "timestamp": [f"2026-03-01 10:{int(second // 60):02}:{int(second % 60):02}" for second in seconds],
        "operator": "A",
    }
    return pl.DataFrame({clock: clocks[clock], name: curve(seconds) * factor}).write_csv()


def nos(interval=1, readings=60, flow=150):
    channels = "".join(f"W{number}\tkind\t1.0\n" for number in range(10))
    data = "".join("\t".join([str(value)] * 10) + "\n" for value in curve(np.arange(readings) * interval))
    return (
        f"[Channels]\n{channels}[Measurement-Method]\nSampleInterval = {interval}\nChamberFlow = {flow}\n[Data]\n{data}"
    )


@pytest.mark.parametrize(
    ("reference", "later"),
    [
        ("a,b\nkΩ,mV\n1.5,2\n", "a,b\nΩ,V\n1500,0.002\n"),
        ("a (kΩ),b_mV\n1.5,2\n", "b_V,a [Ohm]\n0.002,1500\n"),
        ("a,b\n1.5 kΩ,2 mV\n", "a,b\n[MOhm],[mV]\n0.0015,2\n"),
        ("a,b\nkΩ,mV\n1.5,2\n", "a,b\n1.5,2\n"),
    ],
)
def test_units_are_converted(save, reference, later):
    like = acquisition(read_table(save(reference)))
    np.testing.assert_allclose(features(save(later), like), [[1.5, 2]])
    np.testing.assert_allclose(features(read_table(save(later), like=like), like), [[1.5, 2]])


def test_a_unit_of_another_quantity_is_refused(save):
    like = acquisition(read_table(save("a,b\nkΩ,kΩ\n1.5,2\n")))
    with pytest.raises(InputError, match="'b' in mV, and the reference in kΩ"):
        read_table(save("a,b\nkΩ,mV\n1.5,2\n"), like=like)


@pytest.mark.parametrize(
    "changes", [{"rate": 10}, {"rate": 10, "clock": "millis"}, {"rate": 4, "clock": "timestamp"}, {"duration": 200}]
)
def test_a_faster_or_longer_recording_gives_the_same_features(save, changes):
    reference = read_recordings(save(recording()))
    like, expected = acquisition(reference), reference.extract(assign_roles(reference).features).X
    later = save(recording(**changes), "later/1.csv")
    for source in (later, later.parent, read_table(later.parent)):
        np.testing.assert_allclose(features(source, like), expected)


def test_a_recording_in_another_unit_gives_the_same_features(save):
    reference = read_recordings(save(recording(name="CO (kΩ)")))
    like = acquisition(reference)
    later = save(recording(name="CO (Ω)", factor=1000), "later.csv")
    np.testing.assert_allclose(features(later, like), reference.extract(like.features).X)


def test_the_files_of_a_reference_are_brought_to_its_usual_sampling(save, tmp_path):
    for number, rate in enumerate([10, 1, 1]):
        save(recording(rate), f"{number}.csv")
    table = read_table(tmp_path)
    assert len(np.unique(table.extract(assign_roles(table).features).X.round(9), axis=0)) == 1


@pytest.mark.parametrize(
    ("reference", "later", "ending", "difference"),
    [
        (recording(10), recording(1), "csv", "sampling interval is 1 s, and the reference's 0.1 s"),
        (recording(2), recording(3), "csv", "sampling interval"),
        (recording(), recording(duration=30), "csv", "duration differs, with 30 readings to the reference's 60"),
        (recording(clock="operator"), recording(10, clock="operator"), "csv", "duration or sampling interval"),
        (nos(), nos(2, 30), "nos", "sampling interval is 2 s"),
        (nos(), nos(flow=400), "nos", "chamber flow is 400, and the reference's 150"),
    ],
    ids=["slower", "no multiple", "shorter", "no clock", "PEN3 interval", "PEN3 flow"],
)
def test_what_cannot_be_converted_is_refused_even_through_a_table(save, tmp_path, reference, later, ending, difference):
    like = acquisition(read_recordings(save(reference, f"reference.{ending}")))
    path = save(later, f"later.{ending}")
    read_recordings(path).frame.write_csv(tmp_path / "features.csv")
    for source in (path, tmp_path / "features.csv"):
        with pytest.raises(InputError, match=difference):
            read_table(source, like=like)


def test_the_baseline_is_before_the_response_and_is_no_glitch():
    early, glitch = [1, 7, 27, 50, 50, 50, 50], [0, 350, 351, 400, 400, 400, 400]
    assert curve_features(np.array([early, glitch], float).T)[:, :2] == pytest.approx(
        np.array([[49, 50], [50, 400 / 350]])
    )


def test_a_real_response_that_starts_at_the_second_reading(real_data):
    rows = read_table(real_data / "recordings/pen3/04香蕉/100002.nos").extract(["W5S_relative"])
    assert rows.X.item() == pytest.approx(106.7 / 0.9898, rel=0.01)


def test_a_reference_keeps_the_definitions_that_it_was_made_with(save, tmp_path):
    path, old = save(recording()), Acquisition(("CO_change", "CO_relative"), version=1)
    change, relative = features(path, old)[0]
    assert relative == change / 100
    read_recordings(path, like=old).frame.drop("acquisition").write_csv(tmp_path / "old.csv")
    read_recordings(path).frame.write_csv(tmp_path / "new.csv")
    assert features(tmp_path / "old.csv", old)[0, 1] == relative
    assert features(path, acquisition(read_table(tmp_path / "old.csv")))[0, 1] == relative
    for table, like in [("new.csv", old), ("old.csv", acquisition(read_recordings(path)))]:
        with pytest.raises(InputError, match="features of definition"):
            read_table(tmp_path / table, like=like)
