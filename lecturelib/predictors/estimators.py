"""Predictors from outside the library: plain functions and fitted estimators."""

import copy
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import scipy

from lecturelib._support.checks import Array, column_names, drop_single_column, set_fields
from lecturelib._support.shortcuts import is_plain
from lecturelib.losses.log import is_distribution
from lecturelib.losses.loss import Loss, Output
from lecturelib.predictors.rule import Predictor, Rule

Fit = TypeVar("Fit")
#: The method of a scikit-learn classifier that gives each kind of prediction.
METHODS: dict[Output, str] = {
    "labels": "predict",
    "scores": "decision_function",
    "probabilities": "predict_proba",
}


@dataclass(frozen=True)
class Function(Rule):
    """Any callable, of which nothing else is known."""

    function: Predictor
    output = None

    def __repr__(self) -> str:
        return repr(self.function)

    def predict(self, X: Array) -> Any:
        return self.function(X.copy())  # it may edit its input

    def check_scores(self, sample: Callable[[], Array], *, booleans: bool) -> None:
        def within_unit(values: Array) -> bool:
            return bool(((values >= 0) & (values <= 1)).all())

        X = sample()
        values = np.asarray(predictions(self, X))
        if (booleans and values.dtype == bool) or values.dtype.kind not in "biuf":
            return
        if within_unit(values):
            # A weak score may stay between 0 and 1 on the sample, but not far outside it.
            offsets = 100 * (X - X.mean(axis=0) + X.std(axis=0) / 2)
            with suppress(ValueError), warnings.catch_warnings(action="ignore"):
                far = predictions(self, X.mean(axis=0) + np.vstack([offsets, -offsets]))
                values = np.append(values, far[np.isfinite(far)])
        if values.dtype == bool or (within_unit(values) and values.min() < values.max()):
            raise ValueError(
                "A score is negative where the label -1 is likelier, but this function only "
                "returns values from 0 to 1. For a probability p, the score is "
                "np.log(p / (1 - p)), or use LogLoss. For 0/1 or booleans, it is 2 * h(X) - 1."
            )


@dataclass(frozen=True)
class Fitted(Rule):
    """One method of a fitted estimator, read according to its classes and its columns."""

    model: Any
    method: str
    kind: Output | None

    def __post_init__(self) -> None:
        if hasattr(self.model, "feature_names_in_"):
            set_fields(self, columns=tuple(self.model.feature_names_in_))
        if self.method == "predict":
            return
        classes = list(np.asarray(self.model.classes_).tolist())
        counted = self.kind == "probabilities" and all(k in range(1000) for k in classes)
        if not counted and classes not in ([-1, 1], [0, 1], [-1]):
            raise ValueError(
                f"The model's classes are {classes}, and nothing says which of them is +1. "
                "Fit it to signed(y, positive=...), or to the labels 0, ..., K - 1."
            )

    @property
    def output(self) -> Output | None:
        return self.kind

    @property
    def trusted(self) -> bool:
        """Whether it is a single tree on the line, which is constant between its thresholds."""
        is_tree = type(self.model).__module__.startswith("sklearn.tree.")
        return is_tree and getattr(self.model, "n_features_in_", None) == 1

    def edges(self) -> Array:
        if not self.trusted:
            return np.empty(0)
        cuts = self.model.tree_.threshold[self.model.tree_.feature == 0]
        # A tree rounds its input to float32, so it jumps halfway between two such numbers.
        near = cuts.astype(np.float32)
        other = np.nextafter(near, np.where(near > cuts, -np.inf, np.inf).astype(np.float32))
        return np.asarray((near.astype(float) + other) / 2)

    def _ask(self, method: str, X: Array) -> Any:
        inputs: Any = X.copy()  # the model may edit its input
        if hasattr(self.model, "feature_names_in_"):
            import pandas as pd  # type: ignore[import-untyped]

            inputs = pd.DataFrame(inputs, columns=self.model.feature_names_in_)
        return getattr(self.model, method)(inputs)

    def _by_class(self, values: Array, unseen: float) -> Array:
        """A class that the model has never seen has no column, so it gets one."""
        places = np.asarray(self.model.classes_, dtype=int).clip(0)
        table = np.full((len(values), max(2, places.max() + 1)), unseen)
        table[:, places] = values
        return table

    def predict(self, X: Array) -> Any:
        values = self._ask(self.method, X)
        return self._by_class(values, 0.0) if self.kind == "probabilities" else values

    def logs(self, X: Array) -> Array | None:
        """Tiny probabilities may have been rounded, so they are read from the scores."""
        if self.kind != "probabilities":
            return None
        table = self._ask(self.method, X)
        rounding = 100 * np.finfo(np.result_type(table, np.float32)).eps
        with np.errstate(divide="ignore"):
            logs = np.log(table)
            for method in ("predict_log_proba", "decision_function"):
                if table.min() < 1e6 * rounding and hasattr(self.model, method):
                    scores = self._ask(method, X)
                    scores = (
                        np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
                    )
                    exact = scipy.special.log_softmax(scores, axis=1)
                    if (
                        exact.shape == table.shape
                        and np.abs(np.exp(exact) - table).max() < rounding
                    ):
                        logs = exact
        return self._by_class(logs, -np.inf)


