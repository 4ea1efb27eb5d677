#!/usr/bin/env python3
"""Adds PyTorch, JAX or NumPy to a CSV that bench/run has just written on this machine.

It times that file's cases of sum, argmax and variance, and its workloads with torch.compile, by the
method in docs/performance.md, and takes their floors from it.
"""

from __future__ import annotations

import argparse
import dataclasses
import functools
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import results
from results import Case, Layout, Row
from torch_workloads import WORKLOADS

DTYPES = {"f16": "float16", "f32": "float32", "f64": "float64", "i8": "int8", "i32": "int32"}
OPS = ("sum", "argmax", "variance")

Timing = tuple[float, bool]
"""The microseconds of a call, and whether its result is right."""


class Peer(Protocol):
    def time(self, case: Case) -> Timing | None:
        """Gives None for a case that the library has no call for."""


def result_dtype(case: Case) -> str:
    """As truefold's sum has it."""
    return {"f16": "float32", "i8": "int64", "i32": "int64"}.get(case.type, DTYPES[case.type])


def agrees(case: Case, found: Any, wanted: Any) -> bool:
    """The elements are not negative, so an expected sum is also the sum of their magnitudes."""
    tolerance = {"f16": 1e-3, "f32": 1e-4, "f64": 1e-10}.get(case.type, 0)
    allowed = 0 if case.op == "argmax" else tolerance * (wanted + (case.op == "variance"))
    return bool((abs(found - wanted) <= allowed).all())


def median_microseconds(run: Callable[[], object], calls: int) -> float:
    samples: list[float] = []
    while len(samples) < 3 or (sum(samples) < 0.1 and len(samples) < 201):
        start = time.perf_counter()
        run()
        samples.append(time.perf_counter() - start)
    return 1e6 * statistics.median(samples) / calls


class NumPy:
    def __init__(self) -> None:
        import numpy

        self.np: Any = numpy

    def time(self, case: Case) -> Timing | None:
        if not is_plain_call(case):
            return None
        np, layout = self.np, case.layout
        random = np.random.default_rng(1).random(layout.span, np.float32)
        memory = (random * (1 if case.type.startswith("f") else 100)).astype(DTYPES[case.type])
        strides = [stride * memory.itemsize for stride in layout.strides]
        x = np.lib.stride_tricks.as_strided(memory[layout.offset :], layout.extents, strides)
        calls: dict[str, Callable[[Any], Any]] = {
            "sum": lambda x: x.sum(layout.axes, result_dtype(case) if x.itemsize < 8 else None),
            "argmax": lambda x: x.argmax(layout.axes[0]),
            "variance": lambda x: x.var(layout.axes),
        }
        call = calls[case.op]
        right = agrees(case, call(x), call(x.astype(np.float64)))
        return median_microseconds(lambda: call(x), 1), right


def graph_microseconds(torch: Any, run: Callable[[], object], calls: int) -> float:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()
    samples = []
    for _ in range(9):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        # The replay in front keeps the GPU busy while the host queues the timed one.
        graph.replay()
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        samples.append(1000 * start.elapsed_time(stop) / calls)
    return float(statistics.median(samples))


