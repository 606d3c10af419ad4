//! Cuts a triangle into convex polygons along the segments in which other triangles meet it.

use crate::math::{self, Aabb, Triangle, Vec3, max, min};
use crate::primitive::clip_polygon::{ClipPolygon, HalfSpace};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

/// A polygon with more segments is halved first, which keeps the work near `n log n`.
const FEW_SEGMENTS: usize = 8;

/// Where a triangle of some shell meets the one that is being cut.
#[derive(Clone, Copy)]
pub struct Segment {
    pub ends: [Vec3; 2],
    pub shell: u32,
}

impl Segment {
    /// The part that is beyond a plane.
    fn beyond(mut self, plane: &HalfSpace) -> Option<Self> {
        let [p, q] = self.ends;
        let (a, b) = (plane.excess(&p), plane.excess(&q));
        if min(a, b) < 0.0 && max(a, b) > 0.0 {
            self.ends[usize::from(b < 0.0)] = p + (q - p) * (a / (a - b));
        }
        (max(a, b) > 0.0).then_some(self)
    }
}

/// A polygon, and the segments that may cross it.
pub struct Region {
    pub polygon: ClipPolygon,
    pub segments: Vec<Segment>,
}

pub struct Subdivision {
    normal: Vec3,
    /// No polygon is cut that would lose less than twice this.
    slack: f64,
    /// How far each polygon reaches over the cuts that made it. At most the slack.
    overlap: f64,
    pending: Vec<Region>,
}

impl Subdivision {
    pub fn new(
        triangle: &Triangle,
        normal: Vec3,
        mut segments: Vec<Segment>,
        slack: f64,
        overlap: f64,
    ) -> Result<Self> {
        for corner in 0..if segments.is_empty() { 0 } else { 3 } {
            let inwards =
                normal.cross(&math::unit(&(triangle[(corner + 1) % 3] - triangle[corner])).unwrap_or_default());
            segments = beyond(&segments, &HalfSpace { origin: triangle[corner], normal: inwards, offset: 0.0 })?;
        }
        let pending = memory::collect([Region { polygon: ClipPolygon::new(triangle), segments }])?;
        Ok(Self { normal, slack, overlap, pending })
    }

    /// The next region, which the caller drops or passes to [`Subdivision::split`].
    pub fn pop(&mut self) -> Option<Region> {
        self.pending.pop()
    }

    /// Cuts a region in two. If no segment crosses its polygon, returns that instead.
    pub fn split(&mut self, mut region: Region) -> Result<Option<ClipPolygon>> {
        if region.polygon.is_full() && !region.segments.is_empty() {
            let [first, second] = region.polygon.halves();
            let mut copy = Region { polygon: first, segments: memory::collect(region.segments.iter().copied())? };
            self.pending.try_push(Region { polygon: second, segments: std::mem::take(&mut region.segments) })?;
            std::mem::swap(&mut region, &mut copy);
        }
        if region.segments.len() > FEW_SEGMENTS
            && let Some(line) = self.middle_line(&region.segments)
            && self.try_cut(&region, &line, region.segments.len() * 7 / 8)?
        {
            return Ok(None);
        }
        while !region.segments.is_empty() {
            let [p, q] = region.segments.swap_remove(region.segments.len() / 2).ends;
            let line =
                math::unit(&self.normal.cross(&(q - p))).map(|normal| HalfSpace { origin: p, normal, offset: 0.0 });
            if let Some(line) = line.filter(|_| math::max_abs(&(q - p)) > self.slack)
                && self.try_cut(&region, &line, usize::MAX)?
            {
                return Ok(None);
            }
        }
        Ok(Some(region.polygon))
    }

    fn middle_line(&self, segments: &[Segment]) -> Option<HalfSpace> {
        let middles = segments.iter().map(|segment| Aabb::of_point(&((segment.ends[0] + segment.ends[1]) / 2.0)));
        let bounds = middles.fold(Aabb::EMPTY, |all, middle| all.union(&middle));
        let axis = (bounds.max - bounds.min).imax();
        let normal = math::unit(&(Vec3::ith(axis, 1.0) - self.normal * self.normal[axis]))?;
        Some(HalfSpace { origin: bounds.centre(), normal, offset: 0.0 })
    }

    /// Cuts if both sides are thick enough, and neither is left with more than `most` segments.
    fn try_cut(&mut self, region: &Region, line: &HalfSpace, most: usize) -> Result<bool> {
        let sides = [*line, HalfSpace { normal: -line.normal, ..*line }];
        if !sides
            .iter()
            .all(|side| region.polygon.corners().iter().any(|corner| side.excess(corner) > 2.0 * self.slack))
        {
            return Ok(false);
        }
        let segments = [beyond(&region.segments, &sides[0])?, beyond(&region.segments, &sides[1])?];
        if segments.iter().any(|segments| segments.len() > most) {
            return Ok(false);
        }
        for (side, segments) in sides.into_iter().zip(segments) {
            let mut polygon = region.polygon.clone();
            polygon.cut(&HalfSpace { normal: -side.normal, offset: self.overlap, ..side });
            self.pending.try_push(Region { polygon, segments })?;
        }
        Ok(true)
    }
}

fn beyond(segments: &[Segment], plane: &HalfSpace) -> Result<Vec<Segment>> {
    memory::collect(segments.iter().filter_map(|segment| segment.beyond(plane)))
}
