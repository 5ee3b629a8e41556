"""Rows that share a patient, a customer or any other unit.

A unit is known only by a 64-bit hash of its name, which is the same in every format and every piece of a file. Beyond
BUNDLES units, the hash deals whole units into that many bundles. Bundles are as independent as units and have the same
total variance (the method of random groups), so no statistic needs a table with a row for each unit.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.categories import as_categories
from cutline.data.columns.groups import PLAIN_INTEGER
from cutline.data.columns.vectors import is_a, joined, map_chunks, unwrap
from cutline.data.labels import spelling
from cutline.data.schema import Schema
from cutline.wording import counted, listing, quote

if TYPE_CHECKING:
    import polars as pl

Hashes = NDArray[np.uint64]

BUNDLES = 1000
COUNTED = 100_000  # more units than this are estimated
BLANKS = ("", "NA", "N/A", "NULL", "null", "None", "NaN", "nan", "\\N")
BARE_NAMES = ("patient", "participant", "customer", "user")  # with two values, such a column says yes or no
UNIT_NAME = re.compile(
    r"(.*[ _.-])?(patient|subject|participant|person|case|sample|customer|client|member|user|account|card|row)"
    r"[ _.-]?(ids?|uuid|key|no|nr|num|number|index)|id|\.row|u?subjid|mrn|" + "|".join(BARE_NAMES),
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Units:
    """The units that rows come in."""

    column: str | None  # None for an array
    count: int  # to two digits above COUNTED
    was_found: bool = False  # by its name, unasked
    doubt: str | None = None  # why a column that was found is too uncertain for a proof


class Ids(NamedTuple):
    hashes: Hashes
    blank: NDArray[np.bool_] | None


class Census(NamedTuple):
    """The lowest hashes, which are a random sample of the units, and how many rows each of them has."""

    hashes: Hashes
    rows: NDArray[Any]
    blanks: int = 0

    @classmethod
    def of(cls, ids: Ids, kept: NDArray[np.bool_] | None) -> Census:
        ordered = np.sort(ids.hashes if kept is None else ids.hashes[kept])
        blanks = 0 if ids.blank is None else np.count_nonzero(ids.blank if kept is None else ids.blank & kept)
        starts = np.flatnonzero(np.append(len(ordered) > 0, ordered[1:] != ordered[:-1]))[: COUNTED + 2]
        rows = np.diff(starts, append=len(ordered))[: COUNTED + 1]
        return cls(ordered[starts[: COUNTED + 1]], rows, int(blanks))

    def joined(self, other: Census) -> Census:
        hashes, place = np.unique(np.append(self.hashes, other.hashes), return_inverse=True)
        rows = np.bincount(place, np.append(self.rows, other.rows))
        return Census(hashes[: COUNTED + 1], rows[: COUNTED + 1], self.blanks + other.blanks)

    @property
    def units(self) -> int:
        if len(self.hashes) <= COUNTED:
            return len(self.hashes)
        return max(int(float(f"{COUNTED * 2.0**64 / float(self.hashes[-1]):.2g}")), COUNTED + 1)

    @property
    def repeats(self) -> float:
        """The rows of the unit that a random row belongs to, on average."""
        return float(np.square(self.rows).sum() / self.rows.sum()) if len(self.rows) else 1.0

    def for_codes(self) -> Census:
        """As little as `codes` needs."""
        return Census(self.hashes[: BUNDLES + 1], self.rows[: BUNDLES + 1])

    def codes(self, hashes: Hashes) -> NDArray[np.uint16]:
        """Each row's unit or bundle, as a number below BUNDLES."""
        codes = np.empty(len(hashes), np.uint16)

        def fill(chunk: slice) -> None:
            codes[chunk] = hashes[chunk] % BUNDLES if self.units > BUNDLES else self.hashes.searchsorted(hashes[chunk])

        map_chunks(fill, len(codes))
        return codes


def unit_candidates(columns: Sequence[str], schema: Schema) -> list[str]:
    """The columns that may name units, if that is left to cutline."""
    if schema.unit is not None:
        return []
    taken = {column for role, column in schema.columns() if isinstance(column, str) and role != "by"}
    return [name for name in columns if name not in taken and UNIT_NAME.fullmatch(name)]


