//! The solid BSP's builder. It divides space until no triangle enters any cell, and then labels the solid cells.

use super::fragment::{Cut, Division, Fragment, OVERHANG};
use super::split_plane::{FacePlanes, plane_of};
use super::{BACK, FRONT, Link, MAX_DEPTH, SolidBsp, SolidNode, WITHIN};
use crate::bsp::common::Local;
use crate::exact::Sign;
use crate::math::{Aabb, Vec3, gilbert, max, min, pow2, unit};
use crate::runtime::context::Context;
use crate::runtime::error::{Result, fail};
use crate::runtime::memory::{self, TryPush};
use crate::runtime::parallel;
use crate::shape::Shape;
use crate::solid::SolidMesh;
use arrayvec::ArrayVec;
use std::sync::Arc;

/// Up to this many coplanar triangles are kept as a plain list: as many as a ray tests at once.
const SHORT_LIST: usize = 4;

/// The grain size, in items for each thread, where each takes under a microsecond.
const BUILD_GRAIN: usize = 4096;

/// A node gets a cull box if that has at most this fraction of the area of the last one above it.
const CULL_BOX_FRACTION: f64 = 0.6;

pub fn check_pieces(fragments: usize, triangles: usize, max_pieces: usize) -> Result<()> {
    if fragments > max_pieces {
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
    /// The cuts from the root to the current cell. `sides` has 1 or -1 for the side of each that the cell is on.
    path: Vec<Cut>,
    sides: [f64; MAX_DEPTH],
    /// Brings the mesh to a size of about 1.
    scale: f64,
    fragments: usize,
    max_pieces: usize,
}

pub fn build(shape: Arc<Shape>, mesh: &SolidMesh, max_pieces: usize) -> Result<SolidBsp> {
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
        sides: [0.0; MAX_DEPTH],
        scale: bounds.unit_scale(),
        fragments: count,
        max_pieces,
    };
    let root = builder.grow(memory::collect((0..count as u32).map(Fragment::whole))?, false, f64::INFINITY)?;
    let SolidBspBuilder { mut nodes, cull_boxes, lists, samples, .. } = builder;

    // No triangle enters a leaf, so the winding number is the same all over it.
    let (solid, threads) = (mesh.solid(&Context::default())?, parallel::threads_for(samples.len(), BUILD_GRAIN));
    let label = |at: usize| match solid.is_in_closed_shells(mesh, None, &samples[at].point) {
        Some(true) => Link::Solid,
        Some(false) => Link::Empty,
        None => unreachable!("a triangle has entered a leaf"),
    };
    for (sample, label) in samples.iter().zip(parallel::generate(threads, samples.len(), label)?) {
        nodes[sample.node as usize].links[usize::from(sample.side)] = label;
    }
    Ok(SolidBsp {
        is_exact: solid.is_closed(),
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
    /// Builds the subtree of a cell with these fragments. If they `are_flat`, the cell is part of a plane and has no
    /// volume. `culled_area` is the area of the last cull box above.
    fn grow(&mut self, mut fragments: Vec<Fragment>, are_flat: bool, culled_area: f64) -> Result<Link> {
        let depth = self.path.len();
        if fragments.is_empty() {
            return Ok(Link::Empty);
        }
        if depth == MAX_DEPTH || (are_flat && fragments.len() <= SHORT_LIST) {
            return self.list(&fragments);
        }
        let Some(parts) = self.divide(&mut fragments, are_flat)? else { return self.list(&fragments) };
        drop(fragments);
        let (number, culled_area) = self.add_node(&parts, culled_area)?;
        let seed = parts[WITHIN].first().map(|fragment| fragment.rough_centre(self.faces.triangles));
        for (side, part) in parts.into_iter().enumerate() {
            self.sides[depth] = if side == BACK { -1.0 } else { 1.0 };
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

    /// Adds a cut to the path, and partitions the fragments by it. The part in the plane is only empty if neither side
    /// is. If there is no such cut, nothing changes.
    #[inline(never)]
    fn divide(&mut self, fragments: &mut Vec<Fragment>, are_flat: bool) -> Result<Option<[Vec<Fragment>; 3]>> {
        for cut in self.faces.choose(fragments, are_flat) {
            self.path.push(cut);
            let mut parts = [Vec::new(), Vec::new(), Vec::new()];
            for fragment in fragments.drain(..) {
                let triangle = &self.faces.triangles[fragment.index as usize];
                match fragment.divide(triangle, &self.path, OVERHANG * self.faces.stride + f64::MIN_POSITIVE)? {
                    Division::Whole(Sign::Negative, fragment) => parts[BACK].try_push(fragment)?,
                    Division::Whole(Sign::Positive, fragment) => parts[FRONT].try_push(fragment)?,
                    Division::Whole(Sign::Zero, fragment) => parts[WITHIN].try_push(fragment)?,
                    Division::Split([back, front]) => {
                        parts[BACK].try_push(back)?;
                        parts[FRONT].try_push(front)?;
                        self.fragments += 1;
                        check_pieces(self.fragments, self.faces.triangles.len(), self.max_pieces)?;
                    }
                }
            }
            let is_divided = parts.iter().filter(|part| !part.is_empty()).count() > 1;
            if is_divided || (!are_flat && !parts[WITHIN].is_empty()) {
                return Ok(Some(parts));
            }
            self.path.pop();
            *fragments = parts.into_iter().max_by_key(Vec::len).unwrap_or_default();
        }
        Ok(None)
    }

    /// Adds the node of the last cut. Returns its number, and the area of the last cull box at it or above.
    #[inline(never)]
    fn add_node(&mut self, parts: &[Vec<Fragment>; 3], mut culled_area: f64) -> Result<(u32, f64)> {
        let boxes =
            parts.iter().flatten().map(|fragment| Aabb::of_triangle(&self.faces.triangles[fragment.index as usize]));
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

    fn list(&mut self, fragments: &[Fragment]) -> Result<Link> {
        let start = self.lists.len() as u32;
        memory::reserve(&mut self.lists, fragments.len() + 1)?;
        self.lists.push(fragments.len() as u32);
        self.lists.extend(fragments.iter().map(|fragment| fragment.index));
        Ok(Link::Faces(start))
    }

    /// A point that is certainly in the current cell: from `seed` on its border, away from the walls that are within
    /// `near` slacks, and half way to the next.
    #[inline(never)]
    fn point_beside(&self, seed: &Vec3, near: f64) -> Option<Vec3> {
        let slack = Local::new(None, self.faces.stride).slack(self.faces.stride);
        let walls = || self.path.iter().zip(self.sides);
        let normals: ArrayVec<Vec3, MAX_DEPTH> = walls()
            .filter(|(cut, sign)| sign * cut.rough_height(seed) <= near * slack)
            .map(|(cut, sign)| cut.normal * sign)
            .collect();
        let inwards = unit(&gilbert::iterate(*normals.last()?, &normals, 32, 0.75))?;
        // A short step is quicker to label, since the ray from there starts near a face.
        let room = walls().fold(max(pow2(-6) / self.scale, 8.0 * slack), |room, (cut, sign)| {
            let closing = -sign * cut.normal.dot(&inwards);
            if closing > 0.0 { min(room, sign * cut.rough_height(seed) / closing) } else { room }
        });
        let point = seed + inwards * (0.5 * max(room, 0.0));
        walls().all(|(cut, sign)| sign * cut.rough_height(&point) > slack).then_some(point)
    }
}
