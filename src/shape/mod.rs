//! The one handle over every kind of shape, and the queries on a single shape.

mod analytic_faces;
mod compound;
mod inscribed;
mod loose_bounds;
mod oriented_box;
mod sphere;
#[cfg(test)]
mod tests;

pub use compound::{Compound, PosedLeaf};
pub use inscribed::deflection;
pub use loose_bounds::LooseBounds;
pub use oriented_box::OrientedBox;
pub use sphere::Sphere;

use crate::convex::{Convex, PosedConvex};
use crate::math::{Aabb, Pose, Vec3, cube_cell, length, pow2, unit};
use crate::mesh::{Faces, Mesh, PosedMesh};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::try_once::TryOnce;
use crate::solid::{PosedSolidMesh, SolidMesh, TrueSolid};
use inscribed::inscribed;

/// A mesh, a convex shape or a union of those. It is immutable, so any number of threads may query it.
pub enum Shape {
    Mesh(SolidMesh),
    Convex(ConvexShape),
    Compound(Box<Compound>),
}

pub struct ConvexShape {
    pub convex: Convex,
    surface: TryOnce<SolidMesh>,
    with_faces: TryOnce<SolidMesh>,
    least_height: TryOnce<f64>,
}

impl From<Mesh> for Shape {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(mesh.into())
    }
}

impl From<Convex> for Shape {
    fn from(convex: Convex) -> Self {
        Self::Convex(ConvexShape {
            convex,
            surface: TryOnce::new(),
            with_faces: TryOnce::new(),
            least_height: TryOnce::new(),
        })
    }
}

impl ConvexShape {
    /// The faces of a polytope as a mesh, made when first needed. For a curved shape, those of an inscribed polytope.
    pub fn surface(&self) -> Result<&SolidMesh> {
        let faces_of = |polytope: &Convex| {
            Mesh::new(&polytope.corners().unwrap_or_default(), Faces::Indexed { indices: polytope.faces(), base: 0 })
        };
        let build = || {
            if self.convex.is_polytope() {
                faces_of(&self.convex)
            } else {
                faces_of(&inscribed(&self.convex)?).map(|mesh| mesh.with_deflection(deflection(&self.convex)))
            }
        };
        self.surface.get_or_try(|| build().map(SolidMesh::from))
    }

    /// The least height of a triangle of a polytope, to within the rounding of its corners.
    pub fn least_height(&self) -> Result<f64> {
        let find = || {
            let corners = self.convex.corners().unwrap_or_default();
            let heights = self.convex.faces().iter().flat_map(|face| {
                let [a, b, c] = face.map(|corner| corners[corner as usize]);
                [(b - a, c - a), (c - b, a - b), (a - c, b - c)]
                    .map(|(base, side)| length(&unit(&base).unwrap_or_default().cross(&side)))
            });
            Ok(heights.fold(f64::INFINITY, f64::min))
        };
        self.least_height.get_or_try(find).copied()
    }
}

impl Shape {
    pub fn convex(&self) -> Option<&Convex> {
        if let Self::Convex(shape) = self { Some(&shape.convex) } else { None }
    }

    pub fn mesh(&self) -> Option<&SolidMesh> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }

    pub fn compound(&self) -> Option<&Compound> {
        if let Self::Compound(compound) = self { Some(compound) } else { None }
    }

    /// What the host calls a triangle of [`Shape::surface`]. Those of a convex shape are our own, and mean nothing to it.
    pub fn host_triangle(&self, triangle: Option<u32>) -> Result<Option<u32>> {
        Ok(match (self, triangle) {
            (Self::Compound(compound), Some(triangle)) => {
                Some(compound.merged(&Context::default())?.pieces[triangle as usize])
            }
            _ => self.mesh().and(triangle),
        })
    }

    /// A mesh itself, [`ConvexShape::surface`], or the merged mesh of a compound.
    pub fn surface(&self) -> Result<&SolidMesh> {
        match self {
            Self::Mesh(mesh) => Ok(mesh),
            Self::Convex(shape) => shape.surface(),
            Self::Compound(compound) => compound.merged(&Context::default())?.shape.surface(),
        }
    }

    /// This and the next four hold for a compound if they do for any leaf.
    pub fn is_curved(&self) -> bool {
        self.convex().is_some_and(|convex| !convex.is_polytope())
            || self.compound().is_some_and(|all| all.traits.is_curved)
    }

    /// Whether it is a mesh that came with its faces.
    pub fn is_brep(&self) -> bool {
        self.mesh().is_some_and(|mesh| mesh.brep().is_some()) || self.compound().is_some_and(|all| all.traits.is_brep)
    }

    /// Whether it is such a mesh, or a round native shape.
    pub fn has_faces(&self) -> bool {
        self.is_brep()
            || self.convex().is_some_and(|convex| !convex.is_polytope() && analytic_faces::has_faces(convex))
            || self.compound().is_some_and(|all| all.traits.has_faces)
    }

    pub fn deflection(&self) -> f64 {
        match self {
            Self::Mesh(mesh) => mesh.deflection,
            Self::Convex(_) => 0.0,
            Self::Compound(all) => all.traits.deflection,
        }
    }

    /// Whether a query on the shape runs the host's code, and so has to stay on the calling thread.
    pub fn calls_host(&self) -> bool {
        self.convex().is_some_and(Convex::is_custom) || self.compound().is_some_and(|all| all.traits.calls_host)
    }
}

