# shellcheck shell=bash
# What the scripts share: finding the project, installing what is missing, and building with CMake.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

fail() {
    echo "error: $*" >&2
    exit 2
}

# install_packages WHAT PACKAGE...: installs Debian packages, or names them where it cannot.
install_packages() {
    local what=$1 as_root=(env DEBIAN_FRONTEND=noninteractive)
    shift
    local advice="$what is needed. Install it and run this again; the Debian packages are: $*"
    command -v apt-get >/dev/null || fail "$advice"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "$advice"
        as_root=(sudo "${as_root[@]}")
    fi
    echo "$what is missing, so installing with apt-get: $*" >&2
    # One broken source of packages need not stop the others.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$@" >&2 || fail "$advice"
}

# need COMMAND PACKAGE
need() {
    command -v "$1" >/dev/null || install_packages "$1" "$2"
}

need_build_tools() {
    command -v cargo >/dev/null || fail "Rust is needed: see https://rustup.rs"
    command -v "${CXX:-c++}" >/dev/null || fail "a C++17 compiler is needed; the Debian package is g++"
    need cmake cmake
    [[ -n ${CMAKE_GENERATOR:-} ]] || need make make
}

# has_header FILE: whether it is in one of the include folders where CMake will look.
has_header() {
    local prefixes prefix
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
    for prefix in /usr /usr/local /opt/homebrew "${prefixes[@]}"; do
        [[ ! -e $prefix/include/$1 ]] || return 0
    done
    return 1
}

need_libpng() {
    has_header png.h || install_packages libpng libpng-dev
}

has_open_cascade() {
    has_header opencascade/STEPCAFControl_Reader.hxx
}

# need_headers WHAT HEADER:PACKAGE...: installs the packages of those headers that are missing.
need_headers() {
    local what=$1 pair packages=()
    shift
    for pair in "$@"; do
        has_header "${pair%:*}" || packages+=("${pair#*:}")
    done
    ((${#packages[@]} == 0)) || install_packages "$what" "${packages[@]}"
}

# What vde-clash needs even if it reads no files.
need_tool_libraries() {
    need_headers "A library of vde-clash" nlohmann/json.hpp:nlohmann-json3-dev utf8proc.h:libutf8proc-dev \
        toml++/toml.h:libtomlplusplus-dev
}

# need_page_packages [dev]: what vde-clash --html is built with or, with "dev", also tested and linted with.
need_page_packages() {
    local page=$root/tools/clash/page wanted=${1:-build} omitted=(--omit=dev)
    need node nodejs
    need npm npm
    need_headers zlib zlib.h:zlib1g-dev
    [[ $wanted != dev ]] || omitted=(--include=dev)
    mkdir -p "$root/build"
    (
        # Two scripts may run at once. A copy of the lock file marks an install that is complete and up to date.
        ! command -v flock >/dev/null || flock 9
        cd "$page" || exit
        for stamp in "$wanted" dev; do
            ! cmp -s package-lock.json "node_modules/.$stamp" || exit 0
        done
        echo "three.js is missing, so installing with npm in $page" >&2
        npm ci --ignore-scripts --no-audit --no-fund "${omitted[@]}" >&2 && cp package-lock.json "node_modules/.$wanted"
    ) 9>"$root/build/npm.lock" || fail "npm could not install the packages of $page"
}

need_page_tests() {
    need_page_packages dev
    command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null || need chromium chromium
}

# Open CASCADE, and the other libraries with which vde-clash reads files.
need_open_cascade() {
    need_tool_libraries
    need pkg-config pkg-config
    has_open_cascade || install_packages "Open CASCADE" \
        libocct-{foundation,modeling-data,modeling-algorithms,ocaf,visualization,data-exchange}-dev
    need_headers "A library that reads files" tiny_gltf.h:libtinygltf-dev tiny_obj_loader.h:libtinyobjloader-dev \
        pugixml.hpp:libpugixml-dev zip.h:libzip-dev zlib.h:zlib1g-dev
}

# build NAME TARGET CMAKE_OPTION...: builds in build/NAME. All builds share cargo's own target folder.
build() {
    local folder=$root/build/$1 target=$2
    shift 2
    cmake -S "$root" -B "$folder" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCMAKE_RULE_MESSAGES=OFF \
        -DCMAKE_TARGET_MESSAGES=OFF -DVDE_CARGO_TARGET_DIR="$root/target" "$@" >/dev/null ||
        fail "CMake could not configure $folder"
    cmake --build "$folder" --target "$target" --parallel "$(getconf _NPROCESSORS_ONLN)" >&2 ||
        fail "the build in $folder failed"
}
