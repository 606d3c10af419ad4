//! The upper layers. Each group uses only those before it.

use vde_base::{exact, math, primitive, runtime};
use vde_kernels::{convex, mesh};
use vde_solids::{boolean, broad, check, query, shape, solid};

pub mod bsp;
pub mod describe;
pub mod motion;

pub mod world;

pub mod mechanism;
