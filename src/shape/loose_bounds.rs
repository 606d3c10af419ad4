//! Conservative boxes: certain to contain a posed shape, and all that counts as touching it.

use super::{ConvexShape, PosedShape, Shape};
use crate::math::{self, Aabb, Centred, Pose, Vec3, pow2};
use crate::runtime::simd::{Simd, baseline};

/// What it takes to find a shape's conservative box quickly under any pose.
#[derive(Clone, Copy)]
pub struct LooseBounds {
    core: Centred,
    /// The radius and tolerance of a curved shape, or how far a mesh's true faces may bulge. Zero for any other.
    padding: f64,
}

impl Shape {
    /// How far a mesh's true faces may be outside its triangles' box. The factor covers a pose that is not quite rigid.
    #[inline(always)]
    fn bulge(&self) -> f64 {
        self.mesh().and_then(|mesh| mesh.brep()).map_or(0.0, |brep| brep.deviation * (1.0 + pow2(-10)))
    }

    #[inline(always)]
    pub fn unposed_bounds(&self) -> LooseBounds {
        match self {
            Self::Mesh(mesh) => LooseBounds { core: Centred::new(mesh.bounds()), padding: self.bulge() },
            Self::Compound(all) => LooseBounds { core: Centred::new(&all.bounds), padding: all.padding },
            Self::Convex(ConvexShape { convex, .. }) => {
                // Curved shapes count as intersecting within 1e-9 of their size.
                let padding = convex.radius + pow2(-28) * convex.size() + f64::MIN_POSITIVE;
                LooseBounds {
                    core: Centred::new(&convex.bounds),
                    padding: if convex.is_polytope() { 0.0 } else { padding },
                }
            }
        }
    }

    #[inline(always)]
    pub fn loose_bounds(&self, pose: &Pose) -> Aabb {
        self.unposed_bounds().posed(baseline(), pose)
    }
}

impl LooseBounds {
    pub fn is_empty(&self) -> bool {
        self.core.is_empty()
    }

    /// The longest side of the shape's own box.
    pub fn size(&self) -> f64 {
        2.0 * (self.core.half.max() + self.padding)
    }

    /// Its least side.
    pub fn thickness(&self) -> f64 {
        2.0 * (self.core.half.min() + self.padding)
    }

    /// A bound on the distance of any point of the shape from its origin, under any pose.
    pub fn radius(&self) -> f64 {
        if self.core.is_empty() {
            return 0.0;
        }
        math::length(&(self.core.centre.abs() + self.core.half)) * (1.0 + 3.0 * Pose::MAX_ORTHONORMALITY_ERROR)
            + self.padding
    }

    /// The box around the shape's own box, posed.
    #[inline(always)]
    pub fn posed<S: Simd>(&self, simd: S, pose: &Pose) -> Aabb {
        let core = self.core.posed(simd, pose);
        // Curved shapes also count as intersecting within the rounding of their coordinates.
        if self.padding > 0.0 { core.grown(self.padding + pow2(-44) * core.magnitude()) } else { core }
    }

    /// A box for every pose with this translation.
    pub fn for_any_rotation(&self, origin: &Vec3) -> Aabb {
        if self.core.is_empty() {
            Aabb::EMPTY
        } else {
            Aabb::of_point(origin).grown(self.radius() + pow2(-43) * math::max_abs(origin))
        }
    }
}

impl PosedShape<'_> {
    /// The smallest box, widened by rounding. A shape that calls the host gets its loose box, since asking may fail.
    /// So does a compound with true faces, which bulge by a different amount in each leaf.
    pub fn tight_bounds(self) -> Aabb {
        let loose = self.shape.loose_bounds(self.pose);
        let is_simple = !self.shape.calls_host() && (self.shape.compound().is_none() || !self.shape.is_brep());
        let Some(Ok(Some(tight))) = is_simple.then(|| self.aabb()) else { return loose };
        // The allowances of a curved shape, which exceed the error of any shape's support point.
        let unposed_bounds = self.shape.unposed_bounds();
        let tight = tight.grown(
            self.shape.bulge()
                + pow2(-28) * unposed_bounds.size()
                + pow2(-44) * (loose.magnitude() + unposed_bounds.radius()),
        );
        loose.intersection(&tight)
    }
}
