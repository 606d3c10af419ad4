//! The parts of triangles that are buried: those with material on both sides.
//!
//! A triangle is lifted off itself by its shell's slack. Along the lifted copy, inside changes to outside only where
//! another shell meets it, so it is cut there and one point decides for each polygon. Faces that are flush with it
//! never meet the copy, and cost nothing.

use super::shells::{Role, Shell, Shells};
use super::subdivision::{Region, Segment, Subdivision};
use super::{Boundary, INSIDE};
use crate::math::{self, Aabb, Pose, Triangle, Vec3};
use crate::mesh::{self, Mesh, PosedMesh};
use crate::primitive::clip_polygon::{self, ClipPolygon};
use crate::primitive::tri_tri::tri_tri;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

/// A region that more segments cross is first tested for lying wholly in one shell.
const MANY_SEGMENTS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Polygons overlap by the slack, so that nothing passes between them without touching.
    Distances,
    /// Polygons do not overlap, and tell their share where the faces of several shells coincide.
    Measures,
}

/// A part of a triangle that is not buried.
pub struct Exposed {
    pub polygon: ClipPolygon,
    /// One over the number of shells that have this part of the boundary. It is negative if the material is in
    /// front, where the part takes back one of several that lie on each other.
    pub share: f64,
}

/// Receives a triangle, its exposed parts, and whether any part is buried.
pub type VisitExposed<'a> = &'a mut dyn FnMut(u32, &[Exposed], bool) -> Result<()>;

/// Visits one triangle, if another shell may bury it. Returns how many triangles it looked at.
pub fn visit_one(boundary: Boundary, index: u32, visit: VisitExposed) -> Result<usize> {
    let Some(face) = Face::new(boundary, index) else { return Ok(0) };
    let (lifted, shells) =
        (boundary.topology.triangle(index).map(|corner| face.lift(&corner, 1.0)), &boundary.solid.shells);
    let (mut others, mut effort) = (Vec::new(), 0);
    PosedMesh::unposed(boundary.mesh).visit_near(
        &Aabb::of_triangle(&lifted),
        &Pose::IDENTITY,
        0.0,
        &mut |other, triangle| {
            effort += 1;
            if face.may_be_buried_by(shells, other) && tri_tri(&lifted, triangle) {
                others.try_push(other)?;
            }
            boundary.context.check().map(|()| Some(0.0))
        },
    )?;
    others.sort_unstable();
    let segments = others.iter().filter_map(|&other| face.segment(boundary, other, 1.0));
    let mut burial = Burial { boundary, purpose: Purpose::Distances, exposed: Vec::new() };
    let is_buried = burial.expose(&face, memory::collect(segments)?)?;
    visit(index, &burial.exposed, is_buried).map(|()| effort)
}

/// Visits, in order, the triangles that another shell may bury. All others are exposed.
pub fn visit_all(boundary: Boundary, purpose: Purpose, visit: VisitExposed) -> Result<()> {
    let Boundary { solid, mesh, topology, context } = boundary;
    let faces = memory::collect(solid.rings.triangles().filter_map(|index| Face::new(boundary, index)))?;
    let sides: &[f64] = if purpose == Purpose::Measures { &[1.0, -1.0] } else { &[1.0] };
    let lifted = faces.iter().flat_map(|face| {
        sides.iter().map(|&side| topology.triangle(face.index).map(|corner| face.lift(&corner, side)))
    });
    let lifted = Mesh::of_triangles(&memory::collect(lifted)?)?;
    let may_bury = |[i, j]: [u32; 2]| faces[i as usize / sides.len()].may_be_buried_by(&solid.shells, j);
    let pairs = mesh::pairs_where(PosedMesh::unposed(&lifted), PosedMesh::unposed(mesh), &may_bury, context)?;

    let mut burial = Burial { boundary, purpose, exposed: Vec::new() };
    let mut pairs = &pairs[..];
    for (number, face) in faces.iter().enumerate() {
        let count = pairs.iter().take_while(|pair| pair[0] as usize / sides.len() == number).count();
        let segments =
            pairs[..count].iter().filter_map(|&[i, j]| face.segment(boundary, j, sides[i as usize % sides.len()]));
        let is_buried = burial.expose(face, memory::collect(segments)?)?;
        visit(face.index, &burial.exposed, is_buried)?;
        pairs = &pairs[count..];
    }
    Ok(())
}

