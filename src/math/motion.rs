//! Rigid motion between two poses.

use super::{Mat3, Pose, RelativeMotion, Trajectory, Twist, Vec3, length};
use crate::runtime::error::{Result, fail};
use nalgebra::{Rotation3, UnitQuaternion};

/// A motion from one pose at time 0 to another at time 1: the origin moves in a straight line, and the shape rotates
/// about a fixed axis by the smaller angle.
///
/// Two nearly orthonormal matrices do not differ by a rotation alone. The remainder is blended in linearly, so that the
/// motion ends exactly at the end pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    start: Pose,
    end: Pose,
    /// The rotation axis: of unit length, or zero.
    axis: Vec3,
    angle: f64,
    blend: Mat3,
    turn_rate: f64,
}

impl Motion {
    pub fn new(start: &Pose, end: &Pose) -> Result<Self> {
        if start.is_mirror() != end.is_mirror() {
            fail!(Invalid, "one of start and end is a mirror and the other is not, so no motion joins them");
        }
        let mut motion = Self { end: *end, ..Self::resting(start) };
        if start.rotation() != end.rotation() {
            let turn = Rotation3::from_matrix_unchecked(end.rotation() * start.inverse_rotation());
            let turn = UnitQuaternion::from_rotation_matrix(&turn);
            motion.axis = super::unit(&turn.imag()).unwrap_or_default() * 1f64.copysign(turn.w);
            motion.angle = 2.0 * libm::atan2(length(&turn.imag()), turn.w.abs());
            motion.blend = end.rotation() - motion.rotation_at(1.0);
            motion.turn_rate = 1.001 * (motion.angle + 2.0 * motion.blend_rate());
        }
        Ok(motion)
    }

    /// A pure translation from `start` to the position `to`.
    pub fn sliding(start: &Pose, to: &Vec3) -> Self {
        Self {
            start: *start,
            end: start.moved_to(to),
            axis: Vec3::zeros(),
            angle: 0.0,
            blend: Mat3::zeros(),
            turn_rate: 0.0,
        }
    }

    pub fn resting(pose: &Pose) -> Self {
        Self::sliding(pose, &pose.translation())
    }

    /// The rotation at `time`, by Rodrigues' formula. The sine is `libm`'s, which has the same bits on every platform.
    fn rotation_at(&self, time: f64) -> Mat3 {
        let (sine, cosine) = libm::sincos(0.5 * self.angle * time);
        let across = self.axis.cross_matrix() * self.start.rotation();
        self.start.rotation() + (across * cosine + self.axis.cross_matrix() * across * sine) * (2.0 * sine)
    }

    pub fn at(&self, time: f64) -> Pose {
        if time == 0.0 || time == 1.0 {
            return if time == 0.0 { self.start } else { self.end };
        }
        let origin = self.start.translation() + self.shift() * time;
        match self.turn_rate() {
            0.0 => self.start.moved_to(&origin),
            _ => Pose::in_range(&(self.rotation_at(time) + self.blend * time), &origin),
        }
    }

    pub fn start(&self) -> &Pose {
        &self.start
    }

    pub fn end(&self) -> &Pose {
        &self.end
    }

    /// The velocity of the origin.
    pub fn shift(&self) -> Vec3 {
        self.end.translation() - self.start.translation()
    }

    /// Bounds the speed about the origin of a point at unit distance from it.
    pub fn turn_rate(&self) -> f64 {
        self.turn_rate
    }

    fn spin(&self) -> Vec3 {
        self.axis * self.angle
    }

    /// Bounds the speed that the blend gives a point at unit distance from the origin.
    pub fn blend_rate(&self) -> f64 {
        self.blend.abs().sum()
    }

    /// The slide and the turn that it is made of, where they are at some time.
    pub fn twists(&self, time: f64) -> [Twist; 2] {
        let pivot = self.start.translation() + self.shift() * time;
        [Twist { slide: self.shift(), ..Twist::default() }, Twist { spin: self.spin(), pivot, slide: Vec3::zeros() }]
    }

    /// Runs `work` on the motion of two shapes against each other.
    pub fn relative<T>([a, b]: [&Self; 2], work: impl FnOnce(&RelativeMotion) -> T) -> T {
        let twists = [a.twists(0.5)[1], Twist { slide: b.shift() - a.shift(), ..Twist::default() }, b.twists(0.5)[1]];
        let blend = a.blend_rate() + b.blend_rate();
        // Two shapes move as one if they have the same translation, and the same rotation about one axis.
        let orbit = a.spin().cross(&(b.start.translation() - a.start.translation()));
        let slip = [length(&twists[1].slide) + length(&orbit), length(&(a.spin() - b.spin())) + blend];
        work(&RelativeMotion::new([a, b], &twists, blend).with_slip(if a == b { [0.0; 2] } else { slip }))
    }
}

impl Trajectory for Motion {
    fn at(&self, time: f64) -> Pose {
        Motion::at(self, time)
    }
}
