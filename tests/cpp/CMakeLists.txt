# The C++ headers in other builds than the plain one. .ci/compilers adds more stand-ins for the engine, and Clang.

# For a program that may assert, and that takes far longer to optimise than to run.
function(vde_build_unoptimised target)
  target_compile_options(${target} PRIVATE -UNDEBUG $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
endfunction()

# Parsing <vde/collision.hpp> is much of the cost of a small program, so the unoptimised ones share the result.
function(vde_use_precompiled_header target)
  target_precompile_headers(${target} REUSE_FROM test_header)
endfunction()

# Builds a target against a stand-in from engines/: a folder with the engine's own headers, or a VDE_ENGINE_HEADER.
function(vde_use_engine target stand_in)
  set(engines "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/engines")
  target_link_libraries(${target} PRIVATE vde::engine_types)
  if(IS_DIRECTORY "${engines}/${stand_in}")
    target_include_directories(${target} PRIVATE "${engines}/${stand_in}")
  else()
    target_include_directories(${target} PRIVATE "${engines}")
    target_compile_definitions(${target} PRIVATE "VDE_ENGINE_HEADER=<${stand_in}.hpp>")
  endif()
endfunction()

function(vde_disable_exceptions target)
  target_compile_options(${target} PRIVATE "$<IF:$<BOOL:${MSVC}>,/EHs-c-;/D_HAS_EXCEPTIONS=0,-fno-exceptions>")
endfunction()

function(vde_add_cpp_test name source)
  vde_add_test_program(${name} cpp ${source})
  vde_build_unoptimised(test_${name})
endfunction()

vde_add_cpp_test(header header.cpp)
target_precompile_headers(test_header PRIVATE <vde/collision.hpp>)
file(GLOB sources "${PROJECT_SOURCE_DIR}/tests-c/cpp_*.cpp")
foreach(source ${sources})
  get_filename_component(name "${source}" NAME_WE)
  vde_build_unoptimised(test_${name})
  vde_use_precompiled_header(test_${name})
endforeach()

foreach(stand_in fields traits)
  vde_add_cpp_test(engine_${stand_in} engine.cpp)
  vde_use_engine(test_engine_${stand_in} ${stand_in})
endforeach()

vde_add_cpp_test(restricted restricted.cpp)
vde_disable_exceptions(test_restricted)

# The linker keeps the first copy of a function, so the build that checks the others comes last.
foreach(part mixed_no_exceptions mixed_engine mixed_plain)
  add_library(${part} OBJECT mixed.cpp)
  vde_set_flags(${part})
  vde_build_unoptimised(${part})
  target_link_libraries(${part} PRIVATE vde::collision)
  list(APPEND objects $<TARGET_OBJECTS:${part}>)
endforeach()
vde_use_engine(mixed_engine reordered)
vde_disable_exceptions(mixed_no_exceptions)
vde_add_test_program(mixed cpp "${objects}")
set_target_properties(test_mixed PROPERTIES LINKER_LANGUAGE CXX)
