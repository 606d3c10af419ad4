//! Rational B-spline curves and surfaces: their points and derivatives, and the point that is nearest to another.

use super::knots::{Knots, MAX_CONTROL_POINTS};
use super::surface::{Foot, Uv};
use crate::math::{self, Aabb, Vec3, check_point, check_range, max, min, norm, pow2};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory;

/// A point times its weight, and the weight.
type Homogeneous = nalgebra::Vector4<f64>;

/// Newton's method stops at a step of this fraction of a spline's size. A height is then wrong by its square times
/// the curvature.
pub const CONVERGED: f64 = pow2(-24);

pub const NEWTON_STEPS: usize = 24;

/// Control points, measured from the middle of their box.
#[derive(Clone)]
struct Net {
    points: Vec<Homogeneous>,
    origin: Vec3,
    size: f64,
}

impl Net {
    /// With no `weights`, all are 1.
    fn new(points: &[Vec3], weights: &[f64]) -> Result<Self> {
        points.iter().enumerate().try_for_each(|(at, point)| check_point(point).about_item("control_points", at))?;
        check_range(weights, math::MAX_COORDINATE).about("weights")?;
        if let Some(at) = weights.iter().position(|&weight| weight < 1.0 / math::MAX_COORDINATE) {
            fail!(Invalid, "weights[{at}]: {} is not positive, or is below 1e-30", weights[at]);
        }
        let bounds = Aabb::of_points(points);
        let weighted =
            |(at, point): (usize, &Vec3)| (point - bounds.centre()).push(1.0) * *weights.get(at).unwrap_or(&1.0);
        let points = memory::collect(points.iter().enumerate().map(weighted))?;
        Ok(Self { points, origin: bounds.centre(), size: bounds.longest_side() })
    }

    /// Whether a point is on the line through two others, as nearly as a search converges.
    fn is_in_line(&self, at: usize, beside: [usize; 2]) -> bool {
        let [point, a, b] = [at, beside[0], beside[1]].map(|at| self.points[at].xyz() / self.points[at].w);
        let along = math::unit(&(b - a)).unwrap_or_default();
        norm(&(point - a - along * along.dot(&(point - a)))) <= CONVERGED * self.size
    }
}

pub fn check_control_point_count(count: usize) -> Result<()> {
    if count > MAX_CONTROL_POINTS {
        fail!(Limit, "has {count} control points, which is more than the limit of {MAX_CONTROL_POINTS}");
    }
    Ok(())
}

#[derive(Clone)]
pub struct SplineCurve {
    pub knots: Knots,
    net: Net,
}

impl SplineCurve {
    pub fn new(mut knots: Knots, points: &[Vec3], weights: &[f64]) -> Result<Self> {
        let net = Net::new(points, weights)?;
        knots.overlook_slivers(&|at, beside| net.is_in_line(at, beside));
        Ok(Self { knots, net })
    }

    pub fn size(&self) -> f64 {
        self.net.size
    }

    pub fn bytes(&self) -> usize {
        self.knots.bytes() + size_of_val(&self.net.points[..])
    }

    /// The point, and its first and second derivative.
    pub fn derivatives(&self, t: f64) -> [Vec3; 3] {
        let mut sums = [Homogeneous::zeros(); 3];
        for (index, terms) in self.knots.basis(t).iter() {
            (0..3).for_each(|order| sums[order] += self.net.points[index] * terms[order]);
        }
        let over = 1.0 / sums[0].w;
        let point = sums[0].xyz() * over;
        let first = (sums[1].xyz() - point * sums[1].w) * over;
        [point + self.net.origin, first, (sums[2].xyz() - first * (2.0 * sums[1].w) - point * sums[2].w) * over]
    }
}

/// A point of a surface, with its derivatives by u and v.
pub struct Jet {
    pub point: Vec3,
    pub first: [Vec3; 2],
    /// By u twice, by both, and by v twice.
    pub second: [Vec3; 3],
}

#[derive(Clone)]
pub struct SplineSurface {
    pub knots: [Knots; 2],
    /// The index along v changes faster.
    net: Net,
    /// By parameter and by end: whether the surface's side there is one point, a pole.
    poles: [[bool; 2]; 2],
    /// By parameter: how far a search may go. That is a little beyond an ordinary side, and just short of a pole.
    limits: [[f64; 2]; 2],
}

