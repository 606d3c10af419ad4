//! Ray casts against a shape that is given only by its support function.

use super::gjk::{self, DistanceRange, Outcome};
use super::posed_difference::difference;
use super::{Convex, PosedConvex, epa};
use crate::math::{self, Pose, Ray, max};
use crate::primitive::SurfaceHit;
use crate::runtime::error::Result;

/// Conservative advancement: steps along the ray to the plane through the shape's closest point, repeatedly. That is
/// Newton's method on the distance, and never overshoots. From inside, it runs backwards from beyond the shape.
pub fn cast(body: PosedConvex, ray: &Ray) -> Result<Option<SurfaceHit>> {
    let Some(dir) = math::unit(ray.dir()) else { return Ok(None) };
    let (middle, extent) = ((body.centre() - ray.origin()).dot(&dir), 2.0 * body.shape.size());
    let point = PosedConvex { shape: &Convex::POINT, pose: &Pose::at(&(ray.origin() + dir * middle)) };
    let mut difference = difference(body, point);
    let base = difference.b.shift;
    difference.allow_for(middle.abs());
    if middle.abs() <= extent + 4.0 * difference.rounding_tolerance() {
        // Whether the ray starts on the surface. For that, a depth need only be known to within a half.
        (difference.b.shift, difference.depth_slack) = (base - dir * middle, 0.5);
        let start = epa::contact(&mut difference, &-dir)?;
        if start.gap.abs() <= 4.0 * difference.tolerance() {
            return Ok(Some(SurfaceHit { t: 0.0, point: *ray.origin(), normal: start.normal }));
        }
    }
    for sense in [1.0, -1.0] {
        // The distance along the ray from `middle`, starting from outside the shape's box.
        let (mut along, mut normal) = (-sense * (extent + 4.0 * difference.rounding_tolerance()), dir * -sense);
        // The position and the gap before a last step that was long, as that of a grazing ray is.
        let mut before: Option<(f64, f64)> = None;
        loop {
            difference.b.shift = base + dir * along;
            let Outcome::Apart(contact) = gjk::run(&mut difference, &normal, DistanceRange::CONTACT)? else { break };
            if let Some((position, gap)) = before {
                // That step may have led past the shape.
                along = if contact.gap > gap { position } else { along };
                break;
            }
            let approach = -sense * contact.normal.dot(&dir);
            if approach <= 0.0 || contact.gap > 3.0 * extent * approach + 8.0 * difference.rounding_tolerance() {
                return Ok(None);
            }
            before = (contact.gap <= 2.0 * difference.tolerance()).then_some((along, contact.gap));
            (along, normal) = (along + sense * contact.gap / approach, contact.normal);
            // A step with an approach above √½ ends nearer to the closest point than it began.
            if before.is_some() && approach > 0.75 {
                break;
            }
        }
        let distance = middle + along;
        if distance >= -4.0 * difference.tolerance() {
            let distance = max(distance, 0.0);
            let (t, point) = (distance / math::length(ray.dir()), ray.origin() + dir * distance);
            return Ok(Some(SurfaceHit { t, point, normal }));
        }
    }
    Ok(None)
}
