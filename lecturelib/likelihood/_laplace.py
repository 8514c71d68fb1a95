"""SciPy's Laplace law, with a log-density that does not underflow far from the centre.

It needs ``scipy.stats``, which is slow to load, so import it where it is used.
"""

import numpy as np
from scipy import stats

from lecturelib._support.checks import Array


class _Laplace(type(stats.laplace)):  # type: ignore[misc]
    def _logpdf(self, x: Array) -> Array:
        return np.asarray(-np.abs(x) - np.log(2))


laplace = _Laplace(name="laplace")
