"""Reductions by label against a loop over the groups, and histograms against NumPy's."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import truefold as tf
from cases import INTEGERS, REAL, assert_near, cases, precise, quiet

GROUPS = 4


def of_group(op, values, takes, axis):
    if op.startswith("nan"):
        op, takes = op[3:], takes & (values == values)
        if op in ("min", "max") and values.dtype.kind == "f":
            return np.where(takes.any(axis), of_group(op, values, takes, axis), np.nan)
    if op == "count":
        return np.sum(takes, axis)
    options = {}
    if op in ("min", "max"):
        ends = (False, True) if values.dtype == bool else (-np.inf, np.inf)
        if values.dtype.kind in "iu":
            ends = (np.iinfo(values.dtype).min, np.iinfo(values.dtype).max)
        options["initial"] = ends[op == "min"]
    return getattr(np, op)(values, axis, where=takes, **options)


@pytest.mark.parametrize(
    "op", ["sum", "nanmean", "var", "min", "max", "nanmax", "count", "nancount"]
)
@given(case=cases(REAL, [np.nan]), kind=st.sampled_from(INTEGERS))
def test_by_label(lib, op, case, kind):
    own, host = case.arrays(lib)
    labels = np.asarray(case.random.integers(-1, GROUPS + 1, case.shape_beside(host.shape))).astype(
        kind
    )
    with quiet():
        wanted, usual = (
            np.stack(
                [
                    of_group(op, a, np.broadcast_to(labels == g, a.shape), case.axis)
                    for g in range(GROUPS)
                ],
                -1,
            )
            for a in (precise(host), host)
        )
        found = tf.reduce_by_label(own, lib.to(labels), GROUPS, op, case.axis)
    scale = np.abs(host.astype(float)).max(initial=1) if host.dtype.kind in "iu" else 1
    assert_near(lib.result(found), wanted, usual.dtype, scale)


def test_labels_along_an_axis_with_options(lib):
    random = np.random.default_rng(1)
    t, month = random.normal(size=(24, 24, 5)), np.arange(24) % 12
    area = random.random((24, 5))

    def by_month(op, groups=12, **options):
        return lib.result(tf.reduce_by_label(lib.to(t), lib.to(month), groups, op, 0, **options))

    years = np.moveaxis(t.reshape(2, 12, 24, 5), 1, -1)
    assert_near(by_month("std", ddof=1), years.std(0, ddof=1), t.dtype)
    assert_near(by_month("sum", weights=area), years.sum(0) * area[..., None], t.dtype)
    assert_near(by_month("argmax"), years.argmax(0) * 12 + np.arange(12), np.dtype("int64"))
    assert (by_month("argmin", 13)[..., 12] == -1).all()
    assert by_month("sum", 0).shape == (24, 5, 0)
    assert by_month("max", keepdims=True).shape == (1, 24, 5, 12)
    exact = tf.reduce_by_label(lib.to(t), lib.to(month.reshape(-1, 1, 1)), 12, exact=True)
    assert lib.result(exact).tolist() == [math.fsum(t[month == g].flat) for g in range(12)]


@pytest.mark.parametrize(
    ("arguments", "options", "error", "cause"),
    [
        (([0.0, 1.0], 2), {}, TypeError, "labels must be integers"),
        (([0, 1, 1], 2), {}, ValueError, "labels of shape"),
        (([0, 1], -1), {}, ValueError, "groups is -1"),
        (([0, 1], 2, "median"), {}, ValueError, "op is 'median'"),
        (([0, 1], 2, "max"), {"exact": True}, TypeError, "takes no exact"),
        (([0, 1], 2, "sum"), {"ddof": 1}, TypeError, "takes no ddof"),
    ],
)
def test_bad_labels_are_named(arguments, options, error, cause):
    with pytest.raises(error, match=cause):
        tf.reduce_by_label([1.0, 2.0], *arguments, **options)


RANGES = [None, (-1, 2), (-0.7, 2.3), (1, 1), (np.float64(-0.1), np.float64(1.9))]


@given(
    case=cases(["int8", "uint8", "int32", "float16", "float32", "float64"], []),
    bins=st.sampled_from([1, 3, 10, 30, [-2, 0, 0.1, 1, 2], [-np.inf, 0, 3]]),
    ends=st.sampled_from(RANGES),
    weights=st.sampled_from([None, None, "int64", "float32", "float64"]),
)
def test_histograms(lib, case, bins, ends, weights):
    if case.base.dtype.kind == "f":
        # On the edges, and one step to either side.
        near = case.random.choice(np.linspace(*(ends or (-1, 2)), 31), case.base.shape).astype(
            case.base.dtype
        )
        case.base[...] = np.nextafter(
            near, near + case.random.integers(-1, 2, near.shape).astype(near.dtype)
        )
    own, host = case.arrays(lib)
    weights = weights and np.asarray(case.random.integers(0, 9, host.shape), weights)
    try:
        wanted, edges = np.histogram(host, bins, ends, weights=weights)
    except ValueError:
        with pytest.raises(ValueError, match="Too many bins"):
            tf.histogram(own, bins, ends)
        return
    found = tf.histogram(own, bins, ends, weights=None if weights is None else lib.to(weights))
    np.testing.assert_array_equal(lib.result(found[1]), edges, strict=True)
    np.testing.assert_array_equal(lib.result(found[0]), wanted, strict=True)


def test_histograms_along_an_axis_and_as_densities(lib):
    a = np.random.default_rng(2).normal(size=(3, 200_000)).astype("float32")
    a[0, :9] = np.nan
    found, _ = tf.histogram(lib.to(a), 256, (-2, 3), True, axis=1, where=lib.to(a != a[1, 1]))
    wanted = [np.histogram(row[row != a[1, 1]], 256, (-2, 3), True)[0] for row in a]
    np.testing.assert_allclose(lib.result(found), wanted, 1e-12)


@pytest.mark.parametrize(
    ("a", "bins", "error", "cause"),
    [
        ([np.nan], 3, ValueError, "not finite"),
        ([1.0], 0, ValueError, "must be positive"),
        ([1.0], 2.5, TypeError, "must be an integer"),
        ([1.0], [2, 1], ValueError, "monotonically"),
        ([1.0], [1, 1, 2], ValueError, "edges must rise"),
        ([1.0], "auto", TypeError, "histogram_bin_edges"),
        ([1], [0, 2**60 + 1], ValueError, r"2\*\*53"),
        ([1j], 3, TypeError, "complex128"),
    ],
)
def test_bad_bins_are_named(a, bins, error, cause):
    with pytest.raises(error, match=cause):
        tf.histogram(a, bins)
