"""Find the label and the score by the few rules that docs/data.md states. Anything else is put to the user."""

from collections.abc import Sequence
from typing import NamedTuple

from cutline.data.labels import convention_of, identity
from cutline.data.predicted import ROUNDING, meaning
from cutline.errors import BLANK, InputError
from cutline.io.finding.profiles import (
    FEW_ROWS,
    FILLERS,
    PREDICTION_WORDS,
    SCORE_WORDS,
    SIZE_WORDS,
    TRUTH_WORDS,
    Profile,
    words_in,
)
from cutline.io.table import Table
from cutline.wording import listing, quote

NEGATIONS = {"no", "not", "non"}
ANOTHER_CLASS = "\0"
SIDES = {"1": ("1", "yes", "true", "pos", "positive"), "0": ("0", "-1", "no", "false", "neg", "negative")}


class Pick(NamedTuple):
    column: str | None
    candidates: list[str]  # likeliest first
    doubt: str = ""  # why the column that seems to fit was not taken
    also: str | None = None  # another option that must be given


def choose(profiles: dict[str, Profile], label: str | None, score: str | None, positive: str | None) -> dict[str, Pick]:
    """A pick for the label and one for the score. A column that is given stands."""
    free = [each for name, each in profiles.items() if name not in (label, score) and not each.is_id]
    scores = [profiles[score]] if score else sorted(filter(_could_be_score, free), key=_score_rank)
    key = None if positive is None else identity(positive)
    labels = Pick(label, [label]) if label else _pick_label(free, scores, key, score_is_given=bool(score))
    if score:
        return {"label": labels, "score": Pick(score, [score])}
    truth = None if labels.column is None else profiles[labels.column]
    free, scores = ([each for each in columns if each is not truth] for columns in (free, scores))
    return {"label": labels, "score": _pick_score(free, scores, truth, key)}


def _could_be_score(column: Profile) -> bool:
    if column.is_packed or not column.is_numeric or not column.labels:
        return column.is_packed or column.is_numeric
    if len(column.labels) > 2:
        return not column.is_named_label
    return column.named(SCORE_WORDS) and not column.is_whole_column  # a long file may start with nothing but zeros


def _score_rank(column: Profile) -> tuple[bool, bool]:
    return not column.is_probability, not column.is_named_score


def _pick_label(columns: list[Profile], scores: list[Profile], positive: str | None, *, score_is_given: bool) -> Pick:
    named = [each for each in columns if each.is_named_label and (each.labels or not each.spellings)]
    rest = [each for each in columns if each not in named and not each.named(PREDICTION_WORDS)]
    holding = [each for each in rest if positive in each.labels and not (each.is_numeric or each.is_conventional)]
    # In a long file the first rows may all be of one class.
    two = [each for each in rest if len(each.labels) == 2 or (len(each.labels) == 1 and not each.is_whole_column)]
    candidates = list(dict.fromkeys([*named, *holding, *two]))
    names = [each.name for each in candidates]
    features = [each for each in columns if each not in two and not each.is_named_score]
    is_bare = not features or (len(columns) == 2 and not score_is_given)
    fitting = named or holding or ([each for each in two if not each.is_named_score] if is_bare else [])
    if len(fitting) != 1:
        return Pick(None, names)
    (label,), is_alone = fitting, len(candidates) == 1
    filled = sum(cell in label.spellings for cell in label.cells)  # a prediction is not mostly blank, as an audit is
    if label.named(TRUTH_WORDS) or (is_alone and filled < max(FEW_ROWS, len(label.cells) / 2)):
        return Pick(label.name, names)
    for score in scores[:20]:
        if score is not label and label.top_class(score) is not None:
            cut = f"A threshold on {quote(score.name)} reproduces {quote(label.name)}, so that may be a prediction."
            return Pick(None, names, cut)
    if len(label.labels) == 1 and any(len(each.labels) == 2 for each in two):
        return Pick(None, names, f"The first rows of {quote(label.name)} are all alike, so it may be a prediction.")
    return Pick(label.name, names)


