"""The sections that tell a threshold for each group or label."""

from typing import Any

from cutline.engine.metrics import CELLS, find_metric
from cutline.errors import Notice
from cutline.present.blocks import Grid, Section, Text, section
from cutline.present.numbers import count, figure, span, title
from cutline.present.scale import day_factor, scale_of
from cutline.present.sections.decision import about_data
from cutline.present.sentences import aims, chosen, reading, sampling
from cutline.present.sentences.methods import interval_methods
from cutline.present.sentences.outlook import not_validated
from cutline.present.summary import Summary
from cutline.results.cautions import ABOUT_CONSTRAINTS, merged
from cutline.results.point import Point
from cutline.results.rules.each import Each
from cutline.results.rules.held_out import FOLDS
from cutline.results.rules.recording import first_model
from cutline.version import __version__
from cutline.wording import counted, listing, quote

SHOWN_METRICS = 3
MORE = "The JSON and the decision file have {:,} more."


def summarise_each(each: Each, validate: bool | None = None, most: int | None = None) -> Summary:
    """`validate` asks what to expect on new data: by default, if that is quick. `most` parts are listed."""
    names, shared = each.metric_names, each.shared
    outlook = each.expected if (not each.obstacle_to_validation if validate is None else validate) else {}
    own = {
        "total": len(each.models),
        "listed": most,
        "parts": [_part(name, each.points[name], names) for name in each.worst_first()[:most]],
        "shared": shared and each.at_shared and each.at_shared.to_dict(names) | {"threshold": shared.threshold_text},
        "expected": {name: pool.to_dict(names) for name, pool in outlook.items() if pool},
    }
    model = first_model(each)
    told = model.to_dict(intervals=each.key == "group") | {"each": each.to_dict() | own, "words": each.choice.words}
    told["not_validated"] = each.obstacle_to_validation if validate is None else None
    if each.key == "label":
        told["rows"] = model.rows + model.unlabelled + model.origin.dropped_missing + model.origin.dropped_other_labels
        told["left_out"] = {"missing": sum(part.origin.dropped_missing for part in each.models.values())}
    return told | {"warnings": _warnings(each, model.warnings if each.key == "group" else [])}


def _part(name: Any, point: Point, names: list[str]) -> Summary:
    return {
        "name": name,
        **{fact: getattr(point.model, fact) for fact in ("rows", "positives")},
        **{fact: getattr(point, fact) for fact in ("threshold", "threshold_text")},
        **point.counts.to_dict(),
        **{metric: point.metric(metric) for metric in names},
        **({name: point.metric(name) for name in ("cost", "savings")} if point.choice.cost else {}),
        "interval": point.interval(names[0]).to_dict(),
        "constraints": [verdict.to_dict() for verdict in point.constraints],
    }


def _warnings(each: Each, of_all: list[Notice]) -> list[Notice]:
    own = {name: point.model.warnings + point.warnings for name, point in each.points.items()}
    fresh = {
        name: [w for w in said if w not in of_all and w.code not in ABOUT_CONSTRAINTS] for name, said in own.items()
    }
    return of_all + merged(fresh)


def about_each(summary: Summary) -> list[Section]:
    each = summary["each"]
    key, choice = each["key"], each["choice"]
    verdicts = [verdict for part in each["parts"][:1] for verdict in part["constraints"]]
    unjudged = [
        Text(f"{quote(part['name'])}: {part['reason']}", "hint") for part in each["infeasible"][: each["listed"]]
    ]
    if more := len(each["infeasible"]) - len(unjudged):
        unjudged.append(Text(MORE.format(more), "hint"))
    together = f" The proof is for all {key}s at once." * bool(choice["guarantee"])
    capacity = f" To keep to the capacity, each {key} flags at most that share of its own cases."
    has_capacity = key == "group" and any(aims.parsed_constraint(text).is_capacity for text in choice["constraints"])
    why = f"Each gives its {key} {_aim(summary)}.{together}{capacity * has_capacity}"
    priced = choice["cost"] and f"The money assumes that {aims.prices(choice['cost'])}."
    warnings = (Text(warning, "warning") for warning in summary["warnings"])
    return [
        about_data(summary) if key == "group" else _about_labels(summary),
        section("warnings", None, *warnings),
        section("decision", rule(summary), why, priced, _otherwise(each)),
        section("classes", None, reading.classes(summary) if key == "group" else _label_classes(summary)),
        section("parts", f"The {key}s, worst first", _parts(summary)),
        section("unjudged", "No threshold of their own" if unjudged else None, *unjudged),
        section("matrix", "All together", _matrix(summary), _comparison(summary)),
        section("outlook", None, _advice(summary)),
        section("assumptions", None, *sampling.assumptions(summary | {"constraints": verdicts})),
        section("methods", "Methods", _methods(summary)),
    ]


def _aim(summary: Summary) -> str:
    return aims.aim(summary | {"choice": summary["each"]["choice"]})


def _label_classes(summary: Summary) -> str:
    return f'A case is positive for a label when that label is "{summary["positive"]}".'


def rule(summary: Summary, typeset: bool = False) -> str:
    each = summary["each"]
    side, column = "<=" if summary["lower_is_positive"] else ">=", summary["columns"]["by"]
    side = chosen.TYPESET[side] if typeset else side
    if each["key"] == "label":
        return f"Flag each label when its score is {side} its own threshold"
    return f"Flag when {chosen.score_name(summary)} {side} the threshold for its {column or 'group'}"


