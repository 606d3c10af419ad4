find_package(nlohmann_json 3.9 REQUIRED)
add_library(clash_readers OBJECT brep.cpp gltf.cpp obj.cpp read.cpp source.cpp stl.cpp tessellate.cpp tree.cpp)
vde_set_flags(clash_readers)
target_link_libraries(clash_readers PRIVATE vde::occt TKRWMesh vde::collision nlohmann_json::nlohmann_json)
# The time goes into Open CASCADE itself, so optimising the calls to it would only slow the build.
target_compile_options(clash_readers PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O1>)
