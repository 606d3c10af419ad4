//! The layers from solids up to the check of one pair. Each group uses only those before it.

use vde_base::{exact, math, primitive, runtime};
use vde_kernels::{convex, mesh};

pub mod boolean;
pub mod brep;
pub mod broad;

pub mod solid;

pub mod shape;

pub mod query;

pub mod check;
