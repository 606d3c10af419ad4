# CGAL is only measured against, and only if it is installed.
set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE TRUE)
find_package(CGAL QUIET)
if(CGAL_FOUND)
  target_link_libraries(bench_mesh PRIVATE CGAL::CGAL)
  target_compile_definitions(bench_mesh PRIVATE VDE_BENCH_CGAL)
endif()
