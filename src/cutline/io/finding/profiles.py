"""What a column's name and first rows say about the part that it can play."""

import re
from collections import Counter
from contextlib import suppress
from functools import cached_property

from cutline.data.labels import convention_of, distinct, spelling
from cutline.io.names import POSITION_SUFFIX
from cutline.io.table import SAMPLE_ROWS
from cutline.io.text.layout import is_marker, is_numeral

MOST_LABELS = 20

LABEL_WORDS = {"label", "labels", "target", "truth", "true", "actual", "outcome", "gold", "class", "y", "observed"}
SCORE_WORDS = {"score", "scores", "prob", "probs", "proba", "probability", "probabilities", "p", "logit", "logits"}
SCORE_WORDS |= {"risk", "propensity", "confidence"}
PREDICTION_WORDS = {"pred", "preds", "predict", "predicted", "prediction", "predictions", "ypred", "yhat", "hat"}
PREDICTION_WORDS |= {"scored", "flagged", "decision", "guess"}
TIME_WORDS = {"timestamp", "ts", "time", "date", "datetime", "at"}
ID_WORDS = {"id", "idx", "index", "key", "row", "rownum", "rank", "fold", "version", "year", *TIME_WORDS}
WEIGHT_WORDS = {"weight", "weights", "count", "counts", "threshold", "cutoff"}


def words_in(text: str) -> list[str]:
    """y_predProb1 is y, pred, prob and 1."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[^\W\d_]+|(?:(?<![^\W_])-)?\d+", spaced.casefold())


class Profile:
    def __init__(self, name: str, cells: list[str], markers: tuple[str, ...]) -> None:
        self.name, self.cells = name, cells
        self.words = words_in(POSITION_SUFFIX.sub("", name))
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
        return {} if fractional or len(labels) > MOST_LABELS else labels

    @cached_property
    def is_numeric(self) -> bool:
        """A stray word does not stop a column being the score: it should be reported as the bad cell that it is."""
        some = sorted(self.spellings)[:: len(self.spellings) // 40 + 1]
        return bool(some) and 2 * sum(map(is_numeral, some)) >= len(some)

    @cached_property
    def numbers(self) -> dict[int, float]:
        """Roughly parsed, by row."""
        numbers = {}
        for row, cell in enumerate(self.cells):
            with suppress(ValueError):
                numbers[row] = float(cell.replace(",", ".").replace("−", "-").replace("%", "e-2"))
        return numbers

    @cached_property
    def is_whole_numbers(self) -> bool:
        return all(number.is_integer() for number in self.numbers.values())

    @property
    def is_probability(self) -> bool:
        return all(0 <= number <= 1 for number in self.numbers.values())

    @property
    def is_index(self) -> bool:
        if not self.words or self.words[0] == "unnamed" or self.name.startswith("__index_level"):
            return True
        last = self.words[-1]
        if not self.named(SCORE_WORDS | PREDICTION_WORDS):
            return last in ID_WORDS and self.is_whole_numbers
        # score_id and prediction_time are no scores, but risk_index and risk_10_year are.
        return last in TIME_WORDS or (last in ID_WORDS - {"index", "year"} and self.is_whole_numbers)

    @property
    def counts_rows(self) -> bool:
        """Whole numbers that never repeat are an id, unless the name says otherwise."""
        unique = len(set(self.numbers.values())) == len(self.numbers)
        return self.is_whole_numbers and unique and not self.named(SCORE_WORDS)

    @property
    def is_conventional(self) -> bool:
        return bool(self.labels) and convention_of(self.labels) is not None

    def complements(self, other: "Profile") -> bool:
        """Whether the two columns add up to 1, as the probabilities of two classes do."""
        rows = self.numbers.keys() & other.numbers.keys()
        return bool(rows) and all(abs(self.numbers[row] + other.numbers[row] - 1) < 0.011 for row in rows)

    def goes_with(self, other: "Profile") -> bool:
        """Whether two columns of two classes are clearly related: a chi-squared test at about 0.1%."""
        cells = Counter(zip(self.cells, other.cells, strict=False))
        rows, own, others = cells.total(), Counter(self.cells), Counter(other.cells)
        return rows * (sum(n * n / own[a] / others[b] for (a, b), n in cells.items()) - 1) > 11

    def is_cut_from(self, score: "Profile", least: int = 10) -> bool:
        """Whether a threshold on `score` reproduces this column, with at least so many rows on each side."""
        sides: dict[str, list[float]] = {}
        for row, number in score.numbers.items():
            sides.setdefault(self.cells[row].strip().casefold(), []).append(number)
        if len(sides) != 2 or min(map(len, sides.values())) < least:
            return False
        lower, upper = sorted(sides.values(), key=min)
        return max(lower) < min(upper)
