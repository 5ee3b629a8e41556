"""Choose a binary classifier's decision threshold, and see whether it will hold."""

from cutline.api.evaluation import Evaluation
from cutline.api.functions import check, compare, evaluate, rows_to_label
from cutline.api.point import OperatingPoint
from cutline.api.training import best_value
from cutline.data.rows import Origin
from cutline.engine.blocks import Counts
from cutline.errors import Infeasible, InputError, Notice
from cutline.inference.choosing.verdicts import Verdict
from cutline.inference.groups import GroupMatrices
from cutline.inference.intervals.rates import Interval
from cutline.inference.resampling.validation import Validation
from cutline.policy.costs import Cost
from cutline.policy.decision import Decision, load
from cutline.policy.ranges import Range
from cutline.results.calibration import Bin, Calibration
from cutline.results.checking.verdict import Check
from cutline.results.comparison import Comparison, Difference, PointComparison, Swaps
from cutline.results.simulation import simulate
from cutline.version import __version__

__all__ = [
    "Bin",
    "Calibration",
    "Check",
    "Comparison",
    "Cost",
    "Counts",
    "Decision",
    "Difference",
    "Evaluation",
    "GroupMatrices",
    "Infeasible",
    "InputError",
    "Interval",
    "Notice",
    "OperatingPoint",
    "Origin",
    "PointComparison",
    "Range",
    "Swaps",
    "Validation",
    "Verdict",
    "__version__",
    "best_value",
    "check",
    "compare",
    "evaluate",
    "load",
    "rows_to_label",
    "simulate",
]
