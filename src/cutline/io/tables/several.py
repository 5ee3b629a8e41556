"""Several files as one table. Each is read by its own header, dialect and decimal mark."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cutline.data.columns.numerals import parse_numerals
from cutline.data.schema import CATEGORICAL_ROLES
from cutline.errors import InputError
from cutline.io.names import find_column, known_columns, matching_columns
from cutline.io.table import SAMPLE_ROWS, Head, Table
from cutline.io.tables.cells import stacked
from cutline.threads import run_all
from cutline.wording import one_line


def load_part(part: Table, roles: Mapping[str, str]) -> pl.DataFrame:
    """One file's columns under the first file's names. A folder's name never takes the place of a column."""
    added = [name for name in roles if name in part.partition and not matching_columns(part, name)]
    own = {name: find_column(part, name, None) for name in roles if name not in added}
    loaded = part.load({own[name]: roles[name] for name in own} or {part.columns[0]: "by"})
    rows = len(next(iter(loaded.values())))
    columns = {name: _series(loaded[own[name]]) if name in own else _repeated(part, name, rows) for name in roles}
    for name, role in roles.items():
        if columns[name].dtype in (pl.Categorical, pl.Enum) or columns[name].dtype.is_decimal():
            columns[name] = columns[name].cast(pl.String)
        if role not in CATEGORICAL_ROLES and columns[name].dtype == pl.String:
            columns[name] = parse_numerals(columns[name], part.context(role, name))
    return pl.DataFrame(columns)


def _series(values: Any) -> pl.Series:
    return values if isinstance(values, pl.Series) else pl.Series(values)


def _repeated(part: Table, name: str, rows: int) -> pl.Series:
    return pl.repeat(part.partition[name], rows, dtype=pl.String, eager=True).alias(name)


class Several(Table):
    """`together` reads all the files in one go, which is quicker and works when they agree in every column."""

    has_looked = False

    def __init__(
        self, open_parts: Callable[[], Sequence[Table]], together: Table | None = None, added: Sequence[str] = ()
    ) -> None:
        self.open_parts, self.together = open_parts, together
        self.starts = np.zeros(1, np.intp)
        first = together or self.parts[0]
        self.columns, self.warnings = list(dict.fromkeys([*first.columns, *added])), first.warnings
        self.sheets, self.sheet = first.sheets, first.sheet
        self.paths = first.paths

    def look_further(self) -> None:
        if self.has_looked:
            return
        self.has_looked = True
        for part in self.parts:
            part.look_further()
            late = [name for name in part.columns if name not in self.columns and not known_columns(self, name)]
            self.columns, self.paths = self.columns + late, {**part.paths, **self.paths}

    @cached_property
    def parts(self) -> Sequence[Table]:
        return self.open_parts()

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        if self.together is not None and roles.keys() <= set(self.together.columns):
            try:
                return self.together.load(roles)
            except InputError:
                self.together = None
        frames = run_all(lambda part: load_part(part, roles), self.parts)
        self.starts = np.cumsum([0] + [frame.height for frame in frames])
        filled = [frame for frame in frames if frame.height] or frames[:1]
        try:
            return pl.concat(filled, how="vertical_relaxed").to_dict()
        except pl.exceptions.PolarsError as error:
            raise InputError(
                "files_differ", f"The files' column types differ ({one_line(error)}). Write them alike."
            ) from error

    def _whole(self) -> Table | None:
        """The one scan, if it has every column."""
        return self.together if self.together is not None and self.together.columns == self.columns else None

    def sample(self) -> Head:
        with suppress(InputError):
            if whole := self._whole():
                return whole.sample()
        sample: Head = {name: [] for name in self.columns}
        for part in self.parts[:SAMPLE_ROWS]:
            cells = part.sample()
            rows = max(map(len, cells.values()), default=0)
            for name in sample:
                own = next(iter(known_columns(part, name)), None)
                sample[name] += cells[own] if own else [part.partition.get(name) or ""] * rows
            if len(sample[self.columns[0]]) >= SAMPLE_ROWS:
                break
        return {name: cells[:SAMPLE_ROWS] for name, cells in sample.items()}

    def first_cells(self, name: str) -> list[str]:
        first = self.together or self.parts[0]
        with suppress(InputError):
            if name in first.columns and ((cells := first.first_cells(name)) or first is self.together):
                return cells
        return super().first_cells(name)

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        with suppress(InputError):
            if whole := self._whole():
                return whole.details(positions)
        if len(self.starts) == 1:
            self.starts = np.cumsum([0] + [len(p.load({p.columns[0]: "by"})[p.columns[0]]) for p in self.parts])
        owners = self.starts.searchsorted(positions, side="right") - 1
        frames = []
        for index in np.unique(owners).tolist() or [0]:
            frame = (part := self.parts[index]).details(positions[owners == index] - self.starts[index])
            added = [_repeated(part, name, frame.height) for name in part.partition if name not in frame.columns]
            frames.append(frame.with_columns(added))
        return stacked(frames)

    def place(self, position: int) -> str:
        if self.together is not None and len(self.starts) == 1:
            return self.together.place(position)
        owner = int(self.starts.searchsorted(position, side="right")) - 1
        return self.parts[owner].place(position - int(self.starts[owner]))
