//! Intersection curves.
