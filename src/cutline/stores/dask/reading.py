"""The first reading of the data: on each piece, the checks of `cutline.data`, and then the engine's sort."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from cutline.data.columns.context import position_place
from cutline.data.findings import Findings, combine
from cutline.data.rows import Origin, Rows
from cutline.data.schema import Schema
from cutline.data.sifting import Loaded, Sifted, keep, sift
from cutline.data.strata import depends_on_score
from cutline.engine.axis import Array, Axis
from cutline.engine.sorting import measure_columns, sort_rows
from cutline.io.finding.confidences import Scatters, Suspects, tally
from cutline.io.others import Others
from cutline.io.reading import as_rows, load_columns
from cutline.io.table import Table
from cutline.io.tables.frames import Arrays
from cutline.progress import track
from cutline.stores.dask.feed import Feed
from cutline.stores.dask.pieces import Piece
from cutline.stores.dask.shuffle import collapse_ties, sample_keys
from cutline.stores.dask.spill import Held, SpillFile, hold, loaded

THINNED = 2000


class Partition(Arrays):
    """One pandas frame of a Dask frame."""

    def __init__(self, frame: Any, number: int, markers: tuple[str, ...]) -> None:
        super().__init__(frame)
        self.number, self.markers = number, markers

    def place(self, position: int) -> str:
        return f"position {position:,} of partition {self.number}"


def open_piece(schema: Schema, number: int, piece: Any) -> tuple[Table, Loaded]:
    table = piece.open() if isinstance(piece, Piece) else Partition(piece, number, schema.markers)
    return table, load_columns(table, schema)


class Run(NamedTuple):
    """A piece, sorted."""

    held: Held
    keys: Array  # evenly spaced


def sort_run(schema: Schema, amounts: Mapping[str, str], file: SpillFile | None, rows: Rows) -> Run:
    axis = Axis(rows.scores.dtype, schema.lower_is_positive)
    block = collapse_ties(sort_rows(rows, axis, measure_columns(rows, rows.amounts(amounts))))
    return Run(hold(block, file), sample_keys(block))


class Digest(NamedTuple):
    """All that the client learns about a piece."""

    findings: Findings
    score_type: np.dtype[Any]
    scatters: Scatters
    thinned: list[tuple[Array, int]]  # with `drop_missing`: every so many scores with a label, and then without one


class Surveyed(NamedTuple):
    digest: Digest
    content: Any  # its `Run`, or its columns as they were loaded
    group_values: Any  # held like those, because every piece may list a million


class Survey:
    """What the checks found in every piece. Each is then sorted at once or, if it will be needed again, `kept`."""

    def __init__(
        self, feed: Feed, schema: Schema, kept: bool, suspects: Suspects | None = None, earlier: Survey | None = None
    ) -> None:
        self._feed, self.schema, self.kept, workers = feed, schema, kept, feed.workers
        self.file: SpillFile | None = earlier.file if earlier else workers.spill_file()
        if earlier:
            self.pieces: list[Any] = workers.submit(partial(_check_again, schema, self.file), earlier.pieces)
        else:
            more = [*suspects.predictions, *suspects.others] if suspects else []
            self.pieces = feed.map(partial(_read, schema, kept, suspects, self.file), schema, more)
        self.digests: list[Digest] = workers.gather(workers.submit(attrgetter("digest"), self.pieces), "Reading")
        self.findings = combine(digest.findings for digest in self.digests)
        self.findings.is_selective |= _differ_between_pieces(self.digests, self.findings)

    def again(self, schema: Schema) -> Survey:
        """The same columns under other options. Only the source can say where a bad row is."""
        if self.kept and not (survey := Survey(self._feed, schema, True, earlier=self)).findings.faults:
            return survey
        return Survey(self._feed, schema, True)

    def contents(self) -> list[Any]:
        return self._feed.workers.submit(attrgetter("content"), self.pieces)

    def group_values(self) -> Iterator[Any]:
        workers, pieces = self._feed.workers, self.pieces if self.schema.name_of("by") else []
        for piece in track(pieces, "Grouping", len(pieces)):
            yield from workers.gather(workers.submit(_group_values, [piece]), "Grouping")[0]

    def labelled(self) -> tuple[Array, Array | None]:
        """The scores and any counts of the rows that have a label."""
        workers = self._feed.workers
        parts = workers.gather(workers.submit(partial(_labelled, self.schema), self.pieces), "Reading")
        scores, counts = zip(*(part for part in parts if len(part[0])), strict=True)
        return np.concatenate(scores), None if counts[0] is None else np.concatenate(counts)


def _read(
    schema: Schema, kept: bool, suspects: Suspects | None, file: SpillFile | None, number: int, piece: Any
) -> Surveyed:
    table, columns = open_piece(schema, number, piece)
    sifted = sift(columns, schema)
    if kept:
        content: Any = hold(columns._replace(place=position_place), file)
    else:
        content = sort_run(schema, {}, file, as_rows(sifted, Origin(schema), Others(None, 0, None), ()))
    return _surveyed(schema, sifted, tally(table, suspects, sifted) if suspects else {}, content, file)


def _check_again(schema: Schema, file: SpillFile | None, piece: Surveyed) -> Surveyed:
    return _surveyed(schema, sift(loaded(piece.content), schema), {}, piece.content, file)


def _surveyed(schema: Schema, sifted: Sifted, scatters: Scatters, content: Any, file: SpillFile | None) -> Surveyed:
    values, sides = hold(sifted.keys["by"].values, file) if "by" in sifted.keys else [], []
    if schema.drop_missing and not (schema.partly_labelled or schema.counts or sifted.findings.awaited):
        sides = [sifted.scores[0], sifted.scores[0][:0]]
        if sifted.with_unlabelled and sifted.kept is not None:
            everyone = sifted.with_unlabelled()
            sides[1] = everyone.scores[0][~keep(sifted.kept, everyone.kept)]
    thinned = [(scores[:: (step := len(scores) // THINNED + 1)].copy(), step) for scores in sides]
    return Surveyed(Digest(sifted.findings, sifted.scores[0].dtype, scatters, thinned), content, values)


def _differ_between_pieces(digests: list[Digest], findings: Findings) -> bool:
    """Whether labels follow the score, though they do in no one piece, as when reviewed rows have their own files."""
    if len(digests) < 2 or not (findings.dropped_missing and all(digest.thinned for digest in digests)):
        return False
    sides, steps = [], []
    for parts in zip(*(digest.thinned for digest in digests), strict=True):
        steps.append(longest := max(step for _, step in parts))
        sides += [np.concatenate([own[np.arange(0, len(own), longest / step).astype(np.intp)] for own, step in parts])]
    scores, has_label = np.concatenate(sides), np.repeat([True, False], list(map(len, sides)))
    repeats = max((census.repeats for census in findings.censuses.values()), default=1.0)
    # As sampled, they show whether it is beyond chance; scaled up, whether it is large enough to matter.
    return all(depends_on_score(scores, has_label, n, repeats) for n in (None, np.where(has_label, *steps)))


def _group_values(piece: Surveyed) -> list[Any]:
    return loaded(piece.group_values)


def _labelled(schema: Schema, piece: Surveyed) -> tuple[Array, Array | None]:
    sifted = sift(loaded(piece.content)._replace(ids={}), schema)
    return sifted.scores[0], sifted.sizes.get("counts")
