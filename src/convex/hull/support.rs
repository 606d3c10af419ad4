//! The support mapping of a hull: a linear scan if the vertices are few, else hill climbing along edges from a vertex
//! that a cube map of directions suggests.

use crate::exact::{Sign, sign};
use crate::math::ring::{FromF64, dot};
use crate::math::{self, Vec3, max, max_abs, pow2};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::simd::*;
use std::hint::select_unpredictable;

/// Up to this many vertices, trying all of them is quicker than climbing.
const FEW: usize = 64;

pub enum SupportMap {
    /// The vertices relative to the first one, four at a time, by axis.
    Few(Vec<[[f64; 4]; 3]>),
    Many(HillClimbGraph),
}

pub struct HillClimbGraph {
    /// Block `v` starts the edges of vertex `v`. Those of a vertex with more than eight go on in later blocks.
    blocks: Vec<Edges>,
    /// For each block, the next one of the same vertex, or 0.
    more: Vec<u32>,
    /// The support vertex for each cell of a cube map that is `cells` on a side.
    seeds: Vec<u32>,
    cells: usize,
}

/// Up to eight edges from one vertex, padded by repeating the last.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Edges {
    /// The edges' unit vectors, by axis.
    along: [[f32; 8]; 3],
    ends: [u32; 8],
}

impl SupportMap {
    /// `fan` gives the other two corners of each face at a vertex.
    pub fn new<'a>(vertices: &[Vec3], fan: impl Fn(usize) -> &'a [[u32; 2]]) -> Result<Self> {
        if vertices.len() > FEW {
            return HillClimbGraph::new(vertices, fan).map(Self::Many);
        }
        let pack =
            |four: &[Vec3]| each3!(k => std::array::from_fn(|lane| four[lane.min(four.len() - 1)][k] - vertices[0][k]));
        memory::collect(vertices.chunks(4).map(pack)).map(Self::Few)
    }

    /// A vertex that is farthest along `dir`, to within `200 u` of the hull's size.
    #[inline(always)]
    pub fn find(&self, vertices: &[Vec3], dir: &Vec3) -> usize {
        match self {
            Self::Few(groups) => {
                let (x, y, z) = (dir.x, dir.y, dir.z);
                dispatch!(simd => try_all(simd, groups, [x, y, z])).min(vertices.len() - 1)
            }
            Self::Many(graph) => graph.find(vertices, dir),
        }
    }
}

/// The linear scan. Each height carries its vertex's number in its lowest six bits, so that a plain maximum finds both.
#[inline(always)]
fn try_all<S: Simd>(simd: S, groups: &[[[f64; 4]; 3]], dir: [f64; 3]) -> usize {
    const NUMBER: u64 = FEW as u64 - 1;
    let (mut best, mut numbers) = (f64x4::splat(simd, 0.0), u64x4::simd_from(simd, [0, 1, 2, 3]));
    for group in groups {
        let [x, y, z] = each3!(k => f64x4::simd_from(simd, group[k]) * dir[k]);
        best = best.max(f64x4::from_bits((x + y + z).to_bits() & !NUMBER | numbers));
        numbers += 4;
    }
    (best.reduce_max().to_bits() & NUMBER) as usize
}

/// The error of a slope: five single-precision roundings on each of three terms that are at most 1, and room to spare.
const SLOPE_ERROR: f32 = pow2(-19) as f32;

/// The most blocks tried at a vertex for a seed. A seed is only a hint, and not worth every edge of a cone's apex.
const SEED_BLOCKS: usize = 8;

