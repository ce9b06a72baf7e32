"""Which columns are features, the id, the label or notes, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.checks import MAX_CLASSES, MAX_FEATURES
from driftnose.errors import InputError, Remedy
from driftnose.readers.columns.names import cycle_steps, name_key
from driftnose.readers.columns.vocabulary import (
    CONCENTRATION,
    ID_NAMES,
    LABEL_NAMES,
    name_words,
    names_a_sample,
    names_a_sensor,
    names_a_state,
    note_kinds,
)
from driftnose.readers.groups import find_group
from driftnose.readers.limits import check_limit
from driftnose.readers.tables.numbers import any_numbers
from driftnose.readers.tables.table import Table

Role = Literal["feature", "id", "label", "group", "amount", "ambient", "note"]
READINGS, COUNTER, TIME = "holds numbers", "counts the rows", "holds timestamps"
EMPTY, STATE = "is empty", "holds an instrument's state"


@dataclass(frozen=True)
class Column:
    """A column's role. ``reason`` reads on from the name: "Humidity *is named like an ambient condition*".

    ``doubtful`` marks a column of numbers that the user should look at: one that is left out, or is kept as a
    feature in spite of its looks.
    """

    name: str
    role: Role
    reason: str
    doubtful: bool = False


@dataclass(frozen=True)
class Roles:
    """The role of every column, in the table's order."""

    columns: tuple[Column, ...]

    @property
    def features(self) -> tuple[str, ...]:
        return self._named("feature")

    @property
    def notes(self) -> tuple[str, ...]:
        return self._named("note")

    @property
    def id(self) -> str | None:
        return next(iter(self._named("id")), None)

    @property
    def label(self) -> str | None:
        return next(iter(self._named("label")), None)

    @property
    def group(self) -> str | None:
        return next(iter(self._named("group")), None)

    @property
    def amounts(self) -> tuple[str, ...]:
        return self._named("amount")

    @property
    def ambient(self) -> tuple[str, ...]:
        return self._named("ambient")

    def _named(self, role: Role) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.role == role)


def assign_roles(
    table: Table,
    *,
    label: str | None = None,
    id: str | None = None,
    features: Iterable[str] = (),
    notes: Iterable[str] = (),
    group: str | None = None,
    amounts: Iterable[str] = (),
    ambient: Iterable[str] = (),
) -> Roles:
    """Give each column a role, from its name and its first rows.

    Parameters
    ----------
    table : Table
    label, id : str, optional
        Without them, a column is taken whose name says so (``label``, ``gas``; ``id``, ``sample``), if there is one.
    features, notes : names or patterns such as ``s3_*``
        Columns that get this role whatever they look like. A full name wins over a pattern.
    group : str, optional
        The column that names each row's sample. Without it, one is taken that plainly does, unless it is made a note.
    amounts, ambient : names
        Columns of how much there is of an analyte, and of conditions such as humidity. Neither is ever guessed.

    Examples
    --------
    >>> from driftnose.readers import read_table
    >>> path = getfixture("tmp_path") / "reference.csv"
    >>> _ = path.write_text("sample,gas,NO2,RH\\n007,air,1.5,40\\n", encoding="utf-8")
    >>> roles = assign_roles(read_table(path))
    >>> roles.id, roles.label, roles.features, roles.notes
    ('sample', 'gas', ('NO2',), ('RH',))
    """
    by_role: dict[Role, Iterable[str | None]] = {"label": [label], "id": [id], "feature": features, "note": notes}
    chosen = _overrides(table, by_role | {"group": [group], "amount": amounts, "ambient": ambient})
    if table.sample.is_empty():
        raise InputError(f"{table.name} has a header but no rows.")
    columns = {column.name: column for column in column_roles(table.sample)}
    columns |= {name: Column(name, role, "was chosen by you") for name, role in chosen.items()}
    free = [name for name in table.columns if name not in chosen]
    if label is None and (found := _called(free, LABEL_NAMES)):
        found = [name for name in found if columns[name].role == "note" and columns[name].reason != EMPTY] or [
            name for name in found if columns[name].role == "note" and "amount" not in chosen.values()
        ]
        columns |= {name: Column(name, "label", "is named like a label") for name in found[:1]}
    if id is None and (name := find_id(table, free)):
        columns[name] = Column(name, "id", "is named like an id")
    roles = Roles(tuple(columns.values()))
    if roles.label:
        _check_filled(table, roles.label)
    spare = [name for name in free if columns[name].role == "note" or names_a_sample(name)]
    spare = [name for name in spare if name not in (roles.id, roles.label)]
    if group is None and (name := find_group(table, spare, roles.label, roles.amounts)):
        columns[name] = Column(name, "group", "names samples that were measured several times")
    roles = Roles(tuple((columns | _second_look(table, list(columns.values()))).values()))
    if not roles.features:
        reasons = "; ".join(f"{column.name[:80]!r} {column.reason}" for column in roles.columns[:8])
        numeric = tuple(column.name for column in roles.columns if column.doubtful)
        remedy = Remedy("features", "Name any that are", numeric)
        raise InputError(f"{table.name} has no column of sensor readings: {reasons}.", remedy)
    check_limit(table.name, len(roles.features), MAX_FEATURES, "features")
    return roles


