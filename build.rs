//! Gives the shared library its soname, and tells the tests which target to compile C for.

use std::env;

/// Releases only ever add to the ABI, so this never changes. `cmake/library.cmake` repeats it.
const ABI_VERSION: u32 = 1;

fn main() {
    let variable = |name: &str| env::var(name).unwrap_or_default();
    if variable("CARGO_CFG_TARGET_VENDOR") == "apple" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libvde_collision.{ABI_VERSION}.dylib");
    } else if variable("CARGO_CFG_TARGET_FAMILY") == "unix" {
        let soname = format!("libvde_collision.so.{ABI_VERSION}");
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{soname}");
        // The loader looks for the soname, so a program linked against cargo's output needs this link to start.
        // It may be there already.
        #[cfg(unix)]
        if let Some(output) = std::path::Path::new(&variable("OUT_DIR")).ancestors().nth(3) {
            let _ = std::os::unix::fs::symlink("libvde_collision.so", output.join(soname));
        }
    }
    println!("cargo::rustc-env=VDE_TARGET={}", variable("TARGET"));
    println!("cargo::rustc-env=VDE_HOST={}", variable("HOST"));
    println!("cargo::rerun-if-changed=build.rs");
}
