#!/usr/bin/env python3
"""Time the compiler on files with truefold's calls, beside the same files without them.

Usage: compile_time.py BUILD_DIR, which was configured with CMAKE_EXPORT_COMPILE_COMMANDS.
CMake leaves a launcher, such as that of a Kokkos with CUDA, out of that file: LAUNCHER names it.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

KOKKOS_ALONE = "#include <Kokkos_Core.hpp>\n"
CALLS = """#include <truefold/truefold.hpp>
namespace tf = truefold;
double calls(EXEC exec, ARRAY<double> a, ARRAY<double> out) {
  tf::reduce_axis(exec, a, out, 0, tf::Mean{});
  return tf::reduce_1d(exec, a);
}
"""
ON_VIEWS = (
    CALLS.replace("EXEC", "Kokkos::DefaultExecutionSpace")
    .replace("ARRAY<double> a", "Kokkos::View<double**> a")
    .replace("ARRAY<double> out", "Kokkos::View<double*> out")
)
ON_DEVICE = CALLS.replace("EXEC", "tf::CudaStream").replace("ARRAY", "tf::DeviceArray")

LEVEL_MEANS = """
using Kokkos::View;
void means(View<double***> t, View<double**> area, View<bool***> wet, View<double*> out) {
"""
MEANS_BY_LOOP = f"""{KOKKOS_ALONE}{LEVEL_MEANS}
  Kokkos::parallel_for(t.extent(0), KOKKOS_LAMBDA(int k) {{
    double heat = 0, surface = 0;
    for (std::size_t j = 0; j < t.extent(1); ++j)
      for (std::size_t i = 0; i < t.extent(2); ++i)
        if (wet(k, j, i)) {{ heat += t(k, j, i) * area(j, i); surface += area(j, i); }}
    out(k) = heat / surface;
  }});
}}
"""
MEANS_BY_CALL = f"""#include <truefold/truefold.hpp>{LEVEL_MEANS}
  auto sea = truefold::masked(truefold::weighted(t, area), wet);
  truefold::reduce_axis(Kokkos::DefaultExecutionSpace(), sea, out, {{1, 2}}, truefold::Mean{{}});
}}
"""
# A file of the library whose command serves, a title, and the text without and with the calls.
CASES = [
    ("precompiled_host_float.cpp", "precompiled calls on Views", KOKKOS_ALONE, ON_VIEWS),
    ("precompiled_host_float.cpp", "a masked, weighted mean", MEANS_BY_LOOP, MEANS_BY_CALL),
    ("precompiled_cuda_float.cpp", "precompiled calls on pointers", KOKKOS_ALONE, ON_DEVICE),
]
ROUNDS = 5


def seconds_for(entry: dict[str, str], text: str) -> float:
    """Give the processor time that the entry's command takes on another text."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "timed.cpp")
        source.write_text(text)
        words = [str(source) if w == entry["file"] else w for w in shlex.split(entry["command"])]
        words[words.index("-o") + 1] = str(source.with_suffix(".o"))
        launcher = shlex.split(os.environ.get("LAUNCHER", ""))
        before = os.times()
        subprocess.run(launcher + words, cwd=entry["directory"], check=True)
        after = os.times()
    return after.children_user + after.children_system - sum(before[2:4])


def main() -> None:
    """Print the best of several rounds, for each compiler of the build."""
    commands = Path(sys.argv[-1], "compile_commands.json")
    if len(sys.argv) != 2 or not commands.is_file():
        sys.exit(__doc__)
    entries = {Path(entry["file"]).name: entry for entry in json.loads(commands.read_text())}
    for model, title, without, calls in CASES:
        if (entry := entries.get(model)) is not None:
            rounds = [
                (seconds_for(entry, without), seconds_for(entry, calls)) for _ in range(ROUNDS)
            ]
            alone, ours = (min(times) for times in zip(*rounds, strict=True))
            compiler = Path(shlex.split(entry["command"])[0]).name
            print(
                f"{compiler}, {title}: {ours:.2f} s against {alone:.2f} s, {ours / alone:.2f} times"
            )


if __name__ == "__main__":
    main()
