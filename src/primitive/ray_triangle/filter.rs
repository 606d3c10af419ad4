//! The floating-point filter: a ray against four triangles at once, in doubles with error bounds.
//!
//! Space is sheared so that the ray runs up one axis, which leaves a test of a point in a plane: Woop, Benthin and
//! Wald, "Watertight Ray/Triangle Intersection" (2013).

use crate::exact::Sign;
use crate::math::wide::{self, FourTriangles};
use crate::math::{ROUNDOFF, Ray, Vec3, max, pow2};
use crate::runtime::simd::*;
use std::hint::select_unpredictable;

/// The least error of a weight. It is so far above what underflow loses that it covers that in `t` too, since a
/// triangle whose weights are not all 0 is wider than 2^-538.
const LEAST_MARGIN: f64 = pow2(-500);

/// An index that needs no bounds check.
#[derive(Clone, Copy)]
#[repr(u64)]
enum Axis {
    X,
    Y,
    Z,
}

/// Coordinates `x`, `y` and `z` in which a ray starts at 0 and runs along the `z` axis.
pub struct ShearedRay<'a> {
    pub ray: &'a Ray,
    /// A cyclic order of the axes that ends in the direction's largest component.
    axes: &'static [Axis; 3],
    /// How far the ray moves along each axis for a unit of `z`. At most 1.
    slopes: Vec3,
    t_per_z: f64,
    slack_per_z: f64,
}

impl<'a> ShearedRay<'a> {
    /// Each interval of `t` is widened by `slack` times the `t` that the ray takes to get as far as a triangle's
    /// farthest coordinate.
    #[inline(always)]
    pub fn new(ray: &'a Ray, slack: f64) -> Self {
        use Axis::{X, Y, Z};
        let [x, y, z] = each3!(k => ray.dir()[k].abs());
        let axes = select_unpredictable(z > max(x, y), &[X, Y, Z], select_unpredictable(y > x, &[Z, X, Y], &[Y, Z, X]));
        let t_per_z = 1.0 / ray.dir()[axes[2] as usize];
        Self { ray, axes, slopes: ray.dir() * t_per_z, t_per_z, slack_per_z: slack * t_per_z.abs() }
    }

    /// `None` if the ray's line certainly misses each lane of `mask`.
    #[inline(always)]
    pub fn filter<S: Simd>(&self, simd: S, triangles: &FourTriangles, mask: u32) -> Option<Filtered<S>> {
        let axes = each3!(k => self.axes[k] as usize);
        let [x, y, z] = presimplified!(simd, {
            let [x, y, z] = each3!(k => each3!(corner => {
                f64x4::simd_from(simd, triangles[corner][axes[k]]) - self.ray.origin()[axes[k]]
            }));
            let [to_x, to_y] = [-self.slopes[axes[0]], -self.slopes[axes[1]]];
            [each3!(i => z[i].mul_add(to_x, x[i])), each3!(i => z[i].mul_add(to_y, y[i])), z]
        });
        let weights = wide::fused_cross(&x, &y);

        // No corner is farther than `extent` from the origin along an axis, or than `width` from the ray. An `x` or `y`
        // is wrong by at most `e = 5 u extent`: one `u` for its own difference, two for the slope, one for `z`, and one
        // for the product and the sum together. A weight is then wrong by `4 e width + 2 e²`, and by `4 u width²` for
        // its own roundings.
        let width = wide::max_abs(&x).max(wide::max_abs(&y));
        let extent = width + wide::max_abs(&z);
        let margin = (extent * (32.0 * ROUNDOFF)).mul_add(extent.mul_add(2.0 * ROUNDOFF, width), LEAST_MARGIN);

        // The line misses when two of the weights certainly differ in sign.
        let [u, v, w] = weights;
        let outside = (-u.min(v).min(w)).min(u.max(v).max(w));
        let open = outside.simd_le(margin).to_bitmask() as u32 & mask;
        if open == 0 {
            return None;
        }

        // The line crosses at the weighted mean of `z`, from which no corner is farther than `2 extent`. So the three
        // margins move the mean by `6 margin extent / area`. The two sums are wrong by `12 u width²` and by
        // `18 u width² extent`, which is one margin more. A margin is more than `5 u area`, so another covers the five
        // roundings of `z`, of the quotient and of the interval. That makes 8 of these 10.
        let t_per_area = f64x4::splat(simd, self.t_per_z) / (u + v + w);
        let t = wide::fused_dot(&weights, &z) * t_per_area;
        // Not fused with the interval, so that it overflows whenever `t` does.
        let error = extent * (margin * 10.0).mul_add(t_per_area.abs(), self.slack_per_z);
        Some(Filtered {
            open,
            inside: outside.simd_lt(-margin).to_bitmask() as u32,
            intervals: [(t - error).to_array(), (t + error).to_array()],
            t_per_area,
        })
    }
}

