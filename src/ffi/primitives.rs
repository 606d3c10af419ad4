//! Rays, triangles and boxes.

use super::arguments::{checked_slice, read, write, write_hit};
use super::boundary::{boundary, fast_boundary};
use super::status::{self, vde_status};
use super::types::{read_plane, vde_aabb, vde_ray, vde_segment, vde_triangle, vde_vec3};
use crate::math::check_size;
use crate::primitive::{self, SurfaceHit, TriangleHit};
use crate::runtime::error::About;

/// The hit of a ray on a triangle: `point = (1 - u - v) v0 + u v1 + v v2`.
#[repr(C)]
pub struct vde_ray_tri_result {
    pub t: f64,
    pub u: f64,
    pub v: f64,
    pub point: vde_vec3,
    /// The triangle's index in the list; 0 for a single triangle.
    pub triangle: u64,
}

impl From<TriangleHit> for vde_ray_tri_result {
    fn from(hit: TriangleHit) -> Self {
        Self { t: hit.t, u: hit.u, v: hit.v, point: hit.point.into(), triangle: hit.triangle as u64 }
    }
}

#[repr(C)]
pub struct vde_ray_sphere_result {
    pub t: f64,
    pub point: vde_vec3,
    /// The outward unit normal. For radius 0 it points back along the ray.
    pub normal: vde_vec3,
}

impl From<SurfaceHit> for vde_ray_sphere_result {
    fn from(hit: SurfaceHit) -> Self {
        Self { t: hit.t, point: hit.point.into(), normal: hit.normal.into() }
    }
}

/// Intersects a ray with a triangle, from either side, at `t > 0`.
///
/// Edges and corners count. A ray parallel to the triangle's plane misses, and so does a triangle with no area.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_ray_triangle_intersect(
    ray: *const vde_ray,
    tri: *const vde_triangle,
    out: *mut vde_ray_tri_result,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|_| unsafe { Ok(write_hit(out, primitive::ray_triangles(&read(ray, "ray")?, &[read(tri, "tri")?]))) })
}

/// The nearest hit of a ray on a list of triangles, by the rules of `vde_ray_triangle_intersect`.
///
/// It tests every triangle. For more than a few rays, make a mesh shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_ray_mesh_intersect(
    ray: *const vde_ray,
    tris: *const vde_triangle,
    count: usize,
    out: *mut vde_ray_tri_result,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let hit = primitive::ray_triangles(&read(ray, "ray")?, checked_slice(tris, count, "tris")?);
        Ok(write_hit(out, hit))
    })
}

/// Intersects a ray with a box, and gives the `t` at which its line enters and leaves.
///
/// It is a hit when `tmin <= tmax` and `tmax >= 0`, so `tmin` is negative from inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_ray_aabb_intersect(
    ray: *const vde_ray,
    r#box: *const vde_aabb,
    tmin: *mut f64,
    tmax: *mut f64,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|_| unsafe {
        let hit = primitive::ray_aabb(&read(ray, "ray")?, &read(r#box, "box")?);
        if let Some((enter, leave)) = hit {
            write(tmin, enter);
            write(tmax, leave);
        }
        Ok(status::of_answer(hit.is_some()))
    })
}

/// The least `t >= 0` at which a ray is on a sphere, which from inside is the exit. Radius 0 is a point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_ray_sphere_intersect(
    ray: *const vde_ray,
    center: *const vde_vec3,
    radius: f64,
    out: *mut vde_ray_sphere_result,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (ray, centre) = (read(ray, "ray")?, read(center, "center")?);
        check_size(radius).about("radius")?;
        Ok(write_hit(out, primitive::ray_sphere(&ray, &centre, radius)))
    })
}

/// The `t >= 0` at which a ray hits a plane. `normal` has any length but zero.
///
/// A parallel ray misses, even one that lies in the plane.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_ray_plane_intersect(
    ray: *const vde_ray,
    point: *const vde_vec3,
    normal: *const vde_vec3,
    t: *mut f64,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (ray, plane) = (read(ray, "ray")?, read_plane(point, normal)?);
        Ok(write_hit(t, primitive::ray_plane(&ray, &plane).about("ray")?))
    })
}

/// Whether two triangles intersect, touching included. Coplanar and degenerate triangles are ordinary input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_tri_tri_intersect(a: *const vde_triangle, b: *const vde_triangle) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|_| unsafe { Ok(status::of_answer(primitive::tri_tri(&read(a, "a")?, &read(b, "b")?))) })
}

/// The ends of the segment that two triangles have in common, which are equal for a point.
///
/// For a coplanar overlap with an area, they are the two corners of the overlap that are farthest apart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_tri_tri_intersect_detailed(
    a: *const vde_triangle,
    b: *const vde_triangle,
    out: *mut vde_segment,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let ends = primitive::tri_tri_segment(&read(a, "a")?, &read(b, "b")?);
        Ok(write_hit(out, ends.map(|[p0, p1]| vde_segment { p0: p0.into(), p1: p1.into() })))
    })
}

/// Whether a triangle intersects a solid box, touching included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_tri_aabb_overlap(tri: *const vde_triangle, r#box: *const vde_aabb) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|_| unsafe { Ok(status::of_answer(primitive::tri_aabb(&read(tri, "tri")?, &read(r#box, "box")?))) })
}
