#!/usr/bin/env python3
"""Times the Python package beside its peers, on the large shapes of shapes.csv, and prints CSV.

Each time is by the host's clock, from the call until its new output is complete.
"""

import argparse
import csv
import importlib
import math
import os
import statistics
import sys
import time
import timeit
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

OPS = ("sum", "nanmean", "nanvar", "argmax")
NAN_SHARE = 0.01
Calls = dict[str, Callable[[], object]]


def large_shapes() -> list[tuple[int, ...]]:
    with Path(__file__).with_name("shapes.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["family"] != "flat"]
    shapes = [tuple(int(row[axis]) for axis in ("outer", "length", "inner")) for row in rows]
    return [shape for shape in shapes if math.prod(shape) > 2**25]


def microseconds(call: Callable[[], object], wait: Callable[[], object]) -> float:
    samples: list[float] = []
    while len(samples) < 3 or (sum(samples) < 0.02 and len(samples) < 101):
        start = time.perf_counter()
        call()
        wait()
        samples.append(time.perf_counter() - start)
    return 1e6 * statistics.median(samples)


def on_host(tf: Any, op: str, x: Any) -> Calls:
    """bottleneck and numbagg have only the nan forms."""
    numpy, *others = (importlib.import_module(n) for n in ("numpy", "bottleneck", "numbagg"))
    calls: Calls = {"truefold": partial(getattr(tf, op), x, axis=1)}
    calls["numpy"] = partial(getattr(numpy, op), x, axis=1)
    for peer in others:
        function = getattr(peer, "nan" + op.removeprefix("nan"))
        calls[peer.__name__] = partial(
            function, x, axis=1, **({"ddof": 0} if op == "nanvar" else {})
        )
    return calls


def on_gpu(tf: Any, op: str, x: Any) -> Calls:
    """PyTorch has no nanvar."""
    cupy, torch = (importlib.import_module(name) for name in ("cupy", "torch"))
    tensor = torch.from_dlpack(x)
    calls: Calls = {
        "truefold": partial(getattr(tf, op), x, axis=1),
        "truefold on torch": partial(getattr(tf, op), tensor, axis=1),
        "cupy": partial(getattr(cupy, op), x, axis=1),
    }
    if op != "nanvar":
        calls["torch"] = partial(getattr(torch, op), tensor, dim=1)
    return calls


def time_large(tf: Any, options: argparse.Namespace) -> None:
    xp = importlib.import_module("cupy" if options.gpu else "numpy")
    wait = xp.cuda.Stream.null.synchronize if options.gpu else lambda: None
    waited = {}
    if options.cxx:
        with options.cxx.open(encoding="utf-8") as file:
            waited = {(row[0], row[1], row[2]): float(row[3]) for row in list(csv.reader(file))[1:]}
    ratios = defaultdict(list)
    for dtype in options.types:
        random = xp.random.default_rng(1)
        numbers = random.random(2**26, dtype)
        with_nans = xp.where(random.random(2**26, "float32") < NAN_SHARE, xp.nan, numbers)
        for op in options.ops:
            for outer, length, inner in large_shapes():
                extents = [outer, length, inner]
                longest = extents.index(max(extents))
                extents[longest] //= options.shrink
                memory = with_nans if op.startswith("nan") else numbers
                x = memory[: math.prod(extents)].reshape(extents)
                calls = (on_gpu if options.gpu else on_host)(tf, op, x if inner > 1 else x[..., 0])
                wanted = getattr(xp, op)(x.astype(float), axis=1)
                if not xp.allclose(getattr(tf, op)(x, axis=1), wanted, 1e-4, 1e-6, True):
                    sys.exit(
                        f"python_calls: {op} of {dtype} {extents} differs from {xp.__name__}'s"
                    )
                shape = "x".join(map(str, extents))
                times = {name: microseconds(call, wait) for name, call in calls.items()}
                if (dtype, op, shape) in waited:
                    times["c++"] = waited[dtype, op, shape]
                for name, own in times.items():
                    print(
                        f"{dtype},{op},{shape},{name},{own:.1f},{times['truefold'] / own:.3f}",
                        flush=True,
                    )
                    ratios[dtype, op, name].append(times["truefold"] / own)
    for (dtype, op, name), own_ratios in ratios.items():
        if name != "truefold":
            print(
                f"{dtype},{op},geometric mean,{name},,{statistics.geometric_mean(own_ratios):.3f}"
            )
            print(f"{dtype},{op},worst,{name},,{max(own_ratios):.3f}")


def time_small(tf: Any) -> None:
    numpy = importlib.import_module("numpy")
    x = numpy.linspace(0, 1, 100)

    def least(function: Callable[..., object]) -> float:
        return 1e3 * min(timeit.repeat(partial(function, x), number=1000, repeat=50))

    peer = least(numpy.sum)
    for op in OPS:
        own = least(getattr(tf, op))
        print(f"float64,{op},100,np.sum,{peer:.2f},{own / peer:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="beside CuPy and PyTorch")
    parser.add_argument("--cxx", type=Path, help="the CSV of build/bench/waited_calls")
    parser.add_argument("--shrink", type=int, default=1, help="divides each longest extent")
    parser.add_argument("--types", nargs="+", default=["float32", "float64"])
    parser.add_argument("--ops", nargs="*", choices=OPS, default=OPS)
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    warnings.simplefilter("ignore")
    tf = importlib.import_module("truefold")
    print("type,op,shape,peer,microseconds,our_time_over_the_peers")
    time_small(tf)
    time_large(tf, options)


if __name__ == "__main__":
    main()
