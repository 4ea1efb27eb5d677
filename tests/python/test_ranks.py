"""Runs each_rank.py over MPI."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

import truefold as tf

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("ranks", "module"),
    [(1, "numpy"), (2, "numpy"), (3, "numpy"), pytest.param(3, "cupy", marks=pytest.mark.gpu)],
)
def test_over_ranks(ranks, module):
    if not tf.has_mpi or not importlib.util.find_spec("mpi4py"):
        pytest.skip("needs a build with MPI, and mpi4py")
    if module == "cupy" and not (tf.has_cuda and pytest.importorskip("cupy").cuda.is_available()):
        pytest.skip("no GPU")
    program = [sys.executable, "-m", "mpi4py", HERE / "each_rank.py", module]
    done = subprocess.run(
        [HERE.parent / "on_ranks", str(ranks), *program],
        capture_output=True,
        text=True,
        timeout=200,
        check=False,
    )
    assert (done.returncode, done.stdout.count("passed")) == (0, ranks), done.stdout + done.stderr
