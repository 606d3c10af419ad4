//! Which subtrees lie wholly in a half-space. Each box is looked at once, when it is first asked about.

use super::node::{Slot, WIDTH};
use super::pair::BvhNodes;
use crate::math::Vec3;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::simd::lanes;

/// The points `p` with `dir · p <= level` for both of two pairs of a `dir` and a `level`, which may be the same.
pub struct HalfSpace<'a> {
    tree: BvhNodes<'a>,
    pub planes: [(Vec3, f64); 2],
    /// How far an item may be outside its box.
    deviation: f64,
    /// By node: the lanes that have been looked at, and those that are inside.
    known: Vec<[u8; 2]>,
}

impl<'a> HalfSpace<'a> {
    /// The levels must allow for the rounding of a height.
    pub fn new(tree: BvhNodes<'a>, planes: [(Vec3, f64); 2], deviation: f64) -> Result<Self> {
        Ok(Self { tree, planes, deviation, known: memory::filled(tree.nodes.len(), [0; 2])? })
    }

    /// `holds_leaf` decides for a leaf, by its number, where its box does not.
    #[inline]
    pub fn holds(&mut self, slot: Slot, holds_leaf: &mut dyn FnMut(usize) -> bool) -> bool {
        let (number, lane) = slot.place();
        if self.known[number][0] >> lane & 1 == 0 {
            let is_inside = self.look_at(number, lane, holds_leaf);
            self.known[number][0] |= 1 << lane;
            self.known[number][1] |= u8::from(is_inside) << lane;
        }
        self.known[number][1] >> lane & 1 != 0
    }

    fn look_at(&mut self, number: usize, lane: usize, holds_leaf: &mut dyn FnMut(usize) -> bool) -> bool {
        let (BvhNodes { frame, nodes }, lane) = (self.tree, lane % WIDTH);
        let top = |dir: &Vec3| dir.dot(&frame.centre) + nodes[number].height(lane, dir) / frame.scale;
        let child = nodes[number].children[lane];
        if self.planes.iter().all(|(dir, level)| top(dir) + self.deviation <= *level) {
            true
        } else if child.is_leaf() {
            holds_leaf(child.number())
        } else {
            lanes(nodes[child.number()].mask).all(|lane| self.holds(Slot::new(child.number(), lane), holds_leaf))
        }
    }
}
