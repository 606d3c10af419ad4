//! A solid with its true faces: which way they face, and where a point is.

use super::{INSIDE, PosedSolidMesh, SolidMesh};
use crate::brep::{Brep, Feature, NO_FACE, Nearest, TrueFaces};
use crate::math::{self, Aabb, Pose, Vec3, max, min, norm, pow2};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

static PLAIN: Brep = Brep::PLAIN;

/// Points are in the mesh's own frame. A plain mesh is one whose triangles are its faces.
pub struct TrueSolid<'a> {
    pub solid: PosedSolidMesh<'a>,
    pub faces: TrueFaces<'a>,
    /// By triangle of an open shell: [`TrueSolid::facing`], once it has been asked for.
    open_facings: RefCell<FxHashMap<u32, f64>>,
}

/// Where a point is.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    /// Of the boundary. Its normal is outward or, on a sheet, towards the point.
    pub nearest: Nearest,
    pub is_inside: bool,
    /// How many parts of faces were about as near.
    pub rivals: usize,
}

impl Location {
    /// Negative outside.
    pub fn depth(&self) -> f64 {
        if self.is_inside { self.nearest.distance } else { -self.nearest.distance }
    }
}

impl<'a> TrueSolid<'a> {
    /// Faces do not tell where bodies bury each other. Such a mesh is taken as plain, with its measured deflection. The
    /// triangles on the two sides of a thin wall may cross, but its faces do not.
    pub fn new(mesh: &'a SolidMesh, pose: &'a Pose, context: &'a Context<'a>) -> Result<Self> {
        let solid = PosedSolidMesh::new(mesh, pose, context)?;
        let (brep, deflection) = match &mesh.brep {
            Some(brep)
                if solid.solid.is_one_body() && brep.0.deviation > 0.0 || !solid.boundary().has_buried_faces()? =>
            {
                (&brep.0, brep.1)
            }
            _ => (&PLAIN, mesh.deflection),
        };
        Ok(Self {
            solid,
            faces: TrueFaces { brep, topology: solid.topology, deflection },
            open_facings: RefCell::default(),
        })
    }

    /// A box around the true faces.
    pub fn bounds(&self) -> Aabb {
        self.solid.mesh.bounds().grown(self.faces.brep.deviation)
    }

    /// A length that is far above the rounding of a point, and far below any feature.
    fn step(&self) -> f64 {
        pow2(-26) * self.solid.mesh.bounds().longest_side() + pow2(-44) * self.solid.mesh.bounds().magnitude()
    }

    fn mesh_contains(&self, point: &Vec3) -> bool {
        self.solid.winding(point) >= INSIDE
    }

    /// 1 if the normal of a triangle's surface points out of the material, -1 if it points in, and 0 on a sheet.
    pub fn facing(&self, triangle: u32) -> Result<f64> {
        let (reference, agreement) = self.faces.reference(triangle);
        if !self.solid.solid.is_in_open_shell(reference) {
            return Ok(agreement * self.solid.solid.facing(reference));
        }
        let mut known = self.open_facings.borrow_mut();
        memory::reserve(&mut *known, 1)?;
        let by_winding = || {
            let corners = self.solid.topology.triangle(reference);
            let (middle, step) =
                (math::centroid(&corners), math::rough_normal(&corners).unwrap_or_default() * self.step());
            f64::from(self.mesh_contains(&(middle - step))) - f64::from(self.mesh_contains(&(middle + step)))
        };
        Ok(agreement * *known.entry(reference).or_insert_with(by_winding))
    }

    /// The same for the triangles of one face: that of the B-rep, or else the flat one.
    pub fn face_key(&self, triangle: u32) -> Result<(bool, u32)> {
        let PosedSolidMesh { solid, topology, context, .. } = self.solid;
        Ok(match self.faces.brep.face_of(triangle) {
            NO_FACE => (false, solid.faces(topology, context)?.of(triangle)),
            face => (true, face),
        })
    }

