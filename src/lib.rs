//! Exact, vectorised collision queries for CAD.
//!
//! The interface is the C ABI in `include/vde/collision.h`; no Rust item is exported. This crate only links the three
//! that hold the layers: `lib_base.rs`, `lib_kernels.rs` and `lib_system.rs`. `docs/architecture.md` is the map.

extern crate vde_system;
