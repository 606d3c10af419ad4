//! Analytic surfaces at all the nodes of a patch, four at a time. Nothing is fused, so each SIMD level gives the same
//! bits.

use super::field::{Field, NODES};
use super::surface::{Analytic, Axis, Uv};
use crate::math::ring::{dot, scale, square, sub};
use crate::math::wide::{self, Wide3};
use crate::math::{Vec3, pow2};
use crate::runtime::simd::*;

/// The first node of each four. The last two fours overlap.
const FIRSTS: [usize; 4] = [0, 4, 8, NODES - 4];

/// `N` functions of some vectors at the nodes.
#[inline(always)]
fn fields<S: Simd, const N: usize>(
    simd: S,
    vectors: &[Vec3; NODES],
    mut of_four: impl FnMut(&Wide3<S>) -> [f64x4<S>; N],
) -> [Field; N] {
    let mut fields = [[0.0; NODES]; N];
    for first in FIRSTS {
        let [a, b, c, d] = [&vectors[first], &vectors[first + 1], &vectors[first + 2], &vectors[first + 3]];
        let values = of_four(&each3!(k => f64x4::simd_from(simd, [a[k], b[k], c[k], d[k]])));
        for k in 0..N {
            fields[k][first..first + 4].copy_from_slice(&values[k].to_array());
        }
    }
    fields
}

/// `None` if a point is too near the axis or the major circle to have a direction from there, and so has a NaN.
#[inline(always)]
fn vectors([x, y, z]: &[Field; 3]) -> Option<[Vec3; NODES]> {
    let (mut vectors, mut has_nan) = ([Vec3::zeros(); NODES], false);
    for node in 0..NODES {
        (vectors[node], has_nan) = (Vec3::new(x[node], y[node], z[node]), has_nan | x[node].is_nan());
    }
    (!has_nan).then_some(vectors)
}

/// [`Axis::split`].
#[inline(always)]
fn split<S: Simd>(simd: S, axis: &Axis, points: &Wide3<S>) -> (Wide3<S>, f64x4<S>) {
    let (offsets, dir) = (sub(points, &wide::splat(simd, &axis.origin)), wide::splat(simd, &axis.dir));
    let along = dot(&offsets, &dir);
    (sub(&offsets, &scale(&dir, &along)), along)
}

/// [`Axis::vector`], from what [`split`] gives.
#[inline(always)]
fn vector<S: Simd>(axis: &Axis, (across, along): &(Wide3<S>, f64x4<S>), [away, up]: [f64x4<S>; 2]) -> Wide3<S> {
    let radial = scale(across, &over_length(square(across), *along * *along * pow2(-20)));
    each3!(k => radial[k] * away + up * axis.dir[k])
}

/// [`super::direction`].
#[inline(always)]
fn direction<S: Simd>([x, y]: [f64x4<S>; 2]) -> [f64x4<S>; 2] {
    let factor = over_length(x * x + y * y, f64x4::splat(x.simd, 0.0));
    [x * factor, y * factor]
}

/// NaN unless the square is above `least`.
#[inline(always)]
fn over_length<S: Simd>(square: f64x4<S>, least: f64x4<S>) -> f64x4<S> {
    square.simd_gt(least + f64::MIN_POSITIVE).select(square.sqrt().recip(), f64x4::splat(square.simd, f64::NAN))
}

