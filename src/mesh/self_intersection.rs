//! Self-intersection: the triangles of one mesh that intersect anywhere but in the corners or the edge that they share.
//!
//! Nearly all pairs whose boxes intersect are neighbours on a surface. Projected along the dominant axis of one's
//! normal, they do not overlap, which a filter proves for four pairs at a time without the mesh's topology.

use super::leaf::{self, Leaf};
use super::obb_tree::ObbTreeRef;
use super::sorted_pairs::{self, MOST_AT_ONCE};
use super::{Mesh, TrianglePair};
use crate::bvh::{Bvh, Slot};
use crate::exact::UNDERFLOW;
use crate::math::ring::sub;
use crate::math::wide::fused_cross;
use crate::math::{ROUNDOFF, max};
use crate::primitive::tri_tri_unshared;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::parallel;
use crate::runtime::simd::*;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The grain size, in nodes for each thread and for each job.
const NODE_GRAIN: usize = 64;

/// Passes `visit` every self-intersecting pair, with the lower index first, sorted, in batches. Returns whether there
/// was any.
pub fn self_intersections(mesh: &Mesh, visit: impl FnMut(&[TrianglePair]) -> ControlFlow<()>) -> Result<bool> {
    let Some(tree) = &mesh.tree else { return Ok(false) };
    let of_one = |index: u32, slot: Slot| {
        let mut search = SelfIntersectionSearch { only: Some(index), ..SelfIntersectionSearch::UNLIMITED };
        search.run(tree, &[[slot, Slot::ROOT]]).map(|()| search.pairs)
    };
    let all = match all_at_once(tree, mesh.obb_tree_cache.visit_budget)? {
        Err(BudgetExceeded::Visits) => match mesh.obb_tree() {
            Some(obb_tree) => all_in_obb_tree(obb_tree)?,
            None => all_at_once(tree, usize::MAX)?.ok(),
        },
        all => all.ok(),
    };
    sorted_pairs::list(tree, all, of_one, visit)
}

/// Which budget a search exceeded.
enum BudgetExceeded {
    Pairs,
    Visits,
}

fn all_at_once(
    tree: &Bvh<Leaf>,
    visit_budget: usize,
) -> Result<std::result::Result<Vec<TrianglePair>, BudgetExceeded>> {
    let (nodes, total, visits) = (tree.node_count() + 1, AtomicUsize::new(0), AtomicUsize::new(0));
    let jobs = memory::collect((0..nodes).step_by(NODE_GRAIN))?;
    let lists = parallel::map(parallel::threads_for(nodes, NODE_GRAIN), jobs, |first| {
        let (Some(most_pairs), Some(most_visits)) =
            (MOST_AT_ONCE.checked_sub(total.load(Relaxed)), visit_budget.checked_sub(visits.load(Relaxed)))
        else {
            return Ok(Vec::new());
        };
        let mut search = SelfIntersectionSearch { most_pairs, most_visits, ..SelfIntersectionSearch::UNLIMITED };
        (first..nodes.min(first + NODE_GRAIN)).try_for_each(|node| search.run(tree, &tree.child_pairs(node)))?;
        total.fetch_add(search.pairs.len(), Relaxed);
        visits.fetch_add(search.visits, Relaxed);
        Ok(search.pairs)
    })?;
    Ok(match (total.into_inner() > MOST_AT_ONCE, visits.into_inner() > visit_budget) {
        (true, _) => Err(BudgetExceeded::Pairs),
        (_, true) => Err(BudgetExceeded::Visits),
        _ => Ok(memory::collect(lists.into_iter().flatten())?),
    })
}

