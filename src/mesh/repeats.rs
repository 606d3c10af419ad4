//! Triangles that a mesh has more than once, corner for corner.

use crate::error::Result;
use crate::memory::{self, Groups, TryPush};
use crate::sort;

/// Only a vertex with more triangles is searched. A few repeats cost a query too little to be worth finding.
const FEW: usize = 16;

pub struct Repeats {
    /// The index of each repeat and that of the first triangle like it, its original. Sorted.
    by_repeat: Vec<[u32; 2]>,
    /// The same the other way round.
    by_original: Vec<[u32; 2]>,
}

impl Repeats {
    pub(super) fn new(corners: &[[u32; 3]], fans: &Groups<u32>, vertex_count: usize) -> Result<Self> {
        let mut by_repeat = Vec::new();
        for vertex in (0..vertex_count).filter(|&vertex| fans.at(vertex).len() > FEW) {
            let fan = fans.at(vertex).iter().map(|&index| (corners[index as usize], index));
            let mut starting = memory::collect(fan.filter(|(corners, _)| corners[0] as usize == vertex))?;
            sort::by(&mut starting, Ord::cmp)?;
            starting.dedup();
            for alike in starting.chunk_by(|a, b| a.0 == b.0) {
                alike[1..].iter().try_for_each(|repeat| by_repeat.try_push([repeat.1, alike[0].1]))?;
            }
        }
        sort::pairs(&mut by_repeat)?;
        let mut by_original = memory::collect(by_repeat.iter().map(|&[repeat, original]| [original, repeat]))?;
        sort::pairs(&mut by_original)?;
        Ok(Self { by_repeat, by_original })
    }

    pub fn is_empty(&self) -> bool {
        self.by_repeat.is_empty()
    }

    /// A triangle that is no repeat is its own.
    pub fn original(&self, index: u32) -> u32 {
        self.by_repeat.binary_search_by_key(&index, |pair| pair[0]).map_or(index, |at| self.by_repeat[at][1])
    }

    /// Those of an original, in order.
    pub fn of(&self, original: u32) -> impl ExactSizeIterator<Item = u32> + Clone {
        let [from, to] = [original, original + 1].map(|end| self.by_original.partition_point(|pair| pair[0] < end));
        self.by_original[from..to].iter().map(|pair| pair[1])
    }

    /// An original and then its repeats.
    pub fn all_like(&self, original: u32) -> impl Iterator<Item = u32> + Clone {
        [original].into_iter().chain(self.of(original))
    }
}
