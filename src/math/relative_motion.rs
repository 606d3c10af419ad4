//! How two frames move against each other: the one interface through which casts bound a motion.
//!
//! The motion is a chain of twists from A's frame to B's. Each is a turn about an axis and a slide, at constant rates,
//! and each carries the later ones along. With `u_j` for the velocity that twist `j` gives a point of B, and `ω_j` for
//! its spin, that point has in A's frame
//!
//! ```text
//! velocity = Σ u_j        acceleration = Σ ω_j × (u_j + 2 Σ_{k > j} u_k)
//! ```
//!
//! The chain is measured at time 1/2. At any other time `u_j` differs in length only by how far the later twists have
//! moved the point from axis `j`. So a point on the axis of a hinge has no speed at all, and a planar mechanism has no
//! acceleration out of its plane. That is what lets a cast take long steps at a steady gap.

use super::{Mat3, Pose, Vec3, length, max, max_abs, min, pow2, unit};

/// A frame's pose as a function of time. It goes on smoothly past time 1.
pub trait Trajectory {
    fn at(&self, time: f64) -> Pose;
}

/// A turn about an axis and a slide, in a unit of time. If there are both, the slide is along the axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Twist {
    /// The angular velocity.
    pub spin: Vec3,
    /// A point of the axis.
    pub pivot: Vec3,
    pub slide: Vec3,
}

impl Twist {
    pub fn is_zero(&self) -> bool {
        self.spin == Vec3::zeros() && self.slide == Vec3::zeros()
    }

    /// Adds up the neighbours in a chain that are two slides, or two turns about one axis. Frames that move alike then
    /// have none between them.
    pub fn join_neighbours(chain: &mut Vec<Self>) {
        let mut kept = 0;
        for at in 0..chain.len() {
            let next = chain[at];
            let is_alike = |last: &&mut Self| match [last.spin, next.spin].map(|spin| spin == Vec3::zeros()) {
                [false, false] => last.pivot == next.pivot && last.spin.cross(&next.spin) == Vec3::zeros(),
                [is_first_slide, is_second_slide] => is_first_slide && is_second_slide,
            };
            if let Some(last) = chain[..kept].last_mut().filter(is_alike) {
                (last.spin, last.slide) = (last.spin + next.spin, last.slide + next.slide);
                kept -= usize::from(last.is_zero());
            } else {
                (chain[kept], kept) = (next, kept + 1);
            }
        }
        chain.truncate(kept);
    }
}

/// Bounds on how some points of one frame move in the other.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rates {
    pub speed: f64,
    pub acceleration: f64,
    /// Along a unit vector `n` of the other frame, the acceleration is at most `|n × swirl| + wobble`.
    pub swirl: Vec3,
    pub wobble: f64,
}

impl Rates {
    pub fn acceleration_along(&self, normal: &Vec3) -> f64 {
        if self.acceleration == 0.0 {
            return 0.0;
        }
        min(length(&normal.cross(&self.swirl)) + self.wobble, self.acceleration)
    }
}

/// The points of a frame whose rates are wanted: those within `radius` of the hull of `corners`.
#[derive(Clone, Copy)]
pub struct Extent<'a> {
    pub corners: &'a [Vec3],
    pub radius: f64,
    /// Whether only the set of points matters, and a turn about its own z axis leaves that as it is.
    pub is_round: bool,
}

impl<'a> Extent<'a> {
    pub fn of(corners: &'a [Vec3]) -> Self {
        Self { corners, radius: 0.0, is_round: false }
    }

    pub fn ball(centre: &'a Vec3, radius: f64) -> Self {
        Self { radius, ..Self::of(std::slice::from_ref(centre)) }
    }
}

#[derive(Clone, Copy)]
pub struct RelativeMotion<'a> {
    trajectories: [&'a dyn Trajectory; 2],
    twists: &'a [Twist],
    /// Bounds how far the poses' matrices are from what the twists make of them, in a unit of time.
    distortion: f64,
    /// The poses at time 1/2.
    middle: [Pose; 2],
    /// The motion runs from time 0 to this.
    end: f64,
    turn_rate: f64,
    /// The axis of the fastest turn, or zero.
    axis: Vec3,
    /// The greatest sine between that and any other axis at time 1/2.
    tilt: f64,
    magnitude: f64,
    /// See [`RelativeMotion::slip`]: a length, and an angle.
    slip: Option<[f64; 2]>,
}

