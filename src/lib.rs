//! Exact, vectorised collision queries for CAD.
//!
//! The interface is the C ABI in `include/vde/collision.h`; no Rust item is exported. This crate only links the five
//! that hold the layers. `docs/architecture.md` is the map.

extern crate vde_ffi;
