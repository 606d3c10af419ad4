//! The C ABI. Each function here reads its arguments, calls the core and writes the result; none holds geometry.
//!
//! cbindgen makes `include/vde/collision.h` from this folder, comments and all. The rules for pointers are stated
//! once, at the top of that header, and they are the safety contract of every function here.

#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

// The header follows this order.
mod status;

mod arguments;
mod boundary;
mod library;
mod threads;
mod types;

mod pose;

mod primitives;

mod gjk;

mod shape;

mod mesh;

mod curves;
mod hierarchy;

mod counts;

mod convex;

mod bounds;
mod contact;

mod world;

mod check;

mod bsp;
mod cast;
mod probe;
mod response;

/// All that the header declares, for callers in Rust.
#[cfg(any(test, feature = "fuzz"))]
#[allow(unused_imports)]
pub mod abi {
    pub use super::{boundary::vde_last_error, library::*, pose::*, status::*, threads::*, types::*};
    pub use super::{bounds::*, check::*, contact::*, convex::*, gjk::*, mesh::*, primitives::*, shape::*, world::*};
    pub use super::{bsp::*, cast::*, counts::*, curves::*, hierarchy::*, probe::*, response::*};
}

#[cfg(test)]
mod tests;
