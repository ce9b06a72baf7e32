import csv
import json

import openpyxl
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from driftnose import InputError
from driftnose.readers import read_table
from driftnose.writing.lines import csv_lines, json_lines
from driftnose.writing.sheets import write_sheet

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "\t=A1", "{=A1}", "a;=A1"]
PLAIN = ["007", "1E5", "-5", "+", "B1-001", "ethanol", "it's", "a, b"]


def cells(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [row[0] for row in csv.reader(file)]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@given(st.lists(st.text("a1=+-@';\" 乙\n", max_size=6).map(str.strip), min_size=1, max_size=8))
@example([*PLAIN, "'=x", "''-5", "<r>x</r>", "Total", "NULL", "NA", "# 1", "true", "_x0041_"])
@example(["1\n;"])
def test_a_sheet_reads_back_as_written(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.mktemp("sheet") / f"t{suffix}"
    table = {"batch": ["march"] * len(texts), "id": texts, "label": [""] * len(texts), "=note": texts}
    write_sheet(path, table)
    assert read_table(path).extract(text=table).text.to_dict(as_series=False) == table


def test_csv_text_is_never_a_formula(tmp_path):
    write_sheet(tmp_path / "t.csv", {"=id": FORMULAS})
    parts = [part.strip() for cell in cells(tmp_path / "t.csv") for part in cell.split(";")]
    assert len(parts) == 10
    assert not any(part.startswith(tuple("=+-@")) for part in parts)


def test_workbook_text_is_text_and_numbers_are_numbers(tmp_path):
    write_sheet(tmp_path / "t.xlsx", {"=id": FORMULAS + PLAIN, "x": [0.5] * 15 + [float("nan")]})
    ids, numbers = openpyxl.load_workbook(tmp_path / "t.xlsx").active.columns
    assert [(cell.data_type, cell.value) for cell in ids] == [("s", text) for text in ["=id", *FORMULAS, *PLAIN]]
    assert [cell.value for cell in numbers] == ["x", *[0.5] * 15, None]


def test_plain_text_stays_plain_and_other_text_is_marked_for_excel(tmp_path):
    path = tmp_path / "t.csv"
    write_sheet(path, {"id": PLAIN})
    assert cells(path) == ["id", *PLAIN]
    write_sheet(path, {"id": ["乙醇"]})
    assert cells(path) == ["\ufeffid", "乙醇"]


def test_a_workbook_on_a_full_disk_is_a_plain_error(tmp_path, monkeypatch):
    def full(book):
        book.worksheets()[0].fh.close()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("xlsxwriter.Workbook._store_workbook", full)
    with pytest.raises(InputError, match="No space"):
        write_sheet(tmp_path / "t.xlsx", {"id": ["a"]})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["t.xls", "t.ods", "t.parquet", "t.json", "t.pdf"])
def test_a_table_is_not_written_under_the_name_of_another_format(tmp_path, name):
    with pytest.raises(InputError, match=r"must end in \.csv"):
        write_sheet(tmp_path / name, {"id": ["a"]})
    assert not list(tmp_path.iterdir())


@given(st.lists(st.none() | st.text("a1=+-@',;\"\\ 乙\n\t", min_size=1, max_size=5), min_size=1, max_size=5))
def test_a_streams_lines_are_a_sheets(tmp_path_factory, texts):
    table = pl.DataFrame({"=id": texts}, {"=id": pl.String}).with_columns(x=0.25, new=True, none=pl.lit(None, float))
    write_sheet(path := tmp_path_factory.mktemp("lines") / "t.csv", table)
    assert csv_lines(table, header=True) == path.read_text(encoding="utf-8-sig")
    assert [json.loads(line) for line in json_lines(table).splitlines()] == table.to_dicts()
