//! Chooses the instruction set at run time: AVX2 where the processor has it, else the target's baseline.
//!
//! A kernel is generic over [`Simd`], marked `#[inline(always)]` like everything it calls with vectors, and entered
//! through [`dispatch!`]. `mul_add` is fused on some SIMD levels only, so it may cull but never produce a result.

pub use fearless_simd::prelude::*;
pub use fearless_simd::{f32x4, f32x8, f64x2, f64x4, i32x4, i32x8, mask64x4, u64x4};

#[cfg(target_arch = "x86_64")]
mod level {
    use crate::runtime::parallel::LockOwner;
    use fearless_simd::Level;
    use fearless_simd::x86::{Avx2, Sse2};
    use std::sync::OnceLock;

    pub type Baseline = Sse2;

    pub const NAMES: (&std::ffi::CStr, &std::ffi::CStr) = (c"avx2", c"sse2");

    static WIDE: OnceLock<Option<Avx2>> = OnceLock::new();

    #[inline(always)]
    pub fn wide() -> Option<Avx2> {
        WIDE.get().copied().unwrap_or_else(detect)
    }

    /// Detects AVX2. A child forked while another thread was in here keeps to the baseline, with the same results.
    #[cold]
    fn detect() -> Option<Avx2> {
        static OWNER: LockOwner = LockOwner::new();
        let ask = || {
            let held_back = std::env::var_os("VDE_SIMD").is_some_and(|value| value == "baseline");
            Level::new().as_avx2().filter(|_| !held_back)
        };
        if OWNER.claim() { *WIDE.get_or_init(ask) } else { None }
    }

    #[inline(always)]
    pub fn baseline() -> Sse2 {
        Level::baseline().as_sse2().expect("every x86-64 processor has SSE2")
    }
}

#[cfg(target_arch = "aarch64")]
mod level {
    use fearless_simd::Level;
    use fearless_simd::aarch64::Neon;

    pub type Baseline = Neon;

    pub const NAMES: (&std::ffi::CStr, &std::ffi::CStr) = (c"neon", c"neon");

    #[inline(always)]
    pub fn wide() -> Option<Neon> {
        None
    }

    #[inline(always)]
    pub fn baseline() -> Neon {
        Level::baseline().as_neon().expect("every AArch64 processor has NEON")
    }
}

pub use level::baseline;

/// The SIMD level above the baseline, if it is available and enabled.
#[inline(always)]
pub fn wide() -> Option<impl Simd> {
    #[cfg(test)]
    if BASELINE_ONLY.get() {
        return None;
    }
    level::wide()
}

/// Whether `S` is the target's best SIMD level. The kernels of any other may trade some speed for less code.
pub const fn is_fastest<S: Simd>() -> bool {
    cfg!(target_arch = "aarch64") || size_of::<S::f64s>() == size_of::<[f64; 4]>()
}

pub fn level_name() -> &'static std::ffi::CStr {
    if wide().is_some() { level::NAMES.0 } else { level::NAMES.1 }
}

/// Evaluates the expression, compiled once for each SIMD level, with `$simd` bound to the level in use.
///
/// Each use is compiled again wherever its function is inlined, so large kernels go in `#[inline(never)]` functions.
#[macro_export]
macro_rules! dispatch {
    ($simd:ident => $kernel:expr) => {
        match $crate::runtime::simd::wide() {
            Some($simd) => $crate::runtime::simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $kernel,
            ),
            None => $crate::runtime::simd::at_baseline(
                #[inline(always)]
                |$simd| $kernel,
            ),
        }
    };
}
pub use dispatch;

/// [`presimplify`] for an expression.
#[macro_export]
macro_rules! presimplified {
    ($simd:expr, $operation:expr) => {
        $crate::runtime::simd::presimplify(
            $simd,
            #[inline(always)]
            || $operation,
        )
    };
}
pub use presimplified;

/// Runs a small vector operation, as a separate function on SIMD levels with narrow registers.
///
/// LLVM expands all `#[inline(always)]` calls before it simplifies any, and there each vector is split and joined again
/// through many of them. A function is simplified once, to a few instructions, and then inlined. The fastest level
/// does without this, which costs it up to a tenth of its speed.
#[inline(always)]
pub fn presimplify<S: Simd, R>(simd: S, operation: impl FnOnce() -> R) -> R {
    if const { is_fastest::<S>() } { operation() } else { simd.vectorize(operation) }
}

/// Keeps the baseline copy of a kernel out of its caller, where LLVM would optimise it a second time.
#[inline(never)]
pub fn at_baseline<R>(kernel: impl FnOnce(level::Baseline) -> R) -> R {
    kernel(baseline())
}

/// `[f(0), f(1), f(2)]`, spelt out so that it is certain to be inlined into a kernel.
#[macro_export]
macro_rules! each3 {
    ($k:ident => $item:expr) => {
        [
            {
                let $k = 0usize;
                $item
            },
            {
                let $k = 1usize;
                $item
            },
            {
                let $k = 2usize;
                $item
            },
        ]
    };
}
pub use each3;

/// The positions of the set bits of a lane mask, lowest first.
#[inline(always)]
pub fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[cfg(test)]
thread_local!(static BASELINE_ONLY: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

/// Runs `work` on both SIMD levels, and returns its result after checking that it is the same on each.
#[cfg(test)]
pub fn on_each_level<T: PartialEq + std::fmt::Debug>(work: impl Fn() -> T) -> T {
    let best = work();
    BASELINE_ONLY.set(true);
    let baseline = work();
    BASELINE_ONLY.set(false);
    assert_eq!(best, baseline, "the SIMD levels disagree");
    best
}
