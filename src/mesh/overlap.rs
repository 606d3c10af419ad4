//! The triangles of two posed meshes that meet.

use super::leaf::{self, Corners, Leaf};
use super::pair_traversal::{MeshPair, PosedLeaf, Visitor};
use super::sorted_pairs::{self, MOST_AT_ONCE};
use super::{DuplicateTriangles, PosedMesh};
use crate::bvh::Slot;
use crate::bvh::pair::TraversalMode;
use crate::exact::{DET3_ERROR, UNDERFLOW};
use crate::math::Triangle;
use crate::math::ring::sub;
use crate::math::wide::{self, Wide3, fused_cross, fused_dot};
use crate::primitive::tri_tri;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::simd::*;
use crate::runtime::sort;
use std::cell::Cell;
use std::ops::ControlFlow::{self, Break, Continue};

/// The index of a triangle of A and of one of B.
pub type TrianglePair = [u32; 2];

pub fn intersect(a: PosedMesh, b: PosedMesh) -> bool {
    MeshPair::new(a, b, &Context::default()).is_some_and(|meshes| {
        let take = &mut |_, _: [&Triangle; 2]| Break(());
        let mut overlaps = Overlaps::new(take);
        meshes.walk::<_, { TraversalMode::AnyOverlap as u8 }>(Slot::ROOT, &mut overlaps).is_break()
    })
}

/// The least pair of indices whose triangles meet, and those triangles, posed.
pub(super) fn first_pair(meshes: &MeshPair) -> Option<(TrianglePair, [Triangle; 2])> {
    let mut first = None;
    Overlaps::new(&mut |pair, [a, b]| {
        first = Some((pair, [*a, *b]));
        Continue(pair)
    })
    .search(meshes, Slot::ROOT);
    first
}

/// Shows `visit` every pair of triangles that meet, and those triangles, posed. The order depends on the trees,
/// and so does which pairs come twice.
pub fn visit_pairs(
    a: PosedMesh,
    b: PosedMesh,
    mut visit: impl FnMut(TrianglePair, [&Triangle; 2]) -> Result<()>,
) -> Result<()> {
    let mut outcome = Ok(());
    if let Some(meshes) = MeshPair::new(a, b, &Context::default()) {
        Overlaps::new(&mut |pair, triangles| {
            outcome = visit(pair, triangles);
            if outcome.is_ok() { Continue(ABOVE_ALL) } else { Break(()) }
        })
        .search(&meshes, Slot::ROOT);
    }
    outcome
}

/// Hands `visit` every pair of triangles that meet, sorted, in batches. Returns whether there was any.
pub fn triangle_pairs(
    a: PosedMesh,
    b: PosedMesh,
    visit: impl FnMut(&[TrianglePair]) -> ControlFlow<()>,
) -> Result<bool> {
    let context = Context::default();
    let (Some(meshes), Some(tree)) = (MeshPair::new(a, b, &context), &a.mesh.tree) else { return Ok(false) };
    let all = gather(&meshes, Slot::ROOT, None, MOST_AT_ONCE)?;
    let of_one = |index, slot| gather(&meshes, slot, Some(&|[a, _]| a == index), usize::MAX);
    sorted_pairs::list(tree, all, |index, slot| of_one(index, slot).map(Option::unwrap_or_default), visit)
}

/// The pairs of triangles that meet and pass `filter`, sorted.
pub fn pairs_where(a: PosedMesh, b: PosedMesh, filter: PairPredicate, context: &Context) -> Result<Vec<TrianglePair>> {
    few_pairs_where(a, b, filter, usize::MAX, context).map(Option::unwrap_or_default)
}

/// [`pairs_where`], or `None` if there are more than `most`. That does not depend on the trees.
pub fn few_pairs_where(
    a: PosedMesh,
    b: PosedMesh,
    filter: PairPredicate,
    most: usize,
    context: &Context,
) -> Result<Option<Vec<TrianglePair>>> {
    let Some(meshes) = MeshPair::new(a, b, context) else { return Ok(Some(Vec::new())) };
    // No pair comes more than twice.
    let pairs = match gather_in_parts(a, b, filter, context)? {
        None => gather(&meshes, Slot::ROOT, Some(filter), most.saturating_mul(2))?,
        all => all,
    };
    context.check().map(|()| pairs.filter(|pairs| pairs.len() <= most))
}

/// Smaller meshes are not split for threads.
const LARGE: usize = 1 << 14;

/// The pairs of leaves that are worth a thread.
const VISIT_GRAIN: usize = 512;

