//! The signed distance of a point from a convex shape.

use super::profile::{self, Stretch};
use super::{Contact, Convex, Core, PosedConvex, pair};
use crate::math::{self, Pose, Vec2, Vec3};
use crate::runtime::error::Result;

/// The contact of a shape with a point, which is the second of the two. Shapes of revolution have a closed form.
pub fn contact(body: PosedConvex, point: &Vec3) -> Result<Contact> {
    let of_profile = |stretches: &[Stretch]| {
        let inverse = body.pose.inverse_rotation();
        let (height, normal) = profile::signed_distance(stretches, &(inverse * (point - body.pose.translation())));
        // A pose that is not quite rigid stretches the height over a plane as it does that plane's normal.
        let normal = inverse.tr_mul(&normal);
        let (gap, normal) = (height / math::length(&normal), normal.normalize());
        Contact { gap, point_a: point - normal * gap, normal }
    };
    let line = |from: [f64; 2], to: [f64; 2]| Stretch::line(Vec2::from(from), Vec2::from(to));
    Ok(match body.shape.core {
        Core::Revolved(ref profile) => of_profile(&profile.stretches),
        Core::Cylinder { radii, half_height: top } if top > 0.0 => {
            let [low, high] = [[radii.x, -top], [radii.x, top]];
            of_profile(&[line([0.0, -top], low), line(low, high), line(high, [0.0, top])])
        }
        Core::Cone { radius, half_height: top } => {
            of_profile(&[line([0.0, -top], [radius, -top]), line([radius, -top], [0.0, top])])
        }
        _ => pair::fine_contact(body, PosedConvex { shape: &Convex::POINT, pose: &Pose::at(point) })?,
    })
}
