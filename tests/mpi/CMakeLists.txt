if(NOT TARGET truefold::mpi)
  add_skipped_test("The MPI tests" "no MPI")
  return()
endif()

set(device_tests diagnostics_test.cpp exact_test.cpp labels_test.cpp operators_test.cpp)
add_executable(truefold_mpi_tests world.cpp bad_calls_test.cpp views_test.cpp ${device_tests}
  ../manual/mpi_test.cpp)
target_link_libraries(truefold_mpi_tests PRIVATE truefold_harness truefold_engines truefold::mpi)
target_compile_options(truefold_mpi_tests PRIVATE ${test_flags})
precompile(truefold_mpi_tests catch2/catch_template_test_macros.hpp truefold/truefold.hpp)
truefold_own_flags(truefold_mpi_tests KOKKOS)
truefold_kokkos_sources(world.cpp bad_calls_test.cpp views_test.cpp ../manual/mpi_test.cpp ${device_tests})
if(TRUEFOLD_BACKEND STREQUAL "CUDA")
  truefold_device_sources(${device_tests})
endif()

# A run that is skipped as a whole counts as skipped, so what may be skipped runs apart.
function(add_mpi_test title ranks spec)
  add_test(NAME "${title}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/../on_ranks ${ranks}
    $<TARGET_FILE:truefold_mpi_tests> "${spec}" --order decl --reporter compact)
  set_tests_properties("${title}" PROPERTIES SKIP_RETURN_CODE 4 TIMEOUT 300 LABELS mpi PROCESSORS ${ranks}
    ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
endfunction()

set(apart "~[wind]")
if(NOT MPFR_FOUND)
  string(APPEND apart "~[mpfr]")
  add_skipped_test("Exact sums over MPI ranks" "no MPFR")
endif()

foreach(ranks 1 2 3 5 8)
  add_mpi_test("Reductions over ${ranks} MPI ranks - Host" ${ranks} "~\"*Gpu\"${apart}")
  add_mpi_test("Reductions over ${ranks} MPI ranks - Gpu" ${ranks} "\"*Gpu\"${apart}")
  add_mpi_test("The zonal wind over ${ranks} MPI ranks" ${ranks} "[wind]")
endforeach()
