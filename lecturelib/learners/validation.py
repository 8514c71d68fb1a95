"""Fit candidates to some rows of a table, and score them on other rows."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lecturelib._support.batches import lacks_a_class, suited
from lecturelib._support.checks import (
    Array,
    Seed,
    as_floats,
    as_inputs,
    as_sample,
    column_names,
    drop_single_column,
    require_signs,
)
from lecturelib._support.errors import NoMinimiserError
from lecturelib.classes.hypothesis import HypothesisClass
from lecturelib.learners.adapter import as_learners, is_estimator
from lecturelib.learners.learner import fit_all
from lecturelib.learners.splitting import Split, distinct_names
from lecturelib.losses import Loss, ZeroOneLoss
from lecturelib.losses.log import LogTable
from lecturelib.predictors import Predictor, as_rule, classifier, remember_columns
from lecturelib.predictors.estimators import METHODS
from lecturelib.predictors.probabilities import has_rounded
from lecturelib.risks import empirical_risk


class Validation:
    """The candidates, which are pairs of a learner and a ridge, and the table that tests them.

    A scikit-learn estimator gets the rows as the user gave them. Other learners get floats.
    """

    def __init__(
        self,
        offered: list[Any],
        ridge: Any,
        loss: Loss,
        fit_loss: Loss | None,
        X: Any,
        y: Any,
        rng: Seed,
    ) -> None:
        ridges = as_floats(ridge, "ridge").ravel().tolist()
        self.candidates = tuple((H, r) for H in offered for r in ridges)
        self.learners: list[Any] = [
            as_learners([H], loss, rng, ridge=r, fit_loss=fit_loss)[0]
            for H, r in self.candidates
        ]
        self.loss, self.by_sign = loss, fit_loss is not None and loss.is_for_labels
        if np.ma.is_masked(X) or np.ma.is_masked(y):
            raise ValueError(
                "X or y has masked entries. Drop those rows, or fill in what is missing."
            )
        self.X, self.y = X, drop_single_column(np.atleast_1d(np.asarray(y)))
        # The names of classes may be replaced by numbers only if the loss treats all alike.
        self.named = not _is_numeric(self.y) and (type(loss) is ZeroOneLoss or loss.is_log)
        self.outputs = self.classes[1] if self.named else self.y
        self.own = [i for i, (H, _) in enumerate(self.candidates) if not is_estimator(H)]
        for index in self.own[:: len(ridges)]:
            self.learners[index].read(X)
        if self.own:
            self.inputs, self.outputs = as_sample(X, self.outputs)
        if len(self.own) < len(self.candidates):
            from sklearn.utils import indexable

            flat = _is_numeric(X) and column_names(X) is None and np.ndim(X) <= 2
            self.X, _ = indexable(as_inputs(X) if flat else X, self.y)

    @cached_property
    def classes(self) -> tuple[Array, Array]:
        """The sorted classes, and the number of each row's class."""
        return distinct_names(self.y, "y")

    def run(self, split: Split) -> tuple[list[Any], Array]:
        """Each candidate's fit to the training rows, and its mean loss on the other rows."""
        (training, held), count = split, len(self.candidates)
        fits, scores = list[Any]([None] * count), np.full(count, np.inf)
        if self.own:
            X, y = self.inputs.take(training, axis=0), self.outputs[training]
            batches = fit_all([self.learners[i] for i in self.own], X[None], y[None])
            X, y = self.inputs.take(held, axis=0), self.outputs[held]
            for i, batch in zip(self.own, batches, strict=True):
                if batch.exists[0] and not lacks_a_class(batch[0], lambda: self.outputs):
                    fits[i] = batch[0]
                    scores[i] = empirical_risk(self._judged(i, fits[i]), self.loss, X, y)
                elif self.loss.is_log:
                    self._refuse_unused_numbers()
        for i in sorted(set(range(count)) - set(self.own)):
            X, y = self._rows(i, training)
            with suppress(NoMinimiserError), self.learners[i].attempt(X, y):
                fits[i] = self.learners[i].function(X, y)
                scores[i] = self._score(fits[i], *self._rows(i, held, training))
            if scores[i] == np.inf and self.loss.is_log and hasattr(fits[i], "classes_"):
                self._refuse_rounding(i, fits[i], split)
        return fits, scores

    def refit(self, index: int) -> Any:
        """One candidate's fit to all the rows."""
        learner = self.learners[index]
        if index in self.own:
            return fit_all([learner], self.inputs[None].copy(), self.outputs[None].copy())[0][0]
        return learner.function(*self._rows(index, np.arange(len(self.y))))

    def predictor(self, index: int, fit: Any) -> Predictor:
        """A fit as the user gets it: it reads inputs like X, and its labels are those of y."""
        if index in self.own:
            h = remember_columns(self._judged(index, fit), self.X)
            if self.named and self.loss.is_for_labels:
                names = self.classes[0]
                return lambda X: names[np.asarray(h(X), dtype=int)]
            return h
        if _is_numeric(self.X) and np.ndim(self.X) == 2 and _is_numeric(self.y):
            with suppress(ValueError):  # a rule cannot read every set of classes
                return remember_columns(suited(fit, self.loss), self.X)
        method = METHODS[self.loss.accepts[0]] if hasattr(fit, "classes_") else "predict"
        return getattr(fit, method)  # type: ignore[no-any-return]

    def _refuse_unused_numbers(self) -> None:
        """A class that no row has would leave a learner without a fit in every part."""
        used = np.unique(self.outputs)
        if used[0] >= 0 and (used == used.round()).all() and used[-1] >= len(used):
            raise ValueError(
                f"The log loss numbers the classes from 0, but y has only {len(used)} classes "
                f"and goes up to {used[-1]:g}. Use np.unique(y, return_inverse=True)[1]."
            )

    def _judged(self, index: int, h: Predictor) -> Predictor:
        """What the loss judges of a fit."""
        surrogate = self.by_sign and isinstance(self.candidates[index][0], HypothesisClass)
        return classifier(h) if surrogate else suited(h, self.loss)

    def _rows(
        self, index: int, rows: Array, training: Array | None = None
    ) -> tuple[Any, Array]:
        """Some rows for an estimator. A precomputed kernel keeps only the training columns."""
        from sklearn.utils.metaestimators import _safe_split

        return _safe_split(self.candidates[index][0], self.X, self.y, rows, training)  # type: ignore[no-any-return]

    def _score(self, model: Any, X: Any, y: Array) -> float:
        """The mean loss of a fitted estimator."""
        loss = self.loss
        if not hasattr(model, "classes_"):
            values = as_rule(model, loss).predict(X)
            if loss.is_for_labels:  # a regressor is judged by its sign
                require_signs(as_floats(y, "y"))
                values = np.where(as_floats(values, "The score") >= 0, 1, -1)
            elif "scores" not in loss.accepts:
                raise ValueError(f"{loss!r} takes {loss.accepts[0]}. Use a classifier.")
        elif loss.is_for_labels and type(loss) is not ZeroOneLoss:
            values = model.predict(X)
        else:
            numbered = _Numbered(model, self.classes[0], loss.accepts == ("scores",))
            y, rule = numbered.number(y), as_rule(numbered, loss)
            logs = rule.logs(X) if loss.is_log else None  # probabilities may round to zero
            values = rule.predict(X) if logs is None else LogTable(logs)
        return float(loss(y, values).mean())

    def _refuse_rounding(self, index: int, model: Any, split: Split) -> None:
        """Let an infinite log loss stand only if the model truly predicts a zero."""
        if not np.isin(self.y[split[1]], model.classes_).all():
            return
        X = self._rows(index, np.arange(len(self.y)), split[0])[0]
        rule = as_rule(_Numbered(model, self.classes[0], signed=False), self.loss)
        table = model.predict_proba(X)
        # Counts of rows, as in a tree, give no tiny probability.
        rounded = ((table > 0) & (table < 1e-12)).any()
        with suppress(ValueError):  # the model may refuse the points between two rows
            rounded = rounded or (_is_numeric(X) and has_rounded(rule, as_inputs(X)))
        if rounded:
            raise ValueError(
                f"Rounding has turned some probabilities of {self.learners[index].name} into "
                "exactly 0 or 1, so its log loss cannot be computed. Scale the inputs, give "
                "the model a stronger penalty, or use ZeroOneLoss."
            )


@dataclass(frozen=True)
class _Numbered:
    """A fitted classifier whose classes read as 0, …, K − 1, or as −1 and +1 if ``signed``."""

    model: Any
    names: Array
    signed: bool

    def number(self, labels: Any) -> Array:
        if self.signed and len(self.names) > 2:
            raise ValueError(f"This loss is for two classes, but y has {len(self.names)}.")
        numbers = self.names.searchsorted(labels)
        return np.asarray(2 * numbers - 1 if self.signed else numbers)

    @property
    def classes_(self) -> Array:
        return self.number(self.model.classes_)

    def predict(self, X: Any) -> Array:
        return self.number(self.model.predict(X))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)


def _is_numeric(values: Any) -> bool:
    """Whether this is a dense table of numbers, with none missing."""
    if isinstance(values, list) and any(isinstance(each, str) for each in values[:1]):
        return False  # an array of long texts would be huge
    array = np.asarray(values)
    return array.dtype.kind in "biuf" and bool(np.isfinite(array).all())
