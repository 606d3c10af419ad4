//! A tree's size, depth and SAH cost.

use super::Bvh;
use super::node::{Child, Node, WIDTH};
use crate::runtime::simd::{each3, lanes};

impl<Leaf> Bvh<Leaf> {
    /// The number of nodes, without node 0, which only holds the root's box.
    pub fn node_count(&self) -> usize {
        self.nodes.len() - 1
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.leaves[..])
    }

    /// The most nodes above a leaf.
    pub fn depth(&self) -> u32 {
        self.height(self.nodes[0].children[0])
    }

    fn height(&self, child: Child) -> u32 {
        if child.is_leaf() {
            return 0;
        }
        let node = &self.nodes[child.number()];
        1 + lanes(node.mask).map(|lane| self.height(node.children[lane])).fold(0, u32::max)
    }

    /// The surface area heuristic (SAH): how many nodes and leaves a random line through the root's box hits.
    pub fn cost(&self) -> f64 {
        self.nodes.iter().map(area).sum::<f64>() / area(&self.nodes[0])
    }
}

/// Half the total area of a node's child boxes. Unused lanes have no area, and used ones always have some.
fn area(node: &Node) -> f64 {
    let areas: [f32; WIDTH] = std::array::from_fn(|lane| {
        let [x, y, z] = each3!(k => node.faces[k][1][lane] - node.faces[k][0][lane]);
        x * y + y * z + z * x
    });
    areas.iter().sum::<f32>().into()
}
