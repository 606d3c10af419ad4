//! The minimal bounding sphere of a shape.

use super::{PosedShape, PosedShapeKind, directions};
use crate::convex::{Core, PosedConvex};
use crate::math::{self, Aabb, ROUNDOFF, Vec3, max, pow2};
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::simd::lanes;
use arrayvec::ArrayVec;

#[derive(Clone, Copy, Debug)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f64,
}

impl PosedShape<'_> {
    pub fn bounding_sphere(self) -> Result<Option<Sphere>> {
        let posed = |point: &Vec3| self.pose.apply(point);
        let sphere = match self.kind() {
            PosedShapeKind::Mesh(mesh) => {
                around(&memory::collect(mesh.mesh.triangles_in_order()?.flatten().map(|p| posed(&p)))?)
            }
            PosedShapeKind::Convex(body) => match body.shape.corners() {
                Some(corners) => around(&memory::collect(corners.iter().map(posed))?)
                    .map(|core| Sphere { radius: core.radius + body.shape.radius, ..core }),
                None => Some(around_curved(body)?),
            },
            PosedShapeKind::Compound => around_compound(self)?,
        };
        // Enough that a distance from the centre, as the host computes it, is not above the radius.
        Ok(sphere.map(|sphere| Sphere { radius: sphere.radius * (1.0 + 8.0 * ROUNDOFF), ..sphere }))
    }
}

fn around_curved(body: PosedConvex) -> Result<Sphere> {
    let (height, radius) = match body.shape.core {
        Core::Cylinder { radii, half_height } => (0.0, math::length(&Vec3::new(radii.max(), half_height, 0.0))),
        Core::Ellipsoid { radii } => (0.0, radii.max()),
        Core::Cone { radius, half_height } if radius >= 2.0 * half_height => (-half_height, radius),
        Core::Cone { radius, half_height } => {
            let drop = radius * (radius / (4.0 * half_height));
            (-drop, half_height + drop)
        }
        Core::Revolved(ref profile) => {
            // The radius is a convex function of the centre's height.
            let (mut low, mut high) = (body.shape.bounds.min.z, body.shape.bounds.max.z);
            for _ in 0..96 {
                let [first, second] = [1.0, 2.0].map(|thirds| low + (high - low) * thirds / 3.0);
                (low, high) =
                    if profile.reach_from(first) < profile.reach_from(second) { (low, second) } else { (first, high) };
            }
            (low, profile.reach_from(low) + profile.rounding())
        }
        _ => return Ok(around_samples(&|dir| body.support(dir).map(Some))?.expect("a convex shape is not empty")),
    };
    let stretch = 1.0 + 2.0 * body.pose.orthonormality_error();
    Ok(Sphere {
        centre: body.pose.apply(&(Vec3::z() * height)),
        radius: radius * stretch + body.pose.rounding(height.abs()),
    })
}

/// Exact for flat leaves.
fn around_compound(posed: PosedShape) -> Result<Option<Sphere>> {
    if posed.shape.is_curved() {
        around_samples(&|dir| posed.support(dir))
    } else {
        posed.merged(&Default::default())?.bounding_sphere()
    }
}

/// The sphere of any shape, from sampled support points. The farthest point is within the angle `√2 / CELLS` of
/// some direction, along which its height is at least its distance times the cosine of that angle. So the sphere is
/// certain to contain the shape, and is less than 0.1% too large.
fn around_samples(support: &dyn Fn(&Vec3) -> Result<Option<Vec3>>) -> Result<Option<Sphere>> {
    const CELLS: usize = 36;
    let points = memory::try_collect(directions(CELLS).filter_map(|dir| support(&dir).transpose()))?;
    Ok(around(&points).map(|sphere| Sphere { radius: sphere.radius / (1.0 - 1.0 / (CELLS * CELLS) as f64), ..sphere }))
}

/// Gärtner's pivoting, from "Fast and Robust Smallest Enclosing Balls" (1999): the sphere of at most four points
/// grows to take in the farthest of the rest, until there is none outside. The last radius is measured, so the
/// sphere contains every point whatever the rounding.
fn around(points: &[Vec3]) -> Option<Sphere> {
    let bounds = Aabb::of_points(points);
    let (first, scale) = (*points.first()?, bounds.unit_scale());
    let local = |point: &Vec3| (point - first) * scale;
    let mut basis: ArrayVec<Vec3, 5> = [Vec3::zeros()].into_iter().collect();
    let (mut centre, mut squared) = (Vec3::zeros(), 0.0);
    // Each round gains at least a fixed fraction of what is left, and there are usually fewer than ten.
    for _ in 0..200 {
        let farthest = points
            .iter()
            .map(local)
            .max_by(|a, b| (a - centre).norm_squared().total_cmp(&(b - centre).norm_squared()))?;
        if (farthest - centre).norm_squared() <= squared * (1.0 + pow2(-48)) {
            break;
        }
        basis.push(farthest);
        let newest = 1 << (basis.len() - 1);
        let members = |set: u32| lanes(set).map(|i| basis[i]).collect::<ArrayVec<Vec3, 5>>();
        let squared_radius =
            |centre: Vec3| basis.iter().fold(0.0, |most, point| max(most, (point - centre).norm_squared()));
        let spheres = (newest..2 * newest)
            .filter_map(|set| circumcentre(&members(set)).map(|centre| (set, centre, squared_radius(centre))));
        let set;
        (set, centre, squared) = spheres.min_by(|a, b| a.2.total_cmp(&b.2))?;
        basis = members(set);
    }
    let centre = first + centre / scale;
    Some(Sphere { centre, radius: points.iter().fold(0.0, |most, point| max(most, math::length(&(point - centre)))) })
}

/// The centre of the smallest sphere through the points. `None` if they are too many or affinely dependent.
fn circumcentre(points: &[Vec3]) -> Option<Vec3> {
    let arm = |i: usize| points[i] - points[0];
    let offset = match points.len() {
        1 => Vec3::zeros(),
        2 => arm(1) / 2.0,
        3 => {
            let normal = arm(1).cross(&arm(2));
            (arm(2) * arm(1).norm_squared() - arm(1) * arm(2).norm_squared()).cross(&normal)
                / (2.0 * normal.norm_squared())
        }
        4 => {
            let term = |i: usize, j: usize, k: usize| arm(j).cross(&arm(k)) * arm(i).norm_squared();
            (term(1, 2, 3) + term(2, 3, 1) + term(3, 1, 2)) / (2.0 * arm(1).dot(&arm(2).cross(&arm(3))))
        }
        _ => return None,
    };
    offset.iter().all(|x| x.is_finite()).then(|| points[0] + offset)
}
