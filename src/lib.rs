//! Exact, vectorised collision queries for CAD.
//!
//! The crate's interface is the C ABI in `include/vde/collision.h`; it exports no Rust items.
//! Each group of modules below uses only those before it. `docs/architecture.md` is the map.

#[cfg(not(all(target_pointer_width = "64", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("vde-collision supports 64-bit x86 and Arm only");

mod error;
mod fpenv;
mod memory;
mod parallel;
mod prefetch;
mod pulse;
mod radix;
mod simd;
mod stats;
mod unwind;

mod math;

mod exact;

mod primitive;

mod bvh;
mod convex;

mod mesh;

mod curves;
mod shape;
mod solid;

mod query;

mod broad;
mod bsp;
mod check;
mod motion;

mod world;

mod ffi;

#[cfg(any(test, feature = "fuzz"))]
mod testing;

/// What the targets in `fuzz/` use. Only the manifest there has this feature.
#[cfg(feature = "fuzz")]
pub mod fuzz {
    pub use crate::ffi::abi;
    pub use crate::math::{Aabb, Mat3, Plane, Pose, Ray, Triangle, Vec3, largest, length, pow2, unit};
    pub use crate::testing::*;
}
