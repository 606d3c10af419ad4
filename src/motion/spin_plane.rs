//! An early out for a part that spins on another, as a disc does on a plate.
//!
//! Each triangle of one face passes over many of the other, and those of two fans all touch at the hub. One separating
//! plane across the spin axis rejects them all.

use super::Moving;
use super::tolerances::{CastTolerances, least_gap_tolerance};
use crate::math::{Vec3, length, max, min, unit};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::solid::SolidMesh;

/// Whether the boxes of two meshes stay on either side of a plane across a spin axis, so that their cast has no impact.
pub fn is_separated_along_spin_axis(
    shapes: [Moving; 2],
    meshes: [&SolidMesh; 2],
    tolerances: &CastTolerances,
    context: &Context,
) -> Result<bool> {
    let axes = shapes.iter().filter_map(|moving| unit(&moving.motion.spin())).flat_map(|axis| [axis, -axis]);
    let gap = axes.map(|axis| least_gap(shapes, meshes, &axis)).fold(f64::NEG_INFINITY, max);
    if tolerances.target_gap >= 0.0 {
        return Ok(gap > tolerances.max_distance());
    }
    // A point that is deep in a closed mesh is as far from the plane, so the other mesh does not reach that either.
    Ok(gap > tolerances.target_gap / 2.0
        && meshes[0].solid(context)?.is_closed()
        && meshes[1].solid(context)?.is_closed())
}

/// A lower bound, for the whole motion, on how far B is beyond A along a unit vector.
fn least_gap(shapes: [Moving; 2], meshes: [&SolidMesh; 2], axis: &Vec3) -> f64 {
    let top = |side: usize, along: &Vec3| {
        let Moving { shape, motion } = shapes[side];
        let heights = meshes[side].bounds().corners().map(|corner| along.dot(&motion.start().apply(&corner)));
        // Rotation changes a height no faster than this.
        let wobble = (length(&along.cross(&motion.spin())) + motion.blend_rate()) * shape.unposed_bounds().radius();
        heights.into_iter().fold(f64::NEG_INFINITY, max) + wobble
    };
    let closing = min(axis.dot(&(shapes[1].motion.shift() - shapes[0].motion.shift())), 0.0);
    // The gap tolerance is over a hundred roundings of the coordinates.
    -top(0, axis) - top(1, &-axis) + closing - least_gap_tolerance(shapes)
}
