//! The hull of points that span space, by randomised incremental construction with exact predicates.
//!
//! Points are added in random rounds that double in size, each along a space-filling curve. That takes O(n log n)
//! time on average whatever the points are, and keeps the work in the cache: Amenta, Choi and Rote, "Incremental
//! Constructions con BRIO" (2003). As in Quickhull, a pending point remembers just one face that it sees. A fixed seed
//! makes the hull deterministic.

use super::HullIndices;
use crate::convex::polytope::Polytope;
use crate::exact::{Sign, orient3d};
use crate::math::order::{MORTON_BITS, morton};
use crate::math::{Aabb, Vec3};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use std::ops::Range;

const NONE: u32 = u32::MAX;

/// The hull of points that are not coplanar.
pub(super) fn build(points: &[Vec3]) -> Result<HullIndices> {
    let mut order = memory::collect(0..points.len() as u32)?;
    loop {
        arrange(points, &mut order)?;
        let arranged = memory::collect(order.iter().map(|&number| points[number as usize]))?;
        let hull = HullBuilder::around(&arranged)?;
        let (corners, vertex_count) = hull.corners()?;
        let corners = memory::collect(corners.iter().map(|&corner| order[corner as usize]))?;
        if corners.len() == vertex_count {
            let faces = hull.polytope.faces().iter().filter(|face| !face.is_removed);
            return Ok((
                corners,
                memory::collect(faces.map(|face| face.corners.map(|corner| order[corner as usize])))?,
            ));
        }
        // A point that was a corner when it was added has ended up inside an edge or a face. Rebuild without those.
        order = corners;
    }
}

fn arrange(points: &[Vec3], order: &mut [u32]) -> Result<()> {
    let bounds = Aabb::of_points(points);
    let scale = f64::from(1 << MORTON_BITS) * bounds.unit_scale();
    let sort_key = |&number: &u32| {
        let cell = ((points[number as usize] - bounds.min) * scale).map(|x| x as usize);
        [morton(cell.into()), number]
    };
    fastrand::Rng::with_seed(0).shuffle(order);
    let mut rest = order;
    while rest.len() > 1024 {
        let round;
        (rest, round) = rest.split_at_mut(rest.len() / 2);
        let mut keys = memory::collect(round.iter().map(sort_key))?;
        sort::pairs(&mut keys)?;
        round.iter_mut().zip(keys).for_each(|(slot, [_, number])| *slot = number);
    }
    Ok(())
}

/// A point that is outside the hull so far.
#[derive(Clone, Copy)]
struct Pending {
    /// A face that the point sees, or `NONE` once it is not outside.
    face: u32,
    /// The next point in that face's conflict list.
    next: u32,
}

struct HullBuilder<'a> {
    points: &'a [Vec3],
    polytope: Polytope<()>,
    /// The state of each point.
    pending: Vec<Pending>,
    /// For each face, the head of its conflict list.
    heads: Vec<u32>,
}

fn is_above(points: &[Vec3], corners: [u32; 3], point: &Vec3) -> bool {
    let [a, b, c] = corners.map(|corner| &points[corner as usize]);
    orient3d(a, b, c, point) == Sign::Positive
}

impl<'a> HullBuilder<'a> {
    /// Builds the hull by adding the points in order.
    fn around(points: &'a [Vec3]) -> Result<Self> {
        let [a, b, c, d] = super::spanning(points)[..] else { unreachable!("the points span space") };
        let span = if is_above(points, [a, b, c], &points[d as usize]) { [b, a, c, d] } else { [a, b, c, d] };
        let pending = memory::filled(points.len(), Pending { face: NONE, next: NONE })?;
        let mut hull = Self { points, polytope: Polytope::tetrahedron(span, 0)?, pending, heads: vec![NONE; 4] };
        (0..points.len()).for_each(|index| hull.assign(index, 0..4));

        let mut removed = Vec::new();
        for (index, point) in points.iter().enumerate() {
            let face = hull.pending[index].face;
            if face == NONE {
                continue;
            }
            removed.try_push(face as usize)?;
            let mut outcome = Ok(());
            let cone = hull.polytope.add_vertex(index as u32, face as usize, |number, face| {
                let sees = is_above(points, face.corners, point);
                if sees && outcome.is_ok() {
                    outcome = removed.try_push(number);
                }
                sees
            })?;
            outcome?;
            cone.clone().try_for_each(|_| hull.heads.try_push(NONE))?;
            // A point that saw a removed face sees one of the cone, or is now inside.
            for face in removed.drain(..) {
                let mut next = hull.heads[face];
                while next != NONE {
                    let other = next as usize;
                    next = hull.pending[other].next;
                    if other != index {
                        hull.assign(other, cone.clone());
                    }
                }
            }
        }
        Ok(hull)
    }

    #[inline(always)]
    fn assign(&mut self, index: usize, mut faces: Range<usize>) {
        let pending = &mut self.pending[index];
        match faces.find(|&face| is_above(self.points, self.polytope.faces()[face].corners, &self.points[index])) {
            Some(face) => {
                (pending.face, pending.next, self.heads[face]) = (face as u32, self.heads[face], index as u32)
            }
            None => pending.face = NONE,
        }
    }

    /// The vertices at which three or more sharp edges meet, and the number of all vertices.
    fn corners(&self) -> Result<(Vec<u32>, usize)> {
        let faces = self.polytope.faces();
        let mut sharp_edges = memory::filled(self.points.len(), 0u8)?;
        let mut face_count = 0;
        for face in faces.iter().filter(|face| !face.is_removed) {
            face_count += 1;
            let [a, b, c] = face.corners.map(|corner| &self.points[corner as usize]);
            for edge in 0..3 {
                let beyond =
                    faces[face.neighbour(edge)].corners.into_iter().find(|corner| !face.corners.contains(corner));
                if beyond.is_some_and(|far| orient3d(a, b, c, &self.points[far as usize]) != Sign::Zero) {
                    let count = &mut sharp_edges[face.corners[edge] as usize];
                    *count = count.saturating_add(1);
                }
            }
        }
        let corners =
            memory::collect((0..self.points.len() as u32).filter(|&number| sharp_edges[number as usize] >= 3))?;
        // Euler's formula.
        Ok((corners, face_count / 2 + 2))
    }
}
