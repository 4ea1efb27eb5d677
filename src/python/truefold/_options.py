"""Reads a call's optional arguments, and works out in which type it runs."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._call import Call, Groups
from ._libraries import Array, name_of
from ._types import (
    BFLOAT16,
    FLOAT32,
    FLOAT64,
    LONG_COMPLEX,
    LONG_DOUBLE,
    UINT64,
    Type,
    c_type,
    promoted,
    result_type,
    scalar_type,
)

SPREADS = ("Variance", "StdDev")
_AVERAGES = ("Mean", *SPREADS)
_ARITHMETIC = ("Sum", "Prod", *_AVERAGES)
_REAL_ONLY = ("Prod", "Min", "Max", "ArgMin", "ArgMax")


@dataclass(slots=True)
class Options:
    dtype: Any = None
    out: Array = None
    where: Any = True
    weights: Any = None
    exact: bool = False
    comm: Any = None
    initial: Any = None
    ddof: float = 0
    mean: Any = None
    groups: Groups | None = None
    # Whether an extreme of nothing is the operator's identity, and no error.
    may_be_empty: bool = False


class NotCompiledError(TypeError):
    """The call is NumPy's, but no compiled operator has its types."""


def check_compiled(op: str, element: Type) -> None:
    if element.kind == "c" and op == "LogSumExp":
        raise TypeError(f"logsumexp takes no {element.name} elements")
    if element in (LONG_DOUBLE, LONG_COMPLEX) or (element.kind == "c" and op in _REAL_ONLY):
        raise NotCompiledError(f"{element.name} elements")


def extreme_name(op: str, skips_nan: bool) -> str:
    """As NumPy's messages have it."""
    return "f" + op.lower() if skips_nan else op.lower() + "imum"


def read_options(call: Call, op: str, skips_nan: bool, keepdims: bool, options: Options) -> Type:
    """Returns the result's type."""
    if options.groups is not None:
        _read_groups(call, options.groups)
    if options.where is not True:
        call.read_where(options.where)
    if options.mean is not None:
        call.mean = call.beside("mean", options.mean)
    if not isinstance(options.ddof, numbers.Real):
        raise TypeError(f"ddof must be a number, not a {name_of(options.ddof)}")
    check_compiled(op, call.type)

    element = call.type
    if options.weights is not None:
        call.weights = call.beside("weights", options.weights, may_follow_axes=True)
        weight = call.library.type_of(call.weights.dtype)
        check_compiled(op, weight)
        if weight.kind == "c":
            raise TypeError(f"weights must be real, not {weight.name}")
        element = promoted(element, weight)
        element = element if element.kind in "fc" else FLOAT64
    wanted = _wanted_type(call, op, element, keepdims, options)
    if options.exact:
        _check_exact(call, element, wanted, options)
    if options.initial is not None:
        _read_initial(call, op, wanted, options.initial)
    elif op in ("Min", "Max") and options.where is not True and not options.may_be_empty:
        raise ValueError(
            f"reduction operation '{extreme_name(op, skips_nan)}' does not have an identity, so to "
            "use a where mask one has to specify 'initial'"
        )

    if (
        skips_nan
        and call.type.kind in "fc"
        and (call.type.kind == "c" or wanted.kind != "f")
        and op in _ARITHMETIC
    ):
        # The compiled code skips only the NaNs of real numbers, and a cast would hide those.
        is_number = call.a == call.a
        call.select(is_number)
        if wanted.kind in "biu":
            call.a = call.library.xp.where(is_number, call.a, 0)
        if call.weights is not None:
            call.select(call.weights == call.weights)
    if op in _ARITHMETIC:
        _work_in(call, op, wanted, options)
    return wanted


def _wanted_type(call: Call, op: str, element: Type, keepdims: bool, options: Options) -> Type:
    wanted = result_type(op, element)
    if options.exact and wanted.bits == 16:
        wanted = FLOAT32
    written = None if options.out is None else call.read_out(options.out, keepdims)
    if options.dtype is not None:
        wanted = call.library.type_of(options.dtype)
    for one in filter(None, (written, wanted)):
        check_compiled(op if op in _ARITHMETIC else "", one)
        if one.kind in "biu" and (op in _AVERAGES or call.weights is not None):
            raise NotCompiledError(f"results of type {one.name}")
    if written is not None and op.startswith("Arg") and written.kind not in "iu":
        raise TypeError(f"out must hold integers, not {written.name}")
    if written is not None and options.dtype is None and op in _ARITHMETIC and written.kind in "fc":
        wanted = promoted(wanted, written)
    if options.exact and wanted.kind in "fc" and written not in (None, wanted):
        raise TypeError(f"an exact {wanted.name} would be rounded again for out")
    return wanted


def _check_exact(call: Call, element: Type, wanted: Type, options: Options) -> None:
    """`element` holds both the values and the weights."""
    if options.initial is not None:
        raise ValueError("initial would round an exact sum twice: add both to an ExactAccumulator")
    if promoted(element, wanted) is not wanted or (wanted.kind == "f" and wanted.bits == 16):
        raise TypeError(f"dtype {wanted.name} would round an exact result of {element.name}")
    if wanted.kind in "fc":
        call.check_fit_doubles("a", call.a)
    if call.weights is not None:
        call.check_fit_doubles("weights", call.weights)


def _read_initial(call: Call, op: str, wanted: Type, given: Any) -> None:
    if op == "Prod" and wanted.kind == "f":
        # The rest of the product may be out of range without it.
        raise NotCompiledError("a floating-point initial")
    call.initial = np.asarray(given, "float32" if wanted is BFLOAT16 else wanted.name)
    if call.initial.ndim:
        raise ValueError("initial must be one number")


def _work_in(call: Call, op: str, wanted: Type, options: Options) -> None:
    """As NumPy casts the elements to `dtype`, but with no copy where that changes nothing."""
    element = call.type
    if op in SPREADS:
        wanted = scalar_type(wanted)
    own = result_type(op, element)
    if element.kind in "biu":
        if wanted.kind in "iu":
            return
        if own is not wanted or options.exact or call.weights is not None:
            call.convert(wanted)
    elif own is not wanted and wanted is promoted(own, FLOAT64):
        call.is_wide = True
    elif (
        own is not wanted
        and wanted is not promoted(own, FLOAT32)
        and not (op in SPREADS and element.kind == "c")
    ):
        call.convert(wanted)

    if call.weights is not None:
        weight = promoted(call.library.type_of(call.weights.dtype), FLOAT32)
        call.weights = call.library.astype(call.weights, weight)
        call.is_wide |= weight is FLOAT64


def _read_groups(call: Call, groups: Groups) -> None:
    are_bins = groups.edges is not None
    labels = call.beside("a" if are_bins else "labels", groups.labels, may_follow_axes=not are_bins)
    own = call.library.type_of(labels.dtype)
    if own.kind not in ("biuf" if are_bins else "biu") or own is LONG_DOUBLE:
        raise TypeError(
            f"{'bins take no' if are_bins else 'labels must be integers, not'} {own.name}"
        )
    wanted = c_type(own)
    if are_bins and own is UINT64:
        wanted = FLOAT64
    call.groups = Groups(
        call.library.astype(labels, wanted), groups.count, groups.edges, groups.are_even
    )
