include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/truefold)
set(libraries truefold)
if(TRUEFOLD_WITH_C)
  list(APPEND libraries truefold_c)
  install(FILES include/truefold/truefold.h include/truefold/truefold_mpi.h
    ${PROJECT_BINARY_DIR}/include/truefold/c_config.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/truefold)
  include(${CMAKE_CURRENT_LIST_DIR}/PkgConfig.cmake)
endif()
if(TRUEFOLD_WITH_FORTRAN)
  list(APPEND libraries truefold_fortran)
  install(DIRECTORY ${truefold_module_dir}/ DESTINATION ${truefold_installed_module_dir})
endif()
install(TARGETS ${libraries} EXPORT truefoldTargets)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY include/truefold TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp")
install(DIRECTORY backends DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/truefold
  FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh")
install(FILES ${PROJECT_BINARY_DIR}/include/truefold/config.hpp ${PROJECT_BINARY_DIR}/include/truefold/version.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/truefold)
install(EXPORT truefoldTargets NAMESPACE truefold:: DESTINATION ${package_dir})

configure_package_config_file(cmake/truefoldConfig.cmake.in
  ${PROJECT_BINARY_DIR}/package/truefoldConfig.cmake INSTALL_DESTINATION ${package_dir})
# A program written against one release works with every later one.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/truefoldConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/package/truefoldConfig.cmake
  ${PROJECT_BINARY_DIR}/package/truefoldConfigVersion.cmake
  cmake/DeviceSources.cmake cmake/KokkosCompiler.cmake cmake/MpiComponent.cmake
  DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME truefold-${PROJECT_VERSION}-${TRUEFOLD_BACKEND}-${CMAKE_SYSTEM_NAME})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  # git archive makes the source's.
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
