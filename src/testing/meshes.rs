use super::v;
use crate::math::{Triangle, Vec3};
use crate::mesh::{Faces, Mesh};
use std::f64::consts::{PI, TAU};

pub fn mesh(triangles: &[Triangle]) -> Mesh {
    Mesh::new(triangles.as_flattened(), Faces::Soup(triangles.len())).unwrap()
}

/// Two triangles for each cell of a grid, anticlockwise in `(i, j)`.
pub fn grid(columns: usize, rows: usize, point: impl Fn(usize, usize) -> Vec3) -> Vec<Triangle> {
    let cells = (0..columns).flat_map(|i| (0..rows).map(move |j| (i, j)));
    let halves = |(i, j)| {
        [[point(i, j), point(i + 1, j), point(i + 1, j + 1)], [point(i, j), point(i + 1, j + 1), point(i, j + 1)]]
    };
    cells.flat_map(halves).collect()
}

/// A closed box that faces outwards, with `cuts` cells along each edge.
pub fn cuboid(min: Vec3, max: Vec3, cuts: usize) -> Vec<Triangle> {
    let at = |k: usize, step: usize| {
        if step == cuts { max[k] } else { min[k] + (max[k] - min[k]) * step as f64 / cuts as f64 }
    };
    let face = |axis: usize, is_top: bool| {
        grid(cuts, cuts, move |i, j| {
            let steps = if is_top { [cuts, i, j] } else { [0, j, i] };
            Vec3::from_fn(|k, _| at(k, steps[(k + 3 - axis) % 3]))
        })
    };
    (0..6).flat_map(|n| face(n / 2, n % 2 == 0)).collect()
}

/// A closed sphere that faces outwards. The triangles at its poles have no area.
pub fn sphere(radius: f64, rings: usize) -> Vec<Triangle> {
    grid(rings, 2 * rings, |i, j| {
        let (down, around) = (PI * i as f64 / rings as f64, TAU * (j % (2 * rings)) as f64 / (2 * rings) as f64);
        let out = if i == rings { 0.0 } else { down.sin() };
        v(out * around.cos(), out * around.sin(), down.cos()) * radius
    })
}
