//! Upper bounds on the depth of a patch, from parts of the other solid's boundary that all of it is near.
//!
//! The distance from a point or a triangle is convex, so over the triangle of a patch's corners it is greatest at one
//! of them.

use super::probe::Probe;
use super::push::slack;
use super::sample::Sample;
use crate::brep::Patch;
use crate::math::{self, Aabb, Triangle, Vec3, max, min};
use crate::primitive::closest;
use crate::runtime::error::Result;
use arrayvec::ArrayVec;

/// By the sides of the other solid's box.
pub fn by_box(probe: &Probe, patch: &Patch) -> f64 {
    let (own, other) = (Aabb::of_triangle(&patch.corners()).grown(patch.bulge), probe.other.bounds());
    min((own.max - other.min).inf(&(other.max - own.min)).min(), (other.max - other.min).min() / 2.0)
}

/// By the triangle that is nearest to its middle, if that is within `reach`.
pub fn by_triangle(probe: &Probe, patch: &Patch, reach: f64) -> Result<f64> {
    probe.spend(2)?;
    let nearest = probe.other.solid.boundary().nearest(&math::centroid(&patch.corners()), reach)?;
    Ok(nearest.map_or(f64::INFINITY, |nearest| {
        distances(patch, &nearest.triangle).max() + patch.bulge + probe.other.faces.deviation(nearest.index)
    }))
}

fn distances(patch: &Patch, triangle: &Triangle) -> Vec3 {
    patch.corners().map(|corner| closest::on_triangle(&corner, triangle).0).into()
}

/// By the nearest points of some samples, and their triangles. The least of several distances is at most any weighted
/// mean of them, which is convex too. Across a ridge, their slopes cancel in that.
pub fn by_samples(probe: &Probe, patch: &Patch, samples: &[Sample]) -> f64 {
    let (mut bound, mut rows, mut most_slack) = (f64::INFINITY, ArrayVec::<Vec3, 3>::new(), 0.0);
    for Sample { point, location, .. } in samples {
        // Depth changes no faster than a point moves, which is what counts outside.
        let from = |point: &Vec3| Vec3::from(patch.corners().map(|corner| math::norm(&(corner - point))));
        bound = min(bound, location.depth() + from(point).max());
        let (faces, triangle) = (probe.other.faces, location.nearest.triangle);
        let mut row = from(&location.nearest.point);
        if !faces.brep.is_plain() {
            let by_triangle =
                distances(patch, &faces.topology.triangle(triangle)).add_scalar(faces.deviation(triangle));
            row = if by_triangle.sum() < row.sum() { by_triangle } else { row };
        }
        _ = rows.try_push(row);
        most_slack = max(most_slack, slack(probe.other, triangle));
    }
    min(bound, least_mean(&rows)) + patch.bulge - most_slack
}

/// About the least, over weighted means of some rows, of the greatest entry. At the best mean, entries are equal.
fn least_mean(rows: &[Vec3]) -> f64 {
    let mut least = rows.iter().map(Vec3::max).fold(f64::INFINITY, min);
    for (a, b) in rows.iter().enumerate().flat_map(|(at, a)| rows[..at].iter().map(move |b| (a, b))) {
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            let share = (a[i] - a[j]) / (a[i] - a[j] - (b[i] - b[j]));
            if (0.0..=1.0).contains(&share) {
                least = min(least, (a + (b - a) * share).max());
            }
        }
    }
    if let [a, b, c] = rows {
        let differences = |k: usize| Vec3::new(a[k] - a[2], b[k] - b[2], c[k] - c[2]);
        let shares = differences(0).cross(&differences(1));
        let shares = shares / shares.sum();
        if shares.iter().all(|&share| share >= 0.0) {
            least = min(least, (a * shares.x + b * shares.y + c * shares.z).max());
        }
    }
    least
}
