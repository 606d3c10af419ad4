//! The upper layers, up to the C ABI. Each group uses only those before it.

use vde_base::{exact, math, primitive, runtime};
use vde_kernels::{bvh, convex, mesh};
use vde_solids::{boolean, brep, broad, check, query, shape, solid};

mod bsp;
mod describe;
mod motion;

mod world;

mod mechanism;

mod ffi;
