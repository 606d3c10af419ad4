//! Hit frequencies supplied by the host, which replace surface area as the probability of opening a node.

use super::binary::{BinaryNode, Bounds, Content};
use crate::math::{check_bound, check_range, max};
use crate::runtime::error::{About, Result};
use crate::runtime::memory;
use std::ops::Range;
use std::sync::Arc;

/// The assumed number of uniformly random queries for each query that follows the weights.
const UNIFORM_FRACTION: f32 = 1.0 / 8.0;

const SAMPLES: u8 = 128;

/// Each item's fraction of all hits.
#[derive(Clone)]
pub struct Weights(Arc<Vec<f32>>);

impl Weights {
    /// Validates and normalises the weights. `None` if all are zero.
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

    /// For each binary node, how likely a query is to open it. `indices` gives the items under a terminal node.
    pub(super) fn hit_probabilities<I: Iterator<Item = u32>>(
        &self,
        tree: &[BinaryNode],
        indices: impl Fn(Range<usize>) -> I,
    ) -> Result<Vec<f32>> {
        let mut hit_probabilities: Vec<f32> = memory::with_capacity(tree.len())?;
        for (at, node) in tree.iter().enumerate() {
            hit_probabilities.push(match node.content(at) {
                Content::Terminal(range) => indices(range).map(|index| self.0[index as usize]).sum(),
                Content::Internal([left, right]) => hit_probabilities[left] + hit_probabilities[right],
            });
        }
        // A query that ends on an item also opens the other boxes around it. Evenly spread samples show which.
        let (mut visits, mut passed) = (memory::filled(tree.len(), 0u8)?, 0.5);
        for at in (0..tree.len()).filter(|&at| matches!(tree[at].content(at), Content::Terminal(_))) {
            let before = passed as u8;
            passed += f64::from(hit_probabilities[at]) * f64::from(SAMPLES);
            if passed as u8 > before {
                add_visits(tree, tree.len() - 1, &tree[at].0, passed as u8 - before, &mut visits);
            }
        }
        let whole = tree[tree.len() - 1].0.half_area();
        for (at, probability) in hit_probabilities.iter_mut().enumerate() {
            let sampled = f32::from(visits[at]) / f32::from(SAMPLES);
            *probability = probability.max(sampled) + tree[at].0.half_area() / whole * UNIFORM_FRACTION;
        }
        Ok(hit_probabilities)
    }
}

/// Adds `count` for each internal node from `at` down whose box intersects `target`.
fn add_visits(tree: &[BinaryNode], at: usize, target: &Bounds, count: u8, visits: &mut [u8]) {
    let ([low, high], [min, max]) = (tree[at].0.corners(), target.corners());
    if let Content::Internal(children) = tree[at].content(at)
        && (0..3).all(|k| low[k] <= max[k] && min[k] <= high[k])
    {
        visits[at] += count;
        children.into_iter().for_each(|child| add_visits(tree, child, target, count, visits));
    }
}
