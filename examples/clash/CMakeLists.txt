vde_add_program(clash main.cpp built_in.cpp)

if(VDE_EXAMPLE_STEP)
  # By hand, because Debian's OpenCASCADEConfig.cmake also needs the viewer's and the test harness's packages.
  find_path(OCCT_INCLUDE_DIR STEPCAFControl_Reader.hxx PATH_SUFFIXES opencascade REQUIRED)
  target_include_directories(clash SYSTEM PRIVATE "${OCCT_INCLUDE_DIR}")
  foreach(toolkit TKernel TKMath TKG3d TKBRep TKTopAlgo TKMesh TKCDF TKLCAF TKXCAF TKXSBase TKXDESTEP)
    # Version 7.8 renamed the STEP toolkit.
    string(REPLACE TKXDE TKDE later_name ${toolkit})
    find_library(OCCT_${toolkit} NAMES ${toolkit} ${later_name} REQUIRED)
    target_link_libraries(clash PRIVATE "${OCCT_${toolkit}}")
  endforeach()
  target_sources(clash PRIVATE step.cpp)
  target_compile_definitions(clash PRIVATE CLASH_READS_STEP)
endif()

if(VDE_BUILD_TESTS)
  add_test(NAME example COMMAND clash)
  set_tests_properties(example PROPERTIES LABELS example PASS_REGULAR_EXPRESSION "3 clashes, 6 contacts, 1 within clearance")
endif()
