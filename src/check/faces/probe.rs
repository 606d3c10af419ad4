//! A patch of one solid as the other sees it: its heights over that one's surfaces, and the triangles that it is near.

use super::gauge::{Gauge, Heights, uv_bounds};
use super::outside::OutsidePoints;
use super::quadtree::Quadtrees;
use super::{SolidPair, spine};
use crate::brep::field::{INNER_NODE, NODES};
use crate::brep::{Patch, Piece, Surface, SurfaceRef, Uv};
use crate::math::{Aabb, Vec3, max, pow2};
use crate::mesh::{PosedMesh, is_beyond_plane, triangle_gap};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::runtime::sort;
use crate::solid::{RelativePose, TrueSolid};

use std::cell::{Cell, RefCell};

/// Looks from one solid of a pair at the other. Everything is in the other's frame.
pub struct Probe<'a> {
    /// The own solid's place in the pair.
    pub side: usize,
    pub own: &'a TrueSolid<'a>,
    pub other: &'a TrueSolid<'a>,
    pub to_other: RelativePose,
    pub to_own: RelativePose,
    pub context: &'a Context<'a>,
    pub least_accuracy: f64,
    pub outside: RefCell<OutsidePoints>,
    /// The other solid's.
    pub(super) patches: RefCell<Quadtrees>,
    /// A unit is about half a microsecond. The count does not depend on the trees.
    work: Cell<usize>,
}

/// A patch of the own solid, with its heights over the other's surfaces as far as they are known.
pub struct Subject {
    pub patch: Patch,
    /// The own solid's.
    pub(super) triangle: u32,
    /// How the nodes have been moved off their face.
    shifts: Option<[Vec3; NODES]>,
    /// By the surfaces' reference triangles. A spline that folds back may be there once for each fold.
    heights: Vec<(u32, Option<Heights>)>,
}

/// A surface that may pass between a subject and the other solid, and the subject's heights over it.
pub type Guide<'a> = (Gauge<'a>, Heights);

/// A triangle of the other solid whose part of its face may be near a subject.
#[derive(Clone, Copy)]
pub struct Near {
    pub triangle: u32,
    /// A lower bound on the distance or, if it is negative, on minus the move that parts them.
    pub gap: f64,
    /// About where the subject is nearest.
    pub point: Vec3,
}

impl Subject {
    /// Whether it has heights over the surface with this reference triangle.
    pub(super) fn has_heights(&self, reference: u32) -> bool {
        self.heights.iter().any(|known| known.0 == reference)
    }

    /// With each node moved by its own vector.
    pub fn displaced(&self, shifts: &[Vec3; NODES]) -> Self {
        Self {
            patch: self.patch.displaced(shifts),
            triangle: self.triangle,
            shifts: Some(*shifts),
            heights: Vec::new(),
        }
    }
}

impl<'a> Probe<'a> {
    pub fn new(pair: &'a SolidPair<'a>, side: usize) -> Self {
        let (own, other) = (&pair.solids[side], &pair.solids[1 - side]);
        let (to_other, to_own) = (RelativePose::new(own.solid, other.solid), RelativePose::new(other.solid, own.solid));
        Self {
            side,
            own,
            other,
            to_other,
            to_own,
            context: pair.context,
            least_accuracy: pair.least_accuracy,
            outside: RefCell::new(OutsidePoints::new(&other.bounds())),
            patches: RefCell::default(),
            work: Cell::new(0),
        }
    }

    pub fn work(&self) -> usize {
        self.work.get()
    }

    pub fn spend(&self, units: usize) -> Result<()> {
        self.work.set(self.work.get() + units);
        self.context.check()
    }

    pub(super) fn spend_on(&self, surface: Option<SurfaceRef>) -> Result<()> {
        self.spend(if matches!(surface, Some(SurfaceRef::Spline(_))) { 12 } else { 1 })
    }

