//! Triangles with whole weights.

use super::crossing::passage;
use crate::math::{self, Aabb, Pose, Ray, Triangle, Vec3, gilbert, max, min, pow2};
use crate::mesh::{Faces, Mesh, PosedMesh, Topology};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;

/// The source of a triangle that closes a hole.
pub const NO_SOURCE: u32 = u32::MAX;

/// A vertex of an inset moves by at most so many times the distance that its faces do.
const MITRE_LIMIT: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub struct Facet {
    pub corners: Triangle,
    /// Positive if it faces out of the solid.
    pub weight: i8,
    /// The host's triangle that it is part of.
    pub source: u32,
}

impl Facet {
    pub fn bounds<'a>(facets: impl Iterator<Item = &'a Self>) -> Aabb {
        facets.fold(Aabb::EMPTY, |all, facet| all.union(&Aabb::of_triangle(&facet.corners)))
    }

    /// Its corners, wound to face outwards.
    pub fn outward(&self) -> Triangle {
        let [a, b, c] = self.corners;
        if self.weight < 0 { [a, c, b] } else { [a, b, c] }
    }
}

/// A chain that owns its triangles.
pub struct ChainMesh {
    mesh: Mesh,
    weights: Vec<i8>,
    sources: Vec<u32>,
    components: Vec<u32>,
}

impl ChainMesh {
    pub fn new(facets: &[Facet], context: &Context) -> Result<Self> {
        let corners = memory::collect(facets.iter().flat_map(|facet| facet.corners.map(|at| math::clamped(&at))))?;
        let mesh = Mesh::new(&corners, Faces::Soup(facets.len()))?;
        let topology = mesh.cancellable_topology(context)?;
        // A triangle with two equal corners cancels itself.
        let weight = |(facet, [a, b, c]): (&Facet, &[u32; 3])| facet.weight * i8::from(a != b && b != c && c != a);
        let weights = memory::collect(facets.iter().zip(&topology.indices).map(weight))?;
        let components = topology.components(&|triangle| weights[triangle as usize] != 0)?;
        Ok(Self { mesh, weights, sources: memory::collect(facets.iter().map(|facet| facet.source))?, components })
    }

    pub fn into_mesh(self) -> Mesh {
        self.mesh
    }

    pub fn posed<'a>(&'a self, pose: &'a Pose) -> Result<Chain<'a>> {
        let chain = Chain::new(PosedMesh { mesh: &self.mesh, pose }, &self.weights, &self.components)?;
        Ok(Chain { sources: &self.sources, ..chain })
    }
}

/// A chain in its place.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    pub surface: PosedMesh<'a>,
    pub topology: &'a Topology,
    /// By triangle, in the mesh's own frame.
    pub weights: &'a [i8],
    /// Empty if each triangle is its own source.
    sources: &'a [u32],
    /// At least one triangle with a weight, of each part that hangs together by such triangles.
    pub components: &'a [u32],
    /// More triangles, which close the chain. They are wholly outside the other operand.
    pub rest: Option<&'a Chain<'a>>,
    /// -1 under a mirror.
    handedness: i32,
}

impl<'a> Chain<'a> {
    pub fn new(surface: PosedMesh<'a>, weights: &'a [i8], components: &'a [u32]) -> Result<Self> {
        let (topology, handedness) = (surface.mesh.topology()?, if surface.pose.is_mirror() { -1 } else { 1 });
        Ok(Self { surface, topology, weights, sources: &[], components, rest: None, handedness })
    }

    /// That of the posed triangle.
    #[inline(always)]
    pub fn weight(&self, triangle: u32) -> i32 {
        i32::from(self.weights[triangle as usize]) * self.handedness
    }

    pub fn source(&self, triangle: u32) -> u32 {
        self.sources.get(triangle as usize).copied().unwrap_or(triangle)
    }

    #[inline(always)]
    pub fn vertex(&self, vertex: u32) -> Vec3 {
        self.surface.pose.apply(&self.topology.vertices[vertex as usize])
    }

    #[inline(always)]
    pub fn triangle(&self, triangle: u32) -> Triangle {
        let [a, b, c] = self.topology.indices[triangle as usize];
        [self.vertex(a), self.vertex(b), self.vertex(c)]
    }

    /// In the mesh's own frame.
    pub fn facet(&self, triangle: u32) -> Facet {
        let (corners, weight) = (self.topology.triangle(triangle), self.weights[triangle as usize]);
        Facet { corners, weight, source: self.source(triangle) }
    }

    pub fn bounds(&self) -> Aabb {
        let own = self.surface.mesh.bounds();
        let own = if own.is_empty() { *own } else { own.posed(self.surface.pose) };
        self.rest.map_or(own, |rest| own.union(&rest.bounds()))
    }

