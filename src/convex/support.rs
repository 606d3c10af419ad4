//! Support mappings, and the Minkowski difference of two with its tolerances.

use crate::math::{Vec3, max, max_abs, pow2};
use crate::runtime::error::{Result, fail};

/// A convex shape, given by its support function.
pub trait Support {
    /// Whether the scale of a pair is known before the search. If not, it is learnt from the support points.
    const IS_MEASURED: bool = false;

    /// A point of the shape that is farthest along `dir`, which is finite and not zero.
    fn support(&mut self, dir: &Vec3) -> Result<Vec3>;
}

/// A point `w = a - b` of the difference, with the point of A that it came from.
#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub w: Vec3,
    pub a: Vec3,
}

/// The Minkowski difference of two shapes, and what one query has learnt of its size.
pub struct MinkowskiDifference<A, B> {
    a: A,
    pub b: B,
    steps: usize,
    /// About the largest coordinate of a point of the difference, and at most twice the radii plus the distance. For
    /// shapes of known size that are far apart, `magnitude` stands for most of the distance.
    size: f64,
    /// The magnitude that the rounding error of the support points scales with.
    magnitude: f64,
    /// How far apart a search's bounds may end, beyond the rounding tolerance, as a fraction of the size.
    pub slack: f64,
    /// How far apart the bounds on a depth may end, as a fraction of the depth.
    pub depth_slack: f64,
    /// Whether both shapes are known to be polytopes, whose search terminates however many corners they have.
    pub is_polytope: bool,
}

/// A step calls each support function once, and a query may make 10,000 calls.
const MAX_STEPS: usize = 5000;

/// Polytopes converge in fewer steps, and to the last few bits. Past this a shape is taken to be curved.
const EXACTING_STEPS: usize = 160;

/// The slack that keeps the promise of 1e-9 of the size on the distance of curved shapes.
pub const CURVED_SLACK: f64 = pow2(-31);

const MAGNITUDE_ROUNDING: f64 = pow2(-48);

impl<A: Support, B: Support> MinkowskiDifference<A, B> {
    #[inline(always)]
    pub fn new(a: A, b: B) -> Self {
        Self::of_known_scale(a, b, 0.0, 0.0)
    }

    /// The difference of shapes of known `size`. `rounding` bounds the rounding error of its support points.
    #[inline(always)]
    pub fn of_known_scale(a: A, b: B, size: f64, rounding: f64) -> Self {
        Self {
            a,
            b,
            steps: 0,
            size,
            magnitude: rounding / MAGNITUDE_ROUNDING,
            slack: 0.0,
            depth_slack: 0.0,
            is_polytope: false,
        }
    }

    /// Makes the rounding tolerance cover the rounding of another length.
    pub fn allow_for(&mut self, length: f64) {
        self.magnitude += length;
    }

    #[inline(always)]
    pub fn support(&mut self, dir: &Vec3) -> Result<Vertex> {
        if self.is_exhausted() {
            fail!(NoConvergence, "a, b: no answer after {} support calls; is each shape convex?", 2 * MAX_STEPS);
        }
        self.steps += 1;
        let a = self.a.support(dir)?;
        let w = a - self.b.support(&-dir)?;
        if !A::IS_MEASURED {
            self.size = max(self.size, max_abs(&w));
            self.magnitude = max(self.magnitude, max_abs(&a));
        }
        Ok(Vertex { w, a })
    }

    /// [`Self::support`], not inlined, for all but the inner loops.
    #[inline(never)]
    pub fn support_outlined(&mut self, dir: &Vec3) -> Result<Vertex> {
        self.support(dir)
    }

    #[inline(always)]
    pub fn is_exhausted(&self) -> bool {
        self.steps >= MAX_STEPS && !self.is_polytope
    }

    /// Whether the search has gone on for so long that a shape must be curved.
    #[inline(always)]
    pub fn has_many_iterations(&self) -> bool {
        self.steps > EXACTING_STEPS && !self.is_polytope
    }

    #[inline(always)]
    pub fn size(&self) -> f64 {
        self.size
    }

    /// The length below which a distance may be all rounding error.
    ///
    /// A support function that poses a point rounds it by up to about `15 u` of its coordinates, and there are two of
    /// them. Our own distances of points from planes are good to `512 u` of the size. Shapes within twice this
    /// tolerance count as touching, which stays inside the promised 1e-12 of the size or the coordinates.
    #[inline(always)]
    pub fn rounding_tolerance(&self) -> f64 {
        MAGNITUDE_ROUNDING * self.magnitude + pow2(-44) * self.size
    }

    /// A search has converged when its upper and lower bounds are this close.
    #[inline(always)]
    pub fn tolerance(&self) -> f64 {
        self.rounding_tolerance()
            + self.size * if self.has_many_iterations() { max(self.slack, CURVED_SLACK) } else { self.slack }
    }
}
