//! Queries on a pair with a compound, from those on its leaves.

use crate::broad::widened_limit;
use crate::mesh::Separation;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::{PosedLeaf, PosedShape};

/// Whether some pair of leaves that may be within `reach` passes a test.
pub fn any(shapes: [PosedShape; 2], reach: f64, test: &dyn Fn(PosedShape, PosedShape) -> Result<bool>) -> Result<bool> {
    let mut is_found = false;
    PosedShape::visit_leaf_pairs(shapes, reach, &mut |[a, b]| {
        is_found = test(a.posed(), b.posed())?;
        Ok(if is_found { -1.0 } else { reach })
    })?;
    Ok(is_found)
}

#[inline(never)]
pub(super) fn distance(shapes: [PosedShape; 2], limit: f64, context: &Context) -> Result<Option<Separation>> {
    nearest(shapes, limit, &mut |a, b, limit| super::cancellable_distance(a, b, limit, context))
}

type Measure<'a> = &'a mut dyn FnMut(PosedShape, PosedShape, f64) -> Result<Option<Separation>>;

/// The least distance that `measure` finds within a limit. Ties go to the first children.
pub fn nearest(shapes: [PosedShape; 2], limit: f64, measure: Measure) -> Result<Option<Separation>> {
    let mut best: Option<((f64, [u32; 2]), Separation)> = None;
    PosedShape::visit_leaf_pairs(shapes, limit, &mut |leaves| {
        let (keys, size) = (leaves.map(PosedLeaf::key), leaves.iter().map(|leaf| leaf.posed().error_scale()));
        let reach = widened_limit(best.map(|best| best.1.distance), size.sum(), limit);
        if best.is_none_or(|best| (0.0, keys) < best.0)
            && let Some(found) = measure(leaves[0].posed(), leaves[1].posed(), reach)?
            && best.is_none_or(|best| (found.distance, keys) < best.0)
        {
            let triangles = PosedLeaf::pieces(leaves, found.triangles);
            best = Some(((found.distance, keys), Separation { triangles, ..found }));
        }
        Ok(best.map_or(limit, |best| best.1.distance))
    })?;
    Ok(best.map(|best| best.1))
}