    /// `None` for an empty mesh.
    pub fn locate(&self, point: &Vec3) -> Result<Option<Location>> {
        let (mut nearest, is_inside, rivals) = if self.faces.brep.is_plain() {
            let Some(flat) = self.solid.boundary().nearest(point, f64::INFINITY)? else { return Ok(None) };
            let mut nearest = Nearest::on_flat(point, flat.point, flat.index, &flat.triangle);
            nearest.normal = math::rough_normal(&self.solid.topology.triangle(flat.index)).unwrap_or_default();
            (nearest, nearest.distance > 0.0 && self.mesh_contains(point), 0)
        } else {
            let found = self.faces.nearest(self.solid.mesh, point, &|triangle| self.solid.counts(triangle))?;
            let Some(&nearest) = found.first() else { return Ok(None) };
            (nearest, self.is_behind(point, &found)?, found.len())
        };
        let facing = self.facing(nearest.triangle)?;
        nearest.normal *=
            if facing == 0.0 { 1f64.copysign(nearest.normal.dot(&(point - nearest.point))) } else { facing };
        Ok(Some(Location { nearest, is_inside, rivals }))
    }

    /// [`TrueSolid::locate`] for less, where the normal does not matter. `None` outside.
    pub fn nearest_from_inside(&self, point: &Vec3) -> Result<Option<Nearest>> {
        if !self.bounds().meets(&Aabb::of_point(point)) || self.faces.brep.is_plain() && !self.mesh_contains(point) {
            return Ok(None);
        }
        if !self.faces.brep.is_plain() {
            return Ok(self.locate(point)?.filter(|at| at.is_inside).map(|at| at.nearest));
        }
        let flat = self.solid.boundary().nearest(point, f64::INFINITY)?;
        Ok(flat.map(|flat| Nearest::on_flat(point, flat.point, flat.index, &flat.triangle)))
    }

    /// Whether a point is inside, given the nearest points of the faces around it.
    fn is_behind(&self, point: &Vec3, found: &[Nearest]) -> Result<bool> {
        let (nearest, way) = (&found[0], point - found[0].point);
        let is_on_face = nearest.feature == Feature::Face && self.faces.surface(nearest.triangle).is_some();
        if nearest.distance > 2.0 * self.faces.brep.deviation && !(is_on_face && self.solid.solid.is_closed()) {
            return Ok(self.mesh_contains(point));
        }
        if is_on_face {
            return Ok(self.facing(nearest.triangle)? * nearest.normal.dot(&way) < 0.0);
        }
        // Of the faces that meet at an edge, the one that the point is most squarely over or under is right.
        let slack =
            |near: &Nearest| self.faces.doubt(near.triangle).mismatch + self.faces.doubt(near.triangle).deflection;
        let (mut heights, mut is_alone) = ([f64::INFINITY, f64::NEG_INFINITY], true);
        for near in found
            .iter()
            .filter(|near| norm(&(near.point - nearest.point)) <= 2.0 * (slack(near) + slack(nearest)) + self.step())
        {
            let height = self.facing(near.triangle)? * near.normal.dot(&way);
            heights = [min(heights[0], height), max(heights[1], height)];
            is_alone &= self.faces.reference(near.triangle).0 == self.faces.reference(nearest.triangle).0;
        }
        // That does not tell at a vertex, nor between faces that nearly fold onto each other. But there the triangles
        // lie as the faces do.
        let is_open = match nearest.feature {
            Feature::Vertex => heights[0] < 0.0 && (heights[1] > 0.0 || is_alone),
            _ => !is_alone && (heights[0] + heights[1]).abs() < 0.25 * nearest.distance,
        };
        Ok(match () {
            _ if is_open => self.mesh_contains(&(nearest.anchor + way * (self.step() / nearest.distance))),
            // Beyond a free edge, nothing is known to be inside.
            _ if is_alone => heights[1] < -0.7 * nearest.distance,
            _ => heights[0] + heights[1] < 0.0,
        })
    }
}
