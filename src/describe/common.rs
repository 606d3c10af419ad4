//! The volume and the body that two solids share.

use super::{least_overlap, magnitude, overlap, true_volume};
use crate::boolean::{Chain, Cut, Facet, Keep, Mass, NO_SOURCE, Part};
use crate::check;
use crate::math::{Vec3, min, pow2};
use crate::mesh::{self, Mesh};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::{memory, sort};
use crate::shape::{PosedShape, Shape};

/// The triangles whose skin is worth a thread.
const SKIN_GRAIN: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Common {
    pub volume: f64,
    /// A bound, unless a mesh is open.
    pub error: f64,
    pub centroid: Vec3,
    pub has_open_mesh: bool,
}

/// A volume as it has been summed.
#[derive(Clone)]
pub struct Measure {
    pub mass: Mass,
    /// Beyond that of rounding.
    pub error: f64,
    /// The area of its boundary that closes holes.
    pub capped_area: f64,
}

impl Measure {
    pub fn new([a, b]: &[Chain; 2]) -> Self {
        Self { mass: Mass::around(&a.bounds().intersection(&b.bounds())), error: 0.0, capped_area: 0.0 }
    }

    /// Returns the part's area.
    pub fn add(&mut self, chain: &Chain, part: &Part) -> f64 {
        let area = self.mass.add(part);
        self.capped_area += if chain.source(part.triangle) == NO_SOURCE { area } else { 0.0 };
        area
    }
}

fn are_boxes_apart(a: PosedShape, b: PosedShape) -> bool {
    !a.shape.loose_bounds(a.pose).meets(&b.shape.loose_bounds(b.pose))
}

/// `None` if there is no volume.
pub fn common(a: PosedShape, b: PosedShape, context: &Context) -> Result<Option<Common>> {
    if are_boxes_apart(a, b) {
        return Ok(None);
    }
    check::prepare([a.shape, b.shape].into_iter(), context)?;
    if !a.shape.has_faces() && !b.shape.has_faces() {
        return of_overlap(a, b, 0.0, context);
    }
    // No mesh is fine enough to tell faces that are flush from those that overlap.
    let found = overlap(a, b, least_overlap(a, b), false, context)?;
    Ok(found.map(|found| of_overlap(a, b, -found.gap, context)).transpose()?.flatten())
}

/// The `depth` only matters for true faces.
pub fn of_overlap(a: PosedShape, b: PosedShape, depth: f64, context: &Context) -> Result<Option<Common>> {
    let solids = [a.true_solid(context)?, b.true_solid(context)?];
    let detached = solids.each_ref().map(|solid| solid.solid.detached());
    let missing = solids.iter().map(|solid| if solid.solid.has_skin() { 0 } else { solid.solid.mesh.triangle_count() });
    let threads = context.threads_for(2 * missing.min().unwrap_or(0), SKIN_GRAIN).min(2);
    context.for_each(threads, 2, &|side, context| detached[side].attached(context).skin(context).map(drop))?;
    let chains = [solids[0].solid.skin(context)?, solids[1].solid.skin(context)?];
    let mut measure = Measure::new(&chains);
    if solids.iter().all(|solid| solid.faces.brep.is_plain()) {
        for half in Cut::new(chains, context)?.sum_inside(&measure, &|sum, chain, part| _ = sum.add(chain, part))? {
            measure.mass.merge(&half.mass);
            measure.capped_area += half.capped_area;
        }
    } else {
        measure = true_volume::measure(&solids, chains, depth, context)?;
    }
    let Measure { mass, mut error, capped_area } = measure;
    let (volume, rounding) = (mass.volume(), mass.error(magnitude(a, b)));
    if volume <= rounding {
        return Ok(None);
    }
    let mut has_open_mesh = false;
    for (posed, solid) in [a, b].iter().zip(&solids) {
        has_open_mesh |= solid.solid.boundary().has_holes()?;
        // A plain mesh is its own solid, whatever deflection it states.
        if solid.faces.brep.is_plain() && (posed.shape.is_curved() || posed.shape.is_brep()) {
            error += solid.faces.deflection * mass.area;
        }
    }
    error += rounding + volume * min(capped_area / mass.area, 1.0);
    Ok(Some(Common { volume, error, centroid: mass.centroid(), has_open_mesh }))
}

/// That of the triangles, in the world's frame. `None` if it has no volume.
pub fn common_body(a: PosedShape, b: PosedShape, context: &Context) -> Result<Option<Shape>> {
    if are_boxes_apart(a, b) {
        return Ok(None);
    }
    let (mut chains, magnitude) =
        ([a.solid(context)?.skin(context)?, b.solid(context)?.skin(context)?], magnitude(a, b));
    // Faces that are flush would leave a film of no thickness, unless one is drawn back by more than its rounding.
    let smaller = usize::from(chains[1].weights.len() <= chains[0].weights.len());
    let inset = chains[smaller].inset(pow2(-49) * magnitude, context)?;
    chains[smaller] = inset.posed(chains[smaller].surface.pose)?;
    let facets = Cut::new(chains, context)?.facets(Keep::Inside)?;
    let is_solid = |lump: &&Lump| lump.mass.volume().abs() > lump.mass.error(magnitude);
    let lumps = lumps(&facets, context)?;
    let kept = lumps.iter().filter(is_solid).flat_map(|lump| &lump.facets);
    let triangles = memory::collect(kept.flat_map(|facet| (0..facet.1.weight.abs()).map(|_| facet.1.outward())))?;
    let volume: f64 = lumps.iter().filter(is_solid).map(|lump| lump.mass.volume()).sum();
    (volume > 0.0).then(|| Mesh::of_triangles(&triangles).map(Shape::from)).transpose()
}

/// Triangles that hang together, each with the operand that it is from.
pub struct Lump {
    pub facets: Vec<(usize, Facet)>,
    pub mass: Mass,
}

pub fn lumps(facets: &[Vec<Facet>; 2], context: &Context) -> Result<Vec<Lump>> {
    let all = || (0..2).flat_map(|side| facets[side].iter().map(move |&facet| (side, facet)));
    let (vertices, indices) = mesh::weld(all().map(|item| item.1.corners), facets[0].len() + facets[1].len(), context)?;
    let part_of = mesh::connected_components(indices.iter(), vertices.len())?;
    let mut order = memory::collect(indices.iter().zip(0..).map(|(corners, at)| [part_of[corners[0] as usize], at]))?;
    sort::pairs(&mut order)?;
    let all = memory::collect(all())?;
    memory::try_collect(order.chunk_by(|a, b| a[0] == b[0]).map(|run| {
        let facets = memory::collect(run.iter().map(|item| all[item[1] as usize]))?;
        Ok(Lump { mass: Mass::of(facets.iter().map(|item| &item.1)), facets })
    }))
}
