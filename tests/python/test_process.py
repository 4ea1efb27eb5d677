"""Threads, forks, the import and the exit. Each has a process of its own, with four threads."""

import ctypes.util
import os
import subprocess
import sys
import textwrap

import pytest

START = """
import math, os, sys, threading, time
import numpy as np
a = np.random.default_rng(1).normal(size=2_000_000)

def in_child(work):
    child = os.fork()
    if child == 0:
        import signal
        signal.alarm(60)
        os._exit(0 if work() else 1)
    assert os.waitpid(child, 0)[1] == 0
"""


def run(code):
    inherited = {name: value for name, value in os.environ.items() if name != "OMP_PROC_BIND"}
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", START + textwrap.dedent(code)],
        env={**inherited, "OMP_NUM_THREADS": "4", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        timeout=120,
        check=False,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_the_import_and_the_exit_are_silent():
    run("""
        import truefold as tf
        kept = tf.ExactAccumulator(a)
        assert not {"torch", "cupy", "mpi4py"} & set(sys.modules)
    """)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_large_call_uses_openmps_threads():
    run("""
        import truefold as tf
        before = len(os.listdir("/proc/self/task"))
        tf.sum(a)
        assert len(os.listdir("/proc/self/task")) == before + 3
    """)


def test_other_threads_run_during_a_call():
    run("""
        import truefold as tf
        sys.setswitchinterval(1000)
        ticks = []
        def tick():
            while True:
                ticks.append(time.sleep(0.001))
        threading.Thread(target=tick, daemon=True).start()
        many = np.broadcast_to(a, (100, a.size))
        for call in (tf.sum, lambda x: tf.sum(x, where=np.True_), tf.ExactAccumulator):
            before = len(ticks)
            call(many)
            assert len(ticks) > before
    """)


def test_threads_get_the_same_bits_and_share_an_accumulator():
    run("""
        import truefold as tf
        from concurrent.futures import ThreadPoolExecutor
        total = tf.ExactAccumulator()
        def work(number):
            total.add(a[number::50])
            return tf.sum(a), tf.var(a.reshape(-1, 10), axis=0).tobytes()
        with ThreadPoolExecutor(8) as pool:
            found = set(pool.map(work, range(50)))
        assert found == {(tf.sum(a), tf.var(a.reshape(-1, 10), axis=0).tobytes())}
        assert (total.sum(), total.count()) == (math.fsum(a), a.size)
    """)


def test_a_forked_child_gets_its_parents_bits():
    run("""
        import truefold as tf
        wanted = tf.sum(a)
        def busy():
            while True:
                tf.sum(a, exact=True)
        threading.Thread(target=busy, daemon=True).start()
        for _ in range(10):
            in_child(lambda: tf.sum(a) == wanted and tf.ExactAccumulator(a).count() == a.size)
        assert tf.sum(a) == wanted
    """)


@pytest.mark.skipif(not ctypes.util.find_library("gomp"), reason="needs GNU OpenMP")
def test_an_import_after_another_librarys_team_and_a_fork():
    run("""
        import ctypes
        nothing = ctypes.CDLL(None).getpid
        ctypes.CDLL("libgomp.so.1").GOMP_parallel(nothing, None, 4, 0)
        in_child(lambda: __import__("truefold").sum(a, exact=True) == math.fsum(a))
    """)


def test_an_exit_while_daemon_threads_reduce():
    for _ in range(3):
        run("""
            import truefold as tf
            def busy(size):
                while True:
                    tf.ExactAccumulator(a[:size])
                    tf.nanvar(a[:size])
            for size in (5000, 5000, None):
                threading.Thread(target=busy, args=[size], daemon=True).start()
            time.sleep(0.1)
        """)


@pytest.mark.parametrize("modules", ["torch, truefold", "truefold, torch"])
def test_beside_pytorchs_openmp(modules):
    pytest.importorskip("torch")
    run(f"""
        import {modules}
        tensor, wanted = torch.from_numpy(a), math.fsum(a)
        for _ in range(5):
            assert abs(tensor.sum() - wanted) < 1e-6
            assert truefold.sum(tensor, exact=True) == wanted
        in_child(lambda: truefold.sum(tensor, exact=True) == wanted)
    """)
