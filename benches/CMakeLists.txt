# Each source is one program, bench_NAME. A file NAME.cmake beside it adds what that program alone needs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  vde_add_program(bench_${name} ${source})
  include("${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake" OPTIONAL)
endforeach()

add_subdirectory(compare EXCLUDE_FROM_ALL)
