//! What stops two meshes that go into each other with no pair of triangles overlapping by much: parts with one outline,
//! fine meshes, and thin walls. Each triangle of one mesh has two soundings against each triangle of the other.
//!
//! - The point that lies the allowed overlap beneath its centre. If that is truly so deep in its solid, the other
//!   surface may not reach it.
//! - Its centre. That may not go too deep beneath the other triangle: by the allowed overlap or, where its wall is
//!   thin, by so much that it would be buried, or half way through the other.

use super::conservative_advancement::TimeOfImpact;
use super::earliest_impact::{PiecePair, Search, Stop};
use super::tolerances::least_overlap;
use crate::exact;
use crate::math::{self, Extent, Pose, RelativeMotion, Triangle, Vec3, centroid, length, max, min};
use crate::mesh::shape_cast::{Indexed, Proxies};
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::solid::{PosedSolidMesh, SolidMesh};
use std::cell::Cell;

/// A point is truly deep if it is this fraction of the allowed overlap from every face.
pub const TRULY_DEEP: f64 = 0.9;

/// The fraction of their joint thickness by which two walls may overlap. Past a half, they are nearer the other side.
const THIN_OVERLAP: f64 = 0.4;

/// The cosines above which two faces meet flat: any two, and those of a thin wall.
const FLAT: [f64; 2] = [0.9, 0.5];

/// The cosine of the angle to a face's normal below which a point meets it head on.
const HEAD_ON: f64 = 0.5;

pub fn cast(search: &mut Search, meshes: [&SolidMesh; 2], room: Option<usize>) -> Result<()> {
    let (context, least) = (search.context, least_overlap(search.pair));

    let material = |side: usize| {
        Material::new(PosedSolidMesh::new(meshes[side], &Pose::IDENTITY, context)?, room == Some(side), least)
    };
    let (materials, depth) = ([material(0)?, material(1)?], -search.tolerances.target_gap);
    // Any solid is thicker than rounding, and one side will do for that.
    let may_be_thin = depth > least || materials.iter().any(|material| !material.solid.solid.is_closed());
    for side in 0..if may_be_thin { 2 } else { 1 } {
        let soundings = Soundings { own: &materials[side], other: &materials[1 - side], side, depth, least };
        let segment = |index: u32, corners: &Triangle| {
            let (centre, inward) = (centroid(corners), -soundings.own.outward(&(index, *corners)));
            // A sheet has no inside, so its centre itself has to be followed.
            let is_sheet =
                soundings.own.solid.solid.is_in_open_shell(index) && soundings.own.thickness(&(index, *corners)) == 0.0;
            [if is_sheet { 0.0 } else { min(least, depth) }, depth].map(|depth| centre + inward * depth)
        };
        let proxies = Proxies { side, segment: &segment, deviation: 1.001 * depth };
        let sweep = search.sweep(search.tolerances.at(0.0).max_distance());
        sweep.between([meshes[0], meshes[1]], Some(proxies), context, &mut |triangles, times| {
            let triangles = [triangles[side], triangles[1 - side]];
            soundings.try_deep_point(search, &triangles, times)?;
            if may_be_thin {
                soundings.try_centre(search, &triangles)?;
            }
            Ok(search.limit)
        })?;
    }
    Ok(())
}

/// What a mesh may not be entered by: its solid or, for a room, all the rest. Points are in the mesh's own frame.
pub struct Material<'a> {
    solid: PosedSolidMesh<'a>,
    is_room: bool,
    /// A ray starts this far beneath a face, clear of its rounding.
    skin: f64,
    /// A direct-mapped cache of the triangles whose thickness has been measured.
    known: Vec<Cell<(u32, f64)>>,
}

impl<'a> Material<'a> {
    /// `least` is the overlap of rounding.
    pub fn new(solid: PosedSolidMesh<'a>, is_room: bool, least: f64) -> Result<Self> {
        let known = memory::filled(solid.mesh.triangle_count().min(1024), Cell::new((u32::MAX, 0.0)))?;
        Ok(Self { solid: PosedSolidMesh { pose: &Pose::IDENTITY, ..solid }, is_room, skin: least / 8.0, known })
    }

