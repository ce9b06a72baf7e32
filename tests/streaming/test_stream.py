import json
import os
import signal
import subprocess
import sys
from io import BytesIO, StringIO
from itertools import batched
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from driftnose import InputError
from driftnose.cli.app import app
from driftnose.datasets import Simulator
from driftnose.project import Project
from driftnose.streaming import Stream, arrivals
from driftnose.streaming.smoothing import Smoother

NOSE = Simulator(sensors=6, features=2, gases=3)


def measured(rows, age=0, seed=0):
    found = NOSE.measure(rows, age, seed=seed)
    named = pl.DataFrame({"id": [f"{n:03}" for n in range(rows)], "gas": found.y, "ppm": found.concentration})
    return named.hstack(pl.DataFrame(found.X.round(4), found.feature_names, orient="row"))


@pytest.fixture(scope="module")
def nose(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("nose") / "nose.db", measured(150), "gas", "id", amounts=["ppm"])
    later = measured(12, seed=1).drop("gas", "ppm")
    return SimpleNamespace(project=project, model=project.model(), later=later, table=project.predict(later).table)


def streamed(model, lines, step=1, **options):
    stream = Stream(model, **options)
    tables = [stream.feed(lines[start : start + step]) for start in range(0, len(lines), step)]
    stream.finish()
    return pl.concat(table for table in tables if table is not None)


def command(project, text, *options):
    return CliRunner().invoke(app, ["predict", str(project.path), "-", *options], text, catch_exceptions=False)


FORMS = {
    "plain": lambda rows: rows.write_csv(),
    "semicolons and decimal commas": lambda rows: rows.write_csv(separator=";", decimal_comma=True),
    "tabs": lambda rows: rows.write_csv(separator="\t"),
    "spaces": lambda rows: rows.write_csv().replace(",", "   "),
    "padded": lambda rows: rows.write_csv().replace(",", ", "),
    "quoted": lambda rows: rows.with_columns(note=pl.lit('a, "b"')).write_csv(quote_style="always"),
    "closing delimiter": lambda rows: rows.write_csv().replace("\n", ",\n"),
    "other order and case": lambda rows: rows.select(rows.columns[::-1]).rename(str.upper).write_csv(),
    "start-up text": lambda rows: "ets Jun  8 2016 00:22:57\nrst:0x1 (POWERON_RESET),boot:0x13\n# " + rows.write_csv(),
    "restart": lambda rows: rows[:5].write_csv() + rows[5:].write_csv(),
    "restart in another order": lambda rows: rows[:5].write_csv() + rows[5:, ::-1].write_csv(separator=";"),
    "JSON": lambda rows: rows.write_ndjson(),
    "JSON with changing keys": lambda rows: rows[:5].write_ndjson() + rows[5:, ::-1].with_columns(x=[1]).write_ndjson(),
}


@pytest.mark.parametrize("step", [1, 100])
@pytest.mark.parametrize("form", FORMS)
def test_a_stream_gives_what_predict_gives_for_the_file(nose, form, step):
    assert_frame_equal(streamed(nose.model, FORMS[form](nose.later).splitlines(), step), nose.table)


@pytest.mark.parametrize("form", ["plain", "JSON", "semicolons and decimal commas"])
@given(st.text('01,;."{}[]:\\-e\0\x1f\ufffdé', min_size=1, max_size=20), st.integers(1, 5), st.integers(1, 6))
def test_a_garbled_line_costs_only_itself(nose, form, garbage, at, step):
    lines = FORMS[form](nose.later[:4]).splitlines()
    table = streamed(nose.model, [*lines[:at], garbage, *lines[at:]], step)
    assert table.filter(source="unreadable")["label"].to_list() == [None]
    assert_frame_equal(table.filter(source="model"), nose.table[:4])


@pytest.mark.parametrize("ending", ["", ",", ",nan", ",inf", ",1e999", ",1e200", ",ovf", ",1,2"])
def test_a_line_with_a_bad_reading_or_shifted_cells_has_no_result(nose, ending):
    header, line = nose.later[:1].write_csv().splitlines()
    table = streamed(nose.model, [header, line, line.rpartition(",")[0] + ending], step=3)
    assert table["id", "source", "label", "ppm"].row(1) == ("000", "unreadable", None, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda rows: rows.write_csv(include_header=False), "no header that names"),
        (lambda rows: rows.drop("s2_response").write_csv(), "no column 's2_response'"),
        (lambda rows: rows.drop("s2_response").write_ndjson(), "no column 's2_response'"),
        (lambda rows: "hello\n" * 500, "no header"),
    ],
)
def test_a_stream_without_the_models_columns_is_refused(nose, text, cause):
    with pytest.raises(InputError, match=cause):
        command(nose.project, text(nose.later))


@pytest.mark.parametrize("where", ["names", "a line of their own", "cells"])
def test_other_units_are_converted(tmp_path, where):
    rows = measured(60).drop("ppm").rename({"s1_response": "s1"})
    reference = rows.with_columns(s1=pl.format("{} kΩ", "s1"))
    model = Project.create(tmp_path / "nose.db", reference, "gas", "id").model()
    rows = rows.drop("gas")[:9]
    ohms = rows.with_columns(pl.col("s1") * 1000).rename({"s1": "s1 (Ω)" if where == "names" else "s1"})
    lines = (ohms.with_columns(s1=pl.format("{} Ω", "s1")) if where == "cells" else ohms).write_csv().splitlines()
    lines[1:1] = [",Ω" + "," * 11] * (where == "a line of their own")
    assert_frame_equal(streamed(model, lines, 4), streamed(model, rows.write_csv().splitlines()))


