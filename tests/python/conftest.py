import contextlib
import dataclasses
import os
from collections.abc import Callable

import hypothesis
import numpy as np
import pytest

import truefold as tf

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")

ALL_SKIPPED = 77
# JAX would take most of a GPU's memory.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


@dataclasses.dataclass
class Lib:
    """An array library on one device, and the stream on which the test runs."""

    name: str
    xp: object
    kind: type
    to: Callable
    back: Callable
    on_gpu: bool = False

    def view(self, base, steps, order):
        """The same strided view in every library. A tensor has no negative steps."""
        own = self.to(base)
        if "torch" in self.name:
            own = own[tuple(slice(None, None, abs(step)) for step in steps)].permute(order)
        else:
            own = own[(*(slice(None, None, step) for step in steps), ...)].transpose(order)
        return own

    def result(self, found):
        assert isinstance(found, self.kind)
        assert getattr(found, "is_cuda", self.on_gpu) == self.on_gpu
        return self.back(found)


def need_gpu(module):
    if not tf.has_cuda:
        pytest.skip("this build has no CUDA")
    xp = pytest.importorskip(module)
    if not xp.cuda.is_available():
        pytest.skip("no GPU")
    return xp


ON_GPU = ("cupy", "cupy on a stream", "torch-cuda", "torch-cuda on a stream")


@pytest.fixture(
    scope="module",
    params=["numpy", "torch", *(pytest.param(name, marks=pytest.mark.gpu) for name in ON_GPU)],
)
def lib(request):
    name = request.param
    stream = contextlib.nullcontext()
    if name == "numpy":
        own = Lib(name, np, np.ndarray | np.generic, np.asarray, np.asarray)
    elif name.startswith("cupy"):
        cupy = need_gpu("cupy")
        own = Lib(name, cupy, cupy.ndarray, cupy.asarray, cupy.asnumpy, True)
        stream = cupy.cuda.Stream(non_blocking=True) if "stream" in name else stream
    else:
        on_gpu = "cuda" in name
        torch = need_gpu("torch") if on_gpu else pytest.importorskip("torch")

        def to(array):
            return torch.from_numpy(np.array(array, order="C")).to("cuda" if on_gpu else "cpu")

        own = Lib(name, torch, torch.Tensor, to, lambda tensor: tensor.cpu().numpy(), on_gpu)
        stream = torch.cuda.stream(torch.cuda.Stream()) if "stream" in name else stream
    with stream:
        yield own


def pytest_sessionfinish(session, exitstatus):
    stats = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus in (0, 5) and "passed" not in stats and "skipped" in stats:
        session.exitstatus = ALL_SKIPPED