def settle_units(censuses: Mapping[str | None, Census], schema: Schema) -> Units | None:
    """The column that was given, or else the candidate whose values repeat most."""
    if schema.unit is not None:
        return next((Units(name, census.units) for name, census in censuses.items()), None)
    repeating = {
        name: census
        for name, census in censuses.items()
        if census.repeats > 1 and (census.units > 2 or str(name).lower() not in BARE_NAMES)
    }
    if not repeating:
        return None
    name, census = max(repeating.items(), key=lambda pair: pair[1].repeats)
    doubt = None
    if len(repeating) > 1:
        doubt = (
            f"Rows share values in several columns of ids: {listing(list(repeating))}. Intervals allow for those in "
            f"{quote(name)}, but nothing is proved until you name one as `unit`, or give `unit` as none."
        )
    elif census.blanks:
        doubt = (
            f"Rows share values in {quote(name)}, which is blank in {counted(census.blanks, 'row')}. Nothing is proved "
            "until you name it as `unit`, with the blanks filled in or dropped, or give `unit` as none."
        )
    return Units(name, census.units, True, doubt)


def as_ids(values: Any, markers: Sequence[str]) -> Ids:
    """The number 17, the number 17.0 and the text "17" name the same unit. "017" names another."""
    ids = _hashed(unwrap(values), markers)
    if ids.blank is not None:  # each stands alone
        ids.hashes[ids.blank] = _mixed(_of_integers(np.flatnonzero(ids.blank)))
    return ids


def _hashed(values: Any, markers: Sequence[str]) -> Ids:
    if is_a(values, "polars", "Series") and (values.dtype.is_integer() or str(values.dtype) == "String"):
        return _from_polars(values, markers)
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "iu" and values.ndim == 1 and not markers:
        return Ids(_of_integers(np.asarray(values)), None)
    column = as_categories(values, "unit")
    names = [value.strip() if isinstance(value, str) else spelling(value) for value in column.values]
    hashes = _of_texts("\0".join(name.replace("\0", " ") for name in names))[: len(names)]
    whole = [at for at, name in enumerate(names) if PLAIN_INTEGER.fullmatch(name)]
    hashes[whole] = _of_integers(np.array([int(names[at]) for at in whole], np.int64))
    blank = [name in (*BLANKS, *markers) for name in names]
    return Ids(column.translate(hashes), column.rows_with(blank) if any(blank) else None)


def _from_polars(series: pl.Series, markers: Sequence[str]) -> Ids:
    import polars as pl

    if series.dtype.is_integer() and not markers and not series.has_nulls():
        return Ids(_of_integers(joined(series)), None)
    names = series.cast(pl.String).str.strip_chars().fill_null("")
    whole = names.str.contains(f"^(?:{PLAIN_INTEGER.pattern})$")
    hashes = _of_integers(names.cast(pl.Int64, strict=False).fill_null(0).to_numpy())

    def hash_texts(chunk: slice) -> None:
        if len(texts := names[chunk].filter(~whole[chunk])):
            texts = texts.str.replace_all("\0", " ", literal=True)
            hashes[chunk][~whole[chunk].to_numpy()] = _of_texts(texts.str.join("\0").item())

    map_chunks(hash_texts, len(names))
    blank = names.is_in([*BLANKS, *markers])
    return Ids(hashes, blank.to_numpy() if blank.any() else None)


def _of_integers(values: NDArray[Any]) -> Hashes:
    hashes = np.empty(len(values), np.uint64)
    map_chunks(lambda chunk: np.copyto(hashes[chunk], _mixed(values[chunk].astype(np.uint64))), len(values))
    return hashes


def _of_texts(joined_by_nulls: str) -> Hashes:
    """All names are hashed at once, eight bytes at a time."""
    text = np.frombuffer(joined_by_nulls.encode(errors="replace") + bytes(8), np.uint8)
    words = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    stops = np.flatnonzero(text[:-7] == 0)
    starts = np.append(0, stops[:-1] + 1)
    hashes, unread = _mixed(~(stops - starts).astype(np.uint64)), np.arange(len(stops))
    while len(unread := unread[starts[unread] < stops[unread]]):
        spare_bits = 8 * np.maximum(8 - (stops[unread] - starts[unread]), 0).astype(np.uint64)
        hashes[unread] = _mixed(hashes[unread] ^ (words[starts[unread]] << spare_bits))
        starts += 8
    return hashes


def _mixed(bits: Hashes) -> Hashes:
    """One to one, and each bit of the result depends on all those given. It works in place."""
    for odd in (0x9E3779B97F4A7C15, 0xD1342543DE82EF95, 0x9E3779B97F4A7C15):
        bits += 1
        bits *= odd
        bits ^= bits >> 31
    return bits
