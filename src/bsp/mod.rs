//! Binary space partitioning (BSP) trees of a mesh: an axis-aligned one for rays, and a solid-leaf one along its own
//! faces for moving shapes.
//!
//! Both work in the mesh's own frame, and like the BVH they widen each test by the rounding of the transform.

mod axis;
mod common;
mod solid;
#[cfg(test)]
mod tests;

pub use axis::AxisBsp;
pub use solid::{BspImpact, PosedSolidBsp, SolidBsp};
