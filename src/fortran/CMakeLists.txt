include(Functions.cmake)

# Each Fortran compiler has its own descriptors. The rest of its headers would upset another C++
# compiler, so this one is taken alone.
set(places ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES})
set(suffixes include)
if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  # These link through GCC's folders, where gfortran's header may lie.
  list(FILTER places EXCLUDE REGEX "/gcc/")
  file(REAL_PATH ${CMAKE_Fortran_COMPILER} compiler)
  cmake_path(GET compiler PARENT_PATH compiler_dir)
  list(PREPEND places ${compiler_dir}/../include)
  list(APPEND suffixes flang ../include/flang)
endif()
find_file(TRUEFOLD_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h REQUIRED
  HINTS ${places} PATH_SUFFIXES ${suffixes} NO_DEFAULT_PATH)
mark_as_advanced(TRUEFOLD_FORTRAN_BINDING_HEADER)
file(READ ${TRUEFOLD_FORTRAN_BINDING_HEADER} header)
# flang 22 gives a specialisation a linkage, which C++20 forbids and g++ 16 refuses.
string(REPLACE "extern \"C++\" template <>" "template <>" header "${header}")
file(CONFIGURE OUTPUT binding/ISO_Fortran_binding.h CONTENT "@header@" @ONLY)

set(generated_module ${CMAKE_CURRENT_BINARY_DIR}/truefold.f90)
add_library(truefold_fortran descriptors.cpp over_time.cpp reduce.cpp truefold_detail.f90 truefold_over_time.f90
  ${generated_module})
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
