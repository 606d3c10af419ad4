# The targets that a host links. A build from source and an installed package both define them with this file.

# Defines vde::collision, vde::collision_static and vde::engine_types. Any further argument is GLOBAL.
function(_vde_collision_import include_folder shared soname import_library static system_libraries)
  add_library(vde::collision SHARED IMPORTED ${ARGN})
  set_target_properties(vde::collision PROPERTIES
    IMPORTED_LOCATION "${shared}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_folder}")
  if(soname)
    set_target_properties(vde::collision PROPERTIES IMPORTED_SONAME "${soname}")
  else()
    set_target_properties(vde::collision PROPERTIES IMPORTED_IMPLIB "${import_library}")
  endif()

  add_library(vde::collision_static STATIC IMPORTED ${ARGN})
  set_target_properties(vde::collision_static PROPERTIES
    IMPORTED_LOCATION "${static}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_folder}"
    INTERFACE_COMPILE_DEFINITIONS VDE_STATIC
    INTERFACE_LINK_LIBRARIES "${system_libraries}")

  # Linked beside either library, this makes the C++ headers use ViewDesignEngine's own types.
  add_library(vde::engine_types INTERFACE IMPORTED ${ARGN})
  set_target_properties(vde::engine_types PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS VDE_ENGINE_TYPES
    INTERFACE_INCLUDE_DIRECTORIES "${include_folder}")
endfunction()

# Windows looks for a DLL beside the program, so this puts it there. Elsewhere it does nothing.
function(vde_collision_copy_dll program)
    if(WIN32)
    # A new DLL may leave its import library as it was, and the program would then keep the old copy.
    set_property(TARGET ${program} APPEND PROPERTY LINK_DEPENDS "$<TARGET_FILE:vde::collision>")
    add_custom_command(TARGET ${program} POST_BUILD VERBATIM
      COMMAND "${CMAKE_COMMAND}" -E copy_if_different "$<TARGET_FILE:vde::collision>" "$<TARGET_FILE_DIR:${program}>")
  endif()
endfunction()
