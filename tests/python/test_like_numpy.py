"""Every function against NumPy's, on seeded arrays of all types, ranks and layouts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import truefold as tf
from cases import COMPLEX, FLOATS, REAL, assert_near, cases, precise, quiet


def with_nan_forms(*names):
    return pytest.mark.parametrize(
        "name", [prefix + name for name in names for prefix in ("", "nan")]
    )


def compare(lib, case, name, scale=1.0, **options):
    own, host = case.arrays(lib)
    options.update(axis=case.axis, keepdims=case.keepdims)
    ours = {
        key: lib.to(one) if isinstance(one, np.ndarray) else one for key, one in options.items()
    }
    with quiet():
        try:
            usual = getattr(np, name)(host, **options)
        except ValueError as error:
            with pytest.raises(ValueError, match=str(error)[:20]):
                getattr(tf, name)(own, **ours)
            return
        wanted = usual
        if usual.dtype.kind in "fc":
            cast = host.astype(options.pop("dtype", None) or host.dtype)
            wanted = getattr(np, name)(precise(cast), **options)
        assert_near(lib.result(getattr(tf, name)(own, **ours)), wanted, usual.dtype, scale)


def maybe_where(case, lib):
    shape = case.arrays(lib)[1].shape
    mask = np.asarray(case.random.random(case.shape_beside(shape)) < 0.7)
    return {"where": mask} if case.random.random() < 0.4 else {}


def size_of(case):
    """NumPy itself adds large integers in double."""
    return (
        float(np.abs(case.base.astype(float)).max(initial=1))
        if case.base.dtype.kind in "iu"
        else 1.0
    )


@with_nan_forms("sum", "mean")
@given(case=cases(REAL) | cases(COMPLEX, [np.nan]))
def test_sums_and_means(lib, name, case):
    compare(lib, case, name, size_of(case), **maybe_where(case, lib))


@with_nan_forms("prod")
@given(case=cases(REAL, [np.nan]))
def test_products(lib, name, case):
    if case.base.dtype.kind == "f":
        # No partial product of NumPy's may overflow.
        case.base[...] = np.where(case.base < 0, -1, 1) * (1 + case.base / 64)
    compare(lib, case, name, **maybe_where(case, lib))


@with_nan_forms("sum", "prod")
@given(case=cases(["int8", "uint8", "int32", *FLOATS], [np.nan]), initial=st.integers(0, 3))
def test_initial_values(lib, name, case, initial):
    if "prod" in name and case.base.dtype.kind == "f" and lib.name != "numpy":
        with pytest.raises(TypeError, match="floating-point initial only in NumPy"):
            tf.prod(lib.to(case.base), initial=initial)
        return
    case.base[...] = np.sign(case.base)
    compare(lib, case, name, initial=initial, **maybe_where(case, lib))


@with_nan_forms("sum", "mean", "var")
@given(case=cases(["bool", "int8", "uint8", *FLOATS], [np.nan]), dtype=st.sampled_from(FLOATS[1:]))
def test_floating_dtypes(lib, name, case, dtype):
    compare(lib, case, name, dtype=dtype)


@with_nan_forms("sum")
@given(case=cases(REAL, []), dtype=st.sampled_from(["bool", "int8", "int32", "int64"]))
def test_integer_dtypes(lib, name, case, dtype):
    compare(lib, case, name, dtype=dtype)


@with_nan_forms("var", "std")
@given(case=cases(REAL) | cases(COMPLEX, [np.nan]), ddof=st.sampled_from([0, 0, 1, 1, 3, 1.5]))
def test_spreads(lib, name, case, ddof):
    if name.startswith("nan"):
        # np.nanvar skips the NaN that it makes of an infinity.
        case.base[...] = np.where(np.isinf(case.base), 1, case.base)
    compare(lib, case, name, size_of(case), ddof=ddof, **maybe_where(case, lib))


@with_nan_forms("min", "max")
@given(case=cases(REAL), initial=st.none() | st.integers(0, 1))
def test_extremes(lib, name, case, initial):
    if "torch" in lib.name and case.base.dtype in ("uint16", "uint32", "uint64"):
        # PyTorch cannot compare these.
        initial = None
    options = {} if initial is None else {"initial": initial}
    compare(lib, case, name, 0, **options, **maybe_where(case, lib))


@with_nan_forms("argmin", "argmax")
@given(case=cases(REAL, one_axis=True))
def test_positions(lib, name, case):
    if name.startswith("nan"):
        # NumPy may name a NaN where the best number is the worst infinity.
        case.base[...] = np.where(np.isinf(case.base), 1, case.base)
    compare(lib, case, name)


@with_nan_forms("argmin", "argmax")
@given(case=cases(REAL, [], least=1))
def test_positions_along_several_axes(lib, name, case):
    own, host = case.arrays(lib)
    axes = sorted(
        axis % host.ndim
        for axis in np.atleast_1d(range(host.ndim) if case.axis is None else case.axis).tolist()
    )
    moved = np.moveaxis(host, axes, range(-len(axes), 0))
    wanted = getattr(np, name)(moved.reshape(*moved.shape[: host.ndim - len(axes)], -1), -1)
    assert_near(lib.result(getattr(tf, name)(own, case.axis)), wanted, wanted.dtype)


@pytest.mark.parametrize("order", [1, 2, np.inf])
@given(case=cases(REAL, least=1) | cases(COMPLEX, [np.nan], least=1))
def test_norms(lib, order, case):
    own, host = case.arrays(lib)
    with quiet():
        dtype = np.linalg.vector_norm(host, ord=order).dtype
        sizes = np.abs(host.astype(np.promote_types(host.dtype, "float64")))
        options = {"axis": case.axis, "keepdims": case.keepdims}
        wanted = (
            np.max(sizes, **options)
            if order == np.inf
            else np.sum(sizes**order, **options) ** (1 / order)
        )
        assert_near(lib.result(tf.vector_norm(own, ord=order, **options)), wanted, dtype)


@pytest.mark.parametrize(
    ("order", "axis"),
    [(None, None), (None, 1), (None, (0, 2)), ("fro", (1, 2)), (1, 0), (np.inf, -1)],
)
def test_norm(lib, order, axis):
    a = np.random.default_rng(1).normal(size=(3, 4, 5))
    assert_near(
        lib.result(tf.norm(lib.to(a), order, axis)), np.linalg.norm(a, order, axis), a.dtype
    )


@given(case=cases(REAL))
def test_logsumexp(lib, case):
    own, host = case.arrays(lib)
    where = maybe_where(case, lib).get("where", np.asarray(True))
    with quiet():
        terms = np.where(where, host.astype("longdouble"), -np.inf)
        top = np.max(terms, case.axis, keepdims=True, initial=-np.inf)
        top = np.where(np.isfinite(top), top, 0)
        wanted = np.log(np.sum(np.exp(terms - top), case.axis, keepdims=True)) + top
    found = lib.result(tf.logsumexp(own, case.axis, keepdims=True, where=lib.to(where)))
    assert_near(found, wanted, host.dtype if host.dtype.kind == "f" else np.dtype(float))


@with_nan_forms("sum", "mean", "var", "std")
@given(case=cases(["int8", "int32", *FLOATS], [np.nan]), kind=st.sampled_from(["int16", *FLOATS]))
def test_weights(lib, name, case, kind):
    own, host = case.arrays(lib)
    weights = np.asarray(case.random.integers(1, 5, case.shape_beside(host.shape)), kind)
    takes = ~np.isnan(host) | (not name.startswith("nan"))
    x, w = np.where(takes, host.astype(float), 0), np.where(takes, weights.astype(float), 0)
    with quiet():
        wanted = np.sum(x * w, case.axis, keepdims=True)
        total = np.sum(w, case.axis, keepdims=True)
        wanted = wanted if name.endswith("sum") else wanted / total
        if name.endswith(("var", "std")):
            wanted = np.sum(w * (x - wanted) ** 2, case.axis, keepdims=True) / total
            wanted = np.sqrt(wanted) if name.endswith("std") else wanted
        found = getattr(tf, name)(own, case.axis, keepdims=True, weights=lib.to(weights))
    dtype = np.result_type(host, weights)
    assert_near(
        lib.result(found), wanted, dtype if dtype.kind == "f" else np.dtype(float), size_of(case)
    )


@pytest.mark.parametrize("axis", [0, 1, -1, (0, 1), (0, -1)])
def test_weights_lie_along_the_axes_as_in_average(lib, axis):
    random = np.random.default_rng(2)
    a, weights = random.random((4, 4, 4)), random.random((4,) * np.size(axis))
    found = tf.mean(lib.to(a), axis, weights=lib.to(weights))
    assert_near(lib.result(found), np.average(a, axis, weights), a.dtype)


@with_nan_forms("sum", "mean", "std", "max", "argmin")
def test_out(lib, name):
    a = np.random.default_rng(3).random((5, 6), "float32")
    wanted = getattr(np, name)(a.astype(float), axis=1)
    whole = lib.to(np.zeros(10, wanted.dtype))
    out = whole[::2]
    assert getattr(tf, name)(lib.to(a), axis=1, out=out) is out
    assert_near(lib.back(whole).reshape(5, 2), np.stack([wanted, 0 * wanted], 1), wanted.dtype)


def test_out_may_overlap_the_input(lib):
    a = np.arange(36.0).reshape(6, 6)
    own = lib.to(a.copy())
    assert_near(lib.result(tf.sum(own, 1, out=own[0])), a.sum(1), a.dtype)


@with_nan_forms("sum", "mean", "var", "max", "argmin")
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_arrays_that_use_every_thread(lib, name, axis):
    a = np.random.default_rng(4).random((4501, 1000))
    a[::7, ::5] = np.nan if name.startswith("nan") else 2
    wanted = getattr(np, name)(a, axis)
    assert_near(lib.result(getattr(tf, name)(lib.to(a), axis)), wanted, wanted.dtype)
