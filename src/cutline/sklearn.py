"""A scikit-learn classifier that chooses its own threshold, and a scorer for searches."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

try:
    from sklearn import get_config
except ImportError as error:
    raise ImportError(
        "cutline.sklearn needs scikit-learn. Install cutline with its extra: cutline[sklearn]."
    ) from error
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import make_scorer
from sklearn.model_selection import GroupShuffleSplit, StratifiedGroupKFold, StratifiedShuffleSplit, check_cv
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, column_or_1d, has_fit_parameter

from cutline.api.functions import evaluate
from cutline.api.training import best_value, higher_is_better
from cutline.errors import InputError
from cutline.policy.choice import Choice, Objective
from cutline.policy.costs import PRICED_CELLS, Cost

__all__ = ["ThresholdClassifier", "scorer"]

_METHODS = ("predict_proba", "decision_function")


def _model_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)


class ThresholdClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """A binary classifier that predicts `pos_label` when the estimator's score is at least `threshold_`.

    Args:
        estimator: Its score is `predict_proba` for `pos_label` or, if it has none, `decision_function`.
        objective, where, guarantee: As for `Evaluation.best`. A guarantee needs held-out rows.
        cv: A number of folds or a splitter, to choose on out-of-fold scores and then refit on all rows. Or a share
            such as 0.25, or one split, to choose on rows that the model never sees. Or "prefit", as for a
            `FrozenEstimator`, if the model is fitted and the rows given to `fit` are new to it.
        pos_label: The positive class. As everywhere in scikit-learn, it is otherwise `classes_[1]`.
        prevalence, volume: As for `evaluate`.
        validate: Also repeat the choice on resamples, for `validation_`.
        n_jobs: How many folds to fit at once.
        random_state: For a held-out share.

    Attributes:
        threshold_, decision_: The threshold, and its record with the figures on the rows that chose it.
        validation_: With `validate`, how far the threshold varies, and what to expect of it.
        estimator_: The fitted model.
    """

    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": True}

    def __init__(
        self,
        estimator: Any,
        objective: Objective = "f1",
        *,
        where: str | Sequence[str] | None = None,
        guarantee: float | None = None,
        cv: Any = 5,
        pos_label: Any = None,
        prevalence: float | None = None,
        volume: float | None = None,
        validate: bool = False,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator, self.objective, self.where, self.guarantee = estimator, objective, where, guarantee
        self.cv, self.pos_label, self.prevalence, self.volume = cv, pos_label, prevalence, volume
        self.validate, self.n_jobs, self.random_state = validate, n_jobs, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **params: Any) -> Self:
        """Raises `Infeasible` if no threshold qualifies.

        Args:
            sample_weight: For the model and for the choice.
            groups: Each row's patient, card or the like. Its rows stay together in the splits, and are a `unit`.
            params: Each cost that the `Cost` names, unless it is a column of X. The rest are for the model.
        """
        Choice(None, self.objective, self.where, self.guarantee)  # a mistyped option need not wait for the fits
        if y is None:
            raise InputError("option_needed", "ThresholdClassifier requires y to be passed, but the target y is None.")
        X, y = indexable(X, column_or_1d(y, warn=True))
        if (kind := type_of_target(y, input_name="y", raise_unknown=True)) != "binary":
            raise InputError("too_many_labels", f"Only binary classification is supported, but y is {kind}.")
        amounts = {name: _amounts(name, X, params) for name in _cost_names(self.objective)}
        for_model = self._model_params(sample_weight, groups, params)
        splits = self._splits(X, y, groups)
        if self.guarantee is not None and len(splits) > 1:
            raise InputError(
                "conflicting_options",
                "A `guarantee` needs scores from the very model that is deployed, but folds are scored by others. "
                "Give `cv` a share of rows to hold out, such as 0.25, or 'prefit'.",
            )

        if splits:
            trains = [train for train, _ in splits] + [None] * (len(splits) > 1)
            tests = [test for _, test in splits]
            fitted = delayed(_fitted)
            models = Parallel(self.n_jobs)(fitted(clone(self.estimator), X, y, rows, for_model) for rows in trains)
        else:
            check_is_fitted(self.estimator)
            models, tests = [self.estimator], [np.arange(len(y))]
        classes = np.asarray(models[-1].classes_)
        positive = self._positive(classes, y, models)
        scores = [_scores(model, _safe_indexing(X, test), positive) for model, test in zip(models, tests, strict=False)]
        rows = np.concatenate(tests)

        def taken(values: Any) -> Any:
            return None if values is None else _for_each_row(values, len(y))[rows]

        # A row that several splits scored is still one observation.
        ev = evaluate(
            y[rows],
            np.concatenate(scores),
            data={name: taken(values) for name, values in amounts.items()} or None,
            positive=classes[positive],
            negative=classes[1 - positive],
            weights=taken(sample_weight),
            unit=taken(groups) if groups is not None else rows if np.bincount(rows).max() > 1 else False,
            prevalence=self.prevalence,
            volume=self.volume,
        )
        if not (ev.positives and ev.negatives):
            raise InputError("one_class", "The rows that choose the threshold have only one class. Give them both.")
        point = ev.best(_with_rows(self.objective, taken), where=self.where, guarantee=self.guarantee)
        self.estimator_, self.classes_, self._positive_index = models[-1], classes, positive
        self.threshold_, self.decision_ = point.threshold, point.decision()
        self.validation_ = point.validate() if self.validate else None
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        flagged = self.decision_.flag(_scores(self.estimator_, X, self._positive_index))
        return self.classes_[np.where(flagged, self._positive_index, 1 - self._positive_index)]

    @available_if(_model_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    @available_if(_model_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> NDArray[Any]:
        """The model's own, which the threshold does not move."""
        check_is_fitted(self)
        return self.estimator_.decision_function(X)

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return self.estimator_.feature_names_in_

    def get_metadata_routing(self) -> Any:
        own = super().get_metadata_routing()
        for name in _cost_names(self.objective):
            own.fit.add_request(param=name, alias=True)
        to_fit = MethodMapping().add(caller="fit", callee="fit")
        return (
            MetadataRouter(type(self).__name__).add_self_request(own).add(model=self.estimator, method_mapping=to_fit)
        )

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator).input_tags
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        return tags

    @property
    def _is_prefit(self) -> bool:
        return isinstance(self.estimator, FrozenEstimator) or (isinstance(self.cv, str) and self.cv == "prefit")

    def _model_params(self, sample_weight: Any, groups: Any, params: dict[str, Any]) -> dict[str, Any]:
        if self._is_prefit:
            return {}
        if get_config()["enable_metadata_routing"]:
            given = {"sample_weight": sample_weight, "groups": groups}
            return dict(process_routing(self, "fit", **given, **params).model.fit)
        own = {name: value for name, value in params.items() if name not in _cost_names(self.objective)}
        if sample_weight is not None and has_fit_parameter(self.estimator, "sample_weight"):
            return own | {"sample_weight": sample_weight}
        if sample_weight is not None and not any(name.endswith("__sample_weight") for name in own):
            model = type(self.estimator).__name__
            warnings.warn(f"{model} takes no sample_weight, so it weighs only the choice of threshold.", stacklevel=3)
        return own

    def _splits(self, X: Any, y: NDArray[Any], groups: Any) -> list[Any]:
        if self._is_prefit:
            return []
        if isinstance(self.cv, Real) and not isinstance(self.cv, Integral):
            kind = StratifiedShuffleSplit if groups is None else GroupShuffleSplit
            splitter = kind(1, test_size=self.cv, random_state=self.random_state)
        elif isinstance(self.cv, Integral) and groups is not None:
            splitter = StratifiedGroupKFold(self.cv)
        else:
            splitter = check_cv(self.cv, y, classifier=True)
        return list(splitter.split(X, y, groups))

    def _positive(self, classes: NDArray[Any], y: NDArray[Any], models: list[Any]) -> int:
        if any(len(model.classes_) != 2 for model in models):
            raise InputError("one_class", "A model was fitted on one class, or more than two. Give each split both.")
        if not np.isin(y, classes).all():
            raise InputError("unknown_label", f"y holds a class other than the model's, {classes.tolist()}.")
        if self.pos_label is not None and self.pos_label not in classes.tolist():
            raise InputError("unknown_label", f"pos_label is {self.pos_label!r}. Give one of {classes.tolist()}.")
        return 1 if self.pos_label is None else classes.tolist().index(self.pos_label)


