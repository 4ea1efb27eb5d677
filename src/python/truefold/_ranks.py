"""Calls over the ranks of an mpi4py communicator."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._libraries import name_of

T = TypeVar("T")


def handle_of(comm: Any) -> int:
    if not hasattr(comm, "py2f") or not hasattr(comm, "Is_inter"):
        raise TypeError(f"comm must be a communicator of mpi4py, not a {name_of(comm)}")
    if not _core.has_mpi:
        raise RuntimeError(
            "this truefold was built without MPI: install it with -Ccmake.define.TRUEFOLD_WITH_MPI=ON"
        )
    if not comm or comm.Is_inter():
        raise ValueError("comm is null, or an intercommunicator")
    return int(comm.py2f())


def on_all_ranks(comm: Any, prepare: Callable[[], T], length_of: Callable[[T], int]) -> tuple[T, int]:
    """Raises on every rank if `prepare` does on any. Returns its result, and the lengths' sum."""
    handle_of(comm)
    sums = np.zeros(2, np.int64)
    try:
        prepared = prepare()
    except Exception:
        comm.Allreduce(np.array([1, 0], np.int64), sums)
        raise
    comm.Allreduce(np.array([0, length_of(prepared)], np.int64), sums)
    if sums[0]:
        raise RuntimeError(f"truefold: {sums[0]} other ranks refused their arguments")
    return prepared, int(sums[1])
