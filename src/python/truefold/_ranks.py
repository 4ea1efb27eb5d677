"""Calls over the ranks of an mpi4py communicator.

Each opens with one Allreduce. A rank that refuses its arguments enters that too, so that no other
waits for it.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _core
from ._libraries import name_of


def handle_of(comm: Any) -> int:
    if not hasattr(comm, "py2f") or not hasattr(comm, "Is_inter"):
        raise TypeError(f"comm must be a communicator of mpi4py, not a {name_of(comm)}")
    if not _core.has_mpi:
        raise RuntimeError(
            "this truefold was built without MPI: install it with "
            "-Ccmake.define.TRUEFOLD_WITH_MPI=ON"
        )
    if not comm or comm.Is_inter():
        raise ValueError("comm is null, or an intercommunicator")
    return int(comm.py2f())


def _summed(comm: Any, *own: int) -> list[int]:
    sums = np.zeros(len(own), np.int64)
    comm.Allreduce(np.array(own, np.int64), sums)
    return [int(one) for one in sums]


@contextmanager
def telling_other_ranks(comm: Any) -> Iterator[None]:
    """For the checks before the next `agree`, among which is no collective. `comm` may be None."""
    if comm is not None:
        handle_of(comm)
    try:
        yield
    except Exception:
        if comm is not None:
            _summed(comm, 1, 0, 0, 0)
        raise


def agree(comm: Any, length: int = 0, alike: object = None) -> int:
    """Returns the sum of the lengths. All ranks must pass the same for `alike`."""
    mark = zlib.crc32(repr(alike).encode()) >> 12
    failed, total, marks, squares = _summed(comm, 0, length, mark, mark**2)
    if failed:
        raise RuntimeError(f"truefold: {failed} of the other ranks refused their arguments")
    # Only equal marks have no variance.
    if marks**2 != squares * comm.size:
        raise ValueError(
            "truefold: the ranks disagree on the function, its options or its element type, or "
            "only some have a masked array"
        )
    return total
