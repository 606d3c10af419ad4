//! The one handle over every kind of shape.

use crate::math::{Aabb, Pose};
use crate::mesh::Mesh;

/// Immutable, so any number of threads may query it.
pub enum Shape {
    Mesh(Mesh),
}

impl Shape {
    /// A box that holds the posed shape.
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        let Self::Mesh(mesh) = self;
        mesh.bounds().posed(pose)
    }
}

/// A shape in its place.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub shape: &'a Shape,
    pub pose: &'a Pose,
}
