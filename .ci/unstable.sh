# shellcheck shell=bash disable=SC2154 # cmake/setup.sh sets $root and $deps.
# A root of Debian unstable, which has Kokkos 5.2 and the newest g++. Making one takes root's rights.

# make_unstable_root FOLDER
make_unstable_root() {
  local system=$1 mirror library
  [[ ! -e $system/complete ]] || return 0
  ((EUID == 0)) && mirror=$(debian_mirror) || return 1
  have debootstrap || return 1
  rm -rf "$system"
  logged "$deps/unstable.log" debootstrap --variant=minbase unstable "$system" "$mirror" &&
    logged "$deps/unstable.log" chroot "$system" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y --no-install-recommends g++ gfortran make cmake pkgconf \
      libkokkos-dev libcatch2-dev libcli11-dev libmpfr-dev libopenmpi-dev openmpi-bin || return 1
  # The package's CMake files name these two, and it leaves them out. They would be empty.
  for library in libkokkosalgorithms.a libkokkossimd.a; do
    library=$system/usr/lib/$(chroot "$system" g++ -print-multiarch)/$library
    [[ -e $library ]] || echo '!<arch>' >"$library"
  done
  touch "$system/complete"
}

# run_in_root FOLDER COMMAND...: runs the command there, in a copy of the checkout.
run_in_root() {
  local system=$1
  shift
  mkdir -p "$system/truefold"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null --ignore-failed-read -T - -c | tar -C "$system/truefold" -x
  # The root has no /proc. Open MPI's UCX would say so among the names of the tests.
  chroot "$system" env -C /truefold PATH=/usr/bin:/usr/sbin UCX_LOG_LEVEL=fatal "$@"
}
