"""Several files as one table. Each is read by its own header, dialect and decimal mark."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cutline.data.numerals import parse_numerals
from cutline.data.schema import CATEGORICAL_ROLES
from cutline.errors import InputError
from cutline.io.names import find_column
from cutline.io.table import SAMPLE_ROWS, Head, Table
from cutline.threads import run_all
from cutline.wording import one_line


def load_part(part: Table, roles: Mapping[str, str]) -> pl.DataFrame:
    """One file's columns under the first file's names."""
    own = {name: find_column(part, name, None) for name in roles}
    loaded = part.load({own[name]: role for name, role in roles.items()})
    columns = {name: loaded[own[name]] for name in roles}
    for name, role in roles.items():
        if columns[name].dtype in (pl.Categorical, pl.Enum) or columns[name].dtype.is_decimal():
            columns[name] = columns[name].cast(pl.String)
        if role not in CATEGORICAL_ROLES and columns[name].dtype == pl.String:
            columns[name] = parse_numerals(columns[name], part.context(role, own[name]))
    return pl.DataFrame(columns)


class Several(Table):
    """`together` reads all the files in one go, which is quicker and works when they agree in every column."""

    def __init__(self, open_parts: Callable[[], Sequence[Table]], together: Table | None = None) -> None:
        self.open_parts, self.together = open_parts, together
        self.starts = np.zeros(1, np.intp)
        self.columns = (together or self.parts[0]).columns

    @cached_property
    def parts(self) -> Sequence[Table]:
        return self.open_parts()

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        if self.together is not None:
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

    def sample(self) -> Head:
        sample: Head = {name: [] for name in self.columns}
        for part in self.parts[:SAMPLE_ROWS] if self.together is None else self._first_parts():
            cells = part.sample()
            for name in sample.keys() & cells.keys():
                sample[name] = (sample[name] + cells[name])[:SAMPLE_ROWS]
            if len(sample[self.columns[0]]) == SAMPLE_ROWS:
                break
        return sample

    def _first_parts(self) -> Sequence[Table]:
        try:
            return [self.together] if self.together is not None and self.together.sample() else self.parts
        except InputError:
            return self.parts

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        if self.together is not None:
            try:
                return self.together.details(positions)
            except InputError:
                self.together = None
                self.load({self.columns[0]: "by"})
        owners = self.starts.searchsorted(positions, side="right") - 1
        frames = [self.parts[i].details(positions[owners == i] - self.starts[i]) for i in np.unique(owners).tolist()]
        return pl.concat(frames or [self.parts[0].details(positions)], how="diagonal_relaxed")

    def place(self, position: int) -> str:
        if self.together is not None:
            return self.together.place(position)
        owner = int(self.starts.searchsorted(position, side="right")) - 1
        return self.parts[owner].place(position - int(self.starts[owner]))
