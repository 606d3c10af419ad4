//! Queries on single rays, triangles, boxes, planes and spheres. Every yes or no is exact.

pub mod clip_polygon;
pub mod closest;
mod coplanar;
pub mod exact_distance;
pub mod half_spaces;
pub mod implicit_point;
mod ray_aabb;
mod ray_plane;
mod ray_sphere;
mod ray_touch;
pub mod ray_triangle;
#[cfg(test)]
mod tests;
mod tri_aabb;
pub mod tri_tri;
mod tri_tri_overlap;
mod tri_tri_segment;
mod tri_tri_unshared;

pub use ray_aabb::ray_aabb;
pub use ray_plane::ray_plane;
pub use ray_sphere::ray_sphere;
pub use ray_touch::{edge_normal, ray_touch};
pub use ray_triangle::{TriangleHit, ray_triangles};
pub use tri_aabb::tri_aabb;
pub use tri_tri::tri_tri;
pub use tri_tri_overlap::{OverlapSide, Polygon, overlap_sides, tri_tri_overlap};
pub use tri_tri_segment::{plane_crossing, tri_tri_crossing, tri_tri_segment};
pub use tri_tri_unshared::tri_tri_unshared;

use crate::math::Vec3;

/// A ray's hit on the surface of a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceHit {
    pub t: f64,
    pub point: Vec3,
    /// The outward unit normal.
    pub normal: Vec3,
}
