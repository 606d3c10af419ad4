//! The triangles of moving meshes that may come near each other, roughly earliest first.

use super::Mesh;
use super::distance_bounds::{normals, one, range};
use super::leaf::{self, Corners, Leaf};
use crate::bvh::pair::LoneBox;
use crate::bvh::shape_cast::CastTraversal;
use crate::math::wide::{self, Wide3, fused_cross, fused_dot};
use crate::math::{Aabb, Motion, Triangle, Vec3, length, max};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::simd::*;

/// A triangle, in its mesh's own frame, and its index.
pub type Indexed = (u32, Triangle);

/// Takes what may be near, and the times between which it may. It returns the time after which nothing matters now.
pub type Visit<'a, T> = &'a mut dyn FnMut(T, [f64; 2]) -> Result<f64>;

pub type ProxyPoint<'a> = &'a dyn Fn(&Triangle) -> Vec3;

#[derive(Clone, Copy)]
pub struct MovingMesh<'a> {
    pub mesh: &'a Mesh,
    pub motion: &'a Motion,
    /// Gives the point that stands in for each triangle, and how far from its triangle that may be.
    pub proxy_point: Option<(ProxyPoint<'a>, f64)>,
}

impl<'a> MovingMesh<'a> {
    pub fn new(mesh: &'a Mesh, motion: &'a Motion) -> Self {
        Self { mesh, motion, proxy_point: None }
    }

    /// Shows `visit` each triangle that may come within `reach` of a moving box by the time `limit`.
    pub fn sweep_box(
        &self,
        bounds: &Aabb,
        motion: &Motion,
        reach: f64,
        limit: f64,
        visit: Visit<Indexed>,
    ) -> Result<()> {
        let (Some(tree), lone) = (&self.mesh.tree, LoneBox::new(bounds)) else { return Ok(()) };
        CastTraversal::new([tree.boxes(), lone.boxes()], [self.motion, motion], reach).run(
            limit,
            &mut |[number, _], times| {
                let leaf = &tree.leaves()[number];
                lanes(leaf::tested(leaf.mask)).try_fold(limit, |_, lane| visit(indexed(leaf, lane), times))
            },
        )
    }

    /// The same for pairs of triangles of two meshes. A negative `reach` leaves out those that overlap by less.
    pub fn sweep(
        &self,
        other: &Self,
        reach: f64,
        mut limit: f64,
        context: &Context,
        visit: Visit<[Indexed; 2]>,
    ) -> Result<()> {
        let (Some(a), Some(b)) = (&self.mesh.tree, &other.mesh.tree) else { return Ok(()) };
        let stray: f64 = [self, other].iter().filter_map(|side| Some(side.proxy_point?.1)).sum();
        let sweep = CastTraversal::new([a.boxes(), b.boxes()], [self.motion, other.motion], max(reach, 0.0) + stray);
        let mut leaves = [Leaves::new(self)?, Leaves::new(other)?];
        sweep.run(limit, &mut |[i, j], times| {
            context.check()?;
            let [first, second] = &mut leaves;
            let (a, b) = (first.at(i), second.at(j));
            let pairs = leaf::tested(leaf::lane_pairs(a, b));
            let clear = dispatch!(simd => {
                let paths = [LeafPaths::new(simd, a, self.motion, times), LeafPaths::new(simd, b, other.motion, times)];
                let mut clear = 0;
                // A point has no normal.
                if other.proxy_point.is_none() {
                    clear = paths[1].keep_clear(simd, &paths[0], reach);
                }
                if pairs & !clear != 0 {
                    clear |= leaf::transposed(paths[0].keep_clear(simd, &paths[1], reach));
                }
                clear
            });
            for bit in lanes(pairs & !clear) {
                limit = visit([indexed(a, bit / 4), indexed(b, bit % 4)], times)?;
            }
            Ok(limit)
        })
    }
}

