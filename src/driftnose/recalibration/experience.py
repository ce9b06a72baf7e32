"""All that a recalibration starts from."""

import io
import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from driftnose.checks import Columns, Label, check_class_count, check_labels, own
from driftnose.methods.default import Memory


@dataclass(frozen=True)
class Experience:
    """The reference, or what earlier batches have made of it. Its size does not grow with the instrument's age.

    It is derived data, which can be rebuilt from the rows and answers. A cache of its bytes is valid for one
    ``REVISION`` only.
    """

    REVISION = 4

    columns: Columns
    classes: tuple[Label, ...]
    memory: Memory

    @classmethod
    def of_reference(cls, X: Any, y: Any) -> Experience:
        """Check a reference and its labels."""
        columns, values = Columns.of_reference(X)
        classes, codes = np.unique(check_labels(y, np.arange(len(values))), return_inverse=True)
        check_class_count(len(classes))
        codes.flags.writeable = False
        return cls(columns, tuple(classes.tolist()), Memory.of_reference(own(values), codes))

    def to_bytes(self) -> bytes:
        """Plain arrays and JSON, never a pickle."""
        buffer = io.BytesIO()
        np.savez(buffer, names=json.dumps([self.columns.names, self.classes]), **asdict(self.memory))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Experience:
        """The inverse of ``to_bytes``."""
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        names, classes = json.loads(arrays.pop("names").item())
        return cls(Columns(arrays["X"].shape[1], names and tuple(names)), tuple(classes), Memory(**arrays))
