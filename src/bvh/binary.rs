//! What a builder works on, and the binary tree that it hands to `collapse`.

use crate::simd::*;

/// A box as `[min, _, -max, _]`, so that a union is one SIMD minimum.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Bounds(pub [f32; 8]);

impl Bounds {
    pub const EMPTY: Self = Self([f32::INFINITY; 8]);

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

    pub fn half_area(&self) -> f32 {
        let [x, y, z] = each3!(k => self.0[k] + self.0[k + 4]);
        x * y + y * z + z * x
    }
}

/// An item's box, with its index in a spare lane.
#[derive(Clone, Copy)]
pub struct Item(pub Bounds);

impl Item {
    /// With this bit set, any index reads as a normal float, which no SIMD operation is slow on.
    const TAG: u32 = 1 << 30;

    #[inline(always)]
    pub fn new([min, max]: &[[f32; 3]; 2], index: usize) -> Self {
        let tagged = f32::from_bits(index as u32 | Self::TAG);
        Self(Bounds([min[0], min[1], min[2], tagged, -max[0], -max[1], -max[2], 0.0]))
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

/// A node of a binary tree that is stored children first: the right child stands just before its parent.
///
/// The two spare lanes of its box hold the rest, each tagged as an [`Item`]'s index is.
#[derive(Clone, Copy)]
pub struct Branch(pub Bounds);

pub enum Content {
    /// A range of the items.
    Leaf { start: u32, len: u32 },
    /// The left child stands this many places before the node.
    Fork { left_back: usize },
}

impl Branch {
    #[inline(always)]
    pub fn new(Bounds(mut lanes): Bounds, content: Content) -> Self {
        let (first, second) = match content {
            Content::Leaf { start, len } => (start, len),
            Content::Fork { left_back } => (left_back as u32, 0),
        };
        (lanes[3], lanes[7]) = (f32::from_bits(first | Item::TAG), f32::from_bits(second | Item::TAG));
        Self(Bounds(lanes))
    }

    #[inline(always)]
    pub fn content(&self) -> Content {
        match [3, 7].map(|lane| self.0.0[lane].to_bits() & !Item::TAG) {
            [left_back, 0] => Content::Fork { left_back: left_back as usize },
            [start, len] => Content::Leaf { start, len },
        }
    }
}
