//! The mid phase of a shape cast: the triangles of moving meshes that may come near each other, roughly earliest first.

use super::Mesh;
use super::distance_bounds::{normals, one, range};
use super::leaf::{self, Corners, Leaf};
use crate::bvh::pair::{BvhNodes, LoneBox};
use crate::bvh::shape_cast::{CastTraversal, CastVisitor};
use crate::bvh::{HalfSpace, Slot};
use crate::math::wide::{self, Wide3, fused_cross, fused_dot};
use crate::math::{Aabb, Extent, Pose, Rates, RelativeMotion, Triangle, Vec3, length, max, min, pow2, rough_normal};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::simd::*;
use arrayvec::ArrayVec;

/// A triangle, in its mesh's own frame, and its index.
pub type Indexed = (u32, Triangle);

/// Receives candidates and the time interval in which they may be near. Returns the time after which candidates no
/// longer matter.
pub type Visit<'a, T> = &'a mut dyn FnMut(T, [f64; 2]) -> Result<f64>;

/// A segment that replaces each triangle of one mesh.
#[derive(Clone, Copy)]
pub struct Proxies<'a> {
    pub side: usize,
    pub segment: &'a dyn Fn(u32, &Triangle) -> [Vec3; 2],
    /// Bounds a segment's distance from its triangle.
    pub deviation: f64,
}

/// A parting plane is first tried after so many pairs of leaves, and again each time that their number has doubled.
const FIRST_PLANE: usize = 64;
const MOST_PLANES: usize = 4;

/// What a cast looks for: triangles that may come within `max_distance` in some interval of time. A negative distance
/// leaves out those of two meshes that overlap by less.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub motion: &'a RelativeMotion<'a>,
    pub max_distance: f64,
    pub times: [f64; 2],
}

impl Sweep<'_> {
    /// Passes `visit` the triangles of the mesh in the frame `side` that may come near a box in the other.
    pub fn against_box(&self, mesh: &Mesh, side: usize, bounds: &Aabb, visit: Visit<Indexed>) -> Result<()> {
        let (Some(tree), lone) = (&mesh.tree, LoneBox::new(bounds)) else { return Ok(()) };
        let mut trees = [tree.boxes(), lone.boxes()];
        trees.rotate_left(side);
        CastTraversal::new(trees, self.motion, self.max_distance).run(self.times, &mut |leaves: [usize; 2], times| {
            let leaf = &tree.leaves()[leaves[side]];
            lanes(leaf::tested(leaf.mask)).try_fold(self.times[1], |_, lane| visit(indexed(leaf, lane), times))
        })
    }

    /// Passes `visit` the pairs of triangles of two meshes that may come near. It gets the triangles themselves, also
    /// where their proxies were tested.
    pub fn between(
        &self,
        meshes: [&Mesh; 2],
        proxies: Option<Proxies>,
        context: &Context,
        visit: Visit<[Indexed; 2]>,
    ) -> Result<()> {
        let (Some(a), Some(b)) = (&meshes[0].tree, &meshes[1].tree) else { return Ok(()) };
        let (trees, deviation) = ([a.boxes(), b.boxes()], proxies.map_or(0.0, |proxies| proxies.deviation));
        let leaves_of = |side: usize| Leaves::new(meshes[side], proxies.filter(|proxies| proxies.side == side));
        // Finding a pose, taking it into A's frame, posing by it and projecting round by under 128 u of all coordinates.
        let reach = meshes[0].bounds.magnitude() + meshes[1].bounds.magnitude() + 2.0 * self.motion.magnitude();
        let error = pow2(-46) * (reach + deviation) * self.motion.end() + f64::MIN_POSITIVE;
        let mut pairs = LeafPairs {
            motion: self.motion,
            trees,
            leaves: [leaves_of(0)?, leaves_of(1)?],
            // A's pose stretches its lengths by less than this.
            max_distance: self.max_distance + 4.0 * Pose::MAX_ORTHONORMALITY_ERROR * self.max_distance.abs() + error,
            times: self.times,
            count: 0,
            next_plane: FIRST_PLANE,
            planes: ArrayVec::new(),
            context,
            visit,
        };
        CastTraversal::new(trees, self.motion, max(self.max_distance, 0.0) + deviation).run(self.times, &mut pairs)
    }
}

fn indexed(leaf: &Leaf, lane: usize) -> Indexed {
    (leaf.indices[lane], leaf.triangle(lane))
}

/// A mesh's leaves, with each triangle replaced by its proxy if it has one.
struct Leaves<'a> {
    mesh: &'a Mesh,
    proxies: Option<Proxies<'a>>,
    /// A direct-mapped cache of the proxy leaves, by leaf number.
    cached: Vec<Option<(usize, Leaf)>>,
}

