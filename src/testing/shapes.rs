//! Convex shapes of every kind, each with a support function of the tests' own.

use super::{Random, v};
use crate::convex::profile::ProfilePoint;
use crate::convex::{Convex, Custom};
use crate::math::{self, Pose, Vec3};
use crate::runtime::error::Result;
use crate::shape::Shape;

pub const KINDS: usize = 8;

#[derive(Clone, Debug)]
pub enum Spec {
    Sphere(f64),
    Capsule(f64, f64),
    Box(Vec3),
    Cylinder(f64, f64),
    Cone(f64, f64),
    /// The two radii, and the half height.
    Frustum(f64, f64, f64),
    /// A cylinder whose lower rim is rounded with the third.
    BullNose(f64, f64, f64),
    Ellipsoid(Vec3),
    Hull(Vec<Vec3>),
    Callback(Box<Spec>),
}

pub fn profile(points: &[[f64; 3]]) -> Vec<ProfilePoint> {
    points.iter().map(|&[radius, height, arc_radius]| ProfilePoint { radius, height, arc_radius }).collect()
}

impl Custom for Spec {
    fn support(&self, dir: &Vec3) -> Result<Vec3> {
        Ok(self.farthest(&math::unit(dir).expect("a direction is not zero")))
    }
}

impl Spec {
    /// A shape about 2 units across. Some of its sizes may be round numbers, or zero.
    pub fn random(random: &mut Random, kind: usize) -> Self {
        let mut size = || match random.below(12) {
            0 => 0.0,
            1..4 => 0.5,
            4..6 => 1.0,
            _ => random.between(0.05, 1.0),
        };
        let sizes = v(size(), size(), size());
        match kind {
            0 => Self::Sphere(sizes.x),
            1 => Self::Capsule(sizes.x, sizes.y),
            2 => Self::Box(sizes),
            3 => Self::Cylinder(sizes.x, sizes.y),
            4 if sizes.min() == 0.0 || sizes.z == 0.5 || sizes.z == 1.0 => Self::Cone(sizes.x, sizes.y),
            4 if sizes.z < 0.5 => Self::Frustum(sizes.x, sizes.z, sizes.y),
            4 => Self::BullNose(sizes.x, sizes.y, sizes.x.min(sizes.y) * (3.0 * sizes.z - 1.4).min(1.0)),
            5 => Self::Ellipsoid(sizes),
            6 => {
                let (count, is_lattice) = ([1, 2, 4, 10, 30][random.below(5)], random.0.bool());
                let mut point = || if is_lattice { random.on_lattice(2) / 2.0 } else { random.direction() };
                Self::Hull((0..count).map(|_| point().component_mul(&sizes)).collect())
            }
            _ => {
                let kind = random.below(KINDS - 1);
                Self::Callback(Box::new(Self::random(random, kind)))
            }
        }
    }

    pub fn scaled(&self, by: f64) -> Self {
        match self {
            Self::Sphere(r) => Self::Sphere(r * by),
            Self::Capsule(r, h) => Self::Capsule(r * by, h * by),
            Self::Box(half) => Self::Box(half * by),
            Self::Cylinder(r, h) => Self::Cylinder(r * by, h * by),
            Self::Cone(r, h) => Self::Cone(r * by, h * by),
            Self::Frustum(r, s, h) => Self::Frustum(r * by, s * by, h * by),
            Self::BullNose(r, h, c) => Self::BullNose(r * by, h * by, c * by),
            Self::Ellipsoid(radii) => Self::Ellipsoid(radii * by),
            Self::Hull(points) => Self::Hull(points.iter().map(|p| p * by).collect()),
            Self::Callback(inner) => Self::Callback(Box::new(inner.scaled(by))),
        }
    }

    /// A copy of the shape behind a callback.
    pub fn twin(&self) -> Self {
        Self::Callback(Box::new(self.clone()))
    }

