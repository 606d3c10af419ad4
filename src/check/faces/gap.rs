//! Lower bounds on the distance between a patch of one solid and the pieces of one triangle of the other.

use super::gauge::{Gauge, Heights};
use super::probe::{Guide, Probe, Subject, signed};
use super::quadtree::{KeptHeights, Node};
use crate::brep::{Analytic, Axis, Patch, Piece, Surface, SurfaceRef, Uv};
use crate::math::{self, Aabb, Vec3, max, min};
use crate::mesh::triangle_gap;
use crate::runtime::error::Result;

/// For one patch, a piece of the other solid is quartered at most so often, and a few times more for each halving
/// that brings it to the patch's size. Beyond that, it is cheaper to split the patch.
const MAX_SPLITS: usize = 12;

impl Probe<'_> {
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
        let is_surface_first = !is_spline || subject.has_heights(self.other.faces.reference(triangle).0);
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
            let root = self.patches.borrow_mut().root(piece, |piece| self.patch_of_other(piece))?;
            by_pieces = min(by_pieces, self.gap_to(subject, root, need, guides, splits)?);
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

    fn patch_of_other(&self, piece: &Piece) -> Result<Option<Patch>> {
        self.spend_on(self.other.faces.surface(piece.triangle).map(Surface::borrow))?;
        Ok(self.other.faces.patch(piece))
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
        let first = self.patches.borrow_mut().first_child(node, |piece| self.patch_of_other(piece))?;
        let mut least = f64::INFINITY;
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
