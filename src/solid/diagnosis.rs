//! What is wrong with a mesh, and what solid was made of it.

use super::burial::{self, Purpose};
use super::shells::Role;
use super::{Boundary, SolidMesh, edges};
use crate::math::{Triangle, max};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Diagnosis {
    /// All of them: material, cavities and open ones.
    pub shells: usize,
    pub cavities: usize,
    pub open_shells: usize,
    /// Stored facing into the material or, in an open shell, against most of it.
    pub flipped_triangles: usize,
    /// With the corners of an earlier triangle, in either winding.
    pub doubled_triangles: usize,
    /// With two equal corners.
    pub collapsed_triangles: usize,
    /// With material on both sides, in whole or in part.
    pub buried_triangles: usize,
    /// With one triangle, once doubled ones count once.
    pub boundary_edges: usize,
    /// With more than two.
    pub non_manifold_edges: usize,
    /// The lowest triangle with an edge that its shell leaves open.
    pub first_open_triangle: Option<u32>,
    /// Whether the boundary has holes, so that the inside and the volume are estimates.
    pub is_estimate: bool,
    pub volume: f64,
    pub area: f64,
}

impl SolidMesh {
    pub fn diagnose(&self, context: &Context) -> Result<Diagnosis> {
        let (solid, topology) = (self.solid(context)?, self.topology()?);
        let (shells, rings) = (&solid.shells, &solid.rings);
        let count = |has_role: &dyn Fn(Role) -> bool| {
            shells.list.iter().filter(|shell| has_role(shell.role)).map(|shell| shell.cells as usize).sum()
        };
        let is_flipped = |&index: &u32| {
            let turn = if solid.is_in_open_shell(index) { shells.open_sign } else { 1 };
            i32::from(shells.weights[index as usize] * turn) * shells.copies.net(index) < 0
        };
        let is_open = |&edge: &_| rings.balance(topology, edge, |triangle| shells.weights[triangle as usize]) != 0;
        let boundary = Boundary { solid, mesh: self, topology, context };
        let is_estimate = boundary.has_holes()?;
        let mut diagnosis = Diagnosis {
            shells: count(&|_| true),
            cavities: count(&|role| matches!(role, Role::Cavity { .. } | Role::CavityOfOpen)),
            open_shells: count(&|role| role == Role::Open),
            flipped_triangles: rings.triangles().filter(is_flipped).count(),
            doubled_triangles: shells.copies.repeat_count,
            collapsed_triangles: topology.indices.iter().filter(|&&corners| !edges::is_proper(corners)).count(),
            boundary_edges: rings.edges().filter(|&edge| rings.next(edge) == edge).count(),
            non_manifold_edges: rings.junctions().count(),
            first_open_triangle: is_estimate.then(|| rings.edges().find(is_open)).flatten().map(|edge| edge.triangle()),
            is_estimate,
            ..Diagnosis::default()
        };

        // The divergence theorem, on the mesh scaled to a size of about 1.
        let (centre, scale) = (self.bounds().centre(), self.bounds().unit_scale());
        let (mut volume, mut area) = (0.0, 0.0);
        let mut measure = |index: u32, [a, b, c]: Triangle, share: f64| {
            let weight = f64::from(shells.weights[index as usize]) * share.abs();
            let vector_area = ((b - a) * scale).cross(&((c - a) * scale)) * (0.5 * weight);
            volume += ((a - centre) * scale).dot(&vector_area) / 3.0;
            area += vector_area.norm().copysign(share);
        };
        let mut is_measured = memory::filled(self.triangle_count(), false)?;
        burial::visit_all(boundary, Purpose::Measures, &mut |index, exposed, is_buried| {
            is_measured[index as usize] = true;
            diagnosis.buried_triangles += usize::from(is_buried);
            exposed
                .iter()
                .for_each(|part| part.polygon.triangles().for_each(|triangle| measure(index, triangle, part.share)));
            Ok(())
        })?;
        for index in rings.triangles().filter(|&index| !is_measured[index as usize]) {
            context.check()?;
            measure(index, topology.triangle(index), 1.0);
        }
        Ok(Diagnosis { volume: max(volume, 0.0) / scale / scale / scale, area: area / scale / scale, ..diagnosis })
    }
}
