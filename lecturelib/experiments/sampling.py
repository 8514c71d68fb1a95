"""Fresh samples for repeated experiments, drawn in blocks of bounded memory."""

from collections.abc import Iterator

import numpy as np

from lecturelib._support.checks import Array, Seed, as_count, as_generator, as_sample
from lecturelib._support.errors import require_at_most
from lecturelib._support.progress import progress
from lecturelib.laws import Law

BLOCK_NUMBERS = 2**17  # input coordinates drawn at once
BLOCK_SAMPLES = 1024
MAX_NUMBERS = 10**8  # in a single sample
MAX_REPEATS = 10**7
MAX_TOTAL = 10**10  # numbers in all the samples, which take some minutes just to draw


def sample_blocks(
    P: Law,
    n: int,
    repeats: int,
    rng: Seed,
    description: str = "Samples",
    *,
    most: int = BLOCK_SAMPLES,
    design: Array | None = None,
) -> Iterator[tuple[Array, Array]]:
    """Draw ``repeats`` samples of size n, a block at a time: X ``(B, n, d)``, y ``(B, n)``.

    The samples depend on P, n, repeats and rng alone, so experiments that share these see
    the same data. Slow work should ask for at ``most`` a few samples at a time, which keeps
    the progress bar moving. With a ``design``, every sample has those n inputs.

    >>> import lecturelib as ll
    >>> [X.shape for X, y in sample_blocks(ll.NoisyLinear([1, 2], 0.1), 5, 1100, rng=0)]
    [(1024, 5, 2), (76, 5, 2)]
    """
    if not isinstance(P, Law):
        raise TypeError(
            f"An experiment draws from a law, such as NoisyCurve(...); got {type(P).__name__}."
        )
    n, repeats, generator = as_count(n, "n"), as_count(repeats, "repeats"), as_generator(rng)
    dim = as_sample(*P.sample(2, rng=0))[0].shape[1]
    advice = "To run it, lower repeats or n."
    require_at_most(MAX_NUMBERS, n * dim, "One sample would hold {} numbers", advice)
    require_at_most(MAX_REPEATS, repeats, "This asks for {} samples", advice)
    require_at_most(MAX_TOTAL, n * dim * repeats, "The samples would hold {} numbers", advice)
    block = int(np.clip(BLOCK_NUMBERS // (n * dim), 1, BLOCK_SAMPLES))
    step = min(most, block)
    parts = -(-block // step)  # handed out per block
    whole, rest = divmod(repeats, block)

    def draw() -> Iterator[tuple[Array, Array]]:
        for turn in progress(range(whole * parts - (-rest // step)), description):
            index, part = divmod(turn, parts)
            if part == 0:
                # The pairs are independent, so one long sample cuts into many short ones.
                count = block if index < whole else rest
                if design is None:
                    X, y = as_sample(*P.sample(count * n, generator))
                else:
                    X = np.tile(design, (count, 1))
                    y = P.outputs(X, generator)
                X, y = X.reshape(count, n, dim), y.reshape(count, n, *y.shape[1:])
            yield X[part * step : (part + 1) * step], y[part * step : (part + 1) * step]

    return draw()


def samples(
    P: Law, *, n: int, repeats: int, rng: Seed, description: str = "Samples"
) -> Iterator[tuple[Array, Array]]:
    """The samples ``(X, y)`` that an experiment with these settings sees, one by one.

    >>> import lecturelib as ll
    >>> [X.shape for X, y in samples(ll.NoisyLinear([1, 2], 0.1), n=5, repeats=2, rng=0)]
    [(5, 2), (5, 2)]
    """
    return ((X[0], y[0]) for X, y in sample_blocks(P, n, repeats, rng, description, most=1))