    /// The distance of the farthest point from the origin.
    pub fn radius(&self) -> f64 {
        match self {
            Self::Sphere(r) => *r,
            Self::Capsule(r, h) => r + h,
            Self::Box(half) => math::length(half),
            Self::Cylinder(r, h) | Self::Cone(r, h) | Self::BullNose(r, h, _) => r.hypot(*h),
            Self::Frustum(r, s, h) => r.max(*s).hypot(*h),
            Self::Ellipsoid(radii) => radii.max(),
            Self::Hull(points) => points.iter().map(math::length).fold(0.0, f64::max),
            Self::Callback(inner) => inner.radius(),
        }
    }

    pub fn has_flat_core(&self) -> bool {
        matches!(self, Self::Sphere(_) | Self::Capsule(..) | Self::Box(_) | Self::Hull(_))
    }

    pub fn is_cone(&self) -> bool {
        matches!(self, Self::Cone(..) | Self::Frustum(..)) || matches!(self, Self::Callback(inner) if inner.is_cone())
    }

    /// The promised accuracy of a gap to another shape, but for the rounding of coordinates.
    pub fn accuracy(&self, other: &Self, gap: f64) -> f64 {
        let size = self.radius() + other.radius() + gap.max(0.0);
        let fraction = match gap / size {
            _ if self.has_flat_core() && other.has_flat_core() => 1e-12,
            ratio if ratio > 0.0 => 1e-9,
            // Under the apex of a cone a whole ring of directions ties, and the promise is that for deep contacts.
            -0.01..=0.0 if !self.is_cone() && !other.is_cone() => 1e-7,
            _ => 1e-4,
        };
        fraction * size
    }

    pub fn convex(&self) -> Convex {
        match self {
            Self::Sphere(r) => Convex::sphere(*r),
            Self::Capsule(r, h) => Convex::capsule(*r, *h),
            Self::Box(half) => Convex::cuboid(*half),
            Self::Cylinder(r, h) => Convex::cylinder(*r, *h),
            Self::Cone(r, h) => Convex::cone(*r, *h),
            Self::Frustum(r, s, h) => Convex::frustum(*r, *s, *h),
            &Self::BullNose(r, h, c) => Convex::revolved(&profile(&[[r - c, -h, 0.0], [r, c - h, c], [r, h, 0.0]])),
            Self::Ellipsoid(radii) => Convex::ellipsoid(*radii),
            Self::Hull(points) => Convex::hull(points),
            Self::Callback(inner) => Convex::bounds_of(&**inner).map(|bounds| Convex::custom(inner.clone(), bounds)),
        }
        .unwrap()
    }

    pub fn shape(&self) -> Shape {
        self.convex().into()
    }

    fn farthest(&self, dir: &Vec3) -> Vec3 {
        let unit = |v: Vec3| math::unit(&v).unwrap_or_default();
        let (rim, end) = (unit(v(dir.x, dir.y, 0)), v(0, 0, dir.z.signum()));
        let best = |points: &[Vec3]| *points.iter().max_by(|a, b| a.dot(dir).total_cmp(&b.dot(dir))).unwrap();
        match self {
            Self::Sphere(r) => dir * *r,
            Self::Capsule(r, h) => dir * *r + end * *h,
            Self::Box(half) => half.component_mul(&dir.map(f64::signum)),
            Self::Cylinder(r, h) => rim * *r + end * *h,
            Self::Cone(r, h) => best(&[v(0, 0, *h), rim * *r - v(0, 0, *h)]),
            Self::Frustum(r, s, h) => best(&[rim * *s + v(0, 0, *h), rim * *r - v(0, 0, *h)]),
            Self::BullNose(r, h, _) if dir.z > 0.0 => rim * *r + end * *h,
            Self::BullNose(r, h, c) => rim * (r - c) + v(0, 0, c - h) + dir * *c,
            Self::Ellipsoid(radii) => radii.component_mul(&unit(unit(*radii).component_mul(dir))),
            Self::Hull(points) => best(points),
            Self::Callback(inner) => inner.farthest(dir),
        }
    }

    /// The posed support point along a unit vector.
    pub fn tip(&self, pose: &Pose, dir: &Vec3) -> Vec3 {
        // A pose that is only nearly orthonormal stretches the direction.
        pose.apply(&self.farthest(&math::unit(&pose.rotation().tr_mul(dir)).unwrap_or_default()))
    }
}
