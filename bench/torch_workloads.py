"""The benchmark's workloads, as a user of PyTorch would write them. It has no exact sums."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

Axes = tuple[int, ...]


def masked_sum(axes: Axes, x: Any, wet: Any) -> list[Any]:
    return [x.where(wet, 0).sum(axes)]


def masked_max(axes: Axes, x: Any, wet: Any) -> list[Any]:
    return [x.where(wet, -math.inf).amax(axes)]


def weighted_mean(axes: Axes, x: Any, weights: Any, wet: Any) -> list[Any]:
    total_weight = weights.where(wet, 0).expand_as(x).sum(axes)
    return [(x * weights).where(wet, 0).sum(axes) / total_weight]


def statistics(axes: Axes, x: Any, weights: Any, wet: Any) -> list[Any]:
    count = wet.expand_as(x).sum(axes)
    return [*weighted_mean(axes, x, weights, wet), *masked_max(axes, x, wet), count]


def dot(axes: Axes, x: Any, y: Any) -> list[Any]:
    return [(x * y).sum(axes)]


def energy(axes: Axes, density: Any, x: Any, y: Any, z: Any) -> list[Any]:
    return [((x * x + y * y + z * z) / (2 * density)).sum(axes)]


WORKLOADS: dict[str, tuple[Callable[..., list[Any]], bool]] = {
    "masked_sum": (masked_sum, True),
    "masked_max": (masked_max, True),
    "weighted_mean": (weighted_mean, True),
    "statistics": (statistics, True),
    "dot": (dot, False),
    "energy": (energy, False),
    "generated_energy": (energy, False),
}
"""By the CSV's name for it: each function, and whether its last array is a mask."""
