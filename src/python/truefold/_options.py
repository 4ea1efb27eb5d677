"""Reads a call's optional arguments, and works out in which type it runs."""

import numbers
from dataclasses import dataclass
from typing import Any

from ._call import Call, Groups
from ._libraries import Array, name_of
from ._types import (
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
_REAL_ONLY = ("Prod", "Min", "Max", "ArgMin", "ArgMax", "LogSumExp")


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
    if element in (LONG_DOUBLE, LONG_COMPLEX) or (element.kind == "c" and op in _REAL_ONLY):
        raise NotCompiledError(f"{element.name} elements")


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
    if options.exact and options.initial is not None:
        raise ValueError("initial would round an exact sum twice: add both to an ExactAccumulator")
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
    if (
        options.exact
        and wanted.kind in "fc"
        and (wanted.bits == 16 or written not in (None, wanted))
    ):
        raise TypeError(f"an exact result would be rounded twice to {(written or wanted).name}")
    return wanted


def _work_in(call: Call, op: str, wanted: Type, options: Options) -> None:
    """As NumPy casts the elements to `dtype`, but with no copy where that changes nothing."""
    element = call.type
    if op in SPREADS:
        wanted = scalar_type(wanted)
    own = result_type(op, element)
    if element.kind in "biu":
        if wanted.kind in "iu":
            return
        if options.exact and options.dtype is None:
            call.check_fit_doubles("a", call.a)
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
        if options.exact:
            call.check_fit_doubles("weights", call.weights)
        is_double = call.is_wide or scalar_type(call.type) is FLOAT64
        if call.library.type_of(call.weights.dtype) is not FLOAT32:
            call.weights = call.library.astype(call.weights, FLOAT64 if is_double else FLOAT32)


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