def as_rule(h: Any, loss: Loss | None = None) -> Rule:
    """Any predictor as a `Rule`. Of a fitted estimator, take the method that the loss needs."""
    if isinstance(h, Rule) and is_plain(h, Rule):
        return h
    if callable(h):
        model, name = getattr(h, "__self__", None), getattr(h, "__name__", "")
        for kind, method in METHODS.items():
            if name == method and hasattr(model, "classes_"):
                return Fitted(model, method, kind)
        named = name == "predict" and hasattr(model, "feature_names_in_")
        return Fitted(model, name, None) if named else Function(h)
    if not hasattr(h, "predict"):
        raise TypeError(
            f"A predictor is a function of X or a fitted estimator; got {type(h).__name__}. "
            "Pass erm(H, loss, X, y) for a class, or Constant(c) for a number."
        )
    if not hasattr(h, "classes_"):
        return Fitted(h, "predict", "scores")
    kind = loss.accepts[0] if loss else "labels"
    if not hasattr(h, METHODS[kind]):
        raise ValueError(
            f"{loss!r} takes {kind}, but {type(h).__name__} has no {METHODS[kind]}. "
            "Use another loss, such as ZeroOneLoss, or another model."
        )
    return Fitted(h, METHODS[kind], kind)


def require_suitable(h: Predictor, loss: Loss) -> Rule:
    """Return the predictor as a `Rule`, or refuse it if this loss would misread it."""
    rule = as_rule(h, loss)
    if rule.output is not None and rule.output not in loss.accepts:
        remedies = {
            "labels": "classifier(h), or a model's predict",
            "scores": "the score function itself, such as a model's decision_function",
            "probabilities": "a model's predict_proba, or use LogisticLoss on scores",
        }
        raise ValueError(
            f"{loss!r} takes {loss.accepts[0]}, but this predictor returns {rule.output}. "
            f"Pass {remedies[loss.accepts[0]]}."
        )
    return rule


def predictions(h: Predictor, X: Array) -> Any:
    """Call any predictor on clean inputs, and check that it answers once per input."""
    rule, inputs = as_rule(h), X.view()
    inputs.flags.writeable = False
    result = rule.predict(inputs) if rule.dim in (None, X.shape[1]) else rule(inputs)
    if is_distribution(result):
        return result
    array = drop_single_column(np.asarray(result))
    if array.ndim == 0 or len(array) != len(X):
        raise ValueError(
            f"The predictor returned shape {array.shape} for {len(X)} inputs. It receives an "
            "(n, d) array and must return n predictions; for a constant, use Constant(c)."
        )
    return array


def remember_columns(h: Fit, X: object) -> Fit:
    """The predictor that was fitted to X, made to read later data frames by X's column names.

    It is ``h`` itself if X is no data frame.
    """
    if (names := column_names(X)) is None or not callable(h):
        return h
    named: Any = copy.copy(as_rule(h))
    set_fields(named, columns=names)
    return named  # type: ignore[no-any-return]
