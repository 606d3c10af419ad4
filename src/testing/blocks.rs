//! Solids made of boxes on a lattice, whose inside and depth follow from counting cubes. And the faults that exporters
//! give their meshes.

use super::meshes::{cuboid, flipped, mapped};
use super::{Random, v};
use crate::math::{Aabb, Triangle, Vec3};

/// A union of boxes with whole coordinates.
#[derive(Clone, Debug)]
pub struct Blocks(pub Vec<Aabb>);

impl Blocks {
    /// Up to `most` boxes between 0 and `size`, which often touch, share faces and overlap.
    pub fn random(random: &mut Random, most: usize, size: usize) -> Self {
        let block = |random: &mut Random| {
            let min = Vec3::from_fn(|_, _| random.below(size) as f64);
            Aabb { min, max: min.map(|low| low + 1.0 + random.below(size - low as usize) as f64) }
        };
        Self((0..1 + random.below(most)).map(|_| block(random)).collect())
    }

    pub fn bounds(&self) -> Aabb {
        self.0.iter().fold(Aabb::EMPTY, |all, block| all.union(block))
    }

    pub fn contains(&self, point: &Vec3) -> bool {
        self.0.iter().any(|block| block.meets(&Aabb::of_point(point)))
    }

    /// The unit cubes that are in it, or else those that are not, up to one beyond its box.
    pub fn cubes(&self, are_inside: bool) -> Vec<Aabb> {
        let bounds = self.bounds().grown(1.0);
        let [x, y, z] = [0, 1, 2].map(|k| (bounds.max[k] - bounds.min[k]) as usize);
        let corners = (0..x * y * z).map(|n| bounds.min + v((n % x) as f64, (n / x % y) as f64, (n / x / y) as f64));
        let cubes = corners.map(|min| Aabb { min, max: min.add_scalar(1.0) });
        cubes.filter(|cube| self.contains(&cube.centre()) == are_inside).collect()
    }

    /// The faces between a cube inside and one outside, facing out.
    pub fn skin(&self) -> Vec<Triangle> {
        let is_exposed = |[a, b, c]: &Triangle| !self.contains(&((a + b + c) / 3.0 + (b - a).cross(&(c - a)) / 2.0));
        self.cubes(true).iter().flat_map(|cube| cuboid(cube.min, cube.max, 1)).filter(is_exposed).collect()
    }

    /// One shell for each box.
    pub fn shells(&self, random: &mut Random) -> Vec<Vec<Triangle>> {
        self.0.iter().map(|block| cuboid(block.min, block.max, 1 + random.below(2))).collect()
    }

    /// A mesh of the solid in one of [`MESHINGS`] ways: as boxes, as its skin, or as cubes that share faces.
    pub fn meshed(&self, random: &mut Random, way: usize) -> Vec<Triangle> {
        match way % MESHINGS {
            0 => self.shells(random).concat(),
            1 => self.skin(),
            _ => self.cubes(true).iter().flat_map(|cube| turned(&cuboid(cube.min, cube.max, 1), random)).collect(),
        }
    }
}

pub const MESHINGS: usize = 3;

/// A cube's triangles, now and then after a quarter turn, so that its faces have other diagonals.
fn turned(cube: &[Triangle], random: &mut Random) -> Vec<Triangle> {
    let (centre, is_turned) = (Aabb::of_points(cube.as_flattened()).centre(), random.below(2) == 0);
    mapped(cube, |p| if is_turned { centre + v(centre.y - p.y, p.x - centre.x, p.z - centre.z) } else { p })
}

pub const FAULTS: usize = 7;

/// The same solid after one of [`FAULTS`] kinds of mistreatment.
pub fn mistreated(triangles: &[Triangle], random: &mut Random, fault: usize) -> Vec<Triangle> {
    let mut result = triangles.to_vec();
    match fault % FAULTS {
        0 => {}
        1 => result = flipped(triangles),
        2 => result.iter_mut().filter(|_| random.below(8) == 0).for_each(|triangle| triangle.swap(0, 1)),
        3 => result.extend(flipped(triangles)),
        4 => result
            .extend(triangles.iter().filter_map(|&[a, b, c]| [[b, c, a], [a, c, b]].get(random.below(5)).copied())),
        // Each triangle in four, or some in three.
        5 => {
            let quarters = |&[a, b, c]: &Triangle| {
                let [p, q, r] = [(a + b) / 2.0, (b + c) / 2.0, (c + a) / 2.0];
                [[a, p, r], [p, b, q], [r, q, c], [p, q, r]]
            };
            result = triangles.iter().flat_map(quarters).collect();
        }
        _ => {
            let thirds = |&[a, b, c]: &Triangle| {
                let p = a / 2.0 + b / 4.0 + c / 4.0;
                if random.below(2) == 0 { vec![[a, b, c]] } else { vec![[a, b, p], [b, c, p], [c, a, p]] }
            };
            result = triangles.iter().flat_map(thirds).collect();
        }
    }
    result
}
