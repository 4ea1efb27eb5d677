"""Reductions by label, and histograms."""

import operator
from typing import Any

import numpy as np

from ._call import Axis, Call, Groups
from ._evaluate import OPERATIONS, evaluate
from ._libraries import NUMPY, Array, hand_back, library_of
from ._options import SPREADS, Options
from ._ranks import agree, telling_other_ranks
from ._types import BFLOAT16, BOOL, FLOAT64, Type


def reduce_by_label(
    a: Array,
    labels: Array,
    groups: int,
    op: str = "sum",
    axis: Axis = None,
    *,
    dtype: Any = None,
    out: Array = None,
    keepdims: bool = False,
    where: Any = True,
    weights: Any = None,
    ddof: float = 0,
    exact: bool = False,
    comm: Any = None,
) -> Array:
    """Reduces the elements that share a label, from 0 to `groups - 1`. Any others take no part.

    `op` is a function's name, such as "mean" or "nanmax", or "count", "nancount", "norm1", "norm2"
    or "norminf". The result has the kept axes, and then the groups. That of an empty group is 0
    for a sum, NaN for a mean, the type's limit for an extreme, and -1 for a position.
    """
    with telling_other_ranks(comm):
        if not isinstance(op, str) or op not in OPERATIONS:
            raise ValueError(
                f"op is {op!r}, but must be one of the strings {', '.join(OPERATIONS)}"
            )
        own = OPERATIONS[op].op
        for name, is_given, takers in (
            ("dtype", dtype is not None, ("Sum", "Prod", "Mean", *SPREADS)),
            ("weights", weights is not None, ("Sum", "Mean", *SPREADS)),
            ("ddof", ddof != 0, SPREADS),
            ("exact", exact, ("Sum", "Mean")),
        ):
            if is_given and own not in takers:
                raise TypeError(f"op {op!r} takes no {name}")
        if not 0 <= operator.index(groups) < 2**31:
            raise ValueError(f"groups is {groups}, but must be from 0 to 2**31 - 1")
    grouping = Groups(labels, operator.index(groups))
    options = Options(dtype, out, where, weights, exact, comm, None, ddof, None, grouping, True)
    return evaluate(op, a, axis, keepdims, options)


def histogram(
    a: Array,
    bins: Any = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: Any = None,
    *,
    axis: Axis = None,
    where: Any = True,
    exact: bool = False,
    comm: Any = None,
) -> tuple[Array, Array]:
    """np.histogram's counts, or sums of weights, and its edges.

    With `axis`, there is a histogram for each index of the other axes, and all share their edges.
    `exact` is for the sums of the weights.
    """
    with telling_other_ranks(comm):
        library, array = library_of(a)
        element = library.type_of(array.dtype)
        if element.kind == "c" or element.bits > 64:
            raise TypeError(f"truefold.histogram takes no {element.name} elements")
        if isinstance(bins, str):
            raise TypeError(
                "truefold.histogram takes no rule for bins: pass np.histogram_bin_edges(a, rule)"
            )
        if exact and density:
            raise ValueError("density would round the exact sums again")
        values = (
            array if weights is None else _weights_like(Call(array, library, array, axis), weights)
        )
        bins = _on_host(bins)
    has_no_range = range is None and not bins.ndim
    if comm is not None:
        agree(comm, alike=has_no_range)
    extremes = _extremes(a, where, comm) if has_no_range else []
    with telling_other_ranks(comm):
        edges, ends = _edges(element, bins, range, extremes)
    grouping = Groups(a, len(edges) - 1, ends or edges.astype(float).tolist(), ends is not None)
    options = Options(where=where, comm=comm, groups=grouping, may_be_empty=True)
    options.exact = exact and weights is not None
    counts = evaluate("count" if weights is None else "sum", values, axis, False, options)
    if density:
        widths = library.asarray(np.diff(edges).astype(float))
        with np.errstate(all="ignore"):
            counts = counts / widths / evaluate("sum", counts, -1, True, Options())
    results = (counts, library.asarray(edges))
    return (
        results
        if array is a or isinstance(a, np.ndarray)
        else (hand_back(results[0], a, exact), hand_back(results[1], a))
    )


def _weights_like(call: Call, weights: Any) -> Array:
    """They are the input of a sum by bin."""
    xp = call.library.xp
    values = xp.broadcast_to(call.beside("weights", weights, may_follow_axes=True), call.shape)
    return values if call.where is None else xp.where(call.where, values, 0)


def _extremes(a: Array, where: Any, comm: Any) -> list[Array]:
    """The list is empty if no element takes part."""
    options = Options(where=where, comm=comm, may_be_empty=True)
    found = [evaluate(name, a, None, False, options) for name in ("min", "max")]
    if found[0] is np.ma.masked:
        return []
    low, high = (_on_host(one) for one in found)
    return [] if low > high else [low, high]


def _edges(
    element: Type, bins: Array, range: Any, extremes: list[Array]
) -> tuple[Array, list[float] | None]:
    """NumPy's edges, and the two ends from which the compiled code would work out the same."""
    if bins.ndim:
        edges = np.histogram_bin_edges([], bins)
        if edges.dtype.kind in "iu" and (abs(edges.astype(float)) >= 2.0**53).any():
            raise ValueError("bins holds integers from 2**53 on, which a double may round")
        return edges, None

    dtype = np.dtype({BFLOAT16: "float32", BOOL: "uint8"}.get(element, element.name))
    edges = np.histogram_bin_edges(np.array(extremes, dtype), bins[()], range)
    low, high = (
        float(end) for end in (edges[[0, -1]] if range is None or range[0] == range[1] else range)
    )
    own = np.float32 if element.kind == "f" and element is not FLOAT64 else np.float64
    is_same = np.array_equal(np.linspace(low, high, len(edges), dtype=own), edges)
    return edges, [low, high] if is_same else None


def _on_host(value: Any) -> Array:
    library, array = library_of(value)
    if library is NUMPY:
        return array
    element = library.type_of(array.dtype)
    return np.array(array.tolist(), "float32" if element is BFLOAT16 else element.name)
