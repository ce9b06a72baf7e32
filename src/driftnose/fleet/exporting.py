"""Every device's model, written into one folder."""

from functools import partial
from pathlib import Path

from driftnose.errors import InputError, Remedy
from driftnose.fleet.results import FleetResult, gathered
from driftnose.fleet.running import Runner
from driftnose.interop.export import Export, export_snapshot
from driftnose.messages import count, percent
from driftnose.project import Analysis
from driftnose.writing.files import replacing_folder

SUFFIXES = {"onnx": ".onnx", "c": ".h", "h": ".h"}
_FORMAT = Remedy("format", "Choose the format", ("onnx", "c"))


def export(runner: Runner, folder: Path, batch: str | None, format: str, force: bool) -> FleetResult[str]:
    """The path of each model that was written. A device whose model is refused keeps the file that it had."""
    if format not in SUFFIXES:
        raise InputError(f"There is no format {format!r}.", _FORMAT)
    if folder.suffix.lower() in (*SUFFIXES.values(), ".tflite") and not folder.is_dir():
        raise InputError(f"{folder} is the name of a file, and the models need a folder.", _FORMAT)
    files = {name: runner.folder.paths[name].stem + SUFFIXES[format] for name in runner.having(batch)}
    exports, warnings = dict[str, Export](), list[tuple[str, str]]()
    with replacing_folder(folder, force=force) as draft:
        for name, (model, cautions) in runner.compute(
            batch, {name: partial(_export, file) for name, file in files.items()}
        ):
            (draft / files[name]).write_bytes(model.content)
            exports[name] = model
            warnings += [(name, caution) for caution in cautions]
    exports, summary = dict(sorted(exports.items())), f"Wrote {count(len(exports), 'model')} to {folder}."
    if sizes := [(model.flash, model.ram) for model in exports.values() if model.flash and model.ram]:
        flash, ram = map(max, zip(*sizes, strict=True))
        summary += f" The largest needs about {flash:,} bytes of flash and {ram:,} of RAM."
    if shares := [model.agreement.labels for model in exports.values() if model.agreement.labels is not None]:
        summary += f" Each gives the labels of predict on at least {percent(min(shares))} of the rows tried."
    notes = gathered(sorted(warnings))
    return FleetResult({name: str(folder / files[name]) for name in exports}, runner.errors, (*notes,), summary=summary)


def _export(file: str, analysis: Analysis) -> tuple[Export, tuple[str, ...]]:
    model = analysis.model()
    return export_snapshot(model, file), model.warnings
