# truefold_detail_check_compiler(<severity>) reports g++ beside a Kokkos with HIP or SYCL. CMake takes
# it by default, and it knows none of that Kokkos's flags.
function(truefold_detail_check_compiler severity)
  if(Kokkos_DEVICES MATCHES "HIP|SYCL" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
     AND NOT Kokkos_COMPILE_LANGUAGE STREQUAL "HIP")
    message(${severity}
      "truefold: this Kokkos has ${CMAKE_MATCH_0}, which g++ cannot compile. Configure a new build folder "
      "with CXX=${Kokkos_CXX_COMPILER}")
  endif()
endfunction()