def _fitted(model: Any, X: Any, y: NDArray[Any], rows: NDArray[Any] | None, params: dict[str, Any]) -> Any:
    if rows is None:
        return model.fit(X, y, **params)
    per_row = {name for name, value in params.items() if _length(value) == len(y)}
    taken = {name: _safe_indexing(indexable(params[name])[0], rows) for name in per_row}
    return model.fit(_safe_indexing(X, rows), y[rows], **params | taken)


def _length(value: Any) -> int | None:
    is_column = isinstance(value, list) or hasattr(value, "__array__")
    return next(iter(np.asarray(value, object).shape), None) if is_column else None


def _scores(model: Any, X: Any, positive: int) -> NDArray[Any]:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, positive]
    return model.decision_function(X) * (1 if positive else -1)


def _for_each_row(values: Any, rows: int) -> NDArray[Any]:
    if (array := np.asarray(values)).shape != (rows,):
        raise InputError(
            "unequal_lengths", f"Weights, groups or costs have shape {array.shape}, but y has {rows:,} rows."
        )
    return array


def _cost_names(objective: Objective) -> list[str]:
    prices = [getattr(objective, cell) for cell in PRICED_CELLS] if isinstance(objective, Cost) else []
    return [price for price in prices if isinstance(price, str)]


def _amounts(name: str, X: Any, params: dict[str, Any]) -> Any:
    if name not in params and name not in getattr(X, "columns", ()):
        raise InputError("unknown_column", f"The cost {name!r} is no column of X. Give it to fit, as {name}=...")
    return params[name] if name in params else X[name]


