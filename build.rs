//! Gives the shared library its soname, and tells the tests which target to compile C for.

use std::env;

/// Releases only ever add to the ABI, so this never changes. `CMakeLists.txt` repeats it.
const ABI_VERSION: u32 = 1;

fn main() {
    let variable = |name: &str| env::var(name).unwrap_or_default();
    if variable("CARGO_CFG_TARGET_VENDOR") == "apple" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libvde_collision.{ABI_VERSION}.dylib");
    } else if variable("CARGO_CFG_TARGET_FAMILY") == "unix" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libvde_collision.so.{ABI_VERSION}");
    }
    println!("cargo::rustc-env=VDE_TARGET={}", variable("TARGET"));
    println!("cargo::rustc-env=VDE_HOST={}", variable("HOST"));
    println!("cargo::rerun-if-changed=build.rs");
}