/// All self-intersecting pairs, found in the OBB tree. `None` if there are too many.
#[cold]
fn all_in_obb_tree(obb_tree: ObbTreeRef) -> Result<Option<Vec<TrianglePair>>> {
    let (mut pairs, mut outcome) = (Vec::new(), Ok(()));
    let flow = obb_tree.within(&mut |a, b| {
        // A triangle intersects its own duplicates.
        let with_itself = if std::ptr::eq(a, b) { leaf::lane_pairs(a, b) & 0x8421 } else { 0 };
        for (i, j) in lanes(dispatch!(simd => candidates(simd, a, b)) | with_itself).map(|bit| (bit / 4, bit % 4)) {
            let (first, second) = (a.indices[i], b.indices[j]);
            if tri_tri_unshared(&a.triangle(i), &b.triangle(j)) {
                for (before, one) in obb_tree.duplicates.all_like(first).enumerate() {
                    for other in obb_tree.duplicates.all_like(second).skip(if first == second { before + 1 } else { 0 })
                    {
                        outcome = pairs.try_push([one.min(other), one.max(other)]);
                        if outcome.is_err() || pairs.len() > MOST_AT_ONCE {
                            return Break(());
                        }
                    }
                }
            }
        }
        Continue(())
    });
    outcome.map(|()| flow.is_continue().then_some(pairs))
}

/// A search of the BVH, which stops once it exceeds `most_pairs`, or `most_visits` to pairs of leaves. An exact test of
/// two triangles counts as a visit too.
struct SelfIntersectionSearch {
    /// If set, only pairs with this lower index are wanted.
    only: Option<u32>,
    most_pairs: usize,
    most_visits: usize,
    pairs: Vec<TrianglePair>,
    visits: usize,
}

impl SelfIntersectionSearch {
    const UNLIMITED: Self =
        Self { only: None, most_pairs: usize::MAX, most_visits: usize::MAX, pairs: Vec::new(), visits: 0 };

    /// Adds the pairs under `starts`.
    fn run(&mut self, tree: &Bvh<Leaf>, starts: &[[Slot; 2]]) -> Result<()> {
        let Self { only, most_pairs, most_visits, ref mut pairs, mut visits } = *self;
        let mut outcome = Ok(());
        let mut decide = |a: &Leaf, b: &Leaf, open: u32| {
            for (i, j) in lanes(open).map(|bit| (bit / 4 % 4, bit % 4)) {
                let pair = [a.indices[i].min(b.indices[j]), a.indices[i].max(b.indices[j])];
                if only.is_none_or(|only| only == pair[0]) && tri_tri_unshared(&a.triangle(i), &b.triangle(j)) {
                    outcome = pairs.try_push(pair);
                    if outcome.is_err() || pairs.len() > most_pairs {
                        return Break(());
                    }
                }
            }
            Continue(())
        };
        let decide: &mut dyn FnMut(&Leaf, &Leaf, u32) -> ControlFlow<()> = &mut decide;
        let _ = dispatch!(simd => tree.traverse_self_pairs(
            simd,
            starts,
            #[inline(always)]
            |a, b| {
                let open = candidates(simd, a, b);
                visits += 1 + open.count_ones() as usize;
                match open {
                    _ if visits > most_visits => Break(()),
                    0 => Continue(()),
                    open => decide(a, b, open),
                }
            },
        ));
        self.visits = visits;
        outcome
    }
}

/// The pairs of lanes, as in [`leaf::lane_pairs`], that the filter cannot rule out.
#[inline(always)]
fn candidates<S: Simd>(simd: S, a: &Leaf, b: &Leaf) -> u32 {
    const EACH_PAIR_ONCE: u32 = 0b0000_1000_1100_1110;
    let all = leaf::tested(leaf::lane_pairs(a, b) & if std::ptr::eq(a, b) { EACH_PAIR_ONCE } else { u32::MAX });
    let (corners_a, corners_b) = (a.corners(simd), b.corners(simd));
    let mut pairs = all & leaf::boxes_meet(&corners_a, &corners_b);
    if pairs == 0 {
        return 0;
    }

    // A 2D orientation is the difference of two products of differences. Each product has three roundings and is at
    // most `size²`, and the last rounding cannot change a sign.
    let ([low_a, high_a], [low_b, high_b]) = (leaf::boxes(&corners_a), leaf::boxes(&corners_b));
    let [x, y, z] = each3!(k => high_a[k].max(high_b[k]).reduce_max() - low_a[k].min(low_b[k]).reduce_min());
    let size = max(x, max(y, z));
    let error = f64x4::splat(simd, 8.0 * ROUNDOFF * size * size + UNDERFLOW);

    let normals = fused_cross(&sub(&corners_a[1], &corners_a[0]), &sub(&corners_a[2], &corners_a[0]));
    let [x, y, z] = each3!(k => normals[k].abs());
    let (is_y, is_z) = (y.simd_gt(x).to_bitmask(), z.simd_gt(x.max(y)).to_bitmask());
    let rows = (pairs | pairs >> 1 | pairs >> 2 | pairs >> 3) & 0x1111;
    for lane in lanes(rows).map(|bit| bit / 4 % 4) {
        let axis = (is_y >> lane & 1).max(2 * (is_z >> lane & 1)) as usize;
        let axes = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][axis];
        let one = each3!(corner => each3!(k => f64x4::splat(simd, a.along(corner, axes[k])[lane])));
        let four = each3!(corner => each3!(k => f64x4::simd_from(simd, *b.along(corner, axes[k]))));
        pairs &= !(are_apart(&one, &four, error) << (4 * lane));
    }
    pairs
}

