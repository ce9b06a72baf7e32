"""Every device's results, as one table."""

from typing import Any

from driftnose.errors import InputError
from driftnose.fleet.device_tables import joined
from driftnose.fleet.results import FleetResult
from driftnose.fleet.running import Runner
from driftnose.messages import count, listing
from driftnose.project import Predictions, Project
from driftnose.project.intake.measurements import Source
from driftnose.writing.files import StrPath
from driftnose.writing.sheets import write_sheet


def predict(
    runner: Runner,
    later: Source | None,
    batch: str | None,
    device: str | None,
    id: str | None,
    output: StrPath | None,
    force: bool,
    **options: Any,
) -> FleetResult[Predictions]:
    """Nothing is recorded as issued unless it has been written."""
    parts, remarks = {}, []
    names = runner.measured(batch) if later is None else runner.having(batch)
    if later is not None:
        split, id = runner.split(later, device, id)
        parts, remarks, names = split.parts, split.remarks, [name for name in names if name in split.parts]
        for name in parts.keys() - runner.folder.paths:
            runner.errors[name] = InputError(f"{parts[name].place}: there is no such device.")

    def step(name: str, project: Project) -> Predictions:
        return project.predict(parts.get(name), batch, id=id, **options)

    def write(results: dict[str, Predictions]) -> None:
        if output:
            write_sheet(output, joined({name: result.table for name, result in results.items()}), force=force)

    if options.get("record"):
        results = runner.each_written(names, step, write)
    else:
        write(results := runner.each(names, step))
    lines = count(sum(len(result.table) for result in results.values()), "result")
    summary = f"{lines} from {count(len(results), 'device')}."
    if outdated := [name for name, result in results.items() if result.outdated]:
        summary += f" The rows of {listing(outdated)} are unlike their batches, so their results may be wrong."
    return FleetResult(results, runner.errors, tuple(remarks), summary=summary)
