"""Logs of a heated chip as makers write them: a line for each step, with one chip or several side by side."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, count, takewhile

import numpy as np
import polars as pl

from driftnose.readers.acquisition import FEATURE_VERSION, Acquisition
from driftnose.readers.columns.names import name_key, step_names
from driftnose.readers.columns.units import conversion, split_unit
from driftnose.readers.columns.vocabulary import AMBIENT, LABEL_NAMES, name_words, names_a_sensor, note_kinds
from driftnose.readers.limits import MAX_ROWS, check_limit
from driftnose.readers.recordings.cycles import CHIP, CYCLE, OHMS, STEP, Cycles
from driftnose.readers.tables.blocks import BlockTable
from driftnose.readers.tables.numbers import any_numbers, parse_numbers
from driftnose.readers.tables.rows import SURPLUS

MAX_STEPS = 32  # a BME688 has ten; more is a count of readings
_RESISTANCE = (
    r"(?:(?:gas|raw) )?(?:resist\w*|res|widerstand|rgas|[km]?ohms?|[km]?ω)(?: (?:gas\w*|[km]? ?ohms?|[km]? ?ω))*"
)
_PLAIN_RESISTANCE = r"(?:gas|rs?|value|reading)(?: raw| [km]? ?ohms?| [km]? ?ω)?"
_STEP = r"(?:(?:heater|heat|gas|profile) )*(?:step|stage|stufe|schritt)(?: index| idx| no| nr)?"
_STEP += r"|(?:heater|gas|profile) (?:index|idx)"
_PLAIN_STEP = r"idx|heater|phase|profile"
_STATUS = r"(?:gas |heat\w* )?(?:status|error|err|valid|stab|stable)(?: code)?"
_CHIP = r"(?:chip|sensor|device|dev|board|socket|addr|address|bme)(?: (?:id|index|idx|no|nr|num|number))?"


@dataclass(frozen=True)
class Channel:
    """The columns of one chip, or in a long log those of every chip. ``notes`` maps a shared name to the column."""

    name: str
    ohms: str
    step: str
    notes: dict[str, str]


def is_cycle_log(names: Sequence[str]) -> bool:
    """Whether a header is that of a log with a line for each heater step.

    Examples
    --------
    >>> is_cycle_log(["chip", "step", "ohms"]), is_cycle_log(["A_ohms", "A_step", "B_ohms", "B_step"])
    (True, True)
    """
    return bool(_channels(names))


def _channels(names: Sequence[str]) -> list[Channel]:
    names = [name for name in names if not re.fullmatch(r"\*|\^.*\$", name)]  # patterns to polars, and no one's notes
    words = {name: name_words(name) for name in names} if len(names) < 256 else {}
    steps = _by_chip(words, _STEP) or _plain(words, _PLAIN_STEP)
    ohms = _by_chip(words, _RESISTANCE) or _plain(words, _PLAIN_RESISTANCE)
    if not ohms or not all(chip in steps or "" in steps for chip in ohms):
        return []
    rest = {name: text for name, text in words.items() if name not in (*ohms.values(), *steps.values())}
    own = {
        chip: {_without(text, chip): name for name, text in rest.items() if chip and _without(text, chip) != text}
        for chip in ohms
    }
    shared = {name: name for name in rest if not any(name in notes.values() for notes in own.values())}
    if any(names_a_sensor(name) and kind is None for name, kind in zip(shared, note_kinds([*shared]), strict=True)):
        return []  # an array of other sensors, which happens to have a column of steps
    return [
        Channel(chip.upper().replace(" ", ""), name, steps.get(chip) or steps[""], shared | own[chip])
        for chip, name in sorted(ohms.items())
    ]


def _by_chip(words: dict[str, str], pattern: str) -> dict[str, str]:
    """The columns that have a pattern in their names, by what is left: the chip's name, or nothing."""
    return {rest: name for name, text in reversed(words.items()) if (rest := _without(text, pattern)) != text}


def _plain(words: dict[str, str], pattern: str) -> dict[str, str]:
    """The last column that is called just so: a word that could mean many things, but has no rival here."""
    return dict.fromkeys([""], found[-1]) if (found := [n for n in words if re.fullmatch(pattern, words[n])]) else {}


def _without(text: str, pattern: str) -> str:
    return re.sub(rf"^(?:{pattern})(?: |$)| (?:{pattern})$", "", text, count=1)