def test_a_long_log_gives_a_line_for_each_chip_and_complete_cycle(tmp_path):
    def log(smells, seed):
        noise, slopes = np.random.default_rng(seed), {"tea": 0.3, "air": -0.2}
        lines = ["; chip, smell, step, temp, ohms"]
        for smell in smells:
            for step in range(4):
                ohms = 2e5 * np.exp(slopes[smell] * step + noise.normal(0, 0.03, 2))
                lines += [f"{chip},{smell},{step},31.2,{value:.0f},;" for chip, value in enumerate(ohms, 1)]
        return lines

    (tmp_path / "log.csv").write_text("\n".join(log(["tea", "tea", "air", "air"] * 8, 0)), encoding="utf-8")
    model = Project.create(tmp_path / "nose.db", tmp_path / "log.csv", "smell").model()
    lines = log(["tea", "air", "tea"], 1)
    lines[12] = "2,air,1,3\ufffd"
    for step in (1, 100):
        table = streamed(model, lines[:-1], step).sort("id")
        assert [(id[6], label) for id, label in table["id", "label"].rows()] == [
            *[("1", "tea"), ("1", "air"), ("1", "tea"), ("2", "tea")]
        ]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.floats(0.4, 1), st.floats(0, 99)), min_size=1), st.integers(1, 4))
def test_smoothing_is_a_weighted_vote_however_the_rows_arrive(rows, step):
    smooth, got = Smoother(3), []
    for start in range(0, len(rows), step):
        columns = zip(("label", "confidence", "ppm"), zip(*rows[start : start + step], strict=True), strict=True)
        got += zip(*smooth({name: np.array(values) for name, values in columns}).values(), strict=True)
    for end, (label, confidence, ppm) in enumerate(got, 1):
        window = rows[max(end - 3, 0) : end]
        votes = {name: sum(weight for voted, weight, _ in window if voted == name) / len(window) for name in "abc"}
        assert (votes[label], confidence) == pytest.approx((max(votes.values()),) * 2, abs=1e-4)
        assert ppm == pytest.approx(np.mean([amount for voted, _, amount in window if voted == label]))


def test_smoothing_outvotes_a_stray_row(nose):
    rows = measured(150).sort("gas")
    lines = pl.concat([rows[:4], rows[-1:], rows[4:8]]).write_csv()
    counts = [
        pl.read_csv(StringIO(command(nose.project, lines, "--smooth", n).stdout))["label"].n_unique() for n in "13"
    ]
    assert counts == [2, 1]


@pytest.mark.parametrize(("age", "warnings"), [(0, 0), (24, 1)])
def test_drift_is_said_once_on_standard_error(nose, monkeypatch, age, warnings):
    monkeypatch.setattr(sys.modules[arrivals.__module__], "_READS_AHEAD", 1)
    done = command(nose.project, measured(2000, age, seed=3).write_csv(), "--check")
    assert (done.stderr.count("Recent rows have drifted"), done.exit_code) == (warnings, 3 * warnings)
    assert len(done.stdout.splitlines()) == 2001


def test_reading_the_same_few_samples_for_long_is_no_drift(nose):
    found = NOSE.measure(900, seed=4, replicates=300)
    rows = pl.DataFrame(found.X[np.argsort(found.groups)], found.feature_names, orient="row")
    stream = Stream(nose.model)
    for lines in batched(rows.write_csv().splitlines(), 100, strict=False):
        stream.feed([*lines])
        assert stream.drift() is None


def test_text_stays_text_in_csv_and_in_json(nose):
    lines = nose.later[:2].with_columns(id=pl.Series(["=1+1", "乙"])).write_csv()
    assert [line.split(",")[0] for line in command(nose.project, lines).stdout.splitlines()] == ["id", "'=1+1", "乙"]
    objects = [json.loads(line) for line in command(nose.project, lines, "--json").stdout.splitlines()]
    assert [(list(found), found["id"]) for found in objects] == [(nose.table.columns, id) for id in ("=1+1", "乙")]


@given(st.integers(1, 9))
def test_lines_are_the_same_however_the_bytes_are_cut(size):
    source = BytesIO("\ufeffa,乙\r\n\r\nb\rc\n".encode() + b"\xff\nd")
    pieces = SimpleNamespace(read=lambda _: source.read(size))
    assert [line for lines in arrivals(pieces) for line in lines] == ["a,乙", "b", "c", "\ufffd", "d"]


def test_a_line_without_an_end_is_not_kept():
    lines = [line for lines in arrivals(BytesIO(b"1" * 20_000_000 + b"\na")) for line in lines]
    assert (len(lines), len(lines[0]) < 6_000_000, lines[1]) == (2, True, "a")


@pytest.mark.skipif(os.name != "posix", reason="it sends Ctrl-C as a signal")
@pytest.mark.parametrize("ending", ["input closed", "output closed", "Ctrl-C"])
def test_a_live_pipe_is_answered_line_by_line_locks_nothing_and_ends_quietly(nose, ending):
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # a background job ignores it
    program = [sys.executable, "-c", f"{start}; from driftnose.cli.app import main; main()", "predict"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*program, nose.project.path, "-"], bufsize=0, **pipes) as process:
        lines = nose.later.write_csv().encode().splitlines(keepends=True)
        for line, id in zip(lines[:3], (b"id", b"000", b"001"), strict=True):
            process.stdin.write(line)
            assert process.stdout.readline().split(b",")[0] == id
        with nose.project.transaction():
            pass
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        elif ending == "output closed":
            process.stdout.close()
            process.stdin.write(lines[3])
        else:
            process.stdin.close()
        assert (process.wait(60), process.stderr.read()) == (130 * (ending == "Ctrl-C"), b"")
