"""The usual call: one array, one compiled operator, and nothing to do before it or after it.

Python takes longer to find that out than a small reduction takes, so the answer is kept.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from . import _core
from ._call import Axis, split, with_ones
from ._evaluate import OPERATIONS, evaluate
from ._launch import MAX_RANK
from ._libraries import NUMPY, Array, Library, library_of
from ._options import SPREADS, Options
from ._steps import NO_NUMBERS, warn_of_nan
from ._types import REAL_TYPES, plan, result_type


@dataclass(frozen=True, slots=True)
class _Shortcut:
    number: int
    axes: tuple[int, ...]
    skips_nan: bool
    # Of the results.
    shape: tuple[int, ...]
    dtype: Any
    # The operator, if it warns of a NaN among them.
    warner: str | None


@lru_cache(maxsize=256, typed=True)
def _shortcut(
    name: str,
    exact: bool,
    library: Library,
    dtype: Any,
    shape: tuple[int, ...],
    axis: Axis,
    keepdims: bool,
) -> _Shortcut | None:
    """It holds for a `ddof` of 0 or 1."""
    operation = OPERATIONS[name]
    op = "Exact" + operation.op if exact else operation.op
    element = library.type_of(dtype)
    axes, kept, length = split(shape, axis)
    if element not in REAL_TYPES or length <= (op in SPREADS) or len(shape) > MAX_RANK:
        return None
    own = plan(op, element, operation.skips_nan, True, False)
    needs_no_cast = own.is_plain and own.takes is element and own.gives is result_type(op, element)
    # A nan form raises where it finds no position.
    if not needs_no_cast or (own.skips_nan and op.startswith("Arg")):
        return None
    warns = own.skips_nan and operation.op in NO_NUMBERS and library is NUMPY
    kept = with_ones(shape, axes) if keepdims else kept
    return _Shortcut(
        own.number,
        axes,
        own.skips_nan,
        kept,
        library.dtypes[own.gives],
        operation.op if warns else None,
    )


def reduce(
    name: str,
    a: Any,
    axis: Axis,
    keepdims: bool,
    dtype: Any,
    out: Array,
    where: Any,
    weights: Any,
    exact: bool,
    comm: Any,
    initial: Any = None,
    ddof: float = 0,
    mean: Any = None,
) -> Array:
    """As `evaluate`."""
    opened = None
    if (
        dtype is out is weights is comm is initial is mean is None
        and where is True
        and ddof in (0, 1)
    ):
        library, array = opened = library_of(a)
        try:
            quick = _shortcut(name, exact, library, array.dtype, array.shape, axis, keepdims)
        except TypeError:
            # `evaluate` words that error.
            quick = None
        if quick and array is a and not (library.has_others and library.other_device()):
            results, output = library.output(quick.shape, quick.dtype, a)
            _core.reduce_plain(
                quick.number,
                library.export(a),
                output,
                quick.axes,
                quick.skips_nan,
                1 if ddof else 0,
                library.stream(),
            )
            if not quick.shape and library is NUMPY:
                results = results[()]
            if quick.warner:
                warn_of_nan(quick.warner, results)
            return results
    options = Options(dtype, out, where, weights, exact, comm, initial, ddof, mean)
    return evaluate(name, a, axis, keepdims, options, opened)
