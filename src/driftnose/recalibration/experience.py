"""All that a recalibration starts from."""

import io
import json
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from driftnose.checks import (
    Columns,
    Label,
    as_sequence,
    check_class_count,
    check_groups,
    check_labels,
    check_one_label_each,
    own,
)
from driftnose.errors import InputError
from driftnose.methods.ambient import Compensation
from driftnose.methods.memory import CAPACITY, Memory
from driftnose.methods.ordering import shuffled_rows
from driftnose.methods.samples import Samples
from driftnose.recalibration.analytes import Analytes

if TYPE_CHECKING:
    from driftnose.methods.amounts import AmountMemory


@dataclass(frozen=True)
class Experience:
    """The reference, or what earlier batches have made of it. Its size does not grow with the instrument's age.

    It is derived data, which can be rebuilt from the rows and answers. Its bytes are valid for one version of the
    code only.

    Attributes
    ----------
    classes : tuple
        The label of each class code. Without classes it is empty, and every row has the code 0.
    memory : Memory
        The sensors' readings after ``compensation``, with their classes.
    analytes, amounts : Analytes and AmountMemory, or None without amounts
    """

    columns: Columns
    classes: tuple[Label, ...]
    memory: Memory
    compensation: Compensation
    analytes: Analytes | None = None
    amounts: AmountMemory | None = None

    @classmethod
    def of_reference(cls, X: Any, y: Any, *, groups: Any = None, amounts: Any = None, ambient: Any = ()) -> Experience:
        """Check a reference with its labels, its amounts or both. The arguments are those of ``Recalibration``."""
        columns, values = Columns.of_reference(X)
        if y is None and amounts is None:
            raise InputError("The reference needs labels or amounts, but both are None.")
        classes, codes = np.array([]), np.zeros(len(values), np.intp)
        if y is not None:
            classes, codes = np.unique(check_labels(y, np.arange(len(values))), return_inverse=True)
        check_class_count(len(classes))
        codes.flags.writeable = False
        groups = as_sequence(groups)
        samples = Samples(len(values), check_groups(groups, len(values), "reference_groups"))
        if samples.groups is not None:
            check_one_label_each(samples.groups, codes, classes, groups)
        values, is_ambient = own(values), columns.ambient(ambient)
        some = shuffled_rows(values, 0, CAPACITY) if is_ambient.any() else np.arange(1)
        compensation = Compensation.fit(values[some], codes[some], samples.of(some), is_ambient)
        past = columns, tuple(classes.tolist()), Memory.of_reference(compensation(values), codes, samples), compensation
        if amounts is None:
            return cls(*past)
        from driftnose.methods.amounts import AmountMemory

        analytes, matrix = Analytes.of_reference(amounts, len(values))
        return cls(*past, analytes, AmountMemory.of_reference(values, codes, matrix, samples.codes, is_ambient))

    def to_bytes(self) -> bytes:
        """Plain arrays and JSON, never a pickle."""
        buffer, names = io.BytesIO(), [self.columns.names, self.classes, self.analytes and asdict(self.analytes)]
        parts: dict[str, Any] = {"memory": self.memory, "compensation": self.compensation, "amounts": self.amounts}
        arrays = {
            f"{part}.{name}": array for part, held in parts.items() if held for name, array in asdict(held).items()
        }
        np.savez(buffer, names=json.dumps(names), **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Experience:
        """The inverse of ``to_bytes``."""
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        names, classes, analytes = json.loads(arrays.pop("names").item())

        def part(prefix: str) -> dict[str, Any]:
            return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

        if analytes:
            from driftnose.methods.amounts import AmountMemory
        compensation = Compensation(**part("compensation."))
        return cls(
            Columns(len(compensation.ambient), names and tuple(names)),
            tuple(classes),
            Memory(**part("memory.")),
            compensation,
            analytes and Analytes(tuple(analytes["names"]), analytes["vector"]),
            analytes and AmountMemory(**part("amounts.")),
        )
