//! Puts a scene whose answers are known on the lattice into the world, at some size and in some place.

use crate::input::Input;
use crate::meshes::mapped;
use crate::part::{Form, Part};
use crate::shapes::Spec;
use crate::*;

/// A similarity from the lattice to the world.
#[derive(Debug)]
pub struct Stage {
    pub step: f64,
    pub place: Pose,
}

/// A rotation by Rodrigues' formula, about a unit vector.
pub fn rotation(axis: &Vec3, angle: f64) -> Mat3 {
    let cross = axis.cross_matrix();
    Mat3::identity() + cross * angle.sin() + cross * cross * (1.0 - angle.cos())
}

/// A rotation or a mirror that is orthonormal but for rounding, so that it keeps closed forms true.
pub fn rigid_turn(input: &mut Input) -> Mat3 {
    match input.below(8) {
        ..3 => Mat3::identity(),
        3 | 4 => input.random().lattice_turn(),
        5 => rotation(&direction(input), input.small()),
        _ => input.random().rotation(),
    }
}

/// A unit vector, which is often along the lattice or nearly so.
pub fn direction(input: &mut Input) -> Vec3 {
    let dir = match input.below(8) {
        ..3 => Vec3::ith(input.below(3), input.pick(&[1.0, -1.0])),
        3 | 4 => input.on_lattice(),
        5 => Vec3::ith(input.below(3), 1.0) + input.on_lattice() * input.small(),
        _ => input.random().direction(),
    };
    unit(&dir).unwrap_or(Vec3::z())
}

/// The pose that applies `inner` and then `outer`.
pub fn product(outer: &Pose, inner: &Pose) -> Pose {
    pose(outer.rotation() * inner.rotation(), outer.apply(&inner.translation()))
}

impl Stage {
    pub fn new(input: &mut Input) -> Self {
        let step = input.step.clamp(1e-20, 1e20);
        let away = input.on_lattice() * input.pick(&[0.0, 0.0, 1.0, 1e3, 1e6]);
        Self { step, place: pose(rigid_turn(input), away * step) }
    }

    pub fn point(&self, point: &Vec3) -> Vec3 {
        self.place.apply(&(point * self.step))
    }

    pub fn on_lattice(&self, point: vde_vec3) -> Vec3 {
        self.place.rotation().tr_mul(&(Vec3::from(point) - self.place.translation())) / self.step
    }

    pub fn pose(&self, on_lattice: &Pose) -> Pose {
        product(&self.place, &pose(on_lattice.rotation(), on_lattice.translation() * self.step))
    }

    /// 2^-46 of the coordinates of a scene that is up to 16 steps from its origin, in steps.
    pub fn rounding(&self) -> f64 {
        pow2(-46) * (16.0 + max_abs(&self.place.translation()) / self.step)
    }

    /// Whether points with few bits reach the world with no rounding.
    pub fn is_exact(&self) -> bool {
        self.step.to_bits() << 12 == 0 && self.place.rotation().iter().all(|x| [0.0, 1.0].contains(&x.abs()))
    }

    /// A mesh that is put in its place by its pose, or else by its vertices.
    pub fn mesh(&self, triangles: &[Triangle], is_posed: bool) -> Part {
        if is_posed {
            Part::new(Form::Mesh(mapped(triangles, |point| point * self.step))).at(self.place)
        } else {
            Part::new(Form::Mesh(mapped(triangles, |point| self.point(&point))))
        }
    }

    pub fn convex(&self, spec: &Spec, on_lattice: &Pose) -> Part {
        Part::new(Form::Convex(spec.scaled(self.step))).at(self.pose(on_lattice))
    }
}
