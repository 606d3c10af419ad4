//! The time of impact of two moving convex shapes: when they first come within some gap.
//!
//! The method is conservative advancement, after Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems"
//! (1996), with a second-order bound instead of his bound on speed. The gap along a normal is measured at both ends of
//! a step, and lies above the chord between those less a parabola for the rotation. So a slide or a spin about the
//! normal takes one step, and an approach converges as Newton's method does.

use super::tolerances::CastTolerances;
use crate::convex::{Contact, Convex, PosedConvex, pair};
use crate::math::{self, Motion, Pose, Vec3, length, max, min, pow2};
use crate::runtime::context::Context;
use crate::runtime::error::{Result, fail};

/// The most steps. For each radian they go as the square root of the size over the gap tolerance, which is under 2^20.
const MAX_STEPS: usize = 1 << 23;

/// The most steps without rotation, when each at least halves the gap or its rate of closing. Only an inconsistent
/// callback takes more.
const MAX_STRAIGHT_STEPS: usize = 1 << 10;

#[derive(Clone, Copy)]
pub struct MovingConvex<'a> {
    shape: &'a Convex,
    motion: &'a Motion,
    /// No point of the core is farther than `arm` from the rotation axis, or moves about it faster than `speed`.
    arm: f64,
    speed: f64,
}

impl<'a> MovingConvex<'a> {
    pub fn new(shape: &'a Convex, motion: &'a Motion) -> Self {
        if motion.turn_rate() == 0.0 {
            return Self { shape, motion, arm: 0.0, speed: 0.0 };
        }
        let most = |of: &dyn Fn(&Vec3) -> f64| shape.bounds.corners().iter().map(of).fold(0.0, max);
        // A round shape that spins about its own axis stays as it is, to within far less than any gap tolerance.
        if shape.is_round_about_z() && motion.arm(&Vec3::z()) + motion.blend_rate() < pow2(-44) {
            return Self { shape, motion, arm: 0.0, speed: 0.0 };
        }
        let arm = most(&|corner| motion.arm(corner));
        Self { shape, motion, arm, speed: length(&motion.spin()) * arm + motion.blend_rate() * most(&length) }
    }

    /// Bounds the acceleration of the shape's points along a unit vector.
    fn acceleration(&self, along: &Vec3) -> f64 {
        length(&along.cross(&self.motion.spin())) * self.motion.turn_rate() * self.arm
    }
}

/// The time and the contact at which an advancement has stopped.
#[derive(Clone, Copy)]
pub struct TimeOfImpact {
    pub time: f64,
    pub contact: Contact,
}

#[derive(Clone, Copy)]
pub struct MovingConvexPair<'a> {
    pub pieces: [MovingConvex<'a>; 2],
    pub context: &'a Context<'a>,
}

