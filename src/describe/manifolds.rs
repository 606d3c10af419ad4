//! The contact manifolds of two meshes, from their corners on each other's faces and their creases across each other.

use crate::check;
use crate::convex::manifold::{self, Manifold};
use crate::convex::{Contact, pair};
use crate::math::{self, Triangle, Vec3, norm, pow2};
use crate::mesh;
use crate::query::manifold::on_mesh;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::shape::{PosedLeaf, PosedShape, PosedShapeKind};
use crate::solid::{HalfEdge, PosedSolidMesh};
use rustc_hash::FxHashMap;

/// The surface around a contact may rise towards the other body by this slope, so that a tilted face keeps all its
/// corners.
const SLOPE: f64 = 0.25;

/// Triangles at less than this angle to each other are one flat surface.
const FLAT: f64 = pow2(-10);

/// The cosine of the widest angle between the normals of one manifold.
const SAME_NORMAL: f64 = 0.96;

/// A translation that parts two bodies is often twice their depth, and a depth may be found 8% short.
const DEPTH_FACTOR: f64 = 2.5;

/// Past so many pairs of triangles, the contacts so far and the deepest point stand for all.
const MAX_PAIRS: usize = 1 << 17;

/// The triangles are taken in so many rounds, each of which is spread over the mesh.
const ROUNDS: usize = 61;

struct Search<'a> {
    solids: [PosedSolidMesh<'a>; 2],
    /// The least and the greatest gap of a contact.
    gaps: [f64; 2],
    /// Points this close count as one.
    slack: f64,
    contacts: Vec<Found>,
}

#[derive(Clone, Copy)]
struct Found {
    /// A's.
    triangle: u32,
    contact: Contact,
    /// Whether neither surface rises towards the other around it, so that its normal can be that of a manifold.
    is_strict: bool,
}

/// What a posed triangle brings to a pair.
struct Features {
    index: u32,
    corners: Triangle,
    outward: Option<Vec3>,
    creases: [Option<Crease>; 3],
}

