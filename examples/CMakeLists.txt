# Builds as a part of truefold, or alone against an installed one.
cmake_minimum_required(VERSION 3.25)
project(truefold_examples LANGUAGES CXX)

if(NOT TARGET truefold::truefold)
  find_package(truefold REQUIRED OPTIONAL_COMPONENTS mpi)
endif()

set(sources sum_of_integers.cpp column_sums.cpp)
if(TRUEFOLD_BACKEND STREQUAL "CUDA")
  list(APPEND sources device_pointers.cu)
endif()
truefold_device_sources(${sources})

foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE truefold::truefold)
endforeach()

if(TARGET truefold::mpi)
  truefold_device_sources(poisson/poisson_cg.cpp heat.cpp)
  add_executable(poisson_cg poisson/poisson_cg.cpp)
  add_executable(heat heat.cpp)
  foreach(name poisson_cg heat)
    target_link_libraries(${name} PRIVATE truefold::mpi)
    target_compile_options(${name} PRIVATE
      "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise;-fno-fast-math>"
      $<$<COMPILE_LANGUAGE:CXX,HIP>:-ffp-contract=off>
      $<$<OR:$<COMPILE_LANGUAGE:CUDA>,$<STREQUAL:${Kokkos_CXX_COMPILER_ID},NVIDIA>>:--fmad=false>)
  endforeach()
endif()

if(CMAKE_Fortran_COMPILER_LOADED AND TARGET truefold::fortran AND TRUEFOLD_C_HAS_MPI)
  find_package(MPI QUIET COMPONENTS Fortran)
  if(MPI_Fortran_HAVE_F90_MODULE)
    add_executable(ocean_means ocean_means.f90)
    target_link_libraries(ocean_means PRIVATE truefold::fortran MPI::MPI_Fortran)
  endif()
endif()

# These read .npy files with the benchmark's reader, so they build only inside truefold.
if(TARGET truefold_bench_io)
  foreach(name climatology ocean_levels)
    truefold_device_sources(${name}.cpp)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE truefold::truefold truefold_bench_io)
  endforeach()
endif()
