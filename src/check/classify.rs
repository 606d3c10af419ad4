//! The last step of the check: from evidence to a finding.

use super::accuracy::PRUNE_AFTER_CLASH;
use super::depth::Witness;
use super::tolerances::CheckTolerances;
use crate::math::{self, Vec3, max};
use crate::mesh::Separation;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::PosedShape;

/// What is proven of a pair.
pub struct Evidence {
    pub verdict: Verdict,
    pub gap: SignedGap,
}

pub enum Verdict {
    /// The solids overlap by more than the tolerance, cross, or are duplicates. `distance` is between their surfaces.
    Overlap { witness: Witness, distance: f64, is_duplicate: bool },
    /// No such overlap was found. `normal` is of unit length, from A towards B.
    Gap { closest: Separation, normal: Vec3 },
}

/// The distance of the true solids or minus their depth, as found, and the bounds on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SignedGap {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl SignedGap {
    /// For solids that are each other's `distance` apart, or else overlap by an amount in this range. Their true faces
    /// are within `deflection` of them.
    pub fn of_gap(distance: f64, [found, bound]: [f64; 2], deflection: f64) -> Self {
        let [value, low] = if distance > 0.0 { [distance; 2] } else { [0.0 - found, -max(found, bound)] };
        Self { value, low: low - deflection, high: value + deflection }
    }

    /// For a clash of triangles. The depth of a crossing, or of a search that is not `complete`, has no upper bound.
    pub fn of_clash(witness: &Witness, deflection: f64, is_complete: bool) -> Self {
        let bound = if is_complete && !witness.is_crossing { PRUNE_AFTER_CLASH * witness.depth } else { f64::INFINITY };
        Self::of_gap(0.0, [witness.depth, bound], deflection)
    }

    pub fn error(&self) -> f64 {
        max(self.value - self.low, self.high - self.value)
    }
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
    /// The distance, or minus the overlap.
    pub gap: f64,
    pub gap_error: f64,
    /// What those two come from.
    pub bounds: SignedGap,
    /// For a clash, its witness. Otherwise the closest points.
    pub points: [Vec3; 2],
    pub triangles: [Option<u32>; 2],
    /// Of unit length, from A towards B.
    pub normal: Vec3,
    pub is_duplicate: bool,
    pub is_crossing: bool,
    pub has_open_mesh: bool,
    /// Whether the true solids might be of another kind.
    pub is_uncertain: bool,
}

impl Finding {
    pub fn is_contained(&self) -> bool {
        self.kind == ClashKind::Clash && self.distance > 0.0
    }
}

pub fn finding(
    shapes: [PosedShape; 2],
    Evidence { verdict, gap }: &Evidence,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Finding> {
    let mut finding = Finding {
        kind: ClashKind::Clash,
        distance: 0.0,
        depth: 0.0,
        gap: gap.value,
        gap_error: max(gap.error(), tolerances.support_error) + tolerances.depth.rounding_tolerance,
        bounds: *gap,
        points: [Vec3::zeros(); 2],
        triangles: [None; 2],
        normal: Vec3::z(),
        is_duplicate: false,
        is_crossing: false,
        has_open_mesh: false,
        is_uncertain: false,
    };
    match *verdict {
        Verdict::Overlap { witness: Witness { depth, points, triangles, is_crossing }, distance, is_duplicate } => {
            let normal = math::unit(&(points[0] - points[1])).unwrap_or(Vec3::z());
            finding = Finding { distance, depth, points, triangles, normal, is_duplicate, is_crossing, ..finding };
        }
        Verdict::Gap { closest: Separation { distance, points, triangles }, normal } => {
            let kind = if distance <= tolerances.contact { ClashKind::Contact } else { ClashKind::Clearance };
            finding = Finding { kind, distance, points, triangles, normal, ..finding };
        }
    }
    finding.is_uncertain = !finding.is_duplicate && !finding.is_crossing && !tolerances.settles(finding.kind, gap);
    for (side, posed) in shapes.into_iter().enumerate() {
        match posed.shape.mesh() {
            Some(_) => finding.has_open_mesh |= posed.solid(context)?.boundary().has_holes()?,
            // The triangles of a convex shape are our own, and mean nothing to the host.
            None => finding.triangles[side] = None,
        }
    }
    Ok(finding)
}
