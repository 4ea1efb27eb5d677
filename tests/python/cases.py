"""Hypothesis strategies, and the comparison with NumPy."""

import contextlib
import dataclasses
import warnings

import numpy as np
from hypothesis import strategies as st

INTEGERS = ["bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))]
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
REAL = INTEGERS + FLOATS * 3


@dataclasses.dataclass
class Case:
    base: np.ndarray
    steps: tuple
    order: tuple
    axis: object
    keepdims: bool
    random: np.random.Generator

    def arrays(self, lib):
        """The library's view, and its values in NumPy."""
        own = lib.view(self.base, self.steps, self.order)
        return own, np.array(lib.back(own))

    def shape_beside(self, shape):
        """One of the same rank that broadcasts."""
        return tuple(extent if self.random.random() < 0.7 else 1 for extent in shape)


def values(random, shape, dtype, specials):
    """Of few bits, so that NumPy's own roundings stay small, and with many ties."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.6)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        low, high = (limits.min, limits.max) if random.random() < 0.4 else (max(limits.min, -5), 9)
        return np.asarray(random.integers(low, high, shape, dtype, endpoint=True))
    numbers = random.integers(-40, 41, (2, *shape)) / 16
    own = np.array(numbers[0] + 1j * numbers[1] if dtype.kind == "c" else numbers[0], dtype)
    for special in specials:
        own[random.random(shape) < random.choice([0, 0.02, 0.5])] = special
    return own


@st.composite
def cases(draw, dtypes, specials=(np.nan, np.inf, -np.inf), one_axis=False, least=0):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rank = random.choice([0, 1, 2, 3, 4, 9], p=[0.04, 0.2, 0.35, 0.25, 0.12, 0.04])
    shape = [int(n) for n in random.integers(1, 3 if rank > 4 else 7, rank)]
    if rank and rank <= 4 and random.random() < 0.5:
        shape[random.integers(rank)] = int(random.choice([least, 33, 300, 2100]))
    steps = tuple(int(step) for step in random.choice([1, 1, 1, 2, -1], rank))
    order = tuple(int(axis) for axis in random.permutation(rank))
    axes = [int(axis) - rank * int(random.integers(2)) for axis in random.permutation(rank)]
    choices = [None, *axes[:1], *([] if one_axis else [tuple(axes[: random.integers(rank + 1)])])]
    base = values(random, shape, draw(st.sampled_from(dtypes)), specials)
    return Case(
        base, steps, order, choices[random.integers(len(choices))], draw(st.booleans()), random
    )


@contextlib.contextmanager
def quiet():
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


def precise(array):
    return (
        array.astype(np.promote_types(array.dtype, "float64"))
        if array.dtype.kind in "fc"
        else array
    )


def assert_near(found, wanted, dtype, scale=1.0):
    """`wanted` may be more precise than `dtype`."""
    assert (found.dtype, found.shape) == (dtype, np.shape(wanted))
    if dtype.kind not in "fc":
        return np.testing.assert_array_equal(found, wanted)
    with quiet():
        wanted = np.asarray(wanted).astype(dtype)
    error = {2: 2e-3, 4: 2e-6, 8: 1e-12}[np.finfo(dtype).bits // 8]
    np.testing.assert_allclose(found, wanted, rtol=error, atol=error * scale)
