//! What every layer needs and no geometry: errors, memory, threads, cancelling, counting, dispatch and sorting.

pub mod bit_set;
pub mod context;
pub mod csr;
pub mod disjoint_sets;
pub mod error;
pub mod fpenv;
pub mod memory;
pub mod parallel;
pub mod prefetch;
pub mod simd;
pub mod sort;
pub mod stats;
pub mod try_once;
pub mod unwind;
