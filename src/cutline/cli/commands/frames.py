"""Write a table that arrives in parts, without ever holding all of it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from cutline.errors import InputError
from cutline.output import STDOUT, atomic_file, check_target, refuse_input
from cutline.wording import one_line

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
        if path == "-":
            refuse_input(STDOUT, inputs)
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
    import polars as pl
    from polars.io.plugins import register_io_source

    first, is_wanted = next(parts), True
    source = register_io_source(lambda *_: takewhile(lambda _: is_wanted, chain([first], parts)), schema=first.schema)
    with ThreadPoolExecutor(1) as pool:  # Python hears no signal while its main thread is in Polars
        try:
            pool.submit(source.sink_parquet, file).result()
        except pl.exceptions.PolarsError as error:
            raise OSError(one_line(error)) from error
        finally:
            is_wanted = False
