execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# truefold::c has the other pages.
truefold_table_pages(pages plain boolean i8 i16 u16 u32 u64 f16 bf16)
truefold_table_pages(pages without_nan f32 f64)

nanobind_add_module(truefold_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN truefold
  accumulator.cpp arrays.cpp module.cpp reduce.cpp turn.cpp ${pages})
set(package ${PROJECT_BINARY_DIR}/python/truefold)
set_target_properties(truefold_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY $<1:${package}>
  INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(truefold_python PRIVATE truefold_c)
truefold_own_flags(truefold_python)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Another module of the process may have a Kokkos or a truefold of its own.
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__core; local: *; };\n")
  target_link_options(truefold_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
endif()
if(TRUEFOLD_C_HAS_MPI)
  truefold_use_mpi(truefold_python)
endif()

if(SKBUILD)
  install(TARGETS truefold_python LIBRARY DESTINATION truefold COMPONENT python)
else()
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/truefold truefold/*.py truefold/*.pyi)
  foreach(source IN LISTS sources ITEMS py.typed)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/truefold/${source} ${package}/${source} SYMBOLIC)
  endforeach()
endif()
