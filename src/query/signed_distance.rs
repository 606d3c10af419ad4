//! The signed distances of many points from solids.
//!
//! The points are taken along a Morton curve, so that neighbours find the tree in the cache. They also share their
//! sign. The ball around a point that reaches the nearest triangle is all on one side of a closed solid's boundary, and
//! so are two such balls that overlap. Only a point whose ball meets no recent one needs a ray.

use crate::broad::nearness_rank;
use crate::convex::{self, PosedConvex};
use crate::math::order::{MORTON_BITS, morton};
use crate::math::{self, Aabb, Vec3, max, max_abs, pow2};
use crate::runtime::context::Context;
use crate::runtime::error::{Result, fail};
use crate::runtime::{memory, sort};
use crate::shape::{PosedShape, PosedShapeKind};
use crate::solid::PosedSolidMesh;

const MAX_POINTS: usize = u32::MAX as usize;

/// The points in one job, and those that are worth a thread.
const GROUP: usize = 1024;

/// The balls that are kept.
const BALLS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SignedDistance {
    /// Negative inside. Beyond the limit it is infinite, and the point and the normal are zero.
    pub distance: f64,
    pub point: Vec3,
    pub normal: Vec3,
    pub triangle: Option<u32>,
    pub has_open_mesh: bool,
}

impl SignedDistance {
    pub const OUTSIDE: Self = Self {
        distance: f64::INFINITY,
        point: Vec3::new(0.0, 0.0, 0.0),
        normal: Vec3::new(0.0, 0.0, 0.0),
        triangle: None,
        has_open_mesh: false,
    };

    /// With the sign that an exact test has found.
    fn on_side(self, is_inside: bool, limit: f64) -> Self {
        let found = match self.distance.abs() <= limit {
            true => self,
            false => Self { has_open_mesh: self.has_open_mesh, ..Self::OUTSIDE },
        };
        let size = found.distance.abs();
        Self { distance: if is_inside { 0.0 - size } else { max(size, f64::MIN_POSITIVE) }, ..found }
    }
}

pub fn check_point_count(count: usize) -> Result<()> {
    if count > MAX_POINTS {
        fail!(Limit, "count: {count} is more than the limit of {MAX_POINTS} points");
    }
    Ok(())
}

/// Passes `store` the index and the answer of each point, but only once all are known.
pub fn measure_all<T: Send>(
    points: &[Vec3],
    calls_host: bool,
    context: &Context,
    measure: &(dyn Fn(&mut Gauge, &Vec3) -> Result<T> + Sync),
    store: &mut dyn FnMut(usize, T),
) -> Result<()> {
    context.begin(points.len())?;
    let order = along_curve(points)?;
    let threads = if calls_host { 1 } else { context.threads_for(points.len(), GROUP) };
    let groups = context.map(threads, points.len().div_ceil(GROUP), |job, context| {
        let members = &order[job * GROUP..points.len().min((job + 1) * GROUP)];
        // Fetched in one loop, the misses of the cache overlap.
        let (group, mut gauge) =
            (memory::collect(members.iter().map(|&entry| points[entry as u32 as usize]))?, Gauge::new(context));
        let mut answers = memory::with_capacity(group.len())?;
        for point in &group {
            context.check()?;
            answers.push(measure(&mut gauge, point)?);
        }
        context.advance_by(group.len());
        Ok(answers)
    })?;
    context.report_now()?;
    order.iter().zip(groups.into_iter().flatten()).for_each(|(&entry, answer)| store(entry as u32 as usize, answer));
    Ok(())
}

/// Each point's place on the curve, above its index.
fn along_curve(points: &[Vec3]) -> Result<Vec<u64>> {
    let bounds = Aabb::of_points(points);
    let scale = f64::from((1 << MORTON_BITS) - 1) / max(bounds.longest_side(), f64::MIN_POSITIVE.sqrt());
    let entry = |(point, at): (&Vec3, u64)| {
        u64::from(morton([0, 1, 2].map(|k| ((point[k] - bounds.min[k]) * scale) as usize))) << 32 | at
    };
    let mut order = memory::collect(points.iter().zip(0..).map(entry))?;
    sort::radix(&mut order, &mut Vec::new(), 3 * MORTON_BITS, |entry| entry >> 32)?;
    Ok(order)
}

/// A ball that the boundary of a closed solid does not enter.
#[derive(Clone, Copy)]
struct Ball {
    /// Names the posed solid.
    key: u64,
    centre: Vec3,
    radius: f64,
    is_inside: bool,
}

/// Measures one point after another. What it remembers of them changes no answer.
pub struct Gauge<'a> {
    context: &'a Context<'a>,
    balls: [Ball; BALLS],
    count: usize,
    /// A point of the last mesh, with its key.
    nearest: Option<(u64, Vec3)>,
}

