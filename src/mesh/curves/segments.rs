//! What each pair of triangles adds to the curves.
//!
//! Ties are broken as if B were perturbed by (ε, ε², ε³), after Edelsbrunner and Mücke, "Simulation of Simplicity"
//! (1990). Closed surfaces in general position cross in loops, and these stay loops as ε vanishes. In that limit a pair
//! adds its whole common segment or nothing, and the choice arises only for a segment along an edge: a seam. Where the
//! perturbation has put a coplanar overlap on the wrong side of B, its outline is added too. That removes all
//! dependence on the perturbation's direction, and being a loop itself it opens none.

use super::seams::{self, Seam};
use super::{Curves, NO_TRIANGLE, Segment, gaps, join, source_corner};
use crate::exact::{Sign, is_degenerate, orient2d, orient3d, sign};
use crate::math::ring::{FromF64, dot, normal};
use crate::math::{Plane, Triangle, Vec3};
use crate::mesh::{PosedMesh, TrianglePair};
use crate::primitive::implicit_point::{ImplicitPlane, ImplicitPoint};
use crate::primitive::{OverlapSide, Polygon, overlap_sides, plane_crossing, tri_tri_crossing};
use crate::runtime::error::{Result, fail};
use crate::runtime::memory::{self, TryPush};
use crate::runtime::{parallel, sort};

/// The grain size for rounding, in endpoints for each thread.
const ROUNDING_GRAIN: usize = 1024;

/// The most segments: twice the number of a node has to fit 32 bits.
const MAX_SEGMENTS: usize = 1 << 30;

const COPLANAR: [Sign; 3] = [Sign::Zero; 3];

/// Collects segments, seams and overlaps. Until they become curves, their ends are indices into `endpoints`.
pub struct SegmentCollector<'a> {
    /// A, and B unless that is a plane.
    meshes: &'a [PosedMesh<'a>],
    endpoints: Vec<ImplicitPoint<'a>>,
    segments: Vec<Segment>,
    seams: Vec<Seam<'a>>,
    overlaps: Vec<(TrianglePair, Polygon)>,
}

/// A triangle, and the sides of the other one's plane that its corners are on.
struct Straddle<'a> {
    triangle: &'a Triangle,
    sides: [Sign; 3],
}

/// The side of a triangle's plane to which the perturbation (ε, ε², ε³) points.
fn perturbed_side([p, q, r]: &Triangle) -> Sign {
    (0..3).map(|axis| orient2d(axis, p, q, r)).find(|&side| side != Sign::Zero).unwrap_or(Sign::Zero)
}

