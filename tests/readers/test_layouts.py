"""Tables as programs write them and as people arrange them."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from openpyxl.styles import PatternFill

from driftnose import InputError
from driftnose.readers import Acquisition, assign_roles, read_table
from driftnose.readers.tables import delimited

X = np.random.default_rng(0).uniform(100, 900, (12, 3)).round(1)
SENSORS, GASES = ["MQ2", "MQ3", "MQ4"], ["air"] * 6 + ["smoke"] * 6
ROWS = [[f"S{row}", gas, *X[row].tolist()] for row, gas in enumerate(GASES)]
HEADER = ["sample", "gas", *SENSORS]


def text(rows, mark=","):
    return "".join(mark.join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


def book(path, rows, change=lambda sheet: None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    change(workbook.active)
    workbook.save(path)
    return path


@pytest.fixture(params=["csv", "xlsx"])
def table(request, save, tmp_path):
    return lambda rows: read_table(save(text(rows)) if request.param == "csv" else book(tmp_path / "t.xlsx", rows))


def assert_readings(table, features=SENSORS):
    assert list(assign_roles(table).features) == features
    rows = table.extract(features)
    assert (rows.X.tolist(), rows.faults) == (X.tolist(), [])
    return rows


@pytest.mark.parametrize("names", [range(1, 13), "abcdefghijkl"])
@pytest.mark.parametrize("label", [[], ["gas"]])
def test_row_names_move_no_sensor(table, names, label):
    rows = [[name, *row[2:], *row[1:2] * len(label)] for name, row in zip(names, ROWS, strict=True)]
    assert_readings(table([SENSORS + label, *rows]))


def test_a_missing_name_that_could_be_either_is_refused(table):
    with pytest.raises(InputError, match="3 names above 4 columns"):
        table([SENSORS, *([int(row[2] * 10), *row[2:]] for row in ROWS)])


@pytest.mark.parametrize("block", [40, 10_000])
def test_each_joined_file_has_its_own_order(table, monkeypatch, block):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    joined = table([HEADER, *ROWS[:5], HEADER[::-1], *(row[::-1] for row in ROWS[5:9]), HEADER, *ROWS[9:]])
    assert_readings(joined)
    assert joined.extract(text=["gas"]).text["gas"].to_list() == GASES


def test_joined_files_in_other_units_are_refused(table):
    joined = table([HEADER, [None, None, *["kΩ"] * 3], *ROWS[:5], HEADER, [None, None, *["Ω"] * 3], *ROWS[5:]])
    with pytest.raises(InputError, match="9: 'MQ2' is in Ω from here on"):
        joined.extract(SENSORS)


@pytest.mark.parametrize(
    ("upper", "lower", "features"),
    [
        (["sample", "gas", "Sensors", None, None], [None, None, *SENSORS], SENSORS),
        (
            ["sample", "gas", "MQ2", None, "MQ3"],
            [None, None, "max", "slope", "max"],
            ["MQ2 max", "MQ2 slope", "MQ3 max"],
        ),
        (
            [None, None, "MQ2", None, "MQ3"],
            ["sample", "gas", "max", "slope", "max"],
            ["MQ2 max", "MQ2 slope", "MQ3 max"],
        ),
    ],
)
def test_a_header_of_two_rows(table, upper, lower, features):
    assert_readings(read := table([["Run 12"], upper, lower, *ROWS]), features)
    assert read.columns[:2] == ("sample", "gas")


@pytest.mark.parametrize(
    ("top", "columns"),
    [
        (
            [["id", "MQ2", None, "MQ3", None], [None, 200, 300, 200, 300]],
            ("id", "MQ2 200", "MQ2 300", "MQ3 200", "MQ3 300"),
        ),
        ([[None, "a", "a", "b", "b"], [None, *"xyxy"], ["id"]], ("id", "a x", "a y", "b x", "b y")),
        (
            [["id", "a", None, "b", None], [None, *"xyxy"], [None, *["V", "V/s"] * 2]],
            ("id", "a x", "a y", "b x", "b y"),
        ),
    ],
)
def test_lower_rows_of_a_header_are_no_measurements(table, top, columns):
    read = table([*top, *([row[0], *row[2:], 1.5] for row in ROWS)])
    assert (read.columns, len(read.extract(columns[1:]))) == (columns, len(ROWS))


def test_settings_above_a_single_sensor(table):
    assert table([["Flow", 200, "ml/min"], *(row[:3] for row in [HEADER, *ROWS])]).columns == ("sample", "gas", "MQ2")


def test_a_header_of_two_rows_and_nothing_but_sensors(table):
    read = table([["MQ2", None, "MQ3", None], ["max", "slope"] * 2, *([*row[2:], 1.5] for row in ROWS)])
    assert read.columns == ("MQ2 max", "MQ2 slope", "MQ3 max", "MQ3 slope")


@pytest.mark.parametrize(
    "captions", [["Mean", "SD", "Min", "Max"], ["Avg"], ["Mittelwert"], ["keskiarvo", "hajonta", "pienin", "suurin"]]
)
@pytest.mark.parametrize("first", [0, 1])
def test_a_footer_is_known_by_its_numbers_in_any_language(table, captions, first):
    statistics = np.round([X.mean(axis=0), X.std(axis=0, ddof=1), X.min(axis=0), X.max(axis=0)], 2).tolist()
    footer = [[caption, *[None] * (1 - first), *row] for caption, row in zip(captions, statistics, strict=False)]
    rows = assert_readings(table([*(row[first:] for row in [HEADER, *ROWS]), [], *footer]))
    assert len(rows.remarks) == len(captions)


def test_means_between_blocks_are_left_out(table):
    means = [["Mean", GASES[at], *X[at : at + 6].mean(axis=0).tolist()] for at in (0, 6)]
    assert_readings(table([HEADER, *ROWS[:6], means[0], *ROWS[6:], means[1]]))


def test_samples_named_by_words_are_no_footer(table):
    names = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Max"]
    assert_readings(table([HEADER, *([name, *row[1:]] for name, row in zip(names, ROWS, strict=True))]))


def test_labels_merged_down_a_block_hold_for_all_its_rows(tmp_path, save):
    path = book(
        tmp_path / "t.xlsx", [HEADER, *ROWS], lambda sheet: [sheet.merge_cells(at) for at in ("B2:B7", "B8:B13")]
    )
    assert read_table(path).extract(text=["gas"]).text["gas"].to_list() == GASES
    saved = save(text(openpyxl.load_workbook(path).active.values))
    with pytest.raises(InputError, match="merged cells") as refusal:
        assign_roles(read_table(saved))
    (remedy,) = refusal.value.remedies
    filled = read_table(saved, **{remedy.option: remedy.choices[0]})
    assert filled.extract(text=[assign_roles(filled).label]).text["gas"].to_list() == GASES


@pytest.mark.parametrize(("code", "shown"), [("000", "007"), ('"S-"0000', "S-0007"), ("0.00", "7")])
def test_an_id_is_read_as_its_cell_shows_it(tmp_path, code, shown):
    def pad(sheet):
        sheet["B2"].number_format = code

    path = book(tmp_path / "t.xlsx", [[None, "id", "CO"], [None, 7, 1.5]], pad)
    assert read_table(path).extract(["CO"], ["id"]).text.item() == shown


def test_a_far_coloured_blank_is_no_cell(tmp_path):
    def colour(sheet):
        sheet["Z1048576"].fill = PatternFill("solid", fgColor="FFFF00")

    assert_readings(read_table(book(tmp_path / "t.xlsx", [HEADER, *ROWS], colour)))


def test_the_sheet_with_the_wanted_columns_is_read_and_errors_name_it(tmp_path):
    def add(sheet):
        raw = sheet.parent.create_sheet("Raw")
        for row in [HEADER, *ROWS]:
            raw.append(row)

    path = book(tmp_path / "t.xlsx", [["id", "label"], ["S1", "air"]], add)
    assert read_table(path, wanted=["id", "label"]).columns == ("id", "label")
    assert_readings(read_table(path, like=Acquisition(tuple(SENSORS))))
    with pytest.raises(InputError, match=r"sheet 'Raw'\) has no column 'label'"):
        read_table(path).column("label")


@pytest.mark.parametrize(("name", "start"), [("t.png", b"\x89PNG\r\n\x1a\n"), ("t.csv", b"\xff\xd8\xff\xe0")])
def test_a_picture_is_called_one(tmp_path, name, start):
    (tmp_path / name).write_bytes(start + bytes(range(256)))
    with pytest.raises(InputError, match="is a picture"):
        read_table(tmp_path / name)


def test_the_delimiter_can_be_named(save):
    assert_readings(read_table(save(text([HEADER, *ROWS], ":")), delimiter=":"))
    assert_readings(read_table(save(text([HEADER, *ROWS], "\t")), delimiter="tab"))
    with pytest.raises(InputError, match="cannot be parted by"):
        read_table(save(""), delimiter="ab")


@pytest.mark.parametrize("kind", [dict, pl.DataFrame, pd.DataFrame, lambda cells: pd.DataFrame(cells).set_index("id")])
def test_a_gap_in_a_frame_spoils_only_its_row(kind):
    read = read_table(kind({"id": ["007", "x", None], "CO": [1.5, np.nan, 3.0], "NO2": [4, 5, 6]}))
    rows = read.extract(["NO2", "CO"], ["id"])
    assert rows.X[rows.good].tolist() == [[4, 1.5], [6, 3]]
    assert rows.text["id"].to_list() == ["007", "x", ""]
    assert [str(fault) for fault in rows.faults] == ["data frame, row 2: 'CO' is empty."]
    assert read.sha256 != read_table({"id": ["007"]}).sha256


def test_an_array_has_the_features_of_the_reference():
    assert_readings(read_table(X, like=Acquisition(tuple(SENSORS))))
    for source, like in [(X, None), (X[:, :2], Acquisition(tuple(SENSORS))), (object(), None)]:
        with pytest.raises(InputError, match="cannot be read as a table"):
            read_table(source, like=like)


def test_sensors_that_all_give_concentrations_are_features(table):
    names = ["CO_ppm", "NO2_ppm", "NH3 (ppm)"]
    assert_readings(table([["sample", "gas", *names, "ppm"], *([*row, 50] for row in ROWS)]), names)


@pytest.mark.parametrize(
    ("name", "cells", "found"),
    [
        ("Lot No", [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4], True),
        ("cheese", "aaabbbcccddd", True),
        ("lot", "abababababab", False),
        ("operator", "aaabbbcccddd", False),
        ("kind", "aaaaaabbbbbb", False),
        ("lot", "abcdefghijkl", False),
    ],
)
def test_a_column_groups_the_rows_if_it_repeats_within_a_label(name, cells, found):
    read = read_table({name: list(cells), "gas": GASES, "CO": X[:, 0]})
    assert assign_roles(read).group == (name if found else None)
    assert assign_roles(read, notes=[name]).group is None


def test_amounts_and_ambient_columns_are_no_features():
    read = read_table({"lot": [*"aabb"], "level": [1.5, 1.5, 2.5, 3.5], "H": X[:4, 1], "CO": X[:4, 0]})
    roles = assign_roles(read, amounts=["Level"], ambient=["h"])
    assert (roles.features, roles.amounts, roles.ambient, roles.group) == (("CO",), ("level",), ("H",), None)


def test_a_cell_in_no_place_is_damage_and_takes_no_memory(tmp_path):
    with zipfile.ZipFile(book(tmp_path / "t.xlsx", [HEADER, *ROWS])) as whole:
        parts = {name: whole.read(name).replace(b'r="D5"', b'r="abcdefD5"') for name in whole.namelist()}
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as damaged:
        for name, content in parts.items():
            damaged.writestr(name, content)
    with pytest.raises(InputError, match="damaged"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("added", [["time"], ["date", "time"]])
@pytest.mark.parametrize("split", [2, 5])
def test_a_short_first_part_of_a_joined_file_is_not_taken_for_settings(table, added, split):
    later = [[*["noon"] * len(added), *row[::-1]] for row in ROWS[split:]]
    assert_readings(table([HEADER, *ROWS[:split], [*added, *HEADER[::-1]], *later]))


@pytest.mark.parametrize("settings", [[SENSORS, [10, 20, 30]], [["", *SENSORS], ["R0", 1, 2, 3], ["gain", 4, 5, 6]]])
def test_settings_for_each_sensor_are_not_taken_for_a_first_part(table, settings):
    assert_readings(table([*settings, [], HEADER, *ROWS]))


def test_parts_with_different_delimiters_are_refused(save):
    with pytest.raises(InputError, match="different marks between their cells, at line 5"):
        read_table(save(text([HEADER, *ROWS[:3]]) + text([HEADER, *ROWS[3:]], ";")))


@pytest.mark.parametrize(
    "footer",
    [
        {"mean": X.mean(axis=0)} | {f"{share}%": np.percentile(X, share, axis=0) for share in (25, 50, 75)},
        {"Mean (n=12)": X.mean(axis=0), "2 SD": 2 * X.std(axis=0)},
        {"Mean air": X[:6].mean(axis=0), "Mean smoke": X[6:].mean(axis=0)},
    ],
)
def test_a_summary_may_have_a_number_or_a_class_in_its_caption(table, footer):
    rows = [[caption, None, *values.round(3).tolist()] for caption, values in footer.items()]
    assert_readings(table([HEADER, *ROWS, *rows]))


@pytest.mark.parametrize(("names", "delimiter"), [("MQ2,MQ3,MQ4", " "), ("MQ2, MQ3, MQ4", "\t"), ("MQ2", ",")])
def test_numpys_header_is_read_as_it_was_typed(tmp_path, names, delimiter):
    features = SENSORS[: names.count(",") + 1]
    np.savetxt(tmp_path / "t.txt", X[:, : len(features)], delimiter=delimiter, header=names)
    assert read_table(tmp_path / "t.txt").extract(features).X.tolist() == X[:, : len(features)].tolist()


def test_rows_may_come_as_mappings():
    rows = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    assert_readings(read_table(rows))
    assert read_table(rows[0]).extract(text=["sample"]).text["sample"].to_list() == ["S0"]
