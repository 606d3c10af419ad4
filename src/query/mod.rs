//! Queries on shapes of any kind.

pub mod raycast;

use crate::error::Result;
use crate::mesh::{self, Posed, Separation, TrianglePair};
use crate::shape::{Placed, Shape};
use std::ops::ControlFlow;

fn surface(placed: Placed) -> Posed {
    let Shape::Mesh(mesh) = placed.shape;
    Posed { mesh, pose: placed.pose }
}

pub fn intersect(a: Placed, b: Placed) -> Result<bool> {
    Ok(mesh::intersect(surface(a), surface(b)))
}

pub fn distance(a: Placed, b: Placed, limit: f64) -> Result<Option<Separation>> {
    mesh::distance(surface(a), surface(b), limit)
}

pub fn triangle_pairs(a: Placed, b: Placed, visit: impl FnMut(&[TrianglePair]) -> ControlFlow<()>) -> Result<bool> {
    mesh::triangle_pairs(surface(a), surface(b), visit)
}
