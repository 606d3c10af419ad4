//! The intersection and the union of two solids, by the algebra of chains.
//!
//! A `chain` is a sum of triangles. If it has no boundary it has a whole winding number around every point, which is 1
//! in a solid. The boundary of what two solids share is then each one's chain times the other's winding number. That
//! holds for any two chains, however they touch themselves, so a result with rounded vertices is a valid operand.
//!
//! The second operand is taken as moved by (e, e², e³) for a vanishing e, so no `crossing` is degenerate. A `cut` gives
//! the outline of each triangle's part in the other solid. That is enough for the `mass`, and `polygons` makes
//! triangles of it.

mod chain;
mod crossing;
mod cut;
mod mass;
mod polygons;
#[cfg(test)]
mod tests;

pub use chain::{Chain, ChainMesh, Facet, NO_SOURCE};
pub use cut::{Cut, Keep, Part};
pub use mass::Mass;

use crate::math::{Aabb, Pose};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::{memory, sort};

/// The boundary of the union of some solids, each of which is given by its own.
pub fn union(bodies: &mut [Vec<Facet>], context: &Context) -> Result<Vec<Facet>> {
    if let [] | [_] = bodies {
        return Ok(bodies.first_mut().map(std::mem::take).unwrap_or_default());
    }
    // Halves that are apart need no cutting.
    let first_corner = |body: &Vec<Facet>| body.first().map(|facet| facet.corners[0]).unwrap_or_default();
    let spread = bodies.iter().fold(Aabb::EMPTY, |all, body| all.union(&Aabb::of_point(&first_corner(body))));
    let axis = (spread.max - spread.min).imax();
    sort::by(bodies, |a, b| first_corner(a)[axis].total_cmp(&first_corner(b)[axis]))?;
    let (low, high) = bodies.split_at_mut(bodies.len() / 2);
    let mut halves = [union(low, context)?, union(high, context)?];
    if Facet::bounds(halves[0].iter()).meets(&Facet::bounds(halves[1].iter())) {
        let [a, b] = [ChainMesh::new(&halves[0], context)?, ChainMesh::new(&halves[1], context)?];
        halves = Cut::new([a.posed(&Pose::IDENTITY)?, b.posed(&Pose::IDENTITY)?], context)?.facets(Keep::Outside)?;
    }
    let [mut all, rest] = halves;
    memory::reserve(&mut all, rest.len())?;
    all.extend(rest);
    Ok(all)
}
