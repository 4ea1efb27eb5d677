"""Exact sums against rational arithmetic."""

import copy
import math
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import truefold as tf
from cases import cases


def rounded(value, dtype):
    """To nearest, and ties to even, in one step."""
    near = dtype.type(float(value))
    candidates = [near, *(np.nextafter(near, dtype.type(end)) for end in (-np.inf, np.inf))]
    return min(
        candidates,
        key=lambda x: (abs(Fraction(float(x)) - value), int(x.view(f"u{x.itemsize}")) % 2),
    )


def hard(random, shape, dtype):
    """Of many sizes, and some cancel."""
    sizes = random.choice([1e-15, 1, 1e15], shape)
    return np.asarray(
        sizes * np.where(sizes > 1, random.choice([-1, 1], shape), random.normal(size=shape)), dtype
    )


as_fractions = np.vectorize(lambda x: Fraction(float(x)), otypes=[object])


@pytest.mark.parametrize("name", ["sum", "nansum", "mean", "nanmean"])
@given(
    case=cases(["float32", "float64"], least=1), kind=st.sampled_from(["plain", "where", "weights"])
)
def test_results_are_rounded_once(lib, name, case, kind):
    case.base = hard(case.random, tuple(min(n, 40) for n in case.base.shape), case.base.dtype)
    if name.startswith("nan"):
        case.base[case.random.random(case.base.shape) < 0.1] = np.nan
    own, host = case.arrays(lib)
    weights = {
        "plain": np.asarray(True),
        "where": np.asarray(case.random.random(host.shape) < 0.8),
        "weights": np.asarray(case.random.random(host.shape) + 0.1, host.dtype),
    }[kind]
    options = {} if kind == "plain" else {kind: lib.to(weights)}
    weights = as_fractions(np.where(np.isnan(host), 0, weights))
    sums = np.sum(np.asarray(as_fractions(np.nan_to_num(host)) * weights), case.axis, keepdims=True)
    totals = np.sum(weights, case.axis, keepdims=True)
    if name.endswith("mean") and not np.all(totals):
        return
    wanted = [
        rounded(one, host.dtype)
        for one in np.ravel(sums / totals if name.endswith("mean") else sums)
    ]
    found = lib.result(getattr(tf, name)(own, case.axis, exact=True, **options))
    assert found.dtype == host.dtype
    assert found.ravel().tolist() == wanted


def test_other_types(lib):
    def exactly(name, values, dtype):
        found = lib.result(getattr(tf, name)(lib.to(np.array(values, dtype)), exact=True))
        return found.item(), found.dtype.name

    assert exactly("sum", [1e30, 1, 2**-40, -1e30], "float32") == (1, "float32")
    assert exactly("sum", [60000, 60000, 0.125], "float16") == (120000.125, "float32")
    assert exactly("sum", [1e100 + 1j, 1 + 1e100j, -1e100 - 1e100j], "complex128") == (
        1 + 1j,
        "complex128",
    )
    assert exactly("sum", [2**62, 1], "int64") == (2**62 + 1, "int64")
    assert exactly("mean", [1, 2, 2], "int64") == (5 / 3, "float64")
    wide = tf.sum(
        lib.to(np.array([1e30, 1, 2**-40, -1e30], "float32")), dtype="float64", exact=True
    )
    assert lib.result(wide) == 1 + 2**-40


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: tf.sum([1.0], exact=True, initial=1), ValueError),
        (lambda: tf.sum([1.0], exact=True, dtype="float16"), TypeError),
        (lambda: tf.sum([1.0], exact=True, out=np.zeros((), "float32")), TypeError),
        (lambda: tf.sum([1.0], exact=True, dtype="float32"), TypeError),
        (
            lambda: tf.sum(np.ones(1, "float32"), exact=True, weights=[0.1], dtype="float32"),
            TypeError,
        ),
        (lambda: tf.sum([2**53 + 1], exact=True, dtype=float), ValueError),
        (lambda: tf.histogram([1.0], weights=[1.0], density=True, exact=True), ValueError),
        (lambda: tf.mean([2**53 + 1], exact=True), ValueError),
        (lambda: tf.sum([1.0], exact=True, weights=[2**53 + 1]), ValueError),
        (lambda: tf.ExactAccumulator([2**53 + 1]), ValueError),
    ],
)
def test_a_second_rounding_is_refused(call, error):
    with pytest.raises(error, match="round"):
        call()


def test_an_accumulator_adds_arrays_numbers_and_products(lib):
    random = np.random.default_rng(1)
    x, y = hard(random, 300_000, "float64"), hard(random, 500, "float32")
    total = tf.ExactAccumulator(lib.to(x))
    total.add(lib.to(y), where=lib.to(y > 0))
    total.add(0.1)
    total.add(lib.to(np.array([np.nan, 3])), skip_nan=True)
    everything = [*x.tolist(), *y[y > 0].tolist(), 0.1, 3]
    assert (total.sum(), total.count()) == (math.fsum(everything), len(everything))
    assert total.mean() == float(sum(map(Fraction, everything)) / len(everything))
    products = tf.ExactAccumulator(lib.to(x[:500]), factors=lib.to(y))
    assert products.sum() == float((as_fractions(x[:500]) * as_fractions(y)).sum())


def test_accumulators_are_merged_subtracted_and_copied():
    before, after = tf.ExactAccumulator(1.3e21), tf.ExactAccumulator([1.3e21, 1000])
    assert (after - before).sum() == 1000
    assert (after + before).count() == 3
    for twin in (
        copy.copy(after),
        pickle.loads(pickle.dumps(after)),
        tf.ExactAccumulator.load(after.save()),
    ):
        twin.subtract(before)
        assert (twin.sum(), twin.count()) == (1000, 1)
    assert (before.count(), after.count()) == (1, 2)
    shared = before
    shared += after
    shared -= after + after
    assert before.sum() == -1000
    with pytest.raises(TypeError, match="float is no ExactAccumulator"):
        before.merge(1.0)


def test_saved_bytes_are_those_of_the_other_languages():
    saved = (Path(__file__).parents[1] / "data/saved_v1/accumulator.bin").read_bytes()
    assert tf.ExactAccumulator([1.3e21, 1000, -(2.0**-1074)]).save() == saved
    assert (tf.ExactAccumulator.load(saved) - tf.ExactAccumulator([1.3e21, 1000])).sum() == -(
        2.0**-1074
    )
    for damaged in (saved[:-1], saved[:40] + bytes([saved[40] ^ 1]) + saved[41:], b""):
        with pytest.raises(ValueError, match="truefold"):
            tf.ExactAccumulator.load(damaged)
