//! The native convex shapes, in their own frames and posed.

use super::Hull;
use super::profile::{Profile, ProfilePoint};
use crate::math::{self, Aabb, Pose, Triangle, Vec3, check_size, max, max_abs, pow2};
use crate::runtime::error::{About, Result, fail};
use std::borrow::Cow;

/// A shape that the host describes by a support function, which may only be called on the thread that called the
/// library.
pub trait Custom: Send + Sync {
    fn support(&self, dir: &Vec3) -> Result<Vec3>;
}

/// A shape without its radius. Round cores have their axis along z and their centre at the origin. Their sizes are not
/// zero, except for the height of a cylinder: the constructors turn other degenerate shapes into simpler ones.
pub enum Core {
    Point,
    Segment {
        half_height: f64,
    },
    Box {
        half: Vec3,
    },
    /// An ellipse, with one of its `radii` zero, extruded along z. It is a circle around z, except for a flat
    /// ellipsoid.
    Cylinder {
        radii: Vec3,
        half_height: f64,
    },
    Cone {
        radius: f64,
        half_height: f64,
    },
    Ellipsoid {
        radii: Vec3,
    },
    /// It alone need not have its centre at the origin.
    Revolved(Profile),
    Hull(Hull),
    Triangle(Triangle),
    Custom(Box<dyn Custom>),
}

/// The points within `radius` of a core. Only a point or a segment has a radius.
pub struct Convex {
    pub core: Core,
    pub radius: f64,
    /// The box of the core.
    pub bounds: Aabb,
    /// The centre of `bounds`. It is cached, with `size` and `magnitude`, because every query on a pair starts from
    /// them.
    centre: Vec3,
    size: f64,
    magnitude: f64,
}

fn check_sizes(sizes: &Vec3) -> Result<()> {
    sizes.iter().try_for_each(|&size| check_size(size))
}

fn check_round(radius: f64, half_height: f64) -> Result<()> {
    check_size(radius).about("radius")?;
    check_size(half_height).about("half_height")
}

impl Convex {
    pub const POINT: Self = {
        let zero = Vec3::new(0.0, 0.0, 0.0);
        Self {
            core: Core::Point,
            radius: 0.0,
            bounds: Aabb { min: zero, max: zero },
            centre: zero,
            size: 0.0,
            magnitude: 0.0,
        }
    };

    #[inline(always)]
    fn new(core: Core, bounds: Aabb, radius: f64) -> Self {
        let size = 0.5 * max_abs(&(bounds.max - bounds.min)) + radius;
        Self { core, radius, bounds, centre: bounds.centre(), size, magnitude: bounds.magnitude() }
    }

    fn centred(core: Core, half: Vec3, radius: f64) -> Self {
        Self::new(core, Aabb { min: -half, max: half }, radius)
    }

    pub fn sphere(radius: f64) -> Result<Self> {
        Self::capsule(radius, 0.0)
    }

    pub fn capsule(radius: f64, half_height: f64) -> Result<Self> {
        check_round(radius, half_height)?;
        let core = if half_height == 0.0 { Core::Point } else { Core::Segment { half_height } };
        Ok(Self::centred(core, Vec3::z() * half_height, radius))
    }

    pub fn cuboid(half: Vec3) -> Result<Self> {
        check_sizes(&half).about("half_extents")?;
        Ok(Self::centred(Core::Box { half }, half, 0.0))
    }

    pub fn cylinder(radius: f64, half_height: f64) -> Result<Self> {
        check_round(radius, half_height)?;
        if radius == 0.0 {
            return Self::capsule(0.0, half_height);
        }
        let core = Core::Cylinder { radii: Vec3::new(radius, radius, 0.0), half_height };
        Ok(Self::centred(core, Vec3::new(radius, radius, half_height), 0.0))
    }

    /// A cone with its apex at `+half_height`.
    pub fn cone(radius: f64, half_height: f64) -> Result<Self> {
        check_round(radius, half_height)?;
        if radius == 0.0 || half_height == 0.0 {
            return Self::cylinder(radius, half_height);
        }
        Ok(Self::centred(Core::Cone { radius, half_height }, Vec3::new(radius, radius, half_height), 0.0))
    }

    /// A cone with its tip cut off.
    pub fn frustum(bottom_radius: f64, top_radius: f64, half_height: f64) -> Result<Self> {
        check_size(bottom_radius).about("bottom_radius")?;
        check_size(top_radius).about("top_radius")?;
        check_size(half_height).about("half_height")?;
        let at = |radius: f64, height: f64| ProfilePoint { radius, height, arc_radius: 0.0 };
        match top_radius {
            _ if top_radius == bottom_radius || half_height == 0.0 => {
                Self::cylinder(max(bottom_radius, top_radius), half_height)
            }
            0.0 => Self::cone(bottom_radius, half_height),
            _ => Self::revolved(&[at(bottom_radius, -half_height), at(top_radius, half_height)]),
        }
    }

