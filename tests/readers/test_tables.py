import csv
import hashlib
import io
import subprocess
import sys

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from driftnose import InputError
from driftnose.readers import UCI_FEATURES, limits, name_key, read_dat, read_table
from driftnose.readers.tables import delimited

CLEAN = "id,a,b,c\n007,1.5,-2,1234.5\n1E5,0.25,4,2000\n"
NUMBERS = [[1.5, -2, 1234.5], [0.25, 4, 2000]]
SAVED = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": "id;a;b;c\n007;1,5;-2;1.234,5\n1E5;0,25;4;2.000\n",
    "thousands commas": 'id,a,b,c\n007,1.5,-2,"1,234.5"\n1E5,0.25,4,"2,000"\n',
    "quoted decimal comma": 'id,a,b,c\n007,"1,5",-2,"1234,5"\n1E5,"0,25",4,2000\n',
    "other minus and digits": CLEAN.replace("-", "−").replace("1.5", "１.５"),
    "units in cells": CLEAN.replace("1.5", "1.5 kΩ").replace("0.25", "0.25 kΩ"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Run 12,,,\nOperator,Lab A,,\n,,,\n" + CLEAN,
    "comment": "# exported today\n" + CLEAN + "# the end\n",
    "units row": CLEAN.replace("c\n", "c\n,kΩ,-,[mV]\n"),
    "dashes for units": CLEAN.replace("c\n", "c\n,-,-,-\n"),
    "two header rows": ",Sensors,,\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n   \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "joined files": CLEAN.replace("1E5", "id,a,b,c\n1E5"),
    "total": CLEAN + "Total,1.75,2,3234.5\n",
    "order, case and spacing": " C ,ID,B,A\n1234.5,007,-2,1.5\n2000,1E5,4,0.25\n",
    "unnamed last column": CLEAN.replace("4.5\n", "4.5,x\n").replace("2000\n", "2000,y\n"),
    "semicolons in a note": "id,a,b,c,n\n007,1.5,-2,1234.5,x;y\n1E5,0.25,4,2000,x;z\n",
    "inch marks": 'id,a,b,c,n\n007,1.5,-2,1234.5,5" tube\n1E5,0.25,4,2000,6" tube\n',
    "note of two lines": 'id,a,b,c,n\n007,1.5,-2,1234.5,"x,\ny"\n1E5,0.25,4,2000,\n',
    "R's row names": "id\ta\tb\tc\n1\t007\t1.5\t-2\t1234.5\n2\t1E5\t0.25\t4\t2000\n",
    "R's defaults": '"id" "a" "b" "c"\n"x" "007" 1.5 -2 1234.5\n"y" "1E5" 0.25 4 2000\n',
    "joined in another order": "id,a,b,c\n007,1.5,-2,1234.5\nC,b,ID,a\n2000,4,1E5,0.25\n",
    "joined with units": CLEAN.replace("1E5", "id,a,b,c\n1E5").replace("c\n", "c\n,V,V,V\n"),
    "names below a merged cell": "id,Sensors,,\n,a,b,c\n" + CLEAN[9:],
    "header behind a comment sign": "# " + CLEAN,
    "numpy's spaces": "# " + CLEAN.replace(",", " "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "settings of full width": "Operator,Lab A,Gas,zero air\n" + CLEAN,
    "settings with numbers": "Gain,1,2.5,1\nFlow,200,Temperature,25\n" + CLEAN,
    "settings below their names": "Operator,Flow,Gain,Site\nLab A,200,2,north\n\n" + CLEAN,
    "lines that end in a semicolon": "; " + CLEAN.replace("5\n", "5,;\n").replace("0\n", "0,;\n"),
    "comment with commas": CLEAN.replace("1E5", "# lid open, then shut\n1E5"),
    "space after a quote": CLEAN.replace("007", '"007" '),
}


def extract(path, **options):
    return read_table(path, **options).extract(["a", "b", "c"], ["id"])


def assert_clean(rows):
    assert (rows.X.tolist(), rows.text["id"].to_list(), rows.faults) == (NUMBERS, ["007", "1E5"], [])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("block", [7, 10_000])
@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_rows(save, monkeypatch, way, block):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    assert_clean(extract(save(SAVED[way])))


@given(
    st.lists(st.tuples(st.text('ab7 ,;"\n乙', max_size=6), st.floats(-1e99, 1e99), st.floats(-1e-9, 1e-9)), min_size=1),
    st.sampled_from(",;\t"),
    st.integers(1, 200),
)
@example([("\n", 0.0, 0.0), ("\n", 0.0, 0.0), ("", 0.0, 0.0)], "\t", 1)
def test_what_the_csv_module_writes_is_read_exactly(tmp_path_factory, rows, separator, block):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "a", "b", "c", "d"), *((*row, 0.5, 0.5) for row in rows)])
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    path.write_bytes(text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CHARACTERS", block)
        read = read_table(path).extract(["a", "b", "c"], ["id"])
    assert read.X[:, :2].tolist() == [list(row[1:]) for row in rows]
    assert read.text["id"].to_list() == [row[0].strip() for row in rows]


@pytest.mark.parametrize("block", [5, 10_000])
def test_bad_rows_are_named_and_block_no_others(save, monkeypatch, block):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    good = "g,1.5,2,3\n" * 9
    rows = extract(save(f'T\n\nid,a,b,c\n"x\ny",1,,3\n\nq,1,2,n/a\nr,inf,2,3\ns,1,5,2,3\nt,1\nu,1e200,2,3\n{good}'))
    assert [str(fault) for fault in rows.faults] == [
        "t.csv, line 4: 'b' is empty.",
        "t.csv, line 7: 'c' holds 'n/a', which is not a usable number.",
        "t.csv, line 8: 'a' holds 'inf', which is not a usable number.",
        "t.csv, line 9: there are more cells than the header has names.",
        "t.csv, line 10: 'b' is empty.",
        "t.csv, line 11: 'a' holds '1e+200', which is not a usable number.",
    ]
    assert rows.X[rows.good].tolist() == [[1.5, 2, 3]] * 9
    assert np.isnan(rows.X[~rows.good]).any(axis=1).all()
    assert rows.place(6) == "t.csv, line 12"


@pytest.mark.parametrize("cells", ["-,-,-", "n/a,n/a,n/a", ",,"])
def test_a_failed_first_row_is_not_taken_for_units(save, cells):
    assert [fault.row for fault in extract(save(CLEAN.replace("c\n", f"c\n#1,{cells}\n"))).faults] == [0]


def test_another_unit_in_a_cell_is_converted_or_is_a_fault(save):
    rows = extract(save("id,a,b,c\nx,1 kΩ,1,1\ny,2 kΩ,1,1\nz,900 Ω,1,1\nw,3 V,1,1\n"))
    assert rows.X[:3, 0].tolist() == [1, 2, 0.9]
    assert [(fault.row, fault.text) for fault in rows.faults] == [(3, "3 V")]


def test_a_class_called_average_is_no_summary(save):
    assert len(extract(save("id,a,b,c\naverage,1,2,3\ngood,1,2,3\naverage,2,3,4\n"))) == 3


@pytest.mark.parametrize(
    ("text", "decimal", "value"),
    [("a\tb\n1,234\t5\n", ",", 1.234), ("a\tb\n1,234\t5\n", ".", 1234), ("a;b\n1.234;987\n", ",", 1234)],
)
def test_an_unclear_decimal_mark_is_not_guessed(save, text, decimal, value):
    with pytest.raises(InputError, match=r"could be 1\.234 or 1234"):
        read_table(save(text)).extract(["a", "b"])
    assert read_table(save(text), decimal=decimal).extract(["a", "b"]).X[0, 0] == value


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_is_refused_until_named(save, encoding):
    path = save("id,a,b,c\n乙醇,1,2,3\n", encoding=encoding)
    with pytest.raises(InputError, match="not UTF-8"):
        read_table(path)
    assert extract(path, encoding=encoding).text.item() == "乙醇"


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        ("1.5,0.2,3\n2.5,0.1,4\n", "t.csv", "no header"),
        ("id,a,a\nx,1,2\n", "t.csv", "more than one column named 'a'"),
        ("id,A,a ,B,b_,c\nx,1,2,3,4,5\n", "t.csv", "more than one column that could be 'b'"),
        ("id,a,b,cc\nx,1,2,3\n", "t.csv", "no column 'c'. Is 'c' called 'cc'"),
        ('id,a,b,c\n"x,1,2,3\ny,1,2,3\n', "t.csv", "line 2: a cell opens with a quotation mark"),
        ('id,a,b,c,n\nx,1,2,3,"p\ny,1,2,3,q"\nz,1,2,3,\n', "t.csv", "line 2: a cell opens"),
        ("\0\0\0", "t.csv", "not a text table"),
        (CLEAN, "t.xlsx", "not an .xlsx workbook"),
        (CLEAN, "t.parquet", "damaged"),
        (CLEAN, "t.xls", "cannot be read"),
    ],
)
def test_refusals_name_the_cause(save, text, name, message):
    with pytest.raises(InputError, match=message):
        extract(save(text, name))


