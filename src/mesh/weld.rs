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
    triangles: impl Iterator<Item = Triangle>,
    count: usize,
    context: &Context,
) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    // A closed surface has half as many vertices as triangles, and one with cracks somewhat more.
    weld_groups(triangles, count, count * 2 / 3, context)
}

/// [`weld`] for triangles whose `indices` already name some equal corners alike, from `base` on. `corner` gives a
/// triangle's corner, and is asked only for the first of each name.
pub fn weld_indexed(
    (indices, base): (&[[u32; 3]], u32),
    vertex_count: usize,
    corner: impl Fn(usize, usize) -> Vec3,
    context: &Context,
) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let (mut ranks, mut firsts) = (memory::filled(vertex_count, u32::MAX)?, memory::filled(vertex_count + 1, 0)?);
    let mut used = 0;
    for (&name, place) in indices.as_flattened().iter().zip(0u32..) {
        let rank = &mut ranks[(name - base) as usize];
        (*rank, firsts[used as usize]) = ((*rank).min(used), place);
        used += u32::from(*rank == used);
    }
    let points = firsts[..used as usize].iter().map(|&place| [corner(place as usize / 3, place as usize % 3)]);
    let (vertices, numbers) = weld_groups(points, used as usize, used as usize, context)?;
    let number = |name: u32| numbers[ranks[(name - base) as usize] as usize][0];
    Ok((vertices, memory::collect(indices.iter().map(|&[a, b, c]| [number(a), number(b), number(c)]))?))
}

fn weld_groups<const N: usize>(
    mut groups: impl Iterator<Item = [Vec3; N]>,
    count: usize,
    expected: usize,
    context: &Context,
) -> Result<(Vec<Vec3>, Vec<[u32; N]>)> {
    let slots = memory::filled(expected * if N == 1 { 4 } else { 3 } / 2 + 8, 0)?;
    let (mut table, mut indices) =
        (Table { slots, vertices: memory::with_capacity(expected + 3)? }, memory::with_capacity(count)?);
    while indices.len() < count {
        context.check()?;
        let mut batch = ArrayVec::<_, BATCH>::new();
        for group in groups.by_ref().take(BATCH) {
            let hashes: [u32; N] = std::array::from_fn(|at| hash(&group[at]));
            hashes.iter().for_each(|&hash| prefetch(table.slots.as_ptr().wrapping_add(table.home(hash)), 1));
            batch.push((group, hashes));
        }
        for (group, hashes) in &batch {
            let mut numbers = [0; N];
            for at in 0..N {
                numbers[at] = table.number(&group[at], hashes[at])?;
            }
            indices.push(numbers);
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
            let (context, welded) = (&Context::default(), (seen, expected));
            assert_eq!(weld(triangles.iter().copied(), count, context).unwrap(), welded);
            // Each vertex has two names.
            let names: Vec<_> = welded.1.iter().map(|all| all.map(|at| 1 + 2 * at + random.below(2) as u32)).collect();
            let corner = |triangle: usize, at: usize| triangles[triangle][at];
            assert_eq!(weld_indexed((&names, 1), 2 * welded.0.len(), corner, context).unwrap(), welded);
        }
    }
}
