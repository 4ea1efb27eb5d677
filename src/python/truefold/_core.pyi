"""The compiled layer. A tensor is a DLPack capsule or a NumPy array. A handle is from `py2f()`."""

from collections.abc import Sequence

version: str
has_cuda: bool
has_mpi: bool
operators: dict[str, int]

def note_fork() -> None: ...
def is_compiled(op: int, code: int, bits: int, skips_nan: bool, /) -> bool: ...
def reduce_plain(
    op: int,
    values: object,
    output: object,
    axes: tuple[int, ...],
    skips_nan: bool,
    ddof: int,
    stream: int,
    /,
) -> None: ...
def reduce(
    op: int,
    values: object,
    output: object,
    axes: tuple[int, ...],
    skips_nan: bool,
    ddof: int,
    stream: int,
    mask: object | None,
    weights: object | None,
    labels: object | None,
    edges: Sequence[float] | None,
    are_even: bool,
    handle: int | None,
    /,
) -> None: ...

class Total:
    @staticmethod
    def zero() -> Total: ...
    @staticmethod
    def of(
        values: object, mask: object | None, factors: object | None, skips_nan: bool, stream: int, /
    ) -> Total: ...
    @staticmethod
    def load(saved: bytes, /) -> Total: ...
    def save(self) -> bytes: ...
    def merge(self, other: Total, /) -> None: ...
    def subtract(self, other: Total, /) -> None: ...
    def over_ranks(self, handle: int, /) -> Total: ...
    def sum(self) -> float: ...
    def mean(self) -> float: ...
    def count(self) -> int: ...