/// The sorted pairs of two large meshes, subtree by subtree and on threads. `None` for small meshes, and if one subtree
/// is so much work that the OBB trees may be needed.
fn gather_in_parts(
    a: PosedMesh,
    b: PosedMesh,
    filter: PairPredicate,
    context: &Context,
) -> Result<Option<Vec<TrianglePair>>> {
    let Some(tree) = a.mesh.tree.as_ref().filter(|_| a.mesh.triangle_count.min(b.mesh.triangle_count) >= LARGE) else {
        return Ok(None);
    };
    let (starts, budget) = (tree.subtrees(), (a.mesh.triangle_count + b.mesh.triangle_count) / 8);
    let of_part = |start: Slot, context: &Context| {
        let (mut pairs, mut outcome) = (Vec::new(), Ok(()));
        let take = &mut |pair, _: [&Triangle; 2]| {
            outcome = pairs.try_push(pair);
            if outcome.is_ok() { Continue(ABOVE_ALL) } else { Break(()) }
        };
        let mut overlaps = Overlaps { filter: Some(filter), visits_left: budget, ..Overlaps::new(take) };
        MeshPair::new(a, b, context).inspect(|meshes| overlaps.search(meshes, start));
        let visits = budget - overlaps.visits_left;
        outcome.and(context.check()).map(|()| (visits, pairs))
    };
    // Threads start only once there has been enough work.
    let (mut parts, mut visits) = (Vec::new(), 0);
    while parts.len() < starts.len() && visits < VISIT_GRAIN {
        parts.try_push(of_part(starts[parts.len()], context)?)?;
        visits += parts[parts.len() - 1].0;
    }
    let (rest, threads) = (&starts[parts.len()..], context.threads_for(starts.len() - parts.len(), 1));
    let later = context.map(threads, rest.len(), |at, context| of_part(rest[at], context))?;
    if parts.iter().chain(&later).any(|part| part.0 == budget) {
        return Ok(None);
    }
    let mut pairs = memory::collect(parts.into_iter().chain(later).flat_map(|part| part.1))?;
    sort::pairs(&mut pairs).map(|()| Some(pairs))
}

/// For each triangle of A, whether it meets B.
pub fn meeting_triangles(a: PosedMesh, b: PosedMesh, context: &Context) -> Result<Vec<bool>> {
    let mut meets = memory::filled(a.mesh.triangle_count, false)?;
    if let Some(meshes) = MeshPair::new(a, b, context) {
        let settled = Cell::from_mut(&mut meets[..]).as_slice_of_cells();
        let take = &mut |[index, _]: TrianglePair, _: [&Triangle; 2]| {
            settled[index as usize].set(true);
            Continue(ABOVE_ALL)
        };
        Overlaps { settled, ..Overlaps::new(take) }.search(&meshes, Slot::ROOT);
    }
    context.check().map(|()| meets)
}

