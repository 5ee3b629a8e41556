"""The command that tests a saved decision."""

from collections.abc import Sequence

import click

from cutline.cli.failures import NOT_MET
from cutline.cli.options import Command, Flags, as_keywords, data_options, file_argument, json_option
from cutline.errors import InputError
from cutline.io.engines.addresses import without_password
from cutline.plain import to_json
from cutline.policy.decision import load
from cutline.present.layouts.terminal import show, warn
from cutline.present.sections.check import about_check
from cutline.results.checking.parts import check_rule


@click.command(cls=Command)
@click.argument("decision")
@file_argument
@data_options("turn")
@click.option("--where", multiple=True, metavar="CONSTRAINT", help='Another constraint, such as "recall>=0.8".')
@click.option("--strict", is_flag=True, help="Exit with 1 on an inconclusive check too.")
@json_option
def check(decision: str, file: str, data: Flags, where: Sequence[str], strict: bool, as_json: bool) -> None:
    """Test a saved decision on new data.

    DECISION is a file that --save wrote. The exit status is 1 if it is broken.

    Options default to the recorded ones. "none" turns off the label, weights, counts, unit, prevalence or volume.
    """
    loaded = load(decision)
    paired = {role: data.pop(role) for role in ("label", "score") if len(data.get(role, ())) > 1}
    if paired and getattr(loaded.policy, "key", None) != "label":
        raise InputError("conflicting_options", "A decision is about one model. Give one `score`.")
    result = check_rule(loaded, file, where, as_keywords(data) | paired)
    print(to_json(result.to_dict())) if as_json else show(about_check(result, without_password(file)))
    warn(result.warnings)
    if result.status == "broken" or (strict and result.status != "holds"):
        raise click.exceptions.Exit(NOT_MET)