@pytest.mark.parametrize(
    ("limit", "what"), [("ROWS", "rows"), ("COLUMNS", "columns"), ("CELLS", "cells"), ("BYTES", "bytes")]
)
def test_a_limit_is_enforced_before_the_rows_are_parsed(save, monkeypatch, limit, what):
    for module in (limits, delimited):
        monkeypatch.setattr(module, f"MAX_{limit}", 3, raising=False)
    with pytest.raises(InputError, match=f"more than 3 {what}"):
        read_table(save(CLEAN + "x,1,2,3\n" * 5))


def test_the_hash_is_that_of_the_bytes(save):
    assert read_table(save(CLEAN)).sha256 == hashlib.sha256(CLEAN.encode()).hexdigest()


def test_names_that_differ_in_more_than_case_or_spacing_stay_apart():
    assert len({name_key(name) for name in ["s1_11", "s11_1", "s111", "ema_0.1", "ema_01", "ema_0.01"]}) == 6
    assert len({name_key(name) for name in ["MQ-135", "mq 135", "ＭＱ135", "Mq_135\xa0"]}) == 1


def test_a_workbook_keeps_digits_text_and_row_numbers(tmp_path):
    data = [[], ["Title"], ["id", "a", "b", "c"], ["007", 1.234567890123e-12, "2.5", 3], [], [12, 1, True, 3]]
    path = workbook(tmp_path / "t.xlsx", Cover=[["Read me"]], Data=data)
    rows = extract(path)
    assert rows.X[0].tolist() == [1.234567890123e-12, 2.5, 3]
    assert rows.text["id"].to_list() == ["007", "12"]
    assert [(fault.place, fault.column) for fault in rows.faults] == [("t.xlsx (sheet 'Data'), row 6", "b")]
    assert "'Cover'" in rows.remarks[0]


