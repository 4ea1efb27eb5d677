# Defines truefold::mpi if there is an MPI. That part is all in headers, so any MPI will do, whether
# or not it was there when truefold was built.
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND AND NOT TARGET truefold::mpi)
  add_library(truefold::mpi INTERFACE IMPORTED GLOBAL)
  target_link_libraries(truefold::mpi INTERFACE truefold::truefold MPI::MPI_CXX)
endif()
