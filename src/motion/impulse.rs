//! The impulse at one contact of two rigid bodies, with Newton's restitution and Coulomb's friction.

use crate::math::{Mat3, Vec3, check_direction, check_point, check_range, check_size, tangents};
use crate::runtime::error::{About, Result, fail};
use nalgebra::{Matrix2, Vector2};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Velocity {
    pub linear: Vec3,
    pub angular: Vec3,
}

/// A body's mass properties and velocity, all in the world's frame.
#[derive(Clone, Copy)]
pub struct RigidBody {
    inverse_mass: f64,
    inverse_inertia: Mat3,
    centre: Vec3,
    velocity: Velocity,
}

impl RigidBody {
    /// A mass or an inertia of zero stands for an infinite one.
    pub fn new(mass: f64, inertia: &Mat3, centre: Vec3, velocity: Velocity) -> Result<Self> {
        check_size(mass).about("mass")?;
        check_range(inertia.as_slice(), f64::MAX).about("inertia")?;
        check_point(&centre).about("center")?;
        check_point(&velocity.linear).about("linear")?;
        check_point(&velocity.angular).about("angular")?;
        // Allow the asymmetry left by rotating a tensor in single precision.
        let is_symmetric = (inertia - inertia.transpose()).amax() <= 1e-5 * inertia.amax();
        let inverse_inertia = match (inertia / 2.0 + inertia.transpose() / 2.0).cholesky() {
            Some(factors) if is_symmetric => factors.inverse(),
            _ if *inertia == Mat3::zeros() => *inertia,
            _ => fail!(Invalid, "inertia: is neither zero nor symmetric and positive definite"),
        };
        Ok(Self { inverse_mass: if mass > 0.0 { 1.0 / mass } else { 0.0 }, inverse_inertia, centre, velocity })
    }

    fn velocity_at(&self, point: &Vec3) -> Vec3 {
        self.velocity.linear + self.velocity.angular.cross(&(point - self.centre))
    }

    /// The inverse effective mass: the change in a point's velocity for each unit of impulse there.
    fn mobility_at(&self, point: &Vec3) -> Mat3 {
        let arm = (point - self.centre).cross_matrix();
        Mat3::identity() * self.inverse_mass - arm * self.inverse_inertia * arm
    }

    fn after(&self, point: &Vec3, impulse: &Vec3) -> Velocity {
        Velocity {
            linear: self.velocity.linear + impulse * self.inverse_mass,
            angular: self.velocity.angular + self.inverse_inertia * (point - self.centre).cross(impulse),
        }
    }
}

#[derive(Clone, Copy)]
pub struct ImpulseContact {
    point: Vec3,
    /// The unit normal, from A towards B.
    normal: Vec3,
    restitution: f64,
    friction: f64,
}

impl ImpulseContact {
    pub fn new(point: Vec3, normal: &Vec3, restitution: f64, friction: f64) -> Result<Self> {
        check_point(&point).about("point")?;
        check_size(restitution).about("restitution")?;
        if restitution > 1.0 {
            fail!(Invalid, "restitution: {restitution} is above 1");
        }
        check_size(friction).about("friction")?;
        Ok(Self { point, normal: check_direction(normal).about("normal")?, restitution, friction })
    }
}

/// The impulse on B, whose opposite acts on A, and both velocities after it. `None` unless the bodies are approaching.
pub fn collide(a: &RigidBody, b: &RigidBody, touch: &ImpulseContact) -> Result<Option<(Vec3, [Velocity; 2])>> {
    let ImpulseContact { point, normal, restitution, friction } = *touch;
    let [first, second] = tangents(&normal);
    let frame = Mat3::from_columns(&[first, second, normal]);
    let mobility = frame.transpose() * (a.mobility_at(&point) + b.mobility_at(&point)) * frame;
    let velocity = frame.tr_mul(&(b.velocity_at(&point) - a.velocity_at(&point)));
    if velocity.z >= 0.0 {
        return Ok(None);
    }
    if mobility.m33 <= 0.0 {
        fail!(Invalid, "a, b: neither can move along the normal, since a mass of 0 is infinite");
    }
    // Scaled to a mobility of 1 along the normal, so that an impulse is a velocity.
    let impulse = frame * solve(&(mobility / mobility.m33), &velocity, restitution, friction) / mobility.m33;
    let velocities = [a.after(&point, &-impulse), b.after(&point, &impulse)];
    if !velocities.iter().flat_map(|v| v.linear.iter().chain(&v.angular)).all(|x| x.is_finite()) {
        fail!(Limit, "a, b: their masses and inertias give an impulse that is beyond the range of a double");
    }
    Ok(Some((impulse, velocities)))
}

/// The impulse in the contact's frame, with the normal last. Whatever the friction does, the normal component gives the
/// restitution.
fn solve(mobility: &Mat3, velocity: &Vec3, restitution: f64, friction: f64) -> Vec3 {
    let (coupling, smooth) = (Vector2::new(mobility.m13, mobility.m23), -(1.0 + restitution) * velocity.z);
    let sideways = mobility.fixed_view::<2, 2>(0, 0) - coupling * coupling.transpose();
    // The impulse `-(sideways + γ)⁻¹ slip` leaves `-γ` times itself of the slip. So it sticks for γ = 0, and otherwise
    // opposes the sliding that is left. We bisect for the least γ that friction allows.
    let against = |slip: Vector2<f64>| {
        let (mut low, mut high, mut best) = (0.0, 1.0, Vec3::z() * smooth);
        for _ in 0..52 {
            let blend = (low + high) / 2.0;
            let stiffness = sideways * blend + Matrix2::identity() * ((1.0 - blend) * sideways.trace());
            let along = stiffness.try_inverse().map(|inverse| inverse * slip * -blend);
            match along.map(|along| along.push(smooth - coupling.dot(&along))) {
                Some(impulse) if impulse.xy().norm() <= friction * impulse.z => (low, best) = (blend, impulse),
                _ => high = blend,
            }
        }
        best
    };
    let slip = velocity.xy() + coupling * smooth;
    let impulse = against(slip);
    // Off the line of centres that can add energy, as Kane found in 1984. We then go against the energy's own gradient,
    // which can only take more away than an impact without friction does.
    let gain = impulse.dot(&(velocity + mobility * impulse / 2.0));
    if gain > 0.0 { against(slip + coupling * (restitution * velocity.z)) } else { impulse }
}
