# The adapter for Open CASCADE. A build from source and an installed package both define its targets with this file.

# Defines vde::occt and vde::occt_static, which are the library with Open CASCADE's modelling, XCAF, STEP and IGES
# toolkits. If that cannot be done, the variable `problem` says why. Any further argument is GLOBAL.
#
# The search is by hand, because Debian's OpenCASCADEConfig.cmake also needs the packages of the viewer and the test
# harness. It starts from the copy that the host has found, if any.
function(_vde_collision_import_occt problem)
  set(${problem} "" PARENT_SCOPE)
  if(TARGET vde::occt)
    return()
  endif()
  set(advice "The adapter needs Open CASCADE 7.6 to 8.0: install it, or add its folder to CMAKE_PREFIX_PATH.")
  find_path(VDE_OCCT_INCLUDE_DIR NAMES Standard_Version.hxx NO_DEFAULT_PATH PATHS ${OpenCASCADE_INCLUDE_DIR})
  find_path(VDE_OCCT_INCLUDE_DIR NAMES Standard_Version.hxx PATH_SUFFIXES opencascade inc)
  if(NOT VDE_OCCT_INCLUDE_DIR)
    set(${problem} "Standard_Version.hxx was not found. ${advice}" PARENT_SCOPE)
    return()
  endif()
  file(STRINGS "${VDE_OCCT_INCLUDE_DIR}/Standard_Version.hxx" version REGEX "define +OCC_VERSION_COMPLETE")
  string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${version}")
  if(version VERSION_LESS 7.6)
    set(${problem} "${VDE_OCCT_INCLUDE_DIR} is of version ${version}. ${advice}" PARENT_SCOPE)
    return()
  endif()

  set(toolkits TKernel TKMath TKG2d TKG3d TKGeomBase TKGeomAlgo TKBRep TKTopAlgo TKPrim TKBO TKShHealing TKMesh TKCDF
    TKLCAF TKCAF TKXCAF TKXSBase)
  if(version VERSION_LESS 7.8)
    list(APPEND toolkits TKSTEPBase TKSTEPAttr TKSTEP TKXDESTEP TKIGES TKXDEIGES TKSTL)
  else()
    list(APPEND toolkits TKDESTEP TKDEIGES TKDESTL)
  endif()
  set(libraries "")
  foreach(toolkit ${toolkits})
    # First beside the headers, so that two installed versions are not mixed.
    find_library(VDE_OCCT_${toolkit} ${toolkit} NO_DEFAULT_PATH
      PATHS ${OpenCASCADE_LIBRARY_DIR} "${VDE_OCCT_INCLUDE_DIR}/../../lib")
    find_library(VDE_OCCT_${toolkit} ${toolkit})
    mark_as_advanced(VDE_OCCT_${toolkit})
    if(NOT VDE_OCCT_${toolkit})
      set(${problem} "The library ${toolkit} was not found. ${advice}" PARENT_SCOPE)
      return()
    endif()
    list(APPEND libraries "${VDE_OCCT_${toolkit}}")
  endforeach()

  foreach(suffix "" _static)
    add_library(vde::occt${suffix} INTERFACE IMPORTED ${ARGN})
    set_target_properties(vde::occt${suffix} PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${VDE_OCCT_INCLUDE_DIR}"
      INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${VDE_OCCT_INCLUDE_DIR}"
      INTERFACE_VDE_OCCT_VERSION ${version}
      INTERFACE_COMPILE_FEATURES cxx_std_17
      INTERFACE_LINK_LIBRARIES "vde::collision${suffix};${libraries}")
  endforeach()
endfunction()
