# Open CASCADE, and occt_shape.hpp. By hand, because Debian's OpenCASCADEConfig.cmake also needs the packages of the
# viewer and the test harness.
add_library(clash_occt INTERFACE)
find_path(OCCT_INCLUDE_DIR STEPCAFControl_Reader.hxx PATH_SUFFIXES opencascade REQUIRED)
target_include_directories(clash_occt SYSTEM INTERFACE "${OCCT_INCLUDE_DIR}")
target_include_directories(clash_occt INTERFACE ..)
# Version 7.8 renamed the toolkits of the formats, so some have two names: the newer one first.
foreach(names TKernel TKMath TKG3d TKBRep TKTopAlgo TKPrim TKMesh TKCDF TKLCAF TKXCAF TKXSBase TKRWMesh
    TKDESTEP,TKSTEP TKDESTEP,TKXDESTEP TKDEIGES,TKIGES TKDESTL,TKSTL TKDEOBJ,TKRWMesh TKDEGLTF,TKRWMesh)
  string(MAKE_C_IDENTIFIER "OCCT_${names}" library)
  string(REPLACE , ";" names ${names})
  find_library(${library} NAMES ${names} REQUIRED)
  mark_as_advanced(${library})
  target_link_libraries(clash_occt INTERFACE "${${library}}")
endforeach()

find_package(nlohmann_json 3.9 REQUIRED)
add_library(clash_readers OBJECT brep.cpp gltf.cpp obj.cpp read.cpp source.cpp stl.cpp tessellate.cpp tree.cpp)
vde_set_flags(clash_readers)
target_link_libraries(clash_readers PRIVATE clash_occt vde::collision nlohmann_json::nlohmann_json)
# The time goes into Open CASCADE itself, so optimising the calls to it would only slow the build.
target_compile_options(clash_readers PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O1>)
