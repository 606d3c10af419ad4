//! The contact manifolds of two meshes, from their corners on each other's faces and their creases across each other.

use crate::check;
use crate::convex::Contact;
use crate::convex::manifold::{self, Manifold};
use crate::math::{self, Triangle, Vec3, norm, pow2};
use crate::mesh;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::shape::PosedShape;
use crate::solid::{HalfEdge, PosedSolidMesh};

/// The surface around a contact may rise towards the other body by this slope, so that a tilted face keeps all its
/// corners.
const SLOPE: f64 = 0.25;

/// Triangles at less than this angle to each other are one flat surface.
const FLAT: f64 = pow2(-10);

/// The cosine of the widest angle between the normals of one manifold.
const SAME_NORMAL: f64 = 0.96;

/// A translation that parts two bodies is often twice their depth, and a depth may be found 8% short.
const DEPTH_FACTOR: f64 = 2.5;

struct Search<'a> {
    solids: [PosedSolidMesh<'a>; 2],
    /// The least and the greatest gap of a contact.
    gaps: [f64; 2],
    /// Points this close count as one.
    slack: f64,
    /// With A's triangle.
    contacts: Vec<(u32, Contact)>,
}

/// One for each direction in which the meshes press on each other, with one of A's triangles there.
pub fn manifolds(a: PosedShape, b: PosedShape, max_gap: f64, context: &Context) -> Result<Vec<(u32, Manifold)>> {
    let solids = [a.solid(context)?, b.solid(context)?];
    let Some(closest) = mesh::distance(solids[0].surface(), solids[1].surface(), max_gap, context)? else {
        return Ok(Vec::new());
    };
    let rounding = check::rounding_tolerance(a, b);
    let witness = check::depth_of_triangles(solids, rounding, context)?;
    let depth = DEPTH_FACTOR * witness.map_or(0.0, |witness| witness.depth) + rounding;
    let size = math::min(solids[0].mesh.bounds().longest_side(), solids[1].mesh.bounds().longest_side());
    let mut search =
        Search { solids, gaps: [-depth, max_gap + rounding], slack: pow2(-20) * size + rounding, contacts: Vec::new() };

    let reach = math::max(depth, math::min(max_gap, closest.distance + size) + rounding);
    let is_near = &mesh::near_triangles(solids[0].surface(), solids[1].surface(), reach, [true, false], context)?[0];
    for first in (0..is_near.len() as u32).filter(|&at| is_near[at as usize] && solids[0].counts(at)) {
        let (corners, mut others) = (solids[0].posed_triangle(first), Vec::new());
        solids[1].surface().visit_near_triangle(&corners, reach, &mut |second, other| {
            if solids[1].counts(second) && mesh::may_be_within(&corners, other, reach) {
                others.try_push(second)?;
            }
            Ok(Some(reach))
        })?;
        others.sort_unstable();
        others.into_iter().try_for_each(|second| search.add_pair([first, second]))?;
    }
    if search.contacts.is_empty() {
        let (points, triangles, gap) = match witness {
            Some(witness) => (witness.points, witness.triangles, -witness.depth),
            None => (closest.points, closest.triangles, closest.distance),
        };
        let triangle = triangles[0].or(closest.triangles[0]).unwrap_or(0);
        let normal = math::unit(&((points[1] - points[0]) * gap.signum())).or_else(|| search.outward(0, triangle));
        let contact = Contact { gap, point_a: points[0], normal: normal.unwrap_or(Vec3::z()) };
        search.contacts.try_push((triangle, contact))?;
    }
    search.into_manifolds(max_gap)
}

