//! The pieces that a search has yet to settle, and the limit on its work.

use crate::math::order::ordered;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The work that a search may do after it has looked at each triangle once.
pub struct Budget {
    /// A search that is this far asks for less accuracy, and gets one more share.
    limit: usize,
    share: usize,
    shares_left: u32,
}

impl Budget {
    /// By how much the accuracy is then relaxed.
    const RELAXED: f64 = 8.0;

    /// In all about a quarter of a second, and more for each triangle.
    pub fn new(spent: usize, triangles: usize) -> Self {
        let share = (1 << 16) + 64 * triangles;
        Self { limit: spent + 5 * share, share, shares_left: 3 }
    }

    /// What to multiply the accuracy by, given the work so far. `None` if the search must end.
    pub fn relaxation(&mut self, spent: usize) -> Option<f64> {
        if spent <= self.limit {
            return Some(1.0);
        }
        (self.limit, self.shares_left) = (self.limit + self.share, self.shares_left.checked_sub(1)?);
        Some(Self::RELAXED)
    }
}

/// Gives the item with the greatest key first, and of two such the older.
pub struct Queue<T> {
    heap: BinaryHeap<(i64, Reverse<usize>)>,
    items: Vec<(f64, T)>,
}

impl<T: Copy> Queue<T> {
    pub fn new() -> Self {
        Self { heap: BinaryHeap::new(), items: Vec::new() }
    }

    pub fn push(&mut self, key: f64, item: T) -> Result<()> {
        memory::reserve(&mut self.heap, 1)?;
        self.heap.push((ordered(key), Reverse(self.items.len())));
        self.items.try_push((key, item))
    }

    pub fn pop(&mut self) -> Option<(f64, T)> {
        self.heap.pop().map(|(_, Reverse(at))| self.items[at])
    }
}
