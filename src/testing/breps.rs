//! Meshes with their true faces.

use super::v;
use crate::brep::{
    Analytic, Axis, BrepInput, Curve, EdgeInput, FaceInput, Knots, NO_FACE, SplineCurve, SplineSurface, Surface, Uv,
};
use crate::math::{Triangle, Vec3};
use crate::mesh::Mesh;
use crate::runtime::error::Result;
use crate::shape::Shape;
use crate::solid::SolidMesh;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU};

pub const Z: Axis = Axis { origin: Vec3::new(0.0, 0.0, 0.0), dir: Vec3::new(0.0, 0.0, 1.0) };

/// A B-rep that is being put together.
#[derive(Default)]
pub struct Model {
    pub triangles: Vec<Triangle>,
    pub triangle_faces: Vec<u32>,
    pub uvs: Vec<[Uv; 3]>,
    pub faces: Vec<FaceInput>,
    pub edges: Vec<EdgeInput>,
}

impl Model {
    /// Gives the triangles that have no face yet this one.
    pub fn end_face(&mut self, surface: Option<Surface>) {
        self.triangle_faces.resize(self.triangles.len(), self.faces.len() as u32);
        self.uvs.resize(self.triangles.len(), Default::default());
        self.faces.push(FaceInput { surface: surface.map(Ok), ..FaceInput::default() });
    }

    pub fn add_edge(&mut self, curve: Curve, points: Vec<Vec3>, parameters: Vec<f64>) {
        self.edges.push(EdgeInput { curve: Ok(curve), tolerance: 0.0, points, parameters });
    }

    /// Two triangles for each cell, but for those with two equal corners.
    pub fn add_grid(&mut self, [columns, rows]: [usize; 2], node: impl Fn(usize, usize) -> (Vec3, Uv)) {
        self.uvs.resize(self.triangles.len(), Default::default());
        for (i, j) in (0..columns).flat_map(|i| (0..rows).map(move |j| (i, j))) {
            let [a, b, c, d] = [node(i, j), node(i + 1, j), node(i + 1, j + 1), node(i, j + 1)];
            for corners in [[a, b, c], [a, c, d]].into_iter().filter(|t| (0..3).all(|k| t[k].0 != t[(k + 1) % 3].0)) {
                self.triangles.push(corners.map(|corner| corner.0));
                self.uvs.push(corners.map(|corner| corner.1));
            }
        }
    }

    pub fn build(mut self) -> Result<SolidMesh> {
        self.triangle_faces.resize(self.triangles.len(), NO_FACE);
        self.uvs.resize(self.triangles.len(), Default::default());
        let input =
            BrepInput { triangle_faces: &self.triangle_faces, uvs: &self.uvs, faces: self.faces, edges: self.edges };
        SolidMesh::with_faces(Mesh::of_triangles(&self.triangles)?, input, &mut |_, error| Err(error))
    }

    pub fn shape(self) -> Shape {
        Shape::Mesh(self.build().unwrap())
    }
}

/// How a solid of revolution is stored.
#[derive(Clone, Copy, Debug)]
pub struct Meshing {
    /// The sides of a circle.
    pub steps: usize,
    pub is_nurbs: bool,
}

/// The parameter of a rational quadratic arc of this angle, at a fraction of that angle.
fn arc_parameter(share: f64, angle: f64) -> f64 {
    (1.0 + ((share - 0.5) * angle / 2.0).tan() / (angle / 4.0).tan()) / 2.0
}

/// The unit circle as a periodic NURBS, with a parameter from 0 to 4.
pub fn unit_circle() -> (Knots, [Uv; 8], [f64; 8]) {
    let corners = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)].map(|(x, y)| v(x, y, 0).xy());
    let knots = Knots::new(2, &[0.0, 1.0, 2.0, 3.0, 4.0], &[2; 5], true, 8).unwrap();
    (knots, corners, std::array::from_fn(|at| [1.0, FRAC_1_SQRT_2][at % 2]))
}

