"""Measuring a fitter against labels."""

from pdmcore.evaluation.boxes import bounding_box, start_boxes
from pdmcore.evaluation.report import Report, Statistics
from pdmcore.evaluation.trials import cross_validate, evaluate

__all__ = ["Report", "Statistics", "bounding_box", "cross_validate", "evaluate", "start_boxes"]
