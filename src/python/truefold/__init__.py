"""NumPy's reductions at the speed of memory, and exact sums, on NumPy, CuPy and PyTorch arrays.

Each function has the name, the arguments and the result type that it has in NumPy, and gives an
array of its input's library, on its device. `has_cuda` and `has_mpi` say how it was built.
"""

from . import _core, _forks
from ._accumulator import ExactAccumulator
from ._core import has_cuda, has_mpi
from ._groups import histogram, reduce_by_label
from ._norms import norm, vector_norm
from ._reductions import (
    argmax,
    argmin,
    logsumexp,
    max,
    mean,
    min,
    nanargmax,
    nanargmin,
    nanmax,
    nanmean,
    nanmin,
    nanprod,
    nanstd,
    nansum,
    nanvar,
    prod,
    std,
    sum,
    var,
)

__version__: str = _core.version
__all__ = [
    "ExactAccumulator",
    "argmax",
    "argmin",
    "has_cuda",
    "has_mpi",
    "histogram",
    "logsumexp",
    "max",
    "mean",
    "min",
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "prod",
    "reduce_by_label",
    "std",
    "sum",
    "var",
    "vector_norm",
]

_forks.watch()
