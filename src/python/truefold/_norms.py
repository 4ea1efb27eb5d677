"""The norms of np.linalg."""

import math
from typing import Any

from ._call import Axis
from ._libraries import Array, library_of
from ._ranks import telling_other_ranks
from ._shortcut import reduce

_NAMES = {1: "norm1", 2: "norm2", math.inf: "norminf"}


def vector_norm(
    x: Array,
    /,
    *,
    axis: Axis = None,
    keepdims: bool = False,
    ord: float = 2,
    out: Array = None,
    where: Any = True,
    comm: Any = None,
) -> Array:
    """The norm of the elements along `axis`, taken as one vector. No square overflows.

    `ord` is 1, 2 or infinity.
    """
    with telling_other_ranks(comm):
        if ord not in _NAMES:
            raise ValueError(
                f"truefold has the vector norms of order 1, 2 and inf, but not {ord!r}"
            )
    return reduce(_NAMES[ord], x, axis, keepdims, None, out, where, None, False, comm)


def norm(
    x: Array,
    ord: float | str | None = None,
    axis: Axis = None,
    keepdims: bool = False,
    *,
    out: Array = None,
    where: Any = True,
    comm: Any = None,
) -> Array:
    """np.linalg.norm, for the orders that are one reduction.

    Those are 1, 2 and infinity of a vector, and "fro" of a matrix. Without `ord`, it is the
    Euclidean norm along any axes.
    """
    with telling_other_ranks(comm):
        if ord is not None:
            rank = (
                library_of(x)[1].ndim
                if axis is None
                else len(axis)
                if isinstance(axis, tuple)
                else 1
            )
            if rank != (2 if ord == "fro" else 1):
                raise ValueError(
                    f"truefold has no norm of order {ord!r} over {rank} axes. For that of their "
                    "elements as one vector, call vector_norm"
                )
    order: Any = 2 if ord in (None, "fro") else ord
    return vector_norm(x, axis=axis, keepdims=keepdims, ord=order, out=out, where=where, comm=comm)