fn indexed(leaf: &Leaf, lane: usize) -> Indexed {
    (leaf.indices[lane], leaf.triangle(lane))
}

/// A mesh's leaves, with the stand-ins in place of their triangles.
struct Leaves<'a> {
    moving: &'a MovingMesh<'a>,
    /// Those that were made last, by their numbers' remainders.
    made: Vec<Option<(usize, Leaf)>>,
}

impl<'a> Leaves<'a> {
    fn new(moving: &'a MovingMesh<'a>) -> Result<Self> {
        let count = if moving.proxy_point.is_some() { moving.mesh.leaves().len().min(1024) } else { 0 };
        Ok(Self { moving, made: memory::filled(count, None)? })
    }

    fn at(&mut self, number: usize) -> &Leaf {
        let leaf = &self.moving.mesh.leaves()[number];
        let Some((point, _)) = self.moving.proxy_point else { return leaf };
        let place = number % self.made.len();
        self.made[place].take_if(|made| made.0 != number);
        let lane_of = |index: usize| leaf.indices.iter().position(|&own| own as usize == index).unwrap_or(0);
        &self.made[place]
            .get_or_insert_with(|| (number, leaf.moved(|index| [point(&leaf.triangle(lane_of(index))); 3])))
            .1
    }
}

/// A leaf's triangles over some time.
struct LeafPaths<S: Simd> {
    /// Posed at its start and at its end.
    ends: [Corners<S>; 2],
    /// Along a unit vector `n`, a corner strays from its chord by at most `|n × bend|`, and `error` for rounding.
    bend: Vec3,
    error: f64,
}

impl<S: Simd> LeafPaths<S> {
    #[inline(always)]
    fn new(simd: S, leaf: &Leaf, motion: &Motion, [start, end]: [f64; 2]) -> Self {
        let local = leaf.corners(simd);
        let poses = [motion.at(start), motion.at(end)];
        let magnitude =
            wide::max_abs(&local[0]).max(wide::max_abs(&local[1])).max(wide::max_abs(&local[2])).reduce_max();
        Self {
            ends: [each3!(i => wide::posed(&poses[0], &local[i])), each3!(i => wide::posed(&poses[1], &local[i]))],
            // A corner is at most `√3 magnitude` from the axis.
            bend: motion.spin() * (motion.turn_rate() * (end - start) * (end - start) * magnitude / 4.0),
            // Finding a pose, posing by it and projecting each round by less than posing alone does twice.
            error: 6.0 * (motion.start().rounding(magnitude) + motion.end().rounding(magnitude)),
        }
    }

    #[inline(always)]
    fn stray(&self, simd: S, axes: &Wide3<S>) -> f64x4<S> {
        if length(&self.bend) == 0.0 {
            return f64x4::splat(simd, self.error);
        }
        let [x, y, z] = fused_cross(axes, &wide::splat(simd, &self.bend));
        x.abs() + y.abs() + z.abs() + self.error
    }

    /// Bit `4 i + j` is set if, along the first normal of our triangle `j`, triangle `i` of the others stays more than
    /// `reach` from it.
    #[inline(always)]
    fn keep_clear(&self, simd: S, others: &Self, reach: f64) -> u32 {
        let axes = normals(&self.ends[0]);
        let least = fused_dot(&axes, &axes).sqrt() * reach + self.stray(simd, &axes) + others.stray(simd, &axes);
        let own = [range(&axes, &self.ends[0]), range(&axes, &self.ends[1])];
        let mut clear = 0;
        for i in 0..4 {
            let other = [range(&axes, &one(simd, &others.ends[0], i)), range(&axes, &one(simd, &others.ends[1], i))];
            let above = (other[0][0] - own[0][1]).min(other[1][0] - own[1][1]);
            let below = (own[0][0] - other[0][1]).min(own[1][0] - other[1][1]);
            clear |= above.max(below).simd_gt(least).to_bitmask() << (4 * i);
        }
        clear as u32
    }
}
