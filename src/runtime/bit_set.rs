//! A set of small numbers, with a bit for each.

use super::error::Result;
use super::memory;

pub struct BitSet(Vec<u64>);

impl BitSet {
    /// For the numbers below `count`.
    pub fn new(count: usize) -> Result<Self> {
        memory::filled(count.div_ceil(64), 0).map(Self)
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.0[number as usize / 64] >> (number % 64) & 1 != 0
    }

    /// Whether it is new.
    #[inline]
    pub fn insert(&mut self, number: u32) -> bool {
        let is_new = !self.contains(number);
        self.set(number, true);
        is_new
    }

    #[inline]
    pub fn set(&mut self, number: u32, is_member: bool) {
        let word = &mut self.0[number as usize / 64];
        *word = *word & !(1 << (number % 64)) | u64::from(is_member) << (number % 64);
    }
}
