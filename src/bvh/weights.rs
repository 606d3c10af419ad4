//! How often each item is hit, as the host knows it.

use super::binary::{Branch, Content};
use crate::error::{About, Result};
use crate::math::{check_bound, check_range, max};
use crate::memory;
use std::sync::Arc;

/// How often a query comes from anywhere, for each one that goes where the weights say.
const STRAY_SHARE: f32 = 1.0 / 8.0;

/// Each item's share of all hits.
#[derive(Clone)]
pub struct Weights(Arc<Vec<f32>>);

impl Weights {
    /// `None` if all are zero.
    pub fn new(weights: &[f64]) -> Result<Option<Self>> {
        for (at, &weight) in weights.iter().enumerate() {
            check_range(&[weight], f64::MAX).and_then(|()| check_bound(weight)).about_item("weights", at)?;
        }
        let top = weights.iter().copied().fold(0.0, max);
        if top == 0.0 {
            return Ok(None);
        }
        let sum: f64 = weights.iter().map(|weight| weight / top).sum();
        Ok(Some(Self(Arc::new(memory::collect(weights.iter().map(|weight| (weight / top / sum) as f32))?))))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    /// For each branch, how likely a query is to open it.
    pub(super) fn chances(&self, tree: &[Branch], order: &[u32]) -> Result<Vec<f32>> {
        let mut chances: Vec<f32> = memory::with_capacity(tree.len())?;
        for (at, branch) in tree.iter().enumerate() {
            chances.push(match branch.content(at) {
                Content::Leaf { start, len } => {
                    order[start as usize..][..len as usize].iter().map(|&index| self.0[index as usize]).sum()
                }
                Content::Fork([left, right]) => chances[left] + chances[right],
            });
        }
        let whole = tree[tree.len() - 1].0.half_area();
        chances.iter_mut().zip(tree).for_each(|(chance, branch)| *chance += branch.0.half_area() / whole * STRAY_SHARE);
        Ok(chances)
    }
}
