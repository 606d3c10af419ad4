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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::brep::Surface;
    use crate::math::Pose;
    use crate::runtime::context::Context;
    use crate::solid::TrueSolid;
    use crate::testing::breps::{Meshing, revolved};
    use crate::testing::{Random, v};
    use std::f64::consts::FRAC_PI_2;

    /// A shaft with a ball end below, and a fillet above.
    #[test]
    fn a_bound_is_below_every_point_and_tight_along_a_plane() {
        let profile =
            [[0.0, -2.0, 0.0], [2.0, 0.0, FRAC_PI_2], [2.0, 5.0, 0.0], [1.5, 5.5, FRAC_PI_2], [0.0, 5.5, 0.0]];
        let (mesh, context) =
            (revolved(&profile, Meshing { steps: 24, is_nurbs: false }).build().unwrap(), Context::default());
        let faces = TrueSolid::new(&mesh, &Pose::IDENTITY, &context).unwrap().faces;
        let (mut random, in_place) = (Random::new(71), RelativePose::between(&Pose::IDENTITY, &Pose::IDENTITY));
        let (mut tight, mut bounded) = (0, 0);
        for piece in (0..mesh.triangle_count() as u32).flat_map(|triangle| faces.pieces(triangle)) {
            let (Some(Surface::Analytic(own)), Some(patch)) = (faces.surface(piece.triangle), faces.patch(&piece))
            else {
                continue;
            };
            let bound = |other: &Analytic| least((own, &in_place), (&patch, None), (other, 1.0), f64::MIN);
            let ball = Analytic::sphere(random.direction() * 12.0, 3.0).unwrap();
            for _ in 0..20 {
                let weights = random.in_cube().abs();
                let (point, _) = faces.true_point(&piece, &(weights / weights.sum()), false);
                assert!(bound(&ball) <= ball.height(&point) + 1e-12);
            }
            bounded += usize::from(bound(&ball) > 0.0);
            if matches!(own, Analytic::Cone { .. }) {
                let found = bound(&Analytic::Plane(Axis { origin: v(-3, 0, 0), dir: Vec3::x() }));
                assert!(found <= 1.0 + 1e-12 && (found > 1.0 - 1e-6 || found == f64::MIN), "{found}");
                tight += usize::from(found > 0.0);
            }
        }
        assert!(tight >= 24 && bounded > 300, "{tight} {bounded}");
    }
}
