//! Passes pairs of triangles to a visitor in sorted order, in memory linear in the meshes.

use super::TrianglePair;
use super::leaf::Leaf;
use crate::bvh::{Bvh, Slot};
use crate::runtime::error::Result;
use crate::runtime::simd::lanes;
use crate::runtime::{memory, sort};
use std::ops::ControlFlow;

/// The most pairs that are collected and sorted at once. With more, the triangles of A are taken one by one, which is
/// slower but lets a visitor stop early.
pub const MOST_AT_ONCE: usize = if cfg!(any(test, feature = "fuzz")) { 1 << 10 } else { 1 << 22 };

/// Passes `visit` the sorted pairs, and returns whether there is any. `all` is `None` if there were too many; `of_one`
/// then gives the pairs of one triangle of `tree`, from its index and its leaf's slot.
pub fn list(
    tree: &Bvh<Leaf>,
    all: Option<Vec<TrianglePair>>,
    mut of_one: impl FnMut(u32, Slot) -> Result<Vec<TrianglePair>>,
    mut visit: impl FnMut(&[TrianglePair]) -> ControlFlow<()>,
) -> Result<bool> {
    let mut emit = |pairs: &mut [TrianglePair]| {
        sort::pairs(pairs)?;
        Result::Ok(if pairs.is_empty() { ControlFlow::Continue(()) } else { visit(pairs) })
    };
    if let Some(mut pairs) = all {
        return emit(&mut pairs).map(|_| !pairs.is_empty());
    }
    let mut members = memory::collect(
        tree.leaf_slots().flat_map(|(leaf, slot)| lanes(leaf.mask).map(move |lane| (leaf.indices[lane], slot))),
    )?;
    sort::by_key(&mut members, |member| member.0)?;
    for (index, slot) in members {
        if emit(&mut of_one(index, slot)?)?.is_break() {
            break;
        }
    }
    Ok(true)
}
