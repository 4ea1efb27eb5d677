# Takes the parent project's Kokkos or finds an installed one, and stops unless it can serve BACKEND.

if(NOT TARGET Kokkos::kokkos)
  # Each Kokkos release accepts requests for its own major version only, so none is requested.
  find_package(Kokkos QUIET)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR
      "truefold needs Kokkos 3.4 or later, and none was found. Add its prefix to CMAKE_PREFIX_PATH, "
      "or run tests/run or bench/run, which provide one on Debian.")
  endif()
elseif(Kokkos_SOURCE_DIR)
  # The parent project builds Kokkos, which then keeps these to itself.
  set(Kokkos_DIR ${Kokkos_SOURCE_DIR})
  get_directory_property(Kokkos_VERSION DIRECTORY ${Kokkos_DIR} DEFINITION Kokkos_VERSION)
  get_directory_property(Kokkos_CXX_COMPILER_ID DIRECTORY ${Kokkos_DIR} DEFINITION KOKKOS_CXX_COMPILER_ID)
  get_directory_property(Kokkos_DEVICES DIRECTORY ${Kokkos_DIR} DEFINITION KOKKOS_ENABLED_DEVICES)
elseif(NOT Kokkos_DEVICES)
  # Another directory has found it. Finding it again gives the same one, and its variables.
  find_package(Kokkos REQUIRED)
endif()
if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "truefold needs Kokkos 3.4 or later, but ${Kokkos_DIR} has ${Kokkos_VERSION}.")
endif()

string(TOUPPER "${BACKEND}" requested_backend)
if(requested_backend STREQUAL "OPENMP" AND NOT Kokkos_DEVICES MATCHES "OPENMP|CUDA|HIP|SYCL")
  message(FATAL_ERROR
    "truefold: BACKEND=OpenMP needs a Kokkos with OpenMP or with a device backend, but ${Kokkos_DIR} has "
    "only: ${Kokkos_DEVICES}. Build Kokkos with -DKokkos_ENABLE_OPENMP=ON, or choose BACKEND=Kokkos.")
endif()

# A parent project may send its files to Kokkos's compiler by a launcher.
include(${CMAKE_CURRENT_LIST_DIR}/KokkosCompiler.cmake)
if(PROJECT_IS_TOP_LEVEL)
  truefold_detail_check_compiler(FATAL_ERROR)
else()
  truefold_detail_check_compiler(WARNING)
endif()
