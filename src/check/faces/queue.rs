//! The pieces that a search has yet to settle, and the limit on its work.

use crate::math::order::ordered;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The work that a search may do after it has looked at each triangle once: about a quarter of a second, and more for
/// each of those triangles.
pub fn budget(triangles: usize) -> usize {
    (1 << 19) + 512 * triangles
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
