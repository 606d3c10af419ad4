//! Patches: the parts of a mesh that hang together by edges with two triangles. Each is oriented consistently, the way
//! most of its area faces.

use super::doubled::Copies;
use super::edges::{EdgeRings, HalfEdge};
use crate::math::{Aabb, Vec3, pow2};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

/// A triangle that is stored once for each side votes with this share of its area, for the way its first copy faces. So
/// it has a say only where no other triangle has.
const TWO_SIDED_VOTE: f64 = pow2(-30);

/// Whether a closed surface is thinner on average than about 2^-22 of its width.
pub fn is_flat(volume: f64, area: f64) -> bool {
    volume.abs() <= pow2(-22) * area * area.sqrt()
}

/// Sizes are those of the mesh scaled to about 1.
#[derive(Clone)]
pub struct Patch {
    pub first_triangle: u32,
    /// Edges with one triangle, and those along which a patch with one side only meets itself.
    pub border_edges: u32,
    /// Whether it has a non-manifold edge.
    pub has_junctions: bool,
    pub area: f64,
    /// The sum of the triangles' normals, each as long as its triangle is large. It is 0 for a closed patch.
    pub vector_area: Vec3,
    /// Of the cone from the middle of the mesh's box, with a sign.
    pub volume: f64,
    /// The area of all copies of its triangles.
    pub stored_area: f64,
    /// The same without those that cancel each other.
    net_area: f64,
    votes: Votes,
}

/// Areas that face the way of a patch, less those that face against it.
#[derive(Clone, Copy, Default)]
struct Votes {
    /// Of the triangles that are stored in one winding only.
    one_sided: f64,
    /// Of the others, by most of their copies and by their first.
    most_copies: f64,
    first_copies: f64,
}

impl Patch {
    /// Positive if it is stored facing its own way. Where most of it is stored once for each side, a further copy of a
    /// triangle has no say.
    fn vote(&self) -> f64 {
        let Votes { one_sided, most_copies, first_copies } = self.votes;
        one_sided + TWO_SIDED_VOTE * first_copies + if self.multiplicity() == 0 { 0.0 } else { most_copies }
    }

    /// Whether it is stored for each side, and the first copies face both ways.
    pub fn has_no_facing(&self) -> bool {
        self.multiplicity() == 0 && self.vote().abs() < 0.6 * TWO_SIDED_VOTE * self.area
    }

    /// How often most of it is stored facing one way. That is 0 for a face that two shells share.
    pub fn multiplicity(&self) -> i8 {
        if self.area > 0.0 { (self.net_area / self.area + 0.5) as i8 } else { 1 }
    }
}

pub struct Patches {
    /// In the order of their first triangles.
    pub list: Vec<Patch>,
    /// By triangle.
    pub patch_of: Vec<u32>,
    /// By triangle: 1 if it is stored facing the way of its patch, -1 if not, and 0 if it is in none.
    pub signs: Vec<i8>,
}

/// One patch at a non-manifold edge.
#[derive(Clone, Copy)]
pub struct JunctionUse {
    pub patch: u32,
    /// As [`HalfEdge::direction`], once the triangle faces the way of its patch.
    pub direction: i32,
    pub edge: HalfEdge,
}