impl<'a> RelativeMotion<'a> {
    /// `twists` lead from A to B, and are in the frame of the poses at time 1/2. Their signs do not matter.
    pub fn new(trajectories: [&'a dyn Trajectory; 2], twists: &'a [Twist], distortion: f64) -> Self {
        let (mut turn_rate, mut fastest, mut magnitude) = (0.0, Vec3::zeros(), 0.0);
        for twist in twists.iter().filter(|twist| twist.spin != Vec3::zeros()) {
            turn_rate += length(&twist.spin);
            fastest = if max_abs(&twist.spin) > max_abs(&fastest) { twist.spin } else { fastest };
            magnitude = max(magnitude, max_abs(&twist.pivot));
        }
        let axis = unit(&fastest).unwrap_or_default();
        let tilts = twists.iter().filter_map(|twist| Some(length(&axis.cross(&unit(&twist.spin)?))));
        let middle = trajectories.map(|trajectory| trajectory.at(0.5));
        let travel: f64 = twists.iter().map(|twist| max_abs(&twist.slide)).sum();
        magnitude = middle.iter().fold(magnitude, |most, pose| max(most, max_abs(&pose.translation()))) + travel / 2.0;
        let slip = (turn_rate + travel + distortion == 0.0).then_some([0.0; 2]);
        let tilt = tilts.fold(0.0, max);
        Self { trajectories, twists, distortion, middle, end: 1.0, turn_rate, axis, tilt, magnitude, slip }
    }

    /// Notes that the twists cancel, but for this length and this angle.
    pub fn with_slip(self, slip: [f64; 2]) -> Self {
        Self { slip: Some(slip), ..self }
    }

    /// The same motion, going on for up to `time` more, as far as its bounds stay useful.
    pub fn extended(&self, time: f64) -> Self {
        let most = min(pow2(20), 1.0 / (self.turn_rate + pow2(14) * self.distortion));
        Self { end: 1.0 + min(time, most), ..*self }
    }

    pub fn end(&self) -> f64 {
        self.end
    }

    pub fn at(&self, time: f64) -> [Pose; 2] {
        [self.trajectories[0].at(time), self.trajectories[1].at(time)]
    }

    /// Bounds the rate at which one frame turns in the other.
    pub fn turn_rate(&self) -> f64 {
        self.turn_rate + self.distortion
    }

    /// About the largest coordinate that goes into a pose.
    pub fn magnitude(&self) -> f64 {
        self.magnitude
    }

    /// If the frames are known to move nearly as one, how far points move against each other whose distances from their
    /// origins sum to `radii`.
    pub fn slip(&self, radii: f64) -> Option<f64> {
        self.slip.map(|[length, angle]| length + angle * radii)
    }

    /// The map from the frame `side` to the other one, from the poses at some time.
    pub fn between(poses: &[Pose; 2], side: usize) -> (Mat3, Vec3) {
        let (own, other) = (&poses[side], &poses[1 - side]);
        let inverse = other.inverse_rotation();
        (inverse * own.rotation(), inverse * (own.translation() - other.translation()))
    }

    /// How some points of the frame `side` move in the other, at any time.
    pub fn rates(&self, side: usize, extent: Extent) -> Rates {
        let (pose, count) = (&self.middle[side], self.twists.len());
        if self.turn_rate() == 0.0 {
            return Rates { speed: self.twists.iter().map(|twist| length(&twist.slide)).sum(), ..Rates::default() };
        }
        let (half, turn) = (self.end - 0.5, self.turn_rate * (self.end - 0.5));
        // An axis leaves the main one no faster than the others turn it, which is `turn_rate` times their own tilts.
        let tilt = if self.tilt > 0.0 { min(self.tilt * libm::exp(turn), 1.0) } else { 0.0 };
        // `across` is the part of the speed that is at right angles to the main axis.
        let (mut speed, mut across, mut acceleration) = (0.0, 0.0, 0.0);
        for step in 0..count {
            let twist = &self.twists[if side == 0 { step } else { count - 1 - step }];
            let (rate, slide) = (length(&twist.spin), length(&twist.slide));
            if rate > 0.0 && !(extent.is_round && speed == 0.0 && self.is_own_axis(pose, twist, &extent)) {
                let arms = extent.corners.iter().map(|corner| twist.spin.cross(&(pose.apply(corner) - twist.pivot)));
                let carried = min(speed, across + tilt * (1.0 + turn) * speed);
                let own = arms.fold(0.0, |most, arm| max(most, length(&arm))) + rate * (extent.radius + half * carried);
                acceleration += rate * (own + 2.0 * carried);
                (speed, across) = (speed + own, across + own);
            }
            if slide > 0.0 {
                (speed, across) = (speed + slide, across + length(&self.axis.cross(&twist.slide)));
            }
        }
        // Distortion moves a point by a term that is linear in time and is turned by the twists. It is below
        // `distortion` times the frames' reach, and its second derivative below the product of the rates.
        let mut bent = 0.0;
        if self.distortion > 0.0 {
            let size = extent.corners.iter().fold(0.0, |most, corner| max(most, length(corner))) + extent.radius;
            let apart = length(&(self.middle[1].translation() - self.middle[0].translation()));
            let (reach, distortion) = (2.0 * size + apart + half * speed, self.distortion * (0.5 + half));
            bent = 8.0 * distortion * (self.turn_rate() * (1.0 + self.turn_rate) * reach + speed);
            speed += 2.0 * distortion * (1.0 + self.turn_rate) * reach;
        }
        // The factor covers lengths that a pose stretches, and all rounding here.
        let (speed, acceleration) = (1.001 * speed, 1.001 * acceleration);
        let (swirl, wobble) = match tilt < 0.5 {
            true => (self.middle[1 - side].inverse_rotation() * self.axis * acceleration, tilt * acceleration),
            false => (Vec3::zeros(), acceleration),
        };
        Rates { speed, acceleration: acceleration + bent, swirl, wobble: wobble + bent }
    }

    /// Whether a twist turns a frame about its z axis, to within far less than any gap tolerance.
    fn is_own_axis(&self, pose: &Pose, twist: &Twist, extent: &Extent) -> bool {
        let size = extent.corners.iter().fold(0.0, |most, corner| max(most, max_abs(corner)));
        let off_axis = length(&twist.spin.cross(&(pose.translation() - twist.pivot)))
            + size * length(&twist.spin.cross(&pose.rotation().column(2)));
        off_axis <= pow2(-44) * size + pow2(-49) * self.magnitude
    }
}
