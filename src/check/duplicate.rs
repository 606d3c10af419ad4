//! Two shapes that are the same triangles in the same place. They clash however thin they are.

use crate::math::{Triangle, max, max_abs};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::PosedShape;
use crate::solid::{PosedSolidMesh, RelativePose};

/// A quick test by their boxes.
pub fn could_be_duplicates(a: PosedShape, b: PosedShape, rounding_tolerance: f64) -> Result<bool> {
    let (Some(a), Some(b)) = (a.aabb()?, b.aabb()?) else { return Ok(false) };
    Ok(max(max_abs(&(a.min - b.min)), max_abs(&(a.max - b.max))) <= 2.0 * rounding_tolerance)
}

/// Whether two meshes have the same triangles in the same place, to within `rounding_tolerance`, in any order and
/// winding.
pub fn are_duplicates(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    rounding_tolerance: f64,
    context: &Context,
) -> Result<bool> {
    let count = a.topology.indices.len();
    if count != b.topology.indices.len() || count == 0 {
        return Ok(false);
    }
    let is_within =
        |x: &Triangle, y: &Triangle| x.iter().all(|p| y.iter().any(|q| max_abs(&(p - q)) <= rounding_tolerance));
    for (one, other) in [(a, b), (b, a)] {
        let transfer = RelativePose::new(one, other);
        for index in 0..count as u32 {
            context.check()?;
            let own = one.topology.triangle(index).map(|corner| transfer.apply(&corner));
            let is_same = |triangle: &Triangle| is_within(&own, triangle) && is_within(triangle, &own);
            let middle = (own[0] + own[1] + own[2]) / 3.0;
            if !is_same(&other.topology.triangle(index))
                && !other.mesh.any_near(&middle, 2.0 * rounding_tolerance, &is_same)
            {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
