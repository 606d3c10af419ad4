//! What each pair of triangles adds to the curves.
//!
//! Ties are broken as if B were moved by (ε, ε², ε³), after Edelsbrunner and Mücke, "Simulation of Simplicity" (1990).
//! Closed surfaces in general position cross in loops, and these stay loops as ε vanishes. In that limit a pair adds
//! its whole common segment or nothing, and the choice arises only for a segment along an edge: a seam. Where the step
//! has put a flush overlap on the wrong side of B, its outline is added too. That leaves no trace of the step's
//! direction, and being a loop itself it opens none.

use super::seams::{self, Seam};
use super::{Curves, PLANE, Segment, join, source_corner};
use crate::exact::{Sign, is_degenerate, orient2d, orient3d, sign};
use crate::math::ring::{FromF64, dot, normal};
use crate::math::{Plane, Triangle, Vec3};
use crate::mesh::{PosedMesh, TrianglePair};
use crate::primitive::implicit_point::{ImplicitPlane, ImplicitPoint};
use crate::primitive::{OverlapSide, Polygon, overlap_sides, plane_crossing, tri_tri_crossing};
use crate::runtime::error::{Result, fail};
use crate::runtime::memory::{self, TryPush};
use crate::runtime::{parallel, sort};

/// Spots for each thread that rounds them.
const ROUNDING_GRAIN: usize = 1024;

/// Twice the number of a node has to fit 32 bits.
const MAX_PIECES: usize = 1 << 30;

const FLUSH: [Sign; 3] = [Sign::Zero; 3];

/// Until they are turned into curves, the ends of segments and seams are places in `spots`.
pub struct SegmentCollector<'a> {
    /// A, and B unless that is a plane.
    meshes: &'a [PosedMesh<'a>],
    spots: Vec<ImplicitPoint<'a>>,
    segments: Vec<Segment>,
    seams: Vec<Seam<'a>>,
    overlaps: Vec<(TrianglePair, Polygon)>,
}

/// A triangle, and the sides of the other one's plane that its corners are on.
struct Straddle<'a> {
    triangle: &'a Triangle,
    sides: [Sign; 3],
}

/// The side of a triangle's plane that the step (ε, ε², ε³) leads to.
fn step_side([p, q, r]: &Triangle) -> Sign {
    (0..3).map(|axis| orient2d(axis, p, q, r)).find(|&side| side != Sign::Zero).unwrap_or(Sign::Zero)
}

