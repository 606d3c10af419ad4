use super::{Random, v};
use crate::math::{Triangle, Vec3, unit};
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

pub fn tetrahedron([a, b, c, d]: [Vec3; 4]) -> Vec<Triangle> {
    vec![[a, c, b], [a, b, d], [b, c, d], [c, a, d]]
}

/// A closed sphere that faces outwards. The triangles at its poles have no area.
pub fn sphere(radius: f64, rings: usize) -> Vec<Triangle> {
    grid(rings, 2 * rings, |i, j| {
        let (down, around) = (PI * i as f64 / rings as f64, TAU * (j % (2 * rings)) as f64 / (2 * rings) as f64);
        let out = if i == rings { 0.0 } else { down.sin() };
        v(out * around.cos(), out * around.sin(), down.cos()) * radius
    })
}

pub fn flipped(triangles: &[Triangle]) -> Vec<Triangle> {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

/// The sum of the triangles' solid angles, in whole turns and with no sign.
pub fn winding(triangles: &[Triangle], point: &Vec3) -> f64 {
    let angle = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| unit(&(corner - point)).unwrap_or_default());
        a.dot(&b.cross(&c)).atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a)) / (2.0 * PI)
    };
    triangles.iter().map(angle).sum::<f64>().abs()
}

pub fn mapped(triangles: &[Triangle], map: impl Fn(Vec3) -> Vec3) -> Vec<Triangle> {
    triangles.iter().map(|triangle| triangle.map(&map)).collect()
}

/// The surface that a closed outline of (radius, height) makes about z. Where it is on the axis there are fans.
pub fn lathed(outline: &[(f64, f64)], steps: usize) -> Vec<Triangle> {
    grid(steps, outline.len(), |i, j| {
        let ((radius, height), angle) = (outline[j % outline.len()], TAU * (i % steps) as f64 / steps as f64);
        v(radius * angle.cos(), radius * angle.sin(), height)
    })
}

const KINDS: usize = 9;

/// A closed mesh a few units across, with one of the faults that real ones have.
pub fn closed_mesh(random: &mut Random, kind: usize) -> Vec<Triangle> {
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
