//! EPA's priority queue, which finds the face of the polytope nearest to the origin.
//!
//! A heap mispredicts a branch at each level, which for the few faces of most queries is a fifth of their time. So
//! the latest faces are kept in an array and scanned, and only older ones move to a heap.

use crate::math::min;
use crate::math::order::ordered;
use crate::runtime::error::Result;
use crate::runtime::memory;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const WINDOW: usize = 128;
const INDEX: u64 = WINDOW as u64 - 1;
const GONE: f64 = f64::MAX;

/// Faces by height. They are numbered in the order pushed, and heights are compared to a relative `2^-45`.
pub struct FaceQueue {
    /// The heights of the faces from `first` on, each with its index in the window in its lowest bits.
    window: [f64; WINDOW],
    first: usize,
    len: usize,
    /// The faces before `first`. Removed ones stay until they come to the top.
    older: BinaryHeap<Reverse<(i64, usize)>>,
}

impl FaceQueue {
    #[inline(always)]
    pub fn new() -> Self {
        Self { window: [GONE; WINDOW], first: 0, len: 0, older: BinaryHeap::new() }
    }

    #[inline(always)]
    pub fn push(&mut self, height: f64) -> Result<()> {
        if self.len == WINDOW {
            self.age()?;
        }
        self.window[self.len % WINDOW] = f64::from_bits(height.to_bits() & !INDEX | self.len as u64);
        self.len += 1;
        Ok(())
    }

    #[cold]
    fn age(&mut self) -> Result<()> {
        memory::reserve(&mut self.older, WINDOW)?;
        let live = self.window.iter().zip(self.first..).filter(|(height, _)| **height != GONE);
        self.older.extend(live.map(|(&height, face)| Reverse((ordered(height), face))));
        (self.window, self.first, self.len) = ([GONE; WINDOW], self.first + WINDOW, 0);
        Ok(())
    }

    #[inline(always)]
    pub fn remove(&mut self, face: usize) {
        if let Some(height) = self.window.get_mut(face.wrapping_sub(self.first)) {
            *height = GONE;
        }
    }

    /// The lowest face that has not been removed. There must be one.
    #[inline(always)]
    pub fn find(&mut self, is_removed: impl Fn(usize) -> bool) -> usize {
        let mut least = [GONE; 8];
        for some in self.window[..self.len.next_multiple_of(32)].as_chunks::<8>().0 {
            least = std::array::from_fn(|i| min(least[i], some[i]));
        }
        let pair = |i: usize| min(least[i], least[i + 4]);
        let least = min(min(pair(0), pair(2)), min(pair(1), pair(3)));
        while let Some(&Reverse((_, face))) = self.older.peek().filter(|top| top.0.0 < ordered(least)) {
            if !is_removed(face) {
                return face;
            }
            self.older.pop();
        }
        self.first + (least.to_bits() & INDEX) as usize
    }
}
