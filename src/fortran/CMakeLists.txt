include(Functions.cmake)

# Each Fortran compiler has its own descriptors. The rest of its headers would upset another C++
# compiler, so this one is taken alone.
cmake_path(GET CMAKE_Fortran_COMPILER PARENT_PATH compiler_dir)
find_file(TRUEFOLD_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h REQUIRED
  HINTS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES}
        ${compiler_dir}/../include
  PATH_SUFFIXES include flang NO_DEFAULT_PATH)
mark_as_advanced(TRUEFOLD_FORTRAN_BINDING_HEADER)
configure_file(${TRUEFOLD_FORTRAN_BINDING_HEADER} binding/ISO_Fortran_binding.h COPYONLY)

set(generated_module ${CMAKE_CURRENT_BINARY_DIR}/truefold.f90)
add_library(truefold_fortran descriptors.cpp truefold_detail.f90 ${generated_module})
truefold_library(truefold_fortran fortran)
set_target_properties(truefold_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${truefold_module_dir})
target_include_directories(truefold_fortran SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/binding)
target_include_directories(truefold_fortran PUBLIC
  $<BUILD_INTERFACE:${truefold_module_dir}> $<INSTALL_INTERFACE:${truefold_installed_module_dir}>)
target_link_libraries(truefold_fortran PUBLIC truefold_c)
target_compile_features(truefold_fortran PRIVATE cxx_std_20)
truefold_own_flags(truefold_fortran)
# These functions only pass their arguments on, so optimising them would only slow the build.
set_source_files_properties(${generated_module} PROPERTIES COMPILE_OPTIONS -O0)

if(TRUEFOLD_C_HAS_MPI)
  truefold_use_mpi(truefold_fortran)
endif()