impl Analytic {
    /// The heights of some points. For a torus, also their places in a meridian, from the centre of the tube.
    pub fn heights(&self, points: &[Vec3; NODES]) -> [Field; 3] {
        let (Self::Cone { axis, .. } | Self::Torus { axis, .. }) = self else {
            return [points.map(|point| self.height(&point)), [0.0; NODES], [0.0; NODES]];
        };
        dispatch!(simd => fields(simd, points, #[inline(always)] |points| {
            let (across, along) = split(simd, axis, points);
            let away = square(&across).sqrt();
            match *self {
                Self::Cone { radius, normal, .. } => [(away - radius) * normal.x + along * normal.y, away, along],
                Self::Torus { major, minor, .. } => {
                    [((away - major) * (away - major) + along * along).sqrt() - minor, away - major, along]
                }
                _ => unreachable!("only these have an axis"),
            }
        }))
    }

    pub fn normals(&self, points: &[Vec3; NODES]) -> [Vec3; NODES] {
        let found = match *self {
            Self::Plane(axis) => Some([axis.dir; NODES]),
            Self::Cone { axis, normal, .. } => Some(axis.vectors(points, &normal)),
            Self::Sphere { .. } => None,
            Self::Torus { axis, major, .. } => {
                dispatch!(simd => vectors(&fields(simd, points, #[inline(always)] |points| {
                    let place = split(simd, &axis, points);
                    vector(&axis, &place, direction([square(&place.0).sqrt() - major, place.1]))
                })))
            }
        };
        found.unwrap_or_else(|| points.map(|point| self.normal(&point)))
    }

    /// [`super::chart::Chart::point`] at some weights, on a cone or a torus. `None` on another surface, and near the
    /// axis.
    pub(super) fn images(
        &self,
        [a, b, c]: &[Vec3; 3],
        places: &[Uv; 3],
        weights: &[Vec3; NODES],
    ) -> Option<[Vec3; NODES]> {
        let axis = self.axis()?;
        dispatch!(simd => vectors(&fields(simd, weights, #[inline(always)] |[u, v, w]| {
            let flat = each3!(k => *v * (b[k] - a[k]) + a[k] + *w * (c[k] - a[k]));
            let mean = |k: usize| *u * places[0][k] + *v * places[1][k] + *w * places[2][k];
            let mut place = [mean(0), mean(1)];
            if let Self::Torus { major, minor, .. } = *self {
                let [x, y] = direction(place);
                place = [x * minor + major, y * minor];
            }
            let offsets = vector(&axis, &split(simd, &axis, &flat), place);
            each3!(k => offsets[k] + axis.origin[k])
        })))
    }
}

impl Axis {
    /// [`Axis::vector`] at each point.
    pub fn vectors(&self, points: &[Vec3; NODES], components: &Uv) -> [Vec3; NODES] {
        let found = dispatch!(simd => vectors(&fields(simd, points, #[inline(always)] |points| {
            let components = [f64x4::splat(simd, components.x), f64x4::splat(simd, components.y)];
            vector(self, &split(simd, self, points), components)
        })));
        found.unwrap_or_else(|| points.map(|point| self.vector(&point, components)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::brep::SurfaceRef;
    use crate::brep::chart::Chart;
    use crate::brep::field::WEIGHTS;
    use crate::runtime::simd::on_each_level;
    use crate::testing::Random;

    #[test]
    fn four_at_a_time_is_the_same_as_one_by_one() {
        let mut random = Random::new(52);
        for case in 0..300 {
            let axis = Axis::new(random.in_cube(), &random.direction()).unwrap();
            let surface =
                [Analytic::cone(axis, 1.0, 0.3).unwrap(), Analytic::torus(axis, 1.0, 0.25).unwrap()][case % 2];
            let mut points: [Vec3; NODES] = std::array::from_fn(|_| random.in_cube() * 2.0);
            if case % 3 == 0 {
                points[case % NODES] = axis.origin + axis.dir;
            }
            let chart =
                Chart::new([points[0], points[1], points[2]], Some(SurfaceRef::Analytic(surface)), &[Uv::zeros(); 3]);
            let found =
                on_each_level(|| (surface.heights(&points)[0], surface.normals(&points), chart.points(&WEIGHTS)));
            let (heights, normals) = (points.map(|at| surface.height(&at)), points.map(|at| surface.normal(&at)));
            assert_eq!(found, (heights, normals, WEIGHTS.map(|at| chart.point(&at))), "case {case}");
        }
    }
}
