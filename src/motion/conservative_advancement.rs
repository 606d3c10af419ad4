//! The time of impact of two moving convex shapes: when they first come within some gap.
//!
//! The method is conservative advancement, after Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems"
//! (1996), with a second-order bound instead of his bound on speed. One shape holds a separating plane. The other's
//! height above it is measured at both ends of a step, and lies above the chord between those less a parabola for the
//! rotation. So a slide or a spin about the normal takes one step, and an approach converges as Newton's method does.
//!
//! Where that is slow, each corner gets its own parabola, and either shape may hold the plane. A corner on the axis of
//! a hinge has none, so a lid that opens about the edge on which it rests takes few steps.

use super::tolerances::CastTolerances;
use crate::convex::{Contact, Convex, Core, PosedConvex, pair};
use crate::math::{self, Extent, Pose, Rates, RelativeMotion, Vec3, length, max, min};
use crate::runtime::context::Context;
use crate::runtime::error::{Result, fail};

/// The most steps. For each radian they go as the square root of the size over the gap tolerance, which is under 2^20.
const MAX_STEPS: usize = 1 << 23;

/// The most steps without rotation, when each at least halves the gap or its rate of closing. Only an inconsistent
/// callback takes more.
const MAX_STRAIGHT_STEPS: usize = 1 << 10;

/// The steps after which corners are bounded one by one.
const QUICK_STEPS: usize = 3;

/// The time and the contact at which an advancement has stopped.
#[derive(Clone, Copy)]
pub struct TimeOfImpact {
    pub time: f64,
    pub contact: Contact,
}

/// A time, and both poses then.
#[derive(Clone, Copy)]
struct Moment {
    time: f64,
    poses: [Pose; 2],
}

impl Moment {
    /// A unit vector of another moment, as the shape `holder` has turned it since.
    fn carried(&self, holder: usize, since: &Self, normal: &Vec3) -> Vec3 {
        let (now, then) = (&self.poses[holder], &since.poses[holder]);
        if now.rotation() == then.rotation() {
            return *normal;
        }
        math::unit(&(now.rotation() * (then.inverse_rotation() * normal))).unwrap_or(*normal)
    }

    fn in_frame(&self, holder: usize, normal: &Vec3) -> Vec3 {
        self.poses[holder].rotation().tr_mul(normal)
    }
}

#[derive(Clone, Copy)]
pub struct MovingConvexPair<'a> {
    shapes: [&'a Convex; 2],
    motion: &'a RelativeMotion<'a>,
    /// The shape in whose frame the other's path bends less, and the rates of that other.
    holder: usize,
    rates: Rates,
    context: &'a Context<'a>,
}

/// Runs `work` on points whose hull holds a core, and tells it whether that hull is the core.
fn with_corners<T>(shape: &Convex, work: impl FnOnce(&[Vec3], bool) -> T) -> T {
    match &shape.core {
        Core::Triangle(corners) => work(corners, true),
        Core::Point | Core::Segment { .. } => work(&[shape.bounds.min, shape.bounds.max], true),
        core => work(&shape.bounds.corners(), matches!(core, Core::Box { .. })),
    }
}

impl<'a> MovingConvexPair<'a> {
    pub fn new(shapes: [&'a Convex; 2], motion: &'a RelativeMotion<'a>, context: &'a Context<'a>) -> Self {
        let mut pair = Self { shapes, motion, holder: 0, rates: Rates::default(), context };
        if motion.turn_rate() > 0.0 {
            let [a, b] = [0, 1].map(|side| {
                let is_round = shapes[side].is_round_about_z();
                with_corners(shapes[side], |corners, _| motion.rates(side, Extent { is_round, ..Extent::of(corners) }))
            });
            (pair.holder, pair.rates) = if a.acceleration < b.acceleration { (1, a) } else { (0, b) };
        }
        pair
    }

    fn rotates(&self) -> bool {
        self.rates.acceleration > 0.0
    }

    fn moment(&self, time: f64) -> Moment {
        Moment { time, poses: self.motion.at(time) }
    }

    fn posed<'m>(&'m self, at: &'m Moment) -> [PosedConvex<'m>; 2] {
        [0, 1].map(|side| PosedConvex { shape: self.shapes[side], pose: &at.poses[side] })
    }

    fn gap_along(&self, at: &Moment, normal: &Vec3) -> Result<f64> {
        let [a, b] = self.posed(at);
        pair::gap_along(a, b, normal)
    }

