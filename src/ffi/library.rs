//! The library's version and instruction set.

use crate::runtime::simd;
use libc::c_char;

/// The library's version, such as "0.2.0", as a static string.
#[unsafe(no_mangle)]
pub extern "C" fn vde_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The library's version as major * 10000 + minor * 100 + patch.
#[unsafe(no_mangle)]
pub extern "C" fn vde_version_number() -> u32 {
    let parts = [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    parts.iter().fold(0, |number, part| 100 * number + part.parse().unwrap_or(0))
}

/// The instruction set in use, such as "avx2", "sse2" or "neon", as a static string. Results do not depend on it.
#[unsafe(no_mangle)]
pub extern "C" fn vde_simd_name() -> *const c_char {
    simd::level_name().as_ptr()
}
