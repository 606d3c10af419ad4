//! A tree of joints, and where it is in a state or between two.

use crate::math::{MAX_COORDINATE, Mat3, Motion, Pose, Twist, Vec3, check_range, pow2};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory::{self, TryPush};

pub const MAX_JOINTS: usize = 1 << 20;

/// The most joints from the world to a link.
pub const MAX_DEPTH: usize = 1024;

/// The most that a joint may turn from one state to the next, in radians.
pub const MAX_TURN: f64 = pow2(16);

#[derive(Clone, Copy, Debug)]
pub enum JointKind {
    /// About a unit vector, along which it advances by `pitch` in each radian.
    Revolute {
        axis: Vec3,
        pitch: f64,
    },
    Prismatic {
        axis: Vec3,
    },
    /// Its value is a pose, and it moves as in a cast.
    Free,
}

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub kind: JointKind,
    pub parent: Option<usize>,
    pub origin: Pose,
}

/// A pose that is not checked, since it is a product of those that were.
#[derive(Clone, Copy)]
pub struct Frame {
    pub rotation: Mat3,
    pub origin: Vec3,
}

impl Frame {
    pub fn of(pose: &Pose) -> Self {
        Self { rotation: pose.rotation(), origin: pose.translation() }
    }

    #[inline]
    pub fn after(&self, first: &Self) -> Self {
        Self { rotation: self.rotation * first.rotation, origin: self.rotation * first.origin + self.origin }
    }

    pub fn pose(&self) -> Pose {
        Pose::in_range(&self.rotation, &self.origin)
    }
}

pub struct Linkage {
    pub joints: Vec<Joint>,
    /// By joint: the sum of the orthonormality errors of the origins from the world down to it.
    pub errors: Vec<f64>,
    /// The numbers in a state.
    pub width: usize,
}

/// What one joint does from one state to the next.
#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "a box would be allocated for each state")]
enum Move {
    /// The angle and the advance, each at the start and its change.
    Screw {
        axis: Vec3,
        angle: [f64; 2],
        advance: [f64; 2],
    },
    Free(Motion),
}

impl Linkage {
    pub fn new(joints: Vec<Joint>) -> Result<Self> {
        let (mut errors, mut depths) = (memory::with_capacity(joints.len())?, memory::with_capacity(joints.len())?);
        for (at, joint) in joints.iter().enumerate() {
            if let Some(parent) = joint.parent.filter(|&parent| parent >= at) {
                fail!(Index, "joints[{at}]: parent: is {parent}, which is no earlier joint; a cycle is not allowed");
            }
            depths.push(joint.parent.map_or(1, |parent| depths[parent] + 1));
            errors.push(joint.parent.map_or(0.0, |parent| errors[parent]) + joint.origin.orthonormality_error());
            if depths[at] > MAX_DEPTH {
                fail!(Limit, "joints[{at}]: ends a chain of more than the limit of {MAX_DEPTH} joints");
            }
            check_rigid(errors[at]).about("origin").about_item("joints", at)?;
        }
        Ok(Self { width: joints.iter().map(Joint::width).sum(), joints, errors })
    }

    /// Each joint's values in a state.
    fn values<'a>(&self, mut state: &'a [f64]) -> impl Iterator<Item = (&Joint, &'a [f64])> {
        self.joints.iter().map(move |joint| (joint, state.split_off(..joint.width()).unwrap_or_default()))
    }

    /// Refuses values that are out of range and, with the state `before`, steps that cannot be taken.
    pub fn check(&self, before: Option<&[f64]>, state: &[f64]) -> Result<()> {
        let check = |(joint, from): (&Joint, &[f64]), to: &[f64]| {
            check_range(to, MAX_COORDINATE)?;
            match joint.step(from, to)? {
                Move::Screw { angle, .. } if angle[1].abs() > MAX_TURN => {
                    fail!(Limit, "turns by {:e} radians in one step, more than the limit of {MAX_TURN}", angle[1].abs())
                }
                Move::Screw { advance, .. } => check_range(&[advance[0] + advance[1]], MAX_COORDINATE),
                Move::Free(_) => Ok(()),
            }
        };
        let mut steps = self.values(before.unwrap_or(state)).zip(self.values(state)).enumerate();
        steps.try_for_each(|(at, (from, to))| check(from, to.1).about_item("joints", at))
    }

    /// The nearest joint that carries both of two, or is one of them.
    pub fn common(&self, [mut a, mut b]: [Option<usize>; 2]) -> Option<usize> {
        // A parent comes before its children.
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.joints[(*later)?].parent;
        }
        a
    }

    /// The joints from one up to, but without, another that carries it.
    pub fn upwards(&self, from: Option<usize>, to: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(from, |&joint| self.joints[joint].parent).take_while(move |&joint| Some(joint) != to)
    }
}

