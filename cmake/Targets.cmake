# Helpers for truefold's own targets. Nothing here reaches a user's.

function(truefold_own_flags target)
  set(host -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  # Compression makes the device code about five times smaller.
  set(nvcc -Xfatbin=-compress-all)
  if(TRUEFOLD_WARNINGS_AS_ERRORS)
    list(APPEND host -Werror)
    list(APPEND nvcc -Werror=all-warnings)
  endif()
  list(JOIN host "," joined)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${nvcc};-Xcompiler=${joined}>")
  if(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
    # Kokkos's wrapper round nvcc knows only these spellings.
    list(TRANSFORM nvcc REPLACE "^(-[A-Za-z]+)=" "SHELL:\\1 ")
    list(REMOVE_ITEM host -Werror)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${nvcc};${host}>")
  else()
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host}>")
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
