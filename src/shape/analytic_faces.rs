//! The true faces of the round native shapes, over a coarse mesh.

use crate::brep::{Analytic, Axis, BrepInput, Curve, EdgeInput, FaceInput, Knots, SplineSurface, Surface, Uv};
use crate::convex::profile::Stretch;
use crate::convex::{Convex, Core};
use crate::math::{Vec3, pow2};
use crate::mesh::{Faces, Mesh};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::solid::SolidMesh;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// The sides of a circle.
const STEPS: usize = 12;

/// The sides of a quarter of a meridian.
const QUARTER: usize = STEPS / 4;

const Z: Axis = Axis { origin: Vec3::new(0.0, 0.0, 0.0), dir: Vec3::new(0.0, 0.0, 1.0) };

/// Whether a shape has faces. A callback has none, and they are of no use at sizes or proportions where the rounding of
/// one length swamps another. Newton's method also needs an ellipsoid's rim not to be too sharp.
pub fn has_faces(shape: &Convex) -> bool {
    let extents = (shape.bounds.max - shape.bounds.min).add_scalar(2.0 * shape.radius);
    let least = match shape.core {
        Core::Point | Core::Segment { .. } | Core::Cylinder { .. } | Core::Cone { .. } => pow2(-20),
        Core::Revolved(ref profile) if profile.stretches.iter().all(|stretch| is_resolved(stretch, shape.size())) => {
            pow2(-20)
        }
        Core::Ellipsoid { .. } => pow2(-4),
        _ => return false,
    };
    (pow2(-80)..pow2(80)).contains(&extents.max()) && extents.min() >= least * extents.max()
}

/// Whether a stretch is not too short, and stays off the axis but at an end.
fn is_resolved(stretch: &Stretch, size: f64) -> bool {
    let least = pow2(-20) * size;
    (stretch.ends[1] - stretch.ends[0]).amax() >= least && stretch.ends.iter().all(|end| end.x == 0.0 || end.x >= least)
}

/// For a shape that [`has_faces`].
pub fn with_faces(shape: &Convex) -> Result<SolidMesh> {
    let top = shape.bounds.max.z;
    let plane = |z: f64| Analytic::Plane(Axis { origin: Z.dir * z, ..Z });
    let mut lathe = Lathe::default();
    match shape.core {
        Core::Ellipsoid { radii } => return ellipsoid(&radii),
        Core::Revolved(ref profile) => profile.stretches.iter().try_for_each(|stretch| lathe.add_stretch(stretch))?,
        Core::Cylinder { radii, .. } => {
            lathe.add(plane(-top), &[Uv::new(0.0, -top), Uv::new(radii.x, -top)])?;
            lathe.add(Analytic::cylinder(Z, radii.x)?, &[Uv::new(radii.x, -top), Uv::new(radii.x, top)])?;
            lathe.add(plane(top), &[Uv::new(radii.x, top), Uv::new(0.0, top)])?;
        }
        Core::Cone { radius, .. } => {
            let side = Analytic::cone(Axis { origin: Z.dir * top, ..Z }, 0.0, -libm::atan2(radius, 2.0 * top))?;
            lathe.add(plane(-top), &[Uv::new(0.0, -top), Uv::new(radius, -top)])?;
            lathe.add(side, &[Uv::new(radius, -top), Uv::new(0.0, top)])?;
        }
        _ => {
            let radius = shape.radius;
            // From the pole to the equator.
            let cap = |sign: f64| -> [Uv; QUARTER + 1] {
                std::array::from_fn(|step| Uv::new(turn(step).y * radius, sign * (top + turn(step).x * radius)))
            };
            let (lower, mut upper) = (cap(-1.0), cap(1.0));
            upper.reverse();
            if top == 0.0 {
                lathe.add(Analytic::sphere(Z.origin, radius)?, &[&lower[..], &upper[1..]].concat())?;
            } else {
                lathe.add(Analytic::sphere(Z.dir * -top, radius)?, &lower)?;
                lathe.add(Analytic::cylinder(Z, radius)?, &[lower[QUARTER], upper[0]])?;
                lathe.add(Analytic::sphere(Z.dir * top, radius)?, &upper)?;
            }
        }
    }
    lathe.finish(&[])
}

/// The cosine and sine of so many steps, exact at right angles.
fn turn(step: usize) -> Uv {
    let (sin, cos) = libm::sincos(TAU * (step % QUARTER) as f64 / STEPS as f64);
    (0..step / QUARTER).fold(Uv::new(cos, sin), |turned, _| Uv::new(-turned.y, turned.x))
}

/// Faces of revolution about z, from the bottom up.
#[derive(Default)]
struct Lathe {
    triangles: Vec<[Vec3; 3]>,
    triangle_faces: Vec<u32>,
    faces: Vec<FaceInput>,
    edges: Vec<EdgeInput>,
}

