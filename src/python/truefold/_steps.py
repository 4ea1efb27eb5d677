"""NumPy's rules round each compiled operator: initial values, empty slices, and any `ddof`."""

import copy
import inspect
import traceback
import warnings
from itertools import takewhile

import numpy as np

from ._call import Call
from ._launch import count, run
from ._libraries import NUMPY, Array
from ._options import Options, extreme_name
from ._types import FLOAT64, INT64, Type, promoted

_EMPTY_MEAN, _NO_FREEDOM = "Mean of empty slice", "Degrees of freedom <= 0 for slice"
# What a nan form says of a NaN among its results. An infinity may give one too, and NumPy then
# warns of an invalid value.
NO_NUMBERS = {
    "Mean": _EMPTY_MEAN + ", or of both infinities",
    **dict.fromkeys(("Variance", "StdDev"), _NO_FREEDOM + ", or an infinity in it"),
    **dict.fromkeys(("Min", "Max"), "All-NaN slice encountered"),
}


def _warn(message: str) -> None:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    own = takewhile(lambda frame: frame.f_globals.get("__package__") == __package__, frames)
    warnings.warn(message, RuntimeWarning, stacklevel=len(list(own)) + 1)


def warn_of_nan(op: str, results: Array) -> None:
    if np.count_nonzero(np.isnan(results)) if results.ndim else results != results:
        _warn(NO_NUMBERS[op])


def _warn_if_short(call: Call, op: str, skips_nan: bool, results: Array, least: float) -> None:
    """Of a slice with no more than `least` elements. A GPU would have to be waited for."""
    if call.library is not NUMPY or call.is_masked or call.groups is not None:
        return
    if skips_nan and call.type.kind in "fc":
        warn_of_nan(op, results)
    elif op not in ("Min", "Max"):
        is_short = call.length <= least
        if call.where is not None and call.comm is None and not np.isfinite(results).all():
            is_short = (count(call) <= least).any()
        if is_short:
            _warn(_EMPTY_MEAN if op == "Mean" else _NO_FREEDOM)


def plain(call: Call, op: str, skips_nan: bool, options: Options, wanted: Type) -> Array:
    return run(call, op, skips_nan)


def counted(call: Call, op: str, skips_nan: bool, options: Options, wanted: Type) -> Array:
    return count(call, skips_nan)


def total(call: Call, op: str, skips_nan: bool, options: Options, wanted: Type) -> Array:
    results = run(call, "ExactSum" if options.exact and call.type.kind in "fc" else op, skips_nan)
    if call.initial is None:
        return results
    library, initial = call.library, call.initial
    if wanted.kind in "biu":
        # The same bits, in a type that PyTorch can add.
        results, initial = library.astype(results, INT64), initial.astype(np.int64)
    join = library.xp.add if op == "Sum" else library.xp.multiply
    return join(results, library.scalar(initial.item(), library.type_of(results.dtype)))


def mean(call: Call, op: str, skips_nan: bool, options: Options, wanted: Type) -> Array:
    results = run(call, "ExactMean" if options.exact else op, skips_nan)
    _warn_if_short(call, op, skips_nan, results, 0)
    return results


def spread(call: Call, op: str, skips_nan: bool, options: Options, wanted: Type) -> Array:
    ddof = options.ddof
    skips_nan = skips_nan and call.type.kind in "fc"
    # The compiled operator gives NaN unless the divisor is positive, and np.var may give infinity.
    is_compiled = ddof in (0, 1) or (
        0 < ddof < 2**31
        and ddof == int(ddof)
        and (skips_nan or call.weights is not None or call.groups is not None)
    )
    if is_compiled and call.type.kind != "c" and options.mean is None:
        results = run(call, op, skips_nan, int(ddof))
    else:
        results = _variance(
            call, skips_nan, int(ddof) if is_compiled and options.mean is None else None, options
        )
        results = results if op == "Variance" else call.library.xp.sqrt(results)
    _warn_if_short(call, op, skips_nan, results, ddof)
    return results


def _with_values(call: Call, values: Array) -> Call:
    other = copy.copy(call)
    other.a, other.type = values, call.library.type_of(values.dtype)
    return other


def _variance(call: Call, skips_nan: bool, ddof: int | None, options: Options) -> Array:
    """Without a `ddof` for the compiled operator, its results are scaled."""
    library = call.library
    call.is_wide = True
    if options.mean is not None:
        precise = library.astype(call.a, promoted(call.type, FLOAT64))
        squares = abs(precise - call.mean) ** 2
        if skips_nan:
            call.select(call.a == call.a)
        if skips_nan and call.weights is not None:
            call.select(call.weights == call.weights)
        results = run(_with_values(call, squares), "Mean")
    else:
        parts = (call.a.real, call.a.imag) if call.type.kind == "c" else (call.a,)
        first, *other = (
            run(_with_values(call, part), "Variance", skips_nan, ddof or 0) for part in parts
        )
        results = sum(other, first)
    if ddof is not None or options.ddof == 0:
        return results
    if call.weights is not None:
        raise ValueError(
            "with weights, ddof must be a whole number that is not negative, and mean unset"
        )
    counts = library.astype(count(call, skips_nan), FLOAT64)
    divisors = counts - options.ddof
    divisors = library.xp.where(divisors > 0, divisors, np.nan if skips_nan else 0.0)
    with np.errstate(all="ignore"):
        return results * counts / divisors


def extreme(call: Call, op: str, skips_nan: bool, options: Options, wanted: Type) -> Array:
    if call.length == 0 and call.initial is None and not options.may_be_empty:
        name = extreme_name(op, skips_nan)
        raise ValueError(f"zero-size array to reduction operation {name} which has no identity")
    xp = call.library.xp
    skips_nan = skips_nan and call.type.kind == "f"
    results = run(call, op, skips_nan)
    if skips_nan and (call.where is not None or call.groups is not None or call.comm is not None):
        # There, the result for no numbers is an infinity.
        results = xp.where(count(call, True) > 0, results, np.nan)
    if call.initial is not None:
        initial = call.library.scalar(call.initial.item(), call.library.type_of(results.dtype))
        pair = (xp.fmin, xp.fmax) if skips_nan else (xp.minimum, xp.maximum)
        results = pair[op == "Max"](results, initial)
    _warn_if_short(call, op, skips_nan, results, 0)
    return results


def position(call: Call, op: str, skips_nan: bool, options: Options, wanted: Type) -> Array:
    if call.length == 0 and not options.may_be_empty:
        raise ValueError(f"attempt to get {op.lower()} of an empty sequence")
    results = run(call, op, skips_nan)
    if options.may_be_empty:
        return results
    if call.is_masked and not skips_nan and options.where is True:
        return np.maximum(results, 0)
    if (call.where is not None or (skips_nan and call.type.kind == "f")) and (results < 0).any():
        raise ValueError(
            "All-NaN slice encountered" if call.where is None else "a slice has no element left"
        )
    return results


def norm(call: Call, op: str, skips_nan: bool, options: Options, wanted: Type) -> Array:
    if call.type.kind == "c" and op != "Norm2":
        call = _with_values(call, abs(call.a))
    return run(call, op)
