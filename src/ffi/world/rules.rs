//! Tolerances and clearances for pairs of bodies and of classes.

use super::{change, vde_world};
use crate::ffi::arguments::{check_flags, read_growable};
use crate::ffi::check::VDE_FLAG_RULE_SHIFT;
use crate::ffi::status::vde_status;
use crate::ffi::types::vde_body;
use crate::math::check_size;
use crate::runtime::error::{About, Result, fail};
use crate::world::Rule;

/// For `vde_rule.flags`: the pair is left out of all three lists.
pub const VDE_RULE_IGNORE: u32 = 1;
/// The rule's `tolerance` holds, and not that of the check.
pub const VDE_RULE_TOLERANCE: u32 = 2;
/// The rule's `clearance` holds.
pub const VDE_RULE_CLEARANCE: u32 = 4;

/// How some pairs are judged.
///
/// One rule judges a pair: that of its two bodies, or else that of their two classes, or else that of either class
/// with any. Of two such, the one that was set later holds.
#[repr(C)]
pub struct vde_rule {
    pub struct_size: u32,
    /// `VDE_RULE_*`. With none, the rule makes an exception to one of lower precedence.
    pub flags: u32,
    pub tolerance: f64,
    pub clearance: f64,
    /// A number of the host's, below 2^24. A finding has it as `flags >> VDE_FLAG_RULE_SHIFT`, which is 0 for no rule.
    pub id: u32,
    /// Must be 0.
    pub reserved: u32,
}

unsafe fn read_rule(rule: *const vde_rule) -> Result<Option<Rule>> {
    // SAFETY: the caller's contract.
    let vde_rule { flags, tolerance, clearance, id, reserved, .. } = unsafe { read_growable(rule, "rule") }?;
    check_flags(flags, VDE_RULE_IGNORE | VDE_RULE_TOLERANCE | VDE_RULE_CLEARANCE, "rule: flags")?;
    check_flags(reserved, 0, "rule: reserved")?;
    if id > u32::MAX >> VDE_FLAG_RULE_SHIFT {
        fail!(Limit, "rule: id is {id}, which is not below 2^24");
    }
    let length = |value: f64, flag: u32, name: &str| {
        check_size(value).about(name)?;
        if flags & flag == 0 && value != 0.0 {
            fail!(Invalid, "{name}: is {value}, but its VDE_RULE_* is not among the flags");
        }
        Ok((flags & flag != 0).then_some(value))
    };
    let tolerance = length(tolerance, VDE_RULE_TOLERANCE, "rule: tolerance")?;
    let clearance = length(clearance, VDE_RULE_CLEARANCE, "rule: clearance")?;
    Ok((!rule.is_null()).then_some(Rule { id, is_ignored: flags & VDE_RULE_IGNORE != 0, tolerance, clearance }))
}

/// Puts a body in a class, which is any number but `VDE_NO_INDEX`. A new body is in class 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_class(world: *mut vde_world, body: vde_body, body_class: u32) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.set_class(body, body_class)) }
}

/// Sets the rule of two bodies, which may come in either order. NULL removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_body_rule(
    world: *mut vde_world,
    a: vde_body,
    b: vde_body,
    rule: *const vde_rule,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.set_body_rule(a, b, read_rule(rule)?)) }
}

/// Sets the rule of two classes, which may be the same. One of them may be `VDE_NO_INDEX`, for any. NULL removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_class_rule(
    world: *mut vde_world,
    a: u32,
    b: u32,
    rule: *const vde_rule,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.set_class_rule([a, b], read_rule(rule)?)) }
}
