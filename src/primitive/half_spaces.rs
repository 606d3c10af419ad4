//! The point nearest to a goal within some half-spaces.

use crate::math::{Vec3, length, max_abs, pow2, unit};
use arrayvec::ArrayVec;

/// Normals whose volume is below this are taken as parallel. Rounding moves their common point by under 2^-30 of the
/// lengths.
const LEAST_VOLUME: f64 = pow2(-22);

/// Half-spaces `normal · x >= offset`, with normals of unit length.
#[derive(Clone, Default)]
pub struct Planes(ArrayVec<(Vec3, f64), { Planes::CAPACITY }>);

impl Planes {
    pub const CAPACITY: usize = 24;

    /// Adds a half-space, dropping the oldest if there is no room.
    pub fn add(&mut self, normal: Vec3, offset: f64) {
        if self.0.is_full() {
            self.0.remove(0);
        }
        self.0.push((normal, offset));
    }

    /// The feasible point nearest to `goal`, if any. It is on none, one, two or three of the planes, and we try them
    /// all.
    pub fn nearest(&self, goal: &Vec3) -> Option<Vec3> {
        // Measured from the goal, each offset is how far the goal lies on the wrong side.
        let planes: ArrayVec<_, { Self::CAPACITY }> =
            self.0.iter().map(|(n, offset)| (*n, offset - n.dot(goal))).collect();
        let mut best: Option<(f64, Vec3)> = None;
        let mut offer = |point: Vec3| {
            let (distance, rounding) = (length(&point), pow2(-44) * (max_abs(&point) + max_abs(goal)));
            let is_clear = || planes.iter().all(|(normal, offset)| normal.dot(&point) >= offset - rounding);
            if best.is_none_or(|best| distance < best.0) && is_clear() {
                best = Some((distance, point));
            }
        };
        offer(Vec3::zeros());
        for (i, &(a, offset)) in planes.iter().enumerate() {
            let on_one = a * offset;
            offer(on_one);
            // Each further plane is reached along those so far, so the point stays on them however flat the angle is.
            let onto = |from: Vec3, along: Vec3, (normal, offset): (Vec3, f64)| {
                let rate = normal.dot(&along);
                (rate.abs() > LEAST_VOLUME).then(|| from + along * ((offset - normal.dot(&from)) / rate))
            };
            for (j, &second) in planes.iter().enumerate().take(i) {
                let Some(crease) = unit(&a.cross(&(second.0 - a * a.dot(&second.0)))) else { continue };
                let Some(on_two) = onto(on_one, crease.cross(&a), second) else { continue };
                offer(on_two);
                planes[..j].iter().filter_map(|&third| onto(on_two, crease, third)).for_each(&mut offer);
            }
        }
        best.map(|best| goal + best.1)
    }
}
