//! Lower bounds on the distance between a patch of one solid and the faces of the other.

use super::gauge::{Gauge, Heights, uv_bounds};
use super::outside::OutsidePoints;
use super::{SolidPair, spine};
use crate::brep::field::{INNER_NODE, NODES};
use crate::brep::{Analytic, Axis, Patch, Piece, Surface, SurfaceRef, Uv};
use crate::math::{self, Aabb, Vec3, max, min, pow2};
use crate::mesh::{PosedMesh, is_beyond_plane, triangle_gap};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::solid::{RelativePose, TrueSolid};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

/// The other solid's patches are forgotten when there are more.
const KEPT_PATCHES: usize = 1 << 13;

/// For one patch, a piece of the other solid is quartered at most so often, and a few times more for each halving
/// that brings it to the patch's size. Beyond that, it is cheaper to split the patch.
const MAX_SPLITS: usize = 12;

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
    patches: RefCell<Patches>,

    /// A unit is about half a microsecond. The count does not depend on the trees.
    work: Cell<usize>,
}

/// A quadtree over each piece of the other solid, as far as it has been needed.
#[derive(Default)]
struct Patches {
    nodes: Vec<Node>,
    roots: FxHashMap<u64, usize>,
}

struct Node {
    piece: Piece,
    patch: Option<Patch>,
    first_child: Option<usize>,
    heights: KeptHeights,
}

/// A patch's heights over the last guide, which the next subject mostly has too. The key is the guide's face, and
/// whether that is the own solid's.
type KeptHeights = (Option<(u32, bool)>, Option<Heights>);

/// A patch of the own solid, with its heights over the other's surfaces as far as they are known.
pub struct Subject {
    pub patch: Patch,
    /// The own solid's.
    triangle: u32,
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

    fn spend_on(&self, surface: Option<SurfaceRef>) -> Result<()> {
        self.spend(if matches!(surface, Some(SurfaceRef::Spline(_))) { 12 } else { 1 })
    }

