"""NumPy's .npz files. Nothing in them is unpickled, since that could run code."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from cutline.errors import InputError
from cutline.io.disk.storage import File
from cutline.io.memory import require_memory
from cutline.io.tables.frames import Arrays
from cutline.wording import quote

GROWTH = 2


class Archive(Arrays):
    def __init__(self, file: File) -> None:
        require_memory(file.name, GROWTH * sum(file.members().values()))
        self.source, self.pickled, arrays = file.name, set[str](), {}
        try:
            with np.load(io.BytesIO(file.buffer(GROWTH))) as archive:
                for name in archive:
                    try:
                        arrays[name] = archive[name]
                    except ValueError as error:
                        if "allow_pickle" not in str(error):
                            raise
                        self.pickled.add(name)
                        arrays[name] = np.empty(0)
        except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
            raise file.damaged("NumPy", error) from error
        columns = {name: array for name, array in arrays.items() if array.ndim in (1, 2)}
        if not columns:
            raise InputError("not_a_table", f"{file.name} holds no table. Save an array for each column in it.")
        super().__init__({name: a[:, 0] if a.shape[1:] == (1,) else a for name, a in columns.items()})

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        for name in self.pickled.intersection(roles):
            raise InputError(
                "not_one_column",
                f"The array {quote(name)} in {self.source} holds Python objects, which are not safe to load. "
                "Save it with .astype(str) or .astype(float).",
            )
        return super().load(roles)

    def place(self, position: int) -> str:
        return f"position {position:,} of {self.source}"
