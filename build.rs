//! Gives the shared library its soname.

use std::env;

/// Releases only ever add to the ABI, so this never changes. `cmake/platform.cmake` repeats it.
const ABI_VERSION: u32 = 1;

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The loader looks for the soname, so a program that is linked against cargo's output needs a link of that name.
///
/// `OUT_DIR` says nothing of where the libraries go. But cargo puts that folder on a build script's library path, where
/// its lock file tells it from the user's own folders. A CMake build makes its own link, and does not rely on this one.
#[cfg(unix)]
fn link_soname(soname: &str) {
    use std::path::Path;

    let is_cargos = |folder: &Path| {
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| {
            entry.file_name().to_str().is_some_and(|name| name.starts_with(".cargo-") && name.ends_with("lock"))
        })
    };
    let Some(native) = env::split_paths(&variable("LD_LIBRARY_PATH")).find(|folder| is_cargos(folder)) else { return };
    // With `--target`, the libraries are in `<target>/<profile>` beside that `<profile>`.
    let targeted = native.with_file_name(variable("TARGET")).join(native.file_name().unwrap_or_default());
    let is_native = variable("TARGET") == variable("HOST");
    for folder in [is_native.then_some(native), Some(targeted)].into_iter().flatten() {
        // The link may be there already, and the second folder may not be.
        let _ = std::os::unix::fs::symlink("libvde_collision.so", folder.join(soname));
    }
}

fn main() {
    if variable("CARGO_CFG_TARGET_VENDOR") == "apple" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libvde_collision.{ABI_VERSION}.dylib");
    } else if variable("CARGO_CFG_TARGET_FAMILY") == "unix" {
        let soname = format!("libvde_collision.so.{ABI_VERSION}");
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{soname}");
        #[cfg(unix)]
        link_soname(&soname);
    }
    println!("cargo::rerun-if-changed=build.rs");
}
