"""The report: one HTML file that needs nothing else."""

from datetime import UTC, datetime

from driftnose.project import Project, ProjectError
from driftnose.project.storage.cache import program_version
from driftnose.report.accuracy import plot_accuracy, plot_life
from driftnose.report.amounts import plot_amounts
from driftnose.report.map import plot_map
from driftnose.report.palette import make_palette, project_palette
from driftnose.report.record import record
from driftnose.report.results import BatchResults
from driftnose.report.sensors import plot_drift
from driftnose.report.templating import templates
from driftnose.writing.files import StrPath, replacing

ATTEMPTS = 3

templates.globals.update(
    plot_accuracy=plot_accuracy,
    plot_drift=plot_drift,
    plot_map=plot_map,
    plot_amounts=plot_amounts,
    plot_life=plot_life,
    palette_of=make_palette,
    results_of=BatchResults.of,
    record_of=record,
    program_version=program_version,
)


def render_report(project: Project, batch: str | None = None) -> str:
    """The report on a batch, by default the newest, as HTML. Without any batch it is about the reference.

    It shows one state of the project: if another program changes that meanwhile, it is made again.

    Examples
    --------
    >>> from driftnose.report.example import example_project
    >>> project = example_project(getfixture("tmp_path"))
    >>> "Batch march has drifted" in render_report(project)
    True
    """
    for _ in range(ATTEMPTS):
        revision = project.revision
        html = templates.get_template("report.html").render(
            project=project,
            status=project.status(batch),
            palette=project_palette(project),
            revision=revision,
            now=datetime.now(UTC).isoformat(),
        )
        if project.revision == revision:
            return html
    raise ProjectError(f"{project.path} kept changing while the report was made. Try again when it is at rest.")


def write_report(project: Project, path: StrPath, batch: str | None = None, *, force: bool = False) -> None:
    """Write ``render_report`` as an ``.html`` file. Unless ``force``, it replaces only driftnose's unchanged output."""
    with replacing(path, force=force, suffixes=(".html", ".htm")) as draft:
        draft.write_text(render_report(project, batch), encoding="utf-8")
