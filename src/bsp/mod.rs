//! Binary space partitions of a mesh: one along the axes for rays, and one along its own faces for moving shapes.
//!
//! Both work in the mesh's own frame, and like the BVH they widen each test by the rounding on the way there.

mod axis;
mod common;
mod solid;
#[cfg(test)]
mod tests;

pub use axis::AxisBsp;
pub use solid::{BspImpact, PosedSolidBsp, SolidBsp};
