"""The element types, and what becomes of each in the compiled code."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from . import _core

# DLPack's codes, by NumPy's kinds.
_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_BFLOAT_CODE = 4


@dataclass(frozen=True, eq=False, slots=True)
class Type:
    name: str
    kind: str
    bits: int


BOOL = Type("bool", "b", 8)
INT32, INT64 = Type("int32", "i", 32), Type("int64", "i", 64)
UINT32, UINT64 = Type("uint32", "u", 32), Type("uint64", "u", 64)
FLOAT16, BFLOAT16 = Type("float16", "f", 16), Type("bfloat16", "f", 16)
FLOAT32, FLOAT64 = Type("float32", "f", 32), Type("float64", "f", 64)
COMPLEX64, COMPLEX128 = Type("complex64", "c", 64), Type("complex128", "c", 128)
# Only NumPy has these, and only NumPy can reduce them.
LONG_DOUBLE, LONG_COMPLEX = Type("longdouble", "f", 128), Type("clongdouble", "c", 256)

C_TYPES = frozenset({INT32, INT64, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128})
TYPES = {
    one.name: one
    for one in (
        *C_TYPES,
        *(BOOL, UINT32, UINT64, FLOAT16, BFLOAT16),
        *(Type(f"int{bits}", "i", bits) for bits in (8, 16)),
        *(Type(f"uint{bits}", "u", bits) for bits in (8, 16)),
    )
}
REAL_TYPES = frozenset(one for one in TYPES.values() if one.kind != "c")


def promoted(first: Type, second: Type) -> Type:
    """As NumPy promotes them. Beside any other type, bfloat16 counts as float32."""
    if first is second:
        return first
    names = ("float32" if one is BFLOAT16 else one.name for one in (first, second))
    return TYPES[np.result_type(*names).name]


def scalar_type(element: Type) -> Type:
    """That of a variance or a norm."""
    if element.kind == "c":
        return FLOAT32 if element is COMPLEX64 else FLOAT64
    return element if element.kind == "f" else FLOAT64


@cache
def result_type(op: str, element: Type) -> Type:
    """NumPy's, for one of the compiled operators."""
    if op in ("Min", "Max"):
        return element
    if op in ("ArgMin", "ArgMax", "CountNonzero"):
        return INT64
    if op in ("Sum", "Prod", "ExactSum") and element.kind in "biu":
        return UINT64 if element.kind == "u" else INT64
    is_total = op in ("Sum", "Prod", "Mean", "ExactSum", "ExactMean")
    return element if is_total and element.kind == "c" else scalar_type(element)


def c_type(element: Type) -> Type:
    """The narrowest of C's types that holds these elements, or for uint64, their bits."""
    if element in C_TYPES:
        return element
    if element.kind == "f":
        return FLOAT32
    return INT64 if element.bits >= 32 else INT32


@dataclass(frozen=True, slots=True)
class Plan:
    number: int
    # The compiled code's input and output.
    takes: Type
    gives: Type
    # Whether it is _core.reduce_plain.
    is_plain: bool
    skips_nan: bool


@cache
def plan(op: str, element: Type, skips_nan: bool, is_alone: bool, is_wide: bool) -> Plan:
    """`is_alone` says that the call has no other array, and `is_wide` that it works in double."""
    number = _core.operators[op]
    skips_nan = skips_nan and element.kind == "f"

    def is_compiled(one: Type) -> bool:
        code = _BFLOAT_CODE if one is BFLOAT16 else _CODES[one.kind]
        is_wanted = is_alone and one.kind != "c" and not (is_wide and one.bits < 64)
        return is_wanted and _core.is_compiled(number, code, one.bits, skips_nan)

    takes = element
    if not is_compiled(element) and op != "CountNonzero":
        takes = c_type(element)
        if element is UINT64 and result_type(op, element) is FLOAT64:
            takes = FLOAT64
    gives = result_type(op, takes)
    if gives.kind in "fc" and op not in ("Min", "Max"):
        gives = promoted(gives, FLOAT64 if is_wide else FLOAT32)
    return Plan(number, takes, gives, is_compiled(takes), skips_nan)