    pub fn revolved(points: &[ProfilePoint]) -> Result<Self> {
        let profile = Profile::new(points)?;
        let radius = profile.support(&Vec3::x()).x;
        let [low, high] =
            [-1.0, 1.0].map(|sign| Vec3::new(sign * radius, sign * radius, profile.support(&(Vec3::z() * sign)).z));
        // The kinks that a profile may have can hide its widest corner from a support point.
        let widest =
            points.iter().fold(radius, |widest, point| max(widest, point.radius)) - radius + profile.rounding();
        Ok(Self::new(Core::Revolved(profile), Aabb { min: low, max: high }.grown(widest), 0.0))
    }

    pub fn ellipsoid(radii: Vec3) -> Result<Self> {
        check_sizes(&radii).about("radii")?;
        match radii.iter().filter(|&&radius| radius == 0.0).count() {
            _ if radii.min() == radii.max() => Self::sphere(radii.x),
            0 => Ok(Self::centred(Core::Ellipsoid { radii }, radii, 0.0)),
            1 => Ok(Self::centred(Core::Cylinder { radii, half_height: 0.0 }, radii, 0.0)),
            _ => Self::cuboid(radii),
        }
    }

    pub fn hull(points: &[Vec3]) -> Result<Self> {
        let hull = Hull::new(points)?;
        let bounds = Aabb::of_points(hull.vertices());
        Ok(Self::new(Core::Hull(hull), bounds, 0.0))
    }

    #[inline(always)]
    pub fn triangle(corners: &Triangle) -> Self {
        Self::new(Core::Triangle(*corners), Aabb::of_triangle(corners), 0.0)
    }

    /// A shape of the host's. `bounds` comes from [`Convex::bounds_of`], which can fail, and so runs before the shape
    /// takes ownership.
    pub fn custom(custom: Box<dyn Custom>, bounds: Aabb) -> Self {
        Self::new(Core::Custom(custom), bounds, 0.0)
    }

    pub fn bounds_of(custom: &dyn Custom) -> Result<Aabb> {
        (0..6).try_fold(Aabb::EMPTY, |bounds, n| {
            Ok(bounds.union(&Aabb::of_point(&custom.support(&Vec3::ith(n / 2, [-1.0, 1.0][n % 2]))?)))
        })
    }

    /// Refuses a support point outside the shape's box. Queries cull by that box, so they would give wrong answers, or
    /// fail to converge.
    fn check_in_bounds(&self, point: Vec3) -> Result<Vec3> {
        // A margin for a function that only approximates, or works in single precision.
        let margin = pow2(-6) * self.size() + pow2(-20) * self.bounds.magnitude();
        if !self.bounds.grown(margin).meets(&Aabb::of_point(&point)) {
            fail!(Callback, "support: gave a point beyond those it gave at first; is the shape convex, and unchanged?");
        }
        Ok(point)
    }

    pub fn is_custom(&self) -> bool {
        matches!(self.core, Core::Custom(_))
    }

    /// Whether the core is a polytope.
    #[inline(always)]
    pub fn has_flat_core(&self) -> bool {
        matches!(self.core, Core::Point | Core::Segment { .. } | Core::Box { .. } | Core::Hull(_) | Core::Triangle(_))
    }

    #[inline(always)]
    pub fn is_polytope(&self) -> bool {
        self.has_flat_core() && self.radius == 0.0
    }

    /// Whether the core is curved and invariant under rotation about its z axis.
    pub fn is_round_about_z(&self) -> bool {
        match &self.core {
            Core::Cylinder { radii, .. } | Core::Ellipsoid { radii } => radii.x == radii.y,
            core => matches!(core, Core::Cone { .. } | Core::Revolved(_)),
        }
    }

    /// Whether the shape has no volume. For one that the host describes, that is known only if its box has none.
    pub fn is_flat(&self) -> bool {
        match &self.core {
            Core::Hull(hull) => hull.is_flat(),
            Core::Triangle(_) => true,
            _ => self.radius == 0.0 && (self.bounds.max - self.bounds.min).min() == 0.0,
        }
    }

