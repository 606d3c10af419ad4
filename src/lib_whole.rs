//! All layers as one crate, with the oracles in `testing/`. The unit tests and the fuzz targets are built from this.

// Tests may make their inputs with the platform's sines.
#![allow(clippy::disallowed_methods)]

mod runtime;

mod math;

mod exact;

mod primitive;

mod bvh;
mod convex;

mod mesh;

mod boolean;
mod brep;
mod broad;

mod solid;

mod shape;

mod query;

mod check;

mod bsp;
mod describe;
mod motion;

mod world;

mod mechanism;

mod ffi;

mod testing;

/// What the targets in `fuzz/` use. Only the manifest there has this feature.
#[cfg(feature = "fuzz")]
pub mod fuzz {
    pub use crate::ffi::abi;
    pub use crate::math::{Aabb, Mat3, Plane, Pose, Ray, Triangle, Vec3, length, max_abs, pow2, unit};
    pub use crate::testing::*;
}