class PyTorch:
    def __init__(self) -> None:
        import torch

        if not torch.cuda.is_available():
            raise ImportError("PyTorch finds no GPU")
        self.torch: Any = torch

    def copies(self, case: Case) -> list[Any]:
        """As many as defeat the cache."""
        torch, layout = self.torch, case.layout
        cache = torch.cuda.get_device_properties(0).L2_cache_size
        count = min(1 + 6 * cache // (layout.span * case.element_bytes), 256)
        scale = 1 if case.type.startswith("f") else 100
        dtype = getattr(torch, DTYPES[case.type])
        memories = (torch.rand(layout.span, device="cuda") * scale for _ in range(count))
        view = (layout.extents, layout.strides, layout.offset)
        return [memory.to(dtype).as_strided(*view) for memory in memories]

    def reduce(self, case: Case, x: Any) -> Any:
        axes = case.layout.axes
        if case.op == "sum":
            wider = x.element_size() < 8
            return x.sum(axes, dtype=getattr(self.torch, result_dtype(case)) if wider else None)
        return x.argmax(axes[0]) if case.op == "argmax" else x.var(axes, correction=0)

    def time(self, case: Case) -> Timing | None:
        if not is_plain_call(case):
            return None
        inputs = self.copies(case)
        right = agrees(case, self.reduce(case, inputs[0]), self.reduce(case, inputs[0].double()))
        calls = inputs * math.ceil(8 / len(inputs))

        def run() -> None:
            for x in calls:
                self.reduce(case, x)

        return graph_microseconds(self.torch, run, len(calls)), right


class TorchCompile:
    """Compiles each workload for its own shape."""

    def __init__(self, device: str) -> None:
        import torch

        if device == "cuda" and not torch.cuda.is_available():
            raise ImportError("PyTorch finds no GPU")
        self.torch: Any = torch
        self.device = device

    def operand(self, layout: Layout, dtype: Any) -> Any:
        """It has an extent of 1 where it is broadcast, as a user's would."""
        own = dataclasses.replace(layout, offset=layout.offset % 256 // dtype.itemsize)
        memory = self.torch.rand(own.span, device=self.device)
        memory = memory < 0.7 if dtype == self.torch.bool else (1 + memory).to(dtype)
        extents = [n if stride else 1 for n, stride in zip(own.extents, own.strides, strict=True)]
        return memory.as_strided(extents, own.strides, own.offset)

    def time(self, case: Case) -> Timing | None:
        if case.op not in WORKLOADS or not case.operands:
            return None
        torch, (function, has_mask) = self.torch, WORKLOADS[case.op]
        dtypes = [getattr(torch, DTYPES[case.type])] * len(case.operands)
        dtypes[-1] = torch.bool if has_mask else dtypes[-1]
        arrays = list(map(self.operand, case.operands, dtypes))
        axes = case.operands[0].axes
        torch.compiler.reset()
        compiled = torch.compile(function, dynamic=False, fullgraph=True)
        wanted = function(axes, *(x if x.dtype == torch.bool else x.double() for x in arrays))
        right = all(
            agrees(case, found.double().nan_to_num(0, 0, 0), own.double().nan_to_num(0, 0, 0))
            for found, own in zip(compiled(axes, *arrays), wanted, strict=True)
        )
        if self.device == "cpu":
            return median_microseconds(lambda: compiled(axes, *arrays), 1), right
        return graph_microseconds(torch, lambda: compiled(axes, *arrays), 1), right


class Jax:
    """PyTorch makes its inputs and checks its results."""

    def __init__(self) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        import jax

        jax.config.update("jax_enable_x64", True)
        if jax.default_backend() != "gpu":
            raise ImportError("JAX finds no GPU")
        self.jax: Any = jax
        self.helper = PyTorch()

    def time(self, case: Case) -> Timing | None:
        if case.is_random or not is_plain_call(case):
            return None
        jax, torch, tensors = self.jax, self.helper.torch, self.helper.copies(case)
        tensors += [tensors[0].clone() for _ in range(4 - len(tensors))]
        torch.cuda.synchronize()
        inputs = [jax.dlpack.from_dlpack(tensor) for tensor in tensors]
        reduce = {
            "sum": functools.partial(jax.numpy.sum, dtype=result_dtype(case)),
            "argmax": jax.numpy.argmax,
            "variance": jax.numpy.var,
        }[case.op]

        def reduce_all(arrays: list[Any]) -> list[Any]:
            # One program, which XLA runs as a CUDA graph. The barriers keep its reductions apart.
            outputs = [reduce(arrays[0], axis=1)]
            for x in arrays[1:]:
                x, outputs[-1] = jax.lax.optimization_barrier((x, outputs[-1]))
                outputs.append(reduce(x, axis=1))
            return outputs

        program = jax.jit(reduce_all)
        found = torch.from_dlpack(jax.block_until_ready(program(inputs))[0])
        right = agrees(case, found, self.helper.reduce(case, tensors[0].double()))
        runs = 16

        def run() -> None:
            for _ in range(runs):
                outputs = program(inputs)
            jax.block_until_ready(outputs)

        return median_microseconds(run, runs * len(inputs)), right


PEERS: dict[str, Callable[[], Peer]] = {
    "pytorch": PyTorch,
    "jax": Jax,
    "torch_compile": lambda: TorchCompile("cuda"),
    "numpy": NumPy,
    "torch_compile_cpu": lambda: TorchCompile("cpu"),
}


def is_plain_call(case: Case) -> bool:
    if case.op not in OPS or case.type not in DTYPES:
        return False
    if case.op == "variance":
        return case.type.startswith("f")
    return case.op == "sum" or len(case.layout.axes) == 1


def with_peers(rows: list[Row], peers: dict[str, Peer]) -> list[Row]:
    """Earlier rows of these peers make way for the new ones."""
    by_case: dict[Case, list[Row]] = {}
    for row in rows:
        if row.impl not in peers:
            by_case.setdefault(row.case, []).append(row)
    for case, own in by_case.items():
        floor = max(own, key=lambda row: row.floor_fraction).floor
        for name, peer in peers.items():
            if (timing := peer.time(case)) is not None:
                own.append(Row(case, name, timing[0], floor / timing[0], timing[1]))
                print(results.line_of(own[-1]).encode(errors="replace").decode(), flush=True)
    return [row for own in by_case.values() for row in own]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument(
        "--impl",
        default="pytorch,jax,torch_compile",
        help="pytorch, jax and torch_compile, the default, for a GPU's file; "
        "numpy and torch_compile_cpu for a CPU's",
    )
    arguments = parser.parse_args()
    names = arguments.impl.split(",")
    if unknown := set(names) - set(PEERS):
        parser.error(f"unknown peer '{min(unknown)}': choose from {', '.join(PEERS)}")
    try:
        rows = results.read(arguments.csv)
        results.replace(arguments.csv, with_peers(rows, {name: PEERS[name]() for name in names}))
    except (ImportError, OSError, results.ResultsError) as error:
        print(f"truefold peers: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
