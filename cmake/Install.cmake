include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/truefold)
install(TARGETS truefold EXPORT truefoldTargets)
install(DIRECTORY include/truefold TYPE INCLUDE)
install(DIRECTORY backends DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/truefold
  FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh")
install(FILES ${PROJECT_BINARY_DIR}/include/truefold/config.hpp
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
  cmake/DeviceSources.cmake cmake/MpiComponent.cmake
  DESTINATION ${package_dir})
