"""From a request to checked rows."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from cutline.errors import InputError
from cutline.sources.categories import as_categories
from cutline.sources.checks import Columns, conclude, markers_of, sift
from cutline.sources.groups import number_groups, present_values, sorted_names
from cutline.sources.numbers import Context, as_numbers
from cutline.sources.others import Others, shared_index
from cutline.sources.rows import Origin, Request, Rows
from cutline.sources.table import position_place


def read(request: Request) -> Rows:
    """Read and check the columns that `request` names."""
    return read_models(request, [request.score])[0]


def read_models(request: Request, scores: Sequence[Any]) -> list[Rows]:
    """Read several score columns at once. A row that is dropped for one is dropped for all."""
    origin = Origin("")
    index = shared_index({"label": request.label, "score": scores[0], "weights": request.weights})

    def numbers(values, role):
        return None if values is None else as_numbers(values, Context(role, None, position_place))

    columns = Columns(
        None if request.label is None else as_categories(request.label, "label"),
        [numbers(score, "score") for score in scores],
        numbers(request.weights, "weights"),
        numbers(request.counts, "counts"),
        None if request.by is None else as_categories(request.by, "by"),
        [None] * len(scores),
        origin,
        position_place,
    )
    if len({len(c[0]) for c in (columns.label, *columns.scores, columns.weights, columns.counts, columns.by) if c}) > 1:
        raise InputError("The columns differ in length.")
    sifted = sift(columns, request)
    conclude(sifted.findings, request, origin)
    names = sorted_names(present_values(sifted.by)) if sifted.by else ()
    groups = number_groups(sifted.by, names) if sifted.by else None
    others = Others(None, sifted.findings.total, sifted.kept, markers_of(request), index)
    return [
        Rows(
            sifted.is_positive, values, copy(origin), others, sifted.weights, sifted.counts, groups, names, sifted.kept
        )
        for values in sifted.scores
    ]
