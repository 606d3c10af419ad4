//! A quadtree of patches over each piece of a solid, as far as it has been needed.

use super::gauge::Heights;
use crate::brep::{Patch, Piece};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use rustc_hash::FxHashMap;

/// All patches are forgotten when there are more.
const KEPT_PATCHES: usize = 1 << 13;

#[derive(Default)]
pub struct Quadtrees {
    pub nodes: Vec<Node>,
    roots: FxHashMap<u64, usize>,
}

pub struct Node {
    pub piece: Piece,
    /// `None` if the piece is cut off whole.
    pub patch: Option<Patch>,
    first_child: Option<usize>,
    pub heights: KeptHeights,
}

/// A patch's heights over the last guide, which the next subject mostly has too. The key is the guide's face, and
/// whether that is the own solid's.
pub type KeptHeights = (Option<(u32, bool)>, Option<Heights>);

impl Quadtrees {
    /// Bounds the memory. No number of a node holds after this.
    pub fn trim(&mut self) {
        if self.nodes.len() > KEPT_PATCHES {
            self.nodes.clear();
            self.roots.clear();
        }
    }

    pub fn root(&mut self, piece: Piece, patch_of: impl Fn(&Piece) -> Result<Option<Patch>>) -> Result<usize> {
        if let Some(&node) = self.roots.get(&piece.root()) {
            return Ok(node);
        }
        let node = self.add(&[piece], &patch_of)?;
        memory::reserve(&mut self.roots, 1)?;
        self.roots.insert(piece.root(), node);
        Ok(node)
    }

    /// The four children have consecutive numbers.
    pub fn first_child(&mut self, node: usize, patch_of: impl Fn(&Piece) -> Result<Option<Patch>>) -> Result<usize> {
        if let Some(first) = self.nodes[node].first_child {
            return Ok(first);
        }
        let first = self.add(&self.nodes[node].piece.quarters(), &patch_of)?;
        Ok(*self.nodes[node].first_child.insert(first))
    }

    /// Returns the number of the first.
    fn add(&mut self, pieces: &[Piece], patch_of: &dyn Fn(&Piece) -> Result<Option<Patch>>) -> Result<usize> {
        for &piece in pieces {
            self.nodes.try_push(Node { piece, patch: patch_of(&piece)?, first_child: None, heights: (None, None) })?;
        }
        Ok(self.nodes.len() - pieces.len())
    }
}
