//! Software prefetch. Cache misses on a large tree, or on many poses, are much of a call's time.

const LINE: usize = 64;

/// Starts to load `bytes` bytes from `start`, which need not be valid.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T>(start: *const T, bytes: usize) {
    for line in 0..bytes.div_ceil(LINE) {
        let address = start.cast::<i8>().wrapping_add(line * LINE);
        // SAFETY: the instruction is a hint that never faults, and every processor of the target has it.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::x86_64::_mm_prefetch(address, std::arch::x86_64::_MM_HINT_T0);
            #[cfg(target_arch = "aarch64")]
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
    }
}
