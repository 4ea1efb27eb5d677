"""One call's arrays: checked, brought into one library, and handed back as the caller expects."""

import math
import operator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ._libraries import NUMPY, Array, Library, hand_back, library_of, name_of
from ._types import BFLOAT16, BOOL, FLOAT32, FLOAT64, Type

Axis: TypeAlias = int | tuple[int, ...] | None


@dataclass(slots=True)
class Groups:
    """Integer labels, or with `edges`, the values that fall into bins."""

    labels: Array
    count: int
    edges: list[float] | None = None
    # Then `edges` has only the two ends.
    are_even: bool = False


@lru_cache(maxsize=256, typed=True)
def split(shape: tuple[int, ...], axis: Axis) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    """The reduced axes, the kept extents, and the number of elements for each result."""
    if axis is None:
        axes = tuple(range(len(shape)))
    elif isinstance(axis, bool):
        raise TypeError
    elif not shape and axis in (0, -1):
        axes = ()
    else:
        listed = axis if isinstance(axis, tuple) else operator.index(axis)
        axes = tuple(sorted(normalize_axis_tuple(listed, len(shape))))
    kept = tuple(extent for number, extent in enumerate(shape) if number not in axes)
    return axes, kept, math.prod(shape[number] for number in axes)


def with_ones(shape: tuple[int, ...], axes: tuple[int, ...]) -> tuple[int, ...]:
    """The results' shape under `keepdims`."""
    return tuple(1 if number in axes else extent for number, extent in enumerate(shape))


class Call:
    where: Array = None
    weights: Array = None
    mean: Array = None
    # In NumPy, and in the result's type.
    initial: Array = None
    groups: Groups | None = None
    comm: Any = None
    out: Array = None
    # The input as it was given, unless that was an array of the library.
    given: Any = None
    # Whether narrower floats are worked on in double.
    is_wide = False
    is_masked = False
    # Whether it reads memory that another library may reuse, on a stream of its own.
    borrows = False

    def __init__(self, given: Any, library: Library, array: Array, axis: Axis) -> None:
        self.library = library
        self.a = array
        self.type = library.type_of(array.dtype)
        self.shape: tuple[int, ...] = array.shape
        self.axis = axis
        try:
            self.axes, self.kept, self.length = split(self.shape, axis)
        except TypeError:
            raise TypeError(f"axis must be an integer or a tuple of them, not {axis!r}") from None
        if given is not array:
            self.given = given
            self.borrows = library.on_gpu
            self.is_masked = isinstance(given, np.ma.MaskedArray)
            self._leave_out_masked("a", given, False)

    def select(self, mask: Array) -> None:
        """Leaves out the elements where it is false."""
        self.where = mask if self.where is None else self.where & mask

    def convert(self, wanted: Type) -> None:
        self.a = self.library.astype(self.a, wanted)
        self.type = wanted

    def check_fit_doubles(self, role: str, array: Array) -> None:
        """Refuses integers that an exact call would have to round."""
        element = self.library.type_of(array.dtype)
        if element.kind in "iu" and element.bits == 64:
            is_large = abs(self.library.astype(array, FLOAT64)) >= 2.0**53
            if (is_large if self.where is None else is_large & self.where).any():
                raise ValueError(f"{role} holds integers from 2**53 on, which a double may round")

    def beside(self, role: str, given: Any, may_follow_axes: bool = False) -> Array:
        """Another array of the call, in the input's library and with the input's rank."""
        library, array = library_of(given, role)
        element = library.type_of(array.dtype)
        self.borrows |= library.on_gpu and (library is not self.library or array is not given)
        if library is not self.library and element is BFLOAT16:
            array = library.astype(array, FLOAT32)
        if library is not self.library and not library.on_gpu:
            array = self.library.asarray(array if library is NUMPY else NUMPY.adopt(array))
        elif library is not self.library:
            if library.number != self.library.number:
                raise ValueError(f"{role} is on another device than the input")
            array = self.library.adopt(array)
        array = self._placed(role, array, may_follow_axes)
        self._leave_out_masked(role, given, may_follow_axes)
        return array

    def read_where(self, where: Any) -> None:
        mask = self.beside("where", where)
        if self.library.type_of(mask.dtype) is not BOOL:
            if hasattr(where, "dtype"):
                raise TypeError(f"where must hold bools, not {mask.dtype}")
            mask = mask != 0
        self.select(mask)

    def read_out(self, out: Any, keepdims: bool) -> Type:
        library, array = library_of(out, "out")
        if library is not self.library or not (array is out or isinstance(out, np.ndarray)):
            raise TypeError(
                f"out must be an array like the input, on its device, not this {name_of(out)}"
            )
        if tuple(array.shape) != (shape := self.result_shape(keepdims)):
            raise ValueError(f"out has shape {tuple(array.shape)}, but the result has {shape}")
        if library is NUMPY and not array.flags.writeable:
            raise ValueError("out is read-only")
        self.out = out
        return library.type_of(array.dtype)

    def result_shape(self, keepdims: bool = False) -> tuple[int, ...]:
        kept = with_ones(self.shape, self.axes) if keepdims else self.kept
        return kept if self.groups is None else (*kept, self.groups.count)

    def deliver(self, results: Array, keepdims: bool, is_exact: bool) -> Array:
        if keepdims:
            results = results.reshape(self.result_shape(True))
        if self.out is not None:
            self.out[...] = results
        if self.borrows:
            self.library.wait()
        if self.out is not None:
            return self.out
        if self.given is not None:
            results = np.asanyarray(results) if self.library is NUMPY else results
            return hand_back(results, self.given, is_exact)
        return results if results.ndim or self.library is not NUMPY else results[()]

    def _placed(self, role: str, array: Array, may_follow_axes: bool) -> Array:
        own, rank = tuple(array.shape), len(self.shape)
        # As in np.average, but by ranks alone: no accident of the extents changes a call's meaning.
        if may_follow_axes and self.axis is not None and 0 < len(own) == len(self.axes) < rank:
            way = f"lie along axis {self.axis} of"
            array = array.reshape(own + (1,) * (rank - len(own)))
            if normalize_axis_tuple(self.axis, rank) != self.axes:
                # np.average would take the list's order, and xarray's users the array's.
                raise ValueError(f"axis {self.axis} does not rise, so give {role} the input's rank")
            array = self.library.xp.moveaxis(array, tuple(range(len(own))), self.axes)
        else:
            way = "broadcast to"
            array = array.reshape((1,) * (rank - len(own)) + own)
        extents = zip(array.shape, self.shape, strict=False)
        if array.ndim > rank or any(extent not in (1, wanted) for extent, wanted in extents):
            raise ValueError(
                f"{role} of shape {own} cannot {way} an input of shape {tuple(self.shape)}. "
                "With the input's rank, extents of 1 say where it is repeated"
            )
        return array

    def _leave_out_masked(self, role: str, given: Any, may_follow_axes: bool) -> None:
        if isinstance(given, np.ma.MaskedArray) and given.mask is not np.ma.nomask:
            self.select(self._placed(role, self.library.asarray(~given.mask), may_follow_axes))
