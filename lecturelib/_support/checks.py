"""Turn what users pass into clean arrays, or say what is wrong with it."""

import numbers
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Seed: TypeAlias = int | np.random.Generator


def as_floats(values: ArrayLike, name: str, *, infinite: bool = False) -> Array:
    """Return a float array with no NaN, and with no infinity unless ``infinite`` is set.

    Integers become floats at once, so that no later square or product can overflow.
    """
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries. Drop or fill in those rows.")
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmMSU":
            raise TypeError(f"its dtype is {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"{name} must be a rectangular array of real numbers ({error}). "
            "To turn two named classes into -1 and +1, use signed(y, positive=...)."
        ) from None
    if array.size == 0:
        raise ValueError(f"{name} is empty. It needs at least one value.")
    if not (good := ~np.isnan(array) if infinite else np.isfinite(array)).all():
        bad = np.atleast_1d(~good)
        kind = "NaN" if np.isnan(np.atleast_1d(array)[bad][0]) else "an infinite value"
        raise ValueError(
            f"{name} contains {kind}, first in row {np.argwhere(bad)[0, 0]}. "
            "Drop or repair such rows."
        )
    return array


def as_inputs(X: ArrayLike, dim: int | None = None) -> Array:
    """Return inputs of shape ``(n, d)``. A flat array holds n points on the line."""
    array = as_floats(X, "X")
    if array.ndim > 2:
        raise ValueError(f"X must have shape (n, d) or (n,), but has shape {array.shape}.")
    if array.ndim < 2:
        array = array.reshape(-1, 1)
    if dim is not None and array.shape[1] != dim:
        raise ValueError(
            f"X must have {dim} column(s), one per input dimension, but has "
            f"{array.shape[1]}. Write one point per row, as in [[x1, x2]]."
        )
    return array


def column_names(X: object) -> tuple[str, ...] | None:
    """The names of a data frame's columns, or None unless they are all strings."""
    names = tuple(getattr(X, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def in_order(X: Any, columns: tuple[str, ...] | None) -> Any:
    """Put a data frame's columns in the order of an earlier one's. Arrays stay as they are."""
    if columns is None or (given := column_names(X)) in (None, columns):
        return X
    if not set(columns) <= set(given or ()):
        raise ValueError(
            f"The predictor was fitted to the columns {list(columns)}, but X has "
            f"{list(X.columns)}. Rename them, or pass an array to go by position."
        )
    return X[list(columns)]


def drop_single_column(array: Array) -> Array:
    """Read ``(n, 1)`` as ``(n,)``: NumPy would broadcast one against the other to (n, n)."""
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def as_sample(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Return inputs ``(n, d)`` and outputs ``(n,)``, or ``(n, k)`` if they are vectors."""
    inputs, outputs = as_inputs(X), drop_single_column(np.atleast_1d(as_floats(y, "y")))
    if len(inputs) != len(outputs):
        raise ValueError(
            f"X has {len(inputs)} rows but y has {len(outputs)}. Give one output per input."
        )
    return inputs, outputs


def require_numbers(y: Array) -> Array:
    """Return the outputs of one sample, or refuse them if they are vectors."""
    if y.ndim != 1:
        raise ValueError(f"y must have shape (n,), but has {y.shape}. Fit each column.")
    return y


def require_signs(labels: Array, name: str = "y") -> None:
    """Refuse labels other than -1 and +1."""
    if not (np.abs(labels) == 1).all():
        found = ", ".join(f"{value:g}" for value in np.unique(labels)[:4])
        raise ValueError(
            f"{name} must hold the labels -1 and +1, but holds {found}. "
            "Recode labels with signed(y, positive=...), and scores with classifier(h)."
        )


def as_count(value: object, name: str, minimum: int = 1) -> int:
    """Return a whole number that is at least ``minimum``. A float such as 1e6 is fine."""
    whole = isinstance(value, numbers.Real) and not isinstance(value, bool) and value % 1 == 0
    if not whole or value < minimum:  # type: ignore[operator]
        raise ValueError(f"{name} must be a whole number, at least {minimum}; got {value!r}.")
    return int(value)  # type: ignore[call-overload, no-any-return]


def as_positive(value: object, name: str, *, zero: bool = False) -> float:
    """Return a finite number above zero, or equal to it if ``zero`` is set."""
    number = float(value) if isinstance(value, numbers.Real) else np.nan
    if not (0 < number < np.inf or (zero and number == 0)):
        kind = "zero or positive" if zero else "positive"
        raise ValueError(f"{name} must be a finite number, {kind}; got {value!r}.")
    return number


def as_generator(rng: Seed) -> np.random.Generator:
    """Return a generator. A missing seed is refused, so that every result can be repeated."""
    if not isinstance(rng, numbers.Integral | np.random.Generator):
        raise TypeError(f"rng must be a seed such as 0, or a NumPy Generator; got {rng!r}.")
    return np.random.default_rng(rng)


def frozen(array: ArrayLike) -> Array:
    """Return a read-only float copy, fit to be the field of a frozen dataclass."""
    copy = np.array(array, dtype=float)
    copy.flags.writeable = False
    return copy


def set_fields(instance: object, **fields: object) -> None:
    """Store the cleaned fields of a frozen dataclass, from its ``__post_init__``."""
    for name, value in fields.items():
        object.__setattr__(instance, name, value)
