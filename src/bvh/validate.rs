//! The structural invariants of a tree, for tests.

use super::node::Child;
use super::{Bvh, LEAF_SIZE, MAX_DEPTH};
use crate::math::Aabb;
use crate::runtime::simd::lanes;

impl<Leaf> Bvh<Leaf> {
    /// Panics unless the tree is sound. `members` gives a leaf's items, each with its index and its box.
    pub fn validate(&self, count: usize, members: impl Fn(&Leaf) -> Vec<(u32, Aabb)>) {
        assert_eq!(self.nodes[0].mask, 1, "the first node holds the root alone");
        let (mut indices, mut nodes, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        let mut stack = vec![(0, 0, 0)];
        while let Some((number, lane, depth)) = stack.pop() {
            let ([low, high], child): (_, Child) =
                (self.nodes[number].corners(lane), self.nodes[number].children[lane]);
            assert!(depth <= MAX_DEPTH && low.iter().chain(&high).all(|x| x.abs() <= 1.001));
            let inner: Vec<[[f32; 3]; 2]> = if child.is_leaf() {
                let items = members(&self.leaves[child.number()]);
                assert!((1..=LEAF_SIZE).contains(&items.len()));
                leaves.push(child.number());
                indices.extend(items.iter().map(|item| item.0 as usize));
                for (_, bounds) in &items {
                    let [min, max] = [bounds.min, bounds.max].map(|p| (p - self.frame.centre) * self.frame.scale);
                    assert!((0..3).all(|k| f64::from(low[k]) < min[k] && max[k] < f64::from(high[k])));
                    assert!(bounds.magnitude() <= self.frame.magnitude);
                }
                items.iter().map(|item| self.frame.enclose(&item.1)).collect()
            } else {
                let node = &self.nodes[child.number()];
                assert!(child.number() > number, "a node comes before its children");
                assert!(node.mask >= 3 && (node.mask + 1).is_power_of_two(), "two lanes or more, and the lowest");
                nodes.push(child.number() - 1);
                stack.extend(lanes(node.mask).map(|lane| (child.number(), lane, depth + 1)));
                lanes(node.mask).map(|lane| node.corners(lane)).collect()
            };
            for k in 0..3 {
                assert_eq!(inner.iter().map(|corners| corners[0][k]).reduce(f32::min), Some(low[k]), "a box is tight");
                assert_eq!(inner.iter().map(|corners| corners[1][k]).reduce(f32::max), Some(high[k]), "a box is tight");
            }
        }
        for (mut seen, count) in [(indices, count), (nodes, self.node_count()), (leaves, self.leaves.len())] {
            seen.sort_unstable();
            assert!(seen.into_iter().eq(0..count), "each item, node and leaf is reached once");
        }
    }
}
