# Each program is one test, labelled with its subject: mesh.c and cpp_mesh.cpp both have the label mesh.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c *.cpp)
list(REMOVE_ITEM sources unload.c)
if(NOT CMAKE_SYSTEM_NAME MATCHES "Linux|Windows")
  list(REMOVE_ITEM sources guest.c)
endif()
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "^cpp_" "" label ${name})
  vde_add_test_program(${name} ${label} ${source})
endforeach()

add_test(NAME mesh_on_baseline_simd COMMAND test_mesh)
set_tests_properties(mesh_on_baseline_simd PROPERTIES LABELS mesh ENVIRONMENT VDE_SIMD=baseline)

# An emulator keeps a limit on memory to itself.
if(CMAKE_CROSSCOMPILING_EMULATOR AND TARGET test_guest)
  target_compile_definitions(test_guest PRIVATE EMULATED)
endif()

# This one loads the library by hand, so it must not be linked to it.
find_package(Threads REQUIRED)
add_executable(test_unload unload.c)
vde_set_flags(test_unload)
target_include_directories(test_unload PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(test_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(test_unload vde_collision_cargo)
add_test(NAME unload COMMAND test_unload $<TARGET_FILE:vde::collision>)
set_tests_properties(unload PROPERTIES LABELS guest)