/// The pairs, sorted. `None` once there have been more than `most`.
fn gather(
    meshes: &MeshPair,
    start: Slot,
    filter: Option<PairPredicate>,
    most: usize,
) -> Result<Option<Vec<TrianglePair>>> {
    let (mut pairs, mut outcome) = (Vec::new(), Ok(()));
    let take = &mut |pair, _: [&Triangle; 2]| {
        outcome = pairs.try_push(pair);
        if outcome.is_err() || pairs.len() > most { Break(()) } else { Continue(ABOVE_ALL) }
    };
    Overlaps { filter, ..Overlaps::new(take) }.search(meshes, start);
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
type PairPredicate<'a> = &'a (dyn Fn(TrianglePair) -> bool + Sync);

/// Tests the triangles of each pair of leaves, and passes on those that intersect.
struct Overlaps<'a> {
    take: Take<'a>,
    below: TrianglePair,
    filter: Option<PairPredicate<'a>>,
    duplicates: Option<[&'a DuplicateTriangles; 2]>,
    /// It stops after so many pairs of leaves.
    visits_left: usize,
    /// By triangle of A: whether no more of its pairs are wanted. It may be empty.
    settled: &'a [Cell<bool>],
    /// The pairs of lanes that may be wanted, for the leaf of A in hand.
    open_rows: u32,
}

impl<'a> Overlaps<'a> {
    fn new(take: Take<'a>) -> Self {
        Self {
            take,
            below: ABOVE_ALL,
            filter: None,
            duplicates: None,
            visits_left: usize::MAX,
            settled: &[],
            open_rows: 0,
        }
    }

    /// Takes the pairs under a box of the first tree, until `take` has had enough.
    fn search<'m: 'a>(&mut self, meshes: &MeshPair<'m>, start: Slot) {
        _ = meshes.walk::<_, { TraversalMode::AllOverlaps as u8 }>(start, self);
    }

    #[inline(always)]
    fn wants(&self, pair: TrianglePair) -> bool {
        pair < self.below && self.filter.is_none_or(|filter| filter(pair))
    }

    /// Passes on an intersecting pair, and the pairs of the duplicates of its triangles.
    #[inline(never)]
    fn take_with_duplicates(
        &mut self,
        of: [&DuplicateTriangles; 2],
        [i, j]: TrianglePair,
        both: [&Triangle; 2],
    ) -> ControlFlow<()> {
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

    #[inline(always)]
    fn wants_leaf(&mut self, a: &Leaf) -> bool {
        // A triangle that is settled may stand for duplicates that are not.
        let settled = if self.duplicates.is_none() { self.settled } else { &[] };
        self.open_rows = 0xFFFF;
        if self.below != ABOVE_ALL || !settled.is_empty() {
            for (lane, &index) in a.indices.iter().enumerate() {
                let is_over = (index > self.below[0]) | settled.get(index as usize).is_some_and(Cell::get);
                self.open_rows ^= (u32::from(is_over) * 0xF) << (4 * lane);
            }
        }
        self.open_rows != 0
    }

    fn set_duplicates(&mut self, duplicates: [&'m DuplicateTriangles; 2]) {
        self.duplicates = Some(duplicates);
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, (leaf_a, a): PosedLeaf<S>, (leaf_b, b): PosedLeaf<S>) -> ControlFlow<()> {
        self.visits_left -= 1;
        if self.visits_left == 0 {
            return Break(());
        }
        let pairs = leaf::lane_pairs(leaf_a, leaf_b) & self.open_rows;
        for bit in lanes(candidates(simd, &a, &b, leaf::tested(pairs))) {
            let (i, j) = (bit / 4 % 4, bit % 4);
            let pair = [leaf_a.indices[i], leaf_b.indices[j]];
            let (a, b) = (leaf::triangle(&a, i), leaf::triangle(&b, j));
            if self.wants(pair) && tri_tri::kernel(simd, &a, &b) {
                match self.duplicates {
                    None => self.below = (self.take)(pair, [&a, &b])?,
                    Some(duplicates) => self.take_with_duplicates(duplicates, pair, [&a, &b])?,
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
        far = far.max(wide::max_abs(&near_a[i]).max(wide::max_abs(&near_b[i])));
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
    let normals = fused_cross(&edge1, &edge2);
    // A height is the difference of two determinants. Doubling their bounds again covers the sums below.
    let error = (wide::max_abs(&edge1) * wide::max_abs(&edge2)).mul_add(4.0 * DET3_ERROR * far, UNDERFLOW);
    let level = fused_dot(&normals, anchors);
    let (above, below) = (level + error, level - error);
    let mut clear = 0;
    for i in 0..4 {
        let [p, q, r] = each3!(corner => fused_dot(&normals, &wide::splat(simd, &wide::lane(&others[corner], i))));
        clear |= (p.min(q).min(r).simd_gt(above) | p.max(q).max(r).simd_lt(below)).to_bitmask() << (4 * i);
    }
    clear as u32
}

/// Bit `4 i + j` is set if triangle `i` of `others` is certainly beyond an edge of triangle `j`, as seen along that
/// one's normal. Both are measured from one point, and are at most `far` from it.
#[inline(always)]
fn beyond_edges<S: Simd>(simd: S, own: &Corners<S>, others: &Corners<S>, far: f64) -> u32 {
    let edges = each3!(i => sub(&own[(i + 1) % 3], &own[i]));
    let (normals, mut beyond) = (fused_cross(&edges[0], &edges[1]), 0);
    for edge in &edges {
        // Any direction will do, so its own rounding does not count.
        let outward = fused_cross(edge, &normals);
        let [p, q, r] = each3!(corner => fused_dot(&outward, &own[corner]));
        // A height has three terms of four roundings each. Two heights make `24 u`, and this sum `3 u` more.
        let top = p.max(q).max(r) + wide::max_abs(&outward).mul_add(DET3_ERROR * far, UNDERFLOW);
        for i in 0..4 {
            let [p, q, r] = each3!(corner => fused_dot(&outward, &wide::splat(simd, &wide::lane(&others[corner], i))));
            beyond |= p.min(q).min(r).simd_gt(top).to_bitmask() << (4 * i);
        }
    }
    beyond as u32
}
