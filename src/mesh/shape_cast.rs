//! The mid phase of a shape cast: the triangles of moving meshes that may come near each other, roughly earliest first.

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

/// Receives candidates and the time interval in which they may be near. Returns the time after which candidates no
/// longer matter.
pub type Visit<'a, T> = &'a mut dyn FnMut(T, [f64; 2]) -> Result<f64>;

pub type ProxyPoint<'a> = &'a dyn Fn(u32, &Triangle) -> Vec3;

#[derive(Clone, Copy)]
pub struct MovingMesh<'a> {
    pub mesh: &'a Mesh,
    pub motion: &'a Motion,
    /// A function for the point that replaces each triangle, and a bound on that point's distance from its triangle.
    pub proxy_point: Option<(ProxyPoint<'a>, f64)>,
}

impl<'a> MovingMesh<'a> {
    pub fn new(mesh: &'a Mesh, motion: &'a Motion) -> Self {
        Self { mesh, motion, proxy_point: None }
    }

    /// Passes `visit` each triangle that may come within `max_distance` of a moving box by the time `limit`.
    pub fn cast_against_box(
        &self,
        bounds: &Aabb,
        motion: &Motion,
        max_distance: f64,
        limit: f64,
        visit: Visit<Indexed>,
    ) -> Result<()> {
        let (Some(tree), lone) = (&self.mesh.tree, LoneBox::new(bounds)) else { return Ok(()) };
        CastTraversal::new([tree.boxes(), lone.boxes()], [self.motion, motion], max_distance).run(
            limit,
            &mut |[number, _], times| {
                let leaf = &tree.leaves()[number];
                lanes(leaf::tested(leaf.mask)).try_fold(limit, |_, lane| visit(indexed(leaf, lane), times))
            },
        )
    }

    /// Passes `visit` each pair of triangles of two meshes that may come within `max_distance` by the time `limit`. A
    /// negative `max_distance` leaves out those that overlap by less.
    pub fn cast_against_mesh(
        &self,
        other: &Self,
        max_distance: f64,
        mut limit: f64,
        context: &Context,
        visit: Visit<[Indexed; 2]>,
    ) -> Result<()> {
        let (Some(a), Some(b)) = (&self.mesh.tree, &other.mesh.tree) else { return Ok(()) };
        let deviation: f64 = [self, other].iter().filter_map(|side| Some(side.proxy_point?.1)).sum();
        let traversal =
            CastTraversal::new([a.boxes(), b.boxes()], [self.motion, other.motion], max(max_distance, 0.0) + deviation);
        let mut leaves = [Leaves::new(self)?, Leaves::new(other)?];
        traversal.run(limit, &mut |[i, j], times| {
            context.check()?;
            let [first, second] = &mut leaves;
            let (a, b) = (first.at(i), second.at(j));
            let pairs = leaf::tested(leaf::lane_pairs(a, b));
            let clear = dispatch!(simd => {
                let paths = [LeafPaths::new(simd, a, self.motion, times), LeafPaths::new(simd, b, other.motion, times)];
                let mut clear = 0;
                // A point has no normal.
                if other.proxy_point.is_none() {
                    clear = paths[1].separated_pairs(simd, &paths[0], max_distance);
                }
                if pairs & !clear != 0 {
                    clear |= leaf::transposed(paths[0].separated_pairs(simd, &paths[1], max_distance));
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

/// A mesh's leaves, with each triangle replaced by its proxy point if it has one.
struct Leaves<'a> {
    moving: &'a MovingMesh<'a>,
    /// A direct-mapped cache of the proxy leaves, by leaf number.
    cached: Vec<Option<(usize, Leaf)>>,
}

impl<'a> Leaves<'a> {
    fn new(moving: &'a MovingMesh<'a>) -> Result<Self> {
        let count = if moving.proxy_point.is_some() { moving.mesh.leaves().len().min(1024) } else { 0 };
        Ok(Self { moving, cached: memory::filled(count, None)? })
    }

    fn at(&mut self, number: usize) -> &Leaf {
        let leaf = &self.moving.mesh.leaves()[number];
        let Some((point, _)) = self.moving.proxy_point else { return leaf };
        let slot = number % self.cached.len();
        self.cached[slot].take_if(|cached| cached.0 != number);
        let lane_of = |index: usize| leaf.indices.iter().position(|&own| own as usize == index).unwrap_or(0);
        &self.cached[slot]
            .get_or_insert_with(|| {
                (number, leaf.moved(|index| [point(index as u32, &leaf.triangle(lane_of(index))); 3]))
            })
            .1
    }
}

/// The paths of a leaf's triangles over a time interval.
struct LeafPaths<S: Simd> {
    /// The posed corners at the start and at the end.
    ends: [Corners<S>; 2],
    /// Along a unit vector `n`, a corner deviates from its chord by at most `|n × bend|`, plus `error` for rounding.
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
    fn deviation(&self, simd: S, axes: &Wide3<S>) -> f64x4<S> {
        if length(&self.bend) == 0.0 {
            return f64x4::splat(simd, self.error);
        }
        let [x, y, z] = fused_cross(axes, &wide::splat(simd, &self.bend));
        x.abs() + y.abs() + z.abs() + self.error
    }

    /// Bit `4 i + j` is set if triangle `i` of `others` stays more than `max_distance` from our triangle `j`, along
    /// that triangle's normal at the start.
    #[inline(always)]
    fn separated_pairs(&self, simd: S, others: &Self, max_distance: f64) -> u32 {
        let axes = normals(&self.ends[0]);
        let least =
            fused_dot(&axes, &axes).sqrt() * max_distance + self.deviation(simd, &axes) + others.deviation(simd, &axes);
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