    /// `None` if the piece is cut off whole.
    pub fn subject(&self, piece: &Piece) -> Result<Option<Subject>> {
        self.spend_on(self.own.faces.surface(piece.triangle).map(Surface::borrow))?;
        let mut patches = self.patches.borrow_mut();
        if patches.nodes.len() > KEPT_PATCHES {
            patches.nodes.clear();
            patches.roots.clear();
        }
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
    fn clearance(&self, subject: &mut Subject, triangle: u32, need: f64) -> Result<f64> {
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

    /// A lower bound on a subject's distance from a triangle's part of its face. It is not improved once it is above
    /// `need`. If it `may_split`, that part is taken in pieces as small as the subject, or as a guide needs.
    pub fn gap(
        &self,
        subject: &mut Subject,
        triangle: u32,
        need: f64,
        guides: &mut [Guide],
        may_split: bool,
    ) -> Result<f64> {
        let is_spline = matches!(self.other.faces.surface(triangle), Some(Surface::Spline(_)));
        let mut by_surface = f64::MIN;
        // A spline's heights cost more than all else, unless they are known.
        let is_surface_first =
            !is_spline || subject.heights.iter().any(|known| known.0 == self.other.faces.reference(triangle).0);
        if is_surface_first {
            by_surface = self.clearance(subject, triangle, need)?;
        }
        let mut by_pieces = f64::INFINITY;
        for piece in self.other.faces.pieces(triangle) {
            if max(by_surface, min(by_pieces, need)) > need || by_pieces <= need {
                break;
            }
            let ratio =
                Aabb::of_triangle(&self.other.faces.topology.triangle(triangle)).longest_side() / subject.patch.size();
            let splits = &mut if may_split { MAX_SPLITS + 3 * math::exponent(ratio).clamp(0, 32) as usize } else { 0 };
            by_pieces = min(by_pieces, self.gap_to(subject, self.root(piece)?, need, guides, splits)?);
        }
        if by_surface > need {
            return Ok(by_surface);
        }
        if by_pieces <= need && !is_surface_first {
            self.spend(12)?;
            by_surface = self.clearance(subject, triangle, need)?;
        }
        Ok(max(by_surface, by_pieces))
    }

    /// Whether a subject's nodes are farther than `need` from a triangle's surface, though its bound does not show it.
    pub fn is_coarse(&self, subject: &mut Subject, triangle: u32, need: f64) -> Result<bool> {
        let is_clear = |(patch, heights): (&Patch, &mut Heights)| {
            [1.0, -1.0].iter().any(|&sign| patch.least_at_nodes(&heights.field, sign) > need)
        };
        Ok(self.heights(subject, triangle)?.is_some_and(is_clear))
    }

    fn add_node(&self, patches: &mut Patches, piece: Piece) -> Result<usize> {
        self.spend_on(self.other.faces.surface(piece.triangle).map(Surface::borrow))?;
        patches.nodes.try_push(Node {
            piece,
            patch: self.other.faces.patch(&piece),
            first_child: None,
            heights: (None, None),
        })?;
        Ok(patches.nodes.len() - 1)
    }

    fn root(&self, piece: Piece) -> Result<usize> {
        let mut patches = self.patches.borrow_mut();
        if let Some(&node) = patches.roots.get(&piece.root()) {
            return Ok(node);
        }
        let node = self.add_node(&mut patches, piece)?;
        memory::reserve(&mut patches.roots, 1)?;
        patches.roots.insert(piece.root(), node);
        Ok(node)
    }

    fn first_child(&self, node: usize) -> Result<usize> {
        let mut patches = self.patches.borrow_mut();
        if patches.nodes[node].first_child.is_none() {
            let first = patches.nodes.len();
            patches.nodes[node]
                .piece
                .quarters()
                .into_iter()
                .try_for_each(|piece| self.add_node(&mut patches, piece).map(drop))?;
            patches.nodes[node].first_child = Some(first);
        }
        Ok(patches.nodes[node].first_child.unwrap_or_default())
    }

    fn gap_to(
        &self,
        subject: &Subject,
        node: usize,
        need: f64,
        guides: &mut [Guide],
        splits: &mut usize,
    ) -> Result<f64> {
        let bound = {
            let (own, mut patches) = (&subject.patch, self.patches.borrow_mut());
            let Node { piece, patch: Some(other), heights, .. } = &mut patches.nodes[node] else {
                return Ok(f64::INFINITY);
            };
            let [mut bound, mut most] = self.gap_between(own, (other, heights), need, guides)?;
            if bound <= need
                && *splits > 0
                && let Some(axis) = self.axis([subject.triangle, piece.triangle])
            {
                let found = self.gap_in_meridian(axis, own, other, need)?;
                (bound, most) = (max(bound, found[0]), max(most, found[1]));
            }
            let is_flat = other.bulge == 0.0 && !other.is_trimmed() && own.bulge == 0.0;
            if bound > need || *splits == 0 || most <= need && (is_flat || other.size() <= own.size()) {
                return Ok(bound);
            }
            bound
        };
        *splits -= 1;
        let (first, mut least) = (self.first_child(node)?, f64::INFINITY);
        for child in first..first + 4 {
            least = min(least, self.gap_to(subject, child, need, guides, splits)?);
            if least <= need {
                return Ok(bound);
            }
        }
        Ok(least)
    }

    /// A lower bound, and the most that a guide would give if the other patch were split.
    fn gap_between(
        &self,
        own: &Patch,
        (other, kept): (&Patch, &mut KeptHeights),
        need: f64,
        guides: &mut [Guide],
    ) -> Result<[f64; 2]> {
        self.spend(1)?;
        let (mut bound, mut most) = (f64::MIN, f64::MIN);
        let mut by_guides = |is_spline: bool, bound: &mut f64| -> Result<()> {
            for (gauge, heights) in
                guides.iter_mut().filter(|guide| matches!(guide.0.surface, SurfaceRef::Spline(_)) == is_spline)
            {
                if *bound <= need {
                    self.spend_on(Some(gauge.surface))?;
                    let key = gauge.face.map(|face| (face, gauge.to_surface.is_some()));
                    if key.is_none() || kept.0 != key {
                        *kept = (key, gauge.heights(other));
                    }
                    let found =
                        kept.1.as_mut().map_or([f64::MIN; 2], |others| heights.separation(own, others, other, need));
                    (*bound, most) = (max(*bound, found[0]), max(most, found[1]));
                }
            }
            Ok(())
        };
        by_guides(false, &mut bound)?;
        if bound <= need {
            let (flat, [from, to]) = triangle_gap(&own.corners(), &other.corners());
            bound = max(bound, signed(flat) - own.bulge - other.bulge);
            if bound <= need
                && flat > 0.0
                && let Some(dir) = math::unit(&(from - to))
            {
                let along = |patch: &Patch| Heights::of(patch.points.map(|point| dir.dot(&(point - to))));
                bound = max(bound, along(own).separation(own, &mut along(other), other, need)[0]);
            }
        }
        by_guides(true, &mut bound)?;
        Ok([bound, most])
    }

    /// [`Probe::gap_between`] by the cone that passes between two patches as they are seen in a meridian. Where a face
    /// runs into a fillet or a ball end, neither surface does.
    fn gap_in_meridian(&self, axis: Axis, own: &Patch, other: &Patch, need: f64) -> Result<[f64; 2]> {
        let in_meridian = |patch: &Patch| patch.corners().map(|corner| axis.meridian(&corner).push(0.0));
        let (flat, [from, to]) = triangle_gap(&in_meridian(own), &in_meridian(other));
        if flat <= max(need, 0.0) {
            return Ok([f64::MIN; 2]);
        }
        self.spend(2)?;
        let vector = |components: Vec3| axis.vector(&own.points[0], &components.xy());
        let gauge = revolved(axis, &(axis.origin + vector(to)), &vector(from - to));
        let heights = gauge.and_then(|gauge| gauge.heights(own).zip(gauge.heights(other)));
        Ok(heights.map_or([f64::MIN; 2], |(mut heights, mut others)| heights.separation(own, &mut others, other, need)))
    }

    /// The axis of the other solid's triangle, or else of the own one's. Surfaces come before edges.
    fn axis(&self, triangles: [u32; 2]) -> Option<Axis> {
        [false, true].into_iter().find_map(|by_edges| {
            self.other.faces.axis(triangles[1], by_edges).or_else(|| {
                let Axis { origin, dir } = self.own.faces.axis(triangles[0], by_edges)?;
                Some(Axis { origin: self.to_other.apply(&origin), dir: math::unit(&(self.to_other.rotation * dir))? })
            })
        })
    }

    /// The cone about the axis of either triangle that is square to the way between two points. It passes between
    /// circles that are coaxial.
    pub fn revolved_gauge(&self, triangles: [u32; 2], own_point: &Vec3, other_point: &Vec3) -> Option<Gauge<'_>> {
        revolved(self.axis(triangles)?, other_point, &(own_point - other_point))
    }
}

fn revolved(axis: Axis, point: &Vec3, normal: &Vec3) -> Option<Gauge<'static>> {
    let surface = SurfaceRef::Analytic(Analytic::revolved(axis, point, normal)?);
    Some(Gauge { surface, to_surface: None, start: Uv::zeros(), face: None })
}

/// Triangles that meet may need any move to part.
fn signed(distance: f64) -> f64 {
    if distance > 0.0 { distance } else { f64::MIN }
}

fn gauge_of<'a>(solid: &'a TrueSolid, triangle: u32, to_surface: Option<&'a RelativePose>) -> Option<Gauge<'a>> {
    let surface = solid.faces.surface_or_plane(triangle)?;
    Some(match surface {
        SurfaceRef::Spline(_) => Gauge { surface, to_surface, start: solid.faces.middle_uv(triangle), face: None },
        _ => Gauge { surface, to_surface, start: Uv::zeros(), face: Some(solid.faces.reference(triangle).0) },
    })
}
