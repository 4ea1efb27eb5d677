# shellcheck shell=bash
# The set-up behind tests/run, bench/run and pip: finds or provides the dependencies, then builds.
# A site's own installation wins. What is missing comes from Debian's packages, into .deps/.
#
#   BACKEND     CUDA, Kokkos or OpenMP; by default Kokkos where the site's has HIP or SYCL, and
#               otherwise CUDA where there is a GPU and nvcc
#   BUILD_DIR   where to build; by default build/
#   CMAKE_ARGS  more options for the configure step, separated by spaces
#   JOBS        parallel jobs; by default one for each core
#   PYTHON      the interpreter for the tests; by default python3

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps
build_dir=${BUILD_DIR:-$root/build}
jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
read -r -a cmake_args <<<"${CMAKE_ARGS:-}"

say() { printf 'truefold: %s\n' "$*" >&2; }
fail() {
  say "$@"
  exit 1
}
have() { command -v "$1" >/dev/null; }

# logged FILE COMMAND...: runs the command quietly, and shows its last lines if it fails.
logged() {
  local log=$1
  shift
  mkdir -p "$(dirname "$log")"
  "$@" >"$log" 2>&1 || {
    tail -n 30 "$log" >&2
    return 1
  }
}

# install_packages NAME...: installs Debian packages, as root or through sudo.
install_packages() {
  local as_root=()
  have apt-get || return 1
  if ((EUID != 0)); then
    have sudo || return 1
    as_root=(sudo)
  fi
  say "installing $*"
  logged "$deps/apt.log" "${as_root[@]}" apt-get update &&
    logged "$deps/apt.log" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y --no-install-recommends "$@"
}

provide_build_tools() {
  local missing=()
  have cmake || missing+=(cmake)
  have make || missing+=(make)
  have "${CXX:-c++}" || missing+=(g++)
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}" ||
    fail "missing: ${missing[*]}. Install them with 'spack install cmake gmake gcc'," \
      "'conda install -c conda-forge cmake make cxx-compiler' or 'brew install cmake make gcc'."
}

choose_backend() {
  if ! have nvcc && [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]]; then
    PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  fi
  if [[ -n ${BACKEND:-} ]]; then
    [[ $BACKEND =~ ^([Cc][Uu][Dd][Aa]|[Kk]okkos|KOKKOS|[Oo]pen[Mm][Pp]|OPENMP)$ ]] ||
      fail "BACKEND is '$BACKEND', but it must be CUDA, Kokkos or OpenMP."
    say "backend $BACKEND, as requested"
  elif BACKEND=Kokkos site_has KokkosForAmdOrIntel; then
    BACKEND=Kokkos
    say "backend Kokkos: found a Kokkos with HIP or SYCL"
  elif ! nvidia-smi -L >/dev/null 2>&1; then
    BACKEND=OpenMP
    say "backend OpenMP: no NVIDIA GPU found"
  elif have "${CUDACXX:-nvcc}"; then
    BACKEND=CUDA
    say "backend CUDA: found a GPU"
  else
    BACKEND=OpenMP
    say "backend OpenMP: there is a GPU, but no nvcc. Install CUDA 12 or later to use it."
  fi
}

# site_has PACKAGE: whether find_package sees a usable one without our help.
site_has() {
  local folder status=0
  folder=$(mktemp -d)
  cmake -S "$root/cmake/probe" -B "$folder" -DPACKAGE="$1" -DBACKEND="$BACKEND" \
    "${cmake_args[@]}" >/dev/null 2>&1 || status=1
  rm -rf "$folder"
  return "$status"
}

debian_release() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# The address that apt uses for this release.
debian_mirror() {
  have apt-get || return 1
  # shellcheck disable=SC2016 # apt expands these fields.
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    awk -v release="$(debian_release)" '$1 == release && !seen++ { print $2 }' | grep .
}

