"""Open whatever was given as `data`."""

import io
import os
from typing import Any

from cutline.errors import InputError
from cutline.io.table import Table
from cutline.io.tables.frames import open_frame
from cutline.threads import refuse_fork


def _names_files(data: Any) -> bool:
    paths = data if isinstance(data, list | tuple) and data else [data]
    return all(isinstance(path, str | os.PathLike) for path in paths)


def open_table(data: Any, sheet: str | int | None, markers: tuple[str, ...]) -> Table:
    if isinstance(data, Table):
        return data
    if _names_files(data) or isinstance(data, bytes | io.IOBase):
        from cutline.io.files import open_files  # only files need Polars, which is slow to import

        refuse_fork()
        return open_files(data, sheet, markers)
    if sheet is not None:
        raise InputError("conflicting_options", "`sheet` is for workbooks, and `data` is a frame. Leave `sheet` out.")
    table = open_frame(data)
    table.markers = markers
    return table
