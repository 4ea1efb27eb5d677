# The tests of the Python package. A run in which all are skipped ends with 77.

if(NOT TRUEFOLD_WITH_PYTHON)
  add_skipped_test("The Python tests" "no Python package")
  return()
endif()

function(add_python_test title)
  add_test(NAME "Python: ${title}" COMMAND ${ARGN})
  set_tests_properties("Python: ${title}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS python
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
    ENVIRONMENT "PYTHONDONTWRITEBYTECODE=1;MPIEXEC=${MPIEXEC_EXECUTABLE}"
    ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
endfunction()

set(pytest ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider)
set(folder ${CMAKE_CURRENT_SOURCE_DIR}/python)
file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${file})
  if(NOT name STREQUAL "gpu")
    add_python_test("${name} - Host" ${pytest} ${file} -m "not gpu")
  endif()
  file(STRINGS ${file} on_gpu REGEX "\\(lib[,)]|mark\\.gpu")
  if(on_gpu)
    add_python_test("${name} - Gpu" ${pytest} ${file} -m gpu)
  endif()
endforeach()

if(NOT truefold_has_gpu)
  set(title "a wheel from a git URL runs the manual in a clean environment")
  add_python_test("${title}" ${folder}/install ${Python_EXECUTABLE})
  set_tests_properties("Python: ${title}" PROPERTIES LABELS "build;subproject" RUN_SERIAL TRUE)
endif()