/// For each shell, a box around the parts of it that are in the box of material that could bury them. Empty if no
/// shell has such a part.
pub fn overlap_zones(shells: &Shells, context: &Context) -> Result<Vec<Aabb>> {
    if shells.list.len() <= 1 && !shells.list.iter().any(|shell| shell.is_compound) {
        return Ok(Vec::new());
    }
    let is_burying = |shell: &Shell| shell.is_enclosing && matches!(shell.role, Role::Material | Role::Open);
    let burying = memory::collect((0..shells.list.len()).filter(|&number| is_burying(&shells.list[number])))?;
    // A mesh of diagonals serves as a tree of boxes.
    let diagonals =
        burying.iter().map(|&number| shells.list[number].bounds).map(|bounds| [bounds.min, bounds.max, bounds.max]);
    let (boxes, (open_bounds, _)) = (Mesh::of_triangles(&memory::collect(diagonals)?)?, shells.open_extent());
    let rounding = math::pow2(-44) * shells.list.iter().map(|shell| shell.bounds.longest_side()).fold(0.0, math::max);
    let zones = memory::try_collect(shells.list.iter().enumerate().map(|(number, shell)| {
        let reach = shell.bounds.grown(2.0 * shell.slack);
        let within =
            |bounds: &Aabb| Some(bounds.grown(2.0 * shell.slack).intersection(&reach)).filter(|zone| !zone.is_empty());
        let mut zone = match shell.role {
            // A speck that is lost in the rounding of the rest is near all its like, and clipping would try them all.
            _ if shell.bounds.longest_side() < rounding => return Ok(Aabb::EMPTY),
            _ if shell.is_compound => return Ok(reach),
            Role::Material => within(&open_bounds).unwrap_or(Aabb::EMPTY),
            _ => Aabb::EMPTY,
        };
        PosedMesh::unposed(&boxes).visit_near(&reach, &Pose::IDENTITY, 0.0, &mut |at, diagonal| {
            let other = burying[at as usize];
            if other != number && shell.role != (Role::Cavity { of: other as u32 }) {
                zone = within(&Aabb::of_triangle(diagonal)).map_or(zone, |part| zone.union(&part));
            }
            context.check().map(|()| (!zone.holds(&shell.bounds)).then_some(0.0))
        })?;
        Ok(zone)
    }))?;
    Ok(if zones.iter().all(Aabb::is_empty) { Vec::new() } else { zones })
}

/// A triangle that may be buried.
struct Face<'a> {
    index: u32,
    shell: &'a Shell,
    /// As it is stored.
    normal: Vec3,
    /// -1 if that points into its shell's material.
    outward: f64,
}

impl<'a> Face<'a> {
    fn new(Boundary { solid, topology, .. }: Boundary<'a>, index: u32) -> Option<Self> {
        let (triangle, number) = (topology.triangle(index), solid.shells.number_of(index) as usize);
        solid.boundary.zones().get(number).filter(|zone| zone.meets(&Aabb::of_triangle(&triangle)))?;
        let outward = 1f64.copysign(solid.facing(index));
        Some(Self { index, shell: &solid.shells.list[number], normal: math::rough_normal(&triangle)?, outward })
    }

    fn may_be_buried_by(&self, shells: &Shells, other: u32) -> bool {
        shells.weights[other as usize] != 0
            && (self.shell.is_compound || shells.number_of(other) != shells.number_of(self.index))
    }

