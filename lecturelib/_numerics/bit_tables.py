"""Tables of labellings: one row per labelling, True where a point is labelled +1."""

import numpy as np

from lecturelib._support.checks import Array
from lecturelib._support.errors import require_at_most

MAX_ENTRIES = 5 * 10**7  # of a table that is returned
MAX_CANDIDATES = 3 * 10**7  # 64-bit words, before repeated rows are dropped


def require_listable(rows: int, n: int, candidates: int = 0) -> None:
    """Refuse a table of this many rows, or one sifted from this many candidate rows."""
    instead = "Use fewer points, or count without listing: growth(H, n) or sauer_sum(V, n)."
    what = f"Listing the labellings of {n:,} points would take up to {{}} "
    require_at_most(MAX_ENTRIES, rows * n, what + "table entries", instead)
    require_at_most(MAX_CANDIDATES, candidates * -(-n // 64), what + "steps", instead)


def pack(table: Array) -> Array:
    """Store each row as 64-bit words, which sort as the rows do."""
    padded = np.zeros((*table.shape[:-1], -(-table.shape[-1] // 64) * 64), dtype=bool)
    padded[..., : table.shape[-1]] = table
    return np.packbits(padded, axis=-1).view(">u8").astype(np.uint64)


def unpack(words: Array, n: int) -> Array:
    """Undo `pack`, for rows of n points."""
    return np.unpackbits(words.astype(">u8").view(np.uint8), axis=-1, count=n).view(bool)


def distinct(words: Array) -> Array:
    """The distinct rows among packed ones of shape ``(..., words)``, in order."""
    rows = words.reshape(-1, words.shape[-1])
    rows = np.sort(rows, axis=0) if rows.shape[1] == 1 else rows[np.lexsort(rows.T[::-1])]
    kept: Array = rows[np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)]]
    return kept


def all_rows(n: int) -> Array:
    """All 2ⁿ labellings of n points."""
    return unpack(np.arange(2**n, dtype=np.uint64)[:, None] << np.uint64(64 - n), n)
