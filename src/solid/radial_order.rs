//! The order of the triangles around a non-manifold edge.

use super::patches::JunctionUse;
use crate::math::{self, pow2};
use crate::mesh::Topology;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::runtime::sort;

/// Triangles that leave an edge at angles closer than about this lie on each other. That allows for single precision.
const SAME_ANGLE: f64 = pow2(-13);

/// Fills `fan` in the order of angles about the edge, as it runs from its lower vertex to its higher.
///
/// Triangles that lie on each other are ordered as if each patch had sunk behind itself, the later ones farther. Two
/// patches are then in the same order at all their edges.
pub fn sort_around_edge(
    uses: &mut dyn Iterator<Item = JunctionUse>,
    topology: &Topology,
    fan: &mut Vec<(f64, JunctionUse)>,
) -> Result<()> {
    fan.clear();
    let mut axes = None;
    for used in uses {
        let [start, end, apex] = used.edge.vertices(topology);
        let [low, high, apex] = [start.min(end), start.max(end), apex].map(|vertex| topology.vertices[vertex as usize]);
        let along = math::unit(&(high - low)).unwrap_or_default();
        let normal = math::unit(&along.cross(&(apex - low)));
        axes = axes.or(normal.map(|normal| [normal, along.cross(&normal)]));
        let angle = normal.zip(axes).map_or(0.0, |(normal, [x, y])| pseudo_angle(normal.dot(&x), normal.dot(&y)));
        fan.try_push((if angle > 4.0 - SAME_ANGLE { angle - 4.0 } else { angle }, used))?;
    }
    sort::by(fan, |a, b| a.0.total_cmp(&b.0))?;
    for stack in fan.chunk_by_mut(|a, b| b.0 - a.0 < SAME_ANGLE).filter(|stack| stack.len() > 1) {
        stack.iter_mut().for_each(|(key, used)| *key = -f64::from(used.direction) * f64::from(used.patch + 1));
        sort::by(stack, |a, b| a.0.total_cmp(&b.0))?;
    }
    Ok(())
}

/// Grows from 0 to 4 as the angle of a vector grows by a whole turn.
fn pseudo_angle(x: f64, y: f64) -> f64 {
    let share = x / (x.abs() + y.abs());
    if y >= 0.0 { 1.0 - share } else { 3.0 + share }
}
