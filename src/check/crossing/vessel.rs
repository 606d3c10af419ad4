//! A body that reaches from inside a cavity to outside it, as when two thin vessels are pushed through each other.
//!
//! The patch is the cavity's whole shell. That has no border, so the path can be any on one shell of the piercer, and
//! only its ends have to be found. Walls that lie flush with each other give the search along a path nothing to climb.

use super::CrossingSearch;
use crate::check::depth::Witness;
use crate::math::{self, Vec3};
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::sort;

/// About the most triangles of the piercer that are tried.
const SAMPLES: usize = 512;

/// A point of the piercer, and its nearest on the barrier.
#[derive(Clone, Copy)]
struct End {
    shell: u32,
    cavity: Option<u32>,
    distance: f64,
    points: [Vec3; 2],
    triangles: [u32; 2],
}

impl CrossingSearch<'_> {
    /// The witness has the piercer's point first.
    pub(super) fn prove_by_cavity(&self) -> Result<Option<Witness>> {
        let (piercer, barrier, count) = (self.piercer, self.barrier, self.piercer.mesh.triangle_count());
        let sample = |index: u32| {
            let (shell, point) = (piercer.solid.shell_of(index)?, math::centroid(&self.piercer_triangle(index)));
            let near =
                barrier.mesh.nearest(&point, f64::INFINITY).filter(|near| near.distance > self.query.tolerance)?;
            let cavity = barrier.solid.cavity_around(barrier.mesh, &point)?;
            Some(End {
                shell,
                cavity,
                distance: near.distance,
                points: [point, near.point],
                triangles: [index, near.index],
            })
        };
        let indices = (0..count as u32).step_by((count / SAMPLES) | 1);
        let mut ends = memory::collect(indices.take_while(|_| !self.context.poll()).filter_map(sample))?;
        self.context.check()?;
        sort::by(&mut ends, |a, b| a.shell.cmp(&b.shell).then(b.distance.total_cmp(&a.distance)))?;
        // On each shell, the farthest point that is not where the farthest of all is.
        let nearer = ends
            .chunk_by(|a, b| a.shell == b.shell)
            .filter_map(|ends| ends.iter().find(|end| end.cavity != ends[0].cavity));
        let witness = nearer.max_by(|a, b| a.distance.total_cmp(&b.distance)).map(|end| {
            let points = end.points.map(|point| barrier.pose.apply(&point));
            let depth = math::length(&(points[1] - points[0]));
            Witness { depth, points, triangles: end.triangles.map(Some), is_crossing: true }
        });
        Ok(witness.filter(|witness| witness.depth > self.query.tolerance))
    }
}
