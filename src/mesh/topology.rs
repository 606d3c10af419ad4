//! How a mesh's triangles join, once equal vertices are merged. It is worked out when first needed.

use super::boundary::OpenBoundary;
use super::weld::weld;
use super::{DuplicateTriangles, InwardDirections, Mesh};
use crate::math::{Triangle, Vec3, max_abs, unit_scale};
use crate::runtime::context::Context;
use crate::runtime::csr::Csr;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

pub struct Topology {
    /// In the order of their first use.
    pub vertices: Vec<Vec3>,
    /// By triangle index.
    pub indices: Vec<[u32; 3]>,
    /// The triangles at each vertex.
    pub vertex_triangles: Csr<u32>,
    /// The first triangle of each part that hangs together by its vertices.
    pub shells: Vec<u32>,
    pub boundary: OpenBoundary,
    pub duplicates: DuplicateTriangles,
    /// 1 if the triangles face outwards on the whole, and -1 if the mesh is inside out.
    pub orientation_sign: f64,
    pub(super) inwards: InwardDirections,
}

impl Topology {
    pub(super) fn new(mesh: &Mesh, context: &Context) -> Result<Self> {
        let (vertices, indices) = weld(mesh.triangles_in_order()?, mesh.triangle_count, context)?;
        let incidences =
            || indices.iter().zip(0..).flat_map(|(indices, triangle)| indices.map(|vertex| (vertex, triangle)));
        let vertex_triangles = Csr::new(vertices.len(), incidences)?;
        context.check_now()?;
        let (centre, scale) = (mesh.bounds.centre(), unit_scale(max_abs(&(mesh.bounds.max - mesh.bounds.min))));
        let arms = indices.iter().map(|indices| indices.map(|vertex| (vertices[vertex as usize] - centre) * scale));
        let orientation_sign = 1f64.copysign(arms.map(|[a, b, c]| a.dot(&b.cross(&c))).sum::<f64>() + 0.0);
        let boundary =
            OpenBoundary::new(&vertices, &open_edges(&indices, &vertex_triangles, vertices.len(), context)?)?;
        let duplicates = DuplicateTriangles::new(&indices, &vertex_triangles, vertices.len())?;
        let (shells, inwards) = (shells(&indices, vertices.len())?, InwardDirections::new(vertices.len())?);
        Ok(Self { vertices, indices, vertex_triangles, shells, boundary, duplicates, orientation_sign, inwards })
    }

    #[inline(always)]
    pub fn triangle(&self, index: u32) -> Triangle {
        let [a, b, c] = self.indices[index as usize];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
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

    /// Whether each edge is cancelled by an opposite one.
    pub fn is_closed(&self) -> bool {
        self.boundary.is_empty()
    }
}

/// The edges that no opposite one cancels, sorted by their start.
fn open_edges(
    indices: &[[u32; 3]],
    vertex_triangles: &Csr<u32>,
    vertex_count: usize,
    context: &Context,
) -> Result<Vec<[u32; 2]>> {
    let (mut edges, mut balance) = (Vec::new(), memory::filled(vertex_count, 0i32)?);
    for vertex in 0..vertex_count as u32 {
        context.check()?;
        // A triangle with a repeated corner cancels itself.
        let proper = || {
            vertex_triangles
                .at(vertex as usize)
                .iter()
                .map(|&t| indices[t as usize])
                .filter(|[a, b, c]| a != b && b != c && c != a)
        };
        let others = || {
            proper().map(|[a, b, c]| {
                if vertex == a {
                    [b, c]
                } else if vertex == b {
                    [c, a]
                } else {
                    [a, b]
                }
            })
        };
        for [next, previous] in others() {
            balance[next as usize] += 1;
            balance[previous as usize] -= 1;
        }
        for other in others().flatten() {
            (0..std::mem::take(&mut balance[other as usize])).try_for_each(|_| edges.try_push([vertex, other]))?;
        }
    }
    Ok(edges)
}

/// For each vertex, the lowest one that the triangles join it to.
pub fn connected_components<'a>(indices: impl Iterator<Item = &'a [u32; 3]>, vertex_count: usize) -> Result<Vec<u32>> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents = memory::collect(0..vertex_count as u32)?;
    for triangle in indices {
        let roots = triangle.map(|vertex| root(&mut parents, vertex));
        roots.iter().for_each(|&old| parents[old as usize] = roots[0].min(roots[1]).min(roots[2]));
    }
    // No parent is above its child.
    (0..vertex_count).for_each(|vertex| parents[vertex] = parents[parents[vertex] as usize]);
    Ok(parents)
}

fn shells(indices: &[[u32; 3]], vertex_count: usize) -> Result<Vec<u32>> {
    // A shell's lowest vertex is the first corner of its first triangle.
    let (parts, mut next) = (connected_components(indices.iter(), vertex_count)?, 0);
    memory::collect((0..indices.len() as u32).filter(|&triangle| {
        let first = indices[triangle as usize][0];
        let is_first = first >= next && parts[first as usize] == first;
        next = if is_first { first + 1 } else { next };
        is_first
    }))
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
            ball.cancellable_topology(context).map(drop)
        });
        assert_eq!((outcome.unwrap_err().kind(), ball.has_topology()), (ErrorKind::Cancelled, false));
        assert!(ball.topology().unwrap().is_closed());
    }
}
