//! The meshes that both trees are tried on.

mod axis;
mod solid;
mod traces;

use super::SolidBsp;
use crate::math::{Aabb, Triangle, Vec3, pow2};
use crate::shape::Shape;
use crate::testing::meshes::{cuboid, grid, mesh, sphere};
use crate::testing::{Random, v};
use std::f64::consts::TAU;
use std::sync::Arc;

fn mapped(triangles: &[Triangle], map: impl Fn(Vec3) -> Vec3) -> Vec<Triangle> {
    triangles.iter().map(|triangle| triangle.map(&map)).collect()
}

fn flipped(triangles: &[Triangle]) -> Vec<Triangle> {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

/// The surface that a closed outline of (radius, height) makes about z. Where it is on the axis there are fans.
fn lathed(outline: &[(f64, f64)], steps: usize) -> Vec<Triangle> {
    grid(steps, outline.len(), |i, j| {
        let ((radius, height), angle) = (outline[j % outline.len()], TAU * (i % steps) as f64 / steps as f64);
        v(radius * angle.cos(), radius * angle.sin(), height)
    })
}

fn tetrahedron([a, b, c, d]: [Vec3; 4]) -> Vec<Triangle> {
    vec![[a, c, b], [a, b, d], [b, c, d], [c, a, d]]
}

const KINDS: usize = 9;

/// A closed mesh a few units across, with one of the faults that real ones have.
fn closed_mesh(random: &mut Random, kind: usize) -> Vec<Triangle> {
    let block = |random: &mut Random| {
        let corner = random.on_lattice(1);
        cuboid(corner, corner + random.on_lattice(1).add_scalar(1.0), 1 + random.below(2))
    };
    match kind % KINDS {
        0 => cuboid(v(-1, -2, -1), v(2, 1, 1), 4),
        1 => sphere(2.0, 7),
        // A cavity with an island in it.
        2 => [cuboid(v(-2, -2, -2), v(2, 2, 2), 2), flipped(&sphere(1.5, 4)), sphere(0.5, 3)].concat(),
        // Blocks that overlap, share faces, repeat, cancel or are flat.
        3 => (0..6).flat_map(|n| if n == 0 { flipped(&block(random)) } else { block(random) }).collect(),
        4 => (0..5).flat_map(|_| tetrahedron([(); 4].map(|()| random.on_lattice(2)))).collect(),
        5 => lathed(&[(1.0, -1.0), (2.0, -1.0), (2.0, 1.0), (1.0, 1.0)], 24),
        6 => lathed(&[(0.0, -2.0), (1.0, -2.0), (0.0, 2.0)], 30),
        // A block with a sheet, a whisker and a speck.
        7 => {
            let [a, b, c, d, e] = [(); 5].map(|()| random.on_lattice(3));
            [block(random), vec![[a, b, c], [a, c, b], [c, d, d], [e; 3]]].concat()
        }
        // Slivers, and a foil.
        _ => {
            let [a, b, c] = [(); 3].map(|()| random.in_cube() * 2.0);
            let thin = [[a, b, c, (a + b + c) / 3.0], [a, b, (a + b) / 2.0 + c * 1e-12, -c]];
            [tetrahedron(thin[0]), tetrahedron(thin[1]), cuboid(v(-2, -2, 1), v(2, 2, 1.0 + 1e-15), 2)].concat()
        }
    }
}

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
    let shape = Arc::new(Shape::Mesh(mesh(triangles)));
    (Arc::clone(&shape), SolidBsp::new(shape, 0).unwrap())
}

fn bounds_of(triangles: &[Triangle]) -> Aabb {
    Aabb::of_points(triangles.as_flattened())
}