/// A shape with its pose.
#[derive(Clone, Copy)]
pub struct PosedShape<'a> {
    pub shape: &'a Shape,
    pub pose: &'a Pose,
}

/// A posed shape, split by kind.
#[derive(Clone, Copy)]
pub enum PosedShapeKind<'a> {
    Mesh(PosedMesh<'a>),
    Convex(PosedConvex<'a>),
    Compound,
}

impl<'a> PosedShape<'a> {
    #[inline(always)]
    pub fn kind(self) -> PosedShapeKind<'a> {
        match self.shape {
            Shape::Mesh(mesh) => PosedShapeKind::Mesh(PosedMesh { mesh, pose: self.pose }),
            Shape::Convex(shape) => PosedShapeKind::Convex(PosedConvex { shape: &shape.convex, pose: self.pose }),
            Shape::Compound(_) => PosedShapeKind::Compound,
        }
    }

    /// A length, of which the error of a distance from the shape is far below 2^-20.
    pub fn error_scale(self) -> f64 {
        let magnitude = self.shape.loose_bounds(self.pose).magnitude() + self.pose.translation().amax();
        self.shape.unposed_bounds().size() + pow2(-20) * magnitude
    }

    /// A compound's merged mesh in its place. Any other shape is itself.
    pub fn merged(self, context: &Context) -> Result<Self> {
        self.shape.compound().map_or(Ok(self), |compound| Ok(Self { shape: &compound.merged(context)?.shape, ..self }))
    }

    /// The solid of [`Shape::surface`].
    pub fn solid(self, context: &'a Context<'a>) -> Result<PosedSolidMesh<'a>> {
        PosedSolidMesh::new(self.merged(context)?.shape.surface()?, self.pose, context)
    }

    /// The solid with its true faces. A curved shape that has none is its inscribed polytope, with a deflection.
    pub fn true_solid(self, context: &'a Context<'a>) -> Result<TrueSolid<'a>> {
        let mesh = match self.shape {
            Shape::Convex(shape) if self.shape.has_faces() => {
                shape.with_faces.get_or_try(|| analytic_faces::with_faces(&shape.convex))?
            }
            _ => self.merged(context)?.shape.surface()?,
        };
        TrueSolid::new(mesh, self.pose, context)
    }

    /// The support point along a unit vector. `None` for an empty mesh, as all the bounding volumes are.
    pub fn support(self, dir: &Vec3) -> Result<Option<Vec3>> {
        match self.kind() {
            PosedShapeKind::Mesh(mesh) => Ok(mesh.support(dir)),
            PosedShapeKind::Convex(body) => body.support(dir).map(Some),
            PosedShapeKind::Compound => self.support_of_leaves(dir),
        }
    }

    /// The least and greatest height along each of three unit vectors.
    fn extents(self, axes: [Vec3; 3]) -> Result<Option<Aabb>> {
        let mut extents = Aabb::EMPTY;
        for (k, axis) in axes.iter().enumerate() {
            let (Some(low), Some(high)) = (self.support(&-axis)?, self.support(axis)?) else { return Ok(None) };
            (extents.min[k], extents.max[k]) = (axis.dot(&low), axis.dot(&high));
        }
        Ok(Some(extents))
    }

    /// The smallest axis-aligned box.
    pub fn aabb(self) -> Result<Option<Aabb>> {
        self.extents([Vec3::x(), Vec3::y(), Vec3::z()])
    }
}

pub fn has_compound(shapes: [PosedShape; 2]) -> bool {
    shapes.iter().any(|posed| posed.shape.compound().is_some())
}

/// Unit vectors through a grid on each face of a cube. Every direction is within `√2 / cells` radians of one.
pub fn directions(cells: usize) -> impl Iterator<Item = Vec3> {
    (0..6 * cells * cells).map(move |n| cube_cell(cells, n % 6, n / 6 % cells, n / 6 / cells).normalize())
}
