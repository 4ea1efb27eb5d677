# Cuts the code out of the manual. A block's name follows its language, as in "```cpp first_call",
# and it becomes manual/<name>.inc. Some test must include it, and check what it does.
# python/test_manual.py runs all the pycon blocks.

set(pieces ${CMAKE_CURRENT_BINARY_DIR}/manual)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

file(GLOB users manual/* consumers/*)
set(uses "")
foreach(user IN LISTS users)
  file(READ ${user} text)
  string(APPEND uses "${text}")
endforeach()

foreach(page IN LISTS pages)
  file(READ ${page} rest)
  while(rest MATCHES "```([a-z]*) ?([a-z_]*)\n([^`]*)```(.*)")
    set(language "${CMAKE_MATCH_1}")
    set(name "${CMAKE_MATCH_2}")
    set(code "${CMAKE_MATCH_3}")
    set(rest "${CMAKE_MATCH_4}")
    if(name)
      file(CONFIGURE OUTPUT ${pieces}/${name}.inc CONTENT "@code@" @ONLY)
    endif()
    if(NOT language MATCHES "^(sh|text|pycon|)$" AND (NOT name OR NOT uses MATCHES "[^a-z_]${name}[^a-z_]"))
      message(FATAL_ERROR "No test runs the ${language} block '${name}' of ${page}")
    endif()
  endwhile()
endforeach()

target_include_directories(truefold_tests SYSTEM PRIVATE ${pieces})

if(TARGET truefold_mpi_tests)
  target_include_directories(truefold_mpi_tests SYSTEM PRIVATE ${pieces})
endif()
