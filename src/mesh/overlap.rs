//! The triangles of two posed meshes that meet.

use super::couple::{Couple, PosedLeaf, Visitor};
use super::leaf::{self, Corners};
use super::listing::{self, MOST_AT_ONCE};
use super::{Posed, Repeats};
use crate::bvh::Slot;
use crate::bvh::pair::Goal;
use crate::error::Result;
use crate::exact::{DET3_ERROR, UNDERFLOW};
use crate::math::Triangle;
use crate::math::ring::sub;
use crate::math::wide::{self, Wide3, quick_cross, quick_dot};
use crate::memory::{self, TryPush};
use crate::primitive::tri_tri;
use crate::pulse::Pulse;
use crate::simd::*;
use crate::sort;
use std::ops::ControlFlow::{self, Break, Continue};

/// The index of a triangle of A and of one of B.
pub type TrianglePair = [u32; 2];

pub fn intersect(a: Posed, b: Posed) -> bool {
    Couple::new(a, b, &Pulse::default()).is_some_and(|couple| {
        let mut overlaps = Overlaps { take: &mut |_, _| Break(()), below: ABOVE_ALL, filter: None, repeats: None };
        couple.walk::<_, { Goal::AnyOverlap as u8 }>(Slot::ROOT, &mut overlaps).is_break()
    })
}

/// The least pair of indices whose triangles meet, and those triangles, posed.
pub(super) fn first_pair(couple: &Couple) -> Option<(TrianglePair, [Triangle; 2])> {
    let mut first = None;
    search(couple, Slot::ROOT, None, &mut |pair, [a, b]| {
        first = Some((pair, [*a, *b]));
        Continue(pair)
    });
    first
}

/// Shows `visit` every pair of triangles that meet, and those triangles, posed. The order depends on the trees,
/// and so does which pairs come twice.
pub fn visit_pairs(
    a: Posed,
    b: Posed,
    mut visit: impl FnMut(TrianglePair, [&Triangle; 2]) -> Result<()>,
) -> Result<()> {
    let mut outcome = Ok(());
    if let Some(couple) = Couple::new(a, b, &Pulse::default()) {
        search(&couple, Slot::ROOT, None, &mut |pair, triangles| {
            outcome = visit(pair, triangles);
            if outcome.is_ok() { Continue(ABOVE_ALL) } else { Break(()) }
        });
    }
    outcome
}

/// Hands `visit` every pair of triangles that meet, sorted, in batches. Returns whether there was any.
pub fn triangle_pairs(a: Posed, b: Posed, visit: impl FnMut(&[TrianglePair]) -> ControlFlow<()>) -> Result<bool> {
    let pulse = Pulse::default();
    let (Some(couple), Some(tree)) = (Couple::new(a, b, &pulse), &a.mesh.tree) else { return Ok(false) };
    let all = gather(&couple, Slot::ROOT, None, MOST_AT_ONCE)?;
    let of_one = |index, slot| gather(&couple, slot, Some(&|[a, _]| a == index), usize::MAX);
    listing::list(tree, all, |index, slot| of_one(index, slot).map(Option::unwrap_or_default), visit)
}

/// Every pair of triangles that meet and of which neither is a repeat, sorted.
pub fn original_pairs(a: Posed, b: Posed, pulse: &Pulse) -> Result<Vec<TrianglePair>> {
    let Some(couple) = Couple::new(a, b, pulse) else { return Ok(Vec::new()) };
    let repeats = [&a.mesh.topology()?.repeats, &b.mesh.topology()?.repeats];
    let are_originals = |pair: TrianglePair| (0..2).all(|side| repeats[side].original(pair[side]) == pair[side]);
    let filter = repeats.iter().any(|repeats| !repeats.is_empty()).then_some::<Filter>(&are_originals);
    let pairs = gather(&couple, Slot::ROOT, filter, usize::MAX)?;
    pulse.check().map(|()| pairs.unwrap_or_default())
}

