"""The work of `cutline compare`."""

from typing import Any

from cutline.cli.options import as_keywords, open_file, read_choice
from cutline.errors import InputError, Notice
from cutline.output import check_target
from cutline.plain import to_json
from cutline.present import findings, several
from cutline.present.layouts.terminal import remark, show
from cutline.present.rivals import named_warnings
from cutline.results.comparison import compare_models, compare_points
from cutline.results.point import choose, matched
from cutline.results.several import accuracy_rows, choose_each, compare_all, names_of

Given = dict[str, Any]


def compare_scores(
    file: str,
    other_file: str | None,
    data: Given,
    choosing: Given,
    match: str | None,
    output: str | None,
    as_json: bool,
) -> list[Notice]:
    """Print the comparison. The warnings are returned."""
    if bool(rivals := as_keywords(data).get("rivals", ())) == (other_file is not None):
        raise InputError(
            "option_needed", "Name two columns or more, each with its `score`, or one score and two files."
        )
    if "by" in data and "group" not in data and "every_group" not in choosing:
        raise InputError("conflicting_options", "Models are compared on all rows, or in one `group`. Leave out `by`.")
    if "time" in data:
        raise InputError("conflicting_options", "Models are compared over the whole period. Leave out `time`.")
    if len(rivals) > 1 or output is not None:
        if match or other_file is not None:
            raise InputError("conflicting_options", "`match` and a second file are for two models, with no `output`.")
        return _compare_several(file, data, choosing, output, as_json)
    choice = read_choice(choosing) if choosing or match else None
    if other_file is not None and (choice or "turn" in data):
        raise InputError(
            "conflicting_options", "Two files are compared by AUC. To carry a threshold over, use eval with `test`."
        )
    first = open_file(file, data)
    second = first.peers[1] if other_file is None else open_file(other_file, data, like=first)
    result = compare_models(first, second, paired=other_file is None).to_dict()
    result["models"] = [first.to_dict(), second.to_dict()]
    if choice:
        old = choose(first, choice)
        new = matched(second, old, match or "flag_rate")
        result["matched"] = {"on": match or "flag_rate", "points": [old.to_dict(), new.to_dict()]}
        result["matched"] |= compare_points(old, new).to_dict()
    print(to_json(result)) if as_json else show(findings.about_comparison(result))
    return named_warnings([first, second])


def _compare_several(file: str, data: Given, choosing: Given, output: str | None, as_json: bool) -> list[Notice]:
    has_aim = choosing.keys() & {"threshold", "best", "cost_fp", "cost_fn", "cost_tp"}
    choice = read_choice(choosing if has_aim else choosing | {"best": "youden"})
    if output is not None:
        several.is_markdown(check_target(output, [file]))
    peers = open_file(file, data).peers
    models = dict(zip(names_of(peers), peers, strict=True))
    points, tests = choose_each(models, choice), compare_all(models, True, 0.95)
    if output is not None:
        several.write_accuracy(points, 0.95, output, several.about_pairs(tests))
        remark("Saved", output)
    if as_json:
        told = {"models": [model.to_dict() for model in peers], "accuracy": accuracy_rows(points, 0.95)}
        print(to_json(tests.to_dict() | told))
    else:
        show([*several.about_accuracy(points, 0.95, upright=True), several.about_pairs(tests)])
    return named_warnings(peers)
