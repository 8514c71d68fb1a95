"""The ways in which a computation can fail, though its input is well formed."""


class NoMinimiserError(ValueError):
    """The risk keeps falling as the coefficients grow, so that no predictor minimises it."""


class ConvergenceError(RuntimeError):
    """A solver stopped before it had reached the minimum."""


class TooLargeError(ValueError):
    """Work that could not finish in reasonable time or memory."""


def require_at_most(limit: int, size: int, what: str, instead: str) -> None:
    """Refuse work past its limit. ``what`` has a ``{}`` for the size."""
    if size > limit:
        shown = f"{size:,}" if size < 10**15 else f"about 10^{int(size.bit_length() * 0.30103)}"
        raise TooLargeError(f"{what.format(shown)}, and the limit is {limit:,}. {instead}")
