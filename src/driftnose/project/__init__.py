"""One instrument's history in one SQLite file, and the workflow over it."""

from driftnose.project.analysis.batch import Analysis, Proposal
from driftnose.project.analysis.history import BatchHistory
from driftnose.project.analysis.learning import Point
from driftnose.project.analysis.snapshot import Snapshot
from driftnose.project.intake.measurements import read_measurements
from driftnose.project.labelling.guards import ConflictError
from driftnose.project.labelling.matching import UnknownLabelError
from driftnose.project.labelling.worksheet import standards_columns, worksheet_columns
from driftnose.project.project import Project
from driftnose.project.results.answers import Change, Told
from driftnose.project.results.audits import AuditEnded, AuditScore
from driftnose.project.results.intake import Added, Removed
from driftnose.project.results.messages import Result, Step, accuracy_text, amount_text, time_text
from driftnose.project.results.predictions import Predictions
from driftnose.project.results.questions import Question, Questions, Standard, Standards
from driftnose.project.results.record import Alike, Explanation, Issued, Sample, Stage
from driftnose.project.results.reference import ReferenceCheck
from driftnose.project.results.status import AmountStatus, Status
from driftnose.project.storage.database import FORMAT_VERSION, ProjectError
from driftnose.project.storage.issued import Issue
from driftnose.project.storage.ledger import Action, Answer, Ledger
from driftnose.project.storage.records import Batch, Event, Input, Rows, Settings, Unreadable

__all__ = [
    "FORMAT_VERSION",
    "Action",
    "Added",
    "Alike",
    "AmountStatus",
    "Analysis",
    "Answer",
    "AuditEnded",
    "AuditScore",
    "Batch",
    "BatchHistory",
    "Change",
    "ConflictError",
    "Event",
    "Explanation",
    "Input",
    "Issue",
    "Issued",
    "Ledger",
    "Point",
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
    "Sample",
    "Settings",
    "Snapshot",
    "Stage",
    "Standard",
    "Standards",
    "Status",
    "Step",
    "Told",
    "UnknownLabelError",
    "Unreadable",
    "accuracy_text",
    "amount_text",
    "read_measurements",
    "standards_columns",
    "time_text",
    "worksheet_columns",
]