impl SplineSurface {
    pub fn new(mut knots: [Knots; 2], points: &[Vec3], weights: &[f64]) -> Result<Self> {
        let (net, counts) = (Net::new(points, weights)?, [knots[0].count, knots[1].count]);
        for (k, strides) in [[counts[1], 1], [1, counts[1]]].into_iter().enumerate() {
            let index = |at: usize, across: usize| at * strides[0] + across * strides[1];
            knots[k].overlook_slivers(&|at, beside| {
                (0..counts[1 - k])
                    .all(|across| net.is_in_line(index(at, across), beside.map(|other| index(other, across))))
            });
        }
        let limits = [knots[0].continued_domain(), knots[1].continued_domain()];
        let mut surface = Self { knots, net, poles: [[false; 2]; 2], limits };
        for (k, end) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let ([low, high], domain) = (surface.knots[1 - k].domain(), surface.knots[k].domain());
            let on_side = |share: f64| {
                let mut uv = Uv::repeat(low + (high - low) * share);
                uv[k] = domain[end];
                surface.point(&uv)
            };
            let start = on_side(0.0);
            let is_near = |&share: &f64| norm(&(on_side(share) - start)) <= pow2(-20) * surface.net.size;
            if limits[k][end].is_finite() && [0.19, 0.43, 0.71, 1.0].iter().all(is_near) {
                surface.poles[k][end] = true;
                surface.limits[k][end] = domain[end] + (domain[end] - limits[k][end]) * pow2(-21);
            }
        }
        Ok(surface)
    }

    pub fn bytes(&self) -> usize {
        self.knots[0].bytes() + self.knots[1].bytes() + size_of_val(&self.net.points[..])
    }

    pub fn point(&self, uv: &Uv) -> Vec3 {
        let (along_v, mut sum) = (self.knots[1].basis(uv.y), Homogeneous::zeros());
        for (row, of_u) in self.knots[0].basis(uv.x).iter() {
            let row = &self.net.points[row * self.knots[1].count..];
            sum += along_v.iter().map(|(column, of_v)| row[column] * of_v[0]).sum::<Homogeneous>() * of_u[0];
        }
        sum.xyz() / sum.w + self.net.origin
    }

    pub fn jet(&self, uv: &Uv) -> Jet {
        let (along_v, mut sums) = (self.knots[1].basis(uv.y), [Homogeneous::zeros(); 6]);
        for (row, of_u) in self.knots[0].basis(uv.x).iter() {
            let (row, mut by_v) = (&self.net.points[row * self.knots[1].count..], [Homogeneous::zeros(); 3]);
            for (column, of_v) in along_v.iter() {
                (0..3).for_each(|order| by_v[order] += row[column] * of_v[order]);
            }
            for (at, [i, j]) in [[0, 0], [1, 0], [0, 1], [2, 0], [1, 1], [0, 2]].into_iter().enumerate() {
                sums[at] += by_v[j] * of_u[i];
            }
        }
        let over = 1.0 / sums[0].w;
        let point = sums[0].xyz() * over;
        let rest = |at: usize| sums[at].xyz() - point * sums[at].w;
        let first = [rest(1) * over, rest(2) * over];
        let second =
            |i: usize, j: usize| (rest(3 + i + j) - first[i] * sums[1 + j].w - first[j] * sums[1 + i].w) * over;
        Jet { point: point + self.net.origin, first, second: [second(0, 0), second(0, 1), second(1, 1)] }
    }

    /// By parameter: 0 if it has no effect at `uv`, which is then a pole, and otherwise 1.
    pub fn effects(&self, uv: &Uv) -> Uv {
        let is_at_pole =
            |k: usize| self.poles[k][0] && uv[k] <= self.limits[k][0] || self.poles[k][1] && uv[k] >= self.limits[k][1];
        Uv::new(f64::from(!is_at_pole(1)), f64::from(!is_at_pole(0)))
    }

    /// By parameter: [`Knots::steps`] between two corners of a box.
    pub fn steps(&self, low: &Uv, high: &Uv) -> Uv {
        Uv::new(self.knots[0].steps(low.x, high.x), self.knots[1].steps(low.y, high.y))
    }

    /// The length of a parameter's domain.
    fn span(&self, k: usize) -> f64 {
        self.knots[k].domain()[1] - self.knots[k].domain()[0]
    }

    fn limited(&self, uv: Uv) -> Uv {
        Uv::from_fn(|k, _| min(max(uv[k], self.limits[k][0]), self.limits[k][1]))
    }

    pub fn normal(&self, uv: &Uv) -> Option<Vec3> {
        let Jet { first, .. } = self.jet(&self.limited(*uv));
        math::unit(&first[0].cross(&first[1]))
    }

    /// The locally nearest point, by Newton's method from `start`. Beyond the limits, heights are those over the
    /// tangent plane there. `None` if the method does not converge.
    pub fn foot(&self, point: &Vec3, start: &Uv) -> Option<Foot> {
        let (mut uv, mut last) = (self.limited(*start), None::<(Uv, f64)>);
        let (converged, mut may_turn) = (CONVERGED * self.net.size, true);
        for _ in 0..NEWTON_STEPS {
            let jet = self.jet(&uv);
            let offset = point - jet.point;
            let distance = norm(&offset);
            if let Some((before, _)) = last.filter(|last| distance > last.1 + converged) {
                uv = before + (uv - before) / 4.0;
                continue;
            }
            let pole = self.effects(&uv).iter().position(|&effect| effect == 0.0);
            if let Some(round) = pole.filter(|_| may_turn) {
                (uv, may_turn) = (self.away_from_pole(uv, round, &offset), false);
                continue;
            }
            let (step, is_held) = self.newton_step(&uv, &jet, &offset)?;
            let next = self.limited(uv + step);
            // Beside a pole the point is found long before the parameter that tells its triangle.
            let is_settled = pole.is_some() || (0..2).all(|k| step[k].abs() <= pow2(-16) * self.span(k));
            if is_settled && norm(&(jet.first[0] * step.x)) + norm(&(jet.first[1] * step.y)) <= converged {
                let normal = math::unit(&jet.first[0].cross(&jet.first[1]))?;
                let height = normal.dot(&offset);
                // A search stops just short of a pole, but the surface does not.
                let is_over_pole = pole.is_some_and(|round| {
                    norm(&(offset - normal * height)) <= norm(&jet.first[round]) * self.span(round)
                });
                let point = if is_held && !is_over_pole { jet.point } else { point - normal * height };
                return Some(Foot { point, normal, height, uv: next });
            }
            (last, uv) = (Some((uv, distance)), next);
        }
        None
    }

    /// At a pole, the parameter that runs `round` it has no gradient to follow. This takes the meridian that leads
    /// most nearly along `offset`, and one step along that.
    #[cold]
    fn away_from_pole(&self, pole: Uv, round: usize, offset: &Vec3) -> Uv {
        const MERIDIANS: u32 = 12;
        let along = 1 - round;
        let inward = if pole[along] <= self.limits[along][0] { 1.0 } else { -1.0 };
        let mut best = (0.0, pole);
        for at in 0..=MERIDIANS {
            let mut uv = pole;
            uv[round] = self.knots[round].domain()[0] + self.span(round) * f64::from(at) / f64::from(MERIDIANS);
            let tangent = self.jet(&uv).first[along] * inward;
            let gain = offset.dot(&tangent) / norm(&tangent);
            uv[along] += inward * gain / norm(&tangent);
            if gain > best.0 {
                best = (gain, self.limited(uv));
            }
        }
        best.1
    }

    /// The parameters of the nearest point to a vertex, from those that a mesher gave it. A mesher has them from its
    /// edges' curves in parameter space, which are often far less exact than the surface.
    pub fn refined(&self, uv: Uv, vertex: &Vec3) -> Uv {
        let miss = norm(&(self.point(&uv) - vertex));
        let foot =
            (miss > CONVERGED * self.net.size && self.effects(&uv) == Uv::repeat(1.0)).then(|| self.foot(vertex, &uv));
        foot.flatten().filter(|foot| norm(&(foot.point - vertex)) < miss).map_or(uv, |foot| foot.uv)
    }

    /// Also tells whether a limit holds a parameter back.
    fn newton_step(&self, uv: &Uv, jet: &Jet, offset: &Vec3) -> Option<(Uv, bool)> {
        let [du, dv] = &jet.first;
        let (pull, metric) = (Uv::new(offset.dot(du), offset.dot(dv)), [du.dot(du), du.dot(dv), dv.dot(dv)]);
        // Only the surface's curvature counts. That of the parameters, as around a pole, would throw a first step far off.
        let normal = math::unit(&du.cross(dv)).unwrap_or_default();
        let bent = [0, 1, 2].map(|at| metric[at] - offset.dot(&normal) * normal.dot(&jet.second[at]));
        let determinant = |[a, b, c]: [f64; 3]| a * c - b * b;
        // Near a centre of curvature the Hessian is not positive, and the step is that of Gauss.
        let is_positive = bent[0] > 0.0 && determinant(bent) > pow2(-10) * determinant(metric);
        let [a, b, c] = if is_positive { bent } else { metric };
        let free = Uv::new(c * pull.x - b * pull.y, a * pull.y - b * pull.x) / determinant([a, b, c]);
        let is_held =
            |k: usize, step: f64| if step < 0.0 { uv[k] <= self.limits[k][0] } else { uv[k] >= self.limits[k][1] };
        let alone = |k: usize| Some(pull[k] / [a, c][k]).filter(|&step| !is_held(k, step)).unwrap_or(0.0);
        let step = match [is_held(0, free.x), is_held(1, free.y)] {
            [false, false] => free,
            [true, false] => Uv::new(0.0, alone(1)),
            [false, true] => Uv::new(alone(0), 0.0),
            [true, true] => Uv::zeros(),
        };
        // Beside a pole, a short way is a long step in the parameter that runs round it.
        let longest = |k: usize| self.span(k) / 4.0;
        let shortened = Uv::from_fn(|k, _| min(max(step[k], -longest(k)), longest(k)));
        (step.x.is_finite() && step.y.is_finite()).then_some((shortened, step != free))
    }
}
