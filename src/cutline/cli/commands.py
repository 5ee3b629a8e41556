"""The commands. Each gathers its options, calls the library and prints."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from cutline.arguments import read_option
from cutline.cli.failures import NOT_MET, minding_interruptions
from cutline.cli.frames import frame_writer
from cutline.cli.options import CHOICE, DATA, EVIDENCE, RULE, Command, as_keywords, open_file, read_choice, with_options
from cutline.errors import InputError, Notice
from cutline.io.engines.addresses import hidden_in, without_password
from cutline.output import check_target
from cutline.plain import to_json
from cutline.present import sections, summary
from cutline.present.blocks import Text, picked, section
from cutline.present.layouts.terminal import remark, show
from cutline.present.rivals import named_warnings
from cutline.results import labelling, simulation
from cutline.results.model import Model
from cutline.results.point import Point, choose
from cutline.results.recording import record
from cutline.results.table import table_parts
from cutline.version import __version__
from cutline.wording import quote

Given = dict[str, Any]

IN_EVAL = "data areas decision constraints matrix metrics outlook test groups time usual models details"
TO_LABEL = ("score", "lower_is_positive", "drop_missing", "missing", "sheet", "query")
FILE_HELP = (
    "FILE is CSV or other delimited text, Parquet, Arrow, JSON, npz or xlsx; a quoted glob; a folder; - for stdin; "
    "an s3:// address; or, with --query, a postgresql:// or sqlite:/// one."
)

file_argument = click.argument("file")
data_options = with_options("data", DATA)
choice_options = with_options("choosing", CHOICE)
rule_options = with_options("rule", RULE)
evidence_options = with_options("evidence", EVIDENCE)
json_option = click.option("--json", "as_json", is_flag=True, help="Print strict JSON.")
port_option = click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The port to serve on.")
browser_option = click.option("--no-browser", is_flag=True, help="Only print the address.")
table_option = click.option(
    "-o", "--output", default="-", metavar="FILE", help="A .csv, .tsv or .parquet file, not stdout."
)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with minding_interruptions():
            try:
                return super().invoke(ctx)
            except click.UsageError as error:  # Click repeats a word that it did not expect, which may be an address
                raise click.UsageError(hidden_in(error.format_message(), sys.argv), error.ctx) from None


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@port_option
@browser_option
@click.version_option(__version__, message="cutline %(version)s")
@click.pass_context
def app(context: click.Context, port: int | None, no_browser: bool) -> None:
    """Choose a binary classifier's decision threshold, and see whether it will hold.

    With no command, opens the simulator in the browser. Start on your own data with: cutline eval FILE
    """
    if context.invoked_subcommand is None:
        from cutline.hosts.server import serve

        serve(port=port, open_browser=not no_browser)
    elif port is not None or no_browser:
        raise InputError(
            "bad_option", "`port` and `no_browser` go after the command, as in: cutline explore FILE --port 8000"
        )


@app.command("eval", cls=Command, epilog=FILE_HELP)
@file_argument
@data_options
@choice_options
@rule_options
@evidence_options
@json_option
@click.option("--details", is_flag=True, help="Add every metric, gains and calibration.")
def evaluate(
    file: str, data: Given, choosing: Given, rule: Given, evidence: Given, as_json: bool, details: bool
) -> None:
    """Choose a threshold, and print its matrix and metrics.

    With no choice given, it takes best F1 and sets the usual thresholds side by side.
    """
    if _has_several_cuts(data, rule):
        from cutline.cli import rules

        decided = rules.decide(file, data, choosing, rule, evidence | ({"details": True} if details else {}))
        _warn(rules.tell(decided, evidence, as_json))
        return
    point, test = _decide(file, data, choosing, evidence)
    told = summary.summarise(point, evidence.get("validate"), test, None if as_json else summary.MOST_GROUPS)
    told |= summary.rivals(point) | ({} if choosing else summary.usual_points(point))
    told |= summary.diagnose(point.model) if details else {}
    told["warnings"] += named_warnings(point.model.peers[1:])
    _save(point, evidence, test)
    print(to_json(told)) if as_json else show(picked(sections.about_decision(told), IN_EVAL))
    _warn(told["warnings"])


@app.command(cls=Command, epilog=FILE_HELP)
@file_argument
@data_options
@choice_options
@rule_options
@port_option
@browser_option
def explore(file: str, data: Given, choosing: Given, rule: Given, port: int | None, no_browser: bool) -> None:
    """Open the live page on your data."""
    from cutline.hosts.server import serve

    if _has_several_cuts(data, rule):
        from cutline.cli.rules import open_rule
        from cutline.hosts.datasets import given_for

        serve(*given_for(open_rule(file, data, choosing, rule)), port, not no_browser)
        return
    choice, model = read_choice(choosing) if choosing else None, open_file(file, data)
    _warn(model.warnings + named_warnings(model.peers[1:]))
    serve(model, choice, port, not no_browser)


@app.command(cls=Command, epilog=FILE_HELP)
@file_argument
@data_options
@choice_options
@rule_options
@evidence_options
@click.option("-o", "--output", required=True, metavar="FILE", help="An .html file, or .md for a pull request.")
@click.option("--include-rows", is_flag=True, help="Add the rows nearest the threshold, with all their columns.")
def report(
    file: str, data: Given, choosing: Given, rule: Given, evidence: Given, output: str, include_rows: bool
) -> None:
    """Write one file for a reviewer to sign."""
    from cutline.page.report import is_markdown, write_report

    is_markdown(output)
    if check_target(output).resolve() == Path(evidence.get("save", "")).resolve():
        raise InputError("conflicting_options", "The report and `save` name the same file. Give each its own.")
    if _has_several_cuts(data, rule):
        from cutline.cli import rules
        from cutline.page.rule_report import write_rule_report

        decided = rules.decide(file, data, choosing, rule, evidence | ({"include_rows": True} if include_rows else {}))
        write_rule_report(decided, output, evidence.get("validate"))
        _warn(rules.tell(decided, evidence, wrote=output))
        return
    point, test = _decide(file, data, choosing, evidence)
    write_report(point, output, evidence.get("validate"), test, include_rows)
    _save(point, evidence, test)
    told = summary.summarise(point, validate=False)
    show(
        [*picked(sections.about_decision(told), "data decision constraints"), section("file", None, f"Wrote {output}")]
    )
    _warn(told["warnings"])


@app.command(cls=Command, epilog=FILE_HELP)
@click.argument("decision")
@file_argument
@data_options
@click.option("--where", multiple=True, metavar="CONSTRAINT", help='Another constraint, such as "recall>=0.8".')
@click.option("--strict", is_flag=True, help="Exit with 1 on an inconclusive check too.")
@json_option
def check(decision: str, file: str, data: Given, where: Sequence[str], strict: bool, as_json: bool) -> None:
    """Test a saved decision on new data.

    DECISION is a file that --save wrote. The exit status is 1 if it is broken.

    Options default to the recorded ones. Give "none" to turn off the label, weights, counts, prevalence or volume.
    """
    from cutline.policy.decision import load
    from cutline.present import findings
    from cutline.results.checking.parts import check_rule

    loaded = load(decision)
    paired = {role: data.pop(role) for role in ("label", "score") if len(data.get(role, ())) > 1}
    if (paired and getattr(loaded.policy, "key", None) != "label") or data.keys() & {"rivals", "turn"}:
        raise InputError("conflicting_options", "A decision is about one model. Give one `score`.")
    result = check_rule(loaded, file, where, as_keywords(data) | paired)
    print(to_json(result.to_dict())) if as_json else show(findings.about_check(result, without_password(file)))
    _warn(result.warnings)
    if result.status == "broken" or (strict and result.status != "holds"):
        raise click.exceptions.Exit(NOT_MET)


@app.command(cls=Command, epilog=FILE_HELP)
@file_argument
@data_options
@table_option
def table(file: str, data: Given, output: str) -> None:
    """Write every metric at every threshold."""
    write = frame_writer(output)
    model = open_file(file, data)
    if len(model.peers) > 1 or model.store.group_names or model.origin.period:
        raise InputError(
            "conflicting_options", "A table covers one model on all rows. Give one `score`, and no `by` or `time`."
        )
    write(table_parts(model), model.origin.files)
    read = sections.about_data(model.to_dict(intervals=False))
    remark("Read", " ".join(block.text for block in read.blocks if isinstance(block, Text)))
    _warn(model.warnings)


@app.command(cls=Command, epilog=FILE_HELP)
@file_argument
@click.argument("other_file", required=False)
@data_options
@choice_options
@click.option("--match", metavar="METRIC", help="Match the second model to the first on flag_rate, fpr or recall.")
@click.option("-o", "--output", metavar="FILE", help="Write each model's accuracy to a .csv or .md file.")
@json_option
def compare(
    file: str,
    other_file: str | None,
    data: Given,
    choosing: Given,
    match: str | None,
    output: str | None,
    as_json: bool,
) -> None:
    """Compare models by DeLong's test.

    Given two and a choice, applies it to the first model, matches the second to it, and counts the cases that swap.
    Given more, or -o, applies the choice (or best youden) to each, and tests every pair with Holm's correction.
    With OTHER_FILE, tests one score on two different sets of cases.
    """
    from cutline.cli.comparing import compare_scores

    _warn(compare_scores(file, other_file, data, choosing, match, output, as_json))


@app.command("to-label", cls=Command, epilog=FILE_HELP)
@file_argument
@with_options("data", [row for row in DATA if row.name in TO_LABEL])
@click.option("--budget", required=True, metavar="N", help="How many rows you can label.")
@click.option("--seed", default="0", metavar="N", help="The same seed gives the same rows.")
@table_option
def to_label(file: str, data: Given, budget: str, seed: str, output: str) -> None:
    """Choose the rows whose labels would tell most.

    Fill in the empty label column, and give the file to eval, which applies the weights.
    """
    write, reading = frame_writer(output), as_keywords(data)
    if "rivals" in reading:
        raise InputError("conflicting_options", "Rows are chosen by one `score`. Give one.")
    numbers = read_option("budget", budget), read_option("seed", seed)
    rows, origin = labelling.plan(reading.pop("score", None), file, reading, *numbers)
    write([rows], origin.files)
    left_out = "".join(f" Left out: {rows}." for rows in origin.left_out)
    chosen = f"{len(rows):,} of {rows['weight'].sum():,} rows, by the score {quote(origin.score)}"
    remark("Chose", f"{chosen}.{left_out} Fill in every label, and give the file to eval.")
    _warn(origin.warnings)


@app.command(context_settings={"show_default": True})
@table_option
@click.option("--quality", default="0.6", metavar="Q", help="From 0 (chance) to 1 (almost perfect).")
@click.option("--balance", default="0.5", metavar="SHARE", help="The share of positives.")
@click.option("--samples", default="500", metavar="N", help="The number of rows.")
@click.option("--seed", default="0", metavar="N", help="The same seed gives the same rows.")
def simulate(output: str, **settings: str) -> None:
    """Write the simulator's labels and scores."""
    import polars as pl

    write = frame_writer(output)
    labels, scores = simulation.simulate(**{name: read_option(name, text) for name, text in settings.items()})
    write(pl.DataFrame({"label": labels, "score": scores}).iter_slices(1 << 20), ())


def _has_several_cuts(data: Given, rule: Given) -> bool:
    return bool(rule) or len(set(data.get("label", ()))) > 1


def _decide(file: str, data: Given, choosing: Given, evidence: Given) -> tuple[Point, Model | None]:
    """The first model's operating point, and the test data."""
    choice = read_choice(choosing)
    if "save" in evidence:
        check_target(evidence["save"], [file, evidence.get("test", file)])
    model = open_file(file, data)
    test = open_file(evidence["test"], data, like=model) if "test" in evidence else None
    return choose(model, choice), test


def _save(point: Point, evidence: Given, test: Model | None) -> None:
    if "save" in evidence:
        record(point).save(evidence["save"], point.model.origin.files + (test.origin.files if test else ()))
        remark("Saved", evidence["save"])


def _warn(warnings: Iterable[Notice]) -> None:
    for warning in warnings:
        remark("Warning", warning)
