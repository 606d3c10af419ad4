//! The value types. Their constructors validate, so the layers above never check a number twice.

mod aabb;
pub mod gilbert;
mod motion;
pub mod order;
mod pose;
mod ray;
mod relative_motion;
pub mod ring;
pub mod wide;

pub use aabb::{Aabb, Centred};
pub use motion::Motion;
pub use pose::{Pose, Poses};
pub use ray::{Plane, Ray};
pub use relative_motion::{Extent, Rates, RelativeMotion, Trajectory, Twist};

use crate::runtime::error::{Error, ErrorKind, Result, fail};

pub type Vec2 = nalgebra::Vector2<f64>;
pub type Vec3 = nalgebra::Vector3<f64>;
pub type Mat3 = nalgebra::Matrix3<f64>;

/// Any three points: a degenerate triangle is the segment or point that it covers.
pub type Triangle = [Vec3; 3];

/// The unit roundoff, `u` in every error bound: one operation is wrong by at most `u` times its result.
pub const ROUNDOFF: f64 = pow2(-53);

/// The largest magnitude of a coordinate. No filter then overflows: products of six posed differences stay under 1e190.
pub const MAX_COORDINATE: f64 = 1e30;

/// 2 to a power from -1022 to 1023.
#[inline(always)]
pub const fn pow2(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The whole part of log2 |x| for a normal `x`; -1023 for zero and subnormals.
#[inline(always)]
pub fn exponent(x: f64) -> i32 {
    ((x.to_bits() >> 52) & 0x7FF) as i32 - 1023
}

/// The power of two that brings `size` into [1/2, 1), or as near as a double allows. Scaling by it is exact.
#[inline(always)]
pub fn unit_scale(size: f64) -> f64 {
    pow2((-1 - exponent(size)).max(-1022))
}

/// The larger of two numbers that are not NaN, in one instruction.
#[inline(always)]
pub fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The smaller of two numbers that are not NaN, in one instruction.
#[inline(always)]
pub fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The largest magnitude among the components.
#[inline(always)]
pub fn max_abs(v: &Vec3) -> f64 {
    max(max(v.x.abs(), v.y.abs()), v.z.abs())
}

/// The length, for inner loops. It has the bits of nalgebra's `norm`, whose square root is a call to `libm`.
#[inline(always)]
pub fn norm(v: &Vec3) -> f64 {
    v.norm_squared().sqrt()
}

/// The length of a vector of any size, with no intermediate overflow or underflow.
#[inline(always)]
pub fn length(v: &Vec3) -> f64 {
    let scale = unit_scale(max_abs(v));
    norm(&(v * scale)) / scale
}

/// The unit vector along a vector of any size but zero.
#[inline(always)]
pub fn unit(v: &Vec3) -> Option<Vec3> {
    // Scaling would change no bit where the square is this far from the ends of the range.
    let square = v.norm_squared();
    if (pow2(-400)..pow2(400)).contains(&square) {
        return Some(v / square.sqrt());
    }
    let scaled = v * unit_scale(max_abs(v));
    let length = norm(&scaled);
    (length > 0.0).then(|| scaled / length)
}

/// A triangle's unit normal in plain doubles. For a sliver it may be arbitrarily wrong.
#[inline(always)]
pub fn rough_normal([a, b, c]: &Triangle) -> Option<Vec3> {
    let scale = unit_scale(max_abs(&(b - a)));
    unit(&((b - a) * scale).cross(&((c - a) * scale)))
}

#[inline]
pub fn centroid([a, b, c]: &Triangle) -> Vec3 {
    a + ((b - a) + (c - a)) / 3.0
}

/// The barycentric weights of a point of a triangle. For a sliver they are only some valid ones.
pub fn weights_in([a, b, c]: &Triangle, point: &Vec3) -> Vec3 {
    let areas = Vec3::new(
        norm(&(b - point).cross(&(c - point))),
        norm(&(c - point).cross(&(a - point))),
        norm(&(a - point).cross(&(b - point))),
    );
    if areas.sum() > 0.0 { areas / areas.sum() } else { Vec3::repeat(1.0 / 3.0) }
}

/// The nearest point whose coordinates are in range.
#[inline]
pub fn clamped(point: &Vec3) -> Vec3 {
    point.map(|x| min(max(x, -MAX_COORDINATE), MAX_COORDINATE))
}

/// Some non-zero vector at right angles to a non-zero one.
pub fn perpendicular(v: &Vec3) -> Vec3 {
    if v.x.abs() > v.z.abs() { Vec3::new(-v.y, v.x, 0.0) } else { Vec3::new(0.0, -v.z, v.y) }
}

/// Two unit vectors that make a right-handed frame with a third, `normal`.
pub fn tangents(normal: &Vec3) -> [Vec3; 2] {
    let first = perpendicular(normal).normalize();
    [first, normal.cross(&first)]
}

/// Flips the normal given by a posed triangle's winding if the pose is a mirror, so that outward stays outward. A pose
/// of `None` is the identity.
#[inline(always)]
pub fn outward(normal: Vec3, pose: Option<&Pose>) -> Vec3 {
    if pose.is_some_and(Pose::is_mirror) { -normal } else { normal }
}

/// The centre of a cell of a cube map: a cube from -1 to 1 whose faces are grids of `cells` by `cells`. The faces are
/// +x, -x, +y and so on, and rows and columns count along the two axes that follow the face's own.
pub fn cube_cell(cells: usize, face: usize, row: usize, column: usize) -> Vec3 {
    let coordinate = |cell: usize| (2 * cell + 1) as f64 / cells as f64 - 1.0;
    let along = [[1.0, -1.0][face % 2], coordinate(row), coordinate(column)];
    Vec3::from_fn(|k, _| along[(k + 3 - face / 2) % 3])
}

/// Accepts numbers that are finite and at most `limit` in magnitude.
#[inline(always)]
pub fn check_range(values: &[f64], limit: f64) -> Result<()> {
    // No early exit, so that the loop is vectorised. NaN fails the comparison.
    if values.iter().fold(true, |good, x| good & (x.abs() <= limit)) { Ok(()) } else { Err(range_error(values, limit)) }
}

#[cold]
#[inline(never)]
fn range_error(values: &[f64], limit: f64) -> Error {
    match values.iter().find(|x| !x.is_finite()) {
        Some(x) => Error::new(ErrorKind::NotFinite, format_args!("{x} is not a finite number")),
        None => {
            let x = values.iter().fold(0.0, |most, x| max(most, x.abs()));
            Error::new(ErrorKind::Limit, format_args!("the magnitude {x:e} is beyond the limit of {limit:e}"))
        }
    }
}

#[inline(always)]
pub fn check_point(point: &Vec3) -> Result<()> {
    check_range(point.as_slice(), MAX_COORDINATE)
}

/// Accepts a direction of any length but zero, and returns it at unit length.
pub fn check_direction(dir: &Vec3) -> Result<Vec3> {
    check_range(dir.as_slice(), f64::MAX)?;
    let Some(unit) = unit(dir) else { fail!(Invalid, "is zero") };
    Ok(unit)
}

/// Accepts a radius, a half extent or the like.
pub fn check_size(size: f64) -> Result<()> {
    check_range(&[size], f64::MAX)?;
    check_bound(size)?;
    check_range(&[size], MAX_COORDINATE)
}

/// Accepts an upper bound on a distance or a ray parameter: anything from 0 to infinity.
#[inline(always)]
pub fn check_bound(bound: f64) -> Result<()> {
    match bound {
        0.0.. => Ok(()),
        f64::MIN..0.0 => fail!(Invalid, "{} is negative", { bound }),
        _ => Err(range_error(&[bound], f64::MAX)),
    }
}
