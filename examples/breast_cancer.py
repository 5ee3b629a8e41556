"""From a scikit-learn model to a signed-off threshold, on real data: python examples/breast_cancer.py

The data is the Wisconsin diagnostic breast cancer set, by Wolberg, Street and Mangasarian, which ships with
scikit-learn. This writes report.html and decision.json into the current folder.
"""

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cutline

data = load_breast_cancer()
features, diagnoses = data.data[:, :10], data.target_names[data.target]

# One third fits the model, one chooses the threshold, and one stands for next month's patients.
fit_x, rest_x, fit_y, rest_y = train_test_split(features, diagnoses, train_size=1 / 3, random_state=0)
choose_x, later_x, choose_y, later_y = train_test_split(rest_x, rest_y, train_size=1 / 2, random_state=0)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(fit_x, fit_y)
malignant = list(model.classes_).index("malignant")

ev = cutline.evaluate(choose_y, model.predict_proba(choose_x)[:, malignant], positive="malignant")
print(ev)
print("At 0.5:", ev.at(0.5))

# A missed cancer is the grave error: catch at least 90%, provably, with as few false alarms as that allows.
point = ev.best("specificity", where="sensitivity >= 0.9", guarantee=0.95)
print("Guaranteed:", point)
point.report("report.html")
point.save("decision.json")

result = cutline.check("decision.json", label=later_y, score=model.predict_proba(later_x)[:, malignant])
print(result)
