"""What the options of a decomposition mean: which learners are compared, and with what."""

from functools import partial
from typing import Any

from lecturelib._support.checks import Seed
from lecturelib._support.tables import name_of
from lecturelib.classes.hypothesis import HypothesisClass, best_in_class, require_class
from lecturelib.laws import Law
from lecturelib.learners.adapter import StackAlgorithm, as_learners, takes
from lecturelib.learners.learner import Learner
from lecturelib.losses import Loss
from lecturelib.predictors import Predictor


class Plan:
    """For one class, the ``learners`` that give ĥₙ and, if it is another predictor, h̃ₙ."""

    def __init__(
        self,
        H: HypothesisClass[Any],
        loss: Loss,
        rng: Seed,
        ridge: float,
        fit_loss: Loss | None,
        algorithm: Any,
        batched: bool,
    ) -> None:
        require_class(H, loss)
        self.H, self.loss = H, loss
        self.by_sign = H.predicts_scores and loss.is_for_labels
        if self.by_sign and fit_loss is None:
            raise ValueError(
                f"A class of scores cannot minimise {loss!r}. Give a surrogate, such as "
                "fit_loss=LogisticLoss(), or use HalfSpaces(dim) for exact ERM."
            )
        (exact,) = as_learners([H], loss, rng, fit_loss=fit_loss if self.by_sign else None)
        (other,) = as_learners([H], loss, rng, ridge=ridge, fit_loss=fit_loss)
        self.learners: list[Learner] = [exact]
        notes = [f"ERM is under {fit_loss!r}."] * self.by_sign
        if algorithm is not None:
            name, told = name_of(algorithm), takes(algorithm, 4) and not takes(algorithm, 2)
            if ridge or (other != exact and not told):
                raise ValueError(
                    "Your algorithm would not be told of ridge or fit_loss. Set them inside it."
                )
            if told:
                fitted = (H.under(fit_loss), fit_loss) if fit_loss else (H, loss)
                algorithm = partial(algorithm, *fitted)
            offered = StackAlgorithm(algorithm, loss, name) if batched else algorithm
            self.learners += as_learners([offered], loss, rng)
            notes.append("The algorithm is the one that was passed in.")
        elif batched:
            raise ValueError("batched=True describes an algorithm, but none was given.")
        elif other != exact:
            self.learners.append(other)
            penalty = f" with ridge {ridge:g}" * bool(ridge)
            notes.append(f"The algorithm minimises {fit_loss or loss!r}{penalty}.")
        self.legend = " ".join(notes)

    def best(self, P: Law) -> Predictor:
        """h_H or, where scores are judged by their signs, the best of those signs."""
        if self.by_sign:
            return self.H.best_sign(self.loss, P)
        h: Predictor = best_in_class(self.H, self.loss, P)
        return h
