//! The C ABI. Each function here reads its arguments, calls the core and writes the result; none holds geometry.
//!
//! cbindgen makes `include/vde/collision.h` from this folder, comments and all. The rules for pointers are stated
//! once, at the top of that header, and they are the safety contract of every function here.

#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

mod arguments;
mod boundary;
mod convex;
mod library;
mod mesh;
mod primitives;
mod shape;
mod status;
#[cfg(test)]
mod tests;
mod types;
mod world;
