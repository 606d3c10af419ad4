//! Which triangles reach into the lunes that are cut off. Beside a hole, that is more than the one along the side.

use super::edge::{Side, rounding_slack};
use super::{Brep, TrueFaces};
use crate::math::{self, Aabb, Pose, max, norm, pow2};
use crate::mesh::{Mesh, PosedMesh};
use crate::primitive::clip_polygon::{ClipPolygon, HalfSpace};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

/// Gives each triangle one trim for each edge that may cut it.
pub fn find(brep: &mut Brep, mesh: &Mesh) -> Result<()> {
    let topology = mesh.topology()?;
    let (faces, mut pairs) = (TrueFaces { brep, topology, deflection: 0.0 }, Vec::new());
    for (side, at) in
        brep.sides.iter().zip(0..).filter(|side| side.0.overhang > 0.0 && faces.surface(side.0.triangle).is_some())
    {
        visit_overlapping(faces, mesh, side, &mut |triangle| pairs.try_push([triangle, at]))?;
    }
    sort::pairs(&mut pairs)?;
    let mut overhangs = memory::filled(brep.facets.len(), 0.0)?;
    for group in pairs.chunk_by(|x, y| x[0] == y[0]) {
        let (triangle, start) = (group[0][0], brep.trims.len());
        // A triangle's own sides come first, since they are the best places to search their curves from.
        let is_own = |pair: &&[u32; 2]| brep.sides[pair[1] as usize].triangle == triangle;
        for &[_, at] in group.iter().filter(is_own).chain(group.iter().filter(|pair| !is_own(pair))) {
            let side = &brep.sides[at as usize];
            let edge = &mut brep.edges[side.edge as usize];
            edge.overhang = max(edge.overhang, 1.5 * side.overhang);
            overhangs[triangle as usize] = max(overhangs[triangle as usize], side.overhang);
            let rounding = &mut brep.facets[triangle as usize].trim_rounding;
            *rounding = max(*rounding, rounding_slack(&topology.triangle(side.triangle)));
            if !brep.trims[start..].iter().any(|&other| brep.sides[other as usize].edge == side.edge) {
                brep.trims.try_push(at)?;
            }
        }
        brep.facets[triangle as usize].trims = start as u32..brep.trims.len() as u32;
    }
    brep.facets.iter_mut().zip(overhangs).for_each(|(facet, overhang)| facet.deviation += overhang);
    Ok(())
}

/// Visits the triangles of a side's face that meet a box around its lune.
fn visit_overlapping(
    faces: TrueFaces,
    mesh: &Mesh,
    side: &Side,
    visit: &mut dyn FnMut(u32) -> Result<()>,
) -> Result<()> {
    let (chart, edge) = (faces.chart(side.triangle), &faces.brep.edges[side.edge as usize]);
    let (start, end) = (chart.corners[side.corner], chart.corners[(side.corner + 1) % 3]);
    let tangent = edge.nearest(side, &((start + end) / 2.0), 0.5).tangent;
    visit(side.triangle)?;
    let Some(along) = math::unit(&(end - start)) else { return Ok(()) };
    let Some(inward) = math::unit(&side.up.cross(&(along * along.dot(&tangent).signum()))) else { return Ok(()) };
    // On a curved surface, a triangle is not straight under its image.
    let width = side.overhang + if chart.is_flat() { 0.0 } else { faces.deviation(side.triangle) };
    let margin = pow2(-10) * norm(&(end - start));
    let beyond = |origin, normal, offset| HalfSpace { origin, normal, offset };
    let planes = [
        beyond(start, -along, -margin),
        beyond(end, along, -margin),
        beyond(start, inward, width),
        beyond(start, -inward, -pow2(-20) * side.overhang),
        beyond(start, side.up, 2.0 * faces.deviation(side.triangle) + width),
        beyond(start, -side.up, 2.0 * faces.deviation(side.triangle) + width),
    ];
    let (bounds, reach) = (Aabb::of_points(&[start, end]), 2.0 * (width + faces.deviation(side.triangle)));
    let mut visit_if_met = |triangle: u32, corners: &math::Triangle| {
        if triangle != side.triangle && faces.brep.face_of(triangle) == faces.brep.face_of(side.triangle) {
            let mut polygon = ClipPolygon::new(corners);
            if planes.iter().all(|plane| polygon.cut(plane).is_none() || !polygon.corners().is_empty()) {
                visit(triangle)?;
            }
        }
        Ok(Some(reach))
    };
    PosedMesh::unposed(mesh).visit_near(&bounds, &Pose::IDENTITY, reach, &mut visit_if_met).map(drop)
}
