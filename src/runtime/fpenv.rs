//! The floating-point mode. Every error bound in the library assumes rounding to nearest, gradual underflow and
//! no traps, and a host may have set any other mode.

#![allow(unsafe_code)]

use std::hint::black_box;

/// The contents of the processor's floating-point control register.
#[derive(Clone, Copy)]
pub struct Mode(register::Word);

impl Mode {
    pub const STANDARD: Self = Self(register::STANDARD);

    #[inline(always)]
    pub fn current() -> Self {
        Self(register::read())
    }

    #[inline(always)]
    pub fn is_standard(self) -> bool {
        self.0 & register::CONTROL == register::STANDARD
    }

    /// Runs `work` in this mode, then restores the current one, also on a panic.
    ///
    /// The compiler does not know that arithmetic depends on the mode. It cannot move any across the switch
    /// only because `work` is an opaque call.
    #[cold]
    #[inline(never)]
    pub fn run(self, work: &mut dyn FnMut()) {
        struct Restore(Mode);
        impl Drop for Restore {
            fn drop(&mut self) {
                register::write(self.0.0);
            }
        }
        let _restore = Restore(Self::current());
        register::write(self.0);
        black_box(work)();
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;
    use std::mem::MaybeUninit;

    pub type Word = u32;
    /// All of MXCSR but its six sticky flags.
    pub const CONTROL: Word = 0xFFC0;
    pub const STANDARD: Word = 0x1F80;

    #[inline(always)]
    pub fn read() -> Word {
        let mut word = MaybeUninit::<Word>::uninit();
        // SAFETY: the instruction writes the four bytes of `word` and nothing else.
        unsafe {
            asm!("stmxcsr [{}]", in(reg) word.as_mut_ptr(), options(nostack, preserves_flags));
            word.assume_init()
        }
    }

    pub fn write(word: Word) {
        // SAFETY: `word` is the standard mode or came from `read`, so no reserved bit is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &word, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Word = u64;
    /// FPCR holds control bits alone.
    pub const CONTROL: Word = Word::MAX;
    pub const STANDARD: Word = 0;

    #[inline(always)]
    pub fn read() -> Word {
        let word;
        // SAFETY: reading FPCR has no effect.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: `word` is the standard mode or came from `read`, so no reserved bit is set.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack)) };
    }
}
