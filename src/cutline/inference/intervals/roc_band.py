"""A confidence band for the ROC curve: at each false positive rate, an interval for recall.

Each threshold has an interval for recall and one for the false positive rate, and the classes are independent, so the
two span an ellipse. The band is what these ellipses sweep. Where the curve has slope s, that is √(Δrecall² + s²·Δfpr²)
on each side, as by the delta method, but no slope has to be estimated and the intervals stay right near 0 and 1.
"""

import numpy as np

from cutline.engine.axis import Array
from cutline.inference.matrices import Sweep

ANGLES = np.linspace(0, np.pi / 2, 13)


def roc_band(outline: Sweep, rates: Array, level: float) -> tuple[Array, Array]:
    """The least and the most recall at each of these false positive rates."""
    fpr, recall = (outline.metric(name)[::-1] for name in ("fpr", "recall"))
    fprs, recalls = (outline.interval(name, level) for name in ("fpr", "recall"))

    def shifted(far_fpr: Array, far_recall: Array) -> Array:
        """The curve, pushed out to each point on one quarter of its ellipses."""
        xs = np.maximum.accumulate(fpr + np.cos(ANGLES)[:, None] * (far_fpr[::-1] - fpr), axis=1)
        ys = recall + np.sin(ANGLES)[:, None] * (far_recall[::-1] - recall)
        return np.array([np.interp(rates, x, y, left=0, right=1) for x, y in zip(xs, ys, strict=True)])

    return shifted(fprs.high, recalls.low).min(axis=0), shifted(fprs.low, recalls.high).max(axis=0)
