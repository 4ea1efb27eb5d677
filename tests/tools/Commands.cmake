# Tests of whole programs and of the build.

function(add_command_test name title)
  add_test(NAME "${title}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tools/commands_test.sh ${name} ${PROJECT_BINARY_DIR}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
  set_tests_properties("${title}" PROPERTIES SKIP_RETURN_CODE 4 LABELS "${ARGN}"
    ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
endfunction()

add_command_test(impossible_backend "An impossible backend stops the configure step with the reason" build)
add_command_test(installed_package "The examples build against the installed package, given only its prefix" build)
add_command_test(thread_counts "Exact sums have the same bits on 1 to 16 threads" large)
if(TARGET truefold_bench)
  add_command_test(bench_input "The benchmark reduces and saves a user's array")
  add_command_test(bench_shapes "The benchmark times a user's shapes and random ones")
  add_command_test(bench_stopped "A benchmark that is stopped keeps its rows so far" large)
  add_command_test(bench_refusals "The benchmark refuses bad arguments with the cause")
  add_command_test(bench_csv "The benchmark's CSV has every listed shape, with right results" large)
else()
  add_skipped_test("The benchmark's tests" "no benchmark, which needs CLI11")
endif()
add_command_test(python_tools "The Python tools add a peer to a CSV, and draw it")
if(TRUEFOLD_BUILD_EXAMPLES)
  add_command_test(examples "The examples print their sums")
  add_command_test(ocean_example "The ocean example matches NumPy")
  add_command_test(poisson_example "The Poisson example has one residual history on 1 to 8 ranks" mpi)
  if(TRUEFOLD_BACKEND STREQUAL "CUDA")
    add_command_test(pointer_example "The example on device pointers prints its sums")
  endif()
endif()

add_command_test(layers "Every include goes down the layers")

add_library(misuse OBJECT EXCLUDE_FROM_ALL interfaces/misuse.cpp)
target_link_libraries(misuse PRIVATE truefold::truefold)
target_compile_options(misuse PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang,IntelLLVM>:-ferror-limit=0>)
set_target_properties(misuse PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_command_test(misuse "Each misuse gives one error, which names the cause")
set_tests_properties("Each misuse gives one error, which names the cause" PROPERTIES RESOURCE_LOCK build_tree)
