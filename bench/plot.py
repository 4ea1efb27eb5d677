#!/usr/bin/env python3
"""Draws a CSV of bench/run: bandwidth against size, and the fraction of the floor by shape."""

from __future__ import annotations

import argparse
import statistics
import sys
from pathlib import Path
from typing import Any

import results
from results import Case, Row

try:
    from matplotlib import rcParams
    from matplotlib.figure import Figure
except ImportError:
    sys.exit("truefold plot: this needs Matplotlib: pip install matplotlib")

# A label, a marker, and a colour that stays apart for colour-blind readers.
STYLES = {
    "truefold": ("truefold", "o", "#0072b2"),
    "cub": ("CUB", "s", "#009e73"),
    "pytorch": ("PyTorch", "^", "#d55e00"),
    "jax": ("JAX", "D", "#cc79a7"),
    "numpy": ("NumPy", "^", "#d55e00"),
    "kokkos": ("Kokkos", "x", "#777777"),
}
MAX_LABELS = 60


def label_of(case: Case) -> str:
    # Matplotlib would take what stands between dollar signs for a formula.
    family = case.family.encode(errors="replace").decode().replace("$", r"\$")
    return family if case.is_random else f"{family} {case.outer} × {case.length} × {case.inner}"


def draw_bandwidth(axes: Any, rows: list[Row]) -> None:
    def points(own: list[Row], of_floor: bool) -> tuple[list[int], list[float]]:
        own = sorted(own, key=lambda row: row.case.elements)
        sizes = [row.case.elements * row.case.element_bytes for row in own]
        times = [row.floor if of_floor else row.microseconds for row in own]
        return sizes, [size / time / 1000 for size, time in zip(sizes, times, strict=True)]

    for impl, (label, marker, colour) in STYLES.items():
        if own := [row for row in rows if row.impl == impl]:
            on_top = 3 if impl == "truefold" else 2
            axes.plot(*points(own, False), label=label, marker=marker, color=colour, zorder=on_top)
    floors = [row for row in rows if row.impl == "truefold" and row.floor > 0]
    axes.plot(*points(floors, True), label="reading alone", color="black", ls=":", marker=".")
    axes.set(xscale="log", xlabel="bytes", ylabel="GB/s", ylim=(0, None))
    axes.legend()


def draw_fractions(axes: Any, rows: list[Row]) -> None:
    cases = list(dict.fromkeys(row.case for row in rows))
    if len(cases) > MAX_LABELS:
        ours = {row.case: row.floor_fraction for row in rows if row.impl == "truefold"}
        cases.sort(key=lambda case: ours.get(case, 0))
        axes.set(ylabel="shapes, from truefold's worst", yticks=[])
    else:
        axes.set_yticks(range(len(cases)), map(label_of, cases), fontsize=8)
    places = {case: place for place, case in enumerate(cases)}
    for impl, (label, marker, colour) in STYLES.items():
        if own := [row for row in rows if row.impl == impl]:
            fractions = [row.floor_fraction for row in own]
            mean = statistics.geometric_mean(max(fraction, 1e-4) for fraction in fractions)
            axes.scatter(
                fractions,
                [places[row.case] for row in own],
                label=f"{label}: {mean:.2f} on {len(own)}",
                marker=marker,
                color=colour,
                s=22,
                zorder=3 if impl == "truefold" else 2,
            )
    axes.axvline(1, color="black", linestyle=":")
    axes.set(xlabel="fraction of the speed of only reading", xlim=(0, None), ylim=(len(cases), -1))
    axes.legend(
        title="geometric mean",
        fontsize=8,
        loc="upper center",
        ncols=3,
        bbox_to_anchor=(0.5, -0.1),
        frameon=False,
    )


def save(rows: list[Row], draw: Any, height: float, path: Path, title: str) -> None:
    """One panel for each element type."""
    types = list(dict.fromkeys(row.case.type for row in rows))
    if not types:
        return
    figure = Figure(figsize=(2 + 4.5 * len(types), height), layout="constrained")
    panels: Any = figure.subplots(1, len(types), squeeze=False)
    for number, (axes, element) in enumerate(zip(panels[0], types, strict=True)):
        draw(axes, [row for row in rows if row.case.type == element])
        axes.set_title(f"{title} of {element}")
        axes.grid(alpha=0.25)
        axes.tick_params(labelleft=number == 0 or draw is draw_bandwidth)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
    print(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(), help="for the pictures")
    parser.add_argument("--op", default="sum")
    parser.add_argument("--type", help="a list with commas; by default all")
    parser.add_argument("--format", choices=["svg", "png"], default="svg")
    arguments = parser.parse_args()
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "truefold"})
    try:
        rows = [
            row
            for row in results.read(arguments.csv)
            if row.case.op == arguments.op
            and row.impl in STYLES
            and (arguments.type is None or row.case.type in arguments.type.split(","))
        ]
        if not rows:
            raise results.ResultsError(f"{arguments.csv} has no such rows of '{arguments.op}'")
        shaped = [row for row in rows if not row.case.is_flat]
        large = [row for row in shaped if row.case.elements > 2**25 or row.case.is_random]
        arguments.folder.mkdir(parents=True, exist_ok=True)
        flat = [row for row in rows if row.case.is_flat]
        suffix = f"{arguments.op}.{arguments.format}"
        save(flat, draw_bandwidth, 4, arguments.folder / f"sizes_{suffix}", f"flat {arguments.op}")
        save(
            large or shaped, draw_fractions, 7, arguments.folder / f"shapes_{suffix}", arguments.op
        )
    except (OSError, results.ResultsError) as error:
        print(f"truefold plot: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
