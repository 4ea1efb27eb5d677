# Turns TRUEFOLD_WITH_FORTRAN off where it cannot be had, and enables the languages that are wanted.

if(TRUEFOLD_WITH_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(TRUEFOLD_WITH_C ON)
  else()
    # Looked for again next time.
    unset(CMAKE_Fortran_COMPILER CACHE)
    set(TRUEFOLD_WITH_FORTRAN OFF)
    message(STATUS "truefold: no Fortran compiler found, so no truefold::fortran. FC can name one.")
  endif()
endif()

if(TRUEFOLD_WITH_PYTHON)
  set(TRUEFOLD_WITH_C ON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
endif()

set(TRUEFOLD_C_HAS_MPI OFF)
if(TRUEFOLD_WITH_C)
  enable_language(C)
  if(TRUEFOLD_WITH_MPI AND MPI_CXX_FOUND)
    set(TRUEFOLD_C_HAS_MPI ON)
    set(truefold_mpi_libraries ${MPI_CXX_LIBRARIES})
    list(FILTER truefold_mpi_libraries EXCLUDE REGEX "/libmpi_?cxx\\.")
  endif()
endif()

set(truefold_module_dir ${PROJECT_BINARY_DIR}/fortran_modules)
set(truefold_installed_module_dir ${CMAKE_INSTALL_INCLUDEDIR}/truefold/fortran)
