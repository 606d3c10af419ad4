//! Gilbert's iteration towards the point of a convex hull that is nearest to the origin: "An Iterative Procedure for
//! Computing the Minimum of a Quadratic Form on a Convex Set" (1966).
//!
//! For a hull of unit normals, that point is the direction that rises most steeply against all of them.

use super::Vec3;

/// One step: the point of the segment from `point` to `vertex` that is nearest to the origin.
#[inline]
pub fn step(point: &Vec3, vertex: &Vec3) -> Vec3 {
    let edge = vertex - point;
    point + edge * (-edge.dot(point) / (edge.norm_squared() + f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// Takes at most `steps` steps from `point`. Stops once no vertex is lower along `point` than `point` itself by more
/// than the fraction `slack`.
pub fn iterate(mut point: Vec3, vertices: &[Vec3], steps: usize, slack: f64) -> Vec3 {
    for _ in 0..steps {
        let Some(lowest) = vertices.iter().min_by(|a, b| a.dot(&point).total_cmp(&b.dot(&point))) else { break };
        if -(lowest - point).dot(&point) <= slack * point.norm_squared() {
            break;
        }
        point = step(&point, lowest);
    }
    point
}
