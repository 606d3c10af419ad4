//! The nodes of the wide tree, and references to their children and boxes.

use crate::math::Vec3;

pub const WIDTH: usize = 8;

/// The number of a node or of a leaf.
#[derive(Clone, Copy)]
pub struct Child(u32);

impl Child {
    const LEAF: u32 = 1 << 31;

    pub fn node(number: usize) -> Self {
        Self(number as u32)
    }

    pub fn leaf(number: usize) -> Self {
        Self(number as u32 | Self::LEAF)
    }

    #[inline(always)]
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub fn to_bits(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    /// `None` for a leaf, whose mark puts it out of range.
    #[inline(always)]
    pub fn node_in(self, nodes: &[Node]) -> Option<&Node> {
        nodes.get(self.0 as usize)
    }

    #[inline(always)]
    pub fn number(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

/// The boxes of up to eight children, laid out for one SIMD test. Four cache lines.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Node {
    /// `faces[axis][0]` holds the minima and `faces[axis][1]` the maxima.
    pub faces: [[[f32; WIDTH]; 2]; 3],
    pub children: [Child; WIDTH],
    /// A bit for each lane in use. The used lanes are the lowest.
    pub mask: u32,
}

impl Node {
    pub const EMPTY: Self = Self { faces: [[[0.0; WIDTH]; 2]; 3], children: [Child(0); WIDTH], mask: 0 };

    pub fn set(&mut self, lane: usize, [min, max]: [[f32; 3]; 2], child: Child) {
        for k in 0..3 {
            self.faces[k][0][lane] = min[k];
            self.faces[k][1][lane] = max[k];
        }
        self.children[lane] = child;
        self.mask |= 1 << lane;
    }

    #[inline(always)]
    pub fn corners(&self, lane: usize) -> [[f32; 3]; 2] {
        [0, 1].map(|side| [0, 1, 2].map(|k| self.faces[k][side][lane]))
    }

    /// The greatest `dir · p` in a child's box.
    #[inline(always)]
    pub fn height(&self, lane: usize, dir: &Vec3) -> f64 {
        (0..3).map(|k| dir[k] * f64::from(self.faces[k][usize::from(dir[k] > 0.0)][lane])).sum()
    }
}

/// A box in a tree: a lane of a node.
#[derive(Clone, Copy)]
pub struct Slot(u32);

impl Slot {
    pub const ROOT: Self = Self(0);

    pub fn is_root(self) -> bool {
        self.0 == Self::ROOT.0
    }

    #[inline(always)]
    pub(super) fn new(node: usize, lane: usize) -> Self {
        Self((node * WIDTH + lane) as u32)
    }

    /// The node's number, and the lane.
    #[inline(always)]
    pub(super) fn place(self) -> (usize, usize) {
        (self.0 as usize / WIDTH, self.0 as usize % WIDTH)
    }

    #[inline(always)]
    pub(super) fn find(self, nodes: &[Node]) -> (&Node, usize) {
        (&nodes[self.0 as usize / WIDTH], self.0 as usize % WIDTH)
    }
}
