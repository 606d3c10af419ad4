//! The upper layers, up to the C ABI. Each group uses only those before it.

use vde_base::{exact, math, primitive, runtime};
use vde_kernels::{bvh, convex, mesh};

mod boolean;
mod brep;
mod broad;

mod solid;

mod shape;

mod query;

mod bsp;

mod check;

mod describe;
mod motion;

mod world;

mod mechanism;

mod ffi;
