# Our own programs. Their flags are set for each target, so that a host's flags stay its own.

function(vde_set_flags name)
  set_target_properties(${name} PROPERTIES C_STANDARD 99 CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  if(MSVC)
    target_compile_options(${name} PRIVATE /W4 /utf-8)
    target_compile_definitions(${name} PRIVATE _CRT_SECURE_NO_WARNINGS)
  else()
    # Without fused operations, a test makes the same inputs on every processor.
    target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Werror -ffp-contract=off)
  endif()
endfunction()

function(vde_add_program name)
  add_executable(${name} ${ARGN})
  vde_set_flags(${name})
  target_link_libraries(${name} PRIVATE vde::collision)
  vde_collision_copy_dll(${name})
endfunction()

# A program that is a test. It passes if it exits with 0.
function(vde_add_test_program name label source)
  find_package(Threads REQUIRED)
  vde_add_program(test_${name} "${source}")
  target_link_libraries(test_${name} PRIVATE $<$<BOOL:${UNIX}>:m> Threads::Threads)
  # An imported target's headers count as system headers, whose warnings are hidden.
  set_target_properties(test_${name} PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS ${label})
  # An emulator can be a hundred times as slow.
  if(CMAKE_CROSSCOMPILING)
    target_compile_definitions(test_${name} PRIVATE SLOWDOWN=100)
  else()
    set_tests_properties(${name} PROPERTIES TIMEOUT 120)
  endif()
endfunction()
