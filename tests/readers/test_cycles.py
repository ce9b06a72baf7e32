"""Heater cycles, from Bosch's kits and from makers' own logs."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from driftnose import InputError
from driftnose.readers import Acquisition, CycleAssembler, assign_roles, read_recordings, read_table
from driftnose.readers.tables import delimited

STEPS = tuple(f"step{step}_log_resistance" for step in (1, 2, 3))
KEYS = ["sensor_index", "sensor_id", "heater_profile_step_index", "resistance_gassensor", "label_tag", "error_code"]


def cycle(chip=0, ohms=100, tag=0, **changes):
    return [
        dict(zip(KEYS, [chip, 900 + chip, step, ohms * (step + 1), tag, 0], strict=True)) | changes for step in range(3)
    ]


def bosch(*cycles, without=(), heaters=(200, 200), sleeps=0):
    readings = [reading for readings in cycles for reading in readings]
    keys = [key for key in readings[0] if key not in without]
    config = {
        "heaterProfiles": [
            {"id": f"heater_{degrees}", "timeBase": 140, "temperatureTimeVectors": [[degrees, 5]] * 3}
            for degrees in {*heaters}
        ],
        "dutyCycleProfiles": [{"id": "duty", "numberScanningCycles": 2, "numberSleepingCycles": sleeps}],
        "sensorConfigurations": [
            {"sensorIndex": chip, "heaterProfile": f"heater_{degrees}", "dutyCycleProfile": "duty"}
            for chip, degrees in enumerate(heaters)
        ],
    }
    body = {
        "dataColumns": [{"key": key} for key in keys],
        "dataBlock": [[row[key] for key in keys] for row in readings],
    }
    return json.dumps({"configBody": config, "rawDataBody": body}, indent=1)


def labels(**names):
    return json.dumps(
        {"labelInformation": [{"labelTag": int(tag[1:]), "labelName": name} for tag, name in names.items()]}
    )


def ohms(table):
    assert assign_roles(table).features == STEPS
    return np.exp(table.extract(STEPS).X).round(6).tolist()


def column(table, name):
    return table.extract(text=[name]).text[name].to_list()


def test_a_row_is_a_complete_cycle_of_one_chip(save):
    two_labels, failed = [*cycle(tag=1)[:2], cycle(tag=2)[2]], cycle(1, error_code=4)
    table = read_table(save(bosch(cycle(), cycle(1, 20), two_labels, failed, cycle()[:1]), "k.bmerawdata"))
    assert ohms(table) == [[100, 200, 300], [20, 40, 60]]
    assert column(table, "device") == ["900", "901"]
    assert "3 partial" in table.remarks[0]


@pytest.mark.parametrize("without", [["label_tag"], ["sensor_id"], ["sensor_index", "error_code"], []])
def test_optional_columns_and_a_constant_id(save, without):
    changes = {} if without else {"sensor_id": 0}
    mixed = [reading for pair in zip(cycle(0, **changes), cycle(1, 20, **changes), strict=True) for reading in pair]
    table = read_table(save(bosch(mixed, without=without), "k.bmerawdata"))
    assert ohms(table) == [[100, 200, 300], [20, 40, 60]]
    assert len({*column(table, "id")}) == 2


def test_the_kits_own_names_are_no_substances_and_a_seed_pairs_the_label_file(save, tmp_path):
    stem = "2025_03_24_16_{}_Board_84C_PowerOnOff_1_40jz2lidwne2jx7l_File_1"
    save(bosch(cycle(tag=1), cycle(tag=1001), cycle(tag=1002), cycle(tag=7)), f"coffee/{stem.format(13)}.bmerawdata")
    save(labels(_1="Button 1", _1001="Specimen 1001", _1002="tea 1002"), f"coffee/{stem.format(14)}.bmelabelinfo")
    table = read_table(tmp_path, folder_labels=True)
    assert column(table, "label") == ["coffee", "coffee", "tea", "coffee"]
    assert len({*column(table, assign_roles(table).group)}) == 2
    assert column(read_table(tmp_path), "label") == ["", "", "tea", ""]
    assert column(table, "tag") == ["Button 1", "Specimen 1001", "tea 1002", "7"]


def test_a_file_cut_anywhere_keeps_its_complete_cycles_and_blocks_no_other(save, tmp_path):
    save(whole := bosch(cycle(), cycle()), "a.bmerawdata")
    row_ends = [at + 1 for at in range(whole.index("dataBlock"), len(whole)) if whole[at] == "]"]
    for end in [0, 50, *range(row_ends[0] - 40, len(whole), 23)]:
        save(whole[:end] + "\0" * (end % 2), "b.bmerawdata")
        table = read_table(tmp_path)
        assert ohms(table) == [[100, 200, 300]] * (2 + (end >= row_ends[2]) + (end >= row_ends[5]))
        assert "b.bmerawdata" in table.remarks[0]


def test_of_several_profiles_one_is_read_and_the_reference_says_which(save):
    path = save(bosch(cycle(), cycle(), cycle(1, 20), heaters=(200, 320)), "k.bmerawdata")
    assert ohms(table := read_table(path)) == [[100, 200, 300]] * 2
    assert "heater_320" in table.remarks[0]
    other = read_table(path, heater_profile="heater_320")
    assert ohms(other) == ohms(read_table(path, like=other.acquisition(STEPS))) == [[20, 40, 60]]
    for arguments in ({"heater_profile": "x"}, {"like": Acquisition(STEPS, version=1)}):
        with pytest.raises(InputError) as refusal:
            read_table(path, **arguments)
        assert refusal.value.remedies[0].choices == ("heater_200", "heater_320")


@pytest.mark.parametrize(
    ("changes", "difference"),
    [({"heaters": [320]}, "heater profile is 320 320 320 °C"), ({"sleeps": 10}, "duty cycle is 2 scans and 10 asleep")],
)
def test_other_settings_are_refused(save, tmp_path, changes, difference):
    like = read_table(save(bosch(cycle()), "a.bmerawdata")).acquisition(STEPS)
    later = save(bosch(cycle(), **changes), "b.bmerawdata")
    for source, reference in ((later, like), (tmp_path, None)):
        with pytest.raises(InputError, match=difference):
            read_table(source, like=reference)


def test_warm_up_is_left_out_but_not_the_first_scan_after_a_sleep(save):
    levels = [10, 50, 90, 100, 101, 200]
    path = save(bosch(*(cycle(ohms=level) for level in levels)), "k.bmerawdata")
    assert [row[0] for row in ohms(read_table(path))] == [100, 101, 200]
    assert [row[0] for row in ohms(read_table(path, like=Acquisition(STEPS, version=1)))] == levels
    scans = (cycle(ohms=level, scanning_cycle_index=at % 2 + 1) for at, level in enumerate([2, 30, 10, 90, 10, 91]))
    table = read_table(save(bosch(*scans, sleeps=10), "k.bmerawdata"))
    assert [row[0] for row in ohms(table)] == [10, 90, 10, 91]
    assert column(table, "duty_position") == [*"1212"]


def test_real_recordings_with_four_profiles(real_data):
    table = read_table(real_data / "recordings" / "bme690-profiles", folder_labels=True)
    rows = table.extract(assign_roles(table).features, ["label", "device", table.group])
    assert ({*rows.text["label"]}, rows.text["device"].n_unique()) == ({"air", "banana"}, 2)
    assert (rows.text["sample"].n_unique(), rows.X.shape[1], len(rows) > 750) == (2, 10, True)


SMELLS = ["tea", "tea", "air", "tea"]
LONG = "; chip, smell, step, temp, ohms\n" + "".join(
    f"{chip},{smell},{step},31.2,{(100 * chip + at) * (step + 1)},;\n"
    for at, smell in enumerate(SMELLS)
    for step in range(3)
    for chip in (1, 2)
)
WIDE = "smell,A_ohms,A_status,A_step,B_ohms,B_status,B_step\n" + "".join(
    f"{smell},{(100 + at) * step},176,{step},{(200 + at) * step},176,{step}\n"
    for at, smell in enumerate(SMELLS)
    for step in (1, 2, 3)
)
EXPECTED = [[(100 * chip + at) * step for step in (1, 2, 3)] for at in range(4) for chip in (1, 2)]


@pytest.mark.parametrize("block", [30, 10_000])
@pytest.mark.parametrize("log", [LONG, WIDE, LONG.replace(",;", ";"), LONG + "1,tea,0,31.2,5,;\n1,te"], ids=range(4))
def test_a_log_gives_a_row_for_each_chip_and_cycle(save, monkeypatch, log, block):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    path = save(log)
    for table in (
        read_table(path, folder_labels=True),
        read_recordings(path),
        read_table(path, like=Acquisition(STEPS)),
    ):
        assert ohms(table) == EXPECTED
        roles = assign_roles(table)
        assert column(table, roles.label) == [smell for smell in SMELLS for _ in range(2)]
        assert len({*column(table, roles.group)}) == 3


def test_a_label_of_any_name_parts_the_samples_and_a_total_is_no_step(save):
    table = read_table(save(WIDE.replace("smell", "fruit") + "Total,1218,2112,24,2418,2112,24\n"))
    assert (ohms(table), len({*column(table, table.group)})) == (EXPECTED, 3)


def test_a_column_named_like_a_pattern_is_harmless(save):
    assert ohms(read_table(save(LONG.replace("temp", "*")))) == EXPECTED


@pytest.mark.parametrize("header", ["id,smell,step,temp,ohms", "nose,smell,idx,temp,gas"])
def test_chips_and_steps_are_known_by_how_they_take_turns(save, header):
    assert ohms(read_table(save(header + LONG[LONG.index("\n") :]))) == EXPECTED


def test_a_folder_of_logs_in_any_unit(save, tmp_path):
    save("step,ohms\n" + "0,1000\n1,2000\n2,3000\n" * 2, "tea/1.csv")
    save("Heater step,Gas resistance (kOhm)\n" + "0,1\n1,2\n2,3\n" * 2, "air/1.csv")
    table = read_table(tmp_path, folder_labels=True)
    assert (ohms(table), column(table, "label")) == ([[1000, 2000, 3000]] * 4, ["air", "air", "tea", "tea"])
    assert len({*column(table, table.group)}) == 2


def test_a_reading_with_an_unusual_status_spoils_its_cycle(save):
    assert ohms(read_table(save(WIDE.replace("202,176", "202,160")))) == EXPECTED[:2] + EXPECTED[3:5] + EXPECTED[6:]


def test_a_status_or_a_step_that_stands_still_is_a_note(save):
    table = read_table(
        save("A_ohms,A_status,A_step,s2_ohms,s2_status,s2_step\n1500.5,176,3,1700,176,3\n1300,160,3,1900,176,3\n")
    )
    assert assign_roles(table).features == ("A_ohms", "s2_ohms")


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from([1, 1, 1, 1, 0, 2]), st.integers(0, 9))),
    st.integers(1, 9),
)
def test_cycles_equal_a_naive_assembly_in_any_portions(moves, portion):
    steps, lines, current, expected = {"a": -1, "b": -1}, [], {"a": [], "b": []}, []
    for number, (chip, advance, luck) in enumerate(moves, 1):
        step = steps[chip] = (steps[chip] + advance) % 3
        lines.append((chip, str(step), str(number) if luck else "x"))
        if current[chip] and step <= current[chip][-1][0]:
            current[chip] = []
        current[chip].append((step, number * bool(luck)))
        if [step for step, value in current[chip] if value] == [0, 1, 2]:
            expected.append([value for _, value in current[chip]])
    frame = pl.DataFrame(lines, dict.fromkeys(["chip", "step", "ohms"], pl.String), orient="row")
    assembler = CycleAssembler(frame.columns, 3, "log")
    found = pl.concat([assembler.feed(part) for part in [frame.clear(), *frame.iter_slices(portion)]])
    assert sorted(np.exp(found[STEPS].to_numpy()).round().tolist()) == sorted(expected)
    assert found["id"].is_unique().all()


@pytest.mark.parametrize("names", [["MQ2", "MQ3"], None])
@pytest.mark.parametrize("length", [1, 10, 40])
def test_a_file_with_a_line_for_each_sensor(save, tmp_path, names, length):
    curves = np.array([[100], [300]]) + np.linspace(0.5, 50, length).round(2)
    lines = [",".join([*(names or [])[at : at + 1], *map(str, curve)]) for at, curve in enumerate(curves)]
    path = save("\n".join(lines), "in/tea/1.txt")
    table = read_table(tmp_path / "in", folder_labels=True)
    features, expected = assign_roles(table).features, curves.ravel()
    if length > 10:
        columns = read_recordings(save(pl.DataFrame(curves.T, names or ["s1", "s2"]).write_csv()))
        expected = columns.extract(features).X[0]
    for read in (table, read_table(path, like=table.acquisition(features))):
        assert read.extract(features).X[0].tolist() == expected.tolist()
