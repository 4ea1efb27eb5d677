# Helpers for truefold's own targets. Nothing here reaches a user's.

# truefold_own_flags(<target> [KOKKOS]) sets the warnings. KOKKOS says that the target links Kokkos,
# which may hand its C++ files to nvcc.
function(truefold_own_flags target)
  set(host -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
    # GCC 12 raises this falsely for std::string's operator+.
    list(APPEND host -Wno-restrict)
  endif()
  # Compression makes the device code about five times smaller.
  set(nvcc -Xfatbin=-compress-all)
  if(TRUEFOLD_WARNINGS_AS_ERRORS)
    list(APPEND host -Werror)
    list(APPEND nvcc -Werror=all-warnings)
  endif()
  list(JOIN host "," joined)
  set(others -Wall -Wextra $<$<BOOL:${TRUEFOLD_WARNINGS_AS_ERRORS}>:-Werror>)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C>:${others};-Wpedantic>" "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${others};-std=f2018>")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${nvcc};-Xcompiler=${joined}>")
  if("KOKKOS" IN_LIST ARGN AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
    # Kokkos's wrapper round nvcc does not know that flag, and nvcc's generated code has warnings.
    list(REMOVE_ITEM nvcc -Xfatbin=-compress-all)
    list(REMOVE_ITEM host -Werror)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${nvcc};${host}>")
  else()
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host}>")
  endif()
endfunction()

# Files that include Kokkos but launch nothing. Only a Kokkos that names its own language cares.
function(truefold_kokkos_sources)
  if(Kokkos_COMPILE_LANGUAGE)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  endif()
endfunction()

# truefold_library(<target> <name>) makes a library that users link as truefold::<name>.
function(truefold_library target name)
  add_library(truefold::${name} ALIAS ${target})
  if(PROJECT_IS_TOP_LEVEL)
    add_dependencies(libraries ${target})
  endif()
  # Templates in the headers call into the library, so a program needs the release that built it.
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION} CUDA_RUNTIME_LIBRARY Shared
    INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
endfunction()

# By the paths of MPI's files, so that a program which does not use MPI need not find it.
function(truefold_use_mpi target)
  target_include_directories(${target} SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
  target_link_libraries(${target} PRIVATE ${truefold_mpi_libraries})
endfunction()

# truefold_instances(<result> <source> <macro> <value>... [DEFINE <definition>]) lists one small file
# for each value, which compiles <source> with <macro> set to it. So the slowest files build in
# parallel.
function(truefold_instances result source macro)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" DEFINE "")
  cmake_path(GET source STEM stem)
  set(common "")
  if(arg_DEFINE)
    set(common "#define ${arg_DEFINE}\n")
  endif()
  set(files "")
  foreach(value IN LISTS arg_UNPARSED_ARGUMENTS)
    string(JOIN _ name ${stem} ${arg_DEFINE} ${value})
    string(MAKE_C_IDENTIFIER "${name}" name)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/instances/${name}.cpp)
    file(CONFIGURE OUTPUT ${file} CONTENT
      "${common}#define ${macro} ${value}\n#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\" // NOLINT\n")
    list(APPEND files ${file})
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()