def _pick_score(columns: list[Profile], candidates: list[Profile], label: Profile | None, positive: str | None) -> Pick:
    names = [each.name for each in candidates]
    classes = {} if label is None else label.labels
    convention = convention_of(classes) if classes else None
    positive = positive or (convention[0] if convention else None)
    mentions = {each: _class_named(each, [*classes, *filter(None, [positive])]) for each in candidates}
    is_own = {each: meaning(key) == meaning(positive or "") for each, (key, _) in mentions.items() if key is not None}
    own_words = FILLERS | SCORE_WORDS | PREDICTION_WORDS | set(label.words if label else ()) - TRUTH_WORDS
    plain = [each for each, (_, words) in mentions.items() if words <= own_words]

    usable = [each for each in candidates if not each.named(SIZE_WORDS) or each.is_named_score]
    named = [each for each in usable if each.is_named_score or (each in is_own and each in plain)]
    if others := [each for each in named if is_own.get(each) is False]:
        fitting = [each for each in named if is_own.get(each)] if len(named) == len(others) + 1 else []
        if not fitting or not _add_up(named):
            if label is not None and positive is None:
                return Pick(None, names, "Say also which class is `positive`.", "positive")
            return Pick(None, names, f"{quote(others[0].name)} seems to be another class's." if label else "")
    elif len(usable) == 1:
        is_key = usable[0].is_whole_numbers and usable[0].never_repeats
        fitting = named or ([] if is_key or len(columns) > 1 or is_own.get(usable[0]) is False else usable)
    else:
        has_rival = any(each.is_probability or each.is_packed for each in usable if each not in named)
        fitting = named if len(named) == 1 and named[0] in plain and not has_rival else []
    if not fitting or fitting[0].is_prediction:
        return Pick(None, names)
    doubt = _disagreement(fitting[0], [each for each in columns if each.is_prediction], positive)
    return Pick(None if doubt else fitting[0].name, names, doubt)


def _class_named(column: Profile, classes: list[str]) -> tuple[str | None, set[str]]:
    """The class that a name such as p_spam speaks of, and its other words. p_not_spam speaks of another class."""
    spellings = {tuple(words_in(key)): key for key in classes}
    if convention_of(classes) is not None:
        spellings |= {(word,): side for side, words in SIDES.items() for word in words}
    words = column.words
    for size in sorted(set(map(len, spellings)) - {0}, reverse=True):
        for at in range(len(words)):
            if (key := spellings.get(tuple(words[at : at + size]))) is not None:
                rest = {*words[:at], *words[at + size :]}
                return ANOTHER_CLASS if rest & NEGATIONS else key, rest - NEGATIONS
    return ANOTHER_CLASS if column.named(NEGATIONS) else None, set(words) - NEGATIONS


def _add_up(columns: list[Profile]) -> bool:
    """Whether these are the probabilities of all the classes."""
    numbers = [dict(each.numbers()) for each in columns]
    rows = set.intersection(*map(set, numbers))
    return bool(rows) and all(abs(sum(each[row] for each in numbers) - 1) < ROUNDING * len(columns) for row in rows)


def _disagreement(score: Profile, predictions: list[Profile], positive: str | None) -> str:
    """Why `score` cannot be what the predictions beside it were made from, if it cannot."""
    varied = [each for each in predictions if len(each.labels) > 1 and not score.is_packed]
    for prediction in varied:
        top, classes = prediction.top_class(score), set(map(meaning, prediction.labels))
        if top is not None and (meaning(positive or "") not in classes or meaning(top) == meaning(positive or "")):
            return ""
    if not varied:
        return ""
    return (
        f"{quote(score.name)} is not highest where {quote(varied[0].name)} predicts the positive class. If it is the "
        "confidence in whichever class was predicted, name that column as `predicted`."
    )


def unclear(table: Table, picks: dict[str, Pick]) -> InputError:
    """Ask for these roles. Had only one column fitted, it would have been taken, so none is offered."""
    needs = {"label": "two classes that are not predictions", "score": "more than two different numbers"}
    doubts = [
        f"The {role} could be {_one_of(pick.candidates)}. {pick.doubt}".strip()
        if pick.candidates
        else f"No column looks like a {role}, with {needs[role]}; the columns are {listing(table.columns, 30)}."
        for role, pick in picks.items()
    ]
    if not all(pick.candidates for pick in picks.values()):
        doubts.append(f"The first row holds {listing([cells[0] for cells in table.sample().values() if cells], 30)}.")
    options = " and ".join(f"`{role}`" for role in picks)
    return InputError(
        "unclear_columns",
        f"Name the {options} column{'s' * (len(picks) > 1)} of {table.source or 'the data'}. {' '.join(doubts)}",
        dict.fromkeys([*picks, *(pick.also for pick in picks.values() if pick.also)], BLANK),
        candidates={role: pick.candidates for role, pick in picks.items()},
    )


def _one_of(names: Sequence[str]) -> str:
    return "one of " * (len(names) > 1) + listing(names, 20)
