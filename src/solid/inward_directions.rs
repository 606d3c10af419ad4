//! The way from each vertex of a mesh into its solid, worked out when it is first asked for.

use super::Solid;
use crate::math::{self, Vec3, gilbert};
use crate::mesh::Topology;
use crate::runtime::error::Result;
use crate::runtime::memory;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A component of a unit vector is kept in ten bits, in steps of one over this.
const STEPS: f64 = 511.0;

/// A box's corner takes two, and rounder ones gain little from more.
const ROUNDS: usize = 6;

/// By vertex: the three components, or 0 while they are unknown. Threads that race store the same.
pub struct InwardDirections(Vec<AtomicU32>);

impl InwardDirections {
    pub(super) fn new(vertex_count: usize) -> Result<Self> {
        memory::collect((0..vertex_count).map(|_| AtomicU32::new(0))).map(Self)
    }
}

impl Solid {
    /// The vector that leads away from all the faces at a vertex most steeply. Its length is 1 to within 0.2%, or 0.
    #[inline]
    pub fn inwards(&self, topology: &Topology, vertex: u32) -> Result<Vec3> {
        let mut packed = self.inward_directions.0[vertex as usize].load(Relaxed);
        if packed == 0 {
            let way = -self.steepest_outward_direction(topology, vertex)?;
            packed = (0..3).map(|k| ((way[k] * STEPS + 512.5) as u32) << (10 * k)).sum();
            self.inward_directions.0[vertex as usize].store(packed, Relaxed);
        }
        Ok(Vec3::from_fn(|k, _| (f64::from(packed >> (10 * k) & 1023) - 512.0) * (1.0 / STEPS)))
    }

    /// The direction towards the nearest point of the hull of the normals at a vertex.
    fn steepest_outward_direction(&self, topology: &Topology, vertex: u32) -> Result<Vec3> {
        let fan = topology.vertex_triangles.at(vertex as usize);
        let mut normals = memory::with_capacity(fan.len())?;
        let outward = |&index: &u32| Some(math::rough_normal(&topology.triangle(index))? * self.facing(index));
        normals.extend(fan.iter().filter(|&&index| self.facing(index) != 0.0).filter_map(outward));
        let near = gilbert::iterate(normals.first().copied().unwrap_or_default(), &normals, ROUNDS, 0.02);
        Ok(math::unit(&near).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::meshes::{cuboid, mesh};
    use crate::testing::v;

    #[test]
    fn the_way_into_a_box_halves_its_angles_whichever_way_it_is_wound() {
        for reach in [1, -1] {
            let block =
                super::super::SolidMesh::from(mesh(&cuboid(v(-reach, -reach, -reach), v(reach, reach, reach), 2)));
            let solid = block.solid(&Default::default()).unwrap();
            let topology = block.topology().unwrap();
            for (point, vertex) in topology.vertices.iter().zip(0..) {
                assert!((solid.inwards(topology, vertex).unwrap() + point.normalize()).norm() < 0.002, "{point:?}");
            }
        }
    }
}
