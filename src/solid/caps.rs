//! Closes open shells. Vertices that face each other across a crack are welded, and each loop that is left gets a cone
//! to its middle. Over a crack that cone has next to no volume, and over a hole it is a lid.

use super::cracks::{self, for_each_loop};
use super::{INSIDE, Solid};
use crate::boolean::{Facet, NO_SOURCE};
use crate::math::{self, Aabb, Vec3, norm, pow2};
use crate::mesh::{self, Mesh};
use crate::runtime::context::Context;

use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

/// The widths of cracks that may be welded, as shares of the mesh's size.
const WIDTHS: [f64; 4] = [pow2(-15), pow2(-12), pow2(-9), pow2(-6)];

/// The triangles behind which a part is tried for having any inside.
const TRIALS: usize = 8;

/// A closed chain for each part that hangs together. Sheets are left out.
pub fn closed(solid: &Solid, mesh: &Mesh, facets: &[Facet], context: &Context) -> Result<Vec<Vec<Facet>>> {
    let (vertices, cracked) = mesh::weld(facets.iter().map(Facet::outward), facets.len(), context)?;
    let point = |vertex: u32| vertices[vertex as usize];
    // A wider weld is taken if it leaves far less to be capped. A face that is loose all round would be its own cap.
    let (edges, mut indices, mut least) = (open_edges(&cracked, facets)?, Vec::new(), f64::INFINITY);
    for width in WIDTHS.map(|share| share * mesh.bounds().longest_side()) {
        let (welded, mut area) = (cracks::weld(&vertices, &edges, width)?, 0.0);
        let trial = memory::collect(cracked.iter().map(|corners| corners.map(|vertex| welded[vertex as usize])))?;
        for_each_loop(&vertices, &open_edges(&trial, facets)?, context, &mut |edges| {
            let first = point(edges[0][0]);
            area += norm(&edges.iter().map(|&[from, to]| (point(from) - first).cross(&(point(to) - first))).sum());
            Ok(())
        })?;
        if area + width * mesh.bounds().longest_side() / 16.0 < 0.75 * least {
            (indices, least) = (trial, area);
        }
    }
    let part_of = mesh::connected_components(indices.iter(), vertices.len())?;

    let mut all = memory::collect(indices.iter().zip(facets).map(|(corners, facet)| {
        (part_of[corners[0] as usize], Facet { corners: corners.map(point), weight: facet.weight.abs(), ..*facet })
    }))?;
    for_each_loop(&vertices, &open_edges(&indices, facets)?, context, &mut |edges| {
        let length = |edge: &[u32; 2]| norm(&(point(edge[1]) - point(edge[0])));
        let (first, whole) = (point(edges[0][0]), edges.iter().map(length).sum::<f64>() + f64::MIN_POSITIVE);
        let pull = |edge: &[u32; 2]| ((point(edge[0]) + point(edge[1])) / 2.0 - first) * (length(edge) / whole);
        let apex = first + edges.iter().map(pull).sum::<Vec3>();
        edges.iter().try_for_each(|&[from, to]| {
            let cap = Facet { corners: [apex, point(to), point(from)], weight: 1, source: NO_SOURCE };
            all.try_push((part_of[from as usize], cap))
        })
    })?;
    sort::by_key(&mut all, |item| item.0)?;

    let mut parts = Vec::new();
    for run in all.chunk_by(|a, b| a.0 == b.0) {
        context.check_now()?;
        let has_inside = |&(_, Facet { source, .. }): &(u32, Facet)| {
            let corners = mesh.topology().ok().filter(|_| source != NO_SOURCE)?.triangle(source);
            let step = math::rough_normal(&corners)? * (pow2(-10) * Aabb::of_triangle(&corners).middle_side());
            let behind = math::centroid(&corners) - step * solid.facing(source);
            solid.winding(mesh, None, &behind).filter(|&winding| winding >= INSIDE)
        };
        if run.iter().step_by(run.len().div_ceil(TRIALS)).find_map(has_inside).is_some() {
            parts.try_push(memory::collect(run.iter().map(|item| item.1))?)?;
        }
    }
    Ok(parts)
}

fn open_edges(indices: &[[u32; 3]], facets: &[Facet]) -> Result<Vec<[u32; 2]>> {
    let uses =
        |(&[a, b, c], facet): (&[u32; 3], &Facet)| (0..facet.weight.abs()).flat_map(move |_| [[a, b], [b, c], [c, a]]);
    cracks::uncancelled(indices.iter().zip(facets).flat_map(uses))
}
