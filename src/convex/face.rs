//! The support face: the face, edge or point on which a posed shape would rest.

use super::profile::{Stretch, meridian};
use super::shapes::on_ellipsoid;
use super::{Core, Hull, PosedConvex};
use crate::exact;
use crate::math::{self, Vec3, pow2};
use crate::runtime::error::Result;
use arrayvec::ArrayVec;

/// A disc, or a face with more corners, is approximated by this many points of its outline.
const MAX_CORNERS: usize = 16;

/// A convex outline, in order.
pub type SupportFace = ArrayVec<Vec3, MAX_CORNERS>;

/// The flat feature of the shape whose normal is nearest to the unit vector `dir`.
pub fn facing(body: PosedConvex, dir: &Vec3) -> Result<SupportFace> {
    let local = body.pose.rotation().tr_mul(dir);
    let (support, up) = (body.shape.core_support(&local)?, Vec3::z());
    let disc = |radii: &Vec3, centre: Vec3| {
        let axis = Vec3::ith(radii.imin(), 1.0);
        let first = math::unit(&(local - axis * axis.dot(&local))).unwrap_or(math::tangents(&axis)[0]);
        around([first, axis.cross(&first)]).map(|towards| centre + on_ellipsoid(radii, &towards)).collect()
    };
    let face: SupportFace = match &body.shape.core {
        Core::Point | Core::Ellipsoid { .. } => [support].into_iter().collect(),
        Core::Segment { .. } => [support, -support].into_iter().collect(),
        Core::Box { .. } => {
            let flipped =
                |point: Vec3, by: usize| point - Vec3::ith((local.iamax() + by) % 3, 2.0).component_mul(&point);
            [support, flipped(support, 1), flipped(flipped(support, 1), 2), flipped(support, 2)].into_iter().collect()
        }
        Core::Cylinder { radii, half_height } if *half_height == 0.0 || local.z * local.z > 0.5 => {
            disc(radii, up * half_height.copysign(local.z))
        }
        Core::Cylinder { .. } => [support, support - up * (2.0 * support.z)].into_iter().collect(),
        &Core::Cone { radius, half_height } => {
            let radii = Vec3::new(radius, radius, 0.0);
            let slant = math::unit(&Vec3::new(2.0 * half_height, radius, 0.0)).unwrap_or_default();
            if -local.z > slant.x * local.xy().norm() + slant.y * local.z {
                disc(&radii, up * -half_height)
            } else {
                [up * half_height, on_ellipsoid(&radii, &local) - up * half_height].into_iter().collect()
            }
        }
        Core::Revolved(profile) => {
            let (towards, outwards) = meridian(&local);
            let at = profile.stretch_facing(&towards);
            let lines =
                profile.stretches.iter().take(at + 2).skip(at.saturating_sub(1)).filter(|line| line.arc.is_none());
            // Over an arc a line is of use only while the shape nearly lies on it.
            let least = if profile.stretches[at].faces(&towards) { 0.99 } else { -1.0 };
            let cosine = |line: &&Stretch| line.normals[0].dot(&towards);
            match lines.filter(|line| cosine(line) > least).max_by(|a, b| cosine(a).total_cmp(&cosine(b))) {
                Some(&Stretch { ends: [from, to], .. }) if from.y == to.y => {
                    let radius = from.x.max(to.x);
                    disc(&Vec3::new(radius, radius, 0.0), up * from.y)
                }
                Some(line) => line.ends.iter().map(|end| (outwards * end.x).push(end.y)).collect(),
                None => [support].into_iter().collect(),
            }
        }
        Core::Triangle(corners) => corners.iter().copied().collect(),
        Core::Hull(hull) => match best_normal(hull, &local) {
            Some(normal) => sample_support_face(body, &normal, pow2(-20), 0.0)?,
            None => hull.vertices().iter().copied().collect(),
        },
        // A tilt of half a degree. Where the shape is curved, the points found are too close together to count.
        Core::Custom(_) => {
            match sample_support_face(
                body,
                &local,
                pow2(-7),
                pow2(-5) * (body.shape.bounds.max - body.shape.bounds.min).min(),
            )? {
                face if face.len() == 1 => [support].into_iter().collect(),
                face => face,
            }
        }
    };
    Ok(face.iter().map(|point| body.pose.apply(point) + dir * body.shape.radius).collect())
}

/// Unit vectors all round the plane of two others, starting from the first.
fn around([x, y]: [Vec3; 2]) -> impl Iterator<Item = Vec3> {
    const COSINES: [f64; 5] = [1.0, 0.9238795325112867, std::f64::consts::FRAC_1_SQRT_2, 0.3826834323650898, 0.0];
    [(x, y), (y, -x), (-x, -y), (-y, x)]
        .into_iter()
        .flat_map(|(x, y)| (0..4).map(move |i| x * COSINES[i] + y * COSINES[4 - i]))
}

/// The normal nearest to `dir` among those of the faces at the support vertex.
fn best_normal(hull: &Hull, dir: &Vec3) -> Option<Vec3> {
    let (vertices, support) = (hull.vertices(), hull.support(dir));
    let corners = |others: &[u32; 2]| others.map(|corner| &vertices[corner as usize]);
    let normals =
        hull.fan(support).iter().map(corners).filter_map(|[b, c]| exact::unit_normal(&vertices[support], b, c));
    normals.max_by(|a, b| a.dot(dir).total_cmp(&b.dot(dir)))
}

/// Samples the outline of the face with this `normal`: the support points for a ring of directions `tilt` away from it.
fn sample_support_face(body: PosedConvex, normal: &Vec3, tilt: f64, spacing: f64) -> Result<SupportFace> {
    let mut face = SupportFace::new();
    // Rotated a little, so that no direction is perpendicular to the edge of an axis-aligned face.
    let [x, y] = math::tangents(normal);
    for towards in around([x * 0.96 + y * 0.28, y * 0.96 - x * 0.28]) {
        let point = body.shape.core_support(&(normal + towards * tilt))?;
        if face.iter().all(|other| math::length(&(other - point)) > spacing) {
            face.push(point);
        }
    }
    Ok(face)
}
