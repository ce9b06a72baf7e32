"""Many devices: a folder of projects that share one factory reference, one worksheet and one label budget."""

from driftnose.fleet.budget import share_budget
from driftnose.fleet.fleet import Fleet
from driftnose.fleet.results import FleetAdded, FleetQuestions, FleetResult, FleetTold
from driftnose.fleet.status import FleetStatus

__all__ = [
    "Fleet",
    "FleetAdded",
    "FleetQuestions",
    "FleetResult",
    "FleetStatus",
    "FleetTold",
    "share_budget",
]