def test_a_workbook_of_text_with_decimal_commas(tmp_path):
    data = [["id", "a", "b", "c"], ["007", "1,5", -2, "1.234,5"], ["1E5", 0.25, "4", "2.000"]]
    assert_clean(extract(workbook(tmp_path / "t.xlsx", Data=data)))


def test_of_two_tables_in_a_workbook_one_must_be_named(tmp_path):
    header = ["id", "a", "b", "c"]
    path = workbook(tmp_path / "t.xlsx", March=[header, ["m", 1, 2, 3]], April=[header, ["n", 4, 5, 6]])
    with pytest.raises(InputError, match="'March' and 'April'"):
        read_table(path)
    assert extract(path, sheet="april").X.tolist() == [[4, 5, 6]]


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CZ300000"] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="reaches CZ300000"):
        read_table(tmp_path / "t.xlsx")


def test_parquet_columns_of_any_type(tmp_path):
    columns = {"id": ["007", "1E5", "x"], "a": [1.5, 0.25, None], "b": [-2, 4, 0], "c": ["1234.5", "2000", "1"]}
    pl.DataFrame({**columns, "^list.*$": [[1], [2], []]}).write_parquet(tmp_path / "t[1].parquet")
    rows = extract(tmp_path / "t[1].parquet")
    assert rows.X[rows.good].tolist() == NUMBERS
    assert [str(fault) for fault in rows.faults] == ["t[1].parquet, row 3: 'a' is empty."]


@pytest.mark.parametrize("line", ["2 1:1 2:x", "2 1:1", "2 2:1 1:1", "2 1:1 2:nan", "x 1:1 2:2", "2"])
def test_read_dat_names_a_bad_line(line):
    with pytest.raises(InputError, match="line 3"):
        read_dat(f"1 1:1 2:2\n\n{line}\n1 1:1 2:2\n".encode())


def test_a_bad_line_of_a_dat_table_blocks_no_others(save):
    rows = read_table(save("1;5 1:1 2:2\n\n2;5 1:3 2:x\n3;7 1:5 2:6\n", "t.dat")).extract(["f1", "f2"], ["gas", "ppm"])
    assert rows.X[rows.good].tolist() == [[1, 2], [5, 6]]
    assert rows.text.row(2) == ("3", "7")
    assert [(fault.place, fault.text) for fault in rows.faults] == [("t.dat, line 3", "x")]


def test_a_dat_file_may_be_an_ordinary_table(save):
    assert_clean(extract(save(SAVED["tabs"], "t.dat")))


@pytest.mark.parametrize("batch", [4, 10])
def test_the_uci_files_against_a_naive_reading(real_data, batch):
    path = real_data / "uci-drift" / f"batch{batch}.dat"
    lines = [line.split() for line in path.read_text(encoding="ascii").splitlines()]
    expected = [[float(pair.split(":")[1]) for pair in line[1:]] for line in lines]
    assert read_dat(path).gas.tolist() == [int(line[0].split(";")[0]) for line in lines]
    assert read_dat(path).X.tolist() == read_table(path).extract(UCI_FEATURES).X.tolist() == expected


def test_a_csv_loads_nothing_slow(save):
    code = "import sys; from driftnose.readers import *; assign_roles(read_table(sys.argv[1])); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, save(CLEAN)], text=True).split()
    assert "polars" in loaded
    assert not {"scipy", "sklearn", "pandas", "fastexcel", "xlsxwriter"} & set(loaded)
