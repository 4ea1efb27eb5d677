# truefold_device_sources(<file>...) makes these files of the current directory able to call
# truefold on device memory, whichever way truefold and Kokkos were built. With a host-only Kokkos
# under BACKEND=CUDA, that means compiling them as CUDA.
set_property(GLOBAL PROPERTY TRUEFOLD_DEVICE_LANGUAGE ${TRUEFOLD_DEVICE_LANGUAGE})

macro(truefold_device_sources)
  get_property(truefold_language GLOBAL PROPERTY TRUEFOLD_DEVICE_LANGUAGE)
  if(NOT CMAKE_${truefold_language}_COMPILER_LOADED)
    enable_language(${truefold_language})
  endif()
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ${truefold_language})
  unset(truefold_language)
endmacro()
