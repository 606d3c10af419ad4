//! The pairs of leaves of two moving trees, earliest first.
