"""The commands. Each gathers its options, calls the library and prints."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from cutline.api.evaluation import Evaluation
from cutline.cli import printing
from cutline.cli.console import remark
from cutline.cli.failures import NOT_MET, minding_interruptions
from cutline.cli.frames import frame_writer
from cutline.cli.options import ChoiceOptions, Command, DataOptions, EvidenceOptions, parse_number, with_options
from cutline.errors import InputError
from cutline.output import check_target
from cutline.plain import to_json
from cutline.policy.choice import Choice
from cutline.policy.decision import load
from cutline.present import prose
from cutline.present.summary import diagnose, rivals, summarise, usual_points
from cutline.results import check as checking
from cutline.results import comparison, simulation
from cutline.results.point import OperatingPoint
from cutline.results.table import table_parts
from cutline.version import __version__

FILE_HELP = (
    "FILE is CSV or other delimited text, Parquet, Arrow, JSON or xlsx; a quoted glob; a folder; or - for stdin."
)

file_argument = click.argument("file")
data_options = with_options("data", DataOptions)
choice_options = with_options("choosing", ChoiceOptions)
evidence_options = with_options("evidence", EvidenceOptions)
json_option = click.option("--json", "as_json", is_flag=True, help="Print strict JSON.")
port_option = click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The port to serve on.")
browser_option = click.option("--no-browser", is_flag=True, help="Only print the address.")
table_option = click.option(
    "-o", "--output", default="-", metavar="FILE", help="A .csv, .tsv or .parquet file, not stdout."
)


@click.group(
    invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@port_option
@browser_option
@click.version_option(__version__, message="cutline %(version)s")
@click.pass_context
def app(context: click.Context, port: int | None, no_browser: bool) -> None:
    """Choose a binary classifier's decision threshold, and see whether it will hold.

    With no command, opens the simulator in the browser. Start on your own data with: cutline eval FILE
    """
    context.with_resource(minding_interruptions())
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
@evidence_options
@json_option
@click.option("--details", is_flag=True, help="Add every metric, gains and calibration.")
def evaluate(
    file: str, data: DataOptions, choosing: ChoiceOptions, evidence: EvidenceOptions, as_json: bool, details: bool
) -> None:
    """Choose a threshold, and print its matrix and metrics.

    With no choice given, it takes best F1 and sets the usual thresholds side by side.
    """
    point, others, test = _decide(file, data, choosing.choice(), evidence)
    ev = point.evaluation
    summary = summarise(point, evidence.validate, test)
    if not choosing.is_given:
        summary["usual"] = {name: usual.to_dict() for name, usual in usual_points(point).items()}
    if others:
        summary["models"] = rivals(point, others)
        summary["warnings"] += _named_warnings(others)
    if details:
        summary |= diagnose(ev)
    if evidence.save:
        _save(point, evidence.save, test)
    print(to_json(summary)) if as_json else printing.evaluation(summary)
    _warn(summary["warnings"])


@app.command(cls=Command, epilog=FILE_HELP)
@file_argument
@data_options
@choice_options
@port_option
@browser_option
def explore(file: str, data: DataOptions, choosing: ChoiceOptions, port: int | None, no_browser: bool) -> None:
    """Open the live page on your data."""
    from cutline.hosts.server import serve

    choice = choosing.choice() if choosing.is_given else None
    evaluations = data.evaluate(file)
    _warn(evaluations[0].warnings)
    serve(evaluations, choice, port=port, open_browser=not no_browser)


@app.command(cls=Command, epilog=FILE_HELP)
@file_argument
@data_options
@choice_options
@evidence_options
@click.option("-o", "--output", required=True, metavar="FILE", help="An .html file, or .md for a pull request.")
@click.option("--include-rows", is_flag=True, help="Add the rows nearest the threshold, with all their columns.")
def report(
    file: str, data: DataOptions, choosing: ChoiceOptions, evidence: EvidenceOptions, output: str, include_rows: bool
) -> None:
    """Write one file for a reviewer to sign."""
    from cutline.page.writing import is_markdown, write_report

    is_markdown(output)
    if check_target(output).resolve() == Path(evidence.save or "").resolve():
        raise InputError("conflicting_options", "The report and `save` name the same file. Give each its own.")
    point, others, test = _decide(file, data, choosing.choice(), evidence)
    write_report(point, output, validate=evidence.validate, test=test, others=others, include_rows=include_rows)
    if evidence.save:
        _save(point, evidence.save, test)
    summary = summarise(point, validate=False)
    printing.written(output, summary)
    _warn(summary["warnings"])


@app.command(cls=Command, epilog=FILE_HELP)
@click.argument("decision")
@file_argument
@data_options
@click.option("--where", multiple=True, metavar="CONSTRAINT", help='Another constraint, such as "recall>=0.8".')
@click.option("--strict", is_flag=True, help="Exit with 1 on an inconclusive check too.")
@json_option
def check(decision: str, file: str, data: DataOptions, where: Sequence[str], strict: bool, as_json: bool) -> None:
    """Test a saved decision on new data.

    DECISION is a file that --save wrote. The exit status is 1 if it is broken.

    Options default to the recorded ones. Give "none" to turn off the label, weights, counts, prevalence or volume.
    """
    recorded = load(decision)
    given: dict[str, Any] = {name: value for name, value in dataclasses.asdict(data).items() if value}
    if given.pop("lower_is_positive", False) and not recorded.lower_is_positive:
        raise InputError(
            "conflicting_options",
            "The decision flags high scores, and a check cannot turn it. Leave out `lower_is_positive`.",
        )
    if len(data.score) > 1:
        raise InputError("conflicting_options", "A decision is about one model. Give one `score`.")
    if data.score:
        given["score"] = data.score[0]
    for name in given.keys() & {"label", "weights", "counts", "prevalence", "volume"}:
        if given[name].lower() == "none":
            given[name] = None
        elif name in ("prevalence", "volume"):
            given[name] = parse_number(name, given[name])
    result = checking.check(recorded, file, where=where, **given)
    print(to_json(result.to_dict())) if as_json else printing.check(result, file)
    _warn(result.warnings)
    if result.status == "broken" or (strict and result.status != "holds"):
        raise click.exceptions.Exit(NOT_MET)


@app.command(cls=Command, epilog=FILE_HELP)
@file_argument
@data_options
@table_option
def table(file: str, data: DataOptions, output: str) -> None:
    """Write every metric at every threshold."""
    write = frame_writer(output)
    ev, *others = data.evaluate(file)
    if others or data.by:
        raise InputError("conflicting_options", "A table covers one model on all rows. Give one `score`, and no `by`.")
    write(table_parts(ev.sample), ev.origin.files)
    facts = ev.to_dict(intervals=False)
    remark("Read", " ".join(filter(None, [printing.columns(facts), prose.left_out(facts), prose.base_rate(facts)])))
    _warn(ev.warnings)


@app.command(cls=Command, epilog=FILE_HELP)
@file_argument
@click.argument("other_file", required=False)
@data_options
@choice_options
@click.option("--match", metavar="METRIC", help="Match the second model to the first on flag_rate, fpr or recall.")
@click.option("--turn", multiple=True, metavar="COLUMN", help="A score that points the other way.")
@json_option
def compare(
    file: str,
    other_file: str | None,
    data: DataOptions,
    choosing: ChoiceOptions,
    match: str | None,
    turn: Sequence[str],
    as_json: bool,
) -> None:
    """Compare two models by DeLong's test.

    Given a choice, applies it to the first model, matches the second to it, and counts the cases that swap.
    With OTHER_FILE, tests one score on two different sets of cases.
    """
    if len(data.score or [None]) + (other_file is not None) != 2:
        raise InputError(
            "conflicting_options", "Name two columns, each with its own `score`, or one score and two files."
        )
    if data.by and not choosing.every_group:
        raise InputError(
            "conflicting_options",
            "Models are compared on all rows together. Leave out `by`, or use eval with both scores.",
        )
    if not set(turn) <= set(data.score):
        raise InputError("conflicting_options", "`turn` must repeat the name of a `score`.")
    choice = choosing.choice() if choosing.is_given or match else None
    if other_file is not None and (choice or turn):
        raise InputError(
            "conflicting_options",
            "Two files are compared by AUC alone. To carry a threshold over, use eval with `test`.",
        )
    first, *rest = data.evaluate(file, turn)
    second = rest[0] if other_file is None else data.evaluate_like(other_file, first)
    result = comparison.compare(first, second, paired=other_file is None).to_dict()
    result["models"] = [first.to_dict(), second.to_dict()]
    if choice:
        old = first.choose(choice)
        new = second.match(old, match or "flag_rate")
        result["matched"] = {"on": match or "flag_rate", "points": [old.to_dict(), new.to_dict()]}
        result["matched"] |= comparison.compare(old, new).to_dict()
    print(to_json(result)) if as_json else printing.comparison(result)
    direction = "`turn`" if turn and not data.lower_is_positive else "`lower_is_positive`"
    _warn(warning.replace("`lower_is_positive`", direction) for warning in _named_warnings([first, second]))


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
    labels, scores = simulation.simulate(**{name: parse_number(name, text) for name, text in settings.items()})
    write(pl.DataFrame({"label": labels, "score": scores}).iter_slices(1 << 20), ())


def _decide(
    file: str, data: DataOptions, choice: Choice, evidence: EvidenceOptions
) -> tuple[OperatingPoint, list[Evaluation], Evaluation | None]:
    """The first model's operating point, the other models, and the test data."""
    if evidence.save:
        check_target(evidence.save, [file, evidence.test or file])
    ev, *others = data.evaluate(file)
    test = data.evaluate_like(evidence.test, ev) if evidence.test else None
    return ev.choose(choice), others, test


def _save(point: OperatingPoint, path: str, test: Evaluation | None) -> None:
    check_target(path, test.origin.files if test else ())
    point.save(path)
    remark("Saved", path)


def _named_warnings(evaluations: list[Evaluation]) -> list[str]:
    return [f"For {ev.origin.score!r}: {warning}" for ev in evaluations for warning in ev.warnings]


def _warn(warnings: Any) -> None:
    for warning in warnings:
        remark("Warning", warning)
