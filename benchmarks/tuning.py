"""Time ThresholdClassifier beside scikit-learn's own tuner."""

from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV
from timing import duration, machine, print_row, race, start_table

from cutline.sklearn import ThresholdClassifier


def main() -> None:
    x, y = make_classification(200_000, weights=[0.9], random_state=0)
    ours = ThresholdClassifier(LogisticRegression(), "f1")
    theirs = TunedThresholdClassifierCV(LogisticRegression(), scoring="f1")
    times, _ = race({"ours": lambda: ours.fit(x, y), "theirs": lambda: theirs.fit(x, y)}, rounds=3)
    print(machine())
    start_table("Fit", "cutline", "TunedThresholdClassifierCV", "Ratio")
    ratio = f"{times['theirs'] / times['ours']:.1f}x"
    print_row("Best F1, 200,000 rows, five folds", duration(times["ours"]), duration(times["theirs"]), ratio)


if __name__ == "__main__":
    main()
