//! The volume and the moment that two unions of convex polyhedra share, in rational arithmetic.

use crate::rational::{Point, Q, Signed, ToPrimitive, Zero, cross, dot, point};
use crate::{Triangle, Vec3};
use std::array::from_fn;

type Polygon = Vec<Point>;

pub struct Polyhedron {
    faces: Vec<Polygon>,
    /// The outward normal of each face, and its dot product with the face's points.
    planes: Vec<(Point, Q)>,
}

impl Polyhedron {
    /// From the outward triangles of a convex solid, each moved by `shift` with no rounding.
    pub fn new(triangles: &[Triangle], shift: &Vec3) -> Self {
        let shift = point(shift);
        let moved = |corner: &Vec3| -> Point {
            let corner = point(corner);
            from_fn(|k| &corner[k] + &shift[k])
        };
        let faces: Vec<Polygon> = triangles.iter().map(|triangle| triangle.iter().map(moved).collect()).collect();
        let plane = |face: &Polygon| {
            let [u, v] = [1, 2].map(|at| from_fn(|k| &face[at][k] - &face[0][k]));
            let normal = cross(&u, &v);
            let offset = dot(&normal, &face[0]);
            (normal, offset)
        };
        Self { planes: faces.iter().map(plane).collect(), faces }
    }

    /// Returns the part of a polygon that is inside, and adds the other parts to `outside`.
    ///
    /// Ties are broken as if every polyhedron had grown a little, each by a different amount. So a polygon that lies in
    /// a face is inside if it faces the other way, or if this polyhedron has grown more than the polygon's own.
    fn clip(&self, mut polygon: Polygon, facing: &Point, has_grown_more: bool, outside: &mut Vec<Polygon>) -> Polygon {
        for (normal, offset) in &self.planes {
            let heights: Vec<Q> = polygon.iter().map(|corner| dot(normal, corner) - offset).collect();
            let (is_above, is_below) = (heights.iter().any(Q::is_positive), heights.iter().any(Q::is_negative));
            if is_above && is_below {
                outside.push(below(&polygon, &heights.iter().map(|height| -height).collect::<Vec<_>>()));
                polygon = below(&polygon, &heights);
            } else if is_above || !(is_below || has_grown_more || dot(normal, facing).is_negative()) {
                outside.push(polygon);
                return Vec::new();
            }
        }
        polygon
    }
}

/// The part of a convex polygon whose height is at most 0.
fn below(polygon: &Polygon, heights: &[Q]) -> Polygon {
    let mut kept = Vec::new();
    for (at, next) in (0..polygon.len()).map(|at| (at, (at + 1) % polygon.len())) {
        kept.extend((!heights[at].is_positive()).then(|| polygon[at].clone()));
        if (heights[at].signum() * heights[next].signum()).is_negative() {
            let share = &heights[at] / (&heights[at] - &heights[next]);
            kept.push(from_fn(|k| &polygon[at][k] + (&polygon[next][k] - &polygon[at][k]) * &share));
        }
    }
    kept
}

/// The parts of the faces of each union that bound it and are inside the other.
fn common_boundary(unions: [&[Polyhedron]; 2]) -> Vec<Polygon> {
    let all = || (0..2).flat_map(|side| unions[side].iter().enumerate().map(move |(at, one)| ((side, at), one)));
    let mut boundary = Vec::new();
    for (own, polyhedron) in all() {
        for (face, (facing, _)) in polyhedron.faces.iter().zip(&polyhedron.planes) {
            let mut left = vec![face.clone()];
            for side in [own.0, 1 - own.0] {
                for (rank, other) in all().filter(|(rank, _)| rank.0 == side && *rank != own) {
                    for polygon in std::mem::take(&mut left) {
                        let inside = other.clip(polygon, facing, rank < own, &mut left);
                        boundary.extend((side != own.0).then_some(inside));
                    }
                }
            }
        }
    }
    boundary
}

/// The common volume, and its first moment about the origin.
pub fn common_mass(unions: [&[Polyhedron]; 2]) -> (f64, Vec3) {
    let (mut volume, mut moment) = (Q::zero(), point(&Vec3::zeros()));
    for polygon in common_boundary(unions) {
        for at in 2..polygon.len() {
            let [a, b, c] = [0, at - 1, at].map(|at| &polygon[at]);
            let cone = dot(a, &cross(b, c));
            (0..3).for_each(|k| moment[k] += (&a[k] + &b[k] + &c[k]) * &cone);
            volume += cone;
        }
    }
    (volume.to_f64().unwrap() / 6.0, Vec3::from(moment.map(|sum| sum.to_f64().unwrap() / 24.0)))
}
