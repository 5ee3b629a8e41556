"""The sections that tell a comparison of two models."""

from typing import Any

from cutline.present.blocks import Grid, Section, section
from cutline.present.numbers import AREA_TITLES, count, figure, in_a_sentence, p_value, percent, plain, span, title
from cutline.present.sections import tables
from cutline.present.sections.decision import about_data


def about_comparison(result: dict[str, Any]) -> list[Section]:
    models, paired = result["models"], result["paired"]
    names = [model["columns"]["score"] if paired else model["source"] for model in models]
    data = [models[0] | {"columns": models[0]["columns"] | {"score": None}}] if paired else models
    rows = [
        [name + " (low is positive)" * m["lower_is_positive"]]
        + [text for area in AREA_TITLES for text in (figure(area, m[area]), span(area, m["intervals"][area]))]
        for name, m in zip(names, models, strict=True)
    ]
    ends = " to ".join(plain(result["interval"][end], 4) for end in ("low", "high"))
    test = f"95% interval {ends}, {p_value(result['p_value'])} (DeLong, {'paired' if paired else 'unpaired'})."
    difference = f'"{names[0]}" minus "{names[1]}"'
    sections = [
        *map(about_data, data),
        section("areas", None, Grid(("", "AUC", "95% interval", "Average precision", "95% interval"), rows)),
        section(
            "decision",
            f"AUC of {difference}: {plain(result['auc_difference'], 4)}",
            f"{test} {_reading(result, names)}",
        ),
    ]
    if not (matched := result.get("matched")):
        return sections
    points = tables.side_by_side(dict(zip(names, matched["points"], strict=True)), models[0])
    swaps = [
        [kind.title(), *(count(matched["swaps"][f"{kind}_only_{which}"]) for which in ("first", "second"))]
        for kind in ("positives", "negatives")
    ]
    tests = [
        [title(name), percent(gap["difference"]), span(name, gap["interval"]), p_value(gap["p_value"])]
        for name in ("recall", "specificity", "accuracy")
        for gap in [matched[name]]
    ]
    return [
        *sections,
        section("matched", f'"{names[1]}" matched to "{names[0]}" on {in_a_sentence(matched["on"])}', points),
        section("swaps", "Rows that swap", Grid(("Flagged only by", *names), swaps)),
        section("differences", difference, Grid(("", "Difference", "95% interval", "McNemar"), tests)),
    ]


def _reading(result: dict[str, Any], names: list[str]) -> str:
    if result["p_value"] != result["p_value"]:
        return "The test needs at least two rows of each class."
    if result["p_value"] >= 0.05:
        return "Chance alone could explain the difference."
    return f'"{names[result["auc_difference"] < 0]}" ranks cases better.'