impl MovingConvexPair<'_> {
    fn rotates(&self) -> bool {
        self.pieces.iter().any(|piece| piece.speed > 0.0)
    }

    fn with_bodies<T>(&self, time: f64, work: impl FnOnce(PosedConvex, PosedConvex) -> T) -> T {
        let poses: [Pose; 2] = self.pieces.map(|piece| piece.motion.at(time));
        work(
            PosedConvex { shape: self.pieces[0].shape, pose: &poses[0] },
            PosedConvex { shape: self.pieces[1].shape, pose: &poses[1] },
        )
    }

    fn gap_along(&self, time: f64, normal: &Vec3) -> Result<f64> {
        self.with_bodies(time, |a, b| pair::gap_along(a, b, normal))
    }

    /// The sum of the shapes' widths along the normal of a contact. They cannot overlap by more than half of it.
    fn width(&self, time: f64, contact: &Contact) -> Result<f64> {
        Ok(-contact.gap - self.gap_along(time, &-contact.normal)?)
    }

    /// When the gap last fell to `resting_gap` before an impact below that, with the normal of the impact.
    pub fn entry(&self, toi: &TimeOfImpact, resting_gap: f64, tolerances: &CastTolerances) -> Result<TimeOfImpact> {
        // Stay a gap tolerance clear, so that the next cast can tell which side each shape is on.
        let tolerances = tolerances.at(max(resting_gap, tolerances.gap_tolerance));
        // Without rotation the gap is convex in time, and falls to any value only once.
        let tries = if self.rotates() { 16 } else { 1 };
        let mut start = 0.0;
        for time in (1..tries).rev().map(|n| toi.time * f64::from(n) / f64::from(tries)) {
            if self.contact(time, None, &tolerances)?.gap > tolerances.max_distance() {
                start = time;
                break;
            }
        }
        let TimeOfImpact { time, contact } = self.advance([start, toi.time], &tolerances, toi.time)?.unwrap_or(*toi);
        Ok(TimeOfImpact { time, contact: Contact { normal: toi.contact.normal, ..contact } })
    }

    /// The contact at `time`, whose gap is the separation along its normal, and so a proven lower bound.
    fn contact(&self, time: f64, hint: Option<Vec3>, tolerances: &CastTolerances) -> Result<Contact> {
        self.with_bodies(time, |a, b| {
            let find = |is_fine: bool| -> Result<Contact> {
                let found = match pair::separated_contact(a, b, hint, is_fine)? {
                    Some(found) => found,
                    None if is_fine => pair::fine_contact(a, b)?,
                    None => pair::contact(a, b, hint)?,
                };
                Ok(Contact { gap: pair::gap_along(a, b, &found.normal)?, ..found })
            };
            let quick = find(false)?;
            let is_doubtful = quick.gap <= tolerances.max_distance()
                && (tolerances.curved_gap_error > tolerances.gap_tolerance / 4.0 || quick.gap < 0.0);
            if is_doubtful && tolerances.curved_gap_error > 0.0 { find(true) } else { Ok(quick) }
        })
    }

    /// The first impact between two times. No step depends on `limit`, after which an impact is of no interest.
    pub fn advance(
        &self,
        [mut time, end]: [f64; 2],
        tolerances: &CastTolerances,
        limit: f64,
    ) -> Result<Option<TimeOfImpact>> {
        let (mut least, gap_tolerance) = (tolerances.target_gap, tolerances.gap_tolerance);
        let (mut last, mut trial, mut guards_tunnelling) =
            (None::<(f64, Vec3)>, end - time, tolerances.guards_tunnelling);
        let mut target_gap = least;
        let steps = if self.rotates() { MAX_STEPS } else { MAX_STRAIGHT_STEPS };
        for _ in 0..steps {
            self.context.check()?;
            if time > limit {
                return Ok(None);
            }
            let contact = self.contact(time, last.map(|last| last.1), tolerances)?;
            match last {
                None if tolerances.resting_gap.is_some() => {
                    least = min(least, contact.gap - 4.0 * gap_tolerance);
                    // With no width, shapes that touch at the start are on neither side of each other.
                    guards_tunnelling &=
                        contact.gap > gap_tolerance || self.width(time, &contact)? > 8.0 * gap_tolerance;
                }
                Some((_, normal)) if target_gap > least && contact.normal.dot(&normal) < 0.0 => {
                    // The last step has taken the shapes through each other, by less than its target gap allows.
                    let gap = self.gap_along(time, &normal)?;
                    if gap <= target_gap + gap_tolerance && contact.gap <= -target_gap {
                        return Ok(Some(TimeOfImpact { time, contact: Contact { gap, normal, ..contact } }));
                    }
                }
                _ => {}
            }
            target_gap = if guards_tunnelling {
                max(least, -0.4 * self.width(time, &contact)? - 2.0 * gap_tolerance)
            } else {
                least
            };
            if contact.gap <= target_gap + gap_tolerance {
                return Ok(Some(TimeOfImpact { time, contact }));
            }
            let min_gap = target_gap + gap_tolerance / 2.0;
            let mut next = self.safe_until([time, end], &contact, &contact.normal, min_gap)?;
            if next < end && self.rotates() {
                // A shorter chord bends less. Extrapolating the normal's rotation follows two edges that cross.
                let until = min(time + min(trial, (end - time) / 2.0), end);
                let extrapolated =
                    last.map(|(step, old)| contact.normal + (contact.normal - old) * ((until - time) / step));
                for normal in
                    [Some(contact.normal), extrapolated.and_then(|normal| math::unit(&normal))].iter().flatten()
                {
                    next = max(next, self.safe_until([time, until], &contact, normal, min_gap)?);
                }
            }
            if next >= end {
                return Ok(None);
            }
            let next = max(next, time.next_up());
            (last, trial, time) = (Some((next - time, contact.normal)), 3.0 * (next - time), next);
        }
        fail!(NoConvergence, "a, b: the cast found no answer in {steps} steps; is each shape convex?")
    }

    /// A time until which the gap certainly stays above `min_gap`, measured along a vector that goes linearly from the
    /// normal of `contact` at `start` to `normal` at `end`.
    ///
    /// For any point of each shape, that vector `n` and the vector `w` between the points have
    /// `(n·w)'' = 2 n'·w' + n·w''`. With `bend` above that, in units of the step, `n·w` at the fraction `s` of it is at
    /// least its chord less `bend s (1 - s) / 2`. `n` is shorter than 1 by at most `|n'|² s (1 - s)`, which matters
    /// only to an overlap and to the radii.
    fn safe_until(&self, [start, end]: [f64; 2], contact: &Contact, normal: &Vec3, min_gap: f64) -> Result<f64> {
        let ([a, b], step, turn) = (&self.pieces, end - start, normal - contact.normal);
        let speed = turn.dot(&(b.motion.shift() - a.motion.shift())) + length(&turn) * (a.speed + b.speed);
        let acceleration = |piece: &MovingConvex| max(piece.acceleration(&contact.normal), piece.acceleration(normal));
        let bend = max(2.0 * step * speed + step * step * (acceleration(a) + acceleration(b)), 0.0)
            + 2.0 * turn.norm_squared() * max(-min_gap, 0.0);
        // The bound is `room + slope s + curve s²`, scaled so that no square overflows.
        let (room, last) = (contact.gap - min_gap, self.gap_along(end, normal)? - min_gap);
        let scale = math::unit_scale(room + last.abs() + bend);
        let (room, slope, curve) = (room * scale, (last - room - bend / 2.0) * scale, bend / 2.0 * scale);
        let discriminant = slope * slope - 4.0 * curve * room;
        let fraction =
            if slope < 0.0 && discriminant >= 0.0 { 2.0 * room / (discriminant.sqrt() - slope) } else { 1.0 };
        Ok(if fraction >= 1.0 { end } else { start + fraction * step })
    }
}
