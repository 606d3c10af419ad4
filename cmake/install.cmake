# The installed package and its archive. Each file finds the others relative to itself, so the package may be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(vde_staging "${PROJECT_BINARY_DIR}/package")
set(vde_config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/vde_collision")
# Not CMAKE_INSTALL_DOCDIR, which in a host's build is the host's own.
set(vde_manual_folder "${CMAKE_INSTALL_DATAROOTDIR}/doc/vde_collision")

if(vde_import_file)
  set(vde_runtime_folder "${CMAKE_INSTALL_BINDIR}")
  install(FILES "${vde_output}/${vde_import_file}" TYPE LIB)
else()
  set(vde_runtime_folder "${CMAKE_INSTALL_LIBDIR}")
  file(MAKE_DIRECTORY "${vde_staging}")
  file(CREATE_LINK ${vde_loaded_file} "${vde_staging}/${vde_shared_file}" SYMBOLIC)
  install(FILES "${vde_staging}/${vde_shared_file}" TYPE LIB)
endif()
install(PROGRAMS "${vde_output}/${vde_shared_file}" DESTINATION "${vde_runtime_folder}" RENAME ${vde_loaded_file})
install(FILES "${vde_output}/${vde_static_file}" TYPE LIB)
install(DIRECTORY include/vde TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT DESTINATION "${vde_manual_folder}")
install(DIRECTORY docs DESTINATION "${vde_manual_folder}")

configure_package_config_file(cmake/config.cmake.in "${vde_staging}/vde_collision-config.cmake"
  INSTALL_DESTINATION "${vde_config_folder}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR vde_runtime_folder)
# Releases only ever add to the ABI.
write_basic_package_version_file("${vde_staging}/vde_collision-config-version.cmake"
  VERSION ${vde_version} COMPATIBILITY AnyNewerVersion)
install(FILES "${vde_staging}/vde_collision-config.cmake" "${vde_staging}/vde_collision-config-version.cmake"
  cmake/targets.cmake cmake/occt.cmake DESTINATION "${vde_config_folder}")

function(vde_install_pkg_config name libraries flags)
  file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
  string(REGEX REPLACE "/$" "" to_prefix "${to_prefix}")
  file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cmake/pkg-config.pc.in "${vde_staging}/${name}.pc" @ONLY)
  install(FILES "${vde_staging}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

list(TRANSFORM vde_system_libraries PREPEND -l OUTPUT_VARIABLE vde_system_flags)
list(JOIN vde_system_flags " " vde_system_flags)
if(vde_import_file)
  vde_install_pkg_config(vde_collision "\${libdir}/${vde_import_file}" "")
else()
  vde_install_pkg_config(vde_collision "-L\${libdir} -lvde_collision" "")
endif()
# A linker that finds both libraries takes the shared one, so the static one has a file of its own.
vde_install_pkg_config(vde_collision_static "\${libdir}/${vde_static_file} ${vde_system_flags}" " -DVDE_STATIC")

if(vde_is_top_level)
  set(CPACK_PACKAGE_NAME vde-collision)
  set(CPACK_PACKAGE_VERSION ${vde_version})
  set(CPACK_PACKAGE_FILE_NAME vde-collision-${vde_version}-${vde_triple})
  set(CPACK_GENERATOR TGZ)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  endif()
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git(/|$);${PROJECT_SOURCE_DIR}/(build|target|fuzz/(target|corpus|artifacts))/"
    "/node_modules/")
  include(CPack)
endif()
