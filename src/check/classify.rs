//! The last step of the check: from evidence to a finding.

use super::depth::Witness;
use super::tolerances::CheckTolerances;
use crate::math::{self, Vec3};
use crate::mesh::Separation;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::PosedShape;

/// What is proven of a pair.
pub enum Evidence {
    /// The solids overlap by more than the tolerance, cross, or are duplicates. `distance` is between their surfaces.
    Overlap { witness: Witness, distance: f64, is_duplicate: bool },
    /// Any overlap is within the tolerance. `normal` is of unit length, from A towards B.
    Gap { closest: Separation, normal: Vec3 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClashKind {
    Clash,
    Contact,
    Clearance,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    pub kind: ClashKind,
    /// The distance between the surfaces.
    pub distance: f64,
    /// Zero but for a clash.
    pub depth: f64,
    /// For a clash, its witness. Otherwise the closest points.
    pub points: [Vec3; 2],
    pub triangles: [Option<u32>; 2],
    /// Of unit length, from A towards B.
    pub normal: Vec3,
    pub is_duplicate: bool,
    pub is_crossing: bool,
    pub has_open_mesh: bool,
}

impl Finding {
    pub fn is_contained(&self) -> bool {
        self.kind == ClashKind::Clash && self.distance > 0.0
    }
}

pub fn finding(
    shapes: [PosedShape; 2],
    evidence: &Evidence,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Finding> {
    let mut finding = match *evidence {
        Evidence::Overlap { witness: Witness { depth, points, triangles, is_crossing }, distance, is_duplicate } => {
            Finding {
                kind: ClashKind::Clash,
                distance,
                depth,
                points,
                triangles,
                normal: math::unit(&(points[0] - points[1])).unwrap_or(Vec3::z()),
                is_duplicate,
                is_crossing,
                has_open_mesh: false,
            }
        }
        Evidence::Gap { closest: Separation { distance, points, triangles }, normal } => Finding {
            kind: if distance <= tolerances.contact { ClashKind::Contact } else { ClashKind::Clearance },
            distance,
            depth: 0.0,
            points,
            triangles,
            normal,
            is_duplicate: false,
            is_crossing: false,
            has_open_mesh: false,
        },
    };
    for (side, posed) in shapes.into_iter().enumerate() {
        match posed.shape.mesh() {
            Some(_) => finding.has_open_mesh |= posed.solid(context)?.boundary().has_holes()?,
            // The triangles of a convex shape are our own, and mean nothing to the host.
            None => finding.triangles[side] = None,
        }
    }
    Ok(finding)
}
