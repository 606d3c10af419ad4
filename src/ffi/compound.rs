//! Shapes that are the union of others.

use super::arguments::{Argument, slice, write};
use super::boundary::boundary;
use super::shape::{borrow_shape, create, share_shape, vde_shape};
use super::status::{VDE_OK, vde_status};
use super::types::{VDE_NO_INDEX, vde_pose};
use crate::runtime::error::{About, fail};
use crate::runtime::memory;
use crate::shape::{Compound, Shape};

/// A shape in its place in a compound.
#[repr(C)]
pub struct vde_child {
    pub shape: *const vde_shape,
    pub pose: vde_pose,
}

/// Makes the union of posed shapes of any kind, and retains them. With no children it is empty.
///
/// It answers as its children do together, and a cast turns it about its own origin. The check, volumes and signed
/// distances are those of the union. Calls that take only a mesh, or only a convex shape, refuse it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_compound(
    children: *const vde_child,
    count: usize,
    out: *mut *mut vde_shape,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        create(out, || {
            Compound::check_count(count)?;
            let read = |child: &vde_child| Ok((share_shape(child.shape, "shape")?, child.pose.check().about("pose")?));
            let children = slice(children, count, "children")?.iter().enumerate();
            let children = memory::try_collect(children.map(|(at, child)| read(child).about_item("children", at)))?;
            Ok(Shape::Compound(Box::new(Compound::new(&children)?)))
        })
    })
}

/// Traces a result to a child. Where a result names a mesh's triangle, for a compound it has a number for this call.
///
/// `child` receives the index of the child. `child_triangle` receives the triangle of a mesh, the number for this call
/// again if the child is a compound, or else `VDE_NO_INDEX`. Either may be NULL. Returns `VDE_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_compound_locate(
    compound: *const vde_shape,
    triangle: u32,
    child: *mut u32,
    child_triangle: *mut u32,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let Some(compound) = borrow_shape(compound, "compound")?.compound() else {
            fail!(Invalid, "compound: was not made by vde_shape_new_compound");
        };
        let (index, within) = compound.locate(triangle)?;
        write(child, index as u32);
        write(child_triangle, within.unwrap_or(VDE_NO_INDEX));
        Ok(VDE_OK)
    })
}