# download FOLDER ENTRY_TYPE SUITE_SUFFIX APT_ARGUMENT...: fetches Debian's archives. apt gets a
# private source list, leaves the system's alone, and checks the download against the signed index.
download() {
  local folder=$1 type=$2 suffix=$3 release mirror
  shift 3
  mirror=$(debian_mirror) || return 1
  release=$(debian_release)
  [[ $release == bookworm ]] || suffix=
  mkdir -p "$folder/lists/partial"
  echo "$type $mirror $release$suffix main" >"$folder/sources.list"
  local apt=(apt-get -o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder" -o Acquire::Retries=3)
  logged "$folder/apt.log" "${apt[@]}" update &&
    (cd "$folder" && logged apt.log "${apt[@]}" "$@")
}

# provide PACKAGE DEBIAN_SOURCE SUITE_SUFFIX SUBFOLDER CMAKE_OPTION...
provide() {
  local package=$1 debian_source=$2 suffix=$3 subfolder=$4
  local name prefix work
  shift 4
  site_has "${probe:-$package}" && return
  name=$(tr '[:upper:]' '[:lower:]' <<<"$package")
  prefix=$deps/$name
  work=$deps/$name-work
  if [[ ! -e $prefix/complete ]]; then
    say "no usable $package found: building it from Debian's $debian_source source, into .deps/"
    rm -rf "$prefix" "$work"
    mkdir -p "$work/source"
    download "$work" deb-src "$suffix" source --download-only --tar-only "$debian_source" ||
      fail "could not download $package. Install it with 'spack install $name'," \
        "'conda install -c conda-forge $name' or 'brew install $name'," \
        "and add its prefix to CMAKE_PREFIX_PATH."
    tar -xf "$work"/*.orig.tar.* -C "$work/source" --strip-components=1 --wildcards "*/$subfolder*"
    {
      logged "$work/log" cmake -S "$work/source/$subfolder" -B "$work/build" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=20 -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
        -DCMAKE_INSTALL_PREFIX="$prefix" "$@" &&
        logged "$work/log" cmake --build "$work/build" --parallel "$jobs" --target install
    } || fail "could not build $package: see $work/log"
    mv "$work/source/$subfolder" "$prefix/source"
    touch "$prefix/complete"
    rm -rf "$work"
  fi
  cmake_args+=("-D${package}_ROOT=$prefix")
}

provide_kokkos() {
  provide Kokkos trilinos "" packages/kokkos -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON
  # For the test of a project that builds its own Kokkos.
  export KOKKOS_SOURCE=${KOKKOS_SOURCE:-$deps/kokkos/source}
}

provide_catch2() {
  provide Catch2 catch2 -backports "" -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_FLAGS_RELEASE=-O1 \
    -DCATCH_INSTALL_DOCS=OFF
}

provide_cli11() {
  provide CLI11 cli11 "" "" -DCLI11_BUILD_TESTS=OFF -DCLI11_BUILD_EXAMPLES=OFF -DCLI11_BUILD_DOCS=OFF
}

# The tests that need these are reported as skipped where they cannot be had.
provide_test_tools() {
  local missing=()
  site_has MPFR || missing+=(libmpfr-dev)
  site_has MPI || missing+=(libopenmpi-dev openmpi-bin)
  have "${FC:-gfortran}" || missing+=(gfortran)
  have pkg-config || missing+=(pkgconf)
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}" ||
    say "could not install ${missing[*]}, so some tests will be skipped. Spack and conda-forge" \
      "have them as mpfr, openmpi, pkgconf, and gcc or gfortran."
}

# provide_python_headers PYTHON
provide_python_headers() {
  local header
  header=$("$1" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h
  [[ -e $header ]] || { install_packages python3-dev && [[ -e $header ]]; }
}

# An interpreter for the Python package and its tests. It comes after provide_kokkos.
provide_python() {
  local python=${PYTHON:-python3} own=$deps/python wanted=$root/tests/python/requirements.txt
  [[ ! ${cmake_args[*]} =~ TRUEFOLD_WITH_(PYTHON|C)=OFF ]] || return 0
  cmake_args+=(-DTRUEFOLD_WITH_PYTHON=OFF)
  if ! site_has KokkosForModule; then
    say "this Kokkos is for a GPU, or is not position-independent, so the Python tests will be skipped"
    return
  fi
  if ! "$python" -c 'import hypothesis, nanobind, numpy.lib.array_utils, pytest' 2>/dev/null; then
    if ! cmp -s "$wanted" "$own/complete"; then
      say "installing the Python tests' packages, into .deps/"
      "$python" -c 'import ensurepip' 2>/dev/null || install_packages python3-venv || true
      logged "$deps/python.log" "$python" -m venv --clear "$own" &&
        logged "$deps/python.log" "$own/bin/pip" install --requirement "$wanted" &&
        cp "$wanted" "$own/complete"
    fi
    python=$own/bin/python
  fi
  if [[ $python != "$own"/* || -e $own/complete ]] && provide_python_headers "$python"; then
    cmake_args+=(-DTRUEFOLD_WITH_PYTHON=ON "-DPython_EXECUTABLE=$("$python" -c 'import sys; print(sys.executable)')")
  else
    say "found no Python with its headers and the packages of $wanted, so its tests will be skipped"
  fi
}

set_up() {
  provide_build_tools
  choose_backend
  provide_kokkos
}

# build TARGET: progress goes to stderr, so that stdout holds only the program's own output.
build() {
  logged "$build_dir/configure.log" cmake -S "$root" -B "$build_dir" -DBACKEND="$BACKEND" \
    "${cmake_args[@]}" || fail "the configure step failed"
  say "building in $build_dir"
  cmake --build "$build_dir" --parallel "$jobs" --target "$1" -- --no-print-directory >&2
}
