"""Write a table that arrives in parts, without ever holding all of it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from cutline.errors import InputError
from cutline.output import atomic_file, check_target

if TYPE_CHECKING:
    import polars as pl

SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t"}


def frame_writer(path: str) -> Callable[[Iterable[pl.DataFrame], Sequence[str]], None]:
    """Check `path` now, before any long work. The result takes the parts, and the inputs that it must not replace."""
    suffix = Path(path).suffix.lower()
    if suffix != ".parquet" and suffix not in SEPARATORS:
        raise InputError("bad_option", f"Cannot write a {suffix} file. End the name in .csv, .tsv or .parquet.")
    if path != "-":
        check_target(path)

    def write(parts: Iterable[pl.DataFrame], inputs: Sequence[str]) -> None:
        filled = (part.fill_nan(None) for part in parts)
        with open(sys.stdout.fileno(), "wb", closefd=False) if path == "-" else atomic_file(path, inputs) as file:
            if suffix == ".parquet":
                _write_parquet(filled, file)
            else:
                for index, part in enumerate(filled):
                    # Python does the writing, so that a closed pipe or a full disk raises its usual error.
                    file.write(part.write_csv(include_header=not index, separator=SEPARATORS[suffix]).encode())

    return write


def _write_parquet(parts: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    from polars.io.plugins import register_io_source

    first = next(parts)
    register_io_source(lambda *_: chain([first], parts), schema=first.schema).sink_parquet(file)
