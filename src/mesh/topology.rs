//! How a mesh's triangles join, once equal vertices are merged. It is worked out when first needed.

use super::rim::Rim;
use super::weld::weld;
use super::{Inwards, Mesh, Repeats};
use crate::error::Result;
use crate::math::{Triangle, Vec3, largest, unit_scale};
use crate::memory::{self, Groups, TryPush};

pub struct Topology {
    /// In the order of their first use.
    pub vertices: Vec<Vec3>,
    /// By triangle index.
    pub corners: Vec<[u32; 3]>,
    /// The triangles at each vertex.
    pub fans: Groups<u32>,
    /// The first triangle of each part that hangs together by its vertices.
    pub shells: Vec<u32>,
    pub rim: Rim,
    pub repeats: Repeats,
    /// 1 if the triangles face outwards on the whole, and -1 if the mesh is inside out.
    pub facing: f64,
    pub(super) inwards: Inwards,
}

impl Topology {
    pub(super) fn new(mesh: &Mesh) -> Result<Self> {
        let (vertices, corners) = weld(mesh.triangles_in_order()?, mesh.triangle_count)?;
        let incidences =
            || corners.iter().zip(0..).flat_map(|(corners, triangle)| corners.map(|vertex| (vertex, triangle)));
        let fans = Groups::new(vertices.len(), incidences)?;
        let (centre, scale) = (mesh.bounds.centre(), unit_scale(largest(&(mesh.bounds.max - mesh.bounds.min))));
        let arms = corners.iter().map(|corners| corners.map(|vertex| (vertices[vertex as usize] - centre) * scale));
        let facing = 1f64.copysign(arms.map(|[a, b, c]| a.dot(&b.cross(&c))).sum::<f64>() + 0.0);
        let rim = Rim::new(&vertices, &open_edges(&corners, &fans, vertices.len())?)?;
        let repeats = Repeats::new(&corners, &fans, vertices.len())?;
        let (shells, inwards) = (shells(&corners, vertices.len())?, Inwards::new(vertices.len())?);
        Ok(Self { vertices, corners, fans, shells, rim, repeats, facing, inwards })
    }

    #[inline(always)]
    pub fn triangle(&self, index: u32) -> Triangle {
        let [a, b, c] = self.corners[index as usize];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    /// Whether no other triangle has the edge that is opposite to this corner of a triangle.
    pub fn is_alone_opposite(&self, triangle: u32, corner: usize) -> bool {
        let ends = [1, 2].map(|step| self.corners[triangle as usize][(corner + step) % 3]);
        let fan = std::cmp::min_by_key(self.fans.at(ends[0] as usize), self.fans.at(ends[1] as usize), |fan| fan.len());
        let shares = |[a, b, c]: [u32; 3]| a != b && b != c && c != a && ends.iter().all(|end| [a, b, c].contains(end));
        !fan.iter().any(|&other| other != triangle && shares(self.corners[other as usize]))
    }

    /// Whether each edge is cancelled by an opposite one.
    pub fn is_closed(&self) -> bool {
        self.rim.is_empty()
    }
}

/// The edges that no opposite one cancels, sorted by their start.
fn open_edges(corners: &[[u32; 3]], fans: &Groups<u32>, vertex_count: usize) -> Result<Vec<[u32; 2]>> {
    let (mut edges, mut balance) = (Vec::new(), memory::filled(vertex_count, 0i32)?);
    for vertex in 0..vertex_count as u32 {
        // A triangle with a repeated corner cancels itself.
        let proper = || {
            fans.at(vertex as usize).iter().map(|&t| corners[t as usize]).filter(|[a, b, c]| a != b && b != c && c != a)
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
pub fn parts<'a>(corners: impl Iterator<Item = &'a [u32; 3]>, vertex_count: usize) -> Result<Vec<u32>> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents = memory::collect(0..vertex_count as u32)?;
    for triangle in corners {
        let roots = triangle.map(|vertex| root(&mut parents, vertex));
        roots.iter().for_each(|&old| parents[old as usize] = roots[0].min(roots[1]).min(roots[2]));
    }
    // No parent is above its child.
    (0..vertex_count).for_each(|vertex| parents[vertex] = parents[parents[vertex] as usize]);
    Ok(parents)
}

fn shells(corners: &[[u32; 3]], vertex_count: usize) -> Result<Vec<u32>> {
    // A shell's lowest vertex is the first corner of its first triangle.
    let (parts, mut next) = (parts(corners.iter(), vertex_count)?, 0);
    memory::collect((0..corners.len() as u32).filter(|&triangle| {
        let first = corners[triangle as usize][0];
        let is_first = first >= next && parts[first as usize] == first;
        next = if is_first { first + 1 } else { next };
        is_first
    }))
}
