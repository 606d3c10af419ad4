vde_add_program(clash main.cpp arguments.cpp built_in.cpp report.cpp terminal.cpp
  picture/camera.cpp picture/canvas.cpp picture/numbers.cpp picture/picture.cpp picture/png.cpp)
set_target_properties(clash PROPERTIES OUTPUT_NAME vde-clash)

find_package(PNG QUIET)
if(PNG_FOUND)
  target_link_libraries(clash PRIVATE PNG::PNG)
  target_compile_definitions(clash PRIVATE CLASH_HAS_PNG)
endif()

if(VDE_WITH_OCCT)
  add_subdirectory(read)
  target_link_libraries(clash PRIVATE clash_readers)
else()
  target_sources(clash PRIVATE read/none.cpp)
endif()

# Only a build that reads files is worth installing.
if(VDE_WITH_OCCT AND VDE_INSTALL)
  file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(clash PROPERTIES INSTALL_RPATH "$<IF:$<BOOL:${APPLE}>,@loader_path,$ORIGIN>/${to_libraries}")
  install(TARGETS clash)
endif()
