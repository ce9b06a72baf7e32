"""Pictures of a project: plots that show in a notebook, and a report to keep."""

from driftnose.report.accuracy import plot_accuracy, plot_life
from driftnose.report.amounts import plot_amounts
from driftnose.report.document import render_report, write_report
from driftnose.report.map import plot_map, plot_recalibration
from driftnose.report.sensors import plot_drift
from driftnose.report.svg import Plot

__all__ = [
    "Plot",
    "plot_accuracy",
    "plot_amounts",
    "plot_drift",
    "plot_life",
    "plot_map",
    "plot_recalibration",
    "render_report",
    "write_report",
]