/// For each triangle of A, whether it meets B.
pub fn meeting_triangles(a: Posed, b: Posed, pulse: &Pulse) -> Result<Vec<bool>> {
    let mut meets = memory::filled(a.mesh.triangle_count, false)?;
    if let Some(couple) = Couple::new(a, b, pulse) {
        search(&couple, Slot::ROOT, None, &mut |[index, _], _| {
            meets[index as usize] = true;
            Continue(ABOVE_ALL)
        });
    }
    pulse.check().map(|()| meets)
}

/// The pairs, sorted. `None` once there have been more than `most`.
fn gather(couple: &Couple, start: Slot, filter: Option<Filter>, most: usize) -> Result<Option<Vec<TrianglePair>>> {
    let (mut pairs, mut outcome) = (Vec::new(), Ok(()));
    search(couple, start, filter, &mut |pair, _| {
        outcome = pairs.try_push(pair);
        if outcome.is_err() || pairs.len() > most { Break(()) } else { Continue(ABOVE_ALL) }
    });
    outcome?;
    if pairs.len() > most {
        return Ok(None);
    }
    sort::pairs(&mut pairs)?;
    pairs.dedup();
    Ok(Some(pairs))
}

const ABOVE_ALL: TrianglePair = [u32::MAX; 2];

/// Receives an intersecting pair with its posed triangles. Returns a bound: only lower pairs are wanted from now on.
type Take<'a> = &'a mut dyn FnMut(TrianglePair, [&Triangle; 2]) -> ControlFlow<(), TrianglePair>;

/// Whether a pair is worth testing. If it is not, no pair of later duplicates of its triangles is.
type Filter<'a> = &'a dyn Fn(TrianglePair) -> bool;

fn search<'a>(couple: &Couple<'a>, start: Slot, filter: Option<Filter<'a>>, take: Take<'a>) {
    let mut overlaps = Overlaps { take, below: ABOVE_ALL, filter, repeats: None };
    let _ = couple.walk::<_, { Goal::AllOverlaps as u8 }>(start, &mut overlaps);
}

/// Tests the triangles of each pair of leaves, and passes on those that intersect.
struct Overlaps<'a> {
    take: Take<'a>,
    below: TrianglePair,
    filter: Option<Filter<'a>>,
    repeats: Option<[&'a Repeats; 2]>,
}

impl Overlaps<'_> {
    #[inline(always)]
    fn wants(&self, pair: TrianglePair) -> bool {
        pair < self.below && self.filter.is_none_or(|filter| filter(pair))
    }

    /// Passes on an intersecting pair, and the pairs of the duplicates of its triangles.
    #[inline(never)]
    fn take_with_repeats(&mut self, of: [&Repeats; 2], [i, j]: TrianglePair, both: [&Triangle; 2]) -> ControlFlow<()> {
        for a in of[0].all_like(i) {
            for b in of[1].all_like(j) {
                if self.wants([a, b]) {
                    self.below = (self.take)([a, b], both)?;
                } else if b == j {
                    return Continue(());
                } else {
                    break;
                }
            }
        }
        Continue(())
    }
}

impl<'a, 'm: 'a> Visitor<'m> for Overlaps<'a> {
    fn wants_from(&self, pair: TrianglePair) -> bool {
        pair < self.below
    }

    fn mind_repeats(&mut self, repeats: [&'m Repeats; 2]) {
        self.repeats = Some(repeats);
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, (leaf_a, a): PosedLeaf<S>, (leaf_b, b): PosedLeaf<S>) -> ControlFlow<()> {
        for bit in lanes(candidates(simd, &a, &b, leaf::tested(leaf::lane_pairs(leaf_a, leaf_b)))) {
            let (i, j) = (bit / 4 % 4, bit % 4);
            let pair = [leaf_a.indices[i], leaf_b.indices[j]];
            let (a, b) = (leaf::triangle(&a, i), leaf::triangle(&b, j));
            if self.wants(pair) && tri_tri::kernel(simd, &a, &b) {
                match self.repeats {
                    None => self.below = (self.take)(pair, [&a, &b])?,
                    Some(repeats) => self.take_with_repeats(repeats, pair, [&a, &b])?,
                }
            }
        }
        Continue(())
    }
}

