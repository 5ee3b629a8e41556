"""The commands. Each gathers its options, calls the library and prints."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import typer

from cutline.analysis import checking, comparison, simulation
from cutline.analysis.choice import Choice
from cutline.analysis.decision import load
from cutline.analysis.evaluation import Evaluation
from cutline.analysis.point import OperatingPoint
from cutline.analysis.table import table_parts
from cutline.cli import printing
from cutline.cli.console import remark
from cutline.cli.failures import NOT_MET
from cutline.cli.frames import frame_writer
from cutline.cli.options import (
    AsJson,
    ChoiceOptions,
    DataOptions,
    EvidenceOptions,
    File,
    NoBrowser,
    Port,
    Where,
    grouped,
    option,
    parse_number,
)
from cutline.errors import InputError
from cutline.output import check_target
from cutline.plain import to_json
from cutline.version import __version__
from cutline.views import prose
from cutline.views.summary import diagnose, rivals, summarise, usual_points

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})

Table = Annotated[str, option(None, "FILE", "A .csv, .tsv or .parquet file. The default is stdout.", "--output", "-o")]


@app.callback(invoke_without_command=True)
def simulator(
    context: typer.Context,
    port: Port = None,
    no_browser: NoBrowser = False,
    version: Annotated[bool, option(None, None, "Print the version.", "--version")] = False,
) -> None:
    """Choose a binary classifier's decision threshold, and see whether it will hold.

    With no command, opens the simulator in the browser. Start on your own data with: cutline eval FILE
    """
    if version:
        print(f"cutline {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from cutline.server import serve

        serve(port=port, open_browser=not no_browser)
    elif port is not None or no_browser:
        raise InputError("`port` and `no_browser` go after the command, as in: cutline explore FILE --port 8000")


@app.command("eval")
@grouped
def evaluate(
    file: File,
    data: DataOptions,
    choosing: ChoiceOptions,
    evidence: EvidenceOptions,
    as_json: AsJson = False,
    details: Annotated[bool, option(None, None, "Add every metric, gains and calibration.", "--details")] = False,
) -> None:
    """Print the matrix and the metrics at a threshold: best F1, unless you choose."""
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


@app.command()
@grouped
def explore(
    file: File, data: DataOptions, choosing: ChoiceOptions, port: Port = None, no_browser: NoBrowser = False
) -> None:
    """Open the live page on your data."""
    from cutline.server import serve

    choice = choosing.choice() if choosing.is_given else None
    evaluations = data.evaluate(file)
    _warn(evaluations[0].warnings)
    serve(evaluations, choice, port=port, open_browser=not no_browser)


@app.command()
@grouped
def report(
    file: File,
    data: DataOptions,
    choosing: ChoiceOptions,
    evidence: EvidenceOptions,
    output: Annotated[str, option(None, "FILE", "An .html file, or .md for a pull request.", "--output", "-o")],
    include_rows: Annotated[bool, option(None, None, "Add the rows nearest the threshold.", "--include-rows")] = False,
) -> None:
    """Write one file for a reviewer to sign."""
    from cutline.report.writing import is_markdown, write_report

    is_markdown(output)
    if check_target(output).resolve() == Path(evidence.save or "").resolve():
        raise InputError("The report and `save` name the same file. Give each its own.")
    point, others, test = _decide(file, data, choosing.choice(), evidence)
    write_report(point, output, validate=evidence.validate, test=test, others=others, include_rows=include_rows)
    if evidence.save:
        _save(point, evidence.save, test)
    summary = summarise(point, validate=False)
    printing.written(output, summary)
    _warn(summary["warnings"])


@app.command()
@grouped
def check(
    decision: Annotated[str, typer.Argument(metavar="DECISION", help="A file that --save wrote.")],
    file: File,
    data: DataOptions,
    where: Where = None,
    strict: Annotated[bool, option(None, None, "Exit with 1 on an inconclusive check too.", "--strict")] = False,
    as_json: AsJson = False,
) -> None:
    """Test a saved decision on new data, and exit with 1 if it is broken.

    Options default to the recorded ones. Give "none" to turn off recorded weights, counts, prevalence or volume.
    """
    recorded = load(decision)
    given: dict[str, Any] = {name: value for name, value in dataclasses.asdict(data).items() if value}
    if given.pop("lower_is_positive", False) and not recorded.lower_is_positive:
        raise InputError("The decision flags high scores, and a check cannot turn it. Leave out `lower_is_positive`.")
    if len(scores := given.pop("score", [])) > 1:
        raise InputError("A decision is about one model. Give one `score`.")
    for name in given.keys() & {"weights", "counts", "prevalence", "volume"}:
        if given[name].lower() == "none":
            given[name] = None
        elif name in ("prevalence", "volume"):
            given[name] = parse_number(name, given[name])
    result = checking.check(recorded, file, where=where, score=scores[0] if scores else checking.STORED, **given)
    print(to_json(result.to_dict())) if as_json else printing.check(result, file)
    _warn(result.warnings)
    if result.status == "broken" or (strict and result.status != "holds"):
        raise typer.Exit(NOT_MET)


@app.command()
@grouped
def table(file: File, data: DataOptions, output: Table = "-") -> None:
    """Write every metric at every threshold."""
    write = frame_writer(output)
    ev, *others = data.evaluate(file)
    if others or data.by:
        raise InputError("A table covers one model on all rows. Give one `score`, and no `by`.")
    write(table_parts(ev.sample), ev.origin.files)
    facts = ev.to_dict(intervals=False)
    remark("Read", " ".join(filter(None, [printing.columns(facts), prose.left_out(facts), prose.base_rate(facts)])))
    _warn(ev.warnings)


@app.command()
@grouped
def compare(
    file: File,
    data: DataOptions,
    choosing: ChoiceOptions,
    other_file: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="Other cases, for an unpaired test of one score.")
    ] = None,
    match: Annotated[
        str | None, option("Choice", "METRIC", "Match the second model to the first on flag_rate, fpr or recall.")
    ] = None,
    turn: Annotated[list[str] | None, option("Data", "COLUMN", "A score that points the other way.")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare two models by DeLong's test.

    Given a choice, applies it to the first model, matches the second to it, and counts the cases that swap.
    """
    if len(data.score or [None]) + (other_file is not None) != 2:
        raise InputError("Name two columns, each with its own `score`, or one score and two files.")
    if not set(turn or ()) <= set(data.score or ()):
        raise InputError("`turn` must repeat the name of a `score`.")
    choice = choosing.choice() if choosing.is_given or match else None
    if other_file is not None and (choice or turn):
        raise InputError("Two files are compared by AUC alone. To carry a threshold over, use eval with `test`.")
    first, *rest = data.evaluate(file, turn or ())
    second = rest[0] if other_file is None else data.evaluate_like(other_file, first)
    result = comparison.compare(first, second, paired=other_file is None).to_dict()
    result["models"] = [first.to_dict(), second.to_dict()]
    if choice:
        old = first.choose(choice)
        new = second.match(old, match or "flag_rate")
        result["matched"] = {"on": match or "flag_rate", "points": [old.to_dict(), new.to_dict()]}
        result["matched"] |= comparison.compare(old, new).to_dict()
    print(to_json(result)) if as_json else printing.comparison(result)
    _warn(_named_warnings([first, second]))


@app.command()
@grouped
def simulate(
    output: Table = "-",
    quality: Annotated[str, typer.Option(metavar="Q", help="From 0 (chance) to 1 (almost perfect).")] = "0.6",
    balance: Annotated[str, typer.Option(metavar="SHARE", help="The share of positives.")] = "0.5",
    samples: Annotated[str, typer.Option(metavar="N", help="The number of rows.")] = "500",
    seed: Annotated[int, typer.Option(help="The same seed gives the same rows.")] = 0,
) -> None:
    """Write the simulator's labels and scores."""
    import polars as pl

    write = frame_writer(output)
    settings = {"quality": quality, "balance": balance, "samples": samples}
    labels, scores = simulation.simulate(
        **{name: parse_number(name, text) for name, text in settings.items()}, seed=seed
    )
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