impl Patches {
    pub fn new(
        bounds: &Aabb,
        topology: &Topology,
        rings: &EdgeRings,
        copies: &Copies,
        context: &Context,
    ) -> Result<Self> {
        let count = topology.indices.len();
        let mut patches =
            Self { list: Vec::new(), patch_of: memory::filled(count, 0)?, signs: memory::filled(count, 0)? };
        let mut stack = Vec::new();
        for triangle in rings.triangles() {
            if patches.signs[triangle as usize] == 0 {
                patches.flood(triangle, topology, rings, &mut stack, context)?;
            }
        }
        let (centre, scale) = (bounds.centre(), bounds.unit_scale());
        for triangle in rings.triangles() {
            context.check()?;
            let ([a, b, c], net) = (topology.triangle(triangle), f64::from(copies.net(triangle)));
            let sign = f64::from(patches.signs[triangle as usize]);
            let vector_area = ((b - a) * scale).cross(&((c - a) * scale)) * (0.5 * sign);
            let (patch, area) = (&mut patches.list[patches.patch_of[triangle as usize] as usize], vector_area.norm());
            patch.area += area;
            patch.vector_area += vector_area;
            patch.volume += ((a - centre) * scale).dot(&vector_area) * (1.0 / 3.0);
            patch.stored_area += area * f64::from(copies.total(triangle));
            patch.net_area += area * net.abs();
            if net == f64::from(copies.total(triangle)) {
                patch.votes.one_sided += area * sign;
            } else {
                patch.votes.most_copies += area * sign * net.clamp(-1.0, 1.0);
                patch.votes.first_copies += area * sign;
            }
        }
        if patches.list.iter().any(|patch| patch.vote() < 0.0) {
            for triangle in rings.triangles().map(|triangle| triangle as usize) {
                patches.signs[triangle] *=
                    if patches.list[patches.patch_of[triangle] as usize].vote() < 0.0 { -1 } else { 1 };
            }
            for patch in patches.list.iter_mut().filter(|patch| patch.vote() < 0.0) {
                (patch.volume, patch.vector_area) = (-patch.volume, -patch.vector_area);
            }
        }
        Ok(patches)
    }

    /// Adds the patch of a triangle, facing the way that it does.
    fn flood(
        &mut self,
        first_triangle: u32,
        topology: &Topology,
        rings: &EdgeRings,
        stack: &mut Vec<u32>,
        context: &Context,
    ) -> Result<()> {
        let (number, mut border_edges, mut has_junctions) = (self.list.len() as u32, 0, false);
        self.signs[first_triangle as usize] = 1;
        stack.try_push(first_triangle)?;
        while let Some(triangle) = stack.pop() {
            context.check()?;
            self.patch_of[triangle as usize] = number;
            let own_sign = self.signs[triangle as usize];
            for edge in HalfEdge::of(triangle) {
                let Some(twin) = rings.twin(edge) else {
                    border_edges += u32::from(rings.next(edge) == edge);
                    has_junctions |= rings.next(edge) != edge;
                    continue;
                };
                let sign = if twin.start(topology) == edge.start(topology) { -own_sign } else { own_sign };
                match self.signs[twin.triangle() as usize] {
                    0 => {
                        self.signs[twin.triangle() as usize] = sign;
                        stack.try_push(twin.triangle())?;
                    }
                    known => border_edges += u32::from(known != sign),
                }
            }
        }
        let (area, volume, stored_area, net_area, votes) = Default::default();
        let vector_area = Vec3::zeros();
        self.list.try_push(Patch {
            first_triangle,
            border_edges,
            has_junctions,
            area,
            vector_area,
            volume,
            stored_area,
            net_area,
            votes,
        })
    }

    /// The patches at an edge.
    pub fn at(&self, topology: &Topology, rings: &EdgeRings, edge: HalfEdge) -> impl Iterator<Item = JunctionUse> {
        rings.around(edge).map(move |edge| JunctionUse {
            patch: self.patch_of[edge.triangle() as usize],
            direction: edge.direction(topology) * i32::from(self.signs[edge.triangle() as usize]),
            edge,
        })
    }

    /// For each patch, whether its own triangles cancel all its edges.
    pub fn closed(&self, topology: &Topology, rings: &EdgeRings, context: &Context) -> Result<Vec<bool>> {
        let mut is_closed = memory::collect(self.list.iter().map(|patch| patch.border_edges == 0))?;
        let mut balance = memory::filled(self.list.len(), 0)?;
        for edge in rings.junctions() {
            context.check()?;
            self.at(topology, rings, edge).for_each(|used| balance[used.patch as usize] += used.direction);
            for used in self.at(topology, rings, edge) {
                // One that is flat is the two sides of a face, which belongs with its neighbours.
                let Patch { volume, area, .. } = self.list[used.patch as usize];
                is_closed[used.patch as usize] &=
                    std::mem::take(&mut balance[used.patch as usize]) == 0 && !is_flat(volume, area);
            }
        }
        Ok(is_closed)
    }
}
