"""What a call takes, what it reads in place, and what it refuses."""

import collections
import fractions
import inspect
import tracemalloc

import numpy as np
import pytest
from hypothesis import given

import truefold as tf
from cases import REAL, assert_near, cases, precise

NAMES = ["sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax", "nanmean", "nanmax"]
GRID = np.arange(1.0, 13.0).reshape(3, 4) % 5 + 1


def fields(dtype, values):
    records = np.zeros(values.shape, [("flag", dtype), ("x", values.dtype)])
    records["x"] = values
    return records["x"]


class Plain(np.ndarray):
    pass


OTHER_FORMS = {
    "list": GRID.tolist(),
    "tuple of ints": (3, 1, 2),
    "range": range(1, 6),
    "float": 2.5,
    "int": 7,
    "bool": True,
    "complex": 1 + 2j,
    "NumPy scalar": np.float32(1.5),
    "big-endian": GRID.astype(">f8"),
    "big-endian ints": GRID.astype(">i2"),
    "unaligned": fields("u1", GRID),
    "half a complex apart": fields("f8", GRID + 1j * GRID[::-1]),
    "long double": GRID.astype("longdouble") * np.finfo("longdouble").max ** 0.01,
    "long complex": GRID.astype("clongdouble"),
    "complex array": GRID + 1j * GRID[::-1],
    "broadcast": np.broadcast_to(GRID[0], (3, 4)),
    "writable broadcast": np.broadcast_arrays(GRID[0], GRID)[0],
    "subclass": GRID.view(Plain),
    "rank 20": GRID.reshape(3, *(1,) * 17, 2, 2),
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("form", OTHER_FORMS)
def test_other_forms_give_numpys_result(name, form):
    a = OTHER_FORMS[form]
    for axis in (None, 0)[: 1 + bool(np.ndim(a))]:
        found, wanted = getattr(tf, name)(a, axis), getattr(np, name)(a, axis)
        assert type(found) is type(wanted) or (form == "subclass" and "arg" in name)
        assert found.dtype == wanted.dtype.newbyteorder("=")
        np.testing.assert_allclose(found, wanted, 1e-14)


@pytest.mark.parametrize("name", ["sum", "mean", "var", "min", "max", "argmin", "argmax"])
@given(case=cases(REAL, [], one_axis=True, least=1))
def test_masked_arrays(name, case):
    # NumPy may name a masked element where the best is the type's limit.
    data = case.base.clip(1, 100).astype(case.base.dtype).reshape(case.base.shape)
    a = np.ma.array(data, mask=case.random.random(data.shape) < case.random.random())
    if not a.ndim or a.dtype == bool:
        return
    # NumPy 2.1 cannot take the extremes of masked unsigned integers.
    signed = a.astype("int64") if a.dtype.kind == "u" else precise(a)
    wanted = getattr(np, name)(signed, case.axis, keepdims=case.keepdims)
    if a.dtype.kind == "f":
        a.data[a.mask] = np.nan
    found = getattr(tf, name)(a, case.axis, keepdims=case.keepdims)
    assert isinstance(found, np.ma.MaskedArray) == isinstance(wanted, np.ma.MaskedArray)
    assert (found is np.ma.masked) == (wanted is np.ma.masked)
    np.testing.assert_array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(wanted))
    if found is not np.ma.masked:
        dtype = getattr(np, name)(np.ones(1, a.dtype)).dtype
        assert_near(np.ma.filled(found, 0), np.ma.filled(wanted, 0), dtype)


