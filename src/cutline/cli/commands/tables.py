"""The commands that write rows: table, to-label and simulate."""

import click

from cutline.arguments import read_option
from cutline.cli.commands.frames import frame_writer
from cutline.cli.options import (
    DATA,
    TIME,
    Command,
    Flags,
    as_keywords,
    data_options,
    file_argument,
    open_file,
    with_options,
)
from cutline.errors import InputError
from cutline.present.blocks import Text
from cutline.present.layouts.terminal import remark, warn
from cutline.present.sections.decision import about_data
from cutline.results import labelling, simulation
from cutline.results.table import table_parts
from cutline.wording import quote

TO_LABEL = ("score", "lower_is_positive", "drop_missing", "missing", "sheet", "query")
table_option = click.option(
    "-o", "--output", default="-", metavar="FILE", help="A .csv, .tsv or .parquet file, not stdout."
)


@click.command(cls=Command)
@file_argument
@data_options("turn", *TIME)
@table_option
def table(file: str, data: Flags, output: str) -> None:
    """Write every metric at every threshold."""
    write = frame_writer(output)
    model = open_file(file, data)
    if len(model.peers) > 1 or model.store.group_names:
        raise InputError(
            "conflicting_options",
            "A table covers one model on one set of rows. Give one `score`, and `by` only with a `group`.",
        )
    write(table_parts(model), model.origin.files)
    read = about_data(model.to_dict(intervals=False))
    remark("Read", " ".join(block.text for block in read.blocks if isinstance(block, Text)))
    warn(model.warnings)


@click.command("to-label", cls=Command)
@file_argument
@with_options("data", [row for row in DATA if row.name in TO_LABEL])
@click.option("--budget", required=True, metavar="N", help="How many rows you can label.")
@click.option("--seed", default="0", metavar="N", help="The same seed gives the same rows.")
@table_option
def to_label(file: str, data: Flags, budget: str, seed: str, output: str) -> None:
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
    warn(origin.warnings)


@click.command(context_settings={"show_default": True})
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
