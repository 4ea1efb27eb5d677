"""NumPy's reductions. docs/python.md describes the arguments that they share."""

from typing import Any

from ._call import Axis
from ._evaluate import evaluate
from ._libraries import Array
from ._options import Options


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
    return evaluate(
        "sum", a, axis, keepdims, Options(dtype, out, where, weights, exact, comm, initial)
    )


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
    return evaluate(
        "prod", a, axis, keepdims, Options(dtype, out, where, None, False, comm, initial)
    )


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
    return evaluate("mean", a, axis, keepdims, Options(dtype, out, where, weights, exact, comm))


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
    return evaluate(
        "var", a, axis, keepdims, Options(dtype, out, where, weights, False, comm, None, ddof, mean)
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
    return evaluate(
        "std", a, axis, keepdims, Options(dtype, out, where, weights, False, comm, None, ddof, mean)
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
    return evaluate("min", a, axis, keepdims, Options(None, out, where, None, False, comm, initial))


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
    return evaluate("max", a, axis, keepdims, Options(None, out, where, None, False, comm, initial))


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
    return evaluate("argmin", a, axis, keepdims, Options(None, out, where, None, False, comm))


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
    return evaluate("argmax", a, axis, keepdims, Options(None, out, where, None, False, comm))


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
    return evaluate(
        "nansum", a, axis, keepdims, Options(dtype, out, where, weights, exact, comm, initial)
    )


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
    return evaluate(
        "nanprod", a, axis, keepdims, Options(dtype, out, where, None, False, comm, initial)
    )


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
    return evaluate("nanmean", a, axis, keepdims, Options(dtype, out, where, weights, exact, comm))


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
    return evaluate(
        "nanvar",
        a,
        axis,
        keepdims,
        Options(dtype, out, where, weights, False, comm, None, ddof, mean),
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
    return evaluate(
        "nanstd",
        a,
        axis,
        keepdims,
        Options(dtype, out, where, weights, False, comm, None, ddof, mean),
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
    return evaluate(
        "nanmin", a, axis, keepdims, Options(None, out, where, None, False, comm, initial)
    )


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
    return evaluate(
        "nanmax", a, axis, keepdims, Options(None, out, where, None, False, comm, initial)
    )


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
    return evaluate("nanargmin", a, axis, keepdims, Options(None, out, where, None, False, comm))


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
    return evaluate("nanargmax", a, axis, keepdims, Options(None, out, where, None, False, comm))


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
    return evaluate("logsumexp", a, axis, keepdims, Options(None, out, where, None, False, comm))


def _either(ddof: float, correction: float) -> float:
    if ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    return correction