def _second_look(table: Table, columns: list[Column]) -> dict[str, Column]:
    """The roles that change once a column is seen beside the others."""
    readings = [column.name for column in columns if column.reason == READINGS]
    odd = [name for name in readings if not names_a_sensor(name)]
    if cycle_steps(table.columns) > 1 and table.computed:
        return {name: Column(name, "note", "is no heater step's resistance", doubtful=True) for name in odd}
    outputs = [column.name for column in columns if column.reason == CONCENTRATION and " " in name_words(column.name)]
    features = sum(column.role == "feature" for column in columns)
    if features:
        outputs = [name for name in outputs if not _is_set_point(table.sample[name])]
    if len(outputs) > features:
        reason = "is named like a concentration, as most of the readings are"
        return {name: Column(name, "feature", reason, doubtful=True) for name in outputs}
    if 4 * len(odd) <= len(readings):
        return {name: Column(name, "feature", "is not named like the sensors", doubtful=True) for name in odd}
    return {}


def _is_set_point(cells: pl.Series) -> bool:
    """A dosed concentration takes a few values again and again, and a sensor's reading does not."""
    return 4 * cells.n_unique() <= len(cells) and cells.n_unique() <= 12


def _check_filled(table: Table, label: str) -> None:
    """Refuse labels that each stand once above a block of empty cells, as merged cells do in a CSV."""
    filled = table.sample[label].is_not_null()
    if filled[0] and 1 < filled.sum() <= len(filled) / 2 and not (filled & filled.shift(-1, fill_value=True)).any():
        raise InputError(
            f"In {table.name}, each label in {label!r} stands above empty cells, as merged cells leave it.",
            Remedy("fill_down", "If it holds for those rows too, fill it down; if not, delete them", (label,)),
        )


def find_id(table: Table, names: list[str]) -> str | None:
    """The one of these columns that is named most like an id, and does not repeat itself in the first rows."""
    columns = (table.sample[name].drop_nulls() for name in _called(names, ID_NAMES))
    return next((cells.name for cells in columns if len(cells) and not cells.is_duplicated().any()), None)


def _called(names: list[str], usual: tuple[str, ...]) -> list[str]:
    """Those of ``names`` that are among the usual ones, the most usual first."""
    return sorted((name for name in names if name_key(name) in usual), key=lambda name: usual.index(name_key(name)))


def _overrides(table: Table, wanted: dict[Role, Iterable[str | None]]) -> dict[str, Role]:
    by_name: dict[str, Role] = {}
    by_pattern: dict[str, Role] = {}
    for role, names in wanted.items():
        for name in (name for name in names if name is not None):
            if role in ("feature", "note") and "*" in name and table.find(name) is None:
                pattern = name.casefold().replace("[", "[[]")
                matches = [column for column in table.columns if fnmatchcase(column.casefold(), pattern)]
                if not matches:
                    raise InputError(f"No column of {table.name} matches {name!r}.")
                by_pattern |= dict.fromkeys(matches, role)
            elif by_name.setdefault(column := table.column(name), role) != role:
                raise InputError(f"The column {column!r} cannot be both {by_name[column]} and {role}.")
    return by_pattern | by_name


def column_roles(sample: pl.DataFrame, *, least_readable: float = 0.7) -> list[Column]:
    """Tell features from notes in a frame of text. A feature has a number in ``least_readable`` of the rows."""
    cells = pl.concat(sample.get_columns(), rechunk=True)
    shape = (sample.width, sample.height)
    values, filled = any_numbers(cells).to_numpy().reshape(shape), cells.is_not_null().to_numpy().reshape(shape)
    padded = cells.str.contains(r"^0\d+$").fill_null(False).to_numpy().reshape(shape)
    rows = max(int(np.isfinite(values).any(axis=0).sum()), 1)
    return [
        _column_role(
            name, kind, values[at][np.isfinite(values[at])], filled[at].any(), padded[at].any(), least_readable * rows
        )
        for at, (name, kind) in enumerate(zip(sample.columns, note_kinds(sample.columns), strict=True))
    ]


def _column_role(name: str, kind: str | None, numbers: Floats, filled: bool, padded: bool, needed: float) -> Column:
    if not len(numbers):
        return Column(name, "note", "holds text" if filled else EMPTY, doubtful=names_a_sensor(name))
    if kind:
        return Column(name, "note", kind, doubtful=True)
    if names_a_state(name) and np.isin(numbers, np.arange(-255, 256)).mean() > 0.9 and len({*numbers}) <= 32:
        return Column(name, "note", STATE, doubtful=True)
    if name_key(name) in LABEL_NAMES and np.isin(numbers, np.arange(MAX_CLASSES)).all():
        return Column(name, "note", "holds class codes", doubtful=True)
    if len(numbers) < needed:
        return Column(name, "note", "has no number in many rows", doubtful=True)
    pattern = _pattern(numbers) or ("holds codes with leading zeros" if padded else None)
    if pattern and not names_a_sensor(name):
        return Column(name, "note", pattern, doubtful=True)
    if pattern:
        return Column(name, "feature", f"is named like a sensor, though it looks as if it {pattern}", doubtful=True)
    if len(numbers) >= 10 and (np.diff(numbers) > 0).all():
        return Column(name, "feature", "holds numbers, though they rise in every row as a clock's do", doubtful=True)
    return Column(name, "feature", READINGS)


def _pattern(numbers: Floats) -> str | None:
    """What a column holds if it is too regular for a sensor."""
    steps, low, high = np.diff(numbers), numbers.min(), numbers.max()
    if len(numbers) >= 4 and low in (0, 1) and (steps == 1).all():
        return COUNTER
    if len(numbers) >= 8:
        if steps[0] and np.abs(steps - steps[0]).max() < 1e-6 * abs(steps[0]):
            return COUNTER
        if high - low == len(numbers) - 1 and (np.diff(np.sort(numbers)) == 1).all():
            return COUNTER
    since_1970 = any(1e9 * unit < low < high < 2.5e9 * unit for unit in (1, 1e3, 1e6, 1e9))
    if since_1970 and high < 1.1 * low and (numbers % 1 == 0).all() | (steps >= 0).all():
        return TIME
    return None