impl Search<'_> {
    /// A posed triangle's outward normal. That of an open shell points to the other mesh's middle.
    fn outward(&self, side: usize, triangle: u32) -> Option<Vec3> {
        let (own, other) = (self.solids[side], self.solids[1 - side]);
        let corners = own.posed_triangle(triangle);
        let normal = math::rough_normal(&corners)?;
        if own.solid.is_in_open_shell(triangle) {
            return Some(
                normal * 1f64.copysign(normal.dot(&(other.pose.apply(&other.mesh.bounds().centre()) - corners[0]))),
            );
        }
        Some(math::outward(normal, Some(own.pose)) * own.solid.facing(triangle))
            .filter(|normal| *normal != Vec3::zeros())
    }

    fn add_pair(&mut self, triangles: [u32; 2]) -> Result<()> {
        let corners = [0, 1].map(|side| self.solids[side].posed_triangle(triangles[side]));
        for side in 0..2 {
            let Some(up) = self.outward(1 - side, triangles[1 - side]) else { continue };
            for (corner, point) in corners[side].iter().enumerate() {
                let gap = up.dot(&(point - corners[1 - side][0]));
                let vertex = self.solids[side].topology.indices[triangles[side] as usize][corner];
                if self.is_within(gap) && self.is_over(&corners[1 - side], point) && self.is_tip(side, vertex, &-up) {
                    let contact = match side {
                        0 => Contact { gap, point_a: *point, normal: -up },
                        _ => Contact { gap, point_a: point - up * gap, normal: up },
                    };
                    self.contacts.try_push((triangles[0], contact))?;
                }
            }
        }
        let creases = [0, 1].map(|side| HalfEdge::of(triangles[side]).map(|edge| self.crease(side, edge)));
        for (first, second) in
            creases[0].iter().flatten().flat_map(|a| creases[1].iter().flatten().map(move |b| (a, b)))
        {
            self.across(first, second)
                .into_iter()
                .try_for_each(|contact| self.contacts.try_push((triangles[0], contact)))?;
        }
        Ok(())
    }

    fn is_within(&self, gap: f64) -> bool {
        (self.gaps[0]..=self.gaps[1]).contains(&gap)
    }

    /// A corner that is sunk in a floor and a wall is beside each of them, by up to its depth.
    fn is_over(&self, corners: &Triangle, point: &Vec3) -> bool {
        let normal = math::rough_normal(corners).unwrap_or_default();
        (0..3).all(|k| {
            let along = corners[(k + 1) % 3] - corners[k];
            normal.dot(&along.cross(&(point - corners[k]))) >= (self.gaps[0] - self.slack) * norm(&along)
        })
    }

    /// Whether a vertex is about the farthest of its neighbours along a direction, and not within a flat face.
    fn is_tip(&self, side: usize, vertex: u32, dir: &Vec3) -> bool {
        let solid = self.solids[side];
        let (point, fan) = (
            solid.pose.apply(&solid.topology.vertices[vertex as usize]),
            solid.topology.vertex_triangles.at(vertex as usize),
        );
        let is_behind = |other: &Vec3| dir.dot(&(other - point)) <= SLOPE * norm(&(other - point));
        fan.iter().all(|&triangle| solid.posed_triangle(triangle).iter().all(is_behind))
            && fan
                .iter()
                .flat_map(|&triangle| HalfEdge::of(triangle))
                .any(|edge| edge.vertices(solid.topology)[..2].contains(&vertex) && self.crease(side, edge).is_some())
    }

    /// `None` for an edge within a flat face.
    fn crease(&self, side: usize, edge: HalfEdge) -> Option<Crease> {
        let solid = self.solids[side];
        let posed = |edge: HalfEdge| {
            edge.vertices(solid.topology).map(|at| solid.pose.apply(&solid.topology.vertices[at as usize]))
        };
        let [start, end, apex] = posed(edge);
        let along = math::unit(&(end - start))?;
        let wing = |apex: Vec3| math::unit(&(apex - start - along * along.dot(&(apex - start))));
        let other = solid.solid.across(edge).next().map_or(apex, |other| posed(other)[2]);
        let wings = [wing(apex)?, wing(other)?];
        (norm(&(wings[0] + wings[1])) > FLAT).then_some(Crease { ends: [start, end], wings })
    }

    /// The contact of two creases that cross, as seen along their common normal.
    fn across(&self, a: &Crease, b: &Crease) -> Option<Contact> {
        let [along_a, along_b] = [a, b].map(|crease| crease.ends[1] - crease.ends[0]);
        let (cross, offset) = (along_a.cross(&along_b), b.ends[0] - a.ends[0]);
        let normal = math::unit(&cross).filter(|_| norm(&cross) > FLAT * norm(&along_a) * norm(&along_b))?;
        let [s, t] = [along_b, along_a].map(|along| offset.cross(&along).dot(&normal) / norm(&cross));
        let is_ridge = |crease: &Crease, up: Vec3| crease.wings.iter().all(|wing| wing.dot(&up) <= SLOPE);
        let normal = [normal, -normal].into_iter().find(|&up| is_ridge(a, up) && is_ridge(b, -up))?;
        let contact = Contact { gap: normal.dot(&offset), point_a: a.ends[0] + along_a * s, normal };
        ((0.0..=1.0).contains(&s) && (0.0..=1.0).contains(&t) && self.is_within(contact.gap)).then_some(contact)
    }

    fn into_manifolds(mut self, max_gap: f64) -> Result<Vec<(u32, Manifold)>> {
        sort::by(&mut self.contacts, |x, y| x.1.gap.total_cmp(&y.1.gap))?;
        let mut manifolds = Vec::new();
        while let Some(&(triangle, Contact { normal, .. })) = self.contacts.first() {
            let is_alike = |item: &(u32, Contact)| item.1.normal.dot(&normal) >= SAME_NORMAL;
            let alike = self.contacts.iter().filter(|item| is_alike(item));
            let alike =
                memory::collect(alike.map(|item| Contact { normal, gap: math::min(item.1.gap, max_gap), ..item.1 }))?;
            manifolds.try_push((triangle, manifold::reduced(&alike, self.slack)?))?;
            self.contacts.retain(|item| !is_alike(item));
        }
        sort::by_key(&mut manifolds, |item| item.0).map(|()| manifolds)
    }
}

/// An edge with the unit vectors that lead away from it along its two triangles.
struct Crease {
    ends: [Vec3; 2],
    wings: [Vec3; 2],
}
