"""How the rows were sampled, and what else the figures take for granted, in plain words."""

from cutline.data.units import BUNDLES, COUNTED
from cutline.policy.population import NEED_NO_LABELS
from cutline.present.summary import Summary
from cutline.wording import counted

NOT_TRAINED = (
    "They also assume that the model was not trained or tuned on these rows, and that new cases will be like them. "
    "cutline cannot check any of this."
)
DAILY_AVERAGE = "A limit on alerts or on the flag rate is an average over days: a single day can exceed it."


def unit_count(summary: Summary) -> str:
    """Such as '300 units of "patient_id"'. The count is that of all groups."""
    count, column = summary["units"]["count"], summary["units"]["column"]
    words = "about " * (count > COUNTED) + counted(count, "unit") + (f' of "{column}"' if column else "")
    return words if summary["group"] is None else f"{words} in all groups"


def units(summary: Summary) -> str | None:
    if not summary["units"]:
        return None
    return f"The rows come from {unit_count(summary)}, and the intervals allow for a unit's rows being alike."


def counts(summary: Summary) -> str | None:
    return "A row with a count is taken as that many rows, in every figure." if summary["counted"] else None


def labels(summary: Summary) -> str | None:
    if not (unlabelled := summary["unlabelled"]):
        return None
    return f"{counted(unlabelled, 'more row')} had no label. Labelled rows stand for those with like scores."


def assumptions(summary: Summary) -> list[str | None]:
    if summary["units"]:
        drawn = (
            f"The rows come from {unit_count(summary)}. The figures assume that units are independent, while a unit's "
        )
        drawn += "rows may be alike"
    else:
        drawn = "The figures assume that the rows are independent, with no two from the same patient or customer"
    if summary["unlabelled"]:
        drawn += ", and that a row's chance of having a label depended on its score and on nothing else."
    elif summary["weighted"]:
        drawn += ", and that each row's weight is the number of cases that it stands for."
    else:
        drawn += f", and that they were sampled at random{' within each class' * bool(summary['prevalence'])}."
    has_limit = any(verdict["metric"] in NEED_NO_LABELS for verdict in summary["constraints"])
    return [counts(summary), labels(summary), f"{drawn} {NOT_TRAINED}", DAILY_AVERAGE if has_limit else None]


def methods(summary: Summary) -> list[str]:
    parts = []
    if summary["unlabelled"]:
        parts.append(
            f"A further {summary['unlabelled']:,} had no label, so the labelled ones were weighted by the inverse of "
            "the share that was labelled in their stratum of the score."
        )
    if summary["columns"]["weights"] or (summary["weighted"] and not summary["unlabelled"]):
        parts.append("Observations were weighted by their sampling weights.")
    if summary["units"]:
        bundled = f", dealt into {BUNDLES:,} random groups" * (summary["units"]["count"] > BUNDLES)
        parts.append(
            f"The observations came from {unit_count(summary)}{bundled}. Every interval and test was taken at the "
            "effective sample size from the variance between units, with Student's t and an allowance for one unseen "
            "unit."
        )
    if summary["prevalence"]:
        parts.append(f"Negatives were reweighted to a prevalence of {100 * summary['prevalence']:g}%.")
    return parts
