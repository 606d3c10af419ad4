//! Whether a point is in a solid, from the shells that a ray leaves and enters.

use super::Solid;
use super::shells::{Role, Shells};
use crate::math::{Pose, Ray, Vec3};
use crate::mesh::{CrossingSink, Mesh};
use arrayvec::ArrayVec;

/// Open shells hold a point if their winding number is at least this in magnitude. At 1/2, the open parts of real
/// buildings clash with things that they do not touch.
pub const INSIDE: f64 = 0.75;

/// Open shells have no sharp border between inside and outside at their holes. Below this winding number, a polygon is
/// taken to be outside all over.
pub const OUTSIDE: f64 = 0.25;

impl Solid {
    /// 1 in the closed shells' material. Elsewhere, the magnitude of the open shells' winding number, accurate enough
    /// to compare with [`INSIDE`]. `None` on a triangle.
    pub fn winding(&self, mesh: &Mesh, pose: Option<&Pose>, point: &Vec3) -> Option<f64> {
        let mut around = Surroundings::new(&self.shells);
        self.survey(mesh, pose, point, &mut around).map(|()| around.winding())
    }

    /// Whether a point is in the closed shells' material. `None` on a triangle.
    pub fn is_in_closed_shells(&self, mesh: &Mesh, pose: Option<&Pose>, point: &Vec3) -> Option<bool> {
        self.surroundings(mesh, pose, point).map(|around| around.is_in_closed_shells())
    }

    /// The lowest cavity that an unposed point is in, if any. `None` if that is not known, as on a triangle.
    pub fn cavity_around(&self, mesh: &Mesh, point: &Vec3) -> Option<Option<u32>> {
        let around = self.surroundings(mesh, None, point).filter(|around| around.by_shell.is_some())?;
        Some(
            around
                .closed_shells()
                .filter(|&shell| matches!(self.shells.list[shell as usize].role, Role::Cavity { .. }))
                .min(),
        )
    }

    /// A guess at [`Solid::winding`] from three rays, if they all agree. It is wrong only if all three leave through
    /// holes, or none does that should.
    pub(super) fn winding_by_three_rays(&self, mesh: &Mesh, point: &Vec3) -> Option<f64> {
        const DIRECTIONS: [[f64; 3]; 3] =
            [[1.0, 0.3271, 0.1353], [-0.5772, 0.7129, -0.4421], [-0.3679, -0.9159, 0.2897]];
        let mut around = Surroundings::new(&self.shells);
        let mut guess = |dir: [f64; 3]| {
            mesh.crossings(None, &Ray::in_range(*point, dir.into()), &mut around).ok()?;
            around.open_winding = f64::from(around.open);
            Some((around.open, around.winding()))
        };
        let first = guess(DIRECTIONS[0])?;
        DIRECTIONS[1..].iter().all(|&dir| guess(dir) == Some(first)).then_some(first.1)
    }

    pub(super) fn surroundings(&self, mesh: &Mesh, pose: Option<&Pose>, point: &Vec3) -> Option<Surroundings<'_>> {
        let mut around = Surroundings::new(&self.shells);
        self.survey(mesh, pose, point, &mut around).map(|()| around)
    }

    fn survey(&self, mesh: &Mesh, pose: Option<&Pose>, point: &Vec3, around: &mut Surroundings) -> Option<()> {
        let dir = mesh.crossings_from(pose, point, around)?;
        if !self.is_closed() {
            let local = pose.map_or(*point, |pose| pose.inverse_rotation() * (point - pose.translation()));
            around.open_winding = self.open_boundary.winding(around.open, &local, &dir);
        }
        Some(())
    }
}

/// The shells around a point.
pub struct Surroundings<'a> {
    shells: &'a Shells,
    /// The signed crossings of material shells, of their cavities, and of the open shells with theirs.
    material: i32,
    cavities: i32,
    open: i32,
    open_winding: f64,
    /// The closed shells whose crossings do not cancel. `None` if there were too many, and the sums have to do. Those
    /// differ only where cavities overlap each other, or a shell passes through itself.
    by_shell: Option<ArrayVec<(u32, i32), 64>>,
}

impl<'a> Surroundings<'a> {
    fn new(shells: &'a Shells) -> Self {
        Self { shells, material: 0, cavities: 0, open: 0, open_winding: 0.0, by_shell: Some(ArrayVec::new()) }
    }

    /// The closed shells that the point is in, as far as they are known.
    pub fn closed_shells(&self) -> impl Iterator<Item = u32> {
        self.by_shell.iter().flatten().map(|entry| entry.0)
    }

    fn is_in_closed_shells(&self) -> bool {
        let role = |shell: u32| self.shells.list[shell as usize].role;
        let is_cut_out = |of: u32| self.closed_shells().any(|other| role(other) == Role::Cavity { of });
        match (&self.by_shell, self.cavities) {
            (Some(_), _) => self.closed_shells().any(|shell| role(shell) == Role::Material && !is_cut_out(shell)),
            (None, 0) => self.material != 0,
            (None, cavities) => self.material + cavities > 0,
        }
    }

    pub fn winding(&self) -> f64 {
        match self.is_in_closed_shells() {
            // Open shells that face inwards there are a cavity with cracks.
            true => f64::from(self.open_winding > -INSIDE),
            false => self.open_winding.abs(),
        }
    }

    /// How many shells' material overlaps at the point, and at least 1.
    pub fn layers(&self) -> f64 {
        (f64::from(self.material + self.cavities) + self.open_winding).abs().round().max(1.0)
    }
}

impl CrossingSink for Surroundings<'_> {
    fn clear(&mut self) {
        (self.material, self.cavities, self.open) = (0, 0, 0);
        self.by_shell.get_or_insert_default().clear();
    }

    fn add(&mut self, triangle: u32, sign: i32) {
        let count = sign * i32::from(self.shells.weights[triangle as usize]);
        let Some(shell) = self.shells.of(triangle).filter(|_| count != 0) else { return };
        match shell.role {
            Role::Open | Role::CavityOfOpen => return self.open += count,
            Role::Material => self.material += count,
            Role::Cavity { .. } => self.cavities += count,
        }
        let (Some(by_shell), number) = (&mut self.by_shell, self.shells.number_of(triangle)) else { return };
        match by_shell.iter().position(|entry| entry.0 == number) {
            Some(at) if by_shell[at].1 + count == 0 => _ = by_shell.swap_remove(at),
            Some(at) => by_shell[at].1 += count,
            None if by_shell.is_full() => self.by_shell = None,
            None => by_shell.push((number, count)),
        }
    }
}
