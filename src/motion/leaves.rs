//! The cast of a pair with a compound, from those of its leaves. The compound carries them, so each turns about the
//! compound's origin and not about its own.

use super::MovingPair;
use super::cast::MAX_STOP_GAP;
use super::impact::Impact;
use super::tolerances::least_overlap;
use crate::math::{Aabb, Extent, Pose, RelativeMotion, Trajectory, Vec3, length, max, min, pow2};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::{PosedLeaf, PosedShape};

/// The frame of a leaf.
struct Carried<'a> {
    by: &'a dyn Trajectory,
    offset: &'a Pose,
}

impl Trajectory for Carried<'_> {
    fn at(&self, time: f64) -> Pose {
        self.by.at(time).carrying(self.offset)
    }
}

/// Receives two leaves and their motion, and returns the time after which no other is wanted.
pub type LeafVisitor<'a> = &'a mut dyn FnMut([&PosedLeaf; 2], MovingPair) -> Result<f64>;

/// Receives the keys of two leaves, their motion, and the time after which no impact is wanted.
type LeafCast<'a> = &'a dyn Fn([u32; 2], MovingPair, f64) -> Result<Option<Impact>>;

impl MovingPair<'_> {
    pub fn has_compound(self) -> bool {
        self.shapes.iter().any(|shape| shape.compound().is_some())
    }

    /// The same, with its merged mesh for a compound.
    pub(super) fn merged(self, context: &Context) -> Result<Self> {
        let [a, b] = self.shapes.map(|shape| PosedShape { shape, pose: &Pose::IDENTITY }.merged(context));
        Ok(Self { shapes: [a?.shape, b?.shape], ..self })
    }

    /// Visits the pairs of leaves that may come within `margin` between two times, roughly earliest first.
    pub(super) fn visit_leaves(self, margin: f64, times: [f64; 2], visit: LeafVisitor) -> Result<()> {
        let whole = |side: usize| PosedLeaf::whole(PosedShape { shape: self.shapes[side], pose: &Pose::IDENTITY });
        if !self.has_compound() {
            return visit([&whole(0), &whole(1)], self).map(drop);
        }
        // A cast stops within its gap tolerance, or the error of a curved shape's gap, beyond the margin.
        let sizes: f64 = self.shapes.iter().map(|shape| shape.unposed_bounds().size()).sum();
        let (reach, mut limit) = (MAX_STOP_GAP * margin + least_overlap(self) + pow2(-26) * sizes, times[1]);
        self.sweep(0, &whole(1), reach, times, &mut |first| {
            self.sweep(1, first, reach, [times[0], limit], &mut |second| {
                let [a, b] = self.motion.trajectories();
                let frames = [Carried { by: a, offset: first.offset }, Carried { by: b, offset: second.offset }];
                let offsets = length(&first.offset.translation()) + length(&second.offset.translation());
                let motion = self.motion.carrying([&frames[0], &frames[1]], offsets);
                limit = visit([first, second], MovingPair { shapes: [first.shape, second.shape], motion: &motion })?;
                Ok(limit)
            })?;
            Ok(limit)
        })
    }

    /// The earliest impact that `cast` finds of any two leaves, given a limit. Ties go to the least gap, and then to
    /// the first children.
    pub(super) fn first_of_leaves(self, margin: f64, times: [f64; 2], cast: LeafCast) -> Result<Option<Impact>> {
        let mut first: Option<(_, Impact)> = None;
        self.visit_leaves(margin, times, &mut |leaves, pair| {
            let keys = leaves.map(PosedLeaf::key);
            if let Some(impact) = cast(keys, pair, first.map_or(times[1], |first| first.1.time))?
                && first.is_none_or(|first| (impact.time, impact.gap(), keys) < first.0)
            {
                let triangles = PosedLeaf::pieces(leaves, impact.triangles);
                first = Some(((impact.time, impact.gap(), keys), Impact { triangles, ..impact }));
            }
            Ok(first.map_or(times[1], |first| first.1.time))
        })?;
        Ok(first.map(|first| first.1))
    }

    /// Visits the leaves of the shape `side` by the time at which the box of the `other` may reach theirs.
    ///
    /// In this shape's frame, each corner of that box stays within `a t² / 8` of its chord. So each side of the box
    /// around the corners stays within that of moving straight.
    fn sweep(
        self,
        side: usize,
        other: &PosedLeaf,
        reach: f64,
        [from, limit]: [f64; 2],
        visit: &mut dyn FnMut(&PosedLeaf) -> Result<f64>,
    ) -> Result<()> {
        let Some(compound) = self.shapes[side].compound() else {
            return visit(&PosedLeaf::whole(PosedShape { shape: self.shapes[side], pose: &Pose::IDENTITY })).map(drop);
        };
        let (corners, span) = (other.shape.loose_bounds(other.offset).corners(), max(limit - from, 0.0));
        let [start, end] = [from, limit].map(|time| {
            let (rotation, shift) = RelativeMotion::between(&self.motion.at(time), 1 - side);
            Aabb::of_points(&corners.map(|corner| rotation * corner + shift))
        });
        let rates = self.motion.rates(1 - side, Extent::of(&corners));
        // The factor covers frames that are not quite rigid.
        let slack = Vec3::from_fn(|k, _| {
            1.001 * reach
                + pow2(-14) * other.shape.convex().map_or(0.0, |convex| convex.radius)
                + rates.acceleration_along(&Vec3::ith(k, 1.0)) * span * span / 8.0
        });
        let entry = |own: &Aabb| {
            let (mut enter, mut leave) = (0.0, 1.0);
            for k in 0..3 {
                for [before, after] in
                    [[start, end].map(|at| at.min[k] - own.max[k]), [start, end].map(|at| own.min[k] - at.max[k])]
                {
                    let crossing = (before - slack[k]) / (before - after);
                    match [before, after].map(|gap| gap > slack[k]) {
                        [true, true] => return f64::INFINITY,
                        [true, false] => enter = max(enter, crossing),
                        [false, true] => leave = min(leave, crossing),
                        [false, false] => {}
                    }
                }
            }
            if enter <= leave { from + enter * span * (1.0 - pow2(-40)) } else { f64::INFINITY }
        };
        compound.in_order(&Pose::IDENTITY, limit, &entry, visit)
    }
}