class CycleAssembler:
    """Turns the lines of a log into a row for each chip and complete cycle, as they come.

    Parameters
    ----------
    names : column names
        They must pass `is_cycle_log`.
    steps : int
        The number of steps in a cycle.
    name : str
        What the rows' ids begin with.
    decimal : {".", ","}
    unit : str
        Of the resistances, if their columns' names do not say.
    label, chip : str, optional
        Those columns, if their names do not say. A cycle in which the label changes is not complete.

    Examples
    --------
    >>> assembler = CycleAssembler(["step", "ohms"], steps=2, name="log")
    >>> [assembler.feed(pl.DataFrame({"step": step, "ohms": "1"})).rows() for step in "01"]
    [[], [('log#1', 0.0, 0.0)]]
    """

    def __init__(
        self,
        names: Sequence[str],
        steps: int,
        name: str,
        decimal: str = ".",
        unit: str = "",
        label: str | None = None,
        chip: str | None = None,
    ) -> None:
        self.channels, self._name, self._decimal = _channels(names), name, decimal
        notes = [note for note in self.channels[0].notes if all(note in channel.notes for channel in self.channels)]
        self._chips = [note for note in notes if note == chip or re.fullmatch(_CHIP, name_words(note))]
        self._statuses = {note: Counter[str]() for note in notes if re.fullmatch(_STATUS, name_words(note))}
        self._notes = [note for note in notes if note not in self._statuses and not re.fullmatch(r"column \d+", note)]
        self._ambient = [
            note for note, kind in zip(self._notes, note_kinds(self._notes), strict=True) if kind == AMBIENT
        ]
        self.label = next((note for note in self._notes if name_key(note) in LABEL_NAMES), label)
        self._cycles = Cycles(steps, [self.label] if self.label else [], self._ambient)
        self._units = {channel.ohms: split_unit(channel.ohms)[1] or unit or "Ω" for channel in self.channels}
        self._to_ohms = {name: (conversion(unit, "Ω") or (1, 0))[0] for name, unit in self._units.items()}
        numeric = (
            (channel.ohms, channel.step, *(channel.notes[name] for name in self._ambient)) for channel in self.channels
        )
        self.numeric = list(dict.fromkeys(chain(*numeric)))

    @property
    def partial(self) -> int:
        """The number of cycles that are not complete."""
        return self._cycles.partial

    def feed(self, lines: pl.DataFrame) -> pl.DataFrame:
        """The cycles that these lines complete. Cells are text, or in the columns `numeric` may be numbers."""
        columns = lines.to_dict()
        for name in (name for name in self.numeric if columns[name].dtype == pl.String):
            columns[name] = parse_numbers(columns[name], self._decimal, self._units.get(name, ""))
        parts = [self._readings(columns, chip) for chip in self.channels]
        readings = parts[0]
        if len(parts) > 1:
            readings = pl.concat(parts)[np.arange(len(lines) * len(parts)).reshape(len(parts), -1).T.ravel()]
        for name, counts in self._statuses.items():
            if unusual := _unusual(readings[name], counts):
                readings = readings.with_columns(pl.when(~pl.col(name).fill_null("").is_in(unusual)).then(OHMS))
        cycles = self._cycles.feed(readings)
        chips, numbers = cycles[CHIP].to_list(), cycles[CYCLE].to_list()
        ids = [f"{self._name}#{chip}{'-' * bool(chip)}{number}" for chip, number in zip(chips, numbers, strict=True)]
        chip = [CHIP] * (len(parts) > 1 and "chip" not in self._notes)
        rows = cycles[[*chip, *self._notes, *step_names(self._cycles.steps)]]
        rows.columns = [{CHIP: "chip", "id": "logged id"}.get(name.lower(), name) for name in rows.columns]
        return rows.insert_column(0, pl.Series("id", ids, pl.String))

    def _readings(self, lines: dict[str, pl.Series], chip: Channel) -> pl.DataFrame:
        names = [lines[chip.notes[name]] for name in self._chips]
        if len(self.channels) > 1 or not names:
            names.append(pl.repeat(chip.name * (len(self.channels) > 1), len(lines[chip.step]), eager=True))
        return pl.DataFrame(
            [
                reduce(lambda first, second: first + "." + second, names).alias(CHIP),
                lines[chip.step].alias(STEP),
                (lines[chip.ohms] * self._to_ohms[chip.ohms]).alias(OHMS),
                *(lines[chip.notes[name]].alias(name) for name in (*self._notes, *self._statuses)),
            ]
        )


def _unusual(statuses: pl.Series, counts: Counter[str]) -> list[str]:
    """The statuses that are not the commonest so far. Loggers differ on which means well, and most readings are."""
    seen = Counter(text or "" for text in statuses.to_list())
    keys = {text: _status_key(text) for text in seen}
    for text, times in seen.items():
        counts[keys[text]] += times
    usual = counts.most_common(8)
    counts.clear()
    counts.update(dict(usual))
    return [text for text, key in keys.items() if key != usual[0][0]]


def _status_key(text: str) -> str:
    """A BME68x status byte has its flags in the upper half, and may have the step in the lower."""
    byte = re.fullmatch(r"(\d{3})|(?:0x)?([89a-f][0-9a-f])", text, re.IGNORECASE)
    return str((int(byte[1]) if byte[1] else int(byte[2], 16)) >> 4) if byte else text