    /// The sum of the shapes' widths along the normal of a contact. They cannot overlap by more than half of it.
    fn width(&self, at: &Moment, contact: &Contact) -> Result<f64> {
        Ok(-contact.gap - self.gap_along(at, &-contact.normal)?)
    }

    /// When the gap last fell to `resting_gap` between the time `from` and an impact below that, with the normal of the
    /// impact.
    pub fn entry(
        &self,
        from: f64,
        toi: &TimeOfImpact,
        resting_gap: f64,
        tolerances: &CastTolerances,
    ) -> Result<TimeOfImpact> {
        // Stay a gap tolerance clear, so that the next cast can tell which side each shape is on.
        let tolerances = tolerances.at(max(resting_gap, tolerances.gap_tolerance));
        // Without rotation the gap is convex in time, and falls to any value only once.
        let tries = if self.rotates() { 16 } else { 1 };
        let mut start = from;
        for time in (1..tries).rev().map(|n| from + (toi.time - from) * f64::from(n) / f64::from(tries)) {
            if self.contact(&self.moment(time), None, &tolerances)?.gap > tolerances.max_distance() {
                start = time;
                break;
            }
        }
        let TimeOfImpact { time, contact } = self.advance([start, toi.time], &tolerances, toi.time)?.unwrap_or(*toi);
        Ok(TimeOfImpact { time, contact: Contact { normal: toi.contact.normal, ..contact } })
    }

    /// The contact at a moment, whose gap is the separation along its normal, and so a proven lower bound.
    fn contact(&self, at: &Moment, hint: Option<Vec3>, tolerances: &CastTolerances) -> Result<Contact> {
        let [a, b] = self.posed(at);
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
    }

    /// The first impact between two times. No step depends on `limit`, after which an impact is of no interest.
    pub fn advance(
        &self,
        [mut time, end]: [f64; 2],
        tolerances: &CastTolerances,
        limit: f64,
    ) -> Result<Option<TimeOfImpact>> {
        let (mut least, gap_tolerance) = (tolerances.target_gap, tolerances.gap_tolerance);
        let (mut trial, mut guards_tunnelling) = (end - time, tolerances.guards_tunnelling);
        let (mut target_gap, mut before, last) = (least, None::<(Moment, Vec3)>, self.moment(end));
        let steps = if self.rotates() { MAX_STEPS } else { MAX_STRAIGHT_STEPS };
        for step in 0..steps {
            self.context.check()?;
            if time > limit {
                return Ok(None);
            }
            let now = self.moment(time);
            let old = before.map(|(then, normal)| (time - then.time, now.carried(self.holder, &then, &normal)));
            let contact = self.contact(&now, old.map(|old| old.1), tolerances)?;
            match old {
                None if tolerances.resting_gap.is_some() => {
                    least = min(least, contact.gap - 4.0 * gap_tolerance);
                    // With no width, shapes that touch at the start are on neither side of each other.
                    guards_tunnelling &=
                        contact.gap > gap_tolerance || self.width(&now, &contact)? > 8.0 * gap_tolerance;
                }
                Some((_, normal)) if target_gap > least && contact.normal.dot(&normal) < 0.0 => {
                    // The last step has taken the shapes through each other, by less than its target gap allows.
                    let gap = self.gap_along(&now, &normal)?;
                    if gap <= target_gap + gap_tolerance && contact.gap <= -target_gap {
                        return Ok(Some(TimeOfImpact { time, contact: Contact { gap, normal, ..contact } }));
                    }
                }
                _ => {}
            }
            target_gap = if guards_tunnelling {
                max(least, -0.4 * self.width(&now, &contact)? - 2.0 * gap_tolerance)
            } else {
                least
            };
            if contact.gap <= target_gap + gap_tolerance {
                return Ok(Some(TimeOfImpact { time, contact }));
            }
            let (min_gap, normal) = (target_gap + gap_tolerance / 2.0, contact.normal);
            let mut next = self.safe_until([&now, &last], &contact, &normal, min_gap)?;
            if next < end && self.rotates() {
                // A shorter chord bends less. Extrapolating the normal's rotation follows two edges that cross.
                let soon = self.moment(min(time + min(trial, (end - time) / 2.0), end));
                let turned =
                    old.and_then(|(step, old)| math::unit(&(normal + (normal - old) * ((soon.time - time) / step))));
                for normal in [Some(normal), turned].iter().flatten() {
                    next = max(next, self.safe_until([&now, &soon], &contact, normal, min_gap)?);
                }
                if step >= QUICK_STEPS {
                    let later = self.moment(min(time + 0.5 / self.motion.turn_rate(), end));
                    for (holder, until) in [(0, &later), (1, &later), (0, &soon), (1, &soon)] {
                        if until.time > next {
                            next = max(next, self.corners_safe_until(holder, [&now, until], &normal, min_gap)?);
                        }
                    }
                }
            }
            if next >= end {
                return Ok(None);
            }
            let next = max(next, time.next_up());
            (before, trial, time) = (Some((now, normal)), 3.0 * (next - time), next);
        }
        fail!(NoConvergence, "a, b: the cast found no answer in {steps} steps; is each shape convex?")
    }