def test_masks_of_the_other_arrays_count():
    hidden = np.ma.array([1.0, 1e9, 3.0], mask=[0, 1, 0])
    assert tf.mean([1, 2, 5], weights=hidden) == 4
    assert tf.sum([1, 2, 4], where=hidden > 0) == 5
    assert tf.ExactAccumulator(hidden).sum() == 4
    assert tf.vector_norm(hidden, ord=1) == 4
    assert tf.histogram(hidden, 2)[0].tolist() == [1, 1]
    assert tf.histogram(hidden, 2, weights=[5, 6, 7])[0].tolist() == [5, 7]
    assert tf.reduce_by_label([1, 2, 4], np.ma.array([0, 0, 0], mask=hidden.mask), 1) == 5
    assert tf.var(np.ma.array([[1.0, 2], [3, 4]], mask=[[0, 1], [0, 0]]), 1, ddof=1).tolist() == [
        None,
        0.5,
    ]


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint16", "uint64", "float16", "float32", "complex128"]
)
def test_strided_reversed_and_read_only_arrays_are_not_copied(dtype):
    base = np.eye(2000, 1000, dtype=dtype)
    base.flags.writeable = False
    a = base[::-1, ::2].T
    tracemalloc.start()
    sums = [tf.sum(a), (tf.sum if dtype == "float16" else tf.nansum)(a.real, 0), tf.mean(a)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.size / 10
    assert sums[0] == sums[1].sum() == 500
    assert sums[2] == pytest.approx(500 / a.size, 1e-2)


def test_an_array_that_has_only_dlpack():
    class Bare:
        def __dlpack__(self, **options):
            return GRID.__dlpack__(**options)

        def __dlpack_device__(self):
            return GRID.__dlpack_device__()

    assert tf.sum(Bare(), weights=Bare()) == (GRID**2).sum()


@pytest.mark.parametrize("module", ["array_api_strict", "jax.numpy"])
def test_other_libraries_get_their_own_arrays(module):
    xp = pytest.importorskip(module)
    a = xp.asarray(GRID.astype("float32"))
    for found, wanted in [
        (tf.sum(a), GRID.sum()),
        (tf.max(a, axis=0), GRID.max(0)),
        (tf.var(a, ddof=0.5), GRID.var(ddof=0.5)),
        (tf.histogram(a, 3)[0], np.histogram(GRID, 3)[0]),
    ]:
        assert type(found) is type(a)
        np.testing.assert_allclose(np.asarray(found), wanted, 1e-6)
    with pytest.raises(TypeError, match="out must be"):
        tf.sum(a, axis=0, out=a[0, :])


def test_a_result_that_jax_would_narrow_is_refused():
    jnp = pytest.importorskip("jax.numpy")
    assert tf.sum(jnp.array([2**28] * 4)) == 2**30
    with pytest.raises(OverflowError, match="narrow"):
        tf.sum(jnp.array([2**30] * 4))
    with pytest.raises(OverflowError, match="narrow"):
        tf.sum(jnp.array([1, 2.0**-30]), dtype="float64", exact=True)


def test_options_together():
    assert tf.prod([1e200, 1e200], initial=1e-300) == pytest.approx(1e100)
    assert tf.mean(np.array([1, 3], "float32"), weights=[1e40, 1e40], dtype="float32") == 2
    assert tf.var(np.ma.array([1.0, 2]), weights=[5, 5], ddof=2) == 0.3125
    assert tf.nanvar([1.0, 2, 100], weights=[1, 1, np.nan], mean=1.5) == 0.25
    assert np.isnan(tf.max(np.ma.array([[1.0]], mask=True), 0, out=np.zeros(1)))
    assert tf.histogram(np.eye(3), 1, weights=[1, 10, 100], axis=0)[0].tolist() == [[111]] * 3
    with pytest.raises(ValueError, match="does not rise"):
        tf.mean(np.ones((2, 3, 3)), (2, 1), weights=np.ones((3, 1)))
    hidden = np.ma.array([3, 4, 100], "longdouble", mask=[0, 0, 1])
    assert tf.sum(hidden) == 7
    if hidden.itemsize > 8:
        for call in (tf.vector_norm, tf.logsumexp, lambda a: tf.sum(a.data, where=a > 0)):
            with pytest.raises(TypeError, match="with this mask"):
                call(hidden)


def test_tensors_flags_are_heeded():
    torch = pytest.importorskip("torch")
    z = torch.tensor([1 + 2j, 3 + 4j]).conj()
    assert tf.sum(z) == 4 - 6j
    assert tf.sum(z.imag) == -6
    assert tf.sum(np.ones(2), weights=z.imag) == -6
    assert tf.mean(torch.tensor([1.0, 2.5], dtype=torch.bfloat16)).dtype == torch.bfloat16
    assert tf.var(torch.tensor([1.0, 2.0], dtype=torch.bfloat16), where=[True, True]) == 0.25
    assert tf.sum([1.0, 2], weights=torch.ones(2, dtype=torch.bfloat16)) == 3
    for tensor, cause in [
        (torch.ones(2, requires_grad=True), "detach"),
        (torch.eye(2).to_sparse(), "dense"),
        (torch.ones(2, device="meta"), "meta"),
        (torch.ones(2).to(torch.float8_e5m2), "float8_e5m2"),
    ]:
        with pytest.raises(TypeError, match=cause):
            tf.sum(tensor)


class WithUnits(np.ndarray):
    def __array_ufunc__(self, *arguments, **options):
        return NotImplemented


MATRIX = GRID.view(np.matrix)


@pytest.mark.parametrize(
    ("a", "name"),
    [
        ("12", "str"),
        (b"12", "bytes"),
        (None, "NoneType"),
        ({1, 2}, "set"),
        (iter([1]), "list_iterator"),
        (collections.deque([1]), "collections.deque"),
        (fractions.Fraction(1, 3), "object"),
        ([2**70], "object"),
        (["1"], "U1"),
        (np.array([1], "timedelta64[s]"), "timedelta64"),
        (np.array([1], "datetime64[s]"), "datetime64"),
        (np.zeros(2, [("x", "f8")]), "'x'"),
        (np.array(["1"], "T"), "StringDType"),
        (GRID.view(WithUnits), "WithUnits"),
        (MATRIX, "matrix"),
    ],
)
def test_anything_else_is_named(a, name):
    for call in (tf.sum, tf.histogram, tf.ExactAccumulator().add, lambda w: tf.sum([1.0], where=w)):
        with pytest.raises(TypeError, match=name):
            call(a)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"axis": 2}, np.exceptions.AxisError, "axis 2 is out of bounds"),
        ({"axis": (0, -2)}, ValueError, "repeated axis"),
        ({"axis": 1.0}, TypeError, "axis must be"),
        ({"axis": True}, TypeError, "axis must be"),
        ({"axis": [0]}, TypeError, "axis must be"),
        ({"where": GRID}, TypeError, "where must hold bools"),
        ({"where": np.ones(3, bool)}, ValueError, r"where of shape \(3,\) cannot broadcast"),
        ({"where": np.ones((1, 3, 4), bool)}, ValueError, "cannot broadcast"),
        ({"weights": np.ones(4), "axis": 0}, ValueError, "cannot lie along axis 0"),
        ({"weights": {}}, TypeError, "weights is a dict"),
        ({"weights": 1j}, TypeError, "weights must be real"),
        ({"out": np.zeros(3), "axis": 0}, ValueError, r"out has shape \(3,\)"),
        ({"out": [0.0]}, TypeError, "out must be an array"),
        ({"out": np.broadcast_to(0.0, ())}, ValueError, "read-only"),
        ({"dtype": "U3"}, TypeError, "U3"),
        ({"initial": [1, 2]}, ValueError, "one number"),
        ({"comm": 1}, TypeError, "mpi4py"),
        ({"exact": True, "dtype": "longdouble"}, TypeError, "longdouble"),
    ],
)
def test_bad_arguments_are_named(options, error, cause):
    with pytest.raises(error, match=cause):
        tf.sum(GRID, **options)


