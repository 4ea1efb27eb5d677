# What pip's build does before the project starts: it sets up as the two commands do, and leaves out
# all but the Python package.

foreach(part BUILD_TESTS BUILD_BENCH BUILD_EXAMPLES WITH_FORTRAN WITH_MPI INSTALL)
  set(TRUEFOLD_${part} OFF CACHE BOOL "")
endforeach()
set(TRUEFOLD_WITH_PYTHON ON CACHE BOOL "")
if(TRUEFOLD_WITH_MPI)
  set(CMAKE_REQUIRE_FIND_PACKAGE_MPI ON)
endif()

if(BACKEND)
  set(ENV{BACKEND} ${BACKEND})
endif()
if(Kokkos_ROOT)
  set(ENV{Kokkos_ROOT} ${Kokkos_ROOT})
endif()
execute_process(COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/wheel.sh ${Python_EXECUTABLE} ${CMAKE_BINARY_DIR}/set_up.cmake
  COMMAND_ERROR_IS_FATAL ANY)
include(${CMAKE_BINARY_DIR}/set_up.cmake)
