//! Solids of revolution about z: their closed forms, and their true faces as a host gives them.

use crate::breps::{Meshing, revolved, unit_circle};
use crate::call::zeroed;
use crate::input::Input;
use crate::part::Handle;
use crate::*;
use std::f64::consts::FRAC_PI_2;
use std::ptr::null;

/// As [`revolved`] takes it: each point is a radius, a height, and the left turn of the arc that ends there.
#[derive(Clone, Debug)]
pub struct Profile(pub Vec<[f64; 3]>);

/// A line or an arc of a profile. Its points have the radius as x, the height as y, and 0 as z.
struct Piece {
    from: Vec3,
    to: Vec3,
    angle: f64,
}

fn left(of: Vec3) -> Vec3 {
    v(-of.y, of.x, 0)
}

fn in_profile(point: &Vec3) -> Vec3 {
    v(point.xy().norm(), point.z, 0)
}

impl Piece {
    fn centre(&self) -> Vec3 {
        (self.from + self.to + left(self.to - self.from) / (self.angle / 2.0).tan()) / 2.0
    }

    fn radius(&self) -> f64 {
        (self.from - self.centre()).norm()
    }

    /// The point of an arc that is in some direction from its centre.
    fn towards(&self, dir: Vec3) -> Option<Vec3> {
        let centre = (self.angle != 0.0).then(|| self.centre())?;
        let turns = [(self.from - centre).cross(&dir), dir.cross(&(self.to - centre))];
        let is_between = turns.iter().all(|turn| turn.z * self.angle > 0.0);
        is_between.then(|| centre + dir.normalize() * self.radius())
    }

    fn distance(&self, point: &Vec3) -> f64 {
        let along = self.to - self.from;
        let inner = if self.angle == 0.0 {
            Some(self.from + along * (along.dot(&(point - self.from)) / along.norm_squared()).clamp(0.0, 1.0))
        } else {
            self.towards(point - self.centre())
        };
        [self.from, self.to].into_iter().chain(inner).map(|near| (near - point).norm()).fold(f64::INFINITY, f64::min)
    }

    /// Whether it adds an odd number to the crossings of a ray from a point away from the axis.
    fn is_crossed(&self, point: &Vec3) -> bool {
        let along = self.to - self.from;
        let is_left = along.cross(&(point - self.from)).z > 0.0;
        let meets_chord = (self.from.y > point.y) != (self.to.y > point.y) && is_left == (along.y > 0.0);
        let is_in_bulge = || is_left == (self.angle < 0.0) && (point - self.centre()).norm() < self.radius();
        meets_chord != (self.angle != 0.0 && is_in_bulge())
    }

    /// The control points and the weights of a rational quadratic.
    fn net(&self) -> [(Vec3, f64); 3] {
        let middle = (self.from + self.to - left(self.to - self.from) * (self.angle / 2.0).tan()) / 2.0;
        [(self.from, 1.0), (middle, (self.angle / 2.0).cos()), (self.to, 1.0)]
    }

    fn surface(&self, scale: f64) -> vde_surface {
        let (along, centre) = (self.to - self.from, self.centre());
        let (kind, at, minor_radius, semi_angle) = match () {
            _ if self.angle != 0.0 && centre.x.abs() < 1e-12 => {
                (VDE_SURFACE_SPHERE, v(self.radius(), centre.y, 0), 0.0, 0.0)
            }
            _ if self.angle != 0.0 => (VDE_SURFACE_TORUS, centre, self.radius() * scale, 0.0),
            _ if along.y == 0.0 => (VDE_SURFACE_PLANE, self.from, 0.0, 0.0),
            _ if along.x == 0.0 => (VDE_SURFACE_CYLINDER, self.from, 0.0, 0.0),
            _ => (VDE_SURFACE_CONE, self.from, 0.0, (along.x / along.y).atan()),
        };
        let (origin, axis) = (v(0, 0, at.y * scale).into(), Vec3::z().into());
        vde_surface { kind, origin, axis, radius: at.x * scale, minor_radius, semi_angle, ..zeroed() }
    }
}

impl Profile {
    pub fn rod(radius: f64, half: f64) -> Self {
        Self(vec![[0.0, -half, 0.0], [radius, -half, 0.0], [radius, half, 0.0], [0.0, half, 0.0]])
    }

