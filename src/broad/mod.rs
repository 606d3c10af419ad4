//! The broad phase: which of many boxes meet.

use crate::error::Result;
use crate::math::{Aabb, Vec3};
use crate::memory::{self, TryPush};

/// The sorted pairs `[a, b]`, with `a < b`, of the ids whose boxes meet. Sweeps along the axis on which the boxes
/// are most spread out for their size.
pub fn overlapping_pairs(boxes: impl Iterator<Item = (u32, Aabb)>) -> Result<Vec<[u32; 2]>> {
    let mut boxes = memory::collect(boxes.filter(|(_, bounds)| !bounds.is_empty()))?;
    let mean = boxes.iter().map(|(_, bounds)| bounds.centre()).sum::<Vec3>() / boxes.len().max(1) as f64;
    let spread: Vec3 = boxes.iter().map(|(_, bounds)| (bounds.centre() - mean).abs()).sum();
    let size: Vec3 = boxes.iter().map(|(_, bounds)| bounds.max - bounds.min).sum();
    let axis = spread.component_div(&size.add_scalar(f64::MIN_POSITIVE)).imax();
    boxes.sort_unstable_by(|a, b| a.1.min[axis].total_cmp(&b.1.min[axis]));

    let mut pairs = Vec::new();
    for (at, &(a, bounds)) in boxes.iter().enumerate() {
        for &(b, other) in boxes[at + 1..].iter().take_while(|(_, other)| other.min[axis] <= bounds.max[axis]) {
            if bounds.meets(&other) {
                pairs.try_push([a.min(b), a.max(b)])?;
            }
        }
    }
    pairs.sort_unstable();
    Ok(pairs)
}
