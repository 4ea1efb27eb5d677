set(table $<TARGET_OBJECTS:truefold_table>)
foreach(form plain masked weighted masked_weighted)
  truefold_table_pages(table ${form} f32 f64 i32 i64 u8)
endforeach()

add_library(truefold_c accumulator.cpp conventions.cpp interface.cpp kokkos_owner.cpp invocation.cpp run.cpp
  running.cpp ${table})
truefold_library(truefold_c c)
target_include_directories(truefold_c PUBLIC ${truefold_includes})
# A program gets truefold's code, but not Kokkos's flags, which may hand its files to nvcc.
target_link_libraries(truefold_c PRIVATE truefold INTERFACE $<LINK_ONLY:truefold>)
truefold_own_flags(truefold_c KOKKOS)
truefold_kokkos_sources(kokkos_owner.cpp)

if(truefold_has_gpu)
  target_sources(truefold_c PRIVATE ../table/temporaries.cpp)
  truefold_device_sources(conventions.cpp ../table/temporaries.cpp)
endif()
if(TRUEFOLD_BACKEND_CUDA)
  # For the program's own calls of CUDA.
  target_link_libraries(truefold_c PUBLIC CUDA::cudart)
endif()

if(TRUEFOLD_C_HAS_MPI)
  target_sources(truefold_c PRIVATE mpi_interface.cpp over_ranks.cpp)
  truefold_use_mpi(truefold_c)
endif()