    /// `None` if the piece is cut off whole.
    pub fn subject(&self, piece: &Piece) -> Result<Option<Subject>> {
        self.spend_on(self.own.faces.surface(piece.triangle).map(Surface::borrow))?;
        self.patches.borrow_mut().trim();
        let moved = self.own.faces.patch(piece).map(|patch| patch.moved(|point| self.to_other.apply(point)));
        Ok(moved.map(|patch| Subject { patch, triangle: piece.triangle, shifts: None, heights: Vec::new() }))
    }

    /// The surface of one of the other solid's triangles.
    pub fn gauge(&self, triangle: u32) -> Option<Gauge<'_>> {
        gauge_of(self.other, triangle, None)
    }

    /// The surface of one of the own solid's.
    pub fn own_gauge(&self, triangle: u32) -> Option<Gauge<'_>> {
        gauge_of(self.own, triangle, Some(&self.to_own))
    }

    pub fn guide<'g>(&self, gauge: Option<Gauge<'g>>, subject: &Subject) -> Result<Option<Guide<'g>>> {
        self.spend_on(gauge.map(|gauge| gauge.surface))?;
        Ok(gauge.and_then(|gauge| Some((gauge, gauge.heights(&subject.patch)?))))
    }

    /// A subject's patch, and its heights over the surface of one of the other solid's triangles.
    pub fn heights<'s>(&self, subject: &'s mut Subject, triangle: u32) -> Result<Option<(&'s Patch, &'s mut Heights)>> {
        let (faces, reference) = (self.other.faces, self.other.faces.reference(triangle).0);
        let is_known = |known: &(u32, Option<Heights>)| {
            known.0 == reference && known.1.as_ref().is_some_and(|heights| heights.feet().is_none())
        };
        if let Some(at) = subject.heights.iter().rposition(is_known) {
            return Ok(subject.heights[at].1.as_mut().map(|heights| (&subject.patch, heights)));
        }
        let Some(gauge) = self.gauge(triangle) else { return Ok(None) };

        let is_same_fold = |heights: &Option<Heights>| {
            let (SurfaceRef::Spline(spline), Some(uvs)) = (gauge.surface, heights.as_ref().and_then(Heights::feet))
            else {
                return true;
            };
            let [low, high] = uv_bounds(uvs);
            let is_beside = |uv: Uv| {
                (0..2).all(|k| {
                    (uv[k] - uvs[INNER_NODE][k]).abs()
                        <= pow2(-4) * (high[k] - low[k]) + pow2(-20) * (uv[k] - gauge.start[k]).abs()
                })
            };
            faces.meets_uv_bounds(triangle, &[low, high])
                || spline.foot(&subject.patch.points[INNER_NODE], &gauge.start).is_some_and(|foot| is_beside(foot.uv))
        };
        let known =
            subject.heights.iter().rev().take(16).position(|known| known.0 == reference && is_same_fold(&known.1));
        if known.is_none() {
            if subject.heights.len() >= 64 {
                subject.heights.clear();
            }
            subject.heights.try_push((reference, gauge.heights(&subject.patch)))?;
        }
        let at = subject.heights.len() - 1 - known.unwrap_or(0);
        Ok(subject.heights[at].1.as_mut().map(|heights| (&subject.patch, heights)))
    }

    /// A lower bound on `sign` times a subject's heights over a triangle's surface, by its spine if it has one. It may
    /// be very poor if it is not above `enough`.
    pub fn least_by_spine(&self, subject: &mut Subject, triangle: u32, sign: f64, enough: f64) -> Result<f64> {
        let (Some(Surface::Analytic(own)), Some(Surface::Analytic(other))) =
            (self.own.faces.surface(subject.triangle), self.other.faces.surface(triangle))
        else {
            return Ok(f64::MIN);
        };
        let shifts = subject.shifts;
        let Some((patch, heights)) = self.heights(subject, triangle)? else { return Ok(f64::MIN) };
        let find = || spine::least((own, &self.to_other), (patch, shifts.as_ref()), (other, sign), enough);
        Ok(*heights.by_spine[usize::from(sign < 0.0)].get_or_insert_with(find))
    }

    /// A lower bound on a subject's distance from a triangle's surface. It may be very poor if it is not above `need`.
    pub(super) fn clearance(&self, subject: &mut Subject, triangle: u32, need: f64) -> Result<f64> {
        let Some((patch, heights)) = self.heights(subject, triangle)? else { return Ok(f64::MIN) };
        let Some(sign) = heights.side(patch, need) else { return Ok(f64::MIN) };
        let bound = heights.least(patch, sign, need);
        Ok(if bound > need { bound } else { max(bound, self.least_by_spine(subject, triangle, sign, need)?) })
    }

    /// For a solid of a few analytic faces, this is quicker than its tree.
    fn are_all_faces_clear(&self, subject: &mut Subject, need: f64) -> Result<bool> {
        let Some(faces) = self.other.faces.few_analytic_faces() else { return Ok(false) };
        let bounds = Aabb::of_triangle(&subject.patch.corners()).grown(subject.patch.bulge + max(need, 0.0));
        for (reference, _) in faces.filter(|face| face.1.meets(&bounds)) {
            if self.clearance(subject, reference, need)? <= need {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The triangles whose parts of their faces may be within `need` of a subject, nearest first.
    pub fn near(&self, subject: &mut Subject, need: f64) -> Result<Vec<Near>> {
        let (faces, corners, bulge) = (self.other.faces, subject.patch.corners(), subject.patch.bulge);
        if self.are_all_faces_clear(subject, need)? {
            return self.spend(1).map(|()| Vec::new());
        }

        let reach = max(need, 0.0) + bulge + faces.brep.deviation + pow2(-44) * Aabb::of_triangle(&corners).magnitude();

        let (mut near, mut cleared) = (Vec::new(), (u32::MAX, false));
        PosedMesh::unposed(self.other.solid.mesh).visit_near_triangle(&corners, reach, &mut |triangle, other| {
            // One height settles all triangles of an analytic face.
            if let Some(Surface::Analytic(_)) = faces.surface(triangle) {
                let reference = faces.reference(triangle).0;
                if cleared.0 != reference {
                    cleared = (reference, self.clearance(subject, triangle, need)? > need);
                }
                if cleared.1 {
                    return Ok(Some(reach));
                }
            }
            let clear = max(need, 0.0) + bulge + faces.deviation(triangle);
            if is_beyond_plane(&corners, other, clear) || is_beyond_plane(other, &corners, clear) {
                return Ok(Some(reach));
            }
            let (flat, [point, _]) = triangle_gap(&corners, other);
            let gap = signed(flat) - bulge - faces.deviation(triangle);
            if gap <= need && self.other.solid.counts(triangle) {
                near.try_push(Near { triangle, gap, point })?;
            }
            self.context.check().map(|()| Some(reach))
        })?;
        sort::by(&mut near, |x, y| x.gap.total_cmp(&y.gap).then(x.triangle.cmp(&y.triangle)))?;
        self.spend(2 + near.len() / 4).map(|()| near)
    }

    /// Whether a subject's nodes are farther than `need` from a triangle's surface, though its bound does not show it.
    pub fn is_coarse(&self, subject: &mut Subject, triangle: u32, need: f64) -> Result<bool> {
        let is_clear = |(patch, heights): (&Patch, &mut Heights)| {
            [1.0, -1.0].iter().any(|&sign| patch.least_at_nodes(&heights.field, sign) > need)
        };
        Ok(self.heights(subject, triangle)?.is_some_and(is_clear))
    }
}

/// Triangles that meet may need any move to part.
pub(super) fn signed(distance: f64) -> f64 {
    if distance > 0.0 { distance } else { f64::MIN }
}

fn gauge_of<'a>(solid: &'a TrueSolid, triangle: u32, to_surface: Option<&'a RelativePose>) -> Option<Gauge<'a>> {
    let surface = solid.faces.surface_or_plane(triangle)?;
    Some(match surface {
        SurfaceRef::Spline(_) => Gauge { surface, to_surface, start: solid.faces.middle_uv(triangle), face: None },
        _ => Gauge { surface, to_surface, start: Uv::zeros(), face: Some(solid.faces.reference(triangle).0) },
    })
}
