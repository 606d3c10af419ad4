//! The dynamic AABB tree of a world. It is updated only on demand, so a simulation that never queries it never pays for
//! it.

use super::bodies::Bodies;
use crate::broad::DynamicAabbTree;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::runtime::parallel::LockOwner;
use crate::runtime::try_once::TryOnce;
use std::sync::{Mutex, PoisonError};

/// Moving a box in the tree costs about as much as building a new tree does for this many boxes.
const MOVE_COST: usize = 6;

#[derive(Default)]
pub struct LazyTree {
    current: TryOnce<DynamicAabbTree>,
    /// A tree that is worth updating, and the slots that have changed since it was current.
    outdated: Mutex<Option<(DynamicAabbTree, Vec<u32>)>>,
    /// The process that has locked `outdated` since the tree was last current.
    owner: LockOwner,
}

impl LazyTree {
    #[inline(always)]
    pub fn invalidate(&mut self, slot: usize, slot_count: usize) {
        let outdated = self.outdated.get_mut().unwrap_or_else(PoisonError::into_inner);
        if self.current.is_made() {
            self.owner = LockOwner::new();
            *outdated = self.current.take().map(|tree| (tree, Vec::new()));
        }
        // With no memory for the list, the tree can still be built anew.
        if let Some((_, slots)) = outdated
            && (MOVE_COST * slots.len() > slot_count || slots.try_push(slot as u32).is_err())
        {
            *outdated = None;
        }
    }

    /// The current tree. Of several threads that ask at once, one updates it and the rest wait. A child that was forked
    /// meanwhile does not have that thread, and builds a tree of its own.
    #[inline(always)]
    pub fn get(&self, bodies: &Bodies) -> Result<&DynamicAabbTree> {
        self.current.get().map_or_else(|| self.catch_up(bodies), Ok)
    }

    fn catch_up(&self, bodies: &Bodies) -> Result<&DynamicAabbTree> {
        let mut outdated = self.owner.claim().then(|| self.outdated.lock().unwrap_or_else(PoisonError::into_inner));
        self.current.get_or_try(|| match outdated.as_mut().and_then(|outdated| outdated.take()) {
            Some((mut tree, slots)) => {
                slots.iter().try_for_each(|&slot| tree.set(slot as usize, &bodies.fat_bounds(slot as usize)))?;
                Ok(tree)
            }
            None => DynamicAabbTree::build(bodies.len(), |slot| bodies.fat_bounds(slot)),
        })
    }
}
