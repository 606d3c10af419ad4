//! The C ABI. Each function here reads its arguments, calls the core and writes the result; none holds geometry.
//!
//! cbindgen makes `include/vde/collision.h` from this folder, comments and all. The rules for pointers are stated
//! once, at the top of that header, and they are the safety contract of every function here.

#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

mod arguments;
mod reentry;

// The header has these sections, in this order. Each holds what its modules export.

// Section: Statuses and errors
mod status;

mod boundary;

// Section: Version, threads and progress
mod library;
mod progress;
mod threads;

// Section: Points, rays, boxes and poses
mod types;

mod pose;

// Section: Queries on primitives
mod primitives;

// Section: GJK and EPA on support callbacks
mod gjk;

// Section: Queries on any shape
mod shape;

mod rays;

// Section: Meshes
mod mesh;

// Section: True faces
mod faces;

// Section: Intersection curves
mod curves;

// Section: Deformed meshes, tree statistics and counters
mod hierarchy;

mod counts;

// Section: Convex shapes
mod convex;

// Section: Compounds
mod compound;

// Section: Bounding volumes
mod bounds;

// Section: Contacts and manifolds
mod contact;

// Section: The solid of a mesh
mod solid;

// Section: The check: clash, contact and clearance
mod check;

// Section: The world: bodies, pairs and queries
mod world;

// Section: Signed distances of many points
mod signed_distance;

// Section: What solids share: volumes, regions, patches and escapes
mod common;
mod details;

// Section: BSP trees
mod bsp;

// Section: Shape casts and probes
mod cast;
mod probe;

// Section: Collision response
mod response;

// Section: Mechanisms
mod mechanism;

/// All that the header declares, for callers in Rust.
#[cfg(any(test, feature = "fuzz"))]
#[allow(unused_imports)]
pub mod abi {
    pub use super::{boundary::vde_last_error, library::*, pose::*, progress::*, status::*, threads::*, types::*};
    pub use super::{bounds::*, check::*, contact::*, convex::*, gjk::*, mesh::*, primitives::*, shape::*, world::*};
    pub use super::{bsp::*, cast::*, counts::*, curves::*, faces::*, hierarchy::*, probe::*, response::*, solid::*};
    pub use super::{common::*, compound::*, details::*, mechanism::*, rays::*, signed_distance::*};
}

#[cfg(test)]
mod tests;
