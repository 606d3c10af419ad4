//! The layers that hold most of the SIMD kernels. Each group uses only those before it.

use vde_base::{exact, math, primitive, runtime};

pub mod bvh;
pub mod convex;

pub mod mesh;
