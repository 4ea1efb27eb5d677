add_library(truefold_c interface.cpp kokkos_owner.cpp request.cpp run.cpp)
truefold_library(truefold_c c)
target_include_directories(truefold_c PUBLIC ${truefold_includes})
# A program gets truefold's code, but not Kokkos's flags, which may hand its files to nvcc.
target_link_libraries(truefold_c PRIVATE truefold INTERFACE $<LINK_ONLY:truefold>)
truefold_own_flags(truefold_c KOKKOS)
truefold_kokkos_sources(kokkos_owner.cpp)

# truefold_c_calls(<result> <on_device>) lists the files that hold the kernels.
function(truefold_c_calls result on_device)
  truefold_instances(exact exact_calls.cpp TRUEFOLD_ELEMENT float double
    DEFINE "TRUEFOLD_ON_DEVICE ${on_device}")
  truefold_instances(inexact inexact_calls.cpp TRUEFOLD_ELEMENT
    float double std::int32_t std::int64_t std::uint8_t DEFINE "TRUEFOLD_ON_DEVICE ${on_device}")
  set(${result} ${exact} ${inexact} PARENT_SCOPE)
endfunction()

truefold_c_calls(on_host false)
truefold_kokkos_sources(${on_host})
target_sources(truefold_c PRIVATE ${on_host})
if(TRUEFOLD_BACKEND_CUDA)
  truefold_c_calls(on_device true)
  truefold_device_sources(${on_device} add_one.cu)
  target_sources(truefold_c PRIVATE ${on_device} add_one.cu)
  # For the program's own calls of CUDA.
  target_link_libraries(truefold_c PUBLIC CUDA::cudart)
endif()

if(TRUEFOLD_C_HAS_MPI)
  target_sources(truefold_c PRIVATE mpi_interface.cpp opening.cpp)
  truefold_use_mpi(truefold_c)
endif()
