include(Catch)

# The two main test programs instantiate the kernels many times over, and are the slowest to compile.
set(TRUEFOLD_TEST_FLAGS "" CACHE STRING "More compiler flags for the main test programs' own files")

function(add_skipped_test title lack)
  add_test(NAME "${title}" COMMAND sh -c "echo 'skipped: this build has ${lack}'; exit 4")
  set_tests_properties("${title}" PROPERTIES SKIP_RETURN_CODE 4)
endfunction()

# These files include neither Kokkos nor CUDA, so the host compiler always takes them.
add_library(truefold_harness OBJECT hard_sums.cpp harness.cpp mpfr_reference.cpp random_problems.cpp)
target_link_libraries(truefold_harness PUBLIC truefold_bench_io Catch2::Catch2)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(MPFR QUIET)
if(MPFR_FOUND)
  target_compile_definitions(truefold_harness PRIVATE HAS_MPFR)
  target_include_directories(truefold_harness SYSTEM PRIVATE ${MPFR_INCLUDE_DIR})
  target_link_libraries(truefold_harness PUBLIC ${MPFR_LIBRARY})
else()
  message(STATUS "truefold: no MPFR found, so the tests of exact sums are skipped. tests/run provides one.")
endif()
truefold_own_flags(truefold_harness)

add_library(truefold_plain_tests OBJECT
  estimate_test.cpp exact_sum_test.cpp half_test.cpp index_map_test.cpp kernels_test.cpp large_test.cpp
  npy_test.cpp overlap_test.cpp plan_test.cpp property_test.cpp range_test.cpp reference_test.cpp
  rules_test.cpp  shape_list_test.cpp statistics_test.cpp strips_test.cpp)
