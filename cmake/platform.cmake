# Finds Rust, and works out what it builds for this platform:
#   vde_version, vde_triple
#   vde_shared_file   the shared library as cargo names it
#   vde_loaded_file   the name that the loader looks for, as build.rs sets it; vde_soname is that name as recorded
#   vde_import_file   the import library, on Windows
#   vde_static_file   the static library, and vde_system_libraries for what it needs
#   vde_is_elf        whether the objects are ELF, as on Linux

file(STRINGS "${PROJECT_SOURCE_DIR}/Cargo.toml" vde_version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" vde_version "${vde_version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/Cargo.toml")

find_program(VDE_CARGO cargo HINTS ENV PATH PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
  "$ENV{USERPROFILE}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT VDE_CARGO)
  message(FATAL_ERROR "vde-collision is built with Rust, but cargo was not found. See https://rustup.rs")
endif()
get_filename_component(vde_rust_folder "${VDE_CARGO}" DIRECTORY)
find_program(VDE_RUSTC rustc HINTS "${vde_rust_folder}" NO_CMAKE_FIND_ROOT_PATH REQUIRED)
mark_as_advanced(VDE_CARGO VDE_RUSTC)

if(VDE_CARGO_TARGET)
  set(vde_triple ${VDE_CARGO_TARGET})
elseif(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "To cross-compile vde-collision, set VDE_CARGO_TARGET, for example to aarch64-unknown-linux-gnu")
else()
  execute_process(COMMAND "${VDE_RUSTC}" --print host-tuple WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    OUTPUT_VARIABLE vde_triple OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(CMAKE_SIZEOF_VOID_P LESS 8)
  message(FATAL_ERROR "vde-collision supports 64-bit programs only")
endif()

set(vde_static_file libvde_collision.a)
set(vde_import_file "")
set(vde_soname "")
set(vde_is_elf FALSE)
if(vde_triple MATCHES "windows")
  set(vde_shared_file vde_collision.dll)
  set(vde_loaded_file ${vde_shared_file})
  set(vde_import_file libvde_collision.dll.a)
  if(vde_triple MATCHES "msvc")
    set(vde_import_file vde_collision.dll.lib)
    set(vde_static_file vde_collision.lib)
  endif()
elseif(vde_triple MATCHES "apple")
  set(vde_shared_file libvde_collision.dylib)
  set(vde_loaded_file libvde_collision.1.dylib)
  set(vde_soname @rpath/${vde_loaded_file})
else()
  set(vde_shared_file libvde_collision.so)
  set(vde_loaded_file libvde_collision.so.1)
  set(vde_soname ${vde_loaded_file})
  set(vde_is_elf TRUE)
endif()

# Our static library needs what an empty one does, and rustc can list that.
file(WRITE "${PROJECT_BINARY_DIR}/probe/empty.rs" "")
execute_process(
  COMMAND "${VDE_RUSTC}" --target=${vde_triple} --crate-type=staticlib --print=native-static-libs --color=never
    --out-dir "${PROJECT_BINARY_DIR}/probe" "${PROJECT_BINARY_DIR}/probe/empty.rs"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" ERROR_VARIABLE vde_notes)
file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/probe")
if(NOT vde_notes MATCHES "native-static-libs: ([^\r\n]*)")
  message(FATAL_ERROR "${VDE_RUSTC} cannot build for '${vde_triple}':\n${vde_notes}")
endif()
string(REPLACE " " ";" vde_system_libraries "${CMAKE_MATCH_1}")
list(TRANSFORM vde_system_libraries REPLACE "^-l|\\.lib$" "")
# The host's compiler chooses the C runtime and the unwinder.
list(FILTER vde_system_libraries EXCLUDE REGEX "^(c|gcc.*|System|msvcrt|[/:].*)$")
list(REMOVE_DUPLICATES vde_system_libraries)
