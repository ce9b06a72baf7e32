import polars as pl
import pytest

from driftnose.report import render_report, results
from driftnose.report.example import example_project
from driftnose.report.results import BatchResults


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A hundred samples of three rows, where only half can be classified at once."""
    monkeypatch.setattr(results, "AT_ONCE", 150)
    monkeypatch.setattr(results, "FEWEST_DRAWN", 10)
    return example_project(tmp_path, amounts=True)


def test_a_draw_has_whole_samples_with_the_results_that_they_have_among_all(large):
    drawn, whole = BatchResults.of(large, None), large.predict(by="sample").table
    assert (len(drawn.table), drawn.total, drawn.complete) == (50, 100, False)
    assert drawn.table.equals(whole.filter(pl.col("sample").is_in(drawn.table["sample"].implode())))
    assert BatchResults.of(large, None, complete=True).table.equals(whole)


@pytest.mark.parametrize("complete", [False, True])
def test_a_search_finds_every_sample_by_its_name_or_a_rows_id_though_only_some_were_drawn(large, complete):
    found = BatchResults.of(large, None, complete=complete)
    assert found.named(large, "m04").table["sample"].to_list() == [f"M04{digit}" for digit in range(10)]
    assert found.named(large, "M007-2").table["sample", "replicates"].rows() == [("M007", 3)]
    assert found.named(large, ".*").table.is_empty()


def test_a_report_says_that_its_counts_are_estimates_only_when_they_are(large, monkeypatch):
    assert "estimated from 50 samples drawn at random" in render_report(large)
    assert sum(line.samples for line in BatchResults.of(large, None).class_counts(large)) == 100
    monkeypatch.setattr(results, "AT_ONCE", 300)
    assert "drawn at random" not in render_report(large)