    /// Zero for a triangle with no area.
    pub fn outward(&self, (index, [a, b, c]): &Indexed) -> Vec3 {
        let sign = 1f64.copysign(self.solid.solid.facing(*index)) * if self.is_room { -1.0 } else { 1.0 };
        exact::unit_normal(a, b, c).unwrap_or_default() * sign
    }

    fn is_deep(&self, point: &Vec3, depth: f64) -> Result<bool> {
        Ok(self.solid.contains(point) != self.is_room && self.solid.boundary().nearest(point, depth)?.is_none())
    }

    /// How far it goes on from a point in it.
    fn extent(&self, from: &Vec3, dir: &Vec3) -> f64 {
        if self.is_room { f64::INFINITY } else { self.solid.boundary().exit_distance(from, dir).unwrap_or(0.0) }
    }

    /// Beneath the centre of a triangle. It is 0 for a sheet.
    pub fn thickness(&self, triangle: &Indexed) -> f64 {
        let known = &self.known[triangle.0 as usize % self.known.len()];
        if known.get().0 == triangle.0 {
            return known.get().1;
        }
        let (centre, inward) = (centroid(&triangle.1), -self.outward(triangle));
        let extent = if inward == Vec3::zeros() { 0.0 } else { self.extent(&(centre + inward * self.skin), &inward) };
        let is_sheet = !self.is_room
            && self.solid.solid.is_in_open_shell(triangle.0)
            && !self.solid.contains(&(centre + inward * (extent / 2.0)));
        let thickness = if is_sheet { 0.0 } else { extent };
        known.set((triangle.0, thickness));
        thickness
    }

    /// The centre of a triangle, moved along its face until it is `clearance` from the rim or in the middle of the wall.
    fn away_from_rim(&self, triangle: &Indexed, clearance: f64) -> Vec3 {
        let (centre, outward) = (centroid(&triangle.1), self.outward(triangle));
        let beneath = centre - outward * (min(clearance, self.thickness(triangle)) / 2.0);
        let [u, v] = math::tangents(&outward);
        let lines = [u, v, (u + v) * 0.5f64.sqrt(), (u - v) * 0.5f64.sqrt()];
        let ways = lines.into_iter().flat_map(|way| [way, -way]).map(|way| (self.extent(&beneath, &way), way));
        match ways.reduce(|nearest, way| if way.0 < nearest.0 { way } else { nearest }) {
            Some((near, way)) if near < clearance => {
                centre - way * (min(clearance, (near + self.extent(&beneath, &-way)) / 2.0) - near)
            }
            _ => centre,
        }
    }
}

/// The soundings of the mesh `side`. Of two triangles, its own comes first.
struct Soundings<'a> {
    own: &'a Material<'a>,
    other: &'a Material<'a>,
    side: usize,
    /// The allowed overlap, and that of rounding alone.
    depth: f64,
    least: f64,
}