@pytest.mark.parametrize(
    ("order", "axis"), [(2, None), (1, (0, 1)), ("nuc", None), ("fro", 0), (3, 0)]
)
def test_norms_that_are_no_single_reduction_are_refused(order, axis):
    with pytest.raises(ValueError, match="order|norms"):
        tf.norm(GRID, order, axis)


def test_warnings_are_numpys_and_point_at_the_caller():
    for call, message in [
        (lambda: tf.mean([]), "Mean of empty slice"),
        (lambda: tf.mean([1.0], where=False), "Mean of empty slice"),
        (lambda: tf.var([1.0], ddof=1), "Degrees of freedom"),
        (lambda: tf.nanmax([np.nan]), "All-NaN slice"),
    ]:
        with pytest.warns(RuntimeWarning, match=message) as caught:
            assert np.isnan(call())
        assert [one.filename for one in caught] == [__file__]
    assert np.isnan(tf.mean([np.nan, 1], where=[True, True]))


def test_a_given_mean():
    mean = GRID.mean(0, keepdims=True) + 1
    np.testing.assert_allclose(
        tf.std(GRID, 0, mean=mean, correction=1), np.std(GRID, 0, mean=mean, ddof=1)
    )


@pytest.mark.parametrize("name", [name for name in tf.__all__ if callable(getattr(tf, name))])
def test_arguments_have_numpys_names_and_order(name):
    assert getattr(tf, name).__doc__
    theirs = getattr(np, name, None) or getattr(np.linalg, name, None)
    if theirs:
        wanted = [(one.name, one.kind) for one in inspect.signature(theirs).parameters.values()]
        found = [
            (one.name, one.kind) for one in inspect.signature(getattr(tf, name)).parameters.values()
        ]
        assert found[: len(wanted)] == wanted
