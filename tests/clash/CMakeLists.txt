# vde-clash as a user runs it.

add_test(NAME clash COMMAND clash)
set_tests_properties(clash PROPERTIES LABELS clash PASS_REGULAR_EXPRESSION "4 clashes, 8 contacts, 1 within clearance")

if(VDE_WITH_OCCT)
  vde_add_test_program(occt_shape clash occt_shape.cpp)
  target_link_libraries(test_occt_shape PRIVATE vde::occt)
  vde_add_program(write_models write_models.cpp)
  target_link_libraries(write_models PRIVATE vde::occt)
  foreach(program test_occt_shape write_models)
    target_compile_options(${program} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
  endforeach()
endif()

find_package(Python3 3.9 QUIET)
find_package(PNG QUIET)
if(NOT Python3_FOUND OR NOT PNG_FOUND OR NOT UNIX OR CMAKE_CROSSCOMPILING)
  message(STATUS "Most tests of vde-clash are left out: they need Python and libpng, and run only on Unix")
  return()
endif()

function(vde_add_script_test name)
  add_test(NAME clash_${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(clash_${name} PROPERTIES LABELS clash ENVIRONMENT "VDE_CLASH=$<TARGET_FILE:clash>;${ARGN}")
endfunction()

add_executable(count_red count_red.c)
vde_set_flags(count_red)
target_link_libraries(count_red PRIVATE PNG::PNG)
vde_add_script_test(outputs "VDE_COUNT_RED=$<TARGET_FILE:count_red>")
if(VDE_WITH_OCCT)
  vde_add_script_test(files "VDE_WRITE_MODELS=$<TARGET_FILE:write_models>")
endif()