def _with_rows(objective: Objective, taken: Callable[[Any], Any]) -> Objective:
    """Costs that came as arrays, for the rows that were scored."""
    if not isinstance(objective, Cost):
        return objective
    prices = {cell: getattr(objective, cell) for cell in PRICED_CELLS}
    return Cost(**{cell: taken(price) if np.ndim(price) else price for cell, price in prices.items()})


def scorer(
    objective: Objective = "f1", *, where: str | Sequence[str] | None = None, pos_label: Any = None, **options: Any
) -> Any:
    """For `scoring=`: the objective at each fold's own best threshold, or its worst value if none qualifies.

    As always in scikit-learn, an objective of which less is better, such as a cost, is negated. `options` are those of
    `best_value`. With metadata routing, ask for weights or a named cost by `.set_score_request(amount=True)`.
    """
    Choice(None, objective, where)  # a search would turn a mistyped option into NaN scores
    return make_scorer(
        _best_value,
        response_method=_METHODS,
        greater_is_better=higher_is_better(objective),
        pos_label=pos_label,
        objective=objective,
        where=where,
        **options,
    )


def _best_value(y: Any, scores: Any, *, pos_label: Any = None, sample_weight: Any = None, **options: Any) -> float:
    if pos_label is None and len(classes := np.unique(y)) == 2:
        pos_label = classes[1]
    amounts = {name: options.pop(name) for name in _cost_names(options["objective"]) if name in options}
    return best_value(y, scores, positive=pos_label, weights=sample_weight, data=amounts or None, **options)
