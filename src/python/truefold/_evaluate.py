"""From a public function's arguments to its result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from . import _steps
from ._call import Axis, Call
from ._launch import count
from ._libraries import NUMPY, Array, Library, hand_back, library_of
from ._options import SPREADS, NotCompiledError, Options, read_options
from ._ranks import agree, telling_other_ranks
from ._types import Type


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    op: str
    steps: Callable[[Call, str, bool, Options, Type], Array]
    skips_nan: bool
    # For the few types that no compiled operator has.
    numpy: Callable[..., Array] | None


def _operations() -> dict[str, Operation]:
    found = [
        Operation(prefix + name, op, steps, bool(prefix), getattr(np, prefix + name, None))
        for prefix in ("", "nan")
        for name, op, steps in (
            ("sum", "Sum", _steps.total),
            ("prod", "Prod", _steps.total),
            ("mean", "Mean", _steps.mean),
            ("var", "Variance", _steps.spread),
            ("std", "StdDev", _steps.spread),
            ("min", "Min", _steps.extreme),
            ("max", "Max", _steps.extreme),
            ("argmin", "ArgMin", _steps.position),
            ("argmax", "ArgMax", _steps.position),
            ("count", "CountNonzero", _steps.counted),
        )
    ]
    found += [
        Operation(op.lower(), op, _steps.norm, False, partial(np.linalg.vector_norm, ord=order))
        for op, order in (("Norm1", 1), ("Norm2", 2), ("NormInf", np.inf))
    ]
    found.append(Operation("logsumexp", "LogSumExp", _steps.plain, False, np.logaddexp.reduce))
    return {one.name: one for one in found}


# Each name is an `op` of reduce_by_label, and so is public.
OPERATIONS = _operations()


def evaluate(
    name: str,
    a: Any,
    axis: Axis,
    keepdims: bool,
    options: Options,
    opened: tuple[Library, Array] | None = None,
) -> Array:
    """`opened` is library_of(a), if the caller has that."""
    operation = OPERATIONS[name]
    if options.comm is not None:
        return _over_ranks(operation, a, axis, keepdims, options)
    library, array = opened or library_of(a)
    if device := library.other_device():
        with device:
            return evaluate(name, a, axis, keepdims, options, (library, array))
    call = Call(a, library, array, axis)
    try:
        wanted = read_options(call, operation.op, operation.skips_nan, keepdims, options)
    except NotCompiledError as error:
        return _by_numpy(operation, a, library, array, axis, keepdims, options, error)
    return _finish(operation, call, wanted, keepdims, options)


def _finish(
    operation: Operation, call: Call, wanted: Type, keepdims: bool, options: Options
) -> Array:
    results = operation.steps(call, operation.op, operation.skips_nan, options, wanted)
    if results.dtype is not call.library.dtypes[wanted]:
        results = call.library.astype(results, wanted)
    if call.is_masked and operation.steps not in (_steps.position, _steps.counted):
        least = options.ddof if operation.op in SPREADS and call.weights is None else 0
        is_absent = count(call) <= least
        if wanted.kind in "fc" and operation.steps is _steps.extreme:
            # A plain `out` shows what lies under the mask.
            results = np.where(is_absent, np.nan, results)
        results = np.ma.MaskedArray(results, is_absent)
    return call.deliver(results, keepdims, options.exact)


def _over_ranks(
    operation: Operation, a: Any, axis: Axis, keepdims: bool, options: Options
) -> Array:
    with telling_other_ranks(options.comm):
        call = Call(a, *library_of(a), axis)
        given = call.type
        if call.library.other_device():
            raise ValueError("over ranks, the input must be on the current device")
        try:
            wanted = read_options(call, operation.op, operation.skips_nan, keepdims, options)
        except NotCompiledError as error:
            raise TypeError(f"over ranks, truefold.{operation.name} takes no {error}") from None
    alike = (operation.name, given.name, wanted.name, float(options.ddof), bool(options.exact))
    unset = [one is None for one in (call.weights, call.mean, call.groups)]
    call.comm = options.comm
    call.length = agree(call.comm, call.length, (alike, unset, call.is_masked, str(call.initial)))
    return _finish(operation, call, wanted, keepdims, options)


def _by_numpy(
    operation: Operation,
    a: Any,
    library: Library,
    array: Array,
    axis: Axis,
    keepdims: bool,
    options: Options,
    lack: NotCompiledError,
) -> Array:
    if library is not NUMPY or operation.numpy is None:
        raise TypeError(f"truefold.{operation.name} takes {lack} only in NumPy's arrays") from None
    if options.weights is not None or options.exact or options.groups is not None:
        raise TypeError(
            f"with weights, exact or labels, truefold.{operation.name} takes no {lack}"
        ) from None
    heeds_mask = operation.numpy is getattr(np, operation.name, None)
    if np.ma.is_masked(options.where) or (np.ma.is_masked(a) and not heeds_mask):
        raise TypeError(f"with this mask, truefold.{operation.name} takes no {lack}") from None
    defaults = Options()
    given = {
        key: value
        for key in ("dtype", "out", "where", "initial", "ddof", "mean")
        if (value := getattr(options, key)) is not getattr(defaults, key)
    }
    if keepdims:
        given["keepdims"] = True
    if isinstance(a, np.ndarray):
        return operation.numpy(a, axis=axis, **given)
    results = operation.numpy(array, axis=axis, **given)
    return results if options.out is not None else hand_back(np.asarray(results), a)
