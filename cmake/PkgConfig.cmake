# Installs truefold.pc, for Makefiles. It lists every library, since Kokkos has no such file.

# Appends to `flags` what a linker needs for these targets, files and names.
function(append_link_flags)
  foreach(item IN LISTS ARGN)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    if(item MATCHES "^OpenMP::")
      list(APPEND flags ${OpenMP_CXX_LIBRARIES})
    elseif(TARGET "${item}")
      get_target_property(type ${item} TYPE)
      if(NOT type STREQUAL "INTERFACE_LIBRARY")
        list(APPEND flags $<TARGET_LINKER_FILE:${item}>)
      endif()
      if(item STREQUAL "CUDA::cudart" OR type STREQUAL "SHARED_LIBRARY" AND item MATCHES "^Kokkos::")
        list(APPEND flags -Wl,-rpath,$<TARGET_LINKER_FILE_DIR:${item}>)
      endif()
      get_property(further TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
      append_link_flags(${further})
    elseif(item MATCHES "^[-/]")
      list(APPEND flags ${item})
    elseif(item MATCHES "^[A-Za-z0-9_+]+$")
      list(APPEND flags -l${item})
    endif()
  endforeach()
  set(flags ${flags} PARENT_SCOPE)
endfunction()

block()
  set(flags -ltruefold_c -ltruefold)
  set(includes [[-I${includedir}]])
  if(TRUEFOLD_WITH_FORTRAN)
    list(PREPEND flags -ltruefold_fortran)
    list(APPEND includes [[-I${includedir}/truefold/fortran]])
  endif()
  if(BUILD_SHARED_LIBS)
    list(APPEND flags [[-Wl,-rpath,${libdir}]])
  endif()
  append_link_flags(Kokkos::kokkoscore)
  get_property(headers TARGET Kokkos::kokkoscore PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  if("OPENMP" IN_LIST Kokkos_DEVICES)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    append_link_flags(OpenMP::OpenMP_CXX)
  endif()
  if(TRUEFOLD_BACKEND STREQUAL "CUDA")
    append_link_flags(CUDA::cudart)
    list(APPEND headers ${CUDAToolkit_INCLUDE_DIRS})
  endif()
  if(TRUEFOLD_C_HAS_MPI)
    append_link_flags(${truefold_mpi_libraries})
  endif()
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime EXCLUDE REGEX "^(c|gcc|gcc_s)$")
  append_link_flags(${CMAKE_DL_LIBS} ${runtime})

  list(TRANSFORM headers PREPEND -I)
  list(REMOVE_DUPLICATES flags)
  list(JOIN flags " " flags)
  string(JOIN " " includes ${includes} ${headers})
  file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH to_includes ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(written ${PROJECT_BINARY_DIR}/package/$<CONFIG>/truefold.pc)
  file(GENERATE OUTPUT ${written} CONTENT "prefix=\${pcfiledir}/${to_prefix}
libdir=\${pcfiledir}/..
includedir=\${prefix}/${to_includes}

Name: truefold
Description: ${PROJECT_DESCRIPTION}
Version: ${PROJECT_VERSION}
Cflags: ${includes}
Libs: -L\${libdir} ${flags}
")
  install(FILES ${written} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endblock()
