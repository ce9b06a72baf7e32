"""What the laboratory has said about a batch's samples."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.checks import Label, check_class_count, check_labels, check_rows
from driftnose.errors import InputError
from driftnose.methods import Answers
from driftnose.methods.samples import Samples
from driftnose.recalibration.batch import LEFT_OUT, Batch
from driftnose.recalibration.experience import Experience
from driftnose.recalibration.predictor import NO_AMOUNTS, NO_CLASSES


@dataclass(frozen=True)
class Doubt:
    """An answer that the other answers contradict: its ``row``, the ``label`` told, and the one they suggest."""

    row: int
    label: Label
    suggested: Label


@dataclass(frozen=True)
class Told:
    """One answer for each sample that has any. It never changes: ``tell`` and ``forget`` give a new one.

    Attributes
    ----------
    rows, labels, amounts : dict
        By sample: the row of ``batch.X`` that was told, and its label and amounts where those were given.
    """

    past: Experience
    batch: Batch
    rows: dict[int, int] = field(default_factory=dict)
    labels: dict[int, Label] = field(default_factory=dict)
    amounts: dict[int, Floats] = field(default_factory=dict)

    @property
    def samples(self) -> Samples:
        """Those of the readable rows."""
        return self.batch.samples

    def tell(self, rows: Any, labels: Any, amounts: Any) -> Told:
        """With these answers too. A label or an amount replaces the sample's earlier one, and NaN leaves it."""
        positions = check_rows(rows, self.batch.given.n_rows, ordered=True)
        located = self.batch.locate(positions)
        codes = np.where(located == LEFT_OUT, LEFT_OUT, self.samples.of(located)).tolist()
        new_labels, new_amounts = {}, {}
        if labels is not None or amounts is None:
            new_labels = self._one_label_each(positions, codes, labels)
        if amounts is not None:
            new_amounts = self._merged_amounts(positions, codes, amounts)
        check_class_count(len({*self.past.classes, *(self.labels | new_labels).values()}))
        return replace(
            self,
            rows=self.rows | {code: row for code, row in zip(codes, located.tolist(), strict=True) if row != LEFT_OUT},
            labels=self.labels | new_labels,
            amounts=self.amounts | new_amounts,
        )

    def forget(self, rows: Ints | list[int]) -> Told:
        """Without the answers for the samples of these rows of ``batch.X``."""
        gone = set(self.samples.of(np.asarray(rows, np.intp)).tolist())

        def kept[T](by_sample: dict[int, T]) -> dict[int, T]:
            return {sample: value for sample, value in by_sample.items() if sample not in gone}

        return replace(self, rows=kept(self.rows), labels=kept(self.labels), amounts=kept(self.amounts))

    def by_row[T](self, by_sample: dict[int, T]) -> dict[int, T]:
        """``labels`` or ``amounts`` by the row that was told, in rising order."""
        return {self.rows[sample]: by_sample[sample] for sample in sorted(by_sample, key=self.rows.__getitem__)}

    def by_position[T](self, by_sample: dict[int, T]) -> dict[int, T]:
        """The same, by the row's position in the batch as the user gave it."""
        by_row = self.by_row(by_sample)
        return dict(zip(self.batch.positions(_array(by_row)).tolist(), by_row.values(), strict=True))

    def doubts(self, rows: Ints, suggested: Ints) -> list[Doubt]:
        """The answers for these rows' samples, each beside the class of the code that is suggested for it."""
        codes = dict(zip(self.samples.of(rows).tolist(), suggested.tolist(), strict=True))
        positions = self.batch.positions(_array(map(self.rows.__getitem__, codes))).tolist()
        return [
            Doubt(position, self.labels[sample], self.classes[code])
            for position, (sample, code) in zip(positions, codes.items(), strict=True)
        ]

    @cached_property
    def classes(self) -> tuple[Label, ...]:
        """The label of each class code."""
        return (*self.past.classes, *sorted(set(self.labels.values()).difference(self.past.classes)))

    @cached_property
    def coded(self) -> Answers:
        """Every row of the labelled samples, with its class code."""
        codes, samples = {label: code for code, label in enumerate(self.classes)}, _array(self.labels)
        y = np.repeat(_array(map(codes.__getitem__, self.labels.values())), self.samples.sizes(samples))
        rows = self.samples.rows_of(samples)
        order = np.argsort(rows)
        return Answers(rows[order], y[order], max(len(codes), 1))

    @cached_property
    def covered(self) -> Ints:
        """Every row of the samples that have an answer."""
        return self.samples.rows_of(_array(self.rows))

    def _one_label_each(self, positions: Ints, codes: list[int], labels: Any) -> dict[int, Label]:
        if not self.past.classes:
            if len(positions):
                raise InputError(f"{NO_CLASSES} Give None for the labels, and the amounts as amounts=.")
            return {}
        told: dict[int, tuple[int, Label]] = {}
        checked = check_labels(labels, positions, self.past.classes[0])
        for row, sample, label in _of_readable(positions, codes, checked):
            first, other = told.setdefault(sample, (row, label))
            if other != label:
                who = f"Row {row} is" if first == row else f"Rows {first} and {row} are of one sample, which is"
                raise InputError(f"{who} given two labels at once: {other!r} and {label!r}.")
        return {sample: label for sample, (_, label) in told.items()}

    def _merged_amounts(self, positions: Ints, codes: list[int], amounts: Any) -> dict[int, Floats]:
        if self.past.analytes is None:
            raise InputError(NO_AMOUNTS)
        told: dict[int, Floats] = {}
        matrix = self.past.analytes.matrix(amounts, len(positions))
        for row, sample, values in _of_readable(positions, codes, matrix):
            others = told.get(sample, values)
            if (np.abs(others - values) > 0).any():
                raise InputError(f"The sample of row {row} is given two amounts at once: {others} and {values}.")
            told[sample] = np.fmax(others, values)
        return {sample: np.where(np.isnan(new), self.amounts.get(sample, new), new) for sample, new in told.items()}


def _of_readable[T](positions: Ints, codes: list[int], answers: Iterable[T]) -> Iterable[tuple[int, int, T]]:
    return (told for told in zip(positions.tolist(), codes, answers, strict=True) if told[1] != LEFT_OUT)


def _array(codes: Iterable[int]) -> Ints:
    return np.fromiter(codes, np.intp)