/// The solid of a profile turned about z. Each point is a distance from the axis, a height, and the angle by which the
/// arc that ends there turns left. That is 0 for a line, and at most a right angle. The material is on the left.
pub fn revolved(profile: &[[f64; 3]], Meshing { steps, is_nurbs }: Meshing) -> Model {
    let (mut model, (round_knots, corners, round_weights)) = (Model::default(), unit_circle());
    let turned = |at: Uv, step: usize| {
        let angle = TAU * (step % steps) as f64 / steps as f64;
        v(at.x * angle.cos() + 0.0, at.x * angle.sin() + 0.0, at.y)
    };
    let round =
        |step: usize| (4 * step / steps) as f64 + arc_parameter((4 * step % steps) as f64 / steps as f64, FRAC_PI_2);
    for pair in profile.windows(2) {
        let ([from, to], angle) = ([pair[0], pair[1]].map(|point| Uv::new(point[0], point[1])), pair[1][2]);
        let (middle, left) = ((from + to) / 2.0, Uv::new(from.y - to.y, to.x - from.x) / 2.0);
        let centre = middle + left / (angle / 2.0).tan();
        let rows = (angle.abs() / TAU * steps as f64).ceil().max(1.0) as usize;
        model.add_grid([steps, rows], |step, row| {
            let share = row as f64 / rows as f64;
            let inner = || centre + nalgebra::Rotation2::new(angle * share) * (from - centre);
            let at = if row == 0 {
                from
            } else if row == rows {
                to
            } else {
                inner()
            };
            (turned(at, step), Uv::new(round(step), if angle == 0.0 { share } else { arc_parameter(share, angle) }))
        });
        let (along, weights) = ([from, middle - left * (angle / 2.0).tan(), to], [1.0, (angle / 2.0).cos(), 1.0]);
        let net = || (0..8).flat_map(|i| (0..3).map(move |j| (i, j)));
        let points: Vec<Vec3> = net().map(|(i, j)| (corners[i] * along[j].x).push(along[j].y)).collect();
        let weights: Vec<f64> = net().map(|(i, j)| round_weights[i] * weights[j]).collect();
        let at_height = |height: f64| Axis { origin: Z.dir * height, ..Z };
        let knots = [round_knots.clone(), Knots::new(2, &[0.0, 1.0], &[3, 3], false, 3).unwrap()];
        let analytic = match () {
            _ if angle == 0.0 && from.y == to.y => Ok(Analytic::Plane(at_height(from.y))),
            _ if angle == 0.0 => Analytic::cone(at_height(from.y), from.x, ((to.x - from.x) / (to.y - from.y)).atan()),
            _ if centre.x.abs() < 1e-12 * left.norm() => Analytic::sphere(Z.dir * centre.y, (from - centre).norm()),
            _ => Analytic::torus(at_height(centre.y), centre.x, (from - centre).norm()),
        };
        let spline = || Surface::Spline(SplineSurface::new(knots, &points, &weights).unwrap());
        model.end_face(Some(if is_nurbs { spline() } else { Surface::Analytic(analytic.unwrap()) }));
        if to.x > 0.0 {
            let ring = corners.map(|corner| (corner * to.x).push(to.y));
            let spline = Curve::Spline(SplineCurve::new(round_knots.clone(), &ring, &round_weights).unwrap());
            let curve = if is_nurbs { spline } else { Curve::circle(at_height(to.y), to.x).unwrap() };
            model.add_edge(curve, (0..=steps).map(|step| turned(to, step)).collect(), (0..=steps).map(round).collect());
        }
    }
    model
}

/// A square plate from z = -1 to 0, with an elliptic hole of these radii. Its top and bottom are fans from its
/// corners, whose slivers pass through the hole.
pub fn holed_plate(half: f64, radii: [f64; 2], steps: usize) -> Model {
    let (mut model, (knots, circle, weights)) = (Model::default(), unit_circle());
    let u =
        |step: usize| (4 * step / steps) as f64 + arc_parameter((4 * step % steps) as f64 / steps as f64, FRAC_PI_2);
    let rim = |step: usize, z: f64| {
        let angle = TAU * (step % steps) as f64 / steps as f64;
        v(radii[0] * angle.cos(), radii[1] * angle.sin(), z)
    };
    let corner = |quarter: usize, z: f64| (circle[(2 * quarter + 1) % 8] * half).push(z);
    for z in [0.0, -1.0] {
        let facing = |[a, b, c]: Triangle| if z == 0.0 { [a, b, c] } else { [a, c, b] };
        model
            .triangles
            .extend((0..steps).map(|step| facing([rim(step + 1, z), rim(step, z), corner(4 * step / steps, z)])));
        model
            .triangles
            .extend((0..4).map(|at| facing([rim((at + 1) * steps / 4, z), corner(at, z), corner(at + 1, z)])));
        model.end_face(Some(Surface::Analytic(Analytic::Plane(Axis { origin: Z.dir * z, ..Z }))));
        let axis = Axis { origin: Z.dir * z, ..Z };
        let curve =
            if radii[0] == radii[1] { Curve::circle(axis, radii[0]) } else { Curve::ellipse(axis, &Vec3::x(), radii) };
        model.add_edge(curve.unwrap(), (0..=steps).map(|step| rim(step, z)).collect(), Vec::new());
    }
    model.add_grid([steps, 1], |step, row| (rim(step, -(row as f64)), Uv::new(u(step), row as f64)));
    let points: Vec<Vec3> =
        circle.iter().flat_map(|at| [0.0, -1.0].map(|z| v(at.x * radii[0], at.y * radii[1], z))).collect();
    let knots = [knots, Knots::new(1, &[0.0, 1.0], &[2, 2], false, 2).unwrap()];
    model.end_face(Some(Surface::Spline(
        SplineSurface::new(knots, &points, weights.map(|weight| [weight; 2]).as_flattened()).unwrap(),
    )));
    // The sides have no faces.
    model.add_grid([4, 1], |at, row| (corner(at, row as f64 - 1.0), Uv::zeros()));
    model
}