/// Refuses a product of poses with this sum of orthonormality errors, if it might be no pose.
pub fn check_rigid(error: f64) -> Result<()> {
    if error > Pose::MAX_ORTHONORMALITY_ERROR {
        fail!(Invalid, "with the origins above it, it is {error:.1e} from orthonormal; give rotations as doubles");
    }
    Ok(())
}

impl Joint {
    fn width(&self) -> usize {
        if let JointKind::Free = self.kind { 12 } else { 1 }
    }

    fn step(&self, from: &[f64], to: &[f64]) -> Result<Move> {
        let (start, change) = (from[0], to[0] - from[0]);
        Ok(match self.kind {
            JointKind::Revolute { axis, pitch } => {
                // Whole turns are dropped, or the rounding of a large angle would shake the links.
                let angle = if start.abs() > 8.0 { libm::atan2(libm::sin(start), libm::cos(start)) } else { start };
                Move::Screw { axis, angle: [angle, change], advance: [start * pitch, change * pitch] }
            }
            JointKind::Prismatic { axis } => Move::Screw { axis, angle: [0.0; 2], advance: [start, change] },
            JointKind::Free => {
                let pose = |values: &[f64]| Pose::new(&[0, 4, 8].map(|row| [0, 1, 2, 3].map(|k| values[row + k])));
                Move::Free(Motion::new(&pose(from)?, &pose(to)?)?)
            }
        })
    }
}

/// A linkage on its way from one state, at time 0, to the next.
pub struct Step<'a> {
    pub linkage: &'a Linkage,
    moves: Vec<Move>,
}

impl<'a> Step<'a> {
    pub fn new(linkage: &'a Linkage) -> Self {
        Self { linkage, moves: Vec::new() }
    }

    pub fn set(&mut self, [from, to]: [&[f64]; 2]) -> Result<()> {
        self.moves.clear();
        let mut steps = self.linkage.values(from).zip(self.linkage.values(to));
        steps.try_for_each(|((joint, from), (_, to))| self.moves.try_push(joint.step(from, to)?))
    }

    /// A joint's frame in that of its parent.
    #[inline]
    pub fn local(&self, joint: usize, time: f64) -> Frame {
        let own = match &self.moves[joint] {
            Move::Screw { axis, angle, advance } => {
                // Rodrigues' formula, with the sine of `libm`, which has the same bits on every platform.
                let (sine, cosine) = libm::sincos(0.5 * (angle[0] + angle[1] * time));
                let square = axis * axis.transpose() - Mat3::identity();
                let rotation = Mat3::identity() + (axis.cross_matrix() * cosine + square * sine) * (2.0 * sine);
                Frame { rotation, origin: axis * (advance[0] + advance[1] * time) }
            }
            Move::Free(motion) => Frame::of(&motion.at(time)),
        };
        Frame::of(&self.linkage.joints[joint].origin).after(&own)
    }

    /// All the joints' frames in the world.
    pub fn frames(&self, time: f64, frames: &mut Vec<Frame>) -> Result<()> {
        frames.clear();
        self.linkage.joints.iter().enumerate().try_for_each(|(at, joint)| {
            let local = self.local(at, time);
            frames.try_push(joint.parent.map_or(local, |parent| frames[parent].after(&local)))
        })
    }

    /// A joint's twists from its parent's side on, in the frame of its origin, and the distortion that it adds.
    pub fn twists(&self, joint: usize, time: f64) -> ([Twist; 2], f64) {
        match &self.moves[joint] {
            Move::Screw { axis, angle, advance } => {
                let twist = Twist { spin: axis * angle[1], pivot: Vec3::zeros(), slide: axis * advance[1] };
                ([twist, Twist::default()], 0.0)
            }
            Move::Free(motion) => (motion.twists(time), motion.blend_rate()),
        }
    }

    /// The most that any link turns.
    pub fn turn(&self) -> Result<f64> {
        let mut turns: Vec<f64> = memory::with_capacity(self.moves.len())?;
        for (at, joint) in self.linkage.joints.iter().enumerate() {
            let own: f64 = self.twists(at, 0.0).0.iter().map(|twist| twist.spin.norm()).sum();
            turns.push(joint.parent.map_or(0.0, |parent| turns[parent]) + own);
        }
        Ok(turns.into_iter().fold(0.0, f64::max))
    }
}