impl Lathe {
    /// `profile` has distances from the axis and heights. The material is on its left.
    fn add(&mut self, surface: Analytic, profile: &[Uv]) -> Result<()> {
        let point = |at: &Uv, step: usize| (turn(step % STEPS) * at.x).push(at.y);
        self.add_grid(
            Surface::Analytic(surface),
            profile.len() - 1,
            &|step, row| point(&profile[row], step),
            &mut |_| Ok(()),
        )?;
        let end = profile[profile.len() - 1];
        if end.x > 0.0 {
            let curve = Curve::circle(Axis { origin: Z.dir * end.y, ..Z }, end.x);
            let points = memory::collect((0..=STEPS).map(|step| point(&end, step)))?;
            self.edges.try_push(EdgeInput { curve, tolerance: 0.0, points, parameters: Vec::new() })?;
        }
        Ok(())
    }

    fn add_stretch(&mut self, &Stretch { ends: [from, to], normals, arc, .. }: &Stretch) -> Result<()> {
        let at_height = |z: f64| Axis { origin: Z.dir * z, ..Z };
        let Some((centre, radius)) = arc else {
            let cone = Analytic::Cone { axis: at_height(from.y), radius: from.x, normal: normals[0] };
            return self.add(if from.y == to.y { Analytic::Plane(at_height(from.y)) } else { cone }, &[from, to]);
        };
        let [start, end] = normals.map(|normal| libm::atan2(normal.y, normal.x));
        let steps = ((end - start) / TAU * STEPS as f64).ceil().max(2.0) as usize;
        let point = |step: usize| {
            let (sin, cos) = libm::sincos(start + (end - start) * step as f64 / steps as f64);
            centre + Uv::new(cos, sin) * radius
        };
        // The centre has a few roundings of the radius. A negative major radius is the inner sheet of a torus.
        let surface = match centre.x.abs() <= pow2(-40) * radius {
            true => Analytic::sphere(Z.dir * centre.y, radius)?,
            false => Analytic::Torus { axis: at_height(centre.y), major: centre.x, minor: radius },
        };
        self.add(surface, &memory::collect([from].into_iter().chain((1..steps).map(point)).chain([to]))?)
    }

    /// `note` receives the steps and rows of each triangle's corners.
    fn add_grid(
        &mut self,
        surface: Surface,
        rows: usize,
        point: &dyn Fn(usize, usize) -> Vec3,
        note: &mut dyn FnMut([[usize; 2]; 3]) -> Result<()>,
    ) -> Result<()> {
        for (row, step) in (0..rows).flat_map(|row| (0..STEPS).map(move |step| (row, step))) {
            let [a, b, c, d] = [[step, row], [step + 1, row], [step + 1, row + 1], [step, row + 1]];
            for places in [[a, b, c], [a, c, d]] {
                let corners = places.map(|[step, row]| point(step, row));
                if (0..3).all(|k| corners[k] != corners[(k + 1) % 3]) {
                    self.triangles.try_push(corners)?;
                    self.triangle_faces.try_push(self.faces.len() as u32)?;
                    note(places)?;
                }
            }
        }
        self.faces.try_push(FaceInput { surface: Some(Ok(surface)), ..FaceInput::default() })
    }

    fn finish(self, uvs: &[[Uv; 3]]) -> Result<SolidMesh> {
        let mesh = Mesh::new(self.triangles.as_flattened(), Faces::Soup(self.triangles.len()))?;
        let input = BrepInput { triangle_faces: &self.triangle_faces, uvs, faces: self.faces, edges: self.edges };
        SolidMesh::with_faces(mesh, input, &mut |_, error| Err(error))
    }
}

/// A stretched sphere of rational quadratic arcs, each a right angle with parameters from one whole number to the next.
fn ellipsoid(radii: &Vec3) -> Result<SolidMesh> {
    let corner = |at: usize| {
        if at.is_multiple_of(2) {
            turn(at / 2 * QUARTER)
        } else {
            turn(at / 2 * QUARTER) + turn((at / 2 + 1) * QUARTER)
        }
    };
    let places = || (0..8).flat_map(|round| (0..5).map(move |up| (round, up)));
    let points = memory::collect(
        places().map(|(round, up)| (corner(round) * corner(up).y).push(-corner(up).x).component_mul(radii)),
    )?;
    let weights =
        memory::collect(places().map(|(round, up)| [1.0, FRAC_1_SQRT_2][round % 2] * [1.0, FRAC_1_SQRT_2][up % 2]))?;
    let knots = [
        Knots::new(2, &[0.0, 1.0, 2.0, 3.0, 4.0], &[2; 5], true, 8)?,
        Knots::new(2, &[0.0, 1.0, 2.0], &[3, 2, 3], false, 5)?,
    ];
    let spline = SplineSurface::new(knots, &points, &weights)?;
    let uv = |[step, row]: [usize; 2]| Uv::new(step as f64, row as f64) / QUARTER as f64;
    let point = |step: usize, row: usize| {
        spline.point(&uv([if row.is_multiple_of(2 * QUARTER) { 0 } else { step % STEPS }, row]))
    };
    let (mut lathe, mut uvs) = (Lathe::default(), Vec::new());
    lathe.add_grid(Surface::Spline(spline.clone()), 2 * QUARTER, &point, &mut |places| uvs.try_push(places.map(uv)))?;
    lathe.finish(&uvs)
}