    /// The winding number around a point, if the chain is moved by (e, e², e³) times `shift`.
    pub fn winding(&self, point: &Vec3, shift: i8) -> Result<i32> {
        let bounds = self.bounds();
        if !bounds.meets(&Aabb::of_point(point)) {
            return Ok(0);
        }
        let bounds = bounds.grown(pow2(-20) * (bounds.longest_side() + bounds.magnitude()) + f64::MIN_POSITIVE);
        let (up, down) = (bounds.max - point, point - bounds.min);
        let (axis, mut end, mut winding) = (up.zip_map(&down, min).imin(), *point, 0);
        end[axis] = if up[axis] < down[axis] { bounds.max[axis] } else { bounds.min[axis] };
        for chain in [self].into_iter().chain(self.rest) {
            chain.surface.visit_near(
                &Aabb::of_points(&[*point, end]),
                &Pose::IDENTITY,
                0.0,
                &mut |index, corners| {
                    winding += chain.weight(index) * passage([point, &end], corners, shift);
                    Ok(Some(0.0))
                },
            )?;
        }
        Ok(winding)
    }

    /// The same triangles in the same order and frame, with each face moved inwards by about `distance`, or to near
    /// the middle of a thin wall. The border with the `rest` stays where it is.
    pub fn inset(&self, distance: f64, context: &Context) -> Result<ChainMesh> {
        let (topology, mut normals) = (self.topology, Vec::new());
        let is_wide = distance.abs() > pow2(-36) * self.bounds().magnitude();
        let vertices = memory::try_collect(topology.vertices.iter().enumerate().map(|(at, vertex)| {
            context.check()?;
            if self.rest.is_some() && self.is_on_border(at as u32) {
                return Ok(*vertex);
            }
            let fan = topology.vertex_triangles.at(at).iter().map(|&triangle| self.facet(triangle));
            let shift = inset_shift(fan, &mut normals)? * distance;
            // A wall that is thinner would turn inside out, and grow.
            let ray = is_wide.then(|| Ray::new(math::clamped(&(vertex + shift * pow2(-8))), shift).ok()).flatten();
            let room = ray.and_then(|ray| self.surface.mesh.first_hit(&ray));
            Ok(vertex + shift * room.map_or(1.0, |room| min(0.45 * room, 1.0)))
        }))?;
        let moved = |(corners, triangle): (&[u32; 3], u32)| Facet {
            corners: corners.map(|vertex| vertices[vertex as usize]),
            ..self.facet(triangle)
        };
        ChainMesh::new(&memory::collect(topology.indices.iter().zip(0..).map(moved))?, context)
    }

    /// Around any other vertex, the neighbours that edges lead to are those that edges come from. Three sums of powers
    /// tell the two sets apart, unless the fan has more than three gaps.
    fn is_on_border(&self, vertex: u32) -> bool {
        let powers = |other: u32| [1, 2, 3].map(|power| i128::from(other).pow(power));
        let mut sums = [0; 3];
        for &triangle in self.topology.vertex_triangles.at(vertex as usize) {
            let corners = self.topology.indices[triangle as usize];
            let at = corners.iter().position(|&corner| corner == vertex).unwrap_or(0);
            let [next, last] = [1, 2].map(|step| powers(corners[(at + step) % 3]));
            (0..3).for_each(|k| sums[k] += i128::from(self.weight(triangle)) * (next[k] - last[k]));
        }
        sums != [0; 3]
    }
}

/// The shortest move of a vertex that takes it a unit behind all the faces around it. Zero if there is none, as where
/// two solids touch. `normals` is spare room.
fn inset_shift(fan: impl Iterator<Item = Facet>, normals: &mut Vec<Vec3>) -> Result<Vec3> {
    normals.clear();
    for [a, b, c] in fan.filter(|facet| facet.weight != 0).map(|facet| facet.outward()) {
        let scale = math::unit_scale(max(math::max_abs(&(b - a)), math::max_abs(&(c - a))));
        let normal = ((b - a) * scale).cross(&((c - a) * scale));
        // The normal of a thinner sliver may be mostly rounding.
        if math::max_abs(&normal) > pow2(-30) {
            memory::reserve(normals, 1)?;
            normals.extend(math::unit(&normal));
        }
    }
    let steepest = gilbert::iterate(normals.first().copied().unwrap_or_default(), normals, 32, pow2(-6));
    let slope = math::norm(&steepest);
    Ok(if slope > pow2(-6) { steepest / (-slope * max(slope, 1.0 / MITRE_LIMIT)) } else { Vec3::zeros() })
}
