# vde-clash. Without VDE_WITH_OCCT it checks only its built-in assembly.

set(needed QUIET)
if(VDE_WITH_OCCT)
  set(needed REQUIRED)
endif()
find_package(nlohmann_json 3.9 ${needed})
find_package(tomlplusplus 3 ${needed})
find_path(VDE_UTF8PROC_INCLUDE_DIR utf8proc.h)
find_library(VDE_UTF8PROC utf8proc)
if(NOT nlohmann_json_FOUND OR NOT tomlplusplus_FOUND OR NOT VDE_UTF8PROC_INCLUDE_DIR OR NOT VDE_UTF8PROC
    OR (CMAKE_CROSSCOMPILING AND NOT VDE_WITH_OCCT))
  if(VDE_WITH_OCCT)
    message(FATAL_ERROR "vde-clash needs utf8proc; the Debian package is libutf8proc-dev")
  endif()
  message(STATUS "vde-clash is left out: it needs nlohmann/json, toml++ and utf8proc for this platform")
  return()
endif()

# vde_add_clash_sources(NAME LEVEL SOURCE...): sources that are compiled as one, with that level of optimisation.
# The headers take most of the compiler's time, so this is several times as quick as one source at a time.
function(vde_add_clash_sources name level)
  add_library(clash_${name} OBJECT ${ARGN})
  vde_set_flags(clash_${name})
  set_target_properties(clash_${name} PROPERTIES UNITY_BUILD ${VDE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(clash_${name} PRIVATE vde::collision)
  if(NOT MSVC)
    target_compile_options(clash_${name} PRIVATE $<$<CONFIG:Release>:-O${level}>)
  endif()
  target_link_libraries(clash PRIVATE clash_${name})
endfunction()
option(VDE_UNITY_BUILD "Compile the sources of vde-clash in a few large units" ON)

vde_add_program(clash)
set_target_properties(clash PROPERTIES OUTPUT_NAME vde-clash)

vde_add_clash_sources(command 0 main.cpp arguments.cpp built_in.cpp estimates.cpp base/diagnostics.cpp
  base/files.cpp base/formats.cpp base/signals.cpp base/terminal.cpp report/output.cpp scope/rules.cpp)
target_link_libraries(clash_command PRIVATE tomlplusplus::tomlplusplus)
vde_add_clash_sources(report 1 base/text.cpp baseline/read.cpp page/page.cpp page/scene.cpp report/bodies.cpp
  report/csv.cpp report/json.cpp report/report.cpp report/table.cpp report/tree.cpp)
target_include_directories(clash_report SYSTEM PRIVATE "${VDE_UTF8PROC_INCLUDE_DIR}")
target_link_libraries(clash_report PRIVATE nlohmann_json::nlohmann_json "${VDE_UTF8PROC}")
vde_add_clash_sources(parts 1 model/mesh.cpp model/model.cpp model/surface.cpp parts/assemble.cpp parts/instances.cpp
  parts/occurrences.cpp parts/patches.cpp parts/prototype.cpp parts/topology.cpp)
find_package(Threads REQUIRED)
target_link_libraries(clash_parts PRIVATE Threads::Threads)
vde_add_clash_sources(check 1 baseline/compare.cpp baseline/matching.cpp check/check.cpp check/repeats.cpp
  scope/pattern.cpp scope/scope.cpp scope/tree.cpp)
vde_add_clash_sources(picture 2 picture/camera.cpp picture/canvas.cpp picture/crossings.cpp picture/numbers.cpp
  picture/picture.cpp picture/png.cpp)
include(page/page.cmake)

find_package(PNG QUIET)
if(PNG_FOUND)
  target_link_libraries(clash_picture PRIVATE PNG::PNG)
  target_compile_definitions(clash_picture PRIVATE CLASH_HAS_PNG)
endif()

if(NOT VDE_WITH_OCCT)
  target_sources(clash_command PRIVATE read/none.cpp)
  return()
endif()
include(read/readers.cmake)

# Only a build that reads files is worth installing.
if(VDE_INSTALL)
  file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(clash PROPERTIES INSTALL_RPATH "$<IF:$<BOOL:${APPLE}>,@loader_path,$ORIGIN>/${to_libraries}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS clash)
  install(FILES vde-clash.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endif()
