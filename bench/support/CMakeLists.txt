# What the tests and the benchmark share. The headers of truefold_support include neither Kokkos nor
# CUDA, so the files that use them compile quickly.
find_package(Threads REQUIRED)
add_library(truefold_support STATIC
  composite.cpp engine.cpp generators.cpp memory.cpp problem.cpp reference.cpp true_sum.cpp types.cpp)
target_include_directories(truefold_support PUBLIC ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(truefold_support PUBLIC Threads::Threads)
truefold_own_flags(truefold_support)

set(all_types boolean i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64)
set(peer_types i32 f32 f64)
truefold_instances(host_calls host_calls.cpp SUPPORT_TYPE ${all_types})
truefold_instances(kokkos_calls kokkos_calls.cpp SUPPORT_TYPE ${peer_types})

# An object library, because nothing refers to the files that register the engines.
add_library(truefold_engines OBJECT composite_calls.cpp runtime.cpp ${host_calls} ${kokkos_calls})
target_link_libraries(truefold_engines PUBLIC truefold_support PRIVATE truefold::truefold)
truefold_own_flags(truefold_engines KOKKOS)
truefold_kokkos_sources(composite_calls.cpp runtime.cpp ${host_calls} ${kokkos_calls})

if(TRUEFOLD_BACKEND STREQUAL "CUDA")
  target_sources(truefold_support PRIVATE gpu_cuda.cpp)
  target_link_libraries(truefold_support PUBLIC CUDA::cudart)

  truefold_instances(gpu_calls gpu_calls.cu SUPPORT_TYPE ${all_types})
  truefold_instances(cub_calls cub_calls.cu SUPPORT_TYPE ${peer_types})
  list(APPEND cub_calls cub_composite_calls.cu cub_reproducible_calls.cu)
  target_sources(truefold_engines PRIVATE ${gpu_calls} ${cub_calls} strategy_calls.cu)
  truefold_device_sources(${gpu_calls} ${cub_calls} composite_calls.cpp strategy_calls.cu)

  # CUB 3.1 adds a faster call for equal rows, which is the fair baseline. CCCL_ROOT can name one.
  find_path(TRUEFOLD_CUB_INCLUDE_DIR cub/version.cuh
    HINTS ${CCCL_ROOT} ENV CCCL_ROOT PATH_SUFFIXES include/cccl include NO_CMAKE_SYSTEM_PATH
    NO_SYSTEM_ENVIRONMENT_PATH NO_CACHE)
  if(TRUEFOLD_CUB_INCLUDE_DIR)
    message(STATUS "truefold: comparing with the CUB in ${TRUEFOLD_CUB_INCLUDE_DIR}")
    set_source_files_properties(${cub_calls} PROPERTIES INCLUDE_DIRECTORIES ${TRUEFOLD_CUB_INCLUDE_DIR})
  endif()
else()
  target_sources(truefold_support PRIVATE gpu_absent.cpp)
endif()
