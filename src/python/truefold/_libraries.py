"""What a call needs of its input's library: new arrays, casts, DLPack capsules and the stream.

A call runs on the library's current stream. So it follows the caller's work, and the library's
allocator may reuse a temporary as soon as the call has been queued.
"""

import numbers
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._types import LONG_COMPLEX, LONG_DOUBLE, TYPES, Type

Array: TypeAlias = Any

# DLPack's device types.
_HOSTS = (1, 3)
_GPUS = (2, 13)


def name_of(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")


class Library:
    """NumPy, and the base of the others."""

    on_gpu = False
    # Of the GPU.
    number: int | None = None
    # Whether there are other GPUs.
    has_others = False

    def __init__(self, xp: Any) -> None:
        self.xp = xp
        self.dtypes = self.native_types()
        self.types = {dtype: one for one, dtype in self.dtypes.items()}

    def native_types(self) -> dict[Type, Any]:
        # Where a long double is a double, the later entries win.
        known = (LONG_DOUBLE, LONG_COMPLEX, *TYPES.values())
        return {one: np.dtype(one.name) for one in known if one.name != "bfloat16"}

    def type_of(self, dtype: Any) -> Type:
        """Of an array's dtype, or of anything that names one."""
        try:
            return self.types[dtype]
        except (KeyError, TypeError):
            if not type(dtype).__module__.startswith("torch"):
                dtype = np.dtype(dtype)
                own = self.types.get(np.dtype(dtype.type) if dtype.kind in "biufc" else None)
                own = own or TYPES.get(dtype.name)
                if own in self.dtypes:
                    return own
            raise TypeError(f"truefold cannot reduce elements of type {dtype}") from None

    def adopt(self, other: Array) -> Array:
        """Another library's array as one of this, on this device."""
        return np.from_dlpack(other)

    def asarray(self, host: Array) -> Array:
        return self.xp.asarray(host)

    def scalar(self, value: object, wanted: Type) -> Array:
        """With no copy from the host, which would wait."""
        return self.xp.full((), value, self.dtypes[wanted])

    def astype(self, array: Array, wanted: Type) -> Array:
        return array.astype(self.dtypes[wanted], copy=False)

    def output(self, shape: tuple[int, ...], dtype: Any, like: Array) -> tuple[Array, object]:
        """A new array, and what the compiled code takes for it."""
        is_fortran = len(shape) > 1 and like.flags.f_contiguous
        array = np.empty(shape, dtype, "F") if is_fortran else np.empty(shape, dtype)
        return array, array

    def export(self, array: Array) -> object:
        if type(array) is np.ndarray and array.flags.aligned:
            try:
                return array.__dlpack__()
            except BufferError:
                # The newer capsule takes longer, but may be read-only. Neither has another byte
                # order, or a stride that is a fraction of an element.
                with suppress(BufferError):
                    return array.__dlpack__(max_version=(1, 0))
        return np.array(array, array.dtype.newbyteorder("=")).__dlpack__()

    def stream(self) -> int:
        return 0

    def wait(self) -> None:
        """For the current stream alone."""

    def other_device(self) -> Any:
        """A context in which this library's device is the current one, or None if it is."""
        return None


class CuPy(Library):
    on_gpu = True

    def __init__(self, number: int) -> None:
        super().__init__(import_module("cupy"))
        self.number = number
        self.has_others = self.xp.cuda.runtime.getDeviceCount() > 1

    def adopt(self, other: Array) -> Array:
        with self.xp.cuda.Device(self.number):
            return self.xp.from_dlpack(other)

    def output(self, shape: tuple[int, ...], dtype: Any, like: Array) -> tuple[Array, object]:
        order = "F" if len(shape) > 1 and like.flags.f_contiguous else "C"
        array = self.xp.ndarray(shape, dtype, None, None, order)
        return array, array.__dlpack__(stream=-1)

    def export(self, array: Array) -> object:
        if not array.flags.c_contiguous and any(step % array.itemsize for step in array.strides):
            # CuPy would round them.
            raise ValueError(f"the strides {array.strides} are no whole numbers of elements")
        return array.__dlpack__(stream=-1)

    def stream(self) -> int:
        return int(self.xp.cuda.get_current_stream().ptr)

    def wait(self) -> None:
        self.xp.cuda.get_current_stream().synchronize()

    def other_device(self) -> Any:
        if self.has_others and self.xp.cuda.runtime.getDevice() != self.number:
            return self.xp.cuda.Device(self.number)
        return None


class Torch(Library):
    def __init__(self, device: Any) -> None:
        super().__init__(import_module("torch"))
        self.device = device
        self.number = device.index
        self.on_gpu = device.type == "cuda"
        self.has_others = self.on_gpu and self.xp.cuda.device_count() > 1
        if device.type not in ("cpu", "cuda") or (self.on_gpu and self.xp.version.hip):
            raise TypeError(f"truefold cannot reduce a torch.Tensor on the device '{device}'")

    def native_types(self) -> dict[Type, Any]:
        return {
            one: getattr(self.xp, name) for name, one in TYPES.items() if hasattr(self.xp, name)
        }

    def adopt(self, other: Array) -> Array:
        # PyTorch ends the process at a negative stride.
        is_reversed = min(getattr(other, "strides", None) or [0]) < 0
        return self.xp.from_dlpack(other.copy() if is_reversed else other)

    def asarray(self, host: Array) -> Array:
        # A tensor is writable, and has no negative strides.
        own = np.array(host, host.dtype.newbyteorder("=").name, order="C")
        return self.xp.from_numpy(own).to(self.device)

    def scalar(self, value: object, wanted: Type) -> Array:
        return self.xp.full((), value, dtype=self.dtypes[wanted], device=self.device)

    def astype(self, array: Array, wanted: Type) -> Array:
        return array.to(self.dtypes[wanted])

    def output(self, shape: tuple[int, ...], dtype: Any, like: Array) -> tuple[Array, object]:
        array = like.new_empty(shape) if dtype is like.dtype else like.new_empty(shape, dtype=dtype)
        return array, self.xp.to_dlpack(array)

    def export(self, array: Array) -> object:
        return self.xp.to_dlpack(array)

    def stream(self) -> int:
        # torch.cuda.current_stream makes an object, which takes as long as the rest of a call.
        return int(self.xp._C._cuda_getCurrentRawStream(self.number)) if self.on_gpu else 0

    def wait(self) -> None:
        if self.on_gpu:
            self.xp.cuda.current_stream(self.number).synchronize()

    def other_device(self) -> Any:
        if self.has_others and self.xp.cuda.current_device() != self.number:
            return self.xp.cuda.device(self.number)
        return None


NUMPY = Library(np)
_LIBRARIES: dict[object, Library] = {}


def _on(kind: type[CuPy | Torch], device: Any) -> Library:
    """The same object for every thread, since calls compare them."""
    return _LIBRARIES.get(device) or _LIBRARIES.setdefault(device, kind(device))


def _from_numpy(array: Array) -> Array:
    kind = type(array)
    if isinstance(array, np.ma.MaskedArray):
        return _from_numpy(array.data)
    # Such a class has units, or rules of its own.
    hooks = ("__array_ufunc__", "__array_function__", "sum")
    if any(getattr(kind, hook) is not getattr(np.ndarray, hook) for hook in hooks):
        raise TypeError(
            f"truefold cannot keep the meaning of a {name_of(array)}: pass np.asarray of it"
        )
    return np.asarray(array)


def _from_torch(tensor: Array, torch: Any) -> tuple[Library, Array]:
    is_usual = type(tensor) is torch.Tensor or type(tensor) is torch.nn.Parameter
    if not is_usual or tensor.layout is not torch.strided or tensor.is_nested:
        raise TypeError(f"truefold cannot reduce a {name_of(tensor)} that is not a plain dense one")
    if tensor.requires_grad and torch.is_grad_enabled():
        raise TypeError("truefold has no gradient for a torch.Tensor that requires one: detach it")
    # DLPack would drop these two flags, and with them a sign.
    if tensor.is_neg() or tensor.is_conj():
        tensor = tensor.resolve_neg().resolve_conj()
    return _on(Torch, tensor.device), tensor


def _from_dlpack(array: Array) -> tuple[Library, Array]:
    kind, number = array.__dlpack_device__()
    library: Library
    if kind in _HOSTS:
        library = NUMPY
    elif kind not in _GPUS:
        raise TypeError(f"truefold cannot reduce a {name_of(array)} on DLPack's device type {kind}")
    elif find_spec("cupy"):
        library = _on(CuPy, number)
    elif find_spec("torch"):
        library = _on(Torch, import_module("torch").device("cuda", number))
    else:
        raise TypeError(f"truefold needs CuPy or PyTorch to reduce a {name_of(array)} on a GPU")
    try:
        return library, library.adopt(array)
    except (BufferError, RuntimeError) as error:
        raise TypeError(f"truefold cannot read this {name_of(array)}: {error}") from error


def library_of(value: Any, role: str = "truefold's input") -> tuple[Library, Array]:
    """The library that does the work on a value, and the value as a plain array of that."""
    if type(value) is np.ndarray:
        return NUMPY, value
    library: Library
    array: Array
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    # Another thread may be half way through their import.
    if isinstance(value, getattr(torch, "Tensor", ())):
        library, array = _from_torch(value, torch)
    elif isinstance(value, getattr(cupy, "ndarray", ())):
        array = value
        library = _on(CuPy, array.device.id)
    elif isinstance(value, np.ndarray):
        return NUMPY, _from_numpy(value)
    elif isinstance(value, list | tuple | range | numbers.Number | np.generic):
        return NUMPY, np.asarray(value)
    elif hasattr(value, "__dlpack__") and hasattr(value, "__dlpack_device__"):
        library, array = _from_dlpack(value)
    else:
        advice = ": pass its .values" if hasattr(value, "values") else ""
        advice = ": call truefold on its blocks" if getattr(value, "chunks", None) else advice
        raise TypeError(
            f"{role} is a {name_of(value)}, and no number, list or array with DLPack{advice}"
        )
    if library.on_gpu and not _core.has_cuda:
        raise TypeError(
            f"this truefold was built without CUDA, but the {name_of(value)} is on a GPU"
        )
    return library, array


def hand_back(result: Array, given: Any, is_exact: bool = False) -> Array:
    """The result as an array like `given`, of which library_of has made another."""
    if isinstance(given, np.ndarray) and not isinstance(given, np.ma.MaskedArray):
        return given.__array_wrap__(result, None, result.ndim == 0)
    if hasattr(given, "__array_namespace__") and not isinstance(given, np.ndarray | np.generic):
        own = given.__array_namespace__().from_dlpack(result)
        # JAX narrows 64 bits to 32, unless it is told otherwise.
        library, kept = library_of(own)
        must_hold = is_exact or library.type_of(kept.dtype).kind in "iu"
        if kept.dtype != result.dtype and must_hold and ((kept != result) & (kept == kept)).any():
            raise OverflowError(
                f"a {name_of(given)} would narrow this {result.dtype} result to {kept.dtype}"
            )
        return own
    return result[()] if isinstance(result, np.ndarray) and result.ndim == 0 else result
