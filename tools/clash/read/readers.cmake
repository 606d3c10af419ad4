# The readers of vde-clash, and the libraries that parse for them.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(clash_parsers REQUIRED IMPORTED_TARGET libzip pugixml tinygltf tinyobjloader_double zlib)

vde_add_clash_sources(meshes 1 read/archive.cpp read/obj.cpp read/ply.cpp read/read.cpp read/source.cpp read/three_mf.cpp)
vde_add_clash_sources(gltf 1 read/gltf/document.cpp read/gltf/meshes.cpp read/gltf/scene.cpp)
foreach(target clash_meshes clash_gltf)
  target_link_libraries(${target} PRIVATE PkgConfig::clash_parsers nlohmann_json::nlohmann_json)
endforeach()

vde_add_clash_sources(occt 1 read/brep.cpp read/iges.cpp read/stl.cpp read/occt/brep_body.cpp read/occt/session.cpp
  read/occt/shapes.cpp)
# The time goes into Open CASCADE itself, so optimising the calls to it would only slow the build.
vde_add_clash_sources(step 0 read/step/entities.cpp read/step/frames.cpp read/step/heal.cpp read/step/hidden.cpp
  read/step/items.cpp read/step/products.cpp read/step/representations.cpp)
foreach(target clash_occt clash_step)
  target_link_libraries(${target} PRIVATE vde::occt Threads::Threads)
endforeach()
