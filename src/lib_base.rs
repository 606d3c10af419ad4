//! The lowest layers. Each uses only those before it.

#[cfg(not(all(target_pointer_width = "64", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("vde-collision supports 64-bit x86 and Arm only");

pub mod runtime;

pub mod math;

pub mod exact;

pub mod primitive;
