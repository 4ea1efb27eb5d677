#!/usr/bin/env python3
"""Times the peers in Python of the benchmark by_label, on its cases, and prints its kind of rows.

numpy is np.bincount on one thread. torch is the deterministic index_add_ on a GPU.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np


def labels_for(spread: str, groups: int, size: int) -> np.ndarray:
    random = np.random.default_rng(3)
    labels = random.integers(groups, size=size, dtype=np.int32)
    if spread == "runs":
        return np.repeat(labels[: size // 100 + 1], 100)[:size]
    if spread == "crowded":
        labels[random.random(size) < 0.9] = 0
    return labels


def numpy_call(values: np.ndarray, labels: np.ndarray, groups: int) -> Callable[[], object]:
    return lambda: np.bincount(labels, values, groups)


def torch_call(values: np.ndarray, labels: np.ndarray, groups: int) -> Callable[[], object]:
    import torch

    torch.use_deterministic_algorithms(True)
    x, index = torch.from_numpy(values).cuda(), torch.from_numpy(labels).cuda()
    return lambda: x.new_zeros(groups).index_add_(0, index, x)[0].item()


def microseconds_of(call: Callable[[], object]) -> float:
    """The median of up to five calls, after a first one that counts only if it takes a second."""
    samples: list[float] = []
    while len(samples) < 6 and sum(samples) < 1:
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return 1e6 * statistics.median(samples[1:] or samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["numpy", "torch"])
    parser.add_argument("log2_of_elements", type=int, choices=range(10, 31), metavar="10..30")
    parser.add_argument("only", nargs="?", default="", help="the start of the wanted rows")
    options = parser.parse_args()
    size = 1 << options.log2_of_elements
    name, make_call = (
        ("bincount", numpy_call) if options.peer == "numpy" else ("index_add_", torch_call)
    )
    values = np.random.default_rng(1).standard_normal(size)
    for kind, dtype in (("f32", np.float32), ("f64", np.float64)):
        for groups in (12, 180, 1000, 1 << 16, 1 << 20):
            for spread in ("random", "runs", "crowded"):
                row = f"{kind},{spread},{groups},{name}"
                if row.startswith(options.only):
                    call = make_call(values.astype(dtype), labels_for(spread, groups, size), groups)
                    print(f"{row},{microseconds_of(call):.0f},", flush=True)


if __name__ == "__main__":
    main()
