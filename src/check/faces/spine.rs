//! A bound on the heights of a round patch that is tight however large the patch is.
//!
//! A point's height is at least that of any other point, less their distance. A ball, a shaft or a ring is all at one
//! distance from its spine: its centre, its axis or its major circle. So where it lies along a face, that lower height
//! is constant, while its own heights bend too much for a large patch to show them to a micrometre.

use crate::brep::field::{Field, NODES};
use crate::brep::{Analytic, Axis, Patch, Uv};
use crate::math::{self, Vec3, max, norm};
use crate::solid::RelativePose;

/// The point of the spine beneath each of some points of a surface. `pose` leads from the surface's frame to theirs.
fn beneath(surface: &Analytic, pose: &RelativePose, points: &[Vec3; NODES]) -> Option<[Vec3; NODES]> {
    let moved =
        |axis: Axis| Some(Axis { origin: pose.apply(&axis.origin), dir: math::unit(&(pose.rotation * axis.dir))? });
    match *surface {
        Analytic::Sphere { centre, .. } => Some([pose.apply(&centre); NODES]),
        Analytic::Cone { axis, normal, .. } if normal.y == 0.0 => {
            let Axis { origin, dir } = moved(axis)?;
            Some(points.map(|point| origin + dir * dir.dot(&(point - origin))))
        }
        // Nearer to the axis, the way from it is not smooth.
        Analytic::Torus { axis, major, minor } if major > 1.25 * minor => {
            let axis = moved(axis)?;
            Some(axis.vectors(points, &Uv::new(major, 0.0)).map(|offset| axis.origin + offset))
        }
        _ => None,
    }
}

/// A lower bound on `sign` times the heights over `other` of a patch of `own`, which has been moved by `shifts`. It may
/// be very poor if it is not above `enough`.
pub fn least(
    (own, pose): (&Analytic, &RelativePose),
    (patch, shifts): (&Patch, Option<&[Vec3; NODES]>),
    (other, sign): (&Analytic, f64),
    enough: f64,
) -> f64 {
    let Some(spine) = beneath(own, pose, &patch.points).filter(|_| patch.is_shown_by_nodes()) else { return f64::MIN };
    let from = |centres: &[Vec3; NODES]| {
        let heights = other.heights(centres)[0];
        let field: Field =
            std::array::from_fn(|node| sign * heights[node] - norm(&(patch.points[node] - centres[node])));
        let is_promising = field.iter().all(|&height| height > enough);
        if is_promising { patch.least(&field, 1.0, false, f64::NEG_INFINITY).bound } else { f64::MIN }
    };
    // A move along the patch's own normals leaves its spine in place, and any other takes that along.
    match (from(&spine), shifts) {
        (bound, Some(shifts)) if bound <= enough => {
            max(bound, from(&std::array::from_fn(|node| spine[node] + shifts[node])))
        }
        (bound, _) => bound,
    }
}
