//! Triangles that a mesh has more than once, corner for corner.

use crate::runtime::csr::Csr;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

/// Only a vertex with more triangles is searched. A few repeats cost a query too little to be worth finding.
const FEW: usize = 16;

pub struct DuplicateTriangles {
    /// The index of each repeat and that of the first triangle like it, its original. Sorted.
    by_duplicate: Vec<[u32; 2]>,
    /// The same the other way round.
    by_original: Vec<[u32; 2]>,
}

impl DuplicateTriangles {
    pub(super) fn new(indices: &[[u32; 3]], vertex_triangles: &Csr<u32>, vertex_count: usize) -> Result<Self> {
        let mut by_duplicate = Vec::new();
        for vertex in (0..vertex_count).filter(|&vertex| vertex_triangles.at(vertex).len() > FEW) {
            let fan = vertex_triangles.at(vertex).iter().map(|&index| (indices[index as usize], index));
            let mut starting = memory::collect(fan.filter(|(indices, _)| indices[0] as usize == vertex))?;
            sort::by(&mut starting, Ord::cmp)?;
            starting.dedup();
            for alike in starting.chunk_by(|a, b| a.0 == b.0) {
                alike[1..].iter().try_for_each(|repeat| by_duplicate.try_push([repeat.1, alike[0].1]))?;
            }
        }
        sort::pairs(&mut by_duplicate)?;
        let mut by_original = memory::collect(by_duplicate.iter().map(|&[repeat, original]| [original, repeat]))?;
        sort::pairs(&mut by_original)?;
        Ok(Self { by_duplicate, by_original })
    }

    /// A triangle that is no repeat is its own.
    pub fn original(&self, index: u32) -> u32 {
        self.by_duplicate.binary_search_by_key(&index, |pair| pair[0]).map_or(index, |at| self.by_duplicate[at][1])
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
