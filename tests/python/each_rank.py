"""What each rank does in test_ranks.py. Its argument names the array library."""

import importlib
import math
import sys
import warnings

import numpy as np
import pytest
from mpi4py import MPI

import truefold as tf

xp = importlib.import_module(sys.argv[1])
comm = MPI.COMM_WORLD
warnings.simplefilter("ignore", RuntimeWarning)


def mine(array):
    """With three ranks, the second has nothing."""
    cuts = {1: [], 2: [7], 3: [30, 30]}[comm.size]
    return xp.asarray(np.split(array, cuts)[comm.rank])


def check(found, wanted):
    assert found.dtype == wanted.dtype
    np.testing.assert_allclose(found.tolist(), wanted, 1e-12)


random = np.random.default_rng(1)
a = random.normal(size=(50, 6)) * 10.0 ** random.integers(-9, 9, (50, 6))
holes = np.where((a > 1) | (np.arange(6) == 2), np.nan, a)
for axis in (None, 0):
    for name in ("sum", "mean", "std", "min", "argmax"):
        for whole in (a, random.integers(0, 200, a.shape, "uint8")):
            check(getattr(tf, name)(mine(whole), axis, comm=comm), getattr(np, name)(whole, axis))
    for name in ("nansum", "nanmean", "nanvar", "nanmax"):
        check(getattr(tf, name)(mine(holes), axis, comm=comm), getattr(np, name)(holes, axis))
    check(tf.var(mine(a), axis, ddof=2.5, comm=comm), np.var(a, axis, ddof=2.5))
    check(tf.mean(mine(a), axis, weights=mine(abs(a)), comm=comm), np.average(a, axis, abs(a)))
    check(
        tf.sum(mine(a), axis, where=mine(a > 0), initial=5, comm=comm),
        a.sum(axis, where=a > 0, initial=5),
    )
    check(tf.norm(mine(a + 2j), axis=axis, comm=comm), np.linalg.norm(a + 2j, axis=axis))

assert tf.sum(mine(a), exact=True, comm=comm) == math.fsum(a.flat)
assert tf.sum(mine(a), 0, exact=True, comm=comm).tolist() == [math.fsum(column) for column in a.T]
assert tf.ExactAccumulator(mine(a)).merged(comm).sum() == math.fsum(a.flat)
labels = random.integers(0, 4, a.shape)
check(tf.reduce_by_label(mine(a), mine(labels), 4, comm=comm), np.bincount(labels.flat, a.flat))
for found, wanted in zip(tf.histogram(mine(a), 7, comm=comm), np.histogram(a, 7), strict=True):
    check(found, wanted)

is_last = comm.rank == comm.size - 1
for call, good, bad in [
    (tf.sum, mine(a), "text"),
    (tf.histogram, mine(a), "text"),
    (lambda x, comm: tf.norm(x, 2, comm=comm), mine(a[:, 0]), "text"),
    (lambda x, comm: tf.reduce_by_label(mine(a), 0, x, comm=comm), 1, -1),
    (lambda x, comm: tf.max(mine(a), where=x, comm=comm), True, np.True_),
    (lambda x, comm: tf.sum(mine(a), initial=x, comm=comm), 1, [1, 2]),
    (lambda x, comm: tf.histogram(mine(a), 2, (0, x), comm=comm), 3, np.nan),
]:
    with pytest.raises((TypeError, ValueError) if is_last else RuntimeError):
        call(bad if is_last else good, comm=comm)
with pytest.raises(ValueError, match="zero-size"):
    tf.max(mine(a)[:0], comm=comm)
for call in [
    lambda: tf.max(xp.ones(1, "uint64" if is_last else "int64"), comm=comm),
    lambda: tf.var(mine(a), ddof=2 + is_last, comm=comm),
    lambda: tf.histogram(mine(a), 2, (0, 1 + is_last), comm=comm),
    lambda: tf.histogram(mine(a), 2, (0, 1) if is_last else None, comm=comm),
] * (comm.size > 1):
    with pytest.raises(ValueError, match="disagree"):
        call()
check(tf.sum(xp.ones(2), comm=comm), np.float64(2 * comm.size))
print("passed")
