# Builds the libraries with cargo, into vde_output, and offers them as vde::collision and vde::collision_static.

include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")

set(vde_build build --locked --profile ${VDE_CARGO_PROFILE} --target-dir "${VDE_CARGO_TARGET_DIR}")
set(vde_output "${VDE_CARGO_TARGET_DIR}")
# Make names a job server in MAKEFLAGS that it does not pass on, and cargo would warn of that.
set(vde_environment --unset=MAKEFLAGS --unset=MFLAGS "RUSTC=${VDE_RUSTC}")
if(VDE_CARGO_TARGET)
  list(APPEND vde_build --target ${vde_triple})
  string(APPEND vde_output /${vde_triple})
endif()
string(REGEX REPLACE "^dev$" debug vde_profile_folder ${VDE_CARGO_PROFILE})
string(APPEND vde_output /${vde_profile_folder})

# Rust links with the platform's C compiler, except for MSVC, whose linker it finds by itself.
if(CMAKE_CROSSCOMPILING AND NOT vde_triple MATCHES "msvc")
  set(vde_compilers ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
  list(GET vde_compilers 0 vde_linker)
  list(APPEND vde_build --config "target.${vde_triple}.linker='${vde_linker}'")
endif()

set(vde_byproducts ${vde_shared_file} ${vde_static_file} ${vde_import_file})
list(TRANSFORM vde_byproducts PREPEND "${vde_output}/")
set(vde_link "")
if(vde_soname)
  set(vde_link COMMAND "${CMAKE_COMMAND}" -E create_symlink ${vde_shared_file} "${vde_output}/${vde_loaded_file}")
endif()

# This runs on every build, since only cargo knows what is out of date. Every configuration gets the same library.
add_custom_target(vde_collision_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${vde_environment} "${VDE_CARGO}" ${vde_build}
  ${vde_link}
  BYPRODUCTS ${vde_byproducts}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Building vde-collision with cargo"
  USES_TERMINAL VERBATIM)

_vde_collision_import("${PROJECT_SOURCE_DIR}/include" "${vde_output}/${vde_shared_file}" "${vde_soname}"
  "${vde_output}/${vde_import_file}" "${vde_output}/${vde_static_file}" "${vde_system_libraries}" GLOBAL)
add_dependencies(vde::collision vde_collision_cargo)
add_dependencies(vde::collision_static vde_collision_cargo)
