"""Open whatever was given as `data`."""

import io
import os
from typing import Any

from cutline.errors import InputError
from cutline.sources.frames import open_frame
from cutline.sources.table import Table


def _names_files(data: Any) -> bool:
    paths = data if isinstance(data, list | tuple) and data else [data]
    return all(isinstance(path, str | os.PathLike) for path in paths)


def open_table(data: Any, sheet: str | int | None, markers: tuple[str, ...]) -> Table:
    if isinstance(data, Table):
        return data
    if _names_files(data) or isinstance(data, bytes | io.IOBase):
        from cutline.sources.formats import open_files  # only files need Polars, which is slow to import

        return open_files(data, sheet, markers)
    if sheet is not None:
        raise InputError("`sheet` is for workbooks, and `data` is a frame. Leave `sheet` out.")
    table = open_frame(data)
    table.markers = markers
    return table
