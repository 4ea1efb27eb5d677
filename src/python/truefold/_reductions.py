"""NumPy's reductions. docs/python.md describes the arguments that they share."""

from typing import Any

from ._call import Axis
from ._libraries import Array
from ._shortcut import reduce


def sum(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    weights: Any = None,
    exact: bool = False,
    comm: Any = None,
) -> Array:
    """The sum along `axis`.

    With `weights`, it is that of the products. With `exact`, it is the true sum, rounded once.
    """
    return reduce("sum", a, axis, keepdims, dtype, out, where, weights, exact, comm, initial)


def prod(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    comm: Any = None,
) -> Array:
    """The product along `axis`. No partial product overflows."""
    return reduce("prod", a, axis, keepdims, dtype, out, where, None, False, comm, initial)


def mean(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    keepdims: bool = False,
    *,
    where: Any = True,
    weights: Any = None,
    exact: bool = False,
    comm: Any = None,
) -> Array:
    """The mean along `axis`.

    With `weights`, it is as np.average's. With `exact`, it is the true mean, rounded once.
    """
    return reduce("mean", a, axis, keepdims, dtype, out, where, weights, exact, comm)


def var(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
    weights: Any = None,
    comm: Any = None,
) -> Array:
    """The variance along `axis`, in one pass.

    The divisor is the count less `ddof`, or less `correction`. With `weights`, their sum is
    the count.
    """
    ddof = ddof if correction is None else _either(ddof, correction)
    return reduce(
        "var", a, axis, keepdims, dtype, out, where, weights, False, comm, None, ddof, mean
    )


def std(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
    weights: Any = None,
    comm: Any = None,
) -> Array:
    """The standard deviation along `axis`, in one pass.

    The divisor is the count less `ddof`, or less `correction`. With `weights`, their sum is
    the count.
    """
    ddof = ddof if correction is None else _either(ddof, correction)
    return reduce(
        "std", a, axis, keepdims, dtype, out, where, weights, False, comm, None, ddof, mean
    )


def min(
    a: Array,
    axis: Axis = None,
    out: Array = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    comm: Any = None,
) -> Array:
    """The least element along `axis`. A NaN propagates."""
    return reduce("min", a, axis, keepdims, None, out, where, None, False, comm, initial)


def max(
    a: Array,
    axis: Axis = None,
    out: Array = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    comm: Any = None,
) -> Array:
    """The greatest element along `axis`. A NaN propagates."""
    return reduce("max", a, axis, keepdims, None, out, where, None, False, comm, initial)


def argmin(
    a: Array,
    axis: Axis = None,
    out: Array = None,
    *,
    keepdims: bool = False,
    where: Any = True,
    comm: Any = None,
) -> Array:
    """The position of the first least element, or of the first NaN.

    Over several axes, it counts through them in row-major order.
    """
    return reduce("argmin", a, axis, keepdims, None, out, where, None, False, comm)


def argmax(
    a: Array,
    axis: Axis = None,
    out: Array = None,
    *,
    keepdims: bool = False,
    where: Any = True,
    comm: Any = None,
) -> Array:
    """The position of the first greatest element, or of the first NaN.

    Over several axes, it counts through them in row-major order.
    """
    return reduce("argmax", a, axis, keepdims, None, out, where, None, False, comm)


def nansum(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    weights: Any = None,
    exact: bool = False,
    comm: Any = None,
) -> Array:
    """The sum along `axis`, without the NaNs.

    With `weights`, it is that of the products. With `exact`, it is the true sum, rounded once.
    """
    return reduce("nansum", a, axis, keepdims, dtype, out, where, weights, exact, comm, initial)


def nanprod(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    comm: Any = None,
) -> Array:
    """The product along `axis`, without the NaNs. No partial product overflows."""
    return reduce("nanprod", a, axis, keepdims, dtype, out, where, None, False, comm, initial)


def nanmean(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    keepdims: bool = False,
    *,
    where: Any = True,
    weights: Any = None,
    exact: bool = False,
    comm: Any = None,
) -> Array:
    """The mean along `axis`, without the NaNs.

    With `weights`, it is as np.average's. With `exact`, it is the true mean, rounded once.
    """
    return reduce("nanmean", a, axis, keepdims, dtype, out, where, weights, exact, comm)


def nanvar(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
    weights: Any = None,
    comm: Any = None,
) -> Array:
    """The variance along `axis`, without the NaNs, in one pass.

    The divisor is the count less `ddof`, or less `correction`. With `weights`, their sum is
    the count.
    """
    ddof = ddof if correction is None else _either(ddof, correction)
    return reduce(
        "nanvar", a, axis, keepdims, dtype, out, where, weights, False, comm, None, ddof, mean
    )


def nanstd(
    a: Array,
    axis: Axis = None,
    dtype: Any = None,
    out: Array = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
    weights: Any = None,
    comm: Any = None,
) -> Array:
    """The standard deviation along `axis`, without the NaNs, in one pass.

    The divisor is the count less `ddof`, or less `correction`. With `weights`, their sum is
    the count.
    """
    ddof = ddof if correction is None else _either(ddof, correction)
    return reduce(
        "nanstd", a, axis, keepdims, dtype, out, where, weights, False, comm, None, ddof, mean
    )


def nanmin(
    a: Array,
    axis: Axis = None,
    out: Array = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    comm: Any = None,
) -> Array:
    """The least number along `axis`, or NaN where there is none."""
    return reduce("nanmin", a, axis, keepdims, None, out, where, None, False, comm, initial)


def nanmax(
    a: Array,
    axis: Axis = None,
    out: Array = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    comm: Any = None,
) -> Array:
    """The greatest number along `axis`, or NaN where there is none."""
    return reduce("nanmax", a, axis, keepdims, None, out, where, None, False, comm, initial)


def nanargmin(
    a: Array,
    axis: Axis = None,
    out: Array = None,
    *,
    keepdims: bool = False,
    where: Any = True,
    comm: Any = None,
) -> Array:
    """The position of the first least number.

    Over several axes, it counts through them in row-major order.
    """
    return reduce("nanargmin", a, axis, keepdims, None, out, where, None, False, comm)


def nanargmax(
    a: Array,
    axis: Axis = None,
    out: Array = None,
    *,
    keepdims: bool = False,
    where: Any = True,
    comm: Any = None,
) -> Array:
    """The position of the first greatest number.

    Over several axes, it counts through them in row-major order.
    """
    return reduce("nanargmax", a, axis, keepdims, None, out, where, None, False, comm)


def logsumexp(
    a: Array,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    out: Array = None,
    where: Any = True,
    comm: Any = None,
) -> Array:
    """`log(sum(exp(a)))` along `axis`. No exponential overflows."""
    return reduce("logsumexp", a, axis, keepdims, None, out, where, None, False, comm)


def _either(ddof: float, correction: float) -> float:
    if ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    return correction
