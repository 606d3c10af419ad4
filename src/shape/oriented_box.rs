//! A tight oriented bounding box (OBB) of a shape.
//!
//! The smallest one takes cubic time (O'Rourke, "Finding Minimal Enclosing Boxes", 1985). We align the box with each of
//! the hull's largest faces, orient it by rotating calipers, and then rotate the best few about their other axes until
//! they stop shrinking. For a part with flat faces that is nearly always the smallest box.

use super::{PosedShape, PosedShapeKind, directions};
use crate::convex::{self, Core, Hull};
use crate::exact;
use crate::math::{self, Aabb, Mat3, Pose, Vec3, pow2};
use crate::mesh::PosedMesh;
use crate::runtime::error::Result;
use crate::runtime::{memory, sort};

#[derive(Clone, Copy, Debug)]
pub struct OrientedBox {
    /// The box's axes, as right-handed columns.
    pub axes: Mat3,
    pub centre: Vec3,
    pub half: Vec3,
}

/// The axes are chosen from the support points of a cube map with this many cells a side, or from all corners if those
/// are fewer.
const CELLS: usize = 15;
const FACES_TRIED: usize = 48;
const BOXES_REFINED: usize = 4;

impl PosedShape<'_> {
    pub fn oriented_box(self) -> Result<Option<OrientedBox>> {
        let local = match self.kind() {
            PosedShapeKind::Convex(body) if !matches!(body.shape.core, Core::Hull(_) | Core::Custom(_)) => {
                Mat3::identity()
            }
            _ => match (PosedShape { pose: &Pose::IDENTITY, ..self }).outline_points()? {
                points if points.is_empty() => return Ok(None),
                points => best_axes(&Hull::new(&points)?)?,
            },
        };
        // The pose may be a mirror, or not quite orthonormal.
        let rotated = self.pose.rotation() * local;
        let x = rotated.column(0).normalize();
        let z = x.cross(&rotated.column(1)).normalize();
        let axes = [x, z.cross(&x), z];
        Ok(self.extents(axes)?.map(|extents| {
            let axes = Mat3::from_columns(&axes);
            // The heights, the centre and the host's own test each round by a few `u` of the coordinates.
            let half = ((extents.max - extents.min) / 2.0).add_scalar(pow2(-48) * extents.magnitude());
            OrientedBox { axes, centre: axes * extents.centre(), half }
        }))
    }

    fn outline_points(self) -> Result<Vec<Vec3>> {
        match self.kind() {
            PosedShapeKind::Convex(body) => match body.shape.corners() {
                Some(corners) if corners.len() <= 6 * CELLS * CELLS => return memory::collect(corners.iter().copied()),
                _ => {}
            },
            PosedShapeKind::Mesh(PosedMesh { mesh, .. }) if mesh.triangle_count() <= 6 * CELLS * CELLS => {
                return memory::collect(mesh.triangles_in_order()?.flatten());
            }
            _ => {}
        }
        memory::try_collect(directions(CELLS).filter_map(|dir| self.support(&dir).transpose()))
    }
}

/// A box's axes, and its volume at a size of about 1.
type BoxCandidate = (Mat3, f64);

fn best_axes(hull: &Hull) -> Result<Mat3> {
    let bounds = Aabb::of_points(hull.vertices());
    let scale = bounds.unit_scale();
    let points = memory::collect(hull.vertices().iter().map(|point| (point - bounds.centre()) * scale))?;

    let corners = |face: &[u32; 3]| face.map(|corner| points[corner as usize]);
    let mut faces =
        memory::collect(hull.faces().iter().map(corners).map(|[a, b, c]| ((b - a).cross(&(c - a)).norm(), [a, b, c])))?;
    sort::by(&mut faces, |a, b| b.0.total_cmp(&a.0))?;
    let mut normals = vec![Vec3::x(), Vec3::y(), Vec3::z()];
    normals.extend(math::unit(&(points[points.len() - 1] - points[0])));
    for normal in faces.iter().filter_map(|(_, [a, b, c])| exact::unit_normal(a, b, c)) {
        if normals.len() < FACES_TRIED && normals.iter().all(|other| other.cross(&normal).norm() > pow2(-20)) {
            normals.push(normal);
        }
    }

    let mut candidates = memory::try_collect(normals.iter().map(|normal| best_about(&points, normal)))?;
    sort::few_by(&mut candidates, |a, b| a.1.total_cmp(&b.1));
    candidates.truncate(BOXES_REFINED);
    for candidate in &mut candidates {
        // The candidate is already the best about its last axis.
        for _ in 0..6 {
            for axis in 0..2 {
                let rotated = best_about(&points, &candidate.0.column(axis).into())?;
                if rotated.1 < candidate.1 * (1.0 - pow2(-20)) {
                    *candidate = rotated;
                }
            }
        }
    }
    Ok(candidates.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Mat3::identity(), |best| best.0))
}

/// The smallest box with one axis given. One of its sides lies along an edge of the points' outline.
fn best_about(points: &[Vec3], axis: &Vec3) -> Result<BoxCandidate> {
    let [x, y] = math::tangents(axis);
    let flat = memory::collect(points.iter().map(|point| Vec3::new(x.dot(point), y.dot(point), axis.dot(point))))?;
    let ring = memory::collect(convex::outline(&flat, 2)?.into_iter().map(|number| flat[number as usize].xy()))?;
    let height = Aabb::of_points(&flat);
    // Add a little thickness, so that flat boxes compare by their area.
    let volume = |sides: [f64; 2]| {
        sides.iter().chain([&(height.max.z - height.min.z)]).map(|side| side + pow2(-30)).product::<f64>()
    };

    let mut best = (Mat3::from_columns(&[x, y, *axis]), f64::INFINITY);
    // Rotating calipers: the corners farthest ahead of the edge, across from it and behind it only ever move forwards.
    let mut calipers = [0; 3];
    let at = |number: usize| ring[number % ring.len()];
    for edge in 0..ring.len() {
        let Some(ahead) = math::unit(&(at(edge + 1) - at(edge)).push(0.0)).map(|unit| unit.xy()) else { continue };
        let across = nalgebra::Vector2::new(-ahead.y, ahead.x);
        let mut from = edge;
        for (caliper, towards) in calipers.iter_mut().zip([ahead, across, -ahead]) {
            *caliper = from.max(*caliper);
            while *caliper < edge + ring.len() && towards.dot(&(at(*caliper + 1) - at(*caliper))) >= -pow2(-48) {
                *caliper += 1;
            }
            from = *caliper;
        }
        let found = volume([
            ahead.dot(&(at(calipers[0]) - at(calipers[2]))).abs(),
            across.dot(&(at(calipers[1]) - at(edge))).abs(),
        ]);
        if found < best.1 {
            best = (Mat3::from_columns(&[x * ahead.x + y * ahead.y, x * across.x + y * across.y, *axis]), found);
        }
    }
    Ok(if ring.is_empty() { (best.0, volume([0.0; 2])) } else { best })
}
