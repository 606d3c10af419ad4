# The page of --html. It is left out unless npm has installed the packages of page/package-lock.json.

set(page "${CMAKE_CURRENT_LIST_DIR}")
find_program(VDE_NODE NAMES node nodejs)
find_package(ZLIB QUIET)
if(NOT VDE_NODE OR NOT ZLIB_FOUND OR NOT EXISTS "${page}/node_modules/three/package.json")
  message(STATUS "vde-clash --html is left out: it needs Node.js, zlib, and 'npm ci --prefix tools/clash/page'")
  return()
endif()

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS "${page}/src/*")
set(page_template "${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp")
add_custom_command(OUTPUT "${page_template}"
  COMMAND "${VDE_NODE}" "${page}/bundle.js" "${page_template}"
  DEPENDS ${page_sources} "${page}/bundle.js" "${page}/package-lock.json"
  COMMENT "Bundling the page of vde-clash"
  VERBATIM)
vde_add_clash_sources(page 0 "${page_template}")
target_link_libraries(clash_report PRIVATE ZLIB::ZLIB)
target_compile_definitions(clash_report PRIVATE CLASH_HAS_PAGE)
