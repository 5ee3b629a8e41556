"""The names that `import cutline` offers."""

from cutline.api.evaluation import Evaluation
from cutline.api.functions import check, compare, evaluate, evaluate_labels, rows_to_label
from cutline.api.point import OperatingPoint
from cutline.api.rules import Band, Each, Labels, Overall
from cutline.api.several import AccuracyTable, accuracy_table, plot
from cutline.api.training import auc, best_value
from cutline.api.windows import Windows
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
from cutline.results.comparing.pairs import Comparison, Difference, PointComparison, Swaps
from cutline.results.comparing.several import Comparisons, Pair
from cutline.results.simulation import simulate
from cutline.results.time.timeline import Window
from cutline.version import __version__

__all__ = [
    "AccuracyTable",
    "Band",
    "Bin",
    "Calibration",
    "Check",
    "Comparison",
    "Comparisons",
    "Cost",
    "Counts",
    "Decision",
    "Difference",
    "Each",
    "Evaluation",
    "GroupMatrices",
    "Infeasible",
    "InputError",
    "Interval",
    "Labels",
    "Notice",
    "OperatingPoint",
    "Origin",
    "Overall",
    "Pair",
    "PointComparison",
    "Range",
    "Swaps",
    "Validation",
    "Verdict",
    "Window",
    "Windows",
    "__version__",
    "accuracy_table",
    "auc",
    "best_value",
    "check",
    "compare",
    "evaluate",
    "evaluate_labels",
    "load",
    "plot",
    "rows_to_label",
    "simulate",
]