impl<'a> Gauge<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let none = Ball { key: u64::MAX, centre: Vec3::zeros(), radius: 0.0, is_inside: false };
        Self { context, balls: [none; BALLS], count: 0, nearest: None }
    }

    /// `body` is the same for the same posed shape, and for no other.
    pub fn measure(&mut self, posed: PosedShape, body: u32, point: &Vec3, limit: f64) -> Result<SignedDistance> {
        match posed.shape.compound() {
            Some(_) => self.of_compound(posed, body, point, limit),
            None => self.of_leaf(posed, [body, 0], point, limit),
        }
    }

    fn of_leaf(&mut self, posed: PosedShape, key: [u32; 2], point: &Vec3, limit: f64) -> Result<SignedDistance> {
        match posed.kind() {
            PosedShapeKind::Convex(body) => of_convex(posed, body, point, limit),
            _ => self.of_mesh(posed.solid(self.context)?, u64::from(key[0]) << 32 | u64::from(key[1]), point, limit),
        }
    }

    fn of_mesh(&mut self, solid: PosedSolidMesh, key: u64, point: &Vec3, limit: f64) -> Result<SignedDistance> {
        let (pose, boundary) = (solid.pose, solid.boundary());
        let local = pose.inverse_rotation() * (point - pose.translation());
        // A distance errs by 2^-46 of the point's from the box's far corner. Posing and unposing round by less.
        let error = pow2(-43) * (solid.mesh.bounds().magnitude() + max_abs(&local) + max_abs(point)) + pow2(-1000);
        let stretch = 1.0 + 4.0 * pose.orthonormality_error();
        let reach = limit * stretch + error;
        // The last point's nearest point bounds the search from its start.
        let known = self
            .nearest
            .filter(|last| last.0 == key)
            .map_or(reach, |last| math::length(&(last.1 - local)) + 2.0 * error);
        let closest = solid.mesh.nearest(&local, math::min(reach, known));
        self.nearest = closest.map(|closest| (key, closest.point)).or(self.nearest);
        let radius = closest.map_or(reach, |closest| closest.distance) - error;
        let is_inside = self.is_inside(solid, Ball { key, centre: local, radius, is_inside: false }, point);

        let mut found = SignedDistance { has_open_mesh: boundary.has_holes()?, ..SignedDistance::OUTSIDE };
        if let Some(nearest) =
            closest.map(|closest| boundary.nearest_given(&local, reach, &closest)).transpose()?.flatten()
        {
            (found.point, found.triangle) = (pose.apply(&nearest.point), Some(nearest.index));
            let way = if is_inside { found.point - point } else { point - found.point };
            found.distance = math::length(&way);
            // Nearer than this, the way to the point has fewer than seven digits.
            found.normal = match found.distance > pow2(16) * error {
                true => way / found.distance,
                false => solid.outward_normal(nearest.index).or(math::unit(&way)).unwrap_or(Vec3::z()),
            };
        }
        Ok(found.on_side(is_inside, limit))
    }

    fn is_inside(&mut self, solid: PosedSolidMesh, ball: Ball, point: &Vec3) -> bool {
        if !solid.solid.is_closed() || ball.radius <= 0.0 {
            return solid.contains(point);
        }
        // The errors that were taken off the radii cover the rounding here. A square that underflows fails the test.
        let overlaps = |other: &&Ball| {
            let reach = ball.radius + other.radius;
            other.key == ball.key && (other.centre - ball.centre).norm_squared() + pow2(-1000) < reach * reach
        };
        let mut latest_first = (1..=BALLS).map(|age| &self.balls[self.count.wrapping_sub(age) % BALLS]);
        let is_inside = latest_first.find(overlaps).map_or_else(|| solid.contains(point), |other| other.is_inside);
        self.balls[self.count % BALLS] = Ball { is_inside, ..ball };
        self.count += 1;
        is_inside
    }

    /// Outside, the nearest leaf has the answer. Inside, a point is deeper than in any leaf only if another leaf covers
    /// the nearest point of that one.
    fn of_compound(&mut self, posed: PosedShape, body: u32, point: &Vec3, limit: f64) -> Result<SignedDistance> {
        let (at, mut best, mut key) = (Aabb::of_point(point), SignedDistance::OUTSIDE, u32::MAX);
        posed.visit_leaves(limit, &nearness_rank(&at), &mut |leaf| {
            let found = self.of_leaf(leaf.posed(), [body, leaf.key()], point, limit)?;
            if found.distance < f64::INFINITY && (found.distance, leaf.key()) < (best.distance, key) {
                let triangle = leaf.piece(found.triangle).filter(|_| found.distance.is_finite());
                (best, key) = (SignedDistance { triangle, ..found }, leaf.key());
            }
            Ok(best.distance.clamp(0.0, limit))
        })?;
        if best.distance > 0.0 || best.distance.is_infinite() {
            return Ok(best);
        }
        let mut may_be_covered = false;
        posed.visit_leaves(0.0, &nearness_rank(&Aabb::of_point(&best.point)), &mut |leaf| {
            may_be_covered |= leaf.key() != key;
            Ok(0.0)
        })?;
        if may_be_covered {
            let merged = posed.merged(self.context)?;
            let found = self.of_leaf(merged, [body, u32::MAX], point, limit)?;
            if found.distance < best.distance {
                best = SignedDistance { triangle: posed.shape.host_triangle(found.triangle)?, ..found };
            }
        }
        Ok(best)
    }
}

fn of_convex(posed: PosedShape, body: PosedConvex, point: &Vec3, limit: f64) -> Result<SignedDistance> {
    let convex::Contact { gap, point_a, normal } = convex::point::contact(body, point)?;
    // A distance errs by less than this, and a point counts as touching only within it.
    let doubt = pow2(-26) * body.shape.size() + pow2(-42) * max_abs(point) + 16.0 * body.rounding();
    let is_inside = if gap.abs() > doubt { gap < 0.0 } else { super::contains(posed, point)? };
    Ok(SignedDistance { distance: gap, point: point_a, normal, ..SignedDistance::OUTSIDE }.on_side(is_inside, limit))
}
