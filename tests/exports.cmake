# The library SHARED exports the functions that HEADER declares and nothing else, under its SONAME if it has one.
# The same are the only global symbols that the archive STATIC defines, if that is given.
cmake_minimum_required(VERSION 3.20)

file(READ "${HEADER}" header)
string(REGEX MATCHALL "\nVDE_API[^(#]+\\(" declared "${header}")
list(TRANSFORM declared REPLACE ".*[ *\n]([a-z0-9_]+)\\($" "\\1")

function(compare library exported)
  set(missing ${declared})
  list(REMOVE_ITEM missing ${exported})
  list(REMOVE_ITEM exported ${declared})
  if(missing OR exported OR NOT declared)
    message(FATAL_ERROR "${library}\nDeclared but not exported: ${missing}\nExported but not declared: ${exported}")
  endif()
endfunction()

set(ENV{LC_ALL} C)
if(SONAME)
  execute_process(COMMAND "${OBJDUMP}" -p -T "${SHARED}" OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  if(NOT listing MATCHES "SONAME +${SONAME}\n")
    message(FATAL_ERROR "${SHARED} does not have the soname ${SONAME}")
  endif()
  # Every symbol that is not local, less those that are imported.
  string(REGEX MATCHALL "\n[0-9a-f]+ [^l][^\n]+" exported "${listing}")
  list(FILTER exported EXCLUDE REGEX "\\*UND\\*")
else()
  execute_process(COMMAND "${OBJDUMP}" -p "${SHARED}" OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "Name Pointer. Table[^\n]*(\n\t[^\n]+)+" table "${listing}")
  string(REGEX MATCHALL " [A-Za-z_?][^ \n]*\n" exported "${table}\n")
  list(FILTER exported EXCLUDE REGEX "^ (Table|Name)\n")
endif()
list(TRANSFORM exported REPLACE ".* ([^ \n]+)\n?$" "\\1")
compare("${SHARED}" "${exported}")

if(STATIC)
  execute_process(COMMAND "${NM}" --extern-only --defined-only "${STATIC}"
    OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "\n[0-9a-f]+ . [^\n]+" exported "${listing}")
  list(TRANSFORM exported REPLACE ".* " "")
  compare("${STATIC}" "${exported}")
endif()
