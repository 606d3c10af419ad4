//! The builders' input items, and the binary tree that they hand to `collapse`.

use crate::runtime::simd::*;
use std::ops::Range;

/// A box as `[min, _, -max, _]`, so that a union is one SIMD minimum.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Bounds(pub [f32; 8]);

impl Bounds {
    pub const EMPTY: Self = Self([f32::INFINITY; 8]);

    #[inline(always)]
    pub fn new([min, max]: &[[f32; 3]; 2]) -> Self {
        Self([min[0], min[1], min[2], 0.0, -max[0], -max[1], -max[2], 0.0])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::simd_from(simd, self.0)
    }

    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|i| if self.0[i] < other.0[i] { self.0[i] } else { other.0[i] }))
    }

    pub fn corners(&self) -> [[f32; 3]; 2] {
        let b = self.0;
        [[b[0], b[1], b[2]], [-b[4], -b[5], -b[6]]]
    }

    #[inline(always)]
    pub fn half_area(&self) -> f32 {
        let [x, y, z] = each3!(k => self.0[k] + self.0[k + 4]);
        x * y + y * z + z * x
    }
}

/// An item's box, with its index in a spare lane.
#[derive(Clone, Copy)]
pub struct BuildItem(pub Bounds);

impl BuildItem {
    /// A tag bit that makes any index read as a normal float. Subnormals would slow SIMD operations.
    const TAG: u32 = 1 << 30;

    #[inline(always)]
    pub fn new(Bounds(mut lanes): Bounds, index: usize) -> Self {
        lanes[3] = f32::from_bits(index as u32 | Self::TAG);
        Self(Bounds(lanes))
    }

    #[inline(always)]
    pub fn index(&self) -> u32 {
        self.0.0[3].to_bits() & !Self::TAG
    }

    /// Twice the centre.
    #[inline(always)]
    pub fn position<S: Simd>(&self, simd: S) -> f32x4<S> {
        let (min, minus_max) = self.0.load(simd).split();
        min - minus_max
    }

    #[inline(always)]
    pub fn position_along(&self, axis: usize) -> f32 {
        self.0.0[axis % 4] - self.0.0[axis % 4 + 4]
    }
}

/// A node of a binary tree that is stored children first, and so with its root last.
///
/// The two spare lanes of its box hold its content, each tagged as a [`BuildItem`]'s index is. An internal node stores
/// the offsets back to its children, so that a subtree can be moved.
#[derive(Clone, Copy)]
pub struct BinaryNode(pub Bounds);

pub enum Content {
    /// A terminal node, which covers a range of the builder's input. ("Leaf" is kept for the wide tree.)
    Terminal(Range<usize>),
    /// The indices of the children.
    Internal([usize; 2]),
}

impl BinaryNode {
    const TERMINAL: u32 = 1 << 31;

    #[inline(always)]
    pub fn terminal(bounds: Bounds, range: Range<usize>) -> Self {
        Self::new(bounds, [range.start as u32, range.end as u32 | Self::TERMINAL])
    }

    /// An internal node that will be stored at index `at`.
    #[inline(always)]
    pub fn internal(bounds: Bounds, at: usize, children: [usize; 2]) -> Self {
        Self::new(bounds, children.map(|child| (at - child) as u32))
    }

    #[inline(always)]
    fn new(Bounds(mut lanes): Bounds, spare: [u32; 2]) -> Self {
        [lanes[3], lanes[7]] = spare.map(|bits| f32::from_bits(bits | BuildItem::TAG));
        Self(Bounds(lanes))
    }

    /// The range of a terminal node.
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        let [start, end] = self.spare();
        start as usize..(end & !Self::TERMINAL) as usize
    }

    #[inline(always)]
    fn spare(&self) -> [u32; 2] {
        [3, 7].map(|lane| self.0.0[lane].to_bits() & !BuildItem::TAG)
    }

    /// Decodes the node that is stored at index `at`.
    #[inline(always)]
    pub fn content(&self, at: usize) -> Content {
        match self.spare() {
            [_, end] if end >= Self::TERMINAL => Content::Terminal(self.range()),
            gaps => Content::Internal(gaps.map(|gap| at - gap as usize)),
        }
    }
}
