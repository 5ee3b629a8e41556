"""Find the label and score columns when one clearly fits. A doubt is put to the user."""

from typing import NamedTuple

from cutline.data.labels import convention_of, identity
from cutline.errors import InputError
from cutline.io.finding.profiles import (
    LABEL_WORDS,
    PREDICTION_WORDS,
    SCORE_WORDS,
    WEIGHT_WORDS,
    Profile,
    words_in,
)
from cutline.io.table import Table
from cutline.wording import listing, quote

# Beside a word such as "label", these still name the truth; "label_source" and "age_class" name something else.
QUALIFIERS = {"ground", "is", "binary", "real", "correct", "test", "val"}
NEGATIONS = {"0", "-1", "no", "not", "non", "neg", "negative", "false"}
TOP_CLASS = "If it is the confidence in the predicted class, take it from 1 wherever that class is the negative one."
EITHER_WAY = {"label", "labels", "class", "y"}  # tools give these names to their predictions too
AFFIRMATIONS = {"1", "yes", "pos", "positive", "true"}


class Candidates(NamedTuple):
    """Candidates come likeliest first."""

    label: str | None
    score: str | None
    label_candidates: list[str]
    score_candidates: list[str]
    positive: str | None = None  # the class that the first score candidate is named after, if none was given
    label_caveat: str = ""  # why a well-named column was not taken
    score_caveat: str = ""


def profiles_of(table: Table) -> dict[str, Profile]:
    return {name: Profile(name, cells, table.markers) for name, cells in table.sample().items()}


def choose(profiles: dict[str, Profile], label: str | None, score: str | None, positive: str | None) -> Candidates:
    """Fill in whichever of `label` and `score` is None and clear."""
    free = [profile for name, profile in profiles.items() if name not in (label, score) and not profile.is_index]
    labels = [profiles[label]] if label else _label_candidates(free, positive)
    if label is None:
        label = _clear_label(labels, [profiles[score]] if score else free, positive)
    free = [profile for profile in free if profile.name != label]
    scores = [profiles[score]] if score else _score_candidates(free)
    if score is None:
        sides = {profile.name: _side(profile, labels[0] if labels else None, positive) for profile in scores}
        scores.sort(
            key=lambda p: (
                not _is_sound(p, free),
                sides[p.name] < 0,
                -sides[p.name],
                not p.is_probability,
                not _is_named_score(p),
            )
        )
        score = _clear_score(scores, sides, free)
    named_after = None
    if labels and scores and positive is None and not labels[0].is_conventional:
        named_after = next((name for name in labels[0].labels.values() if _side(scores[0], labels[0], name) > 0), None)
    predicted = next((p.name for p in labels if label is None and _hides_the_truth(p, labels, free + scores)), None)
    top_class = next((p.name for p in scores if score is None and _is_top_class(p, free)), None)
    return Candidates(
        label,
        score,
        [profile.name for profile in labels],
        [profile.name for profile in scores],
        named_after,
        "" if predicted is None else f" A threshold reproduces {quote(predicted)}, so that may be a prediction.",
        "" if top_class is None else f" {quote(top_class)} is never under 0.5. {TOP_CLASS}",
    )


def _is_named_label(profile: Profile) -> bool:
    return profile.named(LABEL_WORDS) and set(profile.words) <= LABEL_WORDS | QUALIFIERS


def _is_named_score(profile: Profile) -> bool:
    return profile.named(SCORE_WORDS | PREDICTION_WORDS)


def _label_candidates(profiles: list[Profile], positive: str | None) -> list[Profile]:
    def fits(profile: Profile) -> bool:
        if _is_named_score(profile):
            return False
        if _is_named_label(profile):
            return bool(profile.labels) or not profile.spellings
        if positive is not None and identity(positive) in profile.labels:
            return len(profile.labels) <= 2 or not profile.is_numeric
        # In a long file the first rows may all be of one class.
        return len(profile.labels) == 2 or (len(profile.labels) == 1 and not profile.is_whole_column)

    def rank(profile: Profile) -> tuple[bool, ...]:
        if _is_named_label(profile):
            return (True,) if _hides_the_truth(profile, candidates, profiles) else ()
        return len(candidates) < 20 and _looks_predicted(profile, profiles), not profile.is_conventional

    candidates = list(filter(fits, profiles))
    return sorted(candidates, key=rank)


def _clear_label(candidates: list[Profile], scores: list[Profile], positive: str | None) -> str | None:
    named = list(filter(_is_named_label, candidates))
    if named:
        return named[0].name if len(named) == 1 and not _hides_the_truth(named[0], candidates, scores) else None
    if positive is not None:
        candidates = [c for c in candidates if identity(positive) in c.labels or len(c.labels) == 1]
    if len(candidates) != 1 or _looks_predicted(candidates[0], scores):
        return None
    return candidates[0].name


def _hides_the_truth(named: Profile, candidates: list[Profile], scores: list[Profile]) -> bool:
    """A "label" that a threshold reproduces may be a prediction, if another column could be the truth."""
    rivals = [c for c in candidates if c is not named and (c.is_conventional or c.labels.keys() == named.labels.keys())]
    rivals = [rival for rival in rivals[:20] if len(rival.labels) == 2 and rival.goes_with(named)]
    if not rivals or not set(named.words) <= EITHER_WAY:
        return False
    cut = filter(named.is_cut_from, list(filter(_is_named_score, scores))[:20])
    return any(not rival.is_cut_from(score) for score in cut for rival in rivals)


