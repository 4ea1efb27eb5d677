"""An exact sum that grows over many calls."""

from typing import Any

from . import _core
from ._call import Call
from ._libraries import Array, library_of, name_of
from ._ranks import handle_of
from ._types import FLOAT32, FLOAT64


class ExactAccumulator:
    """An exact sum of real numbers, which is rounded to a float only when it is read.

    `+` and `-` merge and subtract two. It can be pickled, and threads may add to one at once.
    """

    __slots__ = ("_total",)

    def __init__(
        self, a: Array = (), *, where: Any = True, factors: Any = None, skip_nan: bool = False
    ) -> None:
        """Starts from nothing, or with what `add` takes."""
        self._total = _core.Total.zero()
        self.add(a, where=where, factors=factors, skip_nan=skip_nan)

    def add(
        self, a: Array, *, where: Any = True, factors: Any = None, skip_nan: bool = False
    ) -> None:
        """Adds a number or all of an array, or the exact products with `factors`. It waits."""
        library, array = library_of(a)
        if device := library.other_device():
            with device:
                return self.add(a, where=where, factors=factors, skip_nan=skip_nan)
        call = Call(a, library, array, None)
        if where is not True:
            call.read_where(where)
        if factors is not None:
            factors = _as_floats(call, "factors", call.beside("factors", factors))
        arrays = (_as_floats(call, "a", array), call.where, factors)
        values, mask, others = (None if one is None else library.export(one) for one in arrays)
        self._total.merge(_core.Total.of(values, mask, others, bool(skip_nan), library.stream()))

    def merge(self, other: "ExactAccumulator") -> None:
        """Adds the other's sum and count."""
        self._total.merge(_total_of(other))

    def subtract(self, other: "ExactAccumulator") -> None:
        """Takes the other's sum from this one's, and its count from this one's."""
        self._total.subtract(_total_of(other))

    def merged(self, comm: Any) -> "ExactAccumulator":
        """A new one, with the sum of every rank's."""
        return _holding(self._total.over_ranks(handle_of(comm)))

    def sum(self) -> float:
        """The true sum, rounded once."""
        return self._total.sum()

    def mean(self) -> float:
        """The true mean, rounded once."""
        return self._total.mean()

    def count(self) -> int:
        """Of the numbers that have been added."""
        return self._total.count()

    def save(self) -> bytes:
        """Bytes for a restart file, which C++, C and Fortran load too."""
        return self._total.save()

    @staticmethod
    def load(saved: bytes | bytearray | memoryview) -> "ExactAccumulator":
        """Raises ValueError for any other bytes than `save` gives."""
        return _holding(_core.Total.load(memoryview(saved).tobytes()))

    def __add__(self, other: "ExactAccumulator") -> "ExactAccumulator":
        return self._joined(other, _core.Total.merge)

    def __sub__(self, other: "ExactAccumulator") -> "ExactAccumulator":
        return self._joined(other, _core.Total.subtract)

    def __iadd__(self, other: "ExactAccumulator") -> "ExactAccumulator":
        self.merge(other)
        return self

    def __isub__(self, other: "ExactAccumulator") -> "ExactAccumulator":
        self.subtract(other)
        return self

    def _joined(self, other: "ExactAccumulator", join: Any) -> "ExactAccumulator":
        result = _holding(_core.Total.zero())
        result.merge(self)
        join(result._total, _total_of(other))
        return result

    def __getstate__(self) -> bytes:
        return self.save()

    def __setstate__(self, saved: bytes) -> None:
        self._total = _core.Total.load(saved)

    def __repr__(self) -> str:
        return f"<ExactAccumulator of {self.count()} numbers, whose sum is {self.sum()!r}>"


# A pickle names the class by its public module.
ExactAccumulator.__module__ = "truefold"


def _holding(total: _core.Total) -> ExactAccumulator:
    accumulator = ExactAccumulator.__new__(ExactAccumulator)
    accumulator._total = total
    return accumulator


def _total_of(other: object) -> _core.Total:
    if not isinstance(other, ExactAccumulator):
        raise TypeError(f"a {name_of(other)} is no ExactAccumulator: pass numbers to add")
    return other._total


def _as_floats(call: Call, role: str, array: Array) -> Array:
    element = call.library.type_of(array.dtype)
    if element.kind == "c" or element.bits > 64:
        raise TypeError(f"an ExactAccumulator takes no {element.name} elements")
    call.check_fit_doubles(role, array)
    is_narrow = element.kind == "f" and element is not FLOAT64
    return call.library.astype(array, FLOAT32 if is_narrow else FLOAT64)
