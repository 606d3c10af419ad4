//! Union-find over the numbers from 0 up.

use super::error::Result;
use super::memory;

/// Each set is known by its lowest member.
pub struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub fn new(count: usize) -> Result<Self> {
        memory::collect(0..count as u32).map(Self)
    }

    #[inline]
    pub fn find(&mut self, mut member: u32) -> u32 {
        let parents = &mut self.0;
        while parents[member as usize] != member {
            parents[member as usize] = parents[parents[member as usize] as usize];
            member = parents[member as usize];
        }
        member
    }

    #[inline]
    pub fn unite(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// The set of each number.
    pub fn into_sets(self) -> Vec<u32> {
        // No parent is above its child.
        let mut parents = self.0;
        (0..parents.len()).for_each(|member| parents[member] = parents[parents[member] as usize]);
        parents
    }
}
