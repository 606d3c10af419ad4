//! What the fuzz targets share. Each is a host of the C ABI that knows what the answers have to be.

pub mod call;
pub mod faults;
pub mod input;
pub mod lathe;
pub mod part;
pub mod polyhedra;
pub mod stage;

pub use vde_collision::fuzz::abi::*;
pub use vde_collision::fuzz::*;

use std::panic;

/// The absolute error that the manual allows in every inexact answer, for underflow.
pub const UNDERFLOW_ERROR: f64 = 1e-270;

/// Declares a target, which is a function of an [`input::Input`].
#[macro_export]
macro_rules! target {
    ($run:ident) => {
        libfuzzer_sys::fuzz_target!(init: $crate::start(), |bytes: &[u8]| $run(&mut $crate::input::Input::new(bytes)));
    };
}

/// The library's first call silences panics. Here they have to reach libFuzzer, the library's own too.
pub fn start() {
    let hook = panic::take_hook();
    assert_eq!(vde_set_thread_count(1), VDE_OK);
    panic::set_hook(hook);
}
