//! The hull of points that span space, on exact signs.
//!
//! Points are added in random order, which takes O(n log n) time on average whatever they are: Clarkson and Shor,
//! "Applications of Random Sampling in Computational Geometry, II" (1989). As in Quickhull, a waiting point remembers
//! just one face that it sees. The order is fixed by a seed, so the hull is always the same.

use super::Outline;
use crate::convex::polytope::Polytope;
use crate::error::Result;
use crate::exact::{Sign, orient3d};
use crate::math::Vec3;
use crate::memory::{self, TryPush};
use std::ops::Range;

const NONE: u32 = u32::MAX;

/// `span` is four of the points that are not coplanar.
pub(super) fn build(points: &[Vec3], span: [u32; 4]) -> Result<Outline> {
    let first = Growing::around(points, span, memory::collect(0..points.len() as u32)?)?;
    let (corners, vertex_count) = first.corners()?;
    // A point that was a corner when it was added may have ended up inside an edge or a face.
    let last = if corners.len() == vertex_count {
        first
    } else {
        let kept = memory::collect(corners.iter().map(|&corner| points[corner as usize]))?;
        let span = super::spanning(&kept);
        Growing::around(
            points,
            [0, 1, 2, 3].map(|i| corners[span[i] as usize]),
            memory::collect(corners.iter().copied())?,
        )?
    };
    let faces = last.polytope.faces().iter().filter(|face| !face.is_removed).map(|face| face.corners);
    Ok((corners, memory::collect(faces)?))
}

/// A point that is outside the hull so far.
#[derive(Clone, Copy)]
struct Waiting {
    point: Vec3,
    /// A face that it sees, or `NONE` once it is not outside.
    face: u32,
    /// The next point that waits on that face.
    next: u32,
}

struct Growing<'a> {
    points: &'a [Vec3],
    polytope: Polytope,
    /// In the order of adding.
    waiting: Vec<Waiting>,
    /// For each face, the first point that waits on it.
    heads: Vec<u32>,
}

fn is_above(points: &[Vec3], corners: [u32; 3], point: &Vec3) -> bool {
    let [a, b, c] = corners.map(|corner| &points[corner as usize]);
    orient3d(a, b, c, point) == Sign::Positive
}

impl<'a> Growing<'a> {
    fn around(points: &'a [Vec3], [a, b, c, d]: [u32; 4], mut order: Vec<u32>) -> Result<Self> {
        fastrand::Rng::with_seed(0).shuffle(&mut order);
        let span = if is_above(points, [a, b, c], &points[d as usize]) { [b, a, c, d] } else { [a, b, c, d] };
        let waiting = order.iter().map(|&number| Waiting { point: points[number as usize], face: NONE, next: NONE });
        let mut hull = Self {
            points,
            polytope: Polytope::tetrahedron(span, 0)?,
            waiting: memory::collect(waiting)?,
            heads: vec![NONE; 4],
        };
        (0..order.len()).for_each(|turn| hull.assign(turn, 0..4));

        let mut removed = Vec::new();
        for (turn, &number) in order.iter().enumerate() {
            let Waiting { point, face, .. } = hull.waiting[turn];
            if face == NONE {
                continue;
            }
            removed.try_push(face as usize)?;
            let mut outcome = Ok(());
            let cone = hull.polytope.add_vertex(number, face as usize, |number, face| {
                let sees = is_above(points, face.corners, &point);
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
                    next = hull.waiting[other].next;
                    if other != turn {
                        hull.assign(other, cone.clone());
                    }
                }
            }
        }
        Ok(hull)
    }

    #[inline(always)]
    fn assign(&mut self, turn: usize, mut faces: Range<usize>) {
        let waiting = &mut self.waiting[turn];
        match faces.find(|&face| is_above(self.points, self.polytope.faces()[face].corners, &waiting.point)) {
            Some(face) => (waiting.face, waiting.next, self.heads[face]) = (face as u32, self.heads[face], turn as u32),
            None => waiting.face = NONE,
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