/// Trying the edges of two leaves costs about as much as testing this many pairs.
const FEW_PAIRS: u32 = 3;

/// Of the pairs of lanes in `pairs`, those that no plane or edge of theirs, nor their boxes, keep apart.
#[inline(always)]
fn candidates<S: Simd>(simd: S, a: &Corners<S>, b: &Corners<S>, mut pairs: u32) -> u32 {
    let origin = wide::splat(simd, &wide::lane(&a[0], 0));
    let (near_a, near_b) = (each3!(i => sub(&a[i], &origin)), each3!(i => sub(&b[i], &origin)));
    let mut far = f64x4::splat(simd, 0.0);
    for i in 0..3 {
        far = far.max(wide::largest(&near_a[i]).max(wide::largest(&near_b[i])));
    }
    let far = far.reduce_max();
    pairs &= !leaf::transposed(clear_of_planes(simd, a, &near_a[0], &near_b, far));
    if pairs != 0 {
        pairs &= !clear_of_planes(simd, b, &near_b[0], &near_a, far);
    }
    if pairs != 0 {
        pairs &= leaf::boxes_meet(a, b);
    }
    // So many are left only by faces that are flush.
    if pairs.count_ones() > FEW_PAIRS {
        pairs &=
            !(leaf::transposed(beyond_edges(simd, &near_a, &near_b, far)) | beyond_edges(simd, &near_b, &near_a, far));
    }
    pairs
}

/// Bit `4 i + j` is set if triangle `i` of `others` is certainly on one side of the plane of triangle `j`.
///
/// `anchors`, the planes' first corners, and `others` are measured from one point, and are at most `far` from it.
#[inline(always)]
fn clear_of_planes<S: Simd>(simd: S, planes: &Corners<S>, anchors: &Wide3<S>, others: &Corners<S>, far: f64) -> u32 {
    let (edge1, edge2) = (sub(&planes[1], &planes[0]), sub(&planes[2], &planes[0]));
    let normals = quick_cross(&edge1, &edge2);
    // A height is the difference of two determinants. Doubling their bounds again covers the sums below.
    let error = (wide::largest(&edge1) * wide::largest(&edge2)).mul_add(4.0 * DET3_ERROR * far, UNDERFLOW);
    let level = quick_dot(&normals, anchors);
    let (above, below) = (level + error, level - error);
    let mut clear = 0;
    for i in 0..4 {
        let [p, q, r] = each3!(corner => quick_dot(&normals, &wide::splat(simd, &wide::lane(&others[corner], i))));
        clear |= (p.min(q).min(r).simd_gt(above) | p.max(q).max(r).simd_lt(below)).to_bitmask() << (4 * i);
    }
    clear as u32
}

/// Bit `4 i + j` is set if triangle `i` of `others` is certainly beyond an edge of triangle `j`, as seen along that
/// one's normal. Both are measured from one point, and are at most `far` from it.
#[inline(always)]
fn beyond_edges<S: Simd>(simd: S, own: &Corners<S>, others: &Corners<S>, far: f64) -> u32 {
    let edges = each3!(i => sub(&own[(i + 1) % 3], &own[i]));
    let (normals, mut beyond) = (quick_cross(&edges[0], &edges[1]), 0);
    for edge in &edges {
        // Any direction will do, so its own rounding does not count.
        let outward = quick_cross(edge, &normals);
        let [p, q, r] = each3!(corner => quick_dot(&outward, &own[corner]));
        // A height has three terms of four roundings each. Two heights make `24 u`, and this sum `3 u` more.
        let top = p.max(q).max(r) + wide::largest(&outward).mul_add(DET3_ERROR * far, UNDERFLOW);
        for i in 0..4 {
            let [p, q, r] = each3!(corner => quick_dot(&outward, &wide::splat(simd, &wide::lane(&others[corner], i))));
            beyond |= p.min(q).min(r).simd_gt(top).to_bitmask() << (4 * i);
        }
    }
    beyond as u32
}
