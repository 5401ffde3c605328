"""Measuring a fitter against labels."""

from pdmcore._base.boxes import bounding_boxes as bounding_box
from pdmcore.evaluation.boxes import start_boxes
from pdmcore.evaluation.fits import NoBoxFits
from pdmcore.evaluation.report import Report
from pdmcore.evaluation.statistics import Statistics
from pdmcore.evaluation.trials import cross_validate, evaluate

__all__ = [
    "NoBoxFits",
    "Report",
    "Statistics",
    "bounding_box",
    "cross_validate",
    "evaluate",
    "start_boxes",
]
