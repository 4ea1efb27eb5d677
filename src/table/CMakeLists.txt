# The table is object libraries, so that a target compiles and links only the pages that it names.

function(truefold_table_library target)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${target} PRIVATE truefold)
  truefold_own_flags(${target} KOKKOS)
endfunction()

truefold_table_library(truefold_table call.cpp supplies.cpp)
truefold_kokkos_sources(call.cpp)
set(sides host)
if(truefold_has_gpu)
  target_sources(truefold_table PRIVATE device.cpp)
  truefold_device_sources(call.cpp device.cpp)
  list(APPEND sides device)
endif()

set(c_types f32 f64 i32 i64 u8)
set(plain_types ${c_types} boolean i8 i16 u16 u32 u64 f16 bf16)
set(masked_types ${c_types})
set(weighted_types f32 f64)
set(masked_weighted_types f32 f64)
set(without_nan_types f32 f64)

foreach(side IN LISTS sides)
  foreach(form plain masked weighted masked_weighted without_nan)
    foreach(type IN LISTS ${form}_types)
      string(COMPARE EQUAL ${side} device on_device)
      set(page ${CMAKE_CURRENT_BINARY_DIR}/instances/page_${side}_${form}_${type}.cpp)
      file(CONFIGURE OUTPUT ${page} CONTENT "#define TRUEFOLD_PAGE_ON_DEVICE ${on_device}
#define TRUEFOLD_PAGE_FORM ${form}
#define TRUEFOLD_PAGE_TYPE ${type}
#include \"${CMAKE_CURRENT_SOURCE_DIR}/page.cpp\" // NOLINT\n")
      truefold_kokkos_sources(${page})
      if(on_device)
        truefold_device_sources(${page})
      endif()
      truefold_table_library(truefold_page_${side}_${form}_${type} ${page})
    endforeach()
  endforeach()
endforeach()

# truefold_table_pages(<result> <form> <type>...) appends those pages' objects to a list.
function(truefold_table_pages result form)
  foreach(type IN LISTS ARGN)
    foreach(page truefold_page_host_${form}_${type} truefold_page_device_${form}_${type})
      if(TARGET ${page})
        list(APPEND ${result} $<TARGET_OBJECTS:${page}>)
      endif()
    endforeach()
  endforeach()
  set(${result} ${${result}} PARENT_SCOPE)
endfunction()
