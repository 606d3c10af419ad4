# The comparison with other libraries. The target `compare` is the driver with our own backend, and compare_NAME is the
# module of a peer that has been found. The driver loads the modules that lie beside it.
set(VDE_COMPARE_CONDA "" CACHE PATH "A conda environment with coal and Embree")
set(VDE_COMPARE_PARRY "" CACHE FILEPATH "The library that cargo has made of backends/parry")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

function(vde_add_backend name is_found)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LINK;INCLUDE;OPTIONS")
  if(NOT is_found)
    return()
  endif()
  add_library(compare_${name} MODULE backends/${name}.cpp)
  vde_set_flags(compare_${name})
  set_target_properties(compare_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_include_directories(compare_${name} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_include_directories(compare_${name} SYSTEM PRIVATE ${arg_INCLUDE})
  target_compile_options(compare_${name} PRIVATE ${arg_OPTIONS})
  target_link_libraries(compare_${name} PRIVATE ${arg_LINK})
endfunction()

vde_add_backend(ours TRUE LINK vde::collision)
vde_add_program(compare files.cpp gearbox.cpp inputs.cpp main.cpp measure.cpp report.cpp rows.cpp)
set_target_properties(compare PROPERTIES UNITY_BUILD ON)
target_link_libraries(compare PRIVATE ${CMAKE_DL_LIBS})
# So that a peer may bring a newer C++ runtime than the system's.
target_link_options(compare PRIVATE -static-libstdc++ -static-libgcc)
add_dependencies(compare compare_ours)

# Packaged peers get no -march=native, which would change Eigen's alignment under them.
find_package(PkgConfig QUIET)
foreach(package fcl ccd bullet-float64)
  string(REGEX REPLACE "-.*" "" name ${package})
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} QUIET ${package})
  endif()
  vde_add_backend(${name} "${${name}_FOUND}"
    LINK ${${name}_LINK_LIBRARIES} INCLUDE ${${name}_INCLUDE_DIRS} OPTIONS ${${name}_CFLAGS_OTHER})
endforeach()

set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE TRUE)
find_package(CGAL QUIET)
vde_add_backend(cgal "${CGAL_FOUND}" LINK CGAL::CGAL OPTIONS -march=native)
vde_add_backend(parry "${VDE_COMPARE_PARRY}" LINK "${VDE_COMPARE_PARRY}")

set(conda "${VDE_COMPARE_CONDA}")
if(conda)
  vde_add_backend(coal TRUE LINK "${conda}/lib/libcoal.so" INCLUDE "${conda}/include" "${conda}/include/eigen3")
  vde_add_backend(embree TRUE LINK "${conda}/lib/libembree4.so" INCLUDE "${conda}/include" OPTIONS -DEMBREE_MAJOR=4)
else()
  find_library(VDE_COMPARE_EMBREE NAMES embree4 embree3)
  string(REGEX REPLACE ".*embree([34]).*" "\\1" major "${VDE_COMPARE_EMBREE}")
  vde_add_backend(embree "${VDE_COMPARE_EMBREE}" LINK "${VDE_COMPARE_EMBREE}" OPTIONS -DEMBREE_MAJOR=${major})
endif()