impl Soundings<'_> {
    /// When a point that stands for one triangle meets a triangle that stands for the other, if that is the earliest.
    fn meeting(
        &self,
        search: &Search,
        [own, other]: [Indexed; 2],
        mut depths: [f64; 2],
        times: [f64; 2],
    ) -> Result<Option<Stop>> {
        let mut pieces: PiecePair = [Some(own), Some(other)];
        pieces.rotate_left(self.side);
        depths.rotate_left(self.side);
        let toi = search.impact_of(&pieces, &search.tolerances.at(0.0), times)?;
        Ok(toi.map(|toi| Stop { toi, pieces, depths }).filter(|stop| search.is_best(stop)))
    }

    fn try_deep_point(&self, search: &mut Search, [own, other]: &[Indexed; 2], times: [f64; 2]) -> Result<()> {
        let point = centroid(&own.1) - self.own.outward(own) * self.depth;
        if let Some(stop) = self.meeting(search, [(own.0, [point; 3]), *other], [self.depth, 0.0], times)?
            && self.own.is_deep(&point, TRULY_DEEP * self.depth)?
        {
            search.take(stop);
        }
        Ok(())
    }

    fn try_centre(&self, search: &mut Search, triangles @ [own, other]: &[Indexed; 2]) -> Result<()> {
        let (centre, mut up) = (centroid(&own.1), self.other.outward(other));
        let seen = |time: f64| {
            let (rotation, shift) = RelativeMotion::between(&search.pair.motion.at(time), self.side);
            (rotation, rotation * centre + shift)
        };
        let [mut height, last] = [search.from, search.limit].map(|time| up.dot(&(seen(time).1 - other.1[0])));
        let acceleration = search.pair.motion.rates(self.side, Extent::ball(&centre, 0.0)).acceleration_along(&up);
        let sag = acceleration * (search.limit - search.from) * (search.limit - search.from) / 8.0;
        // How far beneath the other triangle's plane the centre may go. Only a sheet can be passed from behind.
        let mut deepest = sag - min(height, last) + self.least / 8.0;
        if deepest < self.least && !self.other.solid.solid.is_in_open_shell(other.0) {
            return Ok(());
        }
        let (own_thickness, other_thickness) = (self.own.thickness(own), self.other.thickness(other));
        if own_thickness > 0.0 && other_thickness > 0.0 && self.depth <= self.least {
            return Ok(());
        }
        if other_thickness == 0.0 {
            // A sheet faces whatever starts clear of it.
            if height.abs() <= search.tolerances.gap_tolerance / 4.0 && own_thickness == 0.0 {
                return Ok(());
            }
            let facing =
                if own_thickness == 0.0 { height } else { -up.dot(&(seen(search.from).0 * self.own.outward(own))) };
            if facing < 0.0 {
                (up, height, deepest) = (-up, -height, sag + max(height, last) + self.least / 8.0);
            }
        }
        let thickness = own_thickness + min(own_thickness, other_thickness);
        let sunk = if -height < thickness / 2.0 { self.least / 4.0 - height } else { 0.0 };
        let thin = min(self.depth, max(max(THIN_OVERLAP * thickness, sunk), self.least));
        // Facets that slide over each other rise and fall by their deflection, which takes no wall through another.
        let faceted = min(self.depth, max(thin, search.pair.deflection()));
        let is_behind = -height > (own_thickness + other_thickness) / 2.0 + self.least;
        let mut tried = 0.0;
        for depth in [thin, faceted, self.depth] {
            if std::mem::replace(&mut tried, depth) == depth || depth > deepest {
                continue;
            }
            let lowered = (other.0, other.1.map(|corner| corner - up * depth));
            let whole = [search.from, search.limit];
            let Some(mut stop) = self.meeting(search, [(own.0, [centre; 3]), lowered], [0.0, depth], whole)? else {
                continue;
            };
            let (rotation, there) = seen(stop.toi.time);
            let way = seen(stop.toi.time + min(1.0, math::pow2(-10) / search.pair.motion.turn_rate())).1 - there;
            let (closing, facing) = (-up.dot(&way), -up.dot(&(rotation * self.own.outward(own))));
            let is_flat =
                (if own_thickness == 0.0 { facing.abs() } else { facing }) > FLAT[usize::from(thin < self.depth)];
            let is_meant = if depth < faceted { closing > HEAD_ON * length(&way) } else { depth == thin || !is_behind };
            if closing > 0.0
                && (depth == self.depth && self.other.is_deep(&there, depth - self.least / 16.0)?
                    || is_flat && is_meant && self.is_over(search, triangles, &stop.toi, &up, depth))
            {
                let normal = search.pair.motion.at(stop.toi.time)[1 - self.side].rotation() * up;
                stop.toi.contact.normal = normal.normalize() * if self.side == 1 { 1.0 } else { -1.0 };
                search.take(stop);
                break;
            }
        }
        Ok(())
    }

    /// Whether two faces that meet flat have more than their rims in each other. A pin that is a little too thick for
    /// its hole has not.
    fn is_over(&self, search: &Search, [own, _]: &[Indexed; 2], toi: &TimeOfImpact, up: &Vec3, depth: f64) -> bool {
        if self.own.thickness(own) == 0.0 {
            return true;
        }
        let (rotation, shift) = RelativeMotion::between(&search.pair.motion.at(toi.time), self.side);
        let above = rotation * self.own.away_from_rim(own, self.depth) + shift + up * (1.5 * depth);
        self.other.solid.mesh.first_hit(&math::Ray::in_range(above, -up)).is_some_and(|t| t <= 1.25 * depth)
    }
}
