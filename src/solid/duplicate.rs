use super::{Solid, Transfer};
use crate::error::Result;
use crate::math::{Triangle, largest};
use crate::pulse::Pulse;

/// Whether two meshes have the same triangles in the same place, to within `noise`, in any order and winding.
pub fn are_duplicates(a: Solid, b: Solid, noise: f64, pulse: &Pulse) -> Result<bool> {
    let count = a.topology.corners.len();
    if count != b.topology.corners.len() || count == 0 {
        return Ok(false);
    }
    let is_within = |x: &Triangle, y: &Triangle| x.iter().all(|p| y.iter().any(|q| largest(&(p - q)) <= noise));
    for (one, other) in [(a, b), (b, a)] {
        let transfer = Transfer::new(one, other);
        for index in 0..count as u32 {
            pulse.check()?;
            let own = one.topology.triangle(index).map(|corner| transfer.apply(&corner));
            let is_twin = |triangle: &Triangle| is_within(&own, triangle) && is_within(triangle, &own);
            let middle = (own[0] + own[1] + own[2]) / 3.0;
            if !is_twin(&other.topology.triangle(index)) && !other.mesh.any_near(&middle, 2.0 * noise, &is_twin) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
