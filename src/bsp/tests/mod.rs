//! Tests of both BSP trees, and the inputs that they have in common.

mod axis;
mod solid;
mod traces;

use super::SolidBsp;
use crate::math::{Aabb, Triangle, Vec3, pow2};
use crate::shape::Shape;
use crate::testing::meshes::{closed_mesh, cuboid, flipped, lathed, mapped, mesh, sphere, tetrahedron};
use crate::testing::{Random, v};
use std::sync::Arc;

/// One of the ways in which an exporter may have changed every coordinate.
fn distortion(random: &mut Random) -> impl Fn(Vec3) -> Vec3 + use<> {
    let (kind, rotation, scale) = (random.below(8), random.rotation(), pow2([-300, -30, 40, 90][random.below(4)]));
    move |p| match kind {
        0 => rotation * p,
        1 => (rotation * p).map(|x| f64::from(x as f32)),
        2 => -p * 0.1,
        3 => (rotation * p * 25.4).add_scalar(1e9),
        4 => p * scale,
        _ => p,
    }
}

/// A point of the lattice, a corner, a point near or on a triangle, or any point around the mesh.
fn hard_point(random: &mut Random, triangles: &[Triangle], distort: impl Fn(Vec3) -> Vec3) -> Vec3 {
    let [a, b, c] = triangles[random.below(triangles.len())];
    match random.below(8) {
        0 | 1 => distort(random.on_lattice(6) * 0.5),
        2 => distort(a),
        3 => distort(a).map(|x| if random.0.bool() { x.next_up() } else { x }),
        4 => distort((a + b + c * 2.0) / 4.0 + random.in_cube() * pow2(-(random.below(60) as i32))),
        _ => distort(random.in_cube() * 3.0),
    }
}

fn solid_of(triangles: &[Triangle]) -> (Arc<Shape>, SolidBsp) {
    let shape = Arc::new(Shape::from(mesh(triangles)));
    (Arc::clone(&shape), SolidBsp::new(shape, 0).unwrap())
}

fn bounds_of(triangles: &[Triangle]) -> Aabb {
    Aabb::of_points(triangles.as_flattened())
}
