cmake_minimum_required(VERSION 3.20)
project(vde_collision LANGUAGES C CXX)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" vde_is_top_level)
option(VDE_BUILD_TESTS "Build the C and C++ tests" ${vde_is_top_level})
option(VDE_BUILD_EXAMPLES "Build the example host" ${vde_is_top_level})
option(VDE_EXAMPLE_STEP "Let the example host read STEP files, with Open CASCADE" OFF)
set(VDE_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds the library")

include(cmake/library.cmake)

# For our own programs alone, so that a host's flags stay its own.
function(vde_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE vde::collision)
  set_target_properties(${name} PROPERTIES C_STANDARD 99 CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  target_compile_options(${name} PRIVATE "$<IF:$<BOOL:${MSVC}>,/W4,-Wall;-Wextra;-Wpedantic;-Wshadow;-Werror>")
endfunction()

if(VDE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests-c)
endif()
if(VDE_BUILD_EXAMPLES)
  add_subdirectory(examples/clash)
endif()