impl<'a> Leaves<'a> {
    fn new(mesh: &'a Mesh, proxies: Option<Proxies<'a>>) -> Result<Self> {
        let count = if proxies.is_some() { mesh.leaves().len().min(256) } else { 0 };
        Ok(Self { mesh, proxies, cached: memory::filled(count, None)? })
    }

    fn at(&mut self, number: usize) -> &Leaf {
        let leaf = &self.mesh.leaves()[number];
        let Some(Proxies { segment, .. }) = self.proxies else { return leaf };
        let slot = number % self.cached.len();
        self.cached[slot].take_if(|cached| cached.0 != number);
        let proxy = |index: usize| {
            let lane = leaf.indices.iter().position(|&own| own as usize == index).unwrap_or(0);
            let [first, last] = segment(index as u32, &leaf.triangle(lane));
            [first, last, last]
        };
        &self.cached[slot].get_or_insert_with(|| (number, leaf.moved(proxy))).1
    }

    /// The greatest height of a leaf along a vector.
    fn top(&mut self, number: usize, dir: &Vec3) -> f64 {
        range(&wide::splat(baseline(), dir), &self.at(number).corners(baseline()))[1].reduce_max()
    }
}

/// The pairs of leaves of one cast. All lengths are in A's frame.
struct LeafPairs<'a, 'v> {
    motion: &'a RelativeMotion<'a>,
    trees: [BvhNodes<'a>; 2],
    leaves: [Leaves<'a>; 2],
    /// With all rounding.
    max_distance: f64,
    /// The times that still matter.
    times: [f64; 2],
    count: usize,
    next_plane: usize,
    /// Planes that part a face of A from one of B for the whole motion, as the sides on which those stay.
    ///
    /// Each triangle of a sliding face passes over many of the other, and those of two spinning fans all touch at the
    /// hub. A plane rejects all those pairs for one look at each triangle.
    /// Each has the number of pairs of boxes that it has parted.
    planes: ArrayVec<([HalfSpace<'a>; 2], usize), MOST_PLANES>,
    context: &'a Context<'a>,
    visit: Visit<'v, [Indexed; 2]>,
}

impl LeafPairs<'_, '_> {
    /// The poses of B in A's frame at two times, and how far points of B with these corners are from their chords.
    fn chord(&self, corners: &[Vec3], times: [f64; 2]) -> ([Pose; 2], Rates, f64) {
        let ends = times.map(|time| {
            let (rotation, shift) = RelativeMotion::between(&self.motion.at(time), 1);
            Pose::in_range(&rotation, &shift)
        });
        (ends, self.motion.rates(1, Extent::of(corners)), (times[1] - times[0]) * (times[1] - times[0]) / 8.0)
    }

    /// Adds the plane of a triangle of two leaves, if it parts them for the whole motion. Returns whether it does.
    fn try_plane(&mut self, numbers: [usize; 2]) -> Result<bool> {
        let deviations = [0, 1].map(|side| self.leaves[side].proxies.map_or(0.0, |proxies| proxies.deviation));
        let (ends, rates, sag) = self.chord(&self.leaves[1].mesh.bounds.grown(deviations[1]).corners(), self.times);
        let normal_of =
            |side: usize| rough_normal(&self.leaves[side].mesh.leaves()[numbers[side]].triangle(self.count));
        let normals = [normal_of(0), normal_of(1).map(|normal| ends[0].rotation() * normal)];
        for up in normals.into_iter().flatten().flat_map(|normal| [normal, -normal]) {
            let downs = ends.map(|end| (-end.rotation().tr_mul(&up), up.dot(&end.translation())));
            let bottoms = downs.map(|(down, origin)| origin - self.leaves[1].top(numbers[1], &down));
            let (top, least) = (self.leaves[0].top(numbers[0], &up), self.max_distance * length(&up));
            let least = least + sag * rates.acceleration_along(&up) * length(&up);
            let room = min(bottoms[0], bottoms[1]) - top - least;
            if room > 0.0 {
                let level = top + room / 2.0;
                let above = downs.map(|(down, origin)| (down, origin - level - least));
                let below = HalfSpace::new(self.trees[0], [(up, level); 2], deviations[0])?;
                if self.planes.is_full() {
                    let least_used = (0..MOST_PLANES).min_by_key(|&at| self.planes[at].1);
                    self.planes.swap_remove(least_used.unwrap_or(0));
                }
                self.planes.push(([below, HalfSpace::new(self.trees[1], above, 1.001 * deviations[1])?], 0));
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl CastVisitor for LeafPairs<'_, '_> {
    fn visit(&mut self, numbers: [usize; 2], times: [f64; 2]) -> Result<f64> {
        self.context.check()?;
        self.count += 1;
        if self.count >= self.next_plane {
            // A pair at the border of a face may have no plane, where its neighbours have one.
            let is_last_try = self.try_plane(numbers)? || self.count >= self.next_plane + 8;
            self.next_plane *= if is_last_try { 2 } else { 1 };
        }
        let (a, b) = (*self.leaves[0].at(numbers[0]), *self.leaves[1].at(numbers[1]));
        let corners = (self.motion.turn_rate() > 0.0).then(|| b.bounds().corners());
        let (ends, rates, sag) = self.chord(corners.as_ref().map_or(&[], |corners| corners), times);
        let pairs = leaf::tested(leaf::lane_pairs(&a, &b));
        // A segment has no normal.
        let has_normal = [0, 1].map(|side| self.leaves[side].proxies.is_none());
        let clear = dispatch!(simd => {
            let paths = [[a.corners(simd); 2], [b.posed(simd, &ends[0]), b.posed(simd, &ends[1])]];
            let gaps = Gaps { swirl: rates.swirl * sag, wobble: rates.wobble * sag, max_distance: self.max_distance };
            let mut clear = if has_normal[1] { gaps.separated_pairs(simd, &paths[1], &paths[0]) } else { 0 };
            if has_normal[0] && pairs & !clear != 0 {
                clear |= leaf::transposed(gaps.separated_pairs(simd, &paths[0], &paths[1]));
            }
            clear
        });
        let [a, b] = [0, 1].map(|side| &self.leaves[side].mesh.leaves()[numbers[side]]);
        for bit in lanes(pairs & !clear) {
            self.times[1] = (self.visit)([indexed(a, bit / 4), indexed(b, bit % 4)], times)?;
        }
        Ok(self.times[1])
    }

    fn are_parted(&mut self, slots: [Slot; 2]) -> bool {
        self.planes.iter_mut().any(|(sides, uses)| {
            let are_parted = sides.iter_mut().zip(&mut self.leaves).zip(slots).all(|((side, leaves), slot)| {
                let planes = side.planes;
                side.holds(slot, &mut |leaf| planes.iter().all(|(dir, level)| leaves.top(leaf, dir) <= *level))
            });
            *uses += usize::from(are_parted);
            are_parted
        })
    }
}

/// The test of two leaves over a time interval.
struct Gaps {
    /// Along a unit vector `n`, a corner of B deviates from its chord by at most `|n × swirl| + wobble`.
    swirl: Vec3,
    wobble: f64,
    max_distance: f64,
}

impl Gaps {
    /// How far a corner of B may be from its chord, along each axis.
    #[inline(always)]
    fn sag<S: Simd>(&self, simd: S, axes: &Wide3<S>) -> f64x4<S> {
        if self.swirl == Vec3::zeros() {
            return f64x4::splat(simd, self.wobble);
        }
        let [x, y, z] = fused_cross(axes, &wide::splat(simd, &self.swirl));
        x.abs() + y.abs() + z.abs() + self.wobble
    }

    /// Bit `4 i + j` is set if triangle `i` of `others` stays more than `max_distance` from triangle `j` of `own`, along
    /// that triangle's normal at the start. Both have their corners at the start and at the end.
    #[inline(always)]
    fn separated_pairs<S: Simd>(&self, simd: S, own: &[Corners<S>; 2], others: &[Corners<S>; 2]) -> u32 {
        let axes = normals(&own[0]);
        // An axis is of unit length, or shorter.
        let (least, sag) = (fused_dot(&axes, &axes).sqrt() * self.max_distance, self.sag(simd, &axes));
        let own = [range(&axes, &own[0]), range(&axes, &own[1])];
        let mut clear = 0;
        for i in 0..4 {
            let other = [range(&axes, &one(simd, &others[0], i)), range(&axes, &one(simd, &others[1], i))];
            for gaps in
                [[other[0][0] - own[0][1], other[1][0] - own[1][1]], [own[0][0] - other[0][1], own[1][0] - other[1][1]]]
            {
                // At the fraction `s` of the time, the room is at least its chord less `4 sag s (1 - s)`. That stays
                // positive if both ends are above `sag`, or if they are positive and sum to `4 sag`, as when a lid opens.
                let [first, last] = [gaps[0] - least, gaps[1] - least];
                let is_clear =
                    first.min(last).simd_gt(sag) | first.min(last).simd_gt(0.0) & (first + last).simd_gt(sag * 4.0);
                clear |= is_clear.to_bitmask() << (4 * i);
            }
        }
        clear as u32
    }
}
