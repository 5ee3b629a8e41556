"""What a column's name and first rows say about the part that it can play."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from cutline.data.labels import convention_of, distinct, identity, spelling
from cutline.io.elements import sample_with
from cutline.io.names import POSITION_SUFFIX
from cutline.io.table import SAMPLE_ROWS, Table
from cutline.io.text.layout import is_marker, is_numeral

MOST_LABELS = 20
FEW_ROWS = 10  # in fewer, any pattern may be chance

TRUTH_WORDS = {"truth", "true", "actual", "gold", "observed", "obs", "ytrue"}
LABEL_WORDS = {"label", "labels", "target", "outcome", "class", "y", *TRUTH_WORDS}
CONFIDENCE_WORDS = {"confidence", "conf", "certainty"}
PROBABILITY_WORDS = {"prob", "probs", "proba", "probability", "probabilities", "p", "yprob", *CONFIDENCE_WORDS}
SCORE_WORDS = {"score", "scores", "yscore", "logit", "logits", "margin", "risk", "propensity", "oof", "output"}
SCORE_WORDS |= PROBABILITY_WORDS
PREDICTION_WORDS = {"pred", "preds", "predict", "predicted", "prediction", "predictions", "ypred", "yhat", "hat"}
PREDICTION_WORDS |= {"scored", "flagged", "decision", "guess"}
# These leave a name its meaning, where other words change it: "label_source", "age_class", "credit_score".
FILLERS = {"y", "is", "of", "class", "ground", "binary", "real", "test", "val", "model", "raw", "calibrated"}
TIME_WORDS = {"timestamp", "ts", "time", "date", "datetime", "at"}
ID_WORDS = {"id", "idx", "index", "key", "row", "rownum", "rank", "fold", "kfold", "version", "year"}
SIZE_WORDS = {"weight", "weights", "count", "counts", "threshold", "cutoff"}
PACKED = re.compile(r"[\[{(].{0,200}?\d\.\d")


def words_in(text: str) -> list[str]:
    """y_predProb1 is y, pred, prob and 1."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[^\W\d_]+|(?:(?<![^\W_])-)?\d+", spaced.casefold())


class Profile:
    def __init__(self, name: str, cells: list[str], markers: tuple[str, ...], *, has_heading: bool = True) -> None:
        self.name, self.cells = name, cells
        self.words = words_in(POSITION_SUFFIX.sub("", name)) if has_heading else []
        self.is_whole_column = len(cells) < SAMPLE_ROWS
        self.spellings = {cell for cell in set(cells) if not is_marker(cell, markers)}

    def named(self, words: set[str]) -> bool:
        return not words.isdisjoint(self.words)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The distinct labels by identity, or nothing if these cannot be labels."""
        if len(self.spellings) > 3 * MOST_LABELS:
            return {}
        labels = distinct(map(spelling, self.spellings))
        fractional = any(is_numeral(label) and not label.lstrip("-").isdecimal() for label in labels.values())
        return {} if fractional or len(labels) > MOST_LABELS or self.is_packed else labels

    @cached_property
    def is_numeric(self) -> bool:
        """A stray word does not stop a column being the score: it should be reported as the bad cell that it is."""
        return bool(self._some) and 2 * sum(map(is_numeral, self._some)) >= len(self._some)

    @cached_property
    def is_packed(self) -> bool:
        """Whether the cells are vectors, records or the like, in which the score may be."""
        return 2 * sum(bool(PACKED.search(cell)) for cell in self._some) > len(self._some)

    @cached_property
    def _some(self) -> list[str]:
        return sorted(self.spellings)[:: len(self.spellings) // 40 + 1]

    def numbers(self) -> Iterator[tuple[int, float]]:
        """Roughly parsed, each after its row."""
        for row, cell in enumerate(self.cells):
            with suppress(ValueError):
                if cell in self.spellings:
                    yield row, float(cell.replace(",", ".").replace("−", "-").replace("%", "e-2"))

    @cached_property
    def is_whole_numbers(self) -> bool:
        return self.is_numeric and all(number.is_integer() for _, number in self.numbers())

    @cached_property
    def is_probability(self) -> bool:
        return self.is_numeric and not self.is_whole_numbers and all(0 <= n <= 1 for _, n in self.numbers())

    @property
    def is_conventional(self) -> bool:
        return bool(self.labels) and convention_of(self.labels) is not None

    @property
    def is_named_label(self) -> bool:
        return self.named(LABEL_WORDS) and set(self.words) <= LABEL_WORDS | FILLERS

    @property
    def is_named_score(self) -> bool:
        return self.named(SCORE_WORDS | PREDICTION_WORDS)

    @property
    def is_prediction(self) -> bool:
        return self.named(PREDICTION_WORDS) and bool(self.labels) and not (self.named(SCORE_WORDS) and self.is_numeric)

    @property
    def never_repeats(self) -> bool:
        return len(self.spellings) == len(self.cells)

    @cached_property
    def is_id(self) -> bool:
        """A row number, a key, a time, or free text."""
        last = self.words[-1] if self.words else ""
        if last in TIME_WORDS:
            return True
        if not self.is_numeric:
            is_text = not self.labels or (self.never_repeats and len(self.cells) > 2 and not self.is_named_label)
            return is_text and not self.is_packed and bool(self.spellings)
        if self.is_named_score:  # score_id is no score, but risk_index and risk_10_year are
            return last in ID_WORDS - {"index", "year"} and self.is_whole_numbers
        is_counter = len(self.spellings) > 2 and all(b - a == 1 for (_, a), (_, b) in pairwise(self.numbers()))
        is_unnamed = POSITION_SUFFIX.fullmatch(self.name) or self.name.startswith(("Unnamed: ", "__index_level"))
        return self.is_whole_numbers and bool(last in ID_WORDS or is_unnamed or is_counter)

    def by_class(self, score: "Profile") -> dict[str, list[float]]:
        """The scores in each class of this column."""
        keys = {cell: identity(spelling(cell)) for cell in self.spellings}
        found: dict[str, list[float]] = {}
        for row, number in score.numbers():
            if row < len(self.cells) and self.cells[row] in keys:
                found.setdefault(keys[self.cells[row]], []).append(number)
        return found

    def top_class(self, score: "Profile") -> str | None:
        """The class whose rows are those above some threshold on `score`, if there is one."""
        spans = sorted((min(numbers), max(numbers), key) for key, numbers in self.by_class(score).items())
        if len(spans) < 2 or spans[0][0] == spans[-1][1]:
            return None
        return spans[-1][2] if all(high <= spans[-1][0] for _, high, _ in spans[:-1]) else None


def profiles_of(table: Table, score: str | None = None) -> dict[str, Profile]:
    has_header = table.columns != [str(number) for number in range(1, len(table.columns) + 1)]
    sample = sample_with(table, score)
    return {name: Profile(name, cells, table.markers, has_heading=has_header) for name, cells in sample.items()}
