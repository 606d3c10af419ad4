//! Queries on two posed convex shapes of any kind. They work on the cores, and allow for the radii afterwards.

use super::gjk::{self, DistanceRange, Outcome};
use super::posed_difference::{Framed, difference};
use super::support::MinkowskiDifference;
use super::{Contact, FIRST_DIRECTION, PosedConvex, boxes, epa, hulls_intersect};
use crate::math::{self, Vec3, max, max_abs, min, pow2, unit_scale};
use crate::runtime::error::Result;
use crate::runtime::memory;

/// The first search direction, from A's centre towards B's.
#[inline(always)]
fn first_direction(a: PosedConvex, b: PosedConvex) -> Vec3 {
    let between = b.centre() - a.centre();
    if max_abs(&between) > f64::MIN_POSITIVE { between * unit_scale(max_abs(&between)) } else { FIRST_DIRECTION }
}

/// The closest points of two shapes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proximity {
    /// The distance, which is zero only for shapes that intersect. The points are then one that they have in common.
    pub distance: f64,
    pub error: f64,
    pub points: [Vec3; 2],
}

/// Whether two shapes intersect. Exact for two polytopes, as the hulls of their posed corners. Other shapes intersect
/// if they are within the rounding tolerance.
pub fn intersect(a: PosedConvex, b: PosedConvex) -> Result<bool> {
    let (mut difference, radii) = (difference(a, b), a.shape.radius + b.shape.radius);
    match gjk::run(&mut difference, &first_direction(a, b), DistanceRange::side_of(radii))? {
        Outcome::Beyond => Ok(false),
        Outcome::Within => Ok(true),
        Outcome::Apart(cores) => Ok(radii_bridge_gap(cores.gap, radii, &difference)),
        Outcome::Touching(simplex) => {
            Ok(simplex.holds_deeply(difference.rounding_tolerance()) || !are_exactly_apart(a, b)?)
        }
    }
}

/// Whether radii bridge the gap between cores that are apart, or come within its error of doing so.
#[inline(always)]
fn radii_bridge_gap(gap: f64, radii: f64, difference: &MinkowskiDifference<Framed, Framed>) -> bool {
    radii > 0.0 && gap - radii <= difference.tolerance() + difference.rounding_tolerance()
}

/// Whether both shapes are polytopes, and the hulls of their posed corners are disjoint.
fn are_exactly_apart(a: PosedConvex, b: PosedConvex) -> Result<bool> {
    let posed = |body: PosedConvex| {
        memory::collect(body.shape.corners().unwrap_or_default().iter().map(|p| body.pose.apply(p)))
    };
    Ok(a.shape.is_polytope() && b.shape.is_polytope() && !hulls_intersect(&posed(a)?, &posed(b)?))
}

/// The closest points, or `None` if the shapes are certainly more than `limit` apart. A distance of zero agrees with
/// [`intersect`].
pub fn proximity(a: PosedConvex, b: PosedConvex, limit: f64) -> Result<Option<Proximity>> {
    let (mut difference, radii, origin) = (difference(a, b), a.shape.radius + b.shape.radius, a.pose.translation());
    let (distance, points) =
        match gjk::run(&mut difference, &first_direction(a, b), DistanceRange::up_to(limit + radii))? {
            Outcome::Beyond | Outcome::Within => return Ok(None),
            Outcome::Apart(Contact { gap, point_a, normal }) if radii_bridge_gap(gap, radii, &difference) => {
                (0.0, [point_a + normal * min(gap * (a.shape.radius / radii), gap) + origin; 2])
            }
            Outcome::Apart(Contact { gap, point_a, normal }) => {
                (gap - radii, [a.shape.radius, gap - b.shape.radius].map(|along| point_a + normal * along + origin))
            }
            Outcome::Touching(simplex) => {
                let nearest = simplex.at_origin();
                if simplex.holds_deeply(difference.rounding_tolerance()) || !are_exactly_apart(a, b)? {
                    (0.0, [nearest.a + origin; 2])
                } else {
                    (
                        max(math::length(&nearest.w), f64::from_bits(1)),
                        [nearest.a + origin, nearest.a - nearest.w + origin],
                    )
                }
            }
        };
    Ok(Some(Proximity { distance, error: difference.tolerance() + difference.rounding_tolerance(), points }))
}

/// The contact of two shapes whose cores are apart, or `None`, found from a guess at the normal. For a curved shape it
/// is accurate to the rounding tolerance only if `is_fine`.
pub fn separated_contact(a: PosedConvex, b: PosedConvex, hint: Option<Vec3>, is_fine: bool) -> Result<Option<Contact>> {
    let mut difference = difference(a, b);
    if is_fine {
        difference.slack = 0.0;
    }
    let first = hint.unwrap_or_else(|| first_direction(a, b));
    let Outcome::Apart(cores) = gjk::run(&mut difference, &first, DistanceRange::CONTACT)? else { return Ok(None) };
    let point_a = cores.point_a + cores.normal * a.shape.radius + a.pose.translation();
    Ok(Some(Contact { gap: cores.gap - a.shape.radius - b.shape.radius, point_a, ..cores }))
}

/// The separation of two shapes along a unit vector from A towards B: a lower bound on their gap.
pub fn gap_along(a: PosedConvex, b: PosedConvex, normal: &Vec3) -> Result<f64> {
    Ok(-normal.dot(&difference(a, b).support_outlined(normal)?.w) - a.shape.radius - b.shape.radius)
}

/// The distance or the penetration depth. `hint` is a guess at the normal, of unit length.
pub fn contact(a: PosedConvex, b: PosedConvex, hint: Option<Vec3>) -> Result<Contact> {
    let first = match boxes::overlap(a, b)? {
        boxes::BoxOverlap::Found(contact) => return Ok(contact),
        boxes::BoxOverlap::Unknown(axis) => hint.or(axis).unwrap_or_else(|| first_direction(a, b)),
    };
    finish_contact(a, b, difference(a, b), &first)
}

/// [`contact`], warm-started from the normal that an earlier call returned beside its contact. That normal is in A's
/// frame, so it stays good while the two rotate together. A wrong one costs only time.
#[inline(always)]
pub fn contact_after(a: PosedConvex, b: PosedConvex, last: Option<Vec3>) -> Result<(Contact, Vec3)> {
    let last = last.filter(|last| math::check_point(last).is_ok());
    let found = contact(a, b, last.and_then(|last| math::unit(&(a.pose.rotation() * last))))?;
    Ok((found, a.pose.rotation().tr_mul(&found.normal)))
}

/// [`contact`], more slowly, with a depth that is good to a millionth of itself however shallow it is.
pub fn fine_contact(a: PosedConvex, b: PosedConvex) -> Result<Contact> {
    let mut difference = difference(a, b);
    (difference.slack, difference.depth_slack) = (0.0, pow2(-20));
    finish_contact(a, b, difference, &first_direction(a, b))
}

#[inline(always)]
fn finish_contact(
    a: PosedConvex,
    b: PosedConvex,
    mut difference: MinkowskiDifference<Framed, Framed>,
    first: &Vec3,
) -> Result<Contact> {
    let radii = a.shape.radius + b.shape.radius;
    let Contact { gap, point_a, normal } = epa::contact(&mut difference, first)?;
    Ok(Contact {
        gap: if radii_bridge_gap(gap, radii, &difference) { min(gap - radii, 0.0) } else { gap - radii },
        point_a: point_a + normal * a.shape.radius + a.pose.translation(),
        normal,
    })
}
