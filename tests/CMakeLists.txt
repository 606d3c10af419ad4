# The tests of what is shipped, beside the C and C++ tests in tests-c/.

if(CMAKE_OBJDUMP AND NOT APPLE)
  add_test(NAME exports COMMAND "${CMAKE_COMMAND}"
    "-DOBJDUMP=${CMAKE_OBJDUMP}" "-DHEADER=${PROJECT_SOURCE_DIR}/include/vde/collision.h"
    "-DSHARED=$<TARGET_FILE:vde::collision>" "-DSONAME=${vde_soname}"
    "-DSTATIC=$<$<BOOL:${vde_is_elf}>:$<TARGET_FILE:vde::collision_static>>" "-DNM=${CMAKE_NM}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake")
  set_tests_properties(exports PROPERTIES LABELS abi)
endif()

add_subdirectory(cpp)
include(samples.cmake)

if(VDE_BUILD_EXAMPLES)
  add_subdirectory(clash)
endif()
