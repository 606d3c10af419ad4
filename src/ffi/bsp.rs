//! BSP trees.
