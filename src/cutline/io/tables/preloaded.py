"""A table of which many columns will be asked for, a few at a time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cutline.io.table import Head, Table

if TYPE_CHECKING:
    import polars as pl

FACTS = ("columns", "paths", "source", "files", "identity", "is_ordered", "sheets", "sheet", "markers", "warnings")


class Preloaded(Table):
    """The columns in `roles` are loaded together, and each other one only once."""

    def __init__(self, table: Table, roles: Mapping[str, str]) -> None:
        self._table, self._head, self._loaded = table, table.sample(), dict[tuple[str, str], Any]()
        self.load(roles)
        vars(self).update({name: getattr(table, name) for name in FACTS}, comma_locale=table.comma_locale)

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        if wanted := {name: role for name, role in roles.items() if (name, role) not in self._loaded}:
            self._loaded |= {(name, wanted[name]): values for name, values in self._table.load(wanted).items()}
        return {name: self._loaded[name, role] for name, role in roles.items()}

    def sample(self) -> Head:
        return self._head

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        return self._table.details(positions)

    def place(self, position: int) -> str:
        return self._table.place(position)
