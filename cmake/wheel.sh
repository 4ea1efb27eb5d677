#!/usr/bin/env bash
# The set-up behind pip install. Usage: wheel.sh PYTHON FILE. That gets what CMake must know.
set -euo pipefail
# shellcheck source=cmake/setup.sh
source "$(dirname "$0")/setup.sh"

provide_build_tools
provide_python_headers "$1" || fail "$1 has no Python.h. Install its development package."
choose_backend
if debian_mirror >/dev/null; then
  # One that is static goes into the wheel.
  probe=KokkosForWheel provide_kokkos
else
  provide_kokkos
fi

{
  echo "set(BACKEND $BACKEND CACHE STRING \"\")"
  echo "set(ENV{PATH} [[$PATH]])"
  printf '%s\n' "${cmake_args[@]}" | sed -n 's/^-DKokkos_ROOT=\(.*\)/set(Kokkos_ROOT [[\1]])/p'
} >"$2"