impl HillClimbGraph {
    fn new<'a>(vertices: &[Vec3], fan: impl Fn(usize) -> &'a [[u32; 2]]) -> Result<Self> {
        let block = |vertex: usize, some: &[[u32; 2]]| {
            let ends: [u32; 8] = std::array::from_fn(|i| some[i.min(some.len() - 1)][0]);
            let along = ends.map(|end| math::unit(&(vertices[end as usize] - vertices[vertex])).unwrap_or_default());
            Edges { along: each3!(k => along.map(|unit| unit[k] as f32)), ends }
        };
        let mut blocks = memory::collect((0..vertices.len()).map(|vertex| block(vertex, fan(vertex))))?;
        let mut more = memory::filled(vertices.len(), 0)?;
        for vertex in 0..vertices.len() {
            let mut last = vertex;
            for some in fan(vertex).chunks(8).skip(1) {
                (more[last], last) = (blocks.len() as u32, blocks.len());
                blocks.try_push(block(vertex, some))?;
                more.try_push(0)?;
            }
        }
        // Enough cells for each vertex that the seed is usually the answer.
        let cells = (2 * vertices.len().isqrt()).min(128);
        let mut graph = Self { blocks, more, seeds: memory::with_capacity(6 * cells * cells)?, cells };
        for cell in 0..6 * cells * cells {
            let (side, row, column) = (cell / cells / cells, cell / cells % cells, cell % cells);
            let start = cell.checked_sub(if column > 0 { 1 } else { cells }).map_or(0, |before| graph.seeds[before]);
            let seed =
                graph.climb(vertices, start as usize, &math::cube_cell(cells, side, row, column), 1.0, SEED_BLOCKS);
            graph.seeds.push(seed as u32);
        }
        Ok(graph)
    }

    #[inline(always)]
    fn find(&self, vertices: &[Vec3], dir: &Vec3) -> usize {
        let size = dir.abs();
        let shrink = 1.0 / max_abs(dir);
        let half = 0.5 * self.cells as f64;
        let [x, y, z] = each3!(k => ((dir[k] * half * shrink + half) as i32 as usize).min(self.cells - 1));
        let cell_index = |axis: usize, row: usize, column: usize| {
            ((2 * axis + usize::from(dir[axis] < 0.0)) * self.cells + row) * self.cells + column
        };
        let flat = select_unpredictable(size.y > size.x, cell_index(1, z, x), cell_index(0, y, z));
        let cell = select_unpredictable(size.z > max(size.x, size.y), cell_index(2, x, y), flat);
        self.climb(vertices, self.seeds[cell] as usize, dir, shrink, usize::MAX)
    }

    /// Hill climbing. Every vertex is a true corner, so the only local maximum is the global one, but that needs exact
    /// signs: beside a sliver, a rise that rounding hides may be the only edge uphill.
    ///
    /// `shrink` brings the largest component of `dir` to 1. The climb gives up at a vertex after `most_blocks`.
    #[inline(always)]
    fn climb(&self, vertices: &[Vec3], mut at: usize, dir: &Vec3, shrink: f64, most_blocks: usize) -> usize {
        let simd = baseline();
        let up = each3!(k => (dir[k] * shrink) as f32);
        let (mut block, mut tried) = (at, 1);
        loop {
            let edges = &self.blocks[block];
            let [x, y, z] = each3!(k => f32x8::simd_from(simd, edges.along[k]) * up[k]);
            let slopes = x + y + z;
            let open = slopes.simd_ge(-SLOPE_ERROR).to_bitmask() as u32;
            let next = match slopes.simd_gt(SLOPE_ERROR).to_bitmask() {
                _ if open == 0 => None,
                0 => exact_step(vertices, at, dir, &edges.ends, open),
                // The highest end, since the steepest edge may be a very short one.
                up => {
                    let mut highest = (f64::NEG_INFINITY, 0);
                    for lane in lanes(up as u32) {
                        let end = edges.ends[lane % 8];
                        let height = dir.dot(&(vertices[end as usize] - vertices[at]));
                        highest = select_unpredictable(height > highest.0, (height, end), highest);
                    }
                    Some(highest.1)
                }
            };
            match (next, self.more[block]) {
                (Some(next), _) => (at, block, tried) = (next as usize, next as usize, 1),
                (None, more) if more == 0 || tried == most_blocks => return at,
                (None, more) => (block, tried) = (more as usize, tried + 1),
            }
        }
    }
}

/// One of the ends in the lanes `open` that is exactly higher than the vertex `at`.
#[inline(never)]
fn exact_step(vertices: &[Vec3], at: usize, dir: &Vec3, ends: &[u32; 8], open: u32) -> Option<u32> {
    lanes(open).filter(|&i| i == 0 || ends[i] != ends[i - 1]).map(|i| ends[i]).find(|&end| {
        let (here, there) = (&vertices[at], &vertices[end as usize]);
        (0..3).any(|k| dir[k] != 0.0 && here[k] != there[k])
            && sign!(T => dot(&T::vector(dir), &T::vector_between(here, there))) == Sign::Positive
    })
}
