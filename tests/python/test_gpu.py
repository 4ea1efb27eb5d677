"""The order of a call among a GPU's other work."""

import numpy as np
import pytest

import truefold as tf
from conftest import need_gpu

pytestmark = pytest.mark.gpu

SIZE = 1 << 20
HOLD = r"""
extern "C" __global__ void hold(volatile int* flag) {
  for (long long start = clock64(); *flag == 0 && clock64() - start < 20000000000LL;) {}
}
"""


class Gate:
    """Holds a stream until it is opened, or for about ten seconds."""

    def __init__(self, cupy):
        self.memory = cupy.cuda.alloc_pinned_memory(4)
        self.flag = np.frombuffer(self.memory, "int32", 1)
        self.kernel = cupy.RawKernel(HOLD, "hold")

    def close(self, stream):
        self.flag[0] = 0
        with stream:
            self.kernel((1,), (1,), (np.uint64(self.memory.ptr),))

    def open(self):
        self.flag[0] = 1


@pytest.fixture
def cupy():
    return need_gpu("cupy")


@pytest.fixture
def gate(cupy):
    own = Gate(cupy)
    yield own
    own.open()
    cupy.cuda.Device().synchronize()


def several_calls(x):
    return [
        tf.sum(x),
        tf.nanmean(x),
        tf.nanmax(x.reshape(64, -1), 1)[0],
        tf.sum(x, exact=True, where=x > 0),
    ]


@pytest.mark.parametrize("module", ["cupy", "torch"])
def test_a_call_is_queued_on_the_current_stream_and_waits_for_none(cupy, gate, module):
    xp = need_gpu(module)
    own, other = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
    with own if module == "cupy" else xp.cuda.stream(xp.cuda.ExternalStream(own.ptr)):
        x = xp.from_dlpack(cupy.zeros(SIZE))
        cupy.cuda.Device().synchronize()
        # CUDA waits for the device when it first loads a kernel.
        x += 1
        several_calls(x)
        gate.close(other)
        gate.close(own)
        x += 1
        found = several_calls(x)
        assert not own.done
        assert not other.done
        gate.open()
        assert [float(one) for one in found] == [2 * SIZE, 2, 2, 2 * SIZE]


def test_a_call_that_waits_leaves_other_streams_alone(cupy, gate):
    own, other = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
    with own:
        x = cupy.ones(SIZE)
        for is_held in (False, True):
            if is_held:
                gate.close(other)
            assert tf.ExactAccumulator(x).sum() == SIZE
            assert tf.nanargmax(x) == 0
            assert tf.histogram(x, 3)[0][1] == SIZE
        assert not other.done


def test_another_librarys_array_is_told_the_stream(cupy):
    streams = []
    producer, consumer = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
    with producer:
        x = cupy.zeros(1 << 26)
        for _ in range(200):
            x += 1

    class Bare:
        def __dlpack__(self, **options):
            streams.append(options["stream"])
            with producer:
                return x.__dlpack__(**options)

        def __dlpack_device__(self):
            return x.__dlpack_device__()

    with consumer:
        assert tf.min(Bare()) == 200
    assert streams == [consumer.ptr]


def test_arrays_of_two_libraries_and_of_the_host_meet(cupy):
    torch = need_gpu("torch")
    x = cupy.arange(6.0).reshape(2, 3)
    tensor = torch.from_dlpack(x)
    assert tf.sum(x, weights=tensor, where=[True, False, True]) == 38
    assert tf.sum(tensor, weights=x, where=np.array([True, False, True])) == 38
    assert tf.sum(tensor, weights=x[::-1, ::-1]) == 20
    with pytest.raises(ValueError, match="no whole numbers of elements"):
        tf.sum(cupy.ones((3, 5), "float32")[:, :4].view("complex64"))
    with pytest.raises(ValueError, match="weights is on another device"):
        tf.sum(np.ones((2, 3)), weights=x)
    with pytest.raises(TypeError, match="out must be"):
        tf.sum(x, axis=0, out=np.zeros(3))
    with pytest.raises(TypeError, match="complex128 elements only in NumPy"):
        tf.max(x + 1j)


def test_jax_gets_its_own_arrays(cupy):
    jax = pytest.importorskip("jax")
    x = jax.numpy.arange(12.0).reshape(3, 4)
    found = tf.nanmean(x, axis=1)
    assert (type(found), found.device) == (type(x), x.device)
    assert found.tolist() == [1.5, 5.5, 9.5]


def test_a_call_is_captured_in_a_graph():
    torch = need_gpu("torch")
    x, graph = torch.ones(300, 4000, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        means = tf.nanmean(x, axis=0)
    x.fill_(3)
    graph.replay()
    assert means.tolist() == [3] * 4000
