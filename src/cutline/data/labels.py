"""Which label is the positive class. It is never guessed."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from cutline.errors import BLANK, InputError, Notice
from cutline.wording import listing, quote, subject

# Empty cells aside, these are the words that R, pandas, SQL and spreadsheets write for a missing value.
MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n"})
CONVENTIONS = (("1", "0"), ("1", "-1"), ("yes", "no"), ("positive", "negative"))
TRUTH = {"true": "1", "false": "0"}
WHOLE_NUMBER = re.compile(r"([+-]?)0*(\d+)(?:[.,]0*)?(?:e\+?0+)?", re.ASCII | re.IGNORECASE)


class Standing(Enum):
    POSITIVE = auto()
    NEGATIVE = auto()
    LEFT_OUT = auto()
    MISSING = auto()


class LabelRule(NamedTuple):
    """The label options, as text."""

    positive: str | None
    negative: str | None
    one_vs_rest: bool
    markers: tuple[str, ...]


class ClassNames(NamedTuple):
    positive: str
    negative: str | None
    warnings: tuple[Notice, ...] = ()


def spelling(value: Any) -> str:
    """A label as outputs show it: unpadded, and with 1.0 and +1 as 1."""
    if type(value) is int:
        return str(value)
    if isinstance(value, Decimal):
        value = format(value, "f")  # its own spelling of zero is 0E-9
    text = "" if value is None else value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    text = unicodedata.normalize("NFC", text).strip()
    whole = WHOLE_NUMBER.fullmatch(text.replace("−", "-"))
    return text if whole is None else "-" + whole[2] if whole[1] == "-" and whole[2] != "0" else whole[2]


def identity(label: str) -> str:
    """Spellings with the same identity are one label."""
    folded = label.casefold()
    return TRUTH.get(folded, folded)


@lru_cache(maxsize=1024)
def standing_of(label: str, rule: LabelRule) -> Standing:
    """Place one label without seeing the others, as a partition must. `name_classes` then checks the whole."""
    key = identity(label)
    if rule.positive is not None and key == identity(rule.positive):
        return Standing.POSITIVE
    if rule.negative is not None and key == identity(rule.negative):
        return Standing.NEGATIVE
    if key in MISSING_WORDS or any(label.casefold() == spelling(marker).casefold() for marker in rule.markers):
        return Standing.MISSING
    if rule.positive is None and any(key == positive for positive, _ in CONVENTIONS):
        return Standing.POSITIVE
    return Standing.NEGATIVE if rule.negative is None else Standing.LEFT_OUT


def distinct(labels: Iterable[str]) -> dict[str, str]:
    """One spelling for each identity, whatever order they were met in."""
    return {identity(label): label for label in sorted(labels)}


def convention_of(keys: Collection[str]) -> tuple[str, str] | None:
    return next((pair for pair in CONVENTIONS if all(key in pair for key in keys)), None)


@lru_cache(maxsize=16)
def name_classes(labels: frozenset[str], rule: LabelRule, column: str | None) -> ClassNames:
    """Check every label found against the options, and name the two classes."""
    found = distinct(label for label in labels if standing_of(label, rule) is not Standing.MISSING)
    holds = f"{subject('label', column)} holds {listing(found.values())}"
    if rule.negative is not None and rule.one_vs_rest:
        raise InputError(
            "conflicting_options",
            "`negative` leaves other labels out and `one_vs_rest` counts them as negative. Give only one.",
        )
    positive = rule.positive or _conventional_positive(found, rule, holds)
    key = identity(positive)
    others = [label for other, label in found.items() if other != key]
    if rule.negative is not None and identity(rule.negative) == key:
        raise InputError(
            "conflicting_options",
            f"{quote(positive)} cannot be both classes. Give different `positive` and `negative` labels.",
        )
    left_out = [label for label in others if standing_of(label, rule) is Standing.LEFT_OUT]
    if key not in found and (len(others) > 1 or left_out):
        raise InputError("unknown_label", f"{holds}, but not {quote(positive)}. Give one of those as `positive`.")
    if left_out and len(left_out) == len(others):
        raise InputError("unknown_label", f"{holds}, but not {quote(rule.negative)}. Give one of those as `negative`.")
    if len(others) > 1 and rule.negative is None and not rule.one_vs_rest:
        raise InputError(
            "too_many_labels",
            f"{holds}: more than two labels. Name the `negative` one to leave the other rows out, "
            f"or use `one_vs_rest` to count all but {quote(positive)} as negative.",
            {"negative": BLANK},
        )
    unnamed = MISSING_WORDS - found.keys()
    words = sorted(label for label in labels if label and identity(label) in unnamed)
    if words and not others and rule.negative is None:
        raise InputError(
            "unclear_label",
            f"{holds} and {quote(words[0])}, which could be a class or a missing value. "
            "If it is a class, name it as `negative`; if not, name the true negative label and use `drop_missing`.",
            {"negative": BLANK},
        )
    warnings = []
    if rule.positive is not None and key not in found:
        sentence = f"No row is labelled {quote(positive)}: every label is {listing(others)}. Check the spelling."
        warnings.append(Notice("unseen_positive", sentence, positive=positive, labels=others))
    if words and rule.one_vs_rest:
        sentence = f"Rows labelled {listing(words)} were dropped as missing, not counted as negative."
        warnings.append(Notice("labels_dropped", sentence, labels=words))
    negative = rule.negative or (others[0] if others and not rule.one_vs_rest else None)
    return ClassNames(found.get(key, positive), negative and found.get(identity(negative), negative), tuple(warnings))


def _conventional_positive(found: dict[str, str], rule: LabelRule, holds: str) -> str:
    convention = convention_of(found)
    if convention is not None and (rule.negative is None or identity(rule.negative) == convention[1]):
        return "true" if found.get("0", "").casefold() == "false" else convention[0]
    if len(found) > 20:
        raise InputError(
            "too_many_labels",
            f"{holds}: too many values for two classes. Check that `label` and `score` are not swapped, "
            "or name the `positive` class and use `one_vs_rest`.",
        )
    remedy = ", and either the `negative` one or `one_vs_rest`" if len(found) > 2 and not rule.one_vs_rest else ""
    raise InputError("unclear_positive", f"{holds}. Name the `positive` class{remedy}.", {"positive": BLANK})
