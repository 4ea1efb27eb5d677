add_subdirectory(support)

find_package(Iconv REQUIRED)
add_library(truefold_bench_io STATIC
  cases.cpp csv.cpp npy.cpp npy_header.cpp options.cpp output_file.cpp random_cases.cpp shape_list.cpp)
target_include_directories(truefold_bench_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(truefold_bench_io PUBLIC truefold_support PRIVATE Iconv::Iconv)
truefold_own_flags(truefold_bench_io)

file(READ shapes.csv shapes)
file(CONFIGURE OUTPUT shapes.inc CONTENT "R\"(${shapes})\"\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shapes.csv)

add_library(truefold_timing STATIC timing_host.cpp)
target_link_libraries(truefold_timing PRIVATE truefold_support truefold::truefold)
truefold_own_flags(truefold_timing KOKKOS)
truefold_kokkos_sources(timing_host.cpp)
if(TRUEFOLD_BACKEND STREQUAL "CUDA")
  target_sources(truefold_timing PRIVATE timing_gpu.cu)
  truefold_device_sources(timing_gpu.cu)
endif()

add_executable(truefold_bench comparison.cpp main.cpp report.cpp)
target_compile_definitions(truefold_bench PRIVATE BENCH_HAS_GPU=$<STREQUAL:${TRUEFOLD_BACKEND},CUDA>)
target_link_libraries(truefold_bench PRIVATE truefold_bench_io truefold_engines truefold_timing)
truefold_own_flags(truefold_bench)

if(TRUEFOLD_WITH_C)
  add_executable(from_c from_c.c)
  target_link_libraries(from_c PRIVATE truefold::c)
  truefold_own_flags(from_c)
endif()
