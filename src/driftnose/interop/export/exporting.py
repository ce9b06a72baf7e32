"""Exports of a recalibration or of a project."""

from dataclasses import dataclass, field
from pathlib import Path

from driftnose.errors import InputError, import_extra
from driftnose.interop.export.agreement import Agreement
from driftnose.interop.export.distillation import distil
from driftnose.interop.export.header import Header
from driftnose.interop.export.onnx import write_onnx
from driftnose.messages import listing
from driftnose.project import Project
from driftnose.project.analysis.snapshot import Snapshot
from driftnose.project.results.messages import Result
from driftnose.project.storage.records import Settings
from driftnose.readers.acquisition import FEATURE_VERSION, Acquisition
from driftnose.recalibration import Recalibration
from driftnose.writing.files import StrPath, check_output, replacing

EXPORT_SUFFIXES = (".h", ".onnx")


@dataclass(frozen=True)
class Export(Result):
    """A model as a file's ``content``, and what a user should know of it.

    Attributes
    ----------
    flash, ram : int or None
        The bytes that a header needs on a Cortex-M4. None for ONNX.
    remarks : tuple of str
        How accurate the full model is, and what should be done before relying on it.
    """

    name: str
    content: bytes = field(repr=False)
    model_id: str
    flash: int | None
    ram: int | None
    agreement: Agreement
    remarks: tuple[str, ...]

    @property
    def verdict(self) -> str:
        if self.flash is None or self.ram is None:
            return f"Wrote model {self.model_id} to {self.name} ({_kilobytes(len(self.content))})."
        needs = f"about {_kilobytes(self.flash)} of flash and {_kilobytes(self.ram)} of RAM"
        return f"Wrote model {self.model_id} to {self.name}. It needs {needs}."

    @property
    def findings(self) -> list[str]:
        return [str(self.agreement), *self.remarks]


def to_onnx(run: Recalibration) -> bytes:
    """The model as it stands, in standard ONNX operators. A model that does not agree with ``run`` is refused.

    The one input, ``readings``, is a float32 matrix of raw rows. The outputs are ``label`` and ``probabilities`` (in
    the order of ``run.classes_``), ``unfamiliar``, and with amounts ``amounts``, ``low``, ``high`` and ``outside``.

    Examples
    --------
    >>> from onnxruntime import InferenceSession
    >>> from driftnose.datasets import Simulator
    >>> old, new = Simulator().measure(300), Simulator().measure(300, age=6)
    >>> run = Recalibration(old.X, old.y, new.X)
    >>> device = InferenceSession(to_onnx(run))
    >>> label, probabilities, unfamiliar = device.run(None, {"readings": new.X[:5].astype("float32")})
    >>> bool((label == run.predict(new.X[:5])).all())
    True
    """
    return _export(run, "nose.onnx").content


def to_header(run: Recalibration, name: str = "nose") -> str:
    """The model as it stands, as a C header whose names start with ``name``.

    Examples
    --------
    >>> run = Recalibration([[1, 5], [2, 6], [9, 1], [8, 2]], ["air", "air", "tea", "tea"], [[2, 5], [9, 2]])
    >>> "nose_result nose_predict(const float readings[NOSE_FEATURES])" in to_header(run)
    True
    """
    return _export(run, f"{name}.h").content.decode()


def export_model(project: Project, name: str, batch: str | None = None) -> Export:
    """A batch's model, in memory. A file ``name`` such as ``nose.h`` gives the format and the prefix of the C names."""
    return export_snapshot(project.model(batch), name)


def export_snapshot(model: Snapshot, name: str) -> Export:
    """What `export_model` gives, for a model that is at hand."""
    said = any(model.summary in warning for warning in model.warnings)
    return _export(model.run, name, model.warnings if said else (model.summary, *model.warnings), model.settings)


def write_export(project: Project, path: StrPath, batch: str | None = None, *, force: bool = False) -> Export:
    """Write what `export_model` gives. ``force`` replaces a file that is not driftnose's own unchanged output."""
    check_output(path, [project.path], force=force, suffixes=EXPORT_SUFFIXES)
    export = export_model(project, str(path), batch)
    with replacing(path, [project.path], force=force) as draft:
        draft.write_bytes(export.content)
    return export


def _export(run: Recalibration, name: str, remarks: tuple[str, ...] = (), settings: Settings | None = None) -> Export:
    if not isinstance(run, Recalibration):
        raise InputError(f"An export takes the Recalibration itself, not a {type(run).__name__}.")
    suffix = Path(name).suffix.lower()
    if suffix not in EXPORT_SUFFIXES:
        raise InputError(f"Cannot export to {name}: its name must end in {listing(EXPORT_SUFFIXES, word='or')}.")
    if suffix == ".onnx":
        import_extra("onnx", "onnx")
    model, agreement = distil(run, run.model_id or "")
    if suffix == ".onnx":
        return Export(name, write_onnx(model), model.id, None, None, agreement, remarks)
    acquisition = settings.acquisition if settings else Acquisition()
    header = Header(model, Path(name).stem, acquisition.version or FEATURE_VERSION)
    units = zip(settings.amounts, settings.units, strict=True) if settings else ()
    notes = [f"Measure as the reference was measured: {acquisition}."] * bool(str(acquisition))
    notes += [f"Amounts of {analyte} are in {unit}." for analyte, unit in units if unit]
    content = header.text([*notes, str(agreement), *remarks]).encode()
    return Export(name, content, model.id, header.flash, header.ram, agreement, remarks)


def _kilobytes(size: int) -> str:
    return f"{-(-size // 100) / 10:,.1f} kB"
