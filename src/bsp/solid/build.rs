//! Divides space until no triangle enters any cell, and then finds which cells are solid.

use super::fragment::{Cut, Division, Fragment, OVERHANG};
use super::split_plane::{FacePlanes, plane_of};
use super::{BACK, FRONT, Link, MAX_DEPTH, SolidBsp, SolidNode, WITHIN};
use crate::bsp::common::Local;
use crate::exact::Sign;
use crate::math::{Aabb, Vec3, gilbert, max, min, pow2, unit};
use crate::mesh::{INSIDE, Mesh};
use crate::runtime::error::{Result, fail};
use crate::runtime::memory::{self, TryPush};
use crate::runtime::parallel;
use crate::shape::Shape;
use arrayvec::ArrayVec;
use std::sync::Arc;

/// No more triangles in one plane are kept as a plain list: as many as a ray tests at once.
const SHORT_LIST: usize = 4;

/// Items for each thread, where each takes under a microsecond.
const BUILD_GRAIN: usize = 4096;

/// A node gets a fence if that has at most this share of the area of the last one above it.
const CULL_BOX_FRACTION: f64 = 0.6;

pub fn check_pieces(pieces: usize, triangles: usize, max_pieces: usize) -> Result<()> {
    if pieces > max_pieces {
        fail!(
            Limit,
            "mesh: its {triangles} triangles make more than the limit of {max_pieces} pieces; raise \
             options.max_pieces, or query the mesh itself"
        );
    }
    Ok(())
}

/// A point well inside the leaf on one side of a node.
struct CellSample {
    node: u32,
    side: u8,
    point: Vec3,
}

struct SolidBspBuilder<'a> {
    faces: FacePlanes<'a>,
    nodes: Vec<SolidNode>,
    cull_boxes: Vec<Aabb>,
    lists: Vec<u32>,
    samples: Vec<CellSample>,
    /// The cuts from the root to the present cell, and 1 or -1 for the side of each that it is on.
    path: Vec<Cut>,
    turns: [f64; MAX_DEPTH],
    /// Brings the mesh to a size of about 1.
    scale: f64,
    pieces: usize,
    max_pieces: usize,
}

pub fn build(shape: Arc<Shape>, mesh: &Mesh, max_pieces: usize) -> Result<SolidBsp> {
    let (triangles, bounds) = (memory::collect(mesh.triangles_in_order()?)?, mesh.bounds());
    let (count, magnitude) = (triangles.len(), if triangles.is_empty() { 0.0 } else { bounds.magnitude() });
    let stride = max(magnitude, f64::MIN_POSITIVE);
    let planes =
        parallel::generate(parallel::threads_for(count, BUILD_GRAIN), count, |at| plane_of(&triangles[at], stride))?;
    let mut builder = SolidBspBuilder {
        faces: FacePlanes { triangles: &triangles, planes: &planes, stride },
        nodes: Vec::new(),
        cull_boxes: Vec::new(),
        lists: Vec::new(),
        samples: Vec::new(),
        path: memory::with_capacity(MAX_DEPTH)?,
        turns: [0.0; MAX_DEPTH],
        scale: bounds.unit_scale(),
        pieces: count,
        max_pieces,
    };
    let root = builder.grow(memory::collect((0..count as u32).map(Fragment::whole))?, false, f64::INFINITY)?;
    let SolidBspBuilder { mut nodes, cull_boxes, lists, samples, .. } = builder;

    // No triangle enters a leaf, so the winding number is the same all over it.
    let (boundary, threads) = (&mesh.topology()?.boundary, parallel::threads_for(samples.len(), BUILD_GRAIN));
    let label = |at: usize| match mesh.winding(boundary, None, &samples[at].point) {
        Some(INSIDE..) => Link::Solid,
        Some(_) => Link::Empty,
        None => unreachable!("a triangle has entered a leaf"),
    };
    for (sample, label) in samples.iter().zip(parallel::generate(threads, samples.len(), label)?) {
        nodes[sample.node as usize].links[usize::from(sample.side)] = label;
    }
    Ok(SolidBsp {
        shape,
        magnitude,
        normals: memory::collect(planes.iter().map(|plane| plane.normal))?,
        triangles,
        root,
        nodes: memory::collect(nodes.iter().copied())?,
        cull_boxes: memory::collect(cull_boxes.iter().copied())?,
        lists: memory::collect(lists.iter().copied())?,
    })
}