/// The filter's result for four triangles. The masks have a bit for each lane.
pub struct Filtered<S: Simd> {
    /// The lanes that the line may meet.
    pub open: u32,
    /// The lanes whose interior the line certainly crosses.
    inside: u32,
    intervals: [[f64; 4]; 2],
    t_per_area: f64x4<S>,
}

impl<S: Simd> Filtered<S> {
    /// The least and the greatest `t` of any point that the line shares with a triangle. Either may be NaN.
    #[inline(always)]
    pub fn interval(&self, lane: usize) -> [f64; 2] {
        [self.intervals[0][lane % 4], self.intervals[1][lane % 4]]
    }

    #[inline(always)]
    pub fn is_inside(&self, lane: usize) -> bool {
        self.inside >> lane & 1 != 0
    }

    /// The direction in which the line crosses a triangle, for a lane of `inside`.
    #[inline(always)]
    pub fn approach(&self, lane: usize) -> Sign {
        Sign::of(self.t_per_area[lane % 4])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;
    use crate::testing::rational::{self, Signed, q};

    #[test]
    fn a_rational_hit_is_open_and_in_its_interval() {
        let (mut random, mut sure) = (Random::new(12), 0);
        for _ in 0..4000 {
            let [a, b, c, from, to] = random.hard_points();
            let (triangle, to) = ([a, b, c], if random.0.bool() { to } else { (a + b + c) / 3.0 });
            let from = to + (from - to) * [1.0, 1e-12, 1e9][random.below(3)];
            let Ok(ray) = Ray::new(from, (to - from) * [1.0, 1e-250, 1e40][random.below(3)]) else { continue };
            let (hit, sheared) = (rational::ray_triangle(&ray, &triangle), ShearedRay::new(&ray, 0.0));
            on_each_level(|| {
                let found = dispatch!(simd => {
                    let filtered = sheared.filter(simd, &wide::gathered(|_| &triangle), 1);
                    filtered.map(|filtered| (filtered.interval(0), filtered.is_inside(0)))
                });
                if let Some([t, ..]) = &hit {
                    let ([earliest, latest], _) = found.expect("a hit is open");
                    assert!(earliest != f64::INFINITY && latest != f64::NEG_INFINITY, "{ray:?} {triangle:?}");
                    assert!(!earliest.is_finite() || q(earliest) <= *t, "{ray:?} {triangle:?}");
                    assert!(!latest.is_finite() || q(latest) >= *t, "{ray:?} {triangle:?}");
                }
                if found.is_some_and(|([earliest, _], is_inside)| is_inside && earliest > 0.0) {
                    let [_, u, v] = hit.as_ref().expect("a certain crossing is a hit");
                    assert!(u.is_positive() && v.is_positive() && u + v < q(1.0), "{ray:?} {triangle:?}");
                }
            });
            let filtered = sheared.filter(baseline(), &wide::gathered(|_| &triangle), 1);
            sure += usize::from(filtered.is_some_and(|filtered| filtered.is_inside(0)));
        }
        assert!(sure > 500, "{sure}");
    }
}
