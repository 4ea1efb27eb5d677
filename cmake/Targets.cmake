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

# truefold_instances(<result> <source> <macro> <value>...) lists one small file for each value, which
# compiles <source> with <macro> set to it. So the slowest files build in parallel.
function(truefold_instances result source macro)
  cmake_path(GET source STEM stem)
  set(files "")
  foreach(value IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${stem}_${value}" name)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/instances/${name}.cpp)
    file(CONFIGURE OUTPUT ${file} CONTENT
      "#define ${macro} ${value}\n#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\" // NOLINT\n")
    list(APPEND files ${file})
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()
