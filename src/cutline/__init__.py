"""Choose a binary classifier's decision threshold, and see whether it will hold."""

from cutline.api.evaluation import Evaluation
from cutline.api.opening import evaluate
from cutline.api.training import best_value
from cutline.errors import Infeasible, InputError
from cutline.inference.intervals import Interval
from cutline.inference.validation import Validation
from cutline.policy.choice import Choice
from cutline.policy.costs import Cost
from cutline.policy.decision import Decision, load
from cutline.results.calibration import Calibration
from cutline.results.check import Check, check
from cutline.results.comparison import Comparison, PointComparison, compare
from cutline.results.point import OperatingPoint
from cutline.results.simulation import simulate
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
    "best_value",
    "check",
    "compare",
    "evaluate",
    "load",
    "simulate",
]
