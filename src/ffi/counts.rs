//! Counting the work that calls do.

use super::arguments::write;
use super::boundary::boundary;
use super::status::{VDE_OK, vde_status};
use crate::runtime::stats;

/// The work that some calls did. Unlike their answers, the counts depend on the trees and may depend on the processor.
#[repr(C)]
pub struct vde_counts {
    /// Boxes of a mesh's tree or of a world that were tested against a ray, a point, a plane or another box.
    pub box_tests: u64,
    /// Triangles that were tested against a ray, a point, a plane, a box or a convex shape, and pairs of triangles.
    pub triangle_tests: u64,
    /// Signs and values that doubles could not decide, so that higher precision was used.
    pub exact_fallbacks: u64,
    /// Boxes that were written by building or refitting a mesh's tree, or by updating a world's.
    pub updated_boxes: u64,
    pub reserved: [u64; 4],
}

/// Starts to count the work of this thread's calls, including what other threads do for them.
///
/// `VDE_ERR_INVALID` if this thread counts already.
#[unsafe(no_mangle)]
pub extern "C" fn vde_counting_start() -> vde_status {
    boundary(&|_| stats::start().map(|()| VDE_OK))
}

/// Stops counting, and writes the counts unless `out` is NULL. `VDE_ERR_INVALID` if this thread does not count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_counting_stop(out: *mut vde_counts) -> vde_status {
    boundary(&|_| {
        let [box_tests, triangle_tests, exact_fallbacks, updated_boxes] = stats::stop()?;
        // SAFETY: the header's rules for pointers.
        unsafe {
            write(out, vde_counts { box_tests, triangle_tests, exact_fallbacks, updated_boxes, reserved: [0; 4] })
        };
        Ok(VDE_OK)
    })
}
