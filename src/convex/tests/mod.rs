//! Tests of the convex queries.

mod callbacks;
mod hull;
mod pairs;
