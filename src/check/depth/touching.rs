//! Sorts the intruder's triangles that may touch the container into those that are proven shallow, and the rest.

use super::DepthSearch;
use super::inward_offset::Offset;
use super::seeds::Seeds;
use crate::math::Aabb;
use crate::mesh::TrianglePair;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

#[derive(Default)]
pub struct Touching {
    /// Triangles with no point deeper than the pruning threshold.
    pub shallow: Vec<u32>,
    /// Each other triangle with each of the container's that it meets, sorted.
    pub pairs: Vec<TrianglePair>,
    /// The triangles that still touch the container or are in it when they are offset inwards, sorted.
    pub persistent: Vec<u32>,
}

impl DepthSearch<'_> {
    /// `pairs` are those of the two whole meshes, unless they were too many.
    pub(super) fn touching(&self, pairs: Option<&[TrianglePair]>, seeds: &mut Seeds) -> Result<Touching> {
        match pairs {
            Some(pairs) => self.touching_by_pairs(pairs, seeds),
            None => self.touching_by_faces(seeds),
        }
    }

    fn touching_by_pairs(&self, pairs: &[TrianglePair], seeds: &mut Seeds) -> Result<Touching> {
        let by_triangle = || pairs.chunk_by(|x, y| x[0] == y[0]);
        let triangles = memory::collect(by_triangle().map(|pairs| pairs[0][0]))?;
        // Where the solids are known to clash, the proof would mostly fail.
        let proofs = self.are_shallow(if self.is_clash() { &[] } else { &triangles }, Offset::Inwards, None)?;
        let mut touching = Touching::default();
        for (at, pairs) in by_triangle().enumerate() {
            let own = pairs[0][0];
            if proofs.get(at) != Some(&true) {
                touching.persistent.try_push(own)?;
                pairs.iter().try_for_each(|&pair| touching.pairs.try_push(pair))?;
                continue;
            }
            touching.shallow.try_push(own)?;
            // Which side of an open shell is inside is a guess, so it may have moved out of material that both share.
            if self.intruder.solid.is_in_open_shell(own) {
                self.offer_same_facing(seeds, own, &mut pairs.iter().map(|pair| pair[1]))?;
            }
        }
        Ok(touching)
    }

    /// For flush faces, whose pairs of triangles are too many to list. Every triangle near the container is offset, and
    /// pairs are sought only for those that neither offset proves shallow.
    fn touching_by_faces(&self, seeds: &mut Seeds) -> Result<Touching> {
        let (intruder, container) = (self.intruder, self.container);
        let faces = Some(intruder.solid.faces(intruder.topology, self.context)?);
        let reach = container.mesh.bounds().grown(self.query.rounding_tolerance);
        let is_near = |&index: &u32| intruder.counts(index) && reach.meets(&Aabb::of_triangle(&self.triangle(index)));
        let near = memory::collect((0..intruder.mesh.triangle_count() as u32).filter(is_near))?;
        let (mut touching, mut rest) = (Touching::default(), Vec::new());
        for (&index, is_shallow) in near.iter().zip(self.are_shallow(&near, Offset::Inwards, faces)?) {
            if is_shallow { &mut touching.shallow } else { &mut touching.persistent }.try_push(index)?;
        }
        // A face that gets out by moving outwards has the container's material behind it, as a duplicate's has.
        for (&index, is_shallow) in
            touching.persistent.iter().zip(self.are_shallow(&touching.persistent, Offset::Outwards, faces)?)
        {
            if is_shallow {
                seeds.add_same_facing(&self.triangle(index))?;
            }
            if is_shallow { &mut touching.shallow } else { &mut rest }.try_push(index)?;
        }
        touching.pairs = intruder.pairs_of(&rest, container)?;
        Ok(touching)
    }
}
