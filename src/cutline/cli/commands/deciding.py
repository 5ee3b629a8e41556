"""The commands that choose a threshold: eval, explore and report."""

from pathlib import Path

import click

from cutline.cli.options import (
    EVIDENCE,
    RULE,
    Command,
    Flags,
    choice_options,
    data_options,
    file_argument,
    json_option,
    open_file,
    read_choice,
    with_options,
)
from cutline.cli.serving import browser_option, port_option
from cutline.errors import InputError
from cutline.output import check_target
from cutline.plain import to_json
from cutline.present import summary
from cutline.present.blocks import picked, section
from cutline.present.layouts.terminal import remark, show, warn
from cutline.present.rivals import named_warnings
from cutline.present.sections.decision import about_decision
from cutline.results.model import Model
from cutline.results.point import Point, choose
from cutline.results.recording import record

IN_EVAL = "data areas decision constraints matrix metrics outlook test groups time usual models details"
rule_options = with_options("rule", RULE)
evidence_options = with_options("evidence", EVIDENCE)


@click.command("eval", cls=Command)
@file_argument
@data_options()
@choice_options
@rule_options
@evidence_options
@json_option
@click.option("--details", is_flag=True, help="Add every metric, gains and calibration.")
def evaluate(
    file: str, data: Flags, choosing: Flags, rule: Flags, evidence: Flags, as_json: bool, details: bool
) -> None:
    """Choose a threshold, and print its matrix and metrics.

    With no choice given, it takes best F1 and sets the usual thresholds side by side.

    Left out, --label and --score are found if one column clearly fits. Repeat --score to add other models, or both for
    a threshold for each label.
    """
    if _has_several_cuts(data, rule):
        from cutline.cli.commands import rules

        decided = rules.decide(file, data, choosing, rule, evidence | ({"details": True} if details else {}))
        warn(rules.tell(decided, evidence, as_json))
        return
    point, test = _decide(file, data, choosing, evidence)
    told = summary.summarise(point, evidence.get("validate"), test, None if as_json else summary.MOST_GROUPS)
    told |= summary.rivals(point) | ({} if choosing else summary.usual_points(point))
    told |= summary.diagnose(point.model) if details else {}
    told["warnings"] += named_warnings(point.model.peers[1:])
    _save(point, evidence, test)
    print(to_json(told)) if as_json else show(picked(about_decision(told), IN_EVAL))
    warn(told["warnings"])


@click.command(cls=Command)
@file_argument
@data_options()
@choice_options
@rule_options
@port_option
@browser_option
def explore(file: str, data: Flags, choosing: Flags, rule: Flags, port: int | None, no_browser: bool) -> None:
    """Open the live page on your data."""
    from cutline.hosts.server import serve

    if _has_several_cuts(data, rule):
        from cutline.cli.commands.rules import open_rule
        from cutline.hosts.datasets import given_for

        serve(*given_for(open_rule(file, data, choosing, rule)), port, not no_browser)
        return
    choice, model = read_choice(choosing) if choosing else None, open_file(file, data)
    warn(model.warnings + named_warnings(model.peers[1:]))
    serve(model, choice, port, not no_browser)


@click.command(cls=Command)
@file_argument
@data_options()
@choice_options
@rule_options
@evidence_options
@click.option("-o", "--output", required=True, metavar="FILE", help="An .html file, or .md for a pull request.")
@click.option("--include-rows", is_flag=True, help="Add the rows nearest the threshold, with all their columns.")
def report(
    file: str, data: Flags, choosing: Flags, rule: Flags, evidence: Flags, output: str, include_rows: bool
) -> None:
    """Write one file for a reviewer to sign."""
    from cutline.page.report import is_markdown, write_report

    is_markdown(output)
    if check_target(output).resolve() == Path(evidence.get("save", "")).resolve():
        raise InputError("conflicting_options", "The report and `save` name the same file. Give each its own.")
    if _has_several_cuts(data, rule):
        from cutline.cli.commands import rules
        from cutline.page.rule_report import write_rule_report

        decided = rules.decide(file, data, choosing, rule, evidence | ({"include_rows": True} if include_rows else {}))
        write_rule_report(decided, output, evidence.get("validate"))
        warn(rules.tell(decided, evidence, wrote=output))
        return
    point, test = _decide(file, data, choosing, evidence)
    write_report(point, output, evidence.get("validate"), test, include_rows)
    _save(point, evidence, test)
    told = summary.summarise(point, False, test)
    show([*picked(about_decision(told), "data decision constraints"), section("file", None, f"Wrote {output}")])
    warn(told["warnings"])


def _has_several_cuts(data: Flags, rule: Flags) -> bool:
    return bool(rule) or len(set(data.get("label", ()))) > 1


def _decide(file: str, data: Flags, choosing: Flags, evidence: Flags) -> tuple[Point, Model | None]:
    """The first model's operating point, and the test data."""
    choice = read_choice(choosing)
    if "save" in evidence:
        check_target(evidence["save"], [file, evidence.get("test", file)])
    model = open_file(file, data)
    test = open_file(evidence["test"], data, like=model) if "test" in evidence else None
    return choose(model, choice), test


def _save(point: Point, evidence: Flags, test: Model | None) -> None:
    if "save" in evidence:
        record(point).save(evidence["save"], point.model.origin.files + (test.origin.files if test else ()))
        remark("Saved", evidence["save"])