    /// A time until which the gap certainly stays above `min_gap`. It is measured along a vector that, in the holder's
    /// frame, goes linearly from the normal of `contact` at the start to `normal` at the end.
    ///
    /// For any point of each shape, that vector `n` and the vector `w` between the points have
    /// `(n·w)'' = 2 n'·w' + n·w''`. `n` is shorter than 1 by at most `|n'|² s (1 - s)` at the fraction `s` of the step,
    /// which matters only to an overlap and to the radii.
    fn safe_until(&self, [start, end]: [&Moment; 2], contact: &Contact, normal: &Vec3, min_gap: f64) -> Result<f64> {
        let (step, turn) = (end.time - start.time, normal - contact.normal);
        let mut bend = 0.0;
        if self.rotates() {
            let acceleration = |normal: &Vec3| self.rates.acceleration_along(&start.in_frame(self.holder, normal));
            bend = 2.0 * step * length(&turn) * self.rates.speed
                + step * step * max(acceleration(&contact.normal), acceleration(normal))
                + 2.0 * turn.norm_squared() * max(-min_gap, 0.0);
        }
        let last = self.gap_along(end, &end.carried(self.holder, start, normal))?;
        Ok(time_above_zero([start.time, end.time], [contact.gap - min_gap, last - min_gap], bend))
    }

    /// [`Self::safe_until`] for a plane of either shape, and each corner of the other by itself.
    fn corners_safe_until(&self, holder: usize, ends: [&Moment; 2], normal: &Vec3, min_gap: f64) -> Result<f64> {
        let (mover, times) = (1 - holder, ends.map(|at| at.time));
        let (up, shape) = (if holder == 0 { *normal } else { -normal }, self.shapes[mover]);
        let (ups, local) = ([up, ends[1].carried(holder, ends[0], &up)], ends[0].in_frame(holder, &up));
        let tops = [self.posed(ends[0])[holder].support(&ups[0])?, self.posed(ends[1])[holder].support(&ups[1])?];
        let of_corner = |corner: &Vec3| {
            let room = |at: usize| ups[at].dot(&(ends[at].poses[mover].apply(corner) - tops[at])) - shape.radius;
            let acceleration = self.motion.rates(mover, Extent::ball(corner, 0.0)).acceleration_along(&local);
            let bend = acceleration * (times[1] - times[0]) * (times[1] - times[0]);
            time_above_zero(times, [max(room(0) - min_gap, 0.0), room(1) - min_gap], bend)
        };
        let of_all = |corners: &[Vec3]| corners.iter().map(of_corner).fold(times[1], min);
        Ok(match &shape.core {
            Core::Hull(hull) => of_all(hull.vertices()),
            _ => with_corners(shape, |corners, are_own| if are_own { of_all(corners) } else { times[0] }),
        })
    }
}

/// Until when a function certainly stays positive, given its values at two times, of which the first is not negative.
///
/// `bend` bounds its second derivative in units of that step, so at the fraction `s` of it the function is at least its
/// chord less `bend s (1 - s) / 2`.
fn time_above_zero([start, end]: [f64; 2], [room, last]: [f64; 2], bend: f64) -> f64 {
    // The bound is `room + slope s + curve s²`, scaled so that no square overflows.
    let scale = math::unit_scale(room + last.abs() + bend);
    let (room, slope, curve) = (room * scale, (last - room - bend / 2.0) * scale, bend / 2.0 * scale);
    let discriminant = slope * slope - 4.0 * curve * room;
    let fraction = if slope < 0.0 && discriminant >= 0.0 { 2.0 * room / (discriminant.sqrt() - slope) } else { 1.0 };
    if fraction >= 1.0 { end } else { start + fraction * (end - start) }
}
