//! Collision response: sliding, depenetration and impulses.

use super::arguments::{Argument, borrow, read, write, write_hit};
use super::boundary::{boundary, visit_all};
use super::cast::{VDE_CAST_FROM_CONTACT, vde_cast_options, vde_impact, with_cast_options};
use super::shape::{vde_shape, with_shape};
use super::status::vde_status;
use super::types::{vde_body, vde_pose, vde_vec3};
use super::world::{vde_query_options, vde_world, with_view};
use crate::math::{Mat3, check_size};
use crate::motion::Impact;
use crate::motion::impulse::{self, ImpulseContact, RigidBody, Velocity};
use crate::runtime::error::{About, Result};
use crate::runtime::memory;
use crate::world::Slide;
use libc::c_void;

/// A body that a slide has hit. The body is A of the impact, whose time is a fraction of that leg of the slide.
#[repr(C)]
pub struct vde_body_impact {
    pub impact: vde_impact,
    pub body: vde_body,
    pub reserved: u32,
}

/// A visitor of impacts.
pub type vde_body_impact_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, impacts: *const vde_body_impact, count: usize) -> i32>;

/// Moves a shape by `displacement`, without rotating it. It stops at the margin of each body in its path, and slides on
/// along walls and creases. The world does not change.
///
/// `out` gets the new pose either way. `VDE_HIT` if the shape hit any body; `visit` then gets the impacts in the order
/// that they happened. `VDE_CAST_FROM_CONTACT` always holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_move_and_slide(
    world: *const vde_world,
    shape: *const vde_shape,
    pose: *const vde_pose,
    displacement: *const vde_vec3,
    options: *const vde_cast_options,
    query: *const vde_query_options,
    visit: vde_body_impact_fn,
    user: *mut c_void,
    out: *mut vde_pose,
) -> vde_status {
    // SAFETY: the header's rules for pointers. The host vouches for its function.
    unsafe {
        with_view(world, query, &|view| {
            let shift = read(displacement, "displacement")?;
            let Slide { pose: end, impacts: hits, .. } =
                with_cast_options(options, VDE_CAST_FROM_CONTACT, |options, context| {
                    let slide =
                        with_shape(shape, pose, |posed_shape| view.slide(posed_shape, &shift, options, context))?;
                    let sunk = slide.sunk;
                    Ok((slide, sunk))
                })?;
            let convert = |&(body, impact): &(_, Impact)| vde_body_impact { impact: impact.into(), body, reserved: 0 };
            let impacts = memory::collect(hits.iter().map(convert))?;
            write(out, (&end).into());
            Ok(visit_all(visit, user, &impacts))
        })
    }
}

/// Moves a convex shape, by about the shortest translation, until it intersects no body and none is nearer than
/// `margin`. A mesh is a surface here, and the shape leaves it on the side of its own centre.
///
/// `VDE_HIT` with the new pose, or `VDE_MISS` if it is free already. `VDE_ERR_NO_CONVERGENCE` if it finds no room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_push_out(
    world: *const vde_world,
    shape: *const vde_shape,
    pose: *const vde_pose,
    margin: f64,
    query: *const vde_query_options,
    out: *mut vde_pose,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            check_size(margin).about("margin")?;
            with_shape(shape, pose, |posed_shape| Ok(write_hit(out, view.push_free(posed_shape, margin)?.as_ref())))
        })
    }
}

/// The linear velocity of a centre of mass, and the angular velocity about it, in radians.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_velocity {
    pub linear: vde_vec3,
    pub angular: vde_vec3,
}

/// A body for `vde_contact_impulse`, all in the world's frame. One that is all zeros is the ground.
#[repr(C)]
pub struct vde_rigid_body {
    /// The mass; 0 for a body that no impulse moves.
    pub mass: f64,
    /// The inertia tensor about the centre of mass; all zeros for a body that no impulse rotates.
    pub inertia: [[f64; 3]; 3],
    /// The centre of mass.
    pub center: vde_vec3,
    pub velocity: vde_velocity,
}

/// The result of `vde_contact_impulse`.
#[repr(C)]
pub struct vde_impulse {
    /// The impulse on B. Its opposite acts on A.
    pub impulse: vde_vec3,
    /// The velocities after the impulse.
    pub velocity_a: vde_velocity,
    pub velocity_b: vde_velocity,
}

impl Argument for vde_rigid_body {
    type Checked = RigidBody;
    fn check(&self) -> Result<RigidBody> {
        let velocity = Velocity { linear: self.velocity.linear.into(), angular: self.velocity.angular.into() };
        RigidBody::new(self.mass, &Mat3::from(self.inertia), self.center.into(), velocity)
    }
}

/// The impulse with which two bodies bounce at a point. `normal` goes from A towards B, `restitution` is from 0 to 1,
/// and `friction` is Coulomb's coefficient. Momentum is conserved, and energy is never added.
///
/// `VDE_MISS` if the bodies are not approaching there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_contact_impulse(
    a: *const vde_rigid_body,
    b: *const vde_rigid_body,
    point: *const vde_vec3,
    normal: *const vde_vec3,
    restitution: f64,
    friction: f64,
    out: *mut vde_impulse,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let normal = (*borrow(normal, "normal")?).into();
        let touch = ImpulseContact::new(read(point, "point")?, &normal, restitution, friction)?;
        let found = impulse::collide(&read(a, "a")?, &read(b, "b")?, &touch)?.map(|(impulse, velocities)| {
            let [velocity_a, velocity_b] =
                velocities.map(|v| vde_velocity { linear: v.linear.into(), angular: v.angular.into() });
            vde_impulse { impulse: impulse.into(), velocity_a, velocity_b }
        });
        Ok(write_hit(out, found))
    })
}