/// The manifolds of two shapes of any kind, each with a triangle of A. Those of compounds come leaf by leaf.
pub fn of_shapes(shapes: [PosedShape; 2], max_gap: f64, context: &Context) -> Result<Vec<(Option<u32>, Manifold)>> {
    let mut all = Vec::new();
    PosedShape::visit_leaf_pairs(shapes, max_gap, &mut |leaves| {
        let [a, b] = leaves.map(PosedLeaf::posed);
        let mut add = |triangle: Option<u32>, manifold: Manifold| {
            all.try_push((leaves.map(PosedLeaf::key), all.len(), leaves[0].piece(triangle), manifold))
        };
        let flipped = |c: &Contact| Contact { gap: c.gap, point_a: c.point_b(), normal: -c.normal };
        match (a.kind(), b.kind()) {
            (PosedShapeKind::Convex(a), PosedShapeKind::Convex(b)) => {
                let contact = Some(pair::contact(a, b, None)?).filter(|contact| contact.gap <= max_gap);
                contact.iter().try_for_each(|contact| add(None, manifold::of_contact(a, b, contact, max_gap)?))
            }
            (PosedShapeKind::Mesh(mesh), PosedShapeKind::Convex(body)) => {
                on_mesh(mesh, body, max_gap)?.into_iter().try_for_each(|found| add(Some(found.0), found.1))
            }
            (PosedShapeKind::Convex(body), PosedShapeKind::Mesh(mesh)) => on_mesh(mesh, body, max_gap)?
                .iter()
                .try_for_each(|found| add(None, found.1.iter().map(flipped).collect())),
            _ => manifolds(a, b, max_gap, context)?.into_iter().try_for_each(|found| add(Some(found.0), found.1)),
        }?;
        Ok(max_gap)
    })?;
    sort::by_key(&mut all, |entry| (entry.0, entry.1))?;
    memory::collect(all.into_iter().map(|entry| (entry.2, entry.3)))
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
    let (mut pairs, mut known) = (0, FxHashMap::default());
    for first in (0..ROUNDS as u32).flat_map(|round| (round..is_near.len() as u32).step_by(ROUNDS)) {
        if !is_near[first as usize] || !solids[0].counts(first) || pairs > MAX_PAIRS {
            continue;
        }
        let (own, mut others) = (search.features(0, first), Vec::new());
        solids[1].surface().visit_near_triangle(&own.corners, reach, &mut |second, other| {
            if solids[1].counts(second) && mesh::may_be_within(&own.corners, other, reach) {
                others.try_push(second)?;
            }
            Ok(Some(reach))
        })?;
        others.sort_unstable();
        memory::reserve(&mut known, others.len())?;
        for second in others {
            let other = known.entry(second).or_insert_with(|| search.features(1, second));
            pairs += usize::from(own.creases.iter().chain(&other.creases).any(Option::is_some));
            search.add_pair([&own, other])?;
        }
    }
    if !search.contacts.iter().any(|found| found.is_strict) {
        let (points, triangles, gap) = match witness {
            Some(witness) => (witness.points, witness.triangles, -witness.depth),
            None => (closest.points, closest.triangles, closest.distance),
        };
        let triangle = triangles[0].or(closest.triangles[0]).unwrap_or(0);
        let normal = math::unit(&((points[1] - points[0]) * gap.signum())).or_else(|| search.outward(0, triangle));
        let contact = Contact { gap, point_a: points[0], normal: normal.unwrap_or(Vec3::z()) };
        search.contacts.try_push(Found { triangle, contact, is_strict: true })?;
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

    fn features(&self, side: usize, index: u32) -> Features {
        let (corners, outward) = (self.solids[side].posed_triangle(index), self.outward(side, index));
        Features { index, corners, outward, creases: HalfEdge::of(index).map(|edge| self.crease(side, edge)) }
    }

    fn add_pair(&mut self, pair: [&Features; 2]) -> Result<()> {
        for (side, (own, other)) in [(pair[0], pair[1]), (pair[1], pair[0])].into_iter().enumerate() {
            let Some(up) = other.outward else { continue };
            // A vertex within a flat face adds nothing, and any other is at the start of a crease.
            for corner in (0..3).filter(|&corner| own.creases[corner].is_some()) {
                let (point, vertex) =
                    (own.corners[corner], self.solids[side].topology.indices[own.index as usize][corner]);
                let gap = up.dot(&(point - other.corners[0]));
                // A corner that is sunk in a floor and a wall is beside each of them, by up to its depth.
                if self.is_within(gap) && is_over(&other.corners, &point, self.slack - self.gaps[0]) {
                    let least_rise = if is_over(&other.corners, &point, self.slack) { 0.0 } else { SLOPE };
                    let contact = match side {
                        0 => Contact { gap, point_a: point, normal: -up },
                        _ => Contact { gap, point_a: point - up * gap, normal: up },
                    };
                    self.add(pair[0].index, contact, math::max(self.rise(side, vertex, &-up), least_rise))?;
                }
            }
        }
        for (first, second) in
            pair[0].creases.iter().flatten().flat_map(|a| pair[1].creases.iter().flatten().map(move |b| (a, b)))
        {
            self.across(first, second)
                .into_iter()
                .try_for_each(|(contact, rise)| self.add(pair[0].index, contact, rise))?;
        }
        Ok(())
    }

    fn add(&mut self, triangle: u32, contact: Contact, rise: f64) -> Result<()> {
        let is_buried = |side: usize| {
            let beyond = [contact.point_a, contact.point_b()][side] + contact.normal * ([4.0, -4.0][side] * self.slack);
            self.solids[side].solid.may_overlap_itself() && self.solids[side].contains(&beyond)
        };
        if rise <= SLOPE && !is_buried(0) && !is_buried(1) {
            self.contacts.try_push(Found { triangle, contact, is_strict: rise <= FLAT })?;
        }
        Ok(())
    }

    fn is_within(&self, gap: f64) -> bool {
        (self.gaps[0]..=self.gaps[1]).contains(&gap)
    }

    /// The steepest slope along a direction from a vertex to a neighbour, or any that is too steep.
    fn rise(&self, side: usize, vertex: u32, dir: &Vec3) -> f64 {
        let (solid, mut steepest) = (self.solids[side], 0.0);
        let point = solid.pose.apply(&solid.topology.vertices[vertex as usize]);
        for corner in
            solid.topology.vertex_triangles.at(vertex as usize).iter().flat_map(|&at| solid.posed_triangle(at))
        {
            steepest = math::max(steepest, math::unit(&(corner - point)).map_or(0.0, |way| way.dot(dir)));
            if steepest > SLOPE {
                break;
            }
        }
        steepest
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
        let is_crease = norm(&(wings[0] + wings[1])) > FLAT;
        let outward =
            || solid.solid.across(edge).chain([edge]).filter_map(|at| self.outward(side, at.triangle())).sum();
        is_crease.then(|| Crease { ends: [start, end], wings, outward: outward() })
    }

    /// The contact of two creases that cross, as seen along their common normal, and the steepest rise there.
    fn across(&self, a: &Crease, b: &Crease) -> Option<(Contact, f64)> {
        let [along_a, along_b] = [a, b].map(|crease| crease.ends[1] - crease.ends[0]);
        let (cross, offset) = (along_a.cross(&along_b), b.ends[0] - a.ends[0]);
        let normal = math::unit(&cross).filter(|_| norm(&cross) > FLAT * norm(&along_a) * norm(&along_b))?;
        let [s, t] = [along_b, along_a].map(|along| offset.cross(&along).dot(&normal) / norm(&cross));
        let normal = normal * 1f64.copysign(normal.dot(&(a.outward - b.outward)));
        let rise = a.wings.iter().chain(&b.wings.map(|wing| -wing)).map(|wing| wing.dot(&normal)).fold(0.0, math::max);
        let contact = Contact { gap: normal.dot(&offset), point_a: a.ends[0] + along_a * s, normal };
        ((0.0..=1.0).contains(&s)
            && (0.0..=1.0).contains(&t)
            && self.is_within(contact.gap)
            && normal.dot(&a.outward) >= 0.0
            && normal.dot(&b.outward) <= 0.0)
            .then_some((contact, rise))
    }

    fn into_manifolds(mut self, max_gap: f64) -> Result<Vec<(u32, Manifold)>> {
        sort::by(&mut self.contacts, |x, y| x.contact.gap.total_cmp(&y.contact.gap))?;
        let mut manifolds = Vec::new();
        while let Some(&Found { triangle, contact: first, .. }) = self.contacts.iter().find(|found| found.is_strict) {
            let is_alike = |found: &Found| found.contact.normal.dot(&first.normal) >= SAME_NORMAL;
            let joined = |found: &Found| Contact {
                gap: math::min(math::max(found.contact.gap, first.gap), max_gap),
                normal: first.normal,
                ..found.contact
            };
            let alike = memory::collect(self.contacts.iter().filter(|found| is_alike(found)).map(joined))?;
            manifolds.try_push((triangle, manifold::reduced(&alike, self.slack)?))?;
            self.contacts.retain(|item| !is_alike(item));
        }
        sort::by_key(&mut manifolds, |item| item.0).map(|()| manifolds)
    }
}

fn is_over(corners: &Triangle, point: &Vec3, margin: f64) -> bool {
    let normal = math::rough_normal(corners).unwrap_or_default();
    (0..3).all(|k| {
        let along = corners[(k + 1) % 3] - corners[k];
        normal.dot(&along.cross(&(point - corners[k]))) >= -margin * norm(&along)
    })
}

/// An edge with the unit vectors that lead away from it along its two triangles.
struct Crease {
    ends: [Vec3; 2],
    wings: [Vec3; 2],
    /// The sum of their normals.
    outward: Vec3,
}
