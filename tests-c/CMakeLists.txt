find_package(Threads REQUIRED)

# Each program is one test, labelled with its subject: mesh.c and cpp_mesh.cpp both have the label mesh.
function(vde_add_test source)
  get_filename_component(name ${source} NAME_WE)
  vde_add_program(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE $<$<BOOL:${UNIX}>:m> Threads::Threads)
  # An imported target's headers count as system headers, whose warnings are hidden.
  set_target_properties(test_${name} PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
  add_test(NAME ${name} COMMAND test_${name})
  string(REGEX REPLACE "^cpp_" "" label ${name})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 120)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c *.cpp)
list(REMOVE_ITEM sources guest.c unload.c)
foreach(source ${sources})
  vde_add_test(${source})
endforeach()

add_test(NAME mesh_on_baseline_simd COMMAND test_mesh)
set_tests_properties(mesh_on_baseline_simd PROPERTIES LABELS mesh ENVIRONMENT VDE_SIMD=baseline)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  vde_add_test(guest.c)

  # This one loads the library by hand, so it must not be linked to it.
  add_executable(test_unload unload.c)
  target_include_directories(test_unload PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_compile_options(test_unload PRIVATE -Wall -Wextra -Werror)
  target_link_libraries(test_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(test_unload vde_collision_cargo)
  add_test(NAME unload COMMAND test_unload $<TARGET_FILE:vde::collision>)
  set_tests_properties(unload PROPERTIES LABELS guest)
endif()
