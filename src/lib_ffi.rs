//! The C ABI.

use vde_base::{math, primitive, runtime};
use vde_kernels::{bvh, convex, mesh};
use vde_solids::{brep, check, query, shape, solid};
use vde_system::{bsp, describe, mechanism, motion, world};

mod ffi;