    /// The corners of a core that is a polytope.
    pub fn corners(&self) -> Option<Cow<'_, [Vec3]>> {
        let Aabb { min, max } = self.bounds;
        Some(match &self.core {
            Core::Point => vec![min].into(),
            Core::Segment { .. } => vec![min, max].into(),
            Core::Box { .. } => self.bounds.corners().to_vec().into(),
            Core::Hull(hull) => hull.vertices().into(),
            Core::Triangle(corners) => corners[..].into(),
            _ => return None,
        })
    }

    /// The triangles over [`Self::corners`], anticlockwise from outside. A point or a segment has one with no area.
    pub fn faces(&self) -> &[[u32; 3]] {
        #[rustfmt::skip]
        const BOX: [[u32; 3]; 12] = [
            [0, 4, 6], [0, 6, 2], [1, 3, 7], [1, 7, 5], [0, 1, 5], [0, 5, 4],
            [2, 6, 7], [2, 7, 3], [0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6],
        ];
        match &self.core {
            Core::Box { .. } => &BOX,
            Core::Hull(hull) if hull.vertices().len() > 2 => hull.faces(),
            Core::Triangle(_) => &[[0, 1, 2]],
            _ if self.bounds.min == self.bounds.max => &[[0, 0, 0]],
            _ => &[[0, 1, 1]],
        }
    }

    /// Half the longest side of the shape's own box.
    #[inline(always)]
    pub fn size(&self) -> f64 {
        self.size
    }

    /// A point of the core that is farthest along `dir`, whose length is from 2^-750 to 2^310.
    #[inline(never)]
    pub fn core_support(&self, dir: &Vec3) -> Result<Vec3> {
        self.core_support_inlined(dir)
    }

    /// [`Self::core_support`] for the inner loops of GJK and EPA.
    #[inline(always)]
    pub(super) fn core_support_inlined(&self, dir: &Vec3) -> Result<Vec3> {
        Ok(match &self.core {
            Core::Point => Vec3::zeros(),
            Core::Segment { half_height } => Vec3::new(0.0, 0.0, half_height.copysign(dir.z)),
            Core::Box { half } => half.zip_map(dir, f64::copysign),
            Core::Cylinder { radii, half_height } => {
                on_ellipsoid(radii, dir) + Vec3::new(0.0, 0.0, half_height.copysign(dir.z))
            }
            &Core::Cone { radius, half_height } => {
                let on_base = on_ellipsoid(&Vec3::new(radius, radius, 0.0), dir);
                let is_apex = 2.0 * half_height * dir.z >= on_base.dot(dir);
                if is_apex { Vec3::z() * half_height } else { Vec3::new(on_base.x, on_base.y, -half_height) }
            }
            Core::Ellipsoid { radii } => on_ellipsoid(radii, dir),
            Core::Revolved(profile) => profile.support(dir),
            Core::Hull(hull) => hull.vertices()[hull.support(dir)],
            Core::Triangle([a, b, c]) => {
                let (to_b, to_c) = (dir.dot(&(b - a)), dir.dot(&(c - a)));
                *(if max(to_b, to_c) <= 0.0 {
                    a
                } else if to_b >= to_c {
                    b
                } else {
                    c
                })
            }
            Core::Custom(custom) => self.check_in_bounds(custom.support(&(dir * math::unit_scale(max_abs(dir))))?)?,
        })
    }
}

/// The support point of an ellipsoid, or of an ellipse. Along the normal of an ellipse it is the centre.
#[inline(always)]
pub(super) fn on_ellipsoid(radii: &Vec3, dir: &Vec3) -> Vec3 {
    let stretched = radii.component_mul(dir);
    let squared = stretched.norm_squared();
    if squared > pow2(-900) {
        // In this form the square root and the division run in parallel.
        return radii.component_mul(&stretched) * (squared.sqrt() * (1.0 / squared));
    }
    let stretched = (radii * math::unit_scale(max_abs(radii))).component_mul(dir);
    math::unit(&stretched).map_or(Vec3::zeros(), |unit| radii.component_mul(&unit))
}

/// A convex shape with its pose.
#[derive(Clone, Copy)]
pub struct PosedConvex<'a> {
    pub shape: &'a Convex,
    pub pose: &'a Pose,
}

impl PosedConvex<'_> {
    /// The support point along the unit vector `dir`.
    pub fn support(&self, dir: &Vec3) -> Result<Vec3> {
        let local = self.shape.core_support(&self.pose.rotation().tr_mul(dir))?;
        Ok(self.pose.apply(&local) + dir * self.shape.radius)
    }

    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        self.pose.apply(&self.shape.centre)
    }

    /// A bound on the rounding error of posing a point of the core.
    #[inline(always)]
    pub fn rounding(&self) -> f64 {
        self.pose.rounding(self.shape.magnitude)
    }
}
