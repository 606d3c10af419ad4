# Rewrites cargo's static library, for an ELF platform, so that the functions of the header are its only global symbols.
#
#   cmake -DINPUT=<archive> -DOUTPUT=<archive> [-DLD=ld -DOBJCOPY=objcopy -DAR=ar] -P localize_symbols.cmake
#
# Rust's runtime has its own sqrt, cbrt, fmod and others, which a host's linker would take in place of the C library's.
# A symbol can only be local within one object, so the archive's objects, however many, are first linked into one.
cmake_minimum_required(VERSION 3.20)

if(NOT INPUT OR NOT OUTPUT OR INPUT STREQUAL OUTPUT)
  message(FATAL_ERROR "Set INPUT to cargo's static library, and OUTPUT to another file")
endif()
foreach(tool LD OBJCOPY AR)
  if(NOT ${tool})
    string(TOLOWER ${tool} ${tool})
  endif()
endforeach()

file(READ "${CMAKE_CURRENT_LIST_DIR}/../include/vde/collision.h" header)
string(REGEX MATCHALL "\nVDE_API[^(#]+\\(" functions "${header}")
list(TRANSFORM functions REPLACE ".*[ *\n]([a-z0-9_]+)\\($" "\\1")

# This runs on every build, and a new OUTPUT makes the host link again.
file(MD5 "${INPUT}" archive_hash)
file(MD5 "${CMAKE_CURRENT_LIST_FILE}" script_hash)
string(MD5 stamp "${archive_hash} ${script_hash} ${functions}")
if(EXISTS "${OUTPUT}" AND EXISTS "${OUTPUT}.stamp")
  file(READ "${OUTPUT}.stamp" last_stamp)
  if(stamp STREQUAL last_stamp)
    return()
  endif()
endif()

function(run tool)
  execute_process(COMMAND "${tool}" ${ARGN} RESULT_VARIABLE result)
  if(NOT result EQUAL 0)
    message(FATAL_ERROR "${tool} could not hide the symbols of ${INPUT}: ${result}")
  endif()
endfunction()

set(object "${OUTPUT}.o")
file(REMOVE "${OUTPUT}" "${OUTPUT}.stamp")
list(TRANSFORM functions PREPEND --undefined= OUTPUT_VARIABLE wanted)
list(TRANSFORM functions PREPEND --keep-global-symbol= OUTPUT_VARIABLE kept)
run("${LD}" -r ${wanted} "${INPUT}" -o "${object}")
# A linker keeps one COMDAT group of each name, and so would drop ours for that of another Rust library, whose symbols
# ours can no longer reach. The embedded bitcode would bring the hidden symbols back in a link-time optimised host.
run("${OBJCOPY}" ${kept} --remove-section=.group --remove-section=.llvmbc --remove-section=.llvmcmd "${object}")
run("${AR}" rcsD "${OUTPUT}" "${object}")
file(REMOVE "${object}")
file(WRITE "${OUTPUT}.stamp" "${stamp}")
