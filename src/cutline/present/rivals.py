"""What a decision's reader must know of the models that were not chosen."""

from collections.abc import Sequence

from cutline.errors import InputError, Notice
from cutline.present.numbers import digits_apart, figure
from cutline.results.comparing.pairs import compare_models
from cutline.results.model import Model
from cutline.wording import quote

BY_CHANCE = 0.05


def named_warnings(models: Sequence[Model]) -> list[Notice]:
    return [warning.led_by(f"For {quote(model.origin.score)}") for model in models for warning in model.warnings]


def others_of(model: Model) -> list[Model]:
    return [peer for peer in model.peers if peer is not model]


def better_rival(model: Model) -> str | None:
    """The rival with the highest AUC, if its lead is more than chance would give the best of so many."""
    others = others_of(model)
    best = max(others, key=lambda peer: peer.areas.auc, default=model)
    if not best.areas.auc > model.areas.auc:
        return None
    try:
        found = compare_models(best, model, paired=True)
    except InputError:  # rows on disk cannot be paired, and the unpaired test is the more cautious
        found = compare_models(best, model, paired=False)
    if not found.p_value < BY_CHANCE / len(others):
        return None
    theirs, own = (figure("auc", auc, digits_apart("auc", *found.auc)) for auc in found.auc)
    return (
        f"Another model, {quote(best.origin.score)}, ranks these rows better by more than chance: its AUC is {theirs}, "
        f"against {own} for the one used here."
    )
