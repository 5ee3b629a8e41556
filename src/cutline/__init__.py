"""Choose a binary classifier's decision threshold, and see whether it will hold."""

from cutline.analysis.calibration import Calibration
from cutline.analysis.checking import Check, check
from cutline.analysis.choice import Choice
from cutline.analysis.comparison import Comparison, PointComparison, compare
from cutline.analysis.costs import Cost
from cutline.analysis.decision import Decision, load
from cutline.analysis.evaluation import Evaluation
from cutline.analysis.intervals import Interval
from cutline.analysis.opening import evaluate
from cutline.analysis.point import OperatingPoint
from cutline.analysis.simulation import simulate
from cutline.analysis.validation import Validation
from cutline.errors import Infeasible, InputError
from cutline.version import __version__

__all__ = [
    "Calibration",
    "Check",
    "Choice",
    "Comparison",
    "Cost",
    "Decision",
    "Evaluation",
    "Infeasible",
    "InputError",
    "Interval",
    "OperatingPoint",
    "PointComparison",
    "Validation",
    "__version__",
    "check",
    "compare",
    "evaluate",
    "load",
    "simulate",
]
