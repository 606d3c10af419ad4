//! What a cast reports, and the normal of shapes that touch or overlap, which their closest points do not give.

use super::MovingPair;
use super::tolerances::least_gap_tolerance;
use crate::convex::{Contact, Convex, PosedConvex, pair};
use crate::exact;
use crate::math::{Aabb, Pose, Triangle, Vec3, pow2};
use crate::mesh::{self, PosedMesh, Separation};
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::PosedShapeKind;

/// Of two meshes with more pairs of triangles that meet, only the first is looked at.
const MOST_PAIRS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub time: f64,
    pub points: [Vec3; 2],
    /// The unit normal, from A towards B.
    pub normal: Vec3,
    pub triangles: [Option<u32>; 2],
}

impl Impact {
    pub fn gap(&self) -> f64 {
        self.normal.dot(&(self.points[1] - self.points[0]))
    }

    pub(super) fn of_contact(time: f64, contact: &Contact, triangles: [Option<u32>; 2]) -> Self {
        Self { time, points: [contact.point_a, contact.point_b()], normal: contact.normal, triangles }
    }

    /// The impact at the closest points.
    ///
    /// A triangle that is only grazed has a normal of its own, at an edge that may be inside a face. So the normal is
    /// that of the pieces that overlap most.
    pub(super) fn at(pair: MovingPair, time: f64, closest: &Separation, context: &Context) -> Result<Self> {
        let (poses, tolerance) = (pair.motion.at(time), least_gap_tolerance(pair));
        let shapes = pair.posed(&poses).map(|posed| posed.kind());
        let mut deepest: Option<(Contact, [Option<u32>; 2])> = None;
        let mut offer = |indices: [Option<u32>; 2], triangles: [Option<Triangle>; 2]| -> Result<()> {
            let contact = contact_of(shapes, &triangles, tolerance)?;
            if deepest.is_none_or(|best| (contact.gap, indices) < (best.0.gap, best.1)) {
                deepest = Some((contact, indices));
            }
            context.check()
        };
        offer(closest.triangles, triangles_of(shapes, closest, tolerance)?)?;
        match shapes {
            _ if closest.distance > 0.0 => {}
            [PosedShapeKind::Mesh(a), PosedShapeKind::Mesh(b)]
                if mesh::few_pairs_where(a, b, &|_| true, MOST_PAIRS, context)?.is_some() =>
            {
                mesh::visit_pairs(a, b, |pair, triangles| offer(pair.map(Some), triangles.map(|own| Some(*own))))?;
            }
            [PosedShapeKind::Mesh(mesh), PosedShapeKind::Convex(body)]
            | [PosedShapeKind::Convex(body), PosedShapeKind::Mesh(mesh)] => {
                let side = usize::from(pair.shapes[0].convex().is_some());
                query::visit_near(mesh, body, 0.0, |index, corners, triangle| {
                    let (mut indices, mut triangles) = ([None; 2], [None; 2]);
                    (indices[side], triangles[side]) = (Some(index), Some(*corners));
                    if pair::intersect(body, triangle)? {
                        offer(indices, triangles)?;
                    }
                    Ok(Some(0.0))
                })?;
            }
            _ => {}
        }
        let normal = deepest.expect("the closest pieces were offered").0.normal;
        Ok(Self { time, points: closest.points, normal, triangles: closest.triangles })
    }
}

/// The posed triangles that the closest points are on.
pub fn triangles_of(
    shapes: [PosedShapeKind; 2],
    closest: &Separation,
    tolerance: f64,
) -> Result<[Option<Triangle>; 2]> {
    let find = |mesh: PosedMesh, side: usize| -> Result<Option<Triangle>> {
        // Far more than the point may be off its triangle.
        let (reach, mut found) = (pow2(12) * tolerance + pow2(-20) * mesh.mesh.bounds().longest_side(), None);
        mesh.visit_near(&Aabb::of_point(&closest.points[side]), &Pose::IDENTITY, reach, &mut |index, corners| {
            found = Some(*corners);
            Ok((Some(index) != closest.triangles[side]).then_some(reach))
        })?;
        Ok(found)
    };
    let of = |side: usize| if let PosedShapeKind::Mesh(mesh) = shapes[side] { find(mesh, side) } else { Ok(None) };
    Ok([of(0)?, of(1)?])
}

/// The contact of two pieces. Its normal is a triangle's own wherever that is as good, but for `tolerance`.
fn contact_of(shapes: [PosedShapeKind; 2], triangles: &[Option<Triangle>; 2], tolerance: f64) -> Result<Contact> {
    let convex = triangles.each_ref().map(|corners| corners.as_ref().map(Convex::triangle));
    let [a, b] = [0, 1].map(|side| match shapes[side] {
        PosedShapeKind::Convex(body) => body,
        PosedShapeKind::Mesh(_) => {
            PosedConvex { shape: convex[side].as_ref().expect("the point is on the mesh"), pose: &Pose::IDENTITY }
        }
    });
    let contact = pair::contact(a, b, None)?;
    for normal in triangles.iter().flatten().filter_map(|[p, q, r]| exact::unit_normal(p, q, r)) {
        let normal = normal * 1f64.copysign(normal.dot(&contact.normal));
        if pair::gap_along(a, b, &normal)? >= contact.gap - tolerance {
            return Ok(Contact { normal, ..contact });
        }
    }
    Ok(contact)
}
