"""The KL divergence, and the true risk under the log loss."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import scipy

from lecturelib._support.checks import Array, as_floats
from lecturelib.estimate import Estimate
from lecturelib.laws.densities import density_mean
from lecturelib.laws.noise import parameters
from lecturelib.likelihood.continuous import Gaussian, Laplace
from lecturelib.likelihood.model import Model

MAX_OUTCOMES = 10**7


def kl(p: Any, q: Any) -> Estimate:
    """KL(p ‖ q) = E log p(Y)/q(Y), for Y drawn from p.

    Each law is one of our models, a frozen ``scipy.stats`` law on the line, or a list of the
    probabilities of 0, 1, 2, …. Our models have closed forms; other pairs are summed or
    integrated. The divergence is infinite if q rules out something that p allows.

    >>> import lecturelib as ll
    >>> kl(ll.Gaussian(0, variance=1), ll.Gaussian(1, variance=4))
    0.443147 (closed form)
    >>> kl([0.5, 0.5], [0.9, 0.1])
    0.510826 (enumeration)
    """
    p, q = _as_laws(p, q)
    if isinstance(p, Model) and isinstance(q, Model) and (exact := p.divergence(q)) is not None:
        return Estimate(max(exact, 0.0), "closed form")
    value = _expectation(lambda log_p, log_q: log_p - log_q, p, q)
    return Estimate(max(value, 0.0), value.method, value.error)


def cross_entropy(p: Any, q: Any) -> Estimate:
    """E −log q(Y) for Y drawn from p: the true risk of predicting q, under the log loss.

    On the line it is computed without `kl`, so the two can be compared.

    >>> import lecturelib as ll
    >>> p, q = ll.Gaussian(0, variance=1), ll.Gaussian(1, variance=4)
    >>> round(cross_entropy(p, q) - cross_entropy(p, p), 6)
    0.443147
    """
    if {getattr(law, "family", None) for law in (p, q)} == {"MultivariateGaussian"}:
        return Estimate(p.law.entropy() + p.divergence(q), "closed form")
    return _expectation(lambda _, log_q: -log_q, *_as_laws(p, q))


def _as_laws(p: Any, q: Any) -> tuple[Any, Any]:
    """Lists as arrays of probabilities, and SciPy's laws as our models where we have them."""
    if hasattr(p, "align") and hasattr(q, "align"):  # pandas names the outcomes
        p, q = p.align(q, fill_value=0)

    def read(law: Any) -> Any:
        if hasattr(law, "__len__"):
            table = as_floats(law, "A list of probabilities")
            if table.ndim != 1 or table.min() < 0 or abs(table.sum() - 1) > 1e-6:
                raise ValueError(
                    "A list of probabilities must be flat, have no negative entry, and sum to "
                    f"1; this one sums to {table.sum():.7g}. Divide counts by their total."
                )
            return table / table.sum()
        if (name := getattr(getattr(law, "dist", None), "name", "")) in ("norm", "laplace"):
            loc, scale = parameters(law).values()
            with suppress(ValueError):  # invalid parameters get their message further on
                ours = Laplace(loc, scale)
                return Gaussian(loc, variance=scale**2) if name == "norm" else ours
        return law() if hasattr(law, "xk") else law

    return read(p), read(q)


def _as_scipy_law(law: Any) -> Any:
    if isinstance(law, np.ndarray):
        return scipy.stats.rv_discrete(values=(np.arange(len(law)), law))()
    frozen = getattr(law, "law", law)
    if not hasattr(frozen, "dist") or np.ndim(low := frozen.support()[0]) or np.isnan(low):
        raise TypeError(
            "Expected two laws on the line, such as Gaussian(0, variance=1), a list of "
            "probabilities or a frozen scipy.stats law with valid parameters, or two "
            f"MultivariateGaussian; got {law!r}."
        )
    return frozen


def _expectation(f: Callable[[Array, Array], Array], p: Any, q: Any) -> Estimate:
    """E f(log p(Y), log q(Y)) under p, for an f that is infinite wherever q has no mass."""
    if isinstance(p, np.ndarray) and isinstance(q, np.ndarray):
        if len(p) != len(q):
            raise ValueError(f"The lists have {len(p)} and {len(q)} probabilities. Pad with 0.")
        with np.errstate(divide="ignore"):
            return _discrete_expectation(f, np.log(p), np.log(q))
    truth, model = _as_scipy_law(p), _as_scipy_law(q)
    discrete = hasattr(truth.dist, "logpmf")
    if discrete != hasattr(model.dist, "logpmf"):
        raise ValueError(
            "One law is discrete and the other has a density, so they cannot be compared."
        )
    (low, high), (first, last) = truth.support(), model.support()
    if (low < first or high > last) and (not discrete or np.isinf(high - low)):
        return Estimate(np.inf, "closed form")
    if discrete:
        outcomes = _outcomes(truth)
        return _discrete_expectation(f, _log_mass(truth, outcomes), _log_mass(model, outcomes))
    value = density_mean(lambda y: f(p.logpdf(y), q.logpdf(y)), truth, (model.median(),))
    if np.isnan(value) or (np.isinf(value) and not isinstance(q, Model)):
        raise ValueError(
            "SciPy's log-density is not finite somewhere that matters, so the result is "
            "infinite or has underflowed. Use our Gaussian or Laplace as the second law."
        )
    return value


def _outcomes(law: Any) -> Array:
    """The values of a discrete law, without the tails of negligible probability."""
    if hasattr(law.dist, "xk"):
        return np.asarray(law.dist.xk + parameters(law)["loc"])
    low, high = law.support()
    if np.isinf(high - low):
        # Reach outwards by doubling, since SciPy's search for a quantile may never end.
        steps = 2.0 ** np.arange(25)
        centre = law.median()
        ends = (np.exp(_log_mass(law, centre + sign * steps)) for sign in (-1, 1))
        doublings = [np.append(mass * steps < 1e-18, True).argmax() for mass in ends]
        low, high = (
            max(low, centre - 2.0 ** doublings[0]),
            min(high, centre + 2.0 ** doublings[1]),
        )
    if not high - low < MAX_OUTCOMES:
        raise ValueError(f"The first law spreads over more than {MAX_OUTCOMES:,} outcomes.")
    return np.asarray(low + np.arange(round(high - low) + 1))


def _log_mass(law: Any, y: Array) -> Array:
    """log P(Y = y), for values y that may have been rounded since they were shifted."""
    named = parameters(law)
    k, _ = y - named.pop("loc"), named.pop("scale")
    if hasattr(law.dist, "xk"):
        values = law.dist.xk
        nearest = np.searchsorted((values[1:] + values[:-1]) / 2, k)
        with np.errstate(divide="ignore"):
            atoms, logs = values[nearest], np.log(law.dist.pk[nearest])
    else:
        atoms, logs = k.round(), law.dist.logpmf(k.round(), **named)
    on_atom = np.abs(atoms - k) <= 1e-15 * (np.abs(y) + np.abs(k))
    return np.asarray(np.where(on_atom, logs, -np.inf))


def _discrete_expectation(
    f: Callable[[Array, Array], Array], log_p: Array, log_q: Array
) -> Estimate:
    possible = log_p > -np.inf
    values = f(log_p[possible], log_q[possible])
    total = np.inf if np.isinf(values).any() else np.exp(log_p[possible]) @ values
    return Estimate(float(total), "enumeration")
