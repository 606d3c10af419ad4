//! The interference check: whether two shapes clash, touch or are too close. Both are solids here.
//!
//! A pair takes three steps:
//!
//! 1. `find`: the regions where the two surfaces are within reach of each other.
//! 2. `refine`: what those regions prove, which is a depth or a distance.
//! 3. `classify`: the finding that this evidence amounts to under the pair's tolerances.

mod accuracy;
mod classify;
mod compound;
mod crossing;
mod curved;
mod depth;
mod duplicate;
mod faces;
mod find;
mod flush;
mod recheck;
mod refine;
mod support;
#[cfg(test)]
mod tests;
mod tolerances;

pub use accuracy::{LEAST_TOLERANCE, PRUNE_AFTER_CLASH};
pub use classify::{ClashKind, Finding};
pub use depth::Witness;
pub use faces::{Place, SolidPair, Start};
pub use recheck::{settled, still_clashing};
pub use tolerances::{CheckOptions, CheckTolerances, rounding_tolerance};

use crate::mesh::Separation;
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::{memory, sort};
use crate::shape::{PosedShape, Shape, has_compound};
use crate::solid::{PosedSolidMesh, SolidMesh};
use std::cmp::Reverse;

/// The triangles whose solid is worth a thread.
const SOLID_GRAIN: usize = 1024;

/// `None` if the shapes are farther apart than the clearance.
pub fn check(a: PosedShape, b: PosedShape, options: &CheckOptions, context: &Context) -> Result<Option<Finding>> {
    let Some(tolerances) = CheckTolerances::of_near_pair(a, b, options) else { return Ok(None) };
    if has_compound([a, b]) {
        return compound::check([a, b], options, &tolerances, context);
    }
    prepare([a.shape, b.shape].into_iter(), context)?;
    let Some(regions) = find::regions(a, b, &tolerances, context)? else { return Ok(None) };
    let Some(evidence) = refine::evidence(a, b, &regions, &tolerances, context)? else { return Ok(None) };
    classify::finding([a, b], &evidence, &tolerances, context).map(Some)
}

/// A clash, with the first depth that is found above the tolerance.
pub fn clash([a, b]: [PosedShape; 2], tolerance: f64, context: &Context) -> Result<Option<Finding>> {
    let options = CheckOptions { tolerance, clearance: 0.0, kinds_only: true };
    Ok(check(a, b, &options, context)?.filter(|found| found.kind == ClashKind::Clash))
}

/// The distance between two shapes' true surfaces to within `accuracy`, and a bound on its error. `None` if it is
/// certainly above `max_distance`.
pub fn true_distance(
    a: PosedShape,
    b: PosedShape,
    max_distance: f64,
    accuracy: f64,
    context: &Context,
) -> Result<Option<(Separation, f64)>> {
    if [a, b].iter().any(|posed| posed.shape.loose_bounds(posed.pose).is_empty()) {
        return Ok(None);
    }
    if has_compound([a, b]) {
        // The distance that is found least may be above another by that one's error.
        let mut greatest = 0.0;
        let found = query::compound::nearest([a, b], max_distance, &mut |a, b, _| {
            let found = true_distance(a, b, max_distance, accuracy, context)?;
            Ok(found.inspect(|found| greatest = found.1.max(greatest)).map(|found| found.0))
        })?;
        return Ok(found.map(|found| (found, greatest)));
    }
    let rounding = rounding_tolerance(a, b);
    let found = SolidPair::new([a, b], rounding, context)?.distance(max_distance, accuracy)?;
    Ok(found.map(|(mut closest, error)| {
        (0..2).filter(|&side| [a, b][side].shape.mesh().is_none()).for_each(|side| closest.triangles[side] = None);
        (closest, error + rounding)
    }))
}

/// The deepest point of two meshes in each other, by their triangles alone. `None` if it is within rounding.
pub fn depth_of_triangles(
    [a, b]: [PosedSolidMesh; 2],
    rounding_tolerance: f64,
    context: &Context,
) -> Result<Option<Witness>> {
    let query = depth::DepthQuery { tolerance: rounding_tolerance, rounding_tolerance, is_first_enough: false };
    let intersection = find::Intersection::new(a, b, &query, context)?;
    Ok(match depth::deepest_point(a, b, &intersection, query, context)?.0 {
        depth::Depth::Clash(witness) => Some(witness),
        depth::Depth::Shallow { .. } => None,
    })
}

/// Works out the solid of each mesh that has none yet, on the context's threads. Pairs share meshes, so threads that
/// each took a pair would otherwise do that twice.
pub fn prepare<'a>(shapes: impl Iterator<Item = &'a Shape>, context: &Context) -> Result<()> {
    let mut meshes: Vec<&SolidMesh> = memory::collect(shapes.filter_map(Shape::mesh).filter(|mesh| !mesh.has_solid()))?;
    if meshes.is_empty() {
        return Ok(());
    }
    sort::by_key(&mut meshes, |&mesh| (Reverse(mesh.triangle_count()), std::ptr::from_ref(mesh)))?;
    meshes.dedup_by_key(|mesh| std::ptr::from_ref(*mesh));
    let triangles = meshes.iter().map(|mesh| mesh.triangle_count()).sum();
    let threads = context.threads_for(triangles, SOLID_GRAIN).min(meshes.len());
    context.for_each(threads, meshes.len(), &|at, context| meshes[at].solid(context).map(drop))
}
