"""One instrument's history in one SQLite file, and the workflow over it."""

from driftnose.project.analysis.batch import Analysis, Proposal
from driftnose.project.analysis.history import BatchHistory
from driftnose.project.analysis.reference import ReferenceCheck
from driftnose.project.intake.measurements import read_measurements
from driftnose.project.labelling.matching import UnknownLabelError
from driftnose.project.labelling.worksheet import worksheet_columns
from driftnose.project.project import Project
from driftnose.project.results.messages import Result, Step
from driftnose.project.results.status import Drift, Status
from driftnose.project.results.steps import Added, Change, Predictions, Question, Questions, Removed, Standards, Told
from driftnose.project.storage.database import FORMAT_VERSION, ProjectError
from driftnose.project.storage.ledger import Action, Ledger
from driftnose.project.storage.records import Batch, Event, Input, Rows, Settings, Unreadable

__all__ = [
    "FORMAT_VERSION",
    "Action",
    "Added",
    "Analysis",
    "Batch",
    "BatchHistory",
    "Change",
    "Drift",
    "Event",
    "Input",
    "Ledger",
    "Predictions",
    "Project",
    "ProjectError",
    "Proposal",
    "Question",
    "Questions",
    "ReferenceCheck",
    "Removed",
    "Result",
    "Rows",
    "Settings",
    "Standards",
    "Status",
    "Step",
    "Told",
    "UnknownLabelError",
    "Unreadable",
    "read_measurements",
    "worksheet_columns",
]
