include(Catch)

# The tests' own calls instantiate many kernels, and are the slowest code to compile. The library and
# its table keep the build's flags.
set(TRUEFOLD_TEST_FLAGS -O1 CACHE STRING "More compiler flags for the main test programs' own files")
set(test_flags "$<$<COMPILE_LANGUAGE:CXX>:${TRUEFOLD_TEST_FLAGS}>")
set(TRUEFOLD_TEST_FILES . CACHE STRING
  "A regular expression for the files of the main test program, or 'device' for those that use a GPU")

function(add_skipped_test title lack)
  add_test(NAME "${title}" COMMAND sh -c "echo 'skipped: this build has ${lack}'; exit 4")
  set_tests_properties("${title}" PROPERTIES SKIP_RETURN_CODE 4)
endfunction()

# precompile(<target> <header>...), unless nvcc or another device compiler takes its C++ files.
function(precompile target)
  if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
    list(TRANSFORM ARGN REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
    target_precompile_headers(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# The main program has every test in these folders, but for those that need a program of their own.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*_test.c* kernels/*_test.c*
  operators/*_test.c* exact/*_test.c* labels/*_test.c* diagnostics/*_test.c*
  interfaces/*_test.c* tools/*_test.c* manual/*_test.c*)
list(FILTER tests EXCLUDE REGEX "/(cards|exact_flags|fast_math|hybrid|mpi)_test")
if(NOT TRUEFOLD_WITH_C)
  list(FILTER tests EXCLUDE REGEX "/c_(interface|labels|options|over_time)_test")
endif()
if(NOT TRUEFOLD_WITH_C OR NOT TRUEFOLD_DETAIL_KOKKOS_ON_GPU)
  list(FILTER tests EXCLUDE REGEX "/queues_test")
endif()
if(NOT TRUEFOLD_BACKEND STREQUAL "CUDA")
  list(FILTER tests EXCLUDE REGEX "\\.cu$|/allocation_test")
elseif(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(FILTER tests EXCLUDE REGEX "/(soak|allocation)_test")
endif()

# A file's includes tell whether it makes calls on a GPU, makes any calls, or needs no Kokkos.
foreach(test IN LISTS tests)
  file(STRINGS ${test} includes REGEX "^#include")
  set(kind plain)
  if(includes MATCHES "places\\.hpp|harness/labels\\.hpp" AND NOT test MATCHES "/(masks|stack|teams|traps)_test" OR test MATCHES "\\.cu$")
    set(kind device)
  elseif(includes MATCHES "places\\.hpp|views\\.hpp|fields\\.hpp|truefold\\.hpp|truefold_calls\\.hpp")
    set(kind kokkos)
  endif()
  # The plain ones cost little to build.
  if(test MATCHES "${TRUEFOLD_TEST_FILES}" OR kind MATCHES "^(plain|${TRUEFOLD_TEST_FILES})$")
    list(APPEND ${kind}_tests ${test})
  endif()
endforeach()

file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
add_library(truefold_harness OBJECT ${harness})
add_library(truefold_plain_tests OBJECT ${plain_tests})
foreach(library truefold_harness truefold_plain_tests)
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${library} PUBLIC truefold_bench_io Catch2::Catch2)
  truefold_own_flags(${library})
endforeach()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(MPFR QUIET)
if(MPFR_FOUND)
  target_compile_definitions(truefold_harness PRIVATE HAS_MPFR)
  target_include_directories(truefold_harness SYSTEM PRIVATE ${MPFR_INCLUDE_DIR})
  target_link_libraries(truefold_harness PUBLIC ${MPFR_LIBRARY})
else()
  message(STATUS "truefold: no MPFR found, so the tests of exact sums are skipped. tests/run provides one.")
endif()

target_include_directories(truefold_plain_tests PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
target_compile_definitions(truefold_plain_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_compile_options(truefold_plain_tests PRIVATE ${test_flags})
precompile(truefold_plain_tests catch2/catch_template_test_macros.hpp catch2/matchers/catch_matchers_string.hpp
  algorithm cmath functional map memory optional string vector)
if(TRUEFOLD_WITH_C)
  target_link_libraries(truefold_plain_tests PUBLIC truefold::c)
  target_compile_definitions(truefold_plain_tests PUBLIC HAS_C_INTERFACE)
endif()

add_executable(truefold_tests ${kokkos_tests} ${device_tests})
target_link_libraries(truefold_tests PRIVATE truefold_plain_tests)
target_compile_definitions(truefold_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_compile_options(truefold_tests PRIVATE ${test_flags})
precompile(truefold_tests catch2/catch_template_test_macros.hpp truefold/truefold.hpp)
truefold_kokkos_sources(${kokkos_tests} ${device_tests} exact/exact_flags_test.cpp operators/fast_math_test.cpp
  interfaces/hybrid_test.cpp interfaces/misuse.cpp)
if(TRUEFOLD_BACKEND STREQUAL "CUDA")
  target_link_libraries(truefold_plain_tests PUBLIC CUDA::cudart ${CMAKE_DL_LIBS})
  truefold_device_sources(${device_tests} exact/exact_flags_test.cpp)
endif()

add_executable(truefold_fast_math_tests exact/exact_flags_test.cpp operators/fast_math_test.cpp)
set(loose_flags -ffp-contract=fast -ffast-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND loose_flags -mfma)
endif()
list(JOIN loose_flags "," joined_flags)
target_compile_options(truefold_fast_math_tests PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:${loose_flags}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${joined_flags}>"
  "$<$<OR:$<COMPILE_LANGUAGE:CUDA>,$<STREQUAL:${Kokkos_CXX_COMPILER_ID},NVIDIA>>:--use_fast_math>")
target_link_options(truefold_fast_math_tests PRIVATE -ffast-math)

target_link_libraries(truefold_tests PRIVATE truefold_engines)
target_link_libraries(truefold_fast_math_tests PRIVATE truefold_f32_f64_engines)
foreach(program truefold_tests truefold_fast_math_tests)
  target_link_libraries(${program} PRIVATE truefold_harness truefold::truefold Catch2::Catch2WithMain)
  truefold_own_flags(${program} KOKKOS)
  catch_discover_tests(${program} TEST_SPEC "~[large]~[whole-gpu]~[.]" DISCOVERY_MODE PRE_TEST PROPERTIES SKIP_RETURN_CODE 4)
endforeach()
catch_discover_tests(truefold_tests TEST_SPEC "[large]" DISCOVERY_MODE PRE_TEST
  PROPERTIES SKIP_RETURN_CODE 4 LABELS large RUN_SERIAL TRUE)
# These watch the card's free memory, which another test would change.
if(TRUEFOLD_BACKEND STREQUAL "CUDA")
  catch_discover_tests(truefold_tests TEST_SPEC "[whole-gpu]~[large]" DISCOVERY_MODE PRE_TEST
    PROPERTIES SKIP_RETURN_CODE 4 RUN_SERIAL TRUE)
endif()

# With four threads on any machine.
add_executable(truefold_hybrid_tests interfaces/hybrid_test.cpp)
target_link_libraries(truefold_hybrid_tests PRIVATE truefold_support truefold::truefold Catch2::Catch2
  $<TARGET_NAME_IF_EXISTS:truefold::c>)
target_compile_definitions(truefold_hybrid_tests PRIVATE $<$<BOOL:${TRUEFOLD_WITH_C}>:HAS_C_INTERFACE>)
target_compile_options(truefold_hybrid_tests PRIVATE ${test_flags})
truefold_own_flags(truefold_hybrid_tests KOKKOS)
catch_discover_tests(truefold_hybrid_tests DISCOVERY_MODE PRE_TEST
  PROPERTIES SKIP_RETURN_CODE 4 TIMEOUT 300 ENVIRONMENT OMP_NUM_THREADS=4)

if(TRUEFOLD_BACKEND STREQUAL "CUDA" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_executable(truefold_cards_tests interfaces/cards_test.cpp)
  target_link_libraries(truefold_cards_tests PRIVATE truefold::truefold Catch2::Catch2WithMain ${CMAKE_DL_LIBS})
  truefold_own_flags(truefold_cards_tests KOKKOS)
  truefold_device_sources(interfaces/cards_test.cpp)
  catch_discover_tests(truefold_cards_tests DISCOVERY_MODE PRE_TEST PROPERTIES SKIP_RETURN_CODE 4)
endif()

add_subdirectory(mpi)
include(manual/Manual.cmake)
include(tools/Commands.cmake)
include(python/Python.cmake)
if(TRUEFOLD_INSTALL)
  include(consumers/Consumers.cmake)
endif()
