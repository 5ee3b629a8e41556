"""The command that compares models."""

import click

from cutline.cli.options import (
    TIME,
    Command,
    Flags,
    as_keywords,
    choice_options,
    data_options,
    file_argument,
    json_option,
    open_file,
    read_choice,
)
from cutline.errors import InputError
from cutline.output import check_target
from cutline.plain import to_json
from cutline.present.layouts.terminal import remark, show, warn
from cutline.present.rivals import named_warnings
from cutline.present.sections import several
from cutline.present.sections.comparison import about_comparison
from cutline.results.comparing.pairs import compare_models, compare_points
from cutline.results.comparing.several import accuracy_rows, choose_each, compare_all, names_of
from cutline.results.point import choose, matched


@click.command(cls=Command)
@file_argument
@click.argument("other_file", required=False)
@data_options(*TIME)
@choice_options
@click.option("--match", metavar="METRIC", help="Match the second model to the first on flag_rate, fpr or recall.")
@click.option("-o", "--output", metavar="FILE", help="Write each model's accuracy to a .csv or .md file.")
@json_option
def compare(
    file: str,
    other_file: str | None,
    data: Flags,
    choosing: Flags,
    match: str | None,
    output: str | None,
    as_json: bool,
) -> None:
    """Compare models by DeLong's test.

    Name each with its own --score.

    Given two and a choice, applies it to the first model, matches the second to it, and counts the cases that swap.
    Given more, or -o, applies the choice (or best youden) to each, and tests every pair with Holm's correction.
    With OTHER_FILE, tests one score on two different sets of cases.
    """
    if bool(rivals := as_keywords(data).get("rivals", ())) == (other_file is not None):
        raise InputError(
            "option_needed", "Name two columns or more, each with its `score`, or one score and two files."
        )
    if "by" in data and "group" not in data and "every_group" not in choosing:
        raise InputError("conflicting_options", "Models are compared on all rows, or in one `group`. Leave out `by`.")
    if len(rivals) > 1 or output is not None:
        if match or other_file is not None:
            raise InputError("conflicting_options", "`match` and a second file are for two models, with no `output`.")
        _compare_several(file, data, choosing, output, as_json)
        return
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
    print(to_json(result)) if as_json else show(about_comparison(result))
    warn(named_warnings([first, second]))


def _compare_several(file: str, data: Flags, choosing: Flags, output: str | None, as_json: bool) -> None:
    has_aim = choosing.keys() & {"threshold", "best", "cost_fp", "cost_fn", "cost_tp"}
    choice = read_choice(choosing if has_aim else choosing | {"best": "youden"})
    if output is not None:
        several.is_markdown_table(check_target(output, [file]))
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
    warn(named_warnings(peers))
