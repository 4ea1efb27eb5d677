"""Runs one compiled operator on a call's arrays, as they lie or by a copy that it can take."""

import math

import numpy as np

from . import _core
from ._call import Call
from ._libraries import Array
from ._types import BOOL, INT64, UINT64, Plan, Type, plan

MAX_RANK = 8
# With this bit flipped, uint64 has the order of int64.
_SIGN = -(2**63)


def run(call: Call, op: str, skips_nan: bool = False, ddof: int = 0) -> Array:
    """The results lack the reduced axes, and their type may be wider than NumPy's."""
    element = call.type
    is_alone = (
        call.where is None and call.weights is None and call.groups is None and call.comm is None
    )
    own = plan(op, element, skips_nan, is_alone, call.is_wide)
    if own.takes is element:
        return _launch(call, own, call.a, call.where, call.weights, ddof)

    library = call.library
    values = library.astype(call.a, own.takes)
    is_flipped = element is UINT64 and own.takes is INT64 and op.endswith(("Min", "Max"))
    results = _launch(
        call, own, values ^ _SIGN if is_flipped else values, call.where, call.weights, ddof
    )
    if op in ("Min", "Max") and element.kind in "biu":
        # An empty result is the limit of the wider type.
        results = results ^ _SIGN if is_flipped else library.xp.clip(results, *_limits(element))
        return library.astype(results, element)
    return results


def count(call: Call, skips_nan: bool = False) -> Array:
    """Of the elements that go into each result. A mask is counted faster than it is applied."""
    present = call.where
    if skips_nan:
        present = call.a == call.a if present is None else present & (call.a == call.a)
    elif present is None:
        present = call.library.scalar(True, BOOL)
    own = plan("CountNonzero", BOOL, False, call.groups is None and call.comm is None, False)
    return _launch(call, own, call.library.xp.broadcast_to(present, call.shape), None, None, 0)


def _launch(call: Call, own: Plan, values: Array, where: Array, weights: Array, ddof: int) -> Array:
    library, axes, groups = call.library, call.axes, call.groups
    arrays = [values, where, weights, None if groups is None else groups.labels]
    shape = call.result_shape()
    if len(call.shape) + (own.takes.kind == "c") + (groups is not None) > MAX_RANK:
        arrays, axes = [None if one is None else _matrix(call, one) for one in arrays], (1,)
        shape = (math.prod(call.kept), *shape[len(call.kept) :])
    results, output = library.output(shape, library.dtypes[own.gives], arrays[0])
    first, mask, factors, labels = (None if one is None else library.export(one) for one in arrays)
    common = (own.number, first, output, axes, own.skips_nan, ddof, library.stream())
    if own.is_plain:
        _core.reduce_plain(*common)
    else:
        bins = (None, False) if groups is None else (groups.edges, groups.are_even)
        handle = None if call.comm is None else call.comm.py2f()
        _core.reduce(*common, mask, factors, labels, *bins, handle)
    return results.reshape(call.result_shape())


def _matrix(call: Call, array: Array) -> Array:
    """With the kept axes as one, and the reduced ones as another."""
    xp = call.library.xp
    moved = xp.moveaxis(
        xp.broadcast_to(array, call.shape), call.axes, tuple(range(-len(call.axes), 0))
    )
    return moved.reshape(math.prod(call.kept), math.prod(call.shape[i] for i in call.axes))


def _limits(element: Type) -> tuple[int, int]:
    if element is BOOL:
        return 0, 1
    limits = np.iinfo(element.name)
    return int(limits.min), int(limits.max)