    /// A point of it, moved out of its shell's material if `side` is 1, and into it if that is -1.
    fn lift(&self, point: &Vec3, side: f64) -> Vec3 {
        math::clamped(&(point + self.normal * (side * self.outward * self.shell.slack)))
    }

    /// Where a triangle that meets its lifted copy meets it, or comes down to stand on it.
    fn segment(&self, Boundary { solid, topology, .. }: Boundary, other: u32, side: f64) -> Option<Segment> {
        let shell = solid.shells.number_of(other);
        let (origin, slack): (Vec3, f64) = (topology.triangle(self.index)[0], self.shell.slack);
        let (other, up): (Triangle, Vec3) = (topology.triangle(other), self.normal * (side * self.outward));
        let heights = other.map(|corner| up.dot(&(corner - origin)));
        let snapped = heights.map(|height| if height.abs() <= slack / 2.0 { 0.0 } else { height });
        let is_hovering = snapped.iter().all(|&height| height > 0.0);
        let ends =
            clip_polygon::section(&other, if is_hovering { heights.map(|height| height - slack) } else { snapped })?;
        Some(Segment { ends: ends.map(|end| end - up * up.dot(&(end - origin))), shell })
    }
}

struct Burial<'a> {
    boundary: Boundary<'a>,
    purpose: Purpose,
    exposed: Vec<Exposed>,
}

impl Burial<'_> {
    /// Finds the exposed parts of a triangle, and returns whether any part is buried.
    fn expose(&mut self, face: &Face, segments: Vec<Segment>) -> Result<bool> {
        self.exposed.clear();
        let (slack, mut is_buried) = (face.shell.slack, false);
        let overlap = if self.purpose == Purpose::Distances { slack } else { 0.0 };
        let mut regions =
            Subdivision::new(&self.boundary.topology.triangle(face.index), face.normal, segments, slack, overlap)?;
        while let Some(region) = regions.pop() {
            self.boundary.context.check()?;
            if region.segments.len() > MANY_SEGMENTS && self.is_within_one_shell(face, &region) {
                is_buried = true;
            } else if let Some(polygon) = regions.split(region)? {
                match self.share(face, &inner_point(&polygon)) {
                    Some(share) => self.exposed.try_push(Exposed { polygon, share })?,
                    None => is_buried = true,
                }
            }
        }
        Ok(is_buried)
    }

    /// `None` if a point of a triangle is buried.
    fn share(&self, face: &Face, point: &Vec3) -> Option<f64> {
        let around = |side: f64| self.boundary.solid.surroundings(self.boundary.mesh, None, &face.lift(point, side));
        let is_material = |side: f64| around(side).is_none_or(|around| around.winding() >= INSIDE);
        let faces_material = is_material(1.0);
        if faces_material && is_material(-1.0) {
            return None;
        }
        let side = if faces_material { 1.0 } else { -1.0 };
        let inside = (self.purpose == Purpose::Measures).then(|| around(side)).flatten();
        Some(-side / inside.map_or(1.0, |inside| inside.layers()))
    }

    fn is_within_one_shell(&self, face: &Face, region: &Region) -> bool {
        let is_whole = |number: u32| {
            let shell = &self.boundary.solid.shells.list[number as usize];
            shell.role == Role::Material && !shell.has_cavities && region.segments.iter().all(|cut| cut.shell != number)
        };
        let (own, point) =
            (self.boundary.solid.shells.number_of(face.index), face.lift(&inner_point(&region.polygon), 1.0));
        let around = self.boundary.solid.surroundings(self.boundary.mesh, None, &point);
        around.is_some_and(|around| around.closed_shells().any(|number| number != own && is_whole(number)))
    }
}

/// A point well inside a polygon. Its middle is often in the plane of another face, and this one is almost never.
fn inner_point(polygon: &ClipPolygon) -> Vec3 {
    let (middle, corners) = (polygon.middle(), polygon.corners());
    corners.iter().zip([0.1353, 0.0498]).fold(middle, |point, (corner, share)| point + (corner - middle) * share)
}
