//! A stretch of a path over which no link turns far, and how its bodies move against each other.
//!
//! A pair is taken in the frame of the nearest joint that carries both, so that the joints above that drop out.

use super::linkage::{Frame, Step};
use super::{Mechanism, Part};
use crate::math::{Aabb, Extent, Pose, RelativeMotion, Trajectory, Twist, Vec3, min, pow2};
use crate::motion::MovingPair;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

/// The most that a link turns in one span, in radians. The bounds on a motion grow loose with that.
pub const SPAN_TURN: f64 = 1.0;

/// Its own time runs from 0 to 1.
pub struct Span<'a> {
    pub mechanism: &'a Mechanism,
    step: Step<'a>,
    /// The number of the state that the step starts from.
    state: usize,
    /// The times of the step at which it starts and ends.
    times: [f64; 2],
    states: [&'a [f64]; 2],
    /// The joints' frames at time 1/2.
    frames: Vec<Frame>,
}

/// A body's pose, with the joint `base` held where it is at time 1/2.
struct Carried<'a> {
    span: &'a Span<'a>,
    part: &'a Part<'a>,
    base: Option<usize>,
}

impl Trajectory for Carried<'_> {
    fn at(&self, time: f64) -> Pose {
        let Span { step, frames, .. } = self.span;
        if self.part.joint.is_none() {
            return *self.part.offset;
        }
        let (joints, time) = (step.linkage.upwards(self.part.joint, self.base), self.span.step_time(time));
        let in_base = joints.fold(Frame::of(self.part.offset), |below, joint| step.local(joint, time).after(&below));
        self.base.map_or(in_base, |base| frames[base].after(&in_base)).pose()
    }
}

impl<'a> Span<'a> {
    pub fn new(mechanism: &'a Mechanism, states: [&'a [f64]; 2], state: usize, times: [f64; 2]) -> Result<Self> {
        let mut span =
            Self { mechanism, step: Step::new(&mechanism.linkage), state, times, states, frames: Vec::new() };
        span.step.set(states)?;
        span.step.frames(span.step_time(0.5), &mut span.frames)?;
        Ok(span)
    }

    /// What is left of it from one of its times on.
    pub fn rest(&self, time: f64) -> Result<Self> {
        Self::new(self.mechanism, self.states, self.state, [self.step_time(time), self.times[1]])
    }

    fn step_time(&self, time: f64) -> f64 {
        if time == 1.0 { self.times[1] } else { self.times[0] + (self.times[1] - self.times[0]) * time }
    }

    /// State `k` is at time `k`.
    pub fn path_time(&self, time: f64) -> f64 {
        self.state as f64 + self.step_time(time)
    }

    /// The poses in the world of the bodies that move.
    pub fn poses(&self, time: f64) -> Result<Vec<Pose>> {
        let mut frames = Vec::new();
        self.step.frames(self.step_time(time), &mut frames)?;
        memory::collect(self.mechanism.poses(&frames))
    }

    /// The poses of two bodies in the world.
    pub fn poses_of(&self, parts: &[Part; 2], time: f64) -> [Pose; 2] {
        parts.each_ref().map(|part| Carried { span: self, part, base: None }.at(time))
    }

    pub fn with_pair<T>(&self, parts: &[Part; 2], work: impl FnOnce(MovingPair) -> Result<T>) -> Result<T> {
        self.with_motion(parts, |motion| work(MovingPair { shapes: parts.map(|part| part.shape), motion }))
    }

    fn with_motion<T>(&self, parts: &[Part; 2], work: impl FnOnce(&RelativeMotion) -> Result<T>) -> Result<T> {
        let (linkage, length) = (self.step.linkage, self.times[1] - self.times[0]);
        let base = linkage.common(parts.map(|part| part.joint));
        // The chain runs up from A and down to B. Each half is gathered upwards.
        let (mut twists, mut distortion, mut turn) = (Vec::new(), 0.0, 0.0);
        for (side, part) in parts.iter().enumerate() {
            let (start, scale) = (twists.len(), [-length, length][side]);
            for joint in linkage.upwards(part.joint, base) {
                let origin = Frame::of(&linkage.joints[joint].origin);
                let origin = linkage.joints[joint].parent.map_or(origin, |parent| self.frames[parent].after(&origin));
                let (own, blend) = self.step.twists(joint, self.step_time(0.5));
                for twist in own.iter().rev().filter(|twist| !twist.is_zero()) {
                    let [spin, slide] = [twist.spin, twist.slide].map(|rate| origin.rotation * rate * scale);
                    // An axis of rotation turns the other way in a mirror.
                    let spin = spin * origin.rotation.determinant().signum();
                    twists.try_push(Twist { spin, slide, pivot: origin.rotation * twist.pivot + origin.origin })?;
                    turn += spin.norm();
                }
                distortion += blend * length;
            }
            if side == 1 {
                twists[start..].reverse();
            }
        }
        let errors = parts.iter().map(|part| part.joint.map_or(0.0, |joint| linkage.errors[joint]));
        distortion += 4.0 * errors.sum::<f64>() * min(turn, 1.0);
        Twist::join_neighbours(&mut twists);
        let [a, b] = parts.each_ref().map(|part| Carried { span: self, part, base });
        work(&RelativeMotion::new([&a, &b], &twists, distortion))
    }

    /// For each body that moves, a box around all its places.
    pub fn swept_bounds(&self) -> Result<Vec<Aabb>> {
        let ends = [self.poses(0.0)?, self.poses(1.0)?];
        memory::try_collect(self.mechanism.moving().enumerate().map(|(at, part)| {
            let (ground, own) =
                (Part { joint: None, offset: &Pose::IDENTITY, ..part }, part.shape.loose_bounds(&Pose::IDENTITY));
            let rates = self.with_motion(&[ground, part], |motion| Ok(motion.rates(1, Extent::of(&own.corners()))))?;
            let chords = part.bounds(&ends[0][at]).union(&part.bounds(&ends[1][at]));
            let sag = Vec3::from_fn(|k, _| rates.acceleration_along(&Vec3::ith(k, 1.0)) / 8.0);
            // A pose of a pair is a product in another order, which rounds differently.
            Ok(Aabb { min: chords.min - sag, max: chords.max + sag }.grown(pow2(-36) * chords.magnitude()))
        }))
    }
}