    pub fn cone(radius: f64, half: f64) -> Self {
        Self(vec![[0.0, -half, 0.0], [radius, -half, 0.0], [0.0, half, 0.0]])
    }

    /// A ball, if `half` is 0.
    pub fn capsule(radius: f64, half: f64) -> Self {
        let side = [[radius, -half, FRAC_PI_2], [radius, half, 0.0]];
        let side = &side[..if half > 0.0 { 2 } else { 1 }];
        Self([&[[0.0, -half - radius, 0.0]], side, &[[0.0, half + radius, FRAC_PI_2]]].concat())
    }

    pub fn ring(major: f64, minor: f64) -> Self {
        let around = [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)];
        Self(around.map(|(x, y)| [major + x * minor, y * minor, FRAC_PI_2]).into())
    }

    /// A turned part, with shoulders, tapers and fillets. It may have a bore, which is no wider than 2.
    pub fn turned(input: &mut Input, has_bore: bool) -> Self {
        let mut wall = |radii: &[f64]| {
            let mut corners = vec![v(input.pick(radii), -2, 0)];
            for height in input.pick(&[&[2][..], &[0, 2], &[0, 0, 2], &[-1, 1, 1, 2]]) {
                corners.push(v(input.pick(radii), *height, 0));
            }
            corners.dedup();
            corners
        };
        let outer = wall(&[3.0, 4.0, 5.0]);
        let inner = if has_bore { wall(&[2.0, 1.0, 1.5]) } else { vec![v(0, -2, 0), v(0, 2, 0)] };
        let corners: Vec<Vec3> = outer.into_iter().chain(inner.into_iter().rev()).collect();
        let mut points = Vec::new();
        for (at, &corner) in corners.iter().enumerate() {
            let [before, after] = [corners.len() - 1, 1].map(|by| corners[(at + by) % corners.len()] - corner);
            let (radius, [back, on]) =
                (input.pick(&[0.0, 0.0, 0.25, 0.5, 1.0]), [before, after].map(|v| v.normalize()));
            let angle = on.cross(&back).z.atan2(-on.dot(&back));
            let reach = radius * (angle / 2.0).tan().abs();
            let (from, to) = (corner + back * reach, corner + on * reach);
            let fits = corner.x > 0.0 && reach > 0.0 && reach < 0.49 * before.norm().min(after.norm());
            if fits && angle.abs() <= FRAC_PI_2 && (Piece { from, to, angle }).centre().x > -1e-13 {
                points.extend([[from.x, from.y, 0.0], [to.x, to.y, angle]]);
            } else {
                points.push([corner.x, corner.y, 0.0]);
            }
        }
        // It goes right round, or else from the axis to the axis.
        if has_bore {
            points.push(points[0]);
        } else {
            points.rotate_right(1);
        }
        Self(points)
    }

    fn pieces(&self) -> impl Iterator<Item = Piece> {
        let point = |[x, y, _]: [f64; 3]| v(x, y, 0);
        self.0.windows(2).map(move |ends| Piece { from: point(ends[0]), to: point(ends[1]), angle: ends[1][2] })
    }

    /// The distance from a point to the surface, which is negative inside.
    pub fn signed_distance(&self, point: &Vec3) -> f64 {
        let point = in_profile(point);
        let distance = self.pieces().map(|piece| piece.distance(&point)).fold(f64::INFINITY, f64::min);
        if self.pieces().filter(|piece| piece.is_crossed(&point)).count() % 2 == 1 { -distance } else { distance }
    }

    /// The point of the profile that is farthest along a direction in its plane.
    pub fn farthest(&self, dir: Vec3) -> Vec3 {
        let points = self.pieces().flat_map(|piece| [piece.from, piece.to].into_iter().chain(piece.towards(dir)));
        points.max_by(|a, b| a.dot(&dir).total_cmp(&b.dot(&dir))).unwrap()
    }

    /// The point of the solid that is farthest along a direction.
    pub fn tip(&self, dir: &Vec3) -> Vec3 {
        let (found, outwards) = (self.farthest(in_profile(dir)), unit(&v(dir.x, dir.y, 0)).unwrap_or(Vec3::x()));
        outwards * found.x + Vec3::z() * found.y
    }

    /// The volume below a height, as a sum of thin frustums. It is right to about a millionth.
    pub fn volume_below(&self, height: f64) -> f64 {
        const STEPS: usize = 1000;
        let frustum = |piece: &Piece, step: usize| {
            let [p, q] = [step, step + 1].map(|step| {
                let (t, net) = (step as f64 / STEPS as f64, piece.net());
                let shares = [(1.0 - t) * (1.0 - t), 2.0 * t * (1.0 - t) * net[1].1, t * t];
                (0..3).map(|k| net[k].0 * shares[k]).sum::<Vec3>() / shares.iter().sum::<f64>()
            });
            (q.y.min(height) - p.y.min(height)) * (p.x * p.x + p.x * q.x + q.x * q.x) * std::f64::consts::FRAC_PI_3
        };
        self.pieces().map(|piece| (0..STEPS).map(|step| frustum(&piece, step)).sum::<f64>()).sum()
    }

    /// The shape, with each coordinate multiplied by that of `scale`. Only a NURBS may have unequal ones.
    pub fn shape(&self, meshing: Meshing, scale: Vec3) -> Handle {
        let (model, (_, circle, circle_weights)) = (revolved(&self.0, meshing), unit_circle());
        let mut vertices = model.triangles.concat();
        let mut rims: Vec<Vec<u32>> = Vec::new();
        for edge in &model.edges {
            let index = |point: &Vec3| vertices.iter().position(|vertex| vertex == point).unwrap() as u32;
            rims.push(edge.points.iter().map(index).collect());
        }
        vertices.iter_mut().for_each(|vertex| vertex.component_mul_assign(&scale));

        let knots = |values: &'static [f64], is_periodic, control_point_count| {
            let (values, count) = (values.as_ptr(), values.len());
            vde_knots { degree: 2, is_periodic, control_point_count, values, multiplicities: null(), count }
        };
        // The arrays that the splines point to.
        let mut nets: Vec<(Vec<Vec3>, Vec<f64>)> = Vec::new();
        let mut spline = |along: &[(Vec3, f64)]| {
            let control = |i: usize, (at, weight): (Vec3, f64)| {
                ((circle[i] * at.x).push(at.y).component_mul(&scale), circle_weights[i] * weight)
            };
            nets.push((0..8 * along.len()).map(|n| control(n / along.len(), along[n % along.len()])).unzip());
            let (points, weights) = nets.last().unwrap();
            let around = knots(&[0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0, 4.0, 4.0], 1, 8);
            let knots = [around, knots(&[0.0, 0.0, 0.0, 1.0, 1.0, 1.0], 0, 3)];
            vde_nurbs { knots, control_points: points.as_ptr().cast(), weights: weights.as_ptr() }
        };
        let (mut faces, mut edges) = (Vec::new(), Vec::new());
        for piece in self.pieces() {
            let (origin, axis) = (v(0, 0, piece.to.y * scale.z).into(), Vec3::z().into());
            let (surface, curve) = if meshing.is_nurbs {
                let surface = vde_surface { kind: VDE_SURFACE_NURBS, spline: spline(&piece.net()), ..zeroed() };
                (surface, vde_curve { kind: VDE_CURVE_NURBS, spline: spline(&[(piece.to, 1.0)]), ..zeroed() })
            } else {
                let radius = piece.to.x * scale.x;
                (piece.surface(scale.x), vde_curve { kind: VDE_CURVE_CIRCLE, origin, axis, radius, ..zeroed() })
            };
            faces.push(vde_face { surface, ..zeroed() });
            if piece.to.x > 0.0 {
                let (rim, parameters) = (&rims[edges.len()], model.edges[edges.len()].parameters.as_ptr());
                edges.push(vde_edge {
                    curve,
                    tolerance: 0.0,
                    vertices: rim.as_ptr(),
                    parameters,
                    vertex_count: rim.len(),
                });
            }
        }
        let brep = options!(vde_brep {
            triangle_faces: model.triangle_faces.as_ptr(),
            corner_uvs: model.uvs.as_ptr().cast(),
            faces: faces.as_ptr(),
            face_count: faces.len(),
            edges: edges.as_ptr(),
            edge_count: edges.len(),
        });
        let (corners, count) = (vertices.as_ptr().cast(), model.triangles.len());
        Handle::new(|out| unsafe { vde_shape_new_brep(corners, 3 * count, null(), count, &brep, null(), out) })
    }
}
