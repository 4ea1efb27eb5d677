# Finds an installed Kokkos, and stops unless it can serve BACKEND.

# Each Kokkos release accepts requests for its own major version only, so none is requested.
find_package(Kokkos QUIET)
if(NOT Kokkos_FOUND)
  message(FATAL_ERROR
    "truefold needs Kokkos 3.4 or later, and none was found. Add its prefix to CMAKE_PREFIX_PATH, "
    "or run tests/run or bench/run, which provide one on Debian.")
endif()
if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "truefold needs Kokkos 3.4 or later, but ${Kokkos_DIR} has ${Kokkos_VERSION}.")
endif()

string(TOUPPER "${BACKEND}" requested_backend)
if(requested_backend STREQUAL "OPENMP" AND NOT Kokkos_DEVICES MATCHES "OPENMP|CUDA|HIP|SYCL")
  message(FATAL_ERROR
    "BACKEND=OpenMP needs a Kokkos with OpenMP or with a device backend, but ${Kokkos_DIR} has "
    "only: ${Kokkos_DEVICES}. Build Kokkos with -DKokkos_ENABLE_OPENMP=ON.")
endif()
