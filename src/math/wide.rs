//! Four points at once, one in each SIMD lane.

use super::{Pose, Triangle, Vec3};
use crate::runtime::simd::*;
use std::mem::MaybeUninit;

/// The x, y and z of four points.
pub type Wide3<S> = [f64x4<S>; 3];

/// Four triangles in memory, indexed by corner, axis and lane.
pub type FourTriangles = [[[f64; 4]; 3]; 3];

/// The triangles that `pick` gives for the four lanes.
#[inline(always)]
pub fn gathered<'a>(pick: impl Fn(usize) -> &'a Triangle) -> FourTriangles {
    let (a, b, c, d) = (pick(0), pick(1), pick(2), pick(3));
    each3!(corner => each3!(k => [a[corner][k], b[corner][k], c[corner][k], d[corner][k]]))
}

#[inline(always)]
pub fn triangle_in(triangles: &FourTriangles, lane: usize) -> Triangle {
    each3!(corner => Vec3::from(each3!(k => triangles[corner][k][lane % 4])))
}

/// The triangles in their place, which are written to `room` unless the pose is `None`, the identity.
#[inline(always)]
pub fn placed<'a, S: Simd>(
    simd: S,
    triangles: &'a FourTriangles,
    pose: Option<&Pose>,
    room: &'a mut MaybeUninit<FourTriangles>,
) -> &'a FourTriangles {
    let Some(pose) = pose else { return triangles };
    room.write(each3!(corner => {
        let posed = posed(pose, &each3!(k => f64x4::simd_from(simd, triangles[corner][k])));
        each3!(k => posed[k].to_array())
    }))
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, v: &Vec3) -> Wide3<S> {
    presimplified!(simd, each3!(k => f64x4::splat(simd, v[k])))
}

#[inline(always)]
pub fn lane<S: Simd>(v: &Wide3<S>, lane: usize) -> Vec3 {
    presimplified!(v[0].simd, Vec3::new(v[0][lane], v[1][lane], v[2][lane]))
}

/// A triangle's corners in lanes 0 to 2, starting from corner `first`. Lane 3 repeats lane 0.
#[inline(always)]
pub fn corners<S: Simd>(simd: S, triangle: &Triangle, first: usize) -> Wide3<S> {
    let [a, b, c] = each3!(i => &triangle[(first + i) % 3]);
    each3!(k => f64x4::simd_from(simd, [a[k], b[k], c[k], a[k]]))
}

/// The largest magnitude among each lane's components.
#[inline(always)]
pub fn max_abs<S: Simd>(v: &Wide3<S>) -> f64x4<S> {
    presimplified!(v[0].simd, v[0].abs().max(v[1].abs()).max(v[2].abs()))
}

/// A dot product that is fused if the SIMD level has FMA. For filters only.
#[inline(always)]
pub fn fused_dot<S: Simd>(a: &Wide3<S>, b: &Wide3<S>) -> f64x4<S> {
    presimplified!(a[0].simd, a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0])))
}

/// A cross product that is fused if the SIMD level has FMA. For filters only.
#[inline(always)]
pub fn fused_cross<S: Simd>(a: &Wide3<S>, b: &Wide3<S>) -> Wide3<S> {
    presimplified!(a[0].simd, each3!(k => a[(k + 1) % 3].mul_sub(b[(k + 2) % 3], a[(k + 2) % 3] * b[(k + 1) % 3])))
}

/// [`Pose::apply`] in each lane, to the same bits.
#[inline(always)]
pub fn posed<S: Simd>(pose: &Pose, p: &Wide3<S>) -> Wide3<S> {
    presimplified!(p[0].simd, {
        each3!(k => {
            let r = &pose.rows()[k];
            ((p[0] * r[0] + p[1] * r[1]) + p[2] * r[2]) + r[3]
        })
    })
}
