find_package(Iconv REQUIRED)
add_library(truefold_bench_io STATIC
  cases.cpp csv.cpp npy.cpp npy_header.cpp output_file.cpp random_cases.cpp shape_list.cpp workloads.cpp)
target_include_directories(truefold_bench_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(truefold_bench_io PUBLIC truefold_support PRIVATE Iconv::Iconv)
truefold_own_flags(truefold_bench_io)

file(READ shapes.csv shapes)
file(CONFIGURE OUTPUT shapes.inc CONTENT "R\"(${shapes})\"\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shapes.csv)

# The tests need no more than that.
if(NOT TRUEFOLD_BUILD_BENCH)
  return()
endif()

if(TRUEFOLD_WITH_C)
  add_executable(from_c from_c.c)
  target_link_libraries(from_c PRIVATE truefold::c)
  truefold_own_flags(from_c)
endif()

if(TRUEFOLD_WITH_FORTRAN)
  foreach(kind real32 real64)
    add_executable(from_fortran_${kind} from_fortran.F90)
    target_link_libraries(from_fortran_${kind} PRIVATE truefold::fortran)
    target_compile_definitions(from_fortran_${kind} PRIVATE KIND=${kind})
    target_compile_options(from_fortran_${kind} PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-ffree-line-length-none>)
  endforeach()
endif()

find_package(CLI11 2.1 QUIET)
if(NOT CLI11_FOUND)
  message(STATUS "truefold: no CLI11 2.1 or later found, so no benchmark. bench/run provides one.")
  return()
endif()

add_library(truefold_timing STATIC timing_host.cpp)
target_link_libraries(truefold_timing PRIVATE truefold_support truefold::truefold)
truefold_own_flags(truefold_timing KOKKOS)
truefold_kokkos_sources(timing_host.cpp)
if(TRUEFOLD_BACKEND STREQUAL "CUDA")
  target_sources(truefold_timing PRIVATE timing_gpu.cu)
  truefold_device_sources(timing_gpu.cu)
elseif(truefold_has_gpu)
  target_sources(truefold_timing PRIVATE timing_kokkos.cpp)
  truefold_device_sources(timing_kokkos.cpp)
endif()

add_library(truefold_rows STATIC rows.cpp)
target_link_libraries(truefold_rows PRIVATE CLI11::CLI11)
truefold_own_flags(truefold_rows)

add_executable(by_label labels.cpp)
target_link_libraries(by_label PRIVATE truefold_timing truefold_rows truefold_support truefold::truefold)
truefold_own_flags(by_label KOKKOS)
truefold_device_sources(labels.cpp)
if(TRUEFOLD_BACKEND STREQUAL "CUDA")
  target_sources(by_label PRIVATE label_peers.cu)
  truefold_device_sources(label_peers.cu)
endif()

if(TRUEFOLD_BACKEND STREQUAL "CUDA" AND TRUEFOLD_WITH_PYTHON)
  add_executable(waited_calls waited_calls.cu)
  target_link_libraries(waited_calls PRIVATE truefold_timing truefold_bench_io truefold::truefold)
  truefold_own_flags(waited_calls KOKKOS)
  truefold_device_sources(waited_calls.cu)
endif()

add_executable(diagnostics diagnostics.cpp)
target_link_libraries(diagnostics PRIVATE truefold_timing truefold_rows truefold_bench_io truefold::truefold)
truefold_own_flags(diagnostics KOKKOS)
truefold_kokkos_sources(diagnostics.cpp)

add_library(truefold_bench_main OBJECT comparison.cpp main.cpp options.cpp report.cpp)
target_compile_definitions(truefold_bench_main PRIVATE BENCH_HAS_GPU=$<BOOL:${truefold_has_gpu}>
  BENCH_BACKEND="${TRUEFOLD_BACKEND}")
target_link_libraries(truefold_bench_main PUBLIC truefold_bench_io truefold_timing PRIVATE CLI11::CLI11)
truefold_own_flags(truefold_bench_main)
# These are slow to optimise, and nothing in them is timed.
set_source_files_properties(options.cpp rows.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(cases.cpp main.cpp npy_header.cpp random_cases.cpp report.cpp shape_list.cpp workloads.cpp
  PROPERTIES COMPILE_OPTIONS -Og)

add_executable(truefold_bench)
target_link_libraries(truefold_bench PRIVATE truefold_bench_main truefold_engines
  truefold_workloads_f32 truefold_workloads_f64)
if(TRUEFOLD_WITH_C)
  target_link_libraries(truefold_bench PRIVATE truefold_workloads_c truefold::c)
endif()
# For bench/run's default table, which need not wait for the other types to compile.
add_executable(truefold_bench_f32 EXCLUDE_FROM_ALL)
target_link_libraries(truefold_bench_f32 PRIVATE truefold_bench_main truefold_f32_engines truefold_workloads_f32)