impl<'a> SegmentCollector<'a> {
    pub fn new(meshes: &'a [PosedMesh<'a>]) -> Self {
        Self { meshes, spots: Vec::new(), segments: Vec::new(), seams: Vec::new(), overlaps: Vec::new() }
    }

    pub fn add_pair(&mut self, pair: TrianglePair, a: &'a Triangle, b: &'a Triangle) -> Result<()> {
        if is_degenerate(a) || is_degenerate(b) {
            return Ok(());
        }
        let straddles = [(a, b), (b, a)]
            .map(|(triangle, [p, q, r])| Straddle { triangle, sides: triangle.map(|at| orient3d(p, q, r, &at)) });
        if straddles[0].sides == FLUSH {
            let weight = i32::from(step_side(b) == Sign::Positive);
            return overlap_sides(a, b).map_or(Ok(()), |sides| self.add_overlap(pair, &sides, weight));
        }
        let Some([first, last]) = tri_tri_crossing(a, b) else { return Ok(()) };
        self.add_crossing(pair, [last, first], &straddles, |of| if of == 0 { -step_side(b) } else { step_side(a) })
    }

    /// The plane steps down, so a corner on it counts as above.
    pub fn add_cut(&mut self, index: u32, triangle: &'a Triangle, plane: &'a Plane) -> Result<()> {
        if is_degenerate(triangle) {
            return Ok(());
        }
        let (pair, level, [p, q, r]) = ([index, PLANE], ImplicitPlane::Plane(plane), triangle);
        let sides = triangle.map(|corner| level.side(&corner));
        if sides == FLUSH {
            let looks_down = sign!(T => dot(&normal::<T>(p, q, r), &T::vector(plane.normal()))) == Sign::Negative;
            let outline =
                [[p, q], [q, r], [r, p]].map(|edge| OverlapSide { ends: edge.map(ImplicitPoint::Corner), edge });
            return self.add_overlap(pair, &outline, -i32::from(looks_down));
        }
        let Some([rise, fall]) = plane_crossing(triangle, sides, level) else { return Ok(()) };
        self.add_crossing(pair, [fall, rise], &[Straddle { triangle, sides }], |_| Sign::Positive)
    }

    /// `tie` gives, for each triangle, the side that its corners on the other's plane count as.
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
                is_flush: false,
            }),
        }
    }

    /// Its outline counts `weight` times.
    fn add_overlap(&mut self, pair: TrianglePair, sides: &[OverlapSide<'a>], weight: i32) -> Result<()> {
        for &OverlapSide { ends, edge } in sides.iter().filter(|_| weight != 0) {
            let segment = self.segment(pair, ends)?;
            self.seams.try_push(Seam { segment, edge, weight, boundary: 0, is_flush: true })?;
        }
        self.overlaps.try_push((pair, sides.iter().map(|side| side.ends[0].rounded()).collect()))
    }

    fn segment(&mut self, pair: TrianglePair, ends: [ImplicitPoint<'a>; 2]) -> Result<Segment> {
        if self.spots.len() == 2 * MAX_PIECES {
            fail!(Limit, "out: the curves have more than the limit of {MAX_PIECES} pieces");
        }
        let first = self.spots.len() as u32;
        ends.into_iter().try_for_each(|end| self.spots.try_push(end))?;
        Ok(Segment { ends: [first, first + 1], pair })
    }

    pub fn into_curves(self) -> Result<Curves> {
        let Self { meshes, spots, mut segments, mut seams, overlaps } = self;
        let (nodes, points) = number(&spots)?;
        for segment in segments.iter_mut().chain(seams.iter_mut().map(|seam| &mut seam.segment)) {
            segment.ends = segment.ends.map(|spot| nodes[spot as usize]);
        }
        // Closed meshes need every copy of a segment for their loops to close. In others a copy is a stray triangle.
        let are_closed = || meshes.iter().try_fold(true, |all, posed| Ok(all && posed.mesh.topology()?.is_closed()));
        seams::settle(seams, &points, are_closed, &mut segments)?;
        let key = |segment: &Segment| (segment.ends[0].min(segment.ends[1]), segment.ends[0].max(segment.ends[1]));
        sort::by_key(&mut segments, |segment| (key(segment), segment.pair, segment.ends))?;
        if segments.windows(2).any(|two| key(&two[0]) == key(&two[1])) && !are_closed()? {
            segments.dedup_by_key(|segment| key(segment));
        }
        Ok(Curves { polylines: join::polylines(&segments, &points)?, overlaps })
    }
}

/// The node of each spot, and the point of each node. Spots share a node only if they are exactly the same point:
/// nearly always one edge through one triangle, seen from both sides of the edge.
fn number(spots: &[ImplicitPoint]) -> Result<(Vec<u32>, Vec<Vec3>)> {
    let threads = parallel::threads_for(spots.len(), ROUNDING_GRAIN);
    let mut order = parallel::generate(threads, spots.len(), |at| (spots[at].rounded(), at))?;
    let compare = |(p, i): &(Vec3, usize), (q, j): &(Vec3, usize)| {
        let roughly = p.x.total_cmp(&q.x).then(p.y.total_cmp(&q.y)).then(p.z.total_cmp(&q.z));
        roughly.then_with(|| spots[*i].compare(&spots[*j]).cmp(&Sign::Zero))
    };
    sort::by(&mut order, compare)?;
    let (mut nodes, mut points) = (memory::filled(spots.len(), 0)?, Vec::new());
    for same in order.chunk_by(|a, b| compare(a, b).is_eq()) {
        same.iter().for_each(|&(_, spot)| nodes[spot] = points.len() as u32);
        points.try_push(same[0].0)?;
    }
    Ok((nodes, points))
}