@dataclass(frozen=True)
class Log:
    """A table that is a log of heater cycles."""

    table: BlockTable
    steps: int
    chip: str | None

    @classmethod
    def of(cls, table: BlockTable) -> Log | None:
        """The table as a log, if its names say so and its steps go round."""
        if not (channels := _channels(table.columns)) or table.sample.is_empty():
            return None
        counts = Counter(any_numbers(table.sample[channels[0].step]).drop_nulls())
        usual = {step for step, times in counts.items() if 5 * times >= max(counts.values())}
        steps = list(takewhile(usual.__contains__, count(int(0 not in usual))))
        if not 1 < len(steps) <= MAX_STEPS:
            return None
        if (len(steps) > 10 and max(counts.values()) < 2) or not any_numbers(table.sample[channels[0].ohms]).count():
            return None
        decimal = table.options.decimal or ("," if table.sample[channels[0].ohms].str.contains(",").any() else ".")
        few = [note for note, name in channels[0].notes.items() if 1 < table.sample[name].n_unique() <= MAX_STEPS]
        for chip in (None, *few):  # steps that go round only apart for each value of a column show it to name chips
            trial = CycleAssembler(table.columns, len(steps), "", decimal, chip=chip)
            if (complete := len(trial.feed(table.sample))) and 4 * complete >= trial.partial:
                return cls(table, len(steps), chip)
        return None

    def read(self, name: str, remarks: list[str]) -> tuple[pl.DataFrame, Acquisition]:
        """The complete cycles, with ids that begin with ``name``. Each run of a label is a ``sample``."""
        unit = self.table.units.get(_channels(self.table.columns)[0].ohms, "")
        assembler = CycleAssembler(self.table.columns, self.steps, name, unit=unit, label=self._label(), chip=self.chip)
        parts, rows = [], 0
        for lines in self._lines(assembler.numeric, remarks):
            parts.append(assembler.feed(lines))
            check_limit(name, rows := rows + len(parts[-1]), MAX_ROWS, "heater cycles")
        if assembler.partial:
            remarks.append(f"{name}: {assembler.partial:,} partial heater cycles are left out.")
        frame = pl.concat(parts)
        if assembler.label and frame[assembler.label].count() and "sample" not in map(name_key, frame.columns):
            label, chip = pl.col(assembler.label), pl.col("id").str.replace(r"\d+$", "")
            run = frame.select(chip, label, begins=label.ne_missing(label.shift()).over(chip)).select(
                pl.col("begins").cum_sum().over("id", label)
            )
            sample = pl.format("{}#{}-{}", pl.lit(name), label, run.to_series()).fill_null(pl.col("id"))
            frame = frame.insert_column(1, sample.alias("sample"))
        return frame, Acquisition(step_names(self.steps), "cycles", FEATURE_VERSION, settings=self._heater())

    def _lines(self, numeric: list[str], remarks: list[str]) -> Iterator[pl.DataFrame]:
        for block in self.table.blocks(numeric, remarks):
            if SURPLUS in block.cells.columns:  # two lines that have run together
                block.numbers[block.cells[SURPLUS].is_not_null().to_numpy()] = np.nan
            numbers = pl.DataFrame(block.numbers, numeric, orient="row", nan_to_null=True)
            texts = ((name, str(index)) for index, name in enumerate(self.table.columns) if name not in numeric)
            yield numbers.hstack([block.cells[key].alias(name) for name, key in texts])

    def _label(self) -> str | None:
        """The first column of words that stay the same for cycles on end."""
        for name, kind in zip(self.table.columns, note_kinds(self.table.columns), strict=True):
            cells = self.table.sample[name].drop_nulls()
            words = kind is None and len(cells) and cells.str.contains(r"^[^\W\d]").all()
            plain = name in _channels(self.table.columns)[0].notes and not re.fullmatch(
                f"{_CHIP}|{_STATUS}", name_words(name)
            )
            if words and plain and name != self.chip and len(cells.rle()) * self.steps <= len(cells):
                return name
        return None

    def _heater(self) -> dict[str, str]:
        """The profile, if a column has a temperature for each step that no room has."""
        step = any_numbers(self.table.sample[_channels(self.table.columns)[0].step]).alias("step")
        for name in (name for name in self.table.columns if re.search("temp|heat|°c", name.lower())):
            pairs = pl.DataFrame([step, any_numbers(self.table.sample[name]).alias("degrees")]).drop_nulls()
            degrees = pairs.unique().sort("step")["degrees"]
            if (
                len(degrees) == self.steps
                and degrees.is_between(50, 500).all()
                and (degrees % 1 == 0).all()
                and (degrees > 130).any()
            ):
                return {"heater profile": " ".join(f"{value:g}" for value in degrees) + " °C"}
        return {}
