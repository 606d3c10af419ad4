//! A part that spins on another, as a disc does on a plate.
//!
//! Each triangle of one face passes over many of the other, and those of two fans all meet at the hub. One plane
//! across the axis settles them all.

use super::Moving;
use super::tolerances::{CastTolerances, least_gap_tolerance};
use crate::math::{Vec3, length, max, min, unit};
use crate::mesh::Mesh;
use crate::runtime::error::Result;

/// Whether the boxes of two meshes stay on either side of such a plane, so that nothing can stop their cast.
pub fn is_separated_along_spin_axis(
    shapes: [Moving; 2],
    meshes: [&Mesh; 2],
    tolerances: &CastTolerances,
) -> Result<bool> {
    let axes = shapes.iter().filter_map(|moving| unit(&moving.motion.spin())).flat_map(|axis| [axis, -axis]);
    let gap = axes.map(|axis| least_gap(shapes, meshes, &axis)).fold(f64::NEG_INFINITY, max);
    if tolerances.target_gap >= 0.0 {
        return Ok(gap > tolerances.reach());
    }
    // A point that is deep in a closed mesh is as far from the plane, so the other mesh does not reach that either.
    Ok(gap > tolerances.target_gap / 2.0 && meshes[0].topology()?.is_closed() && meshes[1].topology()?.is_closed())
}

/// A lower bound, for the whole motion, on how far B is beyond A along a unit vector.
fn least_gap(shapes: [Moving; 2], meshes: [&Mesh; 2], axis: &Vec3) -> f64 {
    let reach = |side: usize, along: &Vec3| {
        let Moving { shape, motion } = shapes[side];
        let heights = meshes[side].bounds().corners().map(|corner| along.dot(&motion.start().apply(&corner)));
        // Turning changes a height no faster than this.
        let wobble = (length(&along.cross(&motion.spin())) + motion.blend_rate()) * shape.unposed_bounds().radius();
        heights.into_iter().fold(f64::NEG_INFINITY, max) + wobble
    };
    let closing = min(axis.dot(&(shapes[1].motion.shift() - shapes[0].motion.shift())), 0.0);
    // The band is over a hundred roundings of the coordinates.
    -reach(0, axis) - reach(1, &-axis) + closing - least_gap_tolerance(shapes)
}
