//! How a mesh's triangles join, once equal vertices are merged. It is worked out when first needed.

use super::weld::{weld, weld_indexed};
use super::{DuplicateTriangles, Mesh};
use crate::math::{Triangle, Vec3};
use crate::runtime::context::Context;
use crate::runtime::csr::Csr;
use crate::runtime::disjoint_sets::DisjointSets;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::try_once::TryOnce;

pub struct Topology {
    /// In the order of their first use.
    pub vertices: Vec<Vec3>,
    /// By triangle index.
    pub indices: Vec<[u32; 3]>,
    /// The triangles at each vertex.
    pub vertex_triangles: Csr<u32>,
    pub duplicates: DuplicateTriangles,
    is_closed: TryOnce<bool>,
}

impl Topology {
    pub(super) fn new(mesh: &Mesh, context: &Context) -> Result<Self> {
        let vertex_count = mesh.source.vertex_count;
        let (vertices, indices) = match &mesh.source.indices {
            Some((indices, base)) if mesh.group_starts.is_empty() && vertex_count <= 2 * indices.len() => {
                let (places, leaves) = (mesh.places()?, mesh.leaves());
                let corner = |triangle: usize, at: usize| {
                    let place = places[triangle] as usize;
                    Vec3::from_fn(|axis, _| leaves[place / 4].along(at, axis)[place % 4])
                };
                weld_indexed((indices, *base), vertex_count, corner, context)?
            }
            _ => weld_by_group(mesh, context)?,
        };
        let incidences =
            || indices.iter().zip(0..).flat_map(|(indices, triangle)| indices.map(|vertex| (vertex, triangle)));
        let vertex_triangles = Csr::new(vertices.len(), incidences)?;
        context.check_now()?;
        let duplicates = DuplicateTriangles::new(&indices, &vertex_triangles, vertices.len())?;
        Ok(Self { vertices, indices, vertex_triangles, duplicates, is_closed: TryOnce::new() })
    }

    #[inline(always)]
    pub fn triangle(&self, index: u32) -> Triangle {
        let [a, b, c] = self.indices[index as usize];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    /// A mesh of some of the triangles, numbered in the order given.
    pub fn submesh(&self, triangles: &[u32]) -> Result<Mesh> {
        Mesh::of_triangles(&memory::collect(triangles.iter().map(|&index| self.triangle(index)))?)
    }

    /// The first triangle of each part that hangs together by its vertices, among those that `count`.
    pub fn components(&self, counts: &dyn Fn(u32) -> bool) -> Result<Vec<u32>> {
        let counted = || self.indices.iter().zip(0..).filter(|item| counts(item.1));
        let parts = connected_components(counted().map(|item| item.0), self.vertices.len())?;
        let mut is_seen = memory::filled(self.vertices.len(), false)?;
        let is_first = |(corners, _): &(&[u32; 3], u32)| {
            !std::mem::replace(&mut is_seen[parts[corners[0] as usize] as usize], true)
        };
        memory::collect(counted().filter(is_first).map(|item| item.1))
    }

    /// Whether no other triangle has the edge that is opposite to this corner of a triangle.
    pub fn is_boundary_edge(&self, triangle: u32, corner: usize) -> bool {
        let ends = [1, 2].map(|step| self.indices[triangle as usize][(corner + step) % 3]);
        let fan = std::cmp::min_by_key(
            self.vertex_triangles.at(ends[0] as usize),
            self.vertex_triangles.at(ends[1] as usize),
            |fan| fan.len(),
        );
        let shares = |[a, b, c]: [u32; 3]| a != b && b != c && c != a && ends.iter().all(|end| [a, b, c].contains(end));
        !fan.iter().any(|&other| other != triangle && shares(self.indices[other as usize]))
    }

    /// Whether each edge is cancelled by an opposite one, with the triangles as they were given.
    pub fn is_closed(&self) -> Result<bool> {
        self.is_closed.get_or_try(|| self.are_edges_balanced()).copied()
    }

    fn are_edges_balanced(&self) -> Result<bool> {
        let mut balance = memory::filled(self.vertices.len(), 0i32)?;
        Ok((0..self.vertices.len() as u32).all(|vertex| {
            // A triangle with a repeated corner cancels itself.
            let fan = self.vertex_triangles.at(vertex as usize).iter().map(|&index| self.indices[index as usize]);
            let others = fan.filter(|[a, b, c]| a != b && b != c && c != a).map(|[a, b, c]| match vertex {
                _ if vertex == a => [b, c],
                _ if vertex == b => [c, a],
                _ => [a, b],
            });
            for [next, previous] in others.clone() {
                balance[next as usize] += 1;
                balance[previous as usize] -= 1;
            }
            others.flatten().all(|other| balance[other as usize] == 0)
        }))
    }
}

fn weld_by_group(mesh: &Mesh, context: &Context) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let mut triangles = mesh.triangles_in_order()?;
    let ends = || mesh.group_starts.iter().map(|&start| start as usize).chain([mesh.triangle_count]);
    let mut weld_next = |count: usize| weld(triangles.by_ref().take(count), count, context);
    let (mut vertices, mut indices) = weld_next(ends().next().unwrap_or(0))?;
    for end in ends().skip(1) {
        let ((more, own), first) = (weld_next(end - indices.len())?, vertices.len() as u32);
        memory::reserve(&mut vertices, more.len())?;
        memory::reserve(&mut indices, own.len())?;
        vertices.extend(more);
        indices.extend(own.iter().map(|corners| corners.map(|vertex| first + vertex)));
    }
    Ok((vertices, indices))
}

/// For each vertex, the lowest one that the triangles join it to.
pub fn connected_components<'a>(indices: impl Iterator<Item = &'a [u32; 3]>, vertex_count: usize) -> Result<Vec<u32>> {
    let mut sets = DisjointSets::new(vertex_count)?;
    for &[a, b, c] in indices {
        sets.unite(a, b);
        sets.unite(a, c);
    }
    Ok(sets.into_sets())
}

#[cfg(test)]
mod tests {
    use crate::runtime::context::Context;
    use crate::runtime::error::ErrorKind;
    use crate::testing::meshes::{mesh, sphere};

    #[test]
    fn a_cancelled_topology_is_not_kept() {
        let ball = mesh(&sphere(1.0, 60));
        let outcome = Context::run(Default::default(), Some(&|_, _| true), |context| {
            assert!(context.report_now().is_err());
            ball.cancellable_topology(context).map(drop)
        });
        assert_eq!((outcome.unwrap_err().kind(), ball.topology.is_made()), (ErrorKind::Cancelled, false));
        assert!(ball.topology().unwrap().is_closed().unwrap());
    }
}