def _score_candidates(profiles: list[Profile]) -> list[Profile]:
    numeric = [profile for profile in profiles if profile.is_numeric and not _is_named_label(profile)]
    varied = [profile for profile in numeric if len(profile.spellings) > 2 and len(profile.labels) not in (1, 2)]
    # The first rows of a long file may hold nothing but zeros.
    undecided = [profile for profile in numeric if not profile.is_whole_column and profile not in varied]
    named = [profile for profile in undecided if profile.named(SCORE_WORDS)]
    return varied + named if varied or named else undecided


def _side(profile: Profile, label: Profile | None, positive: str | None) -> int:
    """1 if the name speaks of the positive class, as p_spam does, -1 if it speaks of another, else 0."""
    labels = {} if label is None else label.labels
    convention = convention_of(labels)
    key = identity(positive) if positive is not None else convention[0] if convention else None

    def mentions(text: str) -> bool:
        words = words_in(text)
        return any(profile.words[at : at + len(words)] == words for at in range(len(profile.words))) and bool(words)

    if profile.name.isdecimal() and profile.name != "0":
        return -(
            key == "0" and profile.name == "1"
        )  # a position in a file without a header, or the second column of predict_proba
    if key is None:
        return -any(map(mentions, labels))
    for named in sorted({key, *labels}, key=len, reverse=True):
        if mentions(named):
            negated = any(mentions(f"{negation} {named}") for negation in ("not", "non", "no"))
            return 1 if named == key and not negated else -1
    reverse = -1 if convention is not None and key == convention[1] else 1
    return reverse * (-1 if profile.named(NEGATIONS) else profile.named(AFFIRMATIONS))


def _is_sound(profile: Profile, others: list[Profile]) -> bool:
    """Whether nothing marks a numeric column as an id, a weight or a predicted class."""
    if len(profile.spellings) == 1:
        return True
    is_class = profile.named(PREDICTION_WORDS) and not profile.named(SCORE_WORDS) and bool(profile.labels)
    return not (profile.counts_rows or profile.named(WEIGHT_WORDS) or is_class or _is_top_class(profile, others))


def _is_top_class(profile: Profile, others: list[Profile]) -> bool:
    """A probability that never falls below one half may be that of whichever class was predicted."""
    if not _is_named_score(profile) or min(profile.numbers.values(), default=0) < 0.5:
        return False
    predictions = (other for other in others if other.named(PREDICTION_WORDS) and len(other.labels) == 2)
    is_unexplained = profile.is_probability and any(not hard.is_cut_from(profile, least=1) for hard in predictions)
    return "confidence" in profile.words or is_unexplained


def _clear_score(candidates: list[Profile], sides: dict[str, int], others: list[Profile]) -> str | None:
    sound = [profile for profile in candidates if _is_sound(profile, others)]
    fitting = [profile for profile in sound if _is_named_score(profile) or sides[profile.name]]
    if len(fitting) == 1 and sides[fitting[0].name] < 0:
        fitting += [profile for profile in sound if profile is not fitting[0] and profile.complements(fitting[0])]
    if len(fitting) == 2 and fitting[0].complements(fitting[1]):
        fitting = [p for p in fitting if sides[p.name] > 0] or [p for p in fitting if not sides[p.name]]
    elif not fitting and len(sound) == 1 and (sound[0].is_probability or len(others) == 1):
        fitting = [] if any(profile.named(SCORE_WORDS) for profile in candidates) else sound
    return fitting[0].name if len(fitting) == 1 and sides[fitting[0].name] >= 0 else None


def _looks_predicted(label: Profile, profiles: list[Profile]) -> bool:
    """y_model1 beside y_model1_prob is that model's prediction, as is any column that a threshold reproduces."""
    scores = _score_candidates(profiles)
    return any(score.name.startswith(label.name + "_") and label.words[0] == "y" for score in scores) or any(
        map(label.is_cut_from, scores[:20])
    )


def unclear(table: Table, choice: Candidates, roles: list[str]) -> InputError:
    """Ask for the columns in `roles`."""
    candidates = {"label": choice.label_candidates, "score": choice.score_candidates}
    caveats = {"label": choice.label_caveat, "score": choice.score_caveat}
    needs = {"label": "two classes that are not predictions", "score": "more than two different numbers"}
    doubts = [
        f"The {role} could be {listing(candidates[role], 20)}.{caveats[role]}"
        if candidates[role]
        else f"No column looks like a {role}, with {needs[role]}; the columns are {listing(table.columns, 30)}."
        for role in roles
    ]
    if not all(candidates[role] for role in roles):
        doubts.append(f"The first row holds {listing([cells[0] for cells in table.sample().values()], 30)}.")
    suggestion = {role: candidates[role][0] for role in roles if candidates[role]}
    options = " and ".join(f"`{role}`" for role in roles)
    is_complete = len(set(suggestion.values())) == len(roles) and not (
        choice.score_caveat and len(candidates["score"]) == 1
    )
    if choice.positive is not None:
        suggestion["positive"] = choice.positive
    return InputError(
        "unclear_columns",
        f"Name the {options} column{'s' * (len(roles) > 1)} of {table.source or 'the data'}. {' '.join(doubts)}",
        suggestion if is_complete else None,
    )