/// The lanes in which two triangles, seen along z, certainly have only their shared corners or edge in common.
/// `error` bounds the error of a 2D orientation.
#[inline(always)]
fn are_apart<S: Simd>(a: &leaf::Corners<S>, b: &leaf::Corners<S>, error: f64x4<S>) -> u32 {
    let gaps = each3!(i => each3!(j => [b[j][0] - a[i][0], b[j][1] - a[i][1]]));
    let (beyond_a, has_area_a) = beyond_edges(a, &gaps, 1.0, error);
    let (beyond_b, has_area_b) = beyond_edges(b, &each3!(j => each3!(i => gaps[i][j])), -1.0, error);
    let same = each3!(i => each3!(j => {
        a[i][0].simd_eq(b[j][0]) & a[i][1].simd_eq(b[j][1]) & a[i][2].simd_eq(b[j][2])
    }));
    // All of one is beyond an edge of the other, but for the ends of that edge.
    let by_a = each3!(i => {
        let [p, q, r] = each3!(j => beyond_a[i][j] | same[i][j] | same[(i + 1) % 3][j]);
        p & q & r
    });
    let by_b = each3!(j => beyond_b[j][0] & beyond_b[j][1] & beyond_b[j][2]);
    // At a shared corner, neither wedge contains an edge of the other. That also handles collinear edges.
    let outside = |beyond: &[[mask64x4<S>; 3]; 3], at: usize, other: usize| {
        let (from, to, next, last) = (&beyond[at], &beyond[(at + 2) % 3], (other + 1) % 3, (other + 2) % 3);
        (from[next] | to[next]) & (from[last] | to[last])
    };
    let by_wedges = each3!(i => {
        let [p, q, r] = each3!(j => same[i][j] & outside(&beyond_a, i, j) & outside(&beyond_b, j, i));
        p | q | r
    });
    let with_b = by_b[0] | by_b[1] | by_b[2] | by_wedges[0] | by_wedges[1] | by_wedges[2];
    (has_area_a & (by_a[0] | by_a[1] | by_a[2] | has_area_b & with_b)).to_bitmask() as u32
}

/// By edge of `own` and corner of the other triangle: whether the corner is certainly beyond the edge, seen along z.
/// That holds only in the lanes of the second mask, where it is certain which way `own` is wound.
///
/// `gaps[i][j] * sign` goes from corner `i` of `own` to corner `j` of the other.
#[inline(always)]
fn beyond_edges<S: Simd>(
    own: &leaf::Corners<S>,
    gaps: &[[[f64x4<S>; 2]; 3]; 3],
    sign: f64,
    error: f64x4<S>,
) -> ([[mask64x4<S>; 3]; 3], mask64x4<S>) {
    let edges = each3!(i => [own[(i + 1) % 3][0] - own[i][0], own[(i + 1) % 3][1] - own[i][1]]);
    let area = edges[0][0].mul_sub(edges[1][1], edges[0][1] * edges[1][0]);
    let winding = f64x4::splat(error.simd, 1.0).copysign(area) * sign;
    let beyond = each3!(i => {
        let [x, y] = [edges[i][0] * winding, edges[i][1] * winding];
        each3!(j => y.mul_sub(gaps[i][j][0], x * gaps[i][j][1]).simd_gt(error))
    });
    (beyond, area.abs().simd_gt(error))
}
