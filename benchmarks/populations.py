"""Populations whose true metrics are known, and ways to sample them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats

import cutline
from cutline.engine.metrics import METRICS

BASE_RATE = 0.2
RARE = 0.02


@dataclass
class Population:
    positive: Any
    negative: Any
    grades: bool = False  # scores are rounded down to whole numbers

    def flagged(self, thresholds):
        """The true recall and false positive rate."""
        cuts = np.ceil(thresholds) if self.grades else thresholds
        return self.positive.sf(cuts), self.negative.sf(cuts)

    def cells(self, thresholds, base_rate):
        """The true shares of TP, FP, FN and TN."""
        recall, fpr = self.flagged(np.asarray(thresholds, float))
        return base_rate * recall, (1 - base_rate) * fpr, base_rate * (1 - recall), (1 - base_rate) * (1 - fpr)

    def metric(self, name, thresholds, base_rate=BASE_RATE):
        with np.errstate(all="ignore"):
            return METRICS[name].function(*self.cells(thresholds, base_rate))

    @cached_property
    def curve(self):
        quantiles = (np.arange(200_000) + 0.5) / 200_000
        cuts = np.arange(40.0, -40, -1) if self.grades else np.append(self.positive.isf(quantiles), -np.inf)
        return [np.append(0, rate) for rate in self.flagged(cuts)]

    def area(self, name, base_rate):
        recall, fpr = self.curve
        if name == "auc":
            return np.trapezoid(recall, fpr)
        caught = base_rate * recall[1:]
        return np.sum(np.diff(recall) * caught / np.maximum(caught + (1 - base_rate) * fpr[1:], 1e-300))

    def scores(self, random, labels):
        drawn = (side.ppf(random.random(len(labels))) for side in (self.positive, self.negative))
        scores = np.where(labels, *drawn)
        return np.floor(scores) if self.grades else scores

    def rows(self, random, positives):
        """A plain sample, with this many positives on average."""
        labels = random.random(round(positives / BASE_RATE)) < BASE_RATE
        return labels, self.scores(random, labels)

    def sample(self, random, positives, design):
        """An Evaluation, and the base rate that it speaks of."""
        if design == "prevalence":  # the negatives are down-sampled about 16 times
            labels = np.arange(4 * positives) < positives
            return cutline.evaluate(labels, self.scores(random, labels), prevalence=RARE), RARE
        if design == "plain":
            return cutline.evaluate(*self.rows(random, positives)), BASE_RATE
        # Low scores are less often kept, and each row has a chance of its own on top of that.
        labels, scores = self.rows(random, positives * 3)
        chance = np.where(scores >= self.positive.median(), 0.8, 0.3) * random.uniform(0.3, 1, len(labels))
        kept = random.random(len(labels)) < chance
        return cutline.evaluate(labels[kept], scores[kept], weights=1 / chance[kept]), BASE_RATE


POPULATIONS = {
    "Gaussian": Population(stats.norm(1.5), stats.norm()),
    "Gaussian, strong": Population(stats.norm(2.5), stats.norm()),
    "skewed": Population(stats.expon(scale=6), stats.expon()),
    "tied": Population(stats.norm(1.5), stats.norm(), grades=True),
}
