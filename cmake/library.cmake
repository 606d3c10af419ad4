# Builds the shared library with cargo, and offers it as vde::collision.

find_program(VDE_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT VDE_CARGO)
  message(FATAL_ERROR "vde-collision is built with Rust, but cargo was not found. See https://rustup.rs")
endif()

set(vde_output "${VDE_CARGO_TARGET_DIR}/release")
set(vde_file "${CMAKE_SHARED_LIBRARY_PREFIX}vde_collision${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(vde_byproducts "${vde_output}/${vde_file}")

add_library(vde::collision SHARED IMPORTED GLOBAL)
set_target_properties(vde::collision PROPERTIES
  IMPORTED_LOCATION "${vde_output}/${vde_file}"
  INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")

# The sonames are those that build.rs gives.
if(WIN32)
  set_target_properties(vde::collision PROPERTIES IMPORTED_IMPLIB "${vde_output}/${vde_file}.lib")
  list(APPEND vde_byproducts "${vde_output}/${vde_file}.lib")
elseif(APPLE)
  set_target_properties(vde::collision PROPERTIES IMPORTED_SONAME "@rpath/libvde_collision.1.dylib")
  set(vde_link COMMAND "${CMAKE_COMMAND}" -E create_symlink "${vde_file}" "${vde_output}/libvde_collision.1.dylib")
else()
  set_target_properties(vde::collision PROPERTIES IMPORTED_SONAME "${vde_file}.1")
  set(vde_link COMMAND "${CMAKE_COMMAND}" -E create_symlink "${vde_file}" "${vde_output}/${vde_file}.1")
endif()

# This runs on every build, since only cargo knows what is out of date. The library is always optimised.
add_custom_target(vde_collision_cargo ALL
  COMMAND "${VDE_CARGO}" build --release --locked --target-dir "${VDE_CARGO_TARGET_DIR}"
  ${vde_link}
  BYPRODUCTS ${vde_byproducts}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Building vde-collision with cargo"
  USES_TERMINAL VERBATIM)
add_dependencies(vde::collision vde_collision_cargo)
