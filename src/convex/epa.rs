//! Penetration depth by the expanding polytope algorithm (EPA): van den Bergen, "Proximity Queries and Penetration
//! Depth Computation on 3D Game Objects" (2001).
//!
//! Our polytope is exactly the convex hull of its vertices, so its nearest face is a true lower bound and it cannot
//! fold over. The origin may lie on it, or outside by the rounding tolerance, which is how touching shapes get their
//! normal.

use super::Contact;
use super::face_queue::FaceQueue;
use super::gjk::{self, DistanceRange, Outcome};
use super::polytope::{Face, Polytope};
use super::simplex::Simplex;
use super::support::{MinkowskiDifference, Support, Vertex};
use crate::exact::{self, Sign, orient3d};
use crate::math::{self, ROUNDOFF, Vec3, max, max_abs, min, pow2};
use crate::runtime::error::{Result, fail};
use crate::runtime::memory::{self, TryPush};
use std::ops::Range;

/// The depth of curved shapes is found to these fractions of their size and of itself. That keeps the promise of 1e-7
/// of the size up to a depth of a hundredth of it, and is fifty times better than promised beyond.
const CURVED_DEPTH_SLACK: (f64, f64) = (pow2(-25), pow2(-19));

/// The relative accuracy of a depth when a whole ring of directions nearly tie, as they may deep in a round shape. The
/// lower bound then rises slowly, long after the upper one, which is the answer, has settled. It is still three times
/// better than promised.
const TIED_DEPTH_SLACK: f64 = pow2(-15);

/// The distance by GJK or the depth by EPA, starting from the direction `first`.
#[inline(always)]
pub fn contact<A: Support, B: Support>(difference: &mut MinkowskiDifference<A, B>, first: &Vec3) -> Result<Contact> {
    match gjk::run(difference, first, DistanceRange::CONTACT)? {
        Outcome::Apart(contact) => Ok(contact),
        Outcome::Touching(simplex) => depth(difference, simplex),
        Outcome::Beyond | Outcome::Within => unreachable!("every distance was wanted"),
    }
}

fn depth<A: Support, B: Support>(difference: &mut MinkowskiDifference<A, B>, mut simplex: Simplex) -> Result<Contact> {
    let (of_size, of_depth) = if difference.slack > 0.0 { CURVED_DEPTH_SLACK } else { (0.0, 0.0) };
    let of_depth = max(of_depth, difference.depth_slack);
    difference.slack = max(difference.slack, of_size);
    while simplex.vertices().len() < 4 {
        let dir = across(simplex.vertices());
        let vertex = difference.support_outlined(&dir)?;
        if dir.dot(&(vertex.w - simplex.vertices()[0].w)) <= difference.rounding_tolerance() {
            // A support plane passes through the origin, so the depth is zero.
            return Ok(Contact { gap: 0.0, point_a: simplex.exactly_toward(&Vec3::zeros()).a, normal: dir });
        }
        simplex.push(vertex);
    }
    let mut hull = ExpandingPolytope::new(simplex.vertices(), difference.tolerance())?;
    let mut best = FacePlane { normal: Vec3::zeros(), height: f64::INFINITY, tilt: 0.0 };
    loop {
        let (face, plane) = hull.nearest_face();
        if difference.is_exhausted() {
            // Nearly concentric round shapes have a whole sphere of faces that tie, and no polytope of this size
            // can close the gap. The best support plane is then far nearer the truth than the lower bound.
            if best.height - plane.height > pow2(-8) * difference.size() {
                fail!(
                    NoConvergence,
                    "a, b: the depth is only known to be between {} and {}",
                    plane.height,
                    best.height
                );
            }
            return Ok(hull.contact_at(&best, face));
        }
        let vertex = difference.support(&plane.normal)?;
        let height = plane.normal.dot(&vertex.w);
        hull.size = max(hull.size, max_abs(&vertex.w));
        let is_tied = difference.has_many_iterations() && plane.height > pow2(-5) * difference.size();
        let fraction = if is_tied { max(of_depth, TIED_DEPTH_SLACK) } else { of_depth };
        if height - plane.height <= difference.tolerance() + fraction * height || !hull.sees(&vertex.w, face) {
            if is_tied && best.height < height {
                return Ok(hull.contact_at(&best, face));
            }
            let point_a = hull.point_near(face, &(plane.normal * plane.height), difference.tolerance()).a;
            return Ok(Contact { gap: min(-max(height, plane.height), 0.0), point_a, normal: plane.normal });
        }
        if height < best.height {
            best = FacePlane { height, ..plane };
        }
        hull.add(vertex, face, difference.tolerance())?;
    }
}

/// A unit vector at right angles to a simplex of at most three vertices.
fn across(vertices: &[Vertex]) -> Vec3 {
    match vertices {
        [a, b, c] => {
            exact::unit_normal(&a.w, &b.w, &c.w).or_else(|| Some(across(&[*a, if a.w == b.w { *c } else { *b }])))
        }
        [a, b] => math::unit(&math::perpendicular(&(b.w - a.w))),
        _ => None,
    }
    .unwrap_or(Vec3::x())
}

#[derive(Clone, Copy, Default)]
struct FacePlane {
    normal: Vec3,
    height: f64,
    /// The height of a point above the plane errs by at most this times the hull's size.
    tilt: f64,
}