def _about_labels(summary: Summary) -> Section:
    each = summary["each"]
    size = f"{summary['rows']:,} rows, {counted(each['total'], 'label')}"
    lacking = (
        reading.left_out(summary) and f"{reading.left_out(summary)} A row counts once for each label that it lacks."
    )
    base_rate = summary["prevalence"] and f"Each label is rescaled to a base rate of {100 * summary['prevalence']:g}%."
    heading = f"{summary['source']}: {size}" if summary["source"] else size
    scores = f"Score columns: {listing(each['scores'])}. " * bool(each["scores"])
    read = f'{scores}Positive class: "{summary["positive"]}".'
    partly = summary["unlabelled"] and "Each label's labelled rows stand for those with like scores."
    return section("data", heading, read, lacking, partly or None, sampling.units(summary), base_rate)


def _otherwise(each: Summary) -> str | None:
    if each["key"] == "label" and not (each["infeasible"] or each["fallback"]):
        return None
    others = f"A {each['key']} with no threshold of its own, or one that was never seen,"
    return (
        f"{others} takes {each['fallback']}."
        if each["fallback"]
        else f"{others} is refused, as no fallback was chosen."
    )


def _parts(summary: Summary) -> Grid:
    each = summary["each"]
    first, *others = each["metrics"][:SHOWN_METRICS]
    others = ["cost", "savings"] if each["choice"]["cost"] else others
    rows = [
        [
            *(str(part["name"]), count(part["rows"]), count(part["positives"]), part["threshold_text"]),
            *(figure(first, part[first]), span(first, part["interval"])),
            *(figure(name, part[name]) for name in others),
            *[", ".join(verdict["status"] for verdict in part["constraints"])] * bool(part["constraints"]),
        ]
        for part in each["parts"]
    ]
    kind = summary["columns"]["by"] or "Group" if each["key"] == "group" else "Label"
    titles = [title(aims.word_for(name, summary)) + aims.scale_words(name, summary) for name in (first, *others)]
    head = [
        kind,
        "Labelled" if summary["unlabelled"] else "Rows",
        "Positives",
        "Threshold",
        titles[0],
        "95% interval",
        *titles[1:],
    ]
    more = each["total"] - len(each["infeasible"]) - len(rows)
    note = MORE.format(more) if more else None
    return Grid(head + ["Constraints"] * bool(each["choice"]["constraints"]), rows, note)


def _matrix(summary: Summary) -> Grid:
    """Labels each have all of a day's cases, and groups share them."""
    each, volume = summary["each"], summary["each"]["volume"]
    tp, fp, fn, tn = (f"{count(each['overall'][c] * day_factor(volume, each['overall']))} {c.upper()}" for c in CELLS)
    scale = scale_of(summary | {"volume": volume if each["key"] == "group" else summary["volume"]})
    summed = "Each case counts once for each label." * (each["key"] == "label")
    note = " ".join(filter(None, (scale, summed))) or None
    return Grid(("", "Flagged", "Not flagged"), [("Positive", tp, fn), ("Negative", fp, tn)], note)


def _comparison(summary: Summary) -> Grid:
    each = summary["each"]
    shared, expected = each["shared"], each["expected"]
    columns = [("Own thresholds", each["overall"]), ("On new data", expected.get("each"))]
    columns += (
        [(f"All at {shared['threshold']}", shared), ("That, on new data", expected.get("shared"))] if shared else []
    )
    columns = [(head, pool) for head, pool in columns if pool]
    rows = [
        [title(aims.word_for(name, summary)), *(figure(name, pool[name]) for _, pool in columns)]
        for name in each["metrics"]
    ]
    for name in each["metrics"][:SHOWN_METRICS]:
        if name in each["overall"]["macro"]:
            rows.append(
                [f"Macro {aims.called(name, summary)}", *(figure(name, pool["macro"][name]) for _, pool in columns)]
            )
    left_out = " Those with no threshold are left out." * bool(each["infeasible"] and not each["fallback"])
    return Grid(
        ("", *(head for head, _ in columns)), rows, f"A macro figure is the mean over the {each['key']}s.{left_out}"
    )


def _advice(summary: Summary) -> str:
    each = summary["each"]
    caveat = "A threshold for each fits more of the rows' luck than a shared one does."
    if "each" not in each["expected"]:
        return f"{caveat} That was not corrected for here.{not_validated(summary)}"
    name = each["metrics"][0]
    own, shared = (each["expected"].get(kind, {}).get(name) for kind in ("each", "shared"))
    words = f"{caveat} On new data, expect an overall {aims.called(name, summary)} of about {figure(name, own)}"
    if shared is None or shared != shared:
        return f"{words}."
    words += f", against {figure(name, shared)} with one shared threshold."
    is_no_better = (own - shared) * (1 if find_metric(name).higher_is_better else -1) <= 0
    return words + " The shared one does as well, and is simpler." * (
        is_no_better and name == each["choice"]["objective"] and not each["choice"]["constraints"]
    )


def _methods(summary: Summary) -> str:
    each = summary["each"]
    parts = [
        f"We analysed {summary['rows']:,} observations in {counted(each['total'], each['key'])} with cutline "
        f"{__version__}. Each one's threshold was chosen from its scores to give {_aim(summary)}.",
        *sampling.methods(summary),
        each["choice"]["guarantee"] and f"The error rate was split equally among the {each['key']}s.",
        *interval_methods({each["metrics"][0]: each["parts"][0]["interval"]["method"]}, summary, True),
        each["expected"]
        and f"Figures for new data come from repeating each choice under {FOLDS}-fold cross-validation or, for data "
        "that is partly labelled or not in memory, on bootstrap resamples.",
    ]
    return " ".join(filter(None, parts))
