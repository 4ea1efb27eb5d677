"""The usual call: one array, one compiled operator, and nothing to do before it or after it.

Python takes longer to find that out than a small reduction takes, so the answer is kept.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ._call import Axis, split, with_ones
from ._launch import MAX_RANK
from ._libraries import Library
from ._options import SPREADS
from ._types import REAL_TYPES, Type, plan, result_type


@dataclass(frozen=True, slots=True)
class Shortcut:
    number: int
    axes: tuple[int, ...]
    kept: tuple[int, ...]
    gives: Type
    skips_nan: bool


@lru_cache(maxsize=256, typed=True)
def shortcut(
    op: str,
    skips_nan: bool,
    library: Library,
    dtype: Any,
    shape: tuple[int, ...],
    axis: Axis,
    keepdims: bool,
) -> Shortcut | None:
    """It holds for a `ddof` of 0 or 1."""
    element = library.type_of(dtype)
    axes, kept, length = split(shape, axis)
    if element not in REAL_TYPES or length <= (op in SPREADS) or len(shape) > MAX_RANK:
        return None
    own = plan(op, element, skips_nan, True, False)
    is_whole_story = own.is_plain and own.takes is element and own.gives is result_type(op, element)
    # A nan form raises where it finds no position.
    if not is_whole_story or (own.skips_nan and op.startswith("Arg")):
        return None
    return Shortcut(
        own.number, axes, with_ones(shape, axes) if keepdims else kept, own.gives, own.skips_nan
    )