impl SolidBspBuilder<'_> {
    /// The subtree of a cell with these pieces. If they `are_flat`, the cell is part of a plane and holds no points.
    /// `culled_area` is the area of the last fence above.
    fn grow(&mut self, mut pieces: Vec<Fragment>, are_flat: bool, culled_area: f64) -> Result<Link> {
        let depth = self.path.len();
        if pieces.is_empty() {
            return Ok(Link::Empty);
        }
        if depth == MAX_DEPTH || (are_flat && pieces.len() <= SHORT_LIST) {
            return self.list(&pieces);
        }
        let Some(parts) = self.divide(&mut pieces, are_flat)? else { return self.list(&pieces) };
        drop(pieces);
        let (number, culled_area) = self.add_node(&parts, culled_area)?;
        let seed = parts[WITHIN].first().map(|piece| piece.rough_centre(self.faces.triangles));
        for (side, part) in parts.into_iter().enumerate() {
            self.turns[depth] = if side == BACK { -1.0 } else { 1.0 };
            self.nodes[number as usize].links[side] = match seed {
                Some(seed) if part.is_empty() && !are_flat => {
                    if let Some(point) =
                        [4.0, pow2(12), pow2(24)].iter().find_map(|&near| self.point_beside(&seed, near))
                    {
                        self.samples.try_push(CellSample { node: number, side: side as u8, point })?;
                    }
                    Link::Thin
                }
                _ => self.grow(part, are_flat || side == WITHIN, culled_area)?,
            };
        }
        self.path.pop();
        Ok(Link::Node(number))
    }

    /// Adds a cut to the path, and shares the pieces out by it. The part within it is only empty if neither side is.
    /// Where there is no such cut, all stays as it was.
    #[inline(never)]
    fn divide(&mut self, pieces: &mut Vec<Fragment>, are_flat: bool) -> Result<Option<[Vec<Fragment>; 3]>> {
        for cut in self.faces.choose(pieces, are_flat) {
            self.path.push(cut);
            let mut parts = [Vec::new(), Vec::new(), Vec::new()];
            for piece in pieces.drain(..) {
                let triangle = &self.faces.triangles[piece.index as usize];
                match piece.divide(triangle, &self.path, OVERHANG * self.faces.stride + f64::MIN_POSITIVE)? {
                    Division::Whole(Sign::Negative, piece) => parts[BACK].try_push(piece)?,
                    Division::Whole(Sign::Positive, piece) => parts[FRONT].try_push(piece)?,
                    Division::Whole(Sign::Zero, piece) => parts[WITHIN].try_push(piece)?,
                    Division::Split([back, front]) => {
                        parts[BACK].try_push(back)?;
                        parts[FRONT].try_push(front)?;
                        self.pieces += 1;
                        check_pieces(self.pieces, self.faces.triangles.len(), self.max_pieces)?;
                    }
                }
            }
            let is_shared = parts.iter().filter(|part| !part.is_empty()).count() > 1;
            if is_shared || (!are_flat && !parts[WITHIN].is_empty()) {
                return Ok(Some(parts));
            }
            self.path.pop();
            *pieces = parts.into_iter().max_by_key(Vec::len).unwrap_or_default();
        }
        Ok(None)
    }

    /// Adds the node of the last cut. Returns its number, and the area of the last fence at it or above.
    #[inline(never)]
    fn add_node(&mut self, parts: &[Vec<Fragment>; 3], mut culled_area: f64) -> Result<(u32, f64)> {
        let boxes = parts.iter().flatten().map(|piece| Aabb::of_triangle(&self.faces.triangles[piece.index as usize]));
        let (bounds, count) = boxes.fold((Aabb::EMPTY, 0), |(all, count), one| (all.union(&one), count + 1));
        let extent = (bounds.max - bounds.min) * self.scale;
        let (area, mut cull_box) = (extent.dot(&extent.yzx()), None);
        if count > 2 && area < CULL_BOX_FRACTION * culled_area {
            (cull_box, culled_area) = (Some(self.cull_boxes.len() as u32), area);
            self.cull_boxes.try_push(bounds)?;
        }
        let Cut { points, normal } = self.path[self.path.len() - 1];
        self.nodes.try_push(SolidNode { normal, offset: normal.dot(&points[0]), links: [Link::Empty; 3], cull_box })?;
        Ok((self.nodes.len() as u32 - 1, culled_area))
    }

    fn list(&mut self, pieces: &[Fragment]) -> Result<Link> {
        let start = self.lists.len() as u32;
        memory::reserve(&mut self.lists, pieces.len() + 1)?;
        self.lists.push(pieces.len() as u32);
        self.lists.extend(pieces.iter().map(|piece| piece.index));
        Ok(Link::Faces(start))
    }

    /// A point that is certainly in the present cell: from `seed` on its border, away from the walls that
    /// are within `near` slacks, and half way to the next.
    #[inline(never)]
    fn point_beside(&self, seed: &Vec3, near: f64) -> Option<Vec3> {
        let slack = Local::new(None, self.faces.stride).slack(self.faces.stride);
        let walls = || self.path.iter().zip(self.turns);
        let normals: ArrayVec<Vec3, MAX_DEPTH> = walls()
            .filter(|(cut, turn)| turn * cut.rough_height(seed) <= near * slack)
            .map(|(cut, turn)| cut.normal * turn)
            .collect();
        let inwards = unit(&gilbert::iterate(*normals.last()?, &normals, 32, 0.75))?;
        // A short step is quicker to label, since the ray from there starts near a face.
        let room = walls().fold(max(pow2(-6) / self.scale, 8.0 * slack), |room, (cut, turn)| {
            let closing = -turn * cut.normal.dot(&inwards);
            if closing > 0.0 { min(room, turn * cut.rough_height(seed) / closing) } else { room }
        });
        let point = seed + inwards * (0.5 * max(room, 0.0));
        walls().all(|(cut, turn)| turn * cut.rough_height(&point) > slack).then_some(point)
    }
}