impl FacePlane {
    /// The plane through three points, accurate to `tolerance` at any point of the difference.
    #[inline(always)]
    fn through(a: &Vec3, b: &Vec3, c: &Vec3, tolerance: f64, size: f64) -> Self {
        // The product's components err by at most `4 u |p| |q|` together, in the 1-norm, and a point is up to `2√3`
        // sizes from the corner. Scaling the normal and the two dot products add less than `32 u` sizes, and the same
        // again covers the rounding of an exact normal.
        const BASE_TILT: f64 = 64.0 * ROUNDOFF;
        let (p, q) = (b - a, c - a);
        let product = p.cross(&q);
        let over_length = math::norm(&product) * (1.0 / product.norm_squared());
        let tilt = 15.0 * ROUNDOFF * p.abs().sum() * q.abs().sum() * over_length + BASE_TILT;
        let (normal, tilt) = if (tilt * size <= tolerance) & (over_length < pow2(400)) {
            (product * over_length, tilt)
        } else {
            (exact::unit_normal(a, b, c).expect("a vertex is strictly above the faces that it replaces"), BASE_TILT)
        };
        Self { normal, height: normal.dot(a), tilt }
    }
}

/// Whether a face is strictly below `point`.
#[inline(always)]
fn is_below(face: &Face<FacePlane>, point: &Vec3, vertices: &[Vertex], size: f64) -> bool {
    let above = face.data.normal.dot(point) - face.data.height;
    if above.abs() > face.data.tilt * size + f64::MIN_POSITIVE {
        return above > 0.0;
    }
    let [a, b, c] = face.corners.map(|corner| &vertices[corner as usize].w);
    orient3d(a, b, c, point) == Sign::Positive
}

const USUAL_VERTICES: usize = 21;

struct ExpandingPolytope {
    vertices: Vec<Vertex>,
    polytope: Polytope<FacePlane>,
    queue: FaceQueue,
    /// The largest coordinate of any point so far.
    size: f64,
}

impl ExpandingPolytope {
    #[inline(always)]
    fn new(corners: &[Vertex], tolerance: f64) -> Result<Self> {
        let is_below = orient3d(&corners[0].w, &corners[1].w, &corners[2].w, &corners[3].w) == Sign::Negative;
        let mut hull = Self {
            vertices: memory::with_capacity(USUAL_VERTICES)?,
            polytope: Polytope::tetrahedron(if is_below { [0, 1, 2, 3] } else { [1, 0, 2, 3] }, 6 * USUAL_VERTICES)?,
            queue: FaceQueue::new(),
            size: corners.iter().fold(0.0, |size, corner| max(size, max_abs(&corner.w))),
        };
        hull.vertices.extend(corners);
        hull.add_planes(0..4, tolerance)?;
        Ok(hull)
    }

    #[inline(always)]
    fn corners(&self, face: usize) -> [&Vertex; 3] {
        let [a, b, c] = self.polytope.faces()[face].corners;
        [&self.vertices[a as usize], &self.vertices[b as usize], &self.vertices[c as usize]]
    }

    #[inline(always)]
    fn add_planes(&mut self, faces: Range<usize>, tolerance: f64) -> Result<()> {
        for face in faces {
            let [a, b, c] = self.corners(face);
            let plane = FacePlane::through(&a.w, &b.w, &c.w, tolerance, self.size);
            self.polytope.set_data(face, plane);
            self.queue.push(plane.height)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn nearest_face(&mut self) -> (usize, FacePlane) {
        let face = self.queue.find(|face| self.polytope.faces()[face].is_removed);
        (face, self.polytope.faces()[face].data)
    }

    #[inline(always)]
    fn sees(&self, point: &Vec3, face: usize) -> bool {
        is_below(&self.polytope.faces()[face], point, &self.vertices, self.size)
    }

    /// Adds a vertex that is strictly above the face `seen`.
    #[inline(always)]
    fn add(&mut self, vertex: Vertex, seen: usize, tolerance: f64) -> Result<()> {
        let (vertices, size) = (&self.vertices, self.size);
        self.queue.remove(seen);
        let new_faces = self.polytope.add_vertex(vertices.len() as u32, seen, |number, face| {
            let sees = is_below(face, &vertex.w, vertices, size);
            if sees {
                self.queue.remove(number);
            }
            sees
        })?;
        self.vertices.try_push(vertex)?;
        self.add_planes(new_faces, tolerance)
    }

    /// The contact for a support plane that is not that of the `nearest` face, but nearly as low.
    fn contact_at(&self, support: &FacePlane, nearest: usize) -> Contact {
        let FacePlane { normal, height, .. } = *support;
        let point_a =
            self.point_near(nearest, &(normal * height), (height - self.polytope.faces()[nearest].data.height).abs()).a;
        Contact { gap: min(-height, 0.0), point_a, normal }
    }

    /// A point of the surface within `slack` of `target`, or failing that the nearest one.
    ///
    /// The point is usually in the face `likely`, but of several coplanar faces any may have come out nearest.
    fn point_near(&self, likely: usize, target: &Vec3, slack: f64) -> Vertex {
        let simplex = |face: usize| Simplex::of_first(self.corners(face).map(|corner| *corner), 3);
        let miss = |point: &Vertex| max_abs(&(point.w - target));
        let is_near = |&face: &usize| {
            let FacePlane { normal, height, .. } = self.polytope.faces()[face].data;
            !self.polytope.faces()[face].is_removed && height - normal.dot(target) <= 2.0 * slack
        };
        let candidates = || [likely].into_iter().chain((0..self.polytope.faces().len()).filter(is_near));
        candidates().map(|face| simplex(face).toward(target)).find(|point| miss(point) <= slack).unwrap_or_else(|| {
            let points = candidates().map(|face| simplex(face).exactly_toward(target));
            points.min_by(|a, b| miss(a).total_cmp(&miss(b))).expect("there is at least the likely face")
        })
    }
}