target_include_directories(truefold_plain_tests PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
target_compile_definitions(truefold_plain_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(truefold_plain_tests PUBLIC truefold_bench_io Catch2::Catch2)
truefold_own_flags(truefold_plain_tests)
if(TRUEFOLD_WITH_C)
  target_sources(truefold_plain_tests PRIVATE c_interface_test.cpp)
  target_link_libraries(truefold_plain_tests PUBLIC truefold::c)
  target_compile_definitions(truefold_plain_tests PUBLIC HAS_C_INTERFACE)
endif()

set(view_tests bad_calls_test.cpp composition_test.cpp interface_test.cpp profiling_test.cpp
  stack_test.cpp traps_test.cpp)
set(place_tests accumulator_test.cpp complex_test.cpp custom_test.cpp exact_forms_test.cpp
  exact_types_test.cpp inputs_test.cpp ragged_test.cpp values_test.cpp)
add_executable(truefold_tests ${view_tests} ${place_tests})
target_link_libraries(truefold_tests PRIVATE truefold_plain_tests)
target_compile_options(truefold_tests PRIVATE ${TRUEFOLD_TEST_FLAGS})
truefold_kokkos_sources(${place_tests} exact_flags_test.cpp)
if(TRUEFOLD_BACKEND STREQUAL "CUDA")
  target_sources(truefold_tests PRIVATE streams_test.cu)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_sources(truefold_tests PRIVATE soak_test.cu)
    target_sources(truefold_plain_tests PRIVATE allocation_test.cpp)
    target_link_libraries(truefold_plain_tests PUBLIC CUDA::cudart ${CMAKE_DL_LIBS})
  endif()
  truefold_device_sources(soak_test.cu streams_test.cu ${place_tests} exact_flags_test.cpp)
endif()

add_executable(truefold_fast_math_tests exact_flags_test.cpp fast_math_test.cpp)
set(loose_flags -ffast-math -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND loose_flags -mfma)
endif()
list(JOIN loose_flags "," joined_flags)
target_compile_options(truefold_fast_math_tests PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:${loose_flags}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${joined_flags}>"
  "$<$<OR:$<COMPILE_LANGUAGE:CUDA>,$<STREQUAL:${Kokkos_CXX_COMPILER_ID},NVIDIA>>:--use_fast_math>")
target_link_options(truefold_fast_math_tests PRIVATE -ffast-math)
truefold_kokkos_sources(${view_tests} fast_math_test.cpp misuse.cpp)

foreach(program truefold_tests truefold_fast_math_tests)
  target_link_libraries(${program} PRIVATE truefold_harness truefold_engines truefold::truefold Catch2::Catch2WithMain)
  truefold_own_flags(${program} KOKKOS)
  catch_discover_tests(${program} TEST_SPEC "~[large]~[.]" DISCOVERY_MODE PRE_TEST PROPERTIES SKIP_RETURN_CODE 4)
endforeach()
catch_discover_tests(truefold_tests TEST_SPEC "[large]" DISCOVERY_MODE PRE_TEST
  PROPERTIES SKIP_RETURN_CODE 4 LABELS large RUN_SERIAL TRUE)

# With four threads on any machine.
add_executable(truefold_hybrid_tests hybrid_test.cpp)
target_link_libraries(truefold_hybrid_tests PRIVATE truefold_support truefold::truefold Catch2::Catch2
  $<TARGET_NAME_IF_EXISTS:truefold::c>)
target_compile_definitions(truefold_hybrid_tests PRIVATE $<$<BOOL:${TRUEFOLD_WITH_C}>:HAS_C_INTERFACE>)
target_compile_options(truefold_hybrid_tests PRIVATE ${TRUEFOLD_TEST_FLAGS})
truefold_own_flags(truefold_hybrid_tests KOKKOS)
truefold_kokkos_sources(hybrid_test.cpp)
catch_discover_tests(truefold_hybrid_tests DISCOVERY_MODE PRE_TEST
  PROPERTIES SKIP_RETURN_CODE 4 TIMEOUT 300 ENVIRONMENT OMP_NUM_THREADS=4)

if(TRUEFOLD_BACKEND STREQUAL "CUDA" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_executable(truefold_cards_tests cards_test.cpp)
  target_link_libraries(truefold_cards_tests PRIVATE truefold::truefold Catch2::Catch2WithMain ${CMAKE_DL_LIBS})
  truefold_own_flags(truefold_cards_tests KOKKOS)
  truefold_device_sources(cards_test.cpp)
  catch_discover_tests(truefold_cards_tests DISCOVERY_MODE PRE_TEST PROPERTIES SKIP_RETURN_CODE 4)
endif()

add_subdirectory(mpi)
include(Manual.cmake)
if(TRUEFOLD_INSTALL)
  include(Integration.cmake)
endif()

function(add_command_test name title)
  add_test(NAME "${title}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/commands_test.sh ${name} ${PROJECT_BINARY_DIR}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
  set_tests_properties("${title}" PROPERTIES SKIP_RETURN_CODE 4 LABELS "${ARGN}"
    ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
endfunction()

add_command_test(impossible_backend "An impossible backend stops the configure step with the reason" build)
add_command_test(installed_package "The examples build against the installed package, given only its prefix" build)
add_command_test(thread_counts "Exact sums have the same bits on 1 to 16 threads" large)
add_command_test(bench_input "The benchmark reduces and saves a user's array")
add_command_test(bench_shapes "The benchmark times a user's shapes and random ones")
add_command_test(bench_stopped "A benchmark that is stopped keeps its rows so far" large)
add_command_test(python_tools "The Python tools add a peer to a CSV, and draw it")
add_command_test(bench_refusals "The benchmark refuses bad arguments with the cause")
add_command_test(bench_csv "The benchmark's CSV has every listed shape, with right results" large)
if(TRUEFOLD_BUILD_EXAMPLES)
  add_command_test(examples "The examples print their sums")
  add_command_test(ocean_example "The ocean example matches NumPy")
  add_command_test(poisson_example "The Poisson example has one residual history on 1 to 8 ranks" mpi)
  if(TRUEFOLD_BACKEND STREQUAL "CUDA")
    add_command_test(pointer_example "The example on device pointers prints its sums")
  endif()
endif()

set(misuse 0)
foreach(message "cannot reach the input's memory" "cannot reach the output's memory"
    "cannot hold the operator's result" "cannot depend on a run-time list" "strategies are CUDA kernels"
    "has no weighted form" "not an operator on the input's element type" "would narrow the elements"
    "an ExactAccumulator takes numbers" "or change their sign" "write one such as 0.0"
    "would change the sign of some elements")
  math(EXPR misuse "${misuse} + 1")
  add_library(misuse_${misuse} OBJECT EXCLUDE_FROM_ALL misuse.cpp)
  target_compile_definitions(misuse_${misuse} PRIVATE MISUSE=${misuse})
  target_link_libraries(misuse_${misuse} PRIVATE truefold::truefold)
  set_target_properties(misuse_${misuse} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME "A misuse does not compile: ${message}"
    COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target misuse_${misuse})
  set_tests_properties("A misuse does not compile: ${message}" PROPERTIES
    PASS_REGULAR_EXPRESSION "error[^\n]*truefold: [^\n]*${message}" LABELS build RESOURCE_LOCK build_tree)
endforeach()
