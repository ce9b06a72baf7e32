"""A project to try the plots and the page on."""

from pathlib import Path

from driftnose.datasets import write_example
from driftnose.project import Project
from driftnose.writing.files import StrPath


def example_project(folder: StrPath, *, amounts: bool = False) -> Project:
    """Write the files of ``datasets.write_example``, and start ``example.db`` from them, with the batch march."""
    write_example(folder, amounts=amounts)
    paths = Path(folder, "example.db"), Path(folder, "reference.csv")
    if amounts:
        project = Project.create(*paths, "gas", "id", group="sample", amounts=["ppm"], ambient=["humidity"])
    else:
        project = Project.create(*paths, "gas", "sample")
    project.add(Path(folder, "march.csv"))
    return project
