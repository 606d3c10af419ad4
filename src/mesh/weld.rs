//! Gives equal corners one number.
//!
//! A large table misses the cache once for each new vertex. This one is our own because a library's cannot be told
//! which slots to fetch ahead.

use crate::math::{Triangle, Vec3};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::prefetch::prefetch;
use arrayvec::ArrayVec;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Triangles whose slots are fetched together.
const BATCH: usize = 16;

/// The vertices in the order of their first use, and each triangle's numbers for them.
pub fn weld(
    mut triangles: impl Iterator<Item = Triangle>,
    count: usize,
    context: &Context,
) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    // A closed surface has half as many vertices as triangles, and one with cracks somewhat more.
    let mut table = Table { slots: memory::filled(count + 8, 0)?, vertices: memory::with_capacity(count * 2 / 3 + 3)? };
    let mut indices = memory::with_capacity(count)?;
    while indices.len() < count {
        context.check()?;
        let mut batch = ArrayVec::<_, BATCH>::new();
        for triangle in triangles.by_ref().take(BATCH) {
            let hashes = [hash(&triangle[0]), hash(&triangle[1]), hash(&triangle[2])];
            hashes.iter().for_each(|&hash| prefetch(table.slots.as_ptr().wrapping_add(table.home(hash)), 1));
            batch.push((triangle, hashes));
        }
        for ([a, b, c], [x, y, z]) in &batch {
            indices.push([table.number(a, *x)?, table.number(b, *y)?, table.number(c, *z)?]);
        }
    }
    Ok((table.vertices, indices))
}

/// Never 0.
#[inline(always)]
fn hash(point: &Vec3) -> u32 {
    // Adding zero turns -0 into 0. The fold brings a short number's bits down, from where products spread them.
    let bits = |x: f64| (x + 0.0).to_bits() ^ (x + 0.0).to_bits() >> 32;
    let mixed = FxBuildHasher.hash_one((bits(point.x), bits(point.y), bits(point.z)));
    (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32 | 1
}

/// With linear probing, and at most three quarters full.
struct Table {
    /// A vertex's hash above its number, or 0.
    slots: Vec<u64>,
    vertices: Vec<Vec3>,
}

impl Table {
    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 32) as usize
    }

    /// The first slot for a hash that is free, or whose number `is_wanted`.
    #[inline(always)]
    fn probe(&self, hash: u32, is_wanted: impl Fn(u32) -> bool) -> usize {
        let mut at = self.home(hash);
        while self.slots[at] != 0 && !((self.slots[at] >> 32) as u32 == hash && is_wanted(self.slots[at] as u32)) {
            at = if at + 1 < self.slots.len() { at + 1 } else { 0 };
        }
        at
    }

    #[inline(always)]
    fn number(&mut self, point: &Vec3, hash: u32) -> Result<u32> {
        let at = self.probe(hash, |number| self.vertices[number as usize] == *point);
        if self.slots[at] != 0 {
            return Ok(self.slots[at] as u32);
        }
        let number = self.vertices.len() as u32;
        self.vertices.try_push(*point)?;
        self.slots[at] = u64::from(hash) << 32 | u64::from(number);
        if 4 * self.vertices.len() > 3 * self.slots.len() {
            self.grow()?;
        }
        Ok(number)
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let larger = memory::filled(2 * self.slots.len(), 0)?;
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != 0) {
            let at = self.probe((slot >> 32) as u32, |_| false);
            self.slots[at] = slot;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn numbers_are_those_of_a_search_through_the_earlier_corners() {
        let mut random = Random::new(28);
        for count in 0..200 {
            let mut point = || random.on_lattice([1, 3, 50][count % 3]) * [1.0, -1.0][random.below(2)];
            let triangles: Vec<Triangle> = (0..count).map(|_| [point(), point(), point()]).collect();
            let mut seen = Vec::new();
            let mut number = |point: Vec3| {
                seen.extend((!seen.contains(&point)).then_some(point));
                seen.iter().position(|old| *old == point).unwrap() as u32
            };
            let expected: Vec<_> = triangles.iter().map(|triangle| triangle.map(&mut number)).collect();
            assert_eq!(weld(triangles.into_iter(), count, &Context::default()).unwrap(), (seen, expected));
        }
    }
}
