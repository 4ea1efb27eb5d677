# The backends are included as <truefold/backends/...>, which is where they are installed.
set(generated ${PROJECT_BINARY_DIR}/include)
string(COMPARE EQUAL ${TRUEFOLD_BACKEND} CUDA TRUEFOLD_BACKEND_CUDA)
if("CUDA" IN_LIST Kokkos_DEVICES)
  set(TRUEFOLD_DETAIL_KOKKOS_NEEDS_NVCC ON)
endif()
configure_file(../cmake/c_config.h.in ${generated}/truefold/c_config.h)
configure_file(../cmake/version.h.in ${generated}/truefold/version.h)
configure_file(../cmake/config.hpp.in ${generated}/truefold/config.hpp)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/backends ${generated}/truefold/backends SYMBOLIC)

set(elements float double std::int32_t std::int64_t)
truefold_instances(precompiled core/precompiled_host.cpp TRUEFOLD_ELEMENT ${elements})

# Apart from Kokkos, which could hand it to nvcc, and with flags that override the site's.
add_library(truefold_exact_runs OBJECT core/exact_runs.cpp ../backends/kokkos/host/loops/estimate.cpp)
set_target_properties(truefold_exact_runs PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(truefold_exact_runs PRIVATE ${PROJECT_SOURCE_DIR}/include ${generated})
target_compile_options(truefold_exact_runs PRIVATE
  $<$<CXX_COMPILER_ID:IntelLLVM>:-fp-model=precise> -fno-fast-math -ffp-contract=off)
truefold_own_flags(truefold_exact_runs)

# The GPU's plans are plain host code. They are in every build, so that every build tests them.
set(host ../backends/kokkos/host)
set(with_kokkos core/kept_views.cpp core/kokkos_calls.cpp ${host}/threads/threads.cpp)
add_library(truefold
  core/bins.cpp core/checks.cpp core/host_memory.cpp core/index_map.cpp core/job.cpp core/labels.cpp
  core/description.cpp core/format.cpp core/running_states.cpp ${host}/running.cpp
  core/layout.cpp core/output_tiles.cpp core/overlap.cpp core/shape.cpp core/traps.cpp
  mpi/attempt.cpp mpi/axis.cpp mpi/flat.cpp mpi/local_block.cpp
  ../backends/cuda/dense/planner.cpp ../backends/gpu/plan/expression_plan.cpp
  ../backends/gpu/plan/nest.cpp ../backends/gpu/plan/plan.cpp ../backends/kokkos/device/dense/plan.cpp
  ${host}/run.cpp ${host}/steps/column_reader.cpp ${host}/steps/row_reader.cpp
  ${host}/steps/copy.cpp ${host}/steps/gather.cpp ${host}/steps/second_pass.cpp
  ${host}/steps/worker.cpp ${host}/by_label.cpp ${host}/steps/group_states.cpp
  ${host}/steps/label_reader.cpp ../backends/gpu/labels/plan.cpp
  ${with_kokkos} ${precompiled} $<TARGET_OBJECTS:truefold_exact_runs>)
truefold_library(truefold truefold)
target_compile_features(truefold PUBLIC cxx_std_20)
set(truefold_includes
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${generated}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(truefold PUBLIC ${truefold_includes})
target_link_libraries(truefold PUBLIC Kokkos::kokkos)
truefold_own_flags(truefold KOKKOS)
truefold_kokkos_sources(${with_kokkos} ${precompiled} ../backends/cuda/runtime/scratch_pool.cpp)

if(TRUEFOLD_BACKEND_CUDA)
  truefold_instances(kernels core/precompiled_cuda.cu TRUEFOLD_ELEMENT ${elements})
  truefold_device_sources(${kernels})
  target_sources(truefold PRIVATE
    ../backends/cuda/runtime/scratch_pool.cpp ../backends/cuda/runtime/workspace.cpp ${kernels})
  target_link_libraries(truefold PUBLIC CUDA::cudart PRIVATE ${CMAKE_DL_LIBS})
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared PARENT_SCOPE)
elseif(TRUEFOLD_DETAIL_KOKKOS_ON_GPU)
  set(vendor ../backends/kokkos/device/runtime/vendor_streams.cpp)
  if("SYCL" IN_LIST Kokkos_DEVICES)
    set(vendor ../backends/kokkos/device/runtime/vendor_queues.cpp)
  endif()
  truefold_instances(kernels core/precompiled_device.cpp TRUEFOLD_ELEMENT ${elements})
  truefold_kokkos_sources(${vendor} ${kernels})
  target_sources(truefold PRIVATE ${vendor} ${kernels})
endif()

if(TRUEFOLD_DEVICE_LANGUAGE STREQUAL "CUDA")
  # CMake 3.25.1 knows no flag for CUDA C++20. And to nvcc, a host function called from a kernel is
  # only a warning, after which it drops the call.
  target_compile_options(truefold PUBLIC
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20;--extended-lambda;--diag-error=20011,20014>")
  if("OPENMP" IN_LIST Kokkos_DEVICES)
    # A host-only Kokkos gives its OpenMP flag to C++ files alone.
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    target_compile_options(truefold PUBLIC
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${OpenMP_CXX_FLAGS}>")
  endif()
endif()

add_subdirectory(table)
if(TRUEFOLD_WITH_C)
  add_subdirectory(c)
endif()
if(TRUEFOLD_WITH_FORTRAN)
  add_subdirectory(fortran)
endif()
if(TRUEFOLD_WITH_PYTHON)
  add_subdirectory(python)
endif()