impl<'a> SegmentCollector<'a> {
    pub fn new(meshes: &'a [PosedMesh<'a>]) -> Self {
        Self { meshes, endpoints: Vec::new(), segments: Vec::new(), seams: Vec::new(), overlaps: Vec::new() }
    }

    pub fn add_pair(&mut self, pair: TrianglePair, a: &'a Triangle, b: &'a Triangle) -> Result<()> {
        if is_degenerate(a) || is_degenerate(b) {
            return Ok(());
        }
        let straddles = [(a, b), (b, a)]
            .map(|(triangle, [p, q, r])| Straddle { triangle, sides: triangle.map(|at| orient3d(p, q, r, &at)) });
        if straddles[0].sides == COPLANAR {
            let weight = i32::from(perturbed_side(b) == Sign::Positive);
            return overlap_sides(a, b).map_or(Ok(()), |sides| self.add_overlap(pair, &sides, weight));
        }
        let Some([first, last]) = tri_tri_crossing(a, b) else { return Ok(()) };
        self.add_crossing(
            pair,
            [last, first],
            &straddles,
            |of| if of == 0 { -perturbed_side(b) } else { perturbed_side(a) },
        )
    }

    /// Adds a triangle's cut by a plane. The plane is perturbed downwards, so a corner on it counts as above.
    pub fn add_cut(&mut self, index: u32, triangle: &'a Triangle, plane: &'a Plane) -> Result<()> {
        if is_degenerate(triangle) {
            return Ok(());
        }
        let (pair, implicit, [p, q, r]) = ([index, NO_TRIANGLE], ImplicitPlane::Plane(plane), triangle);
        let sides = triangle.map(|corner| implicit.side(&corner));
        if sides == COPLANAR {
            let looks_down = sign!(T => dot(&normal::<T>(p, q, r), &T::vector(plane.normal()))) == Sign::Negative;
            let outline =
                [[p, q], [q, r], [r, p]].map(|edge| OverlapSide { ends: edge.map(ImplicitPoint::Corner), edge });
            return self.add_overlap(pair, &outline, -i32::from(looks_down));
        }
        let Some([rise, fall]) = plane_crossing(triangle, sides, implicit) else { return Ok(()) };
        self.add_crossing(pair, [fall, rise], &[Straddle { triangle, sides }], |_| Sign::Positive)
    }

    /// Adds the segment of a crossing. `tie` gives, for each triangle, the side assigned to its corners that are on the
    /// other's plane.
    fn add_crossing(
        &mut self,
        pair: TrianglePair,
        ends: [ImplicitPoint<'a>; 2],
        straddles: &[Straddle<'a>],
        tie: impl Fn(usize) -> Sign,
    ) -> Result<()> {
        if ends[0].is_made_like(&ends[1]) {
            return Ok(());
        }
        let segment = self.segment(pair, ends)?;
        let (mut edge, mut counts, mut is_boundary) = (None, true, false);
        for (of, Straddle { triangle, sides }) in straddles.iter().enumerate() {
            let is_along = |apex: &usize| sides[(apex + 1) % 3] == Sign::Zero && sides[(apex + 2) % 3] == Sign::Zero;
            if let Some(apex) = (0..3).find(is_along) {
                let mesh = self.meshes[of];
                edge = Some([&triangle[(apex + 1) % 3], &triangle[(apex + 2) % 3]]);
                counts &= sides[apex] != tie(of);
                is_boundary |= mesh.mesh.topology()?.is_boundary_edge(pair[of], source_corner(mesh, apex));
            }
        }
        match edge {
            None => self.segments.try_push(segment),
            Some(edge) => self.seams.try_push(Seam {
                segment,
                edge,
                weight: counts.into(),
                boundary: is_boundary.into(),
                is_coplanar: false,
            }),
        }
    }

    /// Adds a coplanar overlap, whose outline counts `weight` times.
    fn add_overlap(&mut self, pair: TrianglePair, sides: &[OverlapSide<'a>], weight: i32) -> Result<()> {
        for &OverlapSide { ends, edge } in sides.iter().filter(|_| weight != 0) {
            let segment = self.segment(pair, ends)?;
            self.seams.try_push(Seam { segment, edge, weight, boundary: 0, is_coplanar: true })?;
        }
        self.overlaps.try_push((pair, sides.iter().map(|side| side.ends[0].rounded()).collect()))
    }

    fn segment(&mut self, pair: TrianglePair, ends: [ImplicitPoint<'a>; 2]) -> Result<Segment> {
        if self.endpoints.len() == 2 * MAX_SEGMENTS {
            fail!(Limit, "out: the curves have more than the limit of {MAX_SEGMENTS} pieces");
        }
        let first = self.endpoints.len() as u32;
        ends.into_iter().try_for_each(|end| self.endpoints.try_push(end))?;
        Ok(Segment { ends: [first, first + 1], pair })
    }

    /// Gaps of rounding are always closed.
    pub fn into_curves(self, max_gap: f64) -> Result<Curves> {
        let Self { meshes, endpoints, mut segments, mut seams, overlaps } = self;
        let (nodes, points) = number(&endpoints)?;
        for segment in segments.iter_mut().chain(seams.iter_mut().map(|seam| &mut seam.segment)) {
            segment.ends = segment.ends.map(|endpoint| nodes[endpoint as usize]);
        }
        // Closed meshes need every copy of a segment for their loops to close. In others a copy is a stray triangle.
        let are_closed = || meshes.iter().try_fold(true, |all, posed| Ok(all && posed.mesh.topology()?.is_closed()?));
        seams::settle(seams, &points, are_closed, &mut segments)?;
        let key = |segment: &Segment| (segment.ends[0].min(segment.ends[1]), segment.ends[0].max(segment.ends[1]));
        sort::by_key(&mut segments, |segment| (key(segment), segment.pair, segment.ends))?;
        if segments.windows(2).any(|two| key(&two[0]) == key(&two[1])) && !are_closed()? {
            segments.dedup_by_key(|segment| key(segment));
        }
        gaps::close(&mut segments, &points, [gaps::rounding(meshes), max_gap])?;
        Ok(Curves { polylines: join::polylines(&segments, &points)?, overlaps, loops: Vec::new() })
    }
}

/// The node of each endpoint, and the point of each node. Endpoints share a node only if they are exactly equal: nearly
/// always one edge through one triangle, seen from both sides of the edge.
fn number(endpoints: &[ImplicitPoint]) -> Result<(Vec<u32>, Vec<Vec3>)> {
    let threads = parallel::threads_for(endpoints.len(), ROUNDING_GRAIN);
    let mut order = parallel::generate(threads, endpoints.len(), |at| (endpoints[at].rounded(), at))?;
    let compare = |(p, i): &(Vec3, usize), (q, j): &(Vec3, usize)| {
        let roughly = p.x.total_cmp(&q.x).then(p.y.total_cmp(&q.y)).then(p.z.total_cmp(&q.z));
        roughly.then_with(|| endpoints[*i].compare(&endpoints[*j]).cmp(&Sign::Zero))
    };
    sort::by(&mut order, compare)?;
    let (mut nodes, mut points) = (memory::filled(endpoints.len(), 0)?, Vec::new());
    for same in order.chunk_by(|a, b| compare(a, b).is_eq()) {
        same.iter().for_each(|&(_, endpoint)| nodes[endpoint] = points.len() as u32);
        points.try_push(same[0].0)?;
    }
    Ok((nodes, points))
}
