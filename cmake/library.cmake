# Builds the libraries with cargo, puts them in vde_output, and offers them as vde::collision and vde::collision_static.

include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")

set(vde_build --package vde-collision --locked --profile ${VDE_CARGO_PROFILE} --target-dir "${VDE_CARGO_TARGET_DIR}")
# The library catches its panics. This outranks a host's cargo configuration and environment.
list(APPEND vde_build --config "profile.${VDE_CARGO_PROFILE}.panic='unwind'")
set(vde_cargo_output "${VDE_CARGO_TARGET_DIR}")
# Make names a job server in MAKEFLAGS that it does not pass on, and cargo would warn of that.
set(vde_environment --unset=MAKEFLAGS --unset=MFLAGS "RUSTC=${VDE_RUSTC}")
if(VDE_CARGO_TARGET)
  list(APPEND vde_build --target ${vde_triple})
  string(APPEND vde_cargo_output /${vde_triple})
endif()
string(REGEX REPLACE "^dev$" debug vde_profile_folder ${VDE_CARGO_PROFILE})
string(APPEND vde_cargo_output /${vde_profile_folder})

# Rust links with the platform's C compiler, except for MSVC, whose linker it finds by itself.
if(CMAKE_CROSSCOMPILING AND NOT vde_triple MATCHES "msvc")
  set(vde_compilers ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
  list(GET vde_compilers 0 vde_linker)
  list(APPEND vde_build --config "target.${vde_triple}.linker='${vde_linker}'")
endif()

# That compiler needs the options that tell it the platform. Passed in this way, they add to any RUSTFLAGS.
set(vde_link_options "")
if(NOT vde_triple MATCHES "msvc")
  set(vde_sysroots ${CMAKE_SYSROOT_LINK} ${CMAKE_SYSROOT})
  if(vde_sysroots)
    list(GET vde_sysroots 0 vde_sysroot)
    list(APPEND vde_link_options "-Clink-arg=--sysroot=${vde_sysroot}")
  endif()
  set(vde_clang_targets ${CMAKE_C_COMPILER_TARGET} ${CMAKE_CXX_COMPILER_TARGET})
  if(CMAKE_CROSSCOMPILING AND vde_clang_targets AND "${CMAKE_C_COMPILER_ID}${CMAKE_CXX_COMPILER_ID}" MATCHES "Clang")
    list(GET vde_clang_targets 0 vde_clang_target)
    list(APPEND vde_link_options "-Clink-arg=--target=${vde_clang_target}")
  endif()
endif()
if(vde_link_options)
  set(vde_build rustc --lib ${vde_build} -- ${vde_link_options})
else()
  list(PREPEND vde_build build)
endif()

# Cargo's files stay as it wrote them. Hosts link and install those in vde_output.
set(vde_output "${PROJECT_BINARY_DIR}/lib")
set(vde_byproducts ${vde_shared_file} ${vde_static_file} ${vde_import_file})
set(vde_staging_commands COMMAND "${CMAKE_COMMAND}" -E make_directory "${vde_output}")
foreach(vde_file ${vde_byproducts})
  if(vde_file STREQUAL vde_static_file AND vde_is_elf)
    list(APPEND vde_staging_commands COMMAND "${CMAKE_COMMAND}"
      "-DINPUT=${vde_cargo_output}/${vde_file}" "-DOUTPUT=${vde_output}/${vde_file}"
      "-DLD=${CMAKE_LINKER}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DAR=${CMAKE_AR}"
      -P "${CMAKE_CURRENT_LIST_DIR}/localize_symbols.cmake")
  else()
    list(APPEND vde_staging_commands COMMAND "${CMAKE_COMMAND}" -E copy_if_different
      "${vde_cargo_output}/${vde_file}" "${vde_output}/${vde_file}")
  endif()
endforeach()
if(vde_soname)
  list(APPEND vde_staging_commands
    COMMAND "${CMAKE_COMMAND}" -E create_symlink ${vde_shared_file} "${vde_output}/${vde_loaded_file}")
endif()
list(TRANSFORM vde_byproducts PREPEND "${vde_output}/")

# This runs on every build, since only cargo knows what is out of date. Every configuration gets the same library.
add_custom_target(vde_collision_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${vde_environment} "${VDE_CARGO}" ${vde_build}
  ${vde_staging_commands}
  BYPRODUCTS ${vde_byproducts}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Building vde-collision with cargo"
  USES_TERMINAL VERBATIM)

_vde_collision_import("${PROJECT_SOURCE_DIR}/include" "${vde_output}/${vde_shared_file}" "${vde_soname}"
  "${vde_output}/${vde_import_file}" "${vde_output}/${vde_static_file}" "${vde_system_libraries}" GLOBAL)
add_dependencies(vde::collision vde_collision_cargo)
add_dependencies(vde::collision_static vde_collision_cargo)
