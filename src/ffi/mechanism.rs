//! Mechanisms, and the queries on their states and paths.

use super::arguments::{
    Argument, borrow, check_count, check_flags, handle_output, out_slice, read_options, required, slice, write_hit,
};
use super::boundary::{boundary, free, visit_all};
use super::progress::{vde_progress_fn, with_context};
use super::status::{self, VDE_OK, vde_status};
use super::threads::read_thread_config;
use super::types::{VDE_NO_INDEX, vde_body, vde_pose, vde_vec3};
use super::world::{inspect, vde_world};
use crate::math::{MAX_COORDINATE, check_direction, check_range, check_size};
use crate::mechanism::{Joint, JointKind, Link, MAX_JOINTS, MAX_STATES, Mechanism, Meeting, Path, PathHit, States};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory;
use crate::world::MAX_BODIES;
use libc::c_void;

/// For `vde_joint.kind`: its value is an angle in radians, of any size.
pub const VDE_JOINT_REVOLUTE: u32 = 1;
/// Its value is a length.
pub const VDE_JOINT_PRISMATIC: u32 = 2;
/// Its value is a pose: the 12 numbers of a `vde_pose`. From one state to the next it moves as a `vde_motion` does. Use
/// it for what the host solves itself, such as closed linkages, gears and cams. It has no axis.
pub const VDE_JOINT_FREE: u32 = 3;

/// A joint's frame is its parent's frame, times `origin`, times its own move about or along `axis`.
#[repr(C)]
pub struct vde_joint {
    /// `VDE_JOINT_*`.
    pub kind: u32,
    /// An earlier joint, or `VDE_NO_INDEX` for the world.
    pub parent: u32,
    pub origin: vde_pose,
    /// Of any length but zero.
    pub axis: vde_vec3,
    /// How far a revolute joint advances along its axis in one radian, which makes it a screw.
    pub pitch: f64,
    /// Must be 0.
    pub reserved: [u64; 2],
}

/// A body that a joint carries. Its pose is the joint's frame times `offset`.
#[repr(C)]
pub struct vde_link {
    pub body: vde_body,
    pub joint: u32,
    pub offset: vde_pose,
}

/// Two bodies at one time of a path.
#[repr(C)]
pub struct vde_path_hit {
    /// State `k` is at time `k`, and the joints move at constant rates in between.
    pub time: f64,
    pub distance: f64,
    /// `a < b`.
    pub a: vde_body,
    pub b: vde_body,
    pub point_a: vde_vec3,
    pub point_b: vde_vec3,
    pub reserved: [u64; 2],
}

/// An interval of time in which two bodies are within the margin.
#[repr(C)]
pub struct vde_meeting {
    pub start: f64,
    pub end: f64,
    /// `a < b`.
    pub a: vde_body,
    pub b: vde_body,
}

/// A visitor of meetings.
pub type vde_meeting_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, items: *const vde_meeting, count: usize) -> i32>;

/// A tree of joints that carries some bodies of a world. Its bodies are solids.
///
/// It keeps the world's bodies, poses and pair filters as they were when it was made. It never changes, so many threads
/// may query it, and it may outlive the world. Its pairs are those that the filters allow, but for two bodies that
/// cannot move against each other.
pub struct vde_mechanism(Mechanism);

#[repr(C)]
pub struct vde_mechanism_options {
    pub struct_size: u32,
    /// Must be 0.
    pub reserved: u32,
}

/// For `vde_path_options.flags`: a pair that is within the margin or the tolerance in the first state, as a shaft in its
/// bush is, may stay so. It counts only where it becomes a clash or, if it starts as one, goes deeper.
pub const VDE_PATH_FROM_CONTACT: u32 = 1;

/// The options of a query on a mechanism's states.
#[repr(C)]
pub struct vde_path_options {
    pub struct_size: u32,
    /// `VDE_PATH_*`.
    pub flags: u32,
    /// With `VDE_PATH_FROM_CONTACT`, how far such a pair may overlap.
    pub tolerance: f64,
    /// May be NULL.
    pub progress: vde_progress_fn,
    pub user: *mut c_void,
    /// The most threads. 0 leaves it to `vde_set_thread_count`.
    pub thread_count: u32,
    /// Must be 0.
    pub reserved: u32,
}

impl Argument for vde_joint {
    type Checked = Joint;
    fn check(&self) -> Result<Joint> {
        let axis = || check_direction(&self.axis.into()).about("axis");
        check_range(&[self.pitch], MAX_COORDINATE).about("pitch")?;
        let kind = match self.kind {
            VDE_JOINT_REVOLUTE => JointKind::Revolute { axis: axis()?, pitch: self.pitch },
            VDE_JOINT_PRISMATIC => JointKind::Prismatic { axis: axis()? },
            VDE_JOINT_FREE => JointKind::Free,
            other => fail!(Invalid, "kind: is {other}, which is no VDE_JOINT_*"),
        };
        if self.reserved != [0; 2] {
            fail!(Invalid, "reserved: is not 0");
        }
        let parent = (self.parent != VDE_NO_INDEX).then_some(self.parent as usize);
        Ok(Joint { kind, parent, origin: self.origin.check().about("origin")? })
    }
}

impl Argument for vde_link {
    type Checked = Link;
    fn check(&self) -> Result<Link> {
        Ok(Link { body: self.body, joint: self.joint as usize, offset: self.offset.check().about("offset")? })
    }
}

impl From<PathHit> for vde_path_hit {
    fn from(PathHit { time, distance, pair: [a, b], points: [point_a, point_b] }: PathHit) -> Self {
        Self { time, distance, a, b, point_a: point_a.into(), point_b: point_b.into(), reserved: [0; 2] }
    }
}

fn checked<T: Argument>(items: &[T], name: &str) -> Result<Vec<T::Checked>> {
    memory::try_collect(items.iter().enumerate().map(|(at, item)| item.check().about_item(name, at)))
}

/// Makes a mechanism. A body that is on no link stays where the world has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mechanism_new(
    world: *const vde_world,
    joints: *const vde_joint,
    joint_count: usize,
    links: *const vde_link,
    link_count: usize,
    options: *const vde_mechanism_options,
    out: *mut *mut vde_mechanism,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        inspect(world, &|world| {
            check_flags(read_options(options)?.reserved, 0, "options: reserved")?;
            check_count(joint_count, MAX_JOINTS, "joint_count")?;
            check_count(link_count, MAX_BODIES, "link_count")?;
            let joints = checked(slice(joints, joint_count, "joints")?, "joints")?;
            let mechanism = Mechanism::new(world, joints, &checked(slice(links, link_count, "links")?, "links")?)?;
            handle_output(out)?.write(Box::into_raw(Box::new(vde_mechanism(mechanism))));
            Ok(VDE_OK)
        })
    }
}

/// Frees a mechanism. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mechanism_free(mechanism: *mut vde_mechanism) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(mechanism) }
}

/// The pose of a body in one state, which holds the joints' values in their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mechanism_pose(
    mechanism: *const vde_mechanism,
    state: *const f64,
    body: vde_body,
    out: *mut vde_pose,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let mechanism = &borrow(mechanism, "mechanism")?.0;
        let pose = mechanism.pose(slice(state, mechanism.width(), "state")?, body)?;
        required(out).about("out")?.write((&pose).into());
        Ok(VDE_OK)
    })
}

/// Reads the arguments that all queries have, and runs one. `margin` decides which pairs start in contact.
unsafe fn with_states(
    mechanism: *const vde_mechanism,
    (states, count, are_joined): (*const f64, usize, bool),
    margin: f64,
    options: *const vde_path_options,
    run: &dyn Fn(States, &Context) -> Result<vde_status>,
) -> vde_status {
    // SAFETY: the caller's contract.
    boundary(&|_| unsafe {
        let (mechanism, options) = (&borrow(mechanism, "mechanism")?.0, read_options(options)?);
        check_size(margin).about("margin")?;
        check_flags(options.flags, VDE_PATH_FROM_CONTACT, "options: flags")?;
        check_flags(options.reserved, 0, "options: reserved")?;
        check_size(options.tolerance).about("options: tolerance")?;
        check_count(count, MAX_STATES, "state_count")?;
        let values = slice(states, count.saturating_mul(mechanism.width()), "states")?;
        let mut states = States::new(mechanism, values, count, are_joined)?;
        with_context(read_thread_config(options.thread_count, None)?, options.progress, options.user, |context| {
            if options.flags & VDE_PATH_FROM_CONTACT != 0 {
                states.keep_contacts(margin, options.tolerance, context)?;
            }
            run(states, context)
        })
    })
}

/// For each state, writes 1 to `out` if some pair is within `margin`, and otherwise 0. `VDE_HIT` if any is 1.
///
/// `states` holds the joints' values in their order, `state_count` times.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mechanism_within(
    mechanism: *const vde_mechanism,
    states: *const f64,
    state_count: usize,
    margin: f64,
    options: *const vde_path_options,
    out: *mut u8,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_states(mechanism, (states, state_count, false), margin, options, &|states, context| {
            let (out, answers) = (out_slice(out, state_count, "out")?, states.within(margin, context)?);
            out.iter_mut().zip(&answers).for_each(|(slot, &answer)| _ = slot.write(answer.into()));
            Ok(status::of_answer(answers.contains(&true)))
        })
    }
}

/// The first time on the path through some states at which a pair comes within `margin`. As with any cast, it is never
/// late. Ties go to the lowest pair.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mechanism_cast(
    mechanism: *const vde_mechanism,
    states: *const f64,
    state_count: usize,
    margin: f64,
    options: *const vde_path_options,
    out: *mut vde_path_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_states(mechanism, (states, state_count, true), margin, options, &|states, context| {
            Ok(write_hit(out, Path::new(states)?.cast(margin, context)?))
        })
    }
}

/// A time and a pair whose distance is at most `accuracy` above the least of the whole path. `VDE_MISS` if there are no
/// pairs. With `VDE_PATH_FROM_CONTACT`, those that start within the tolerance are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mechanism_clearance(
    mechanism: *const vde_mechanism,
    states: *const f64,
    state_count: usize,
    accuracy: f64,
    options: *const vde_path_options,
    out: *mut vde_path_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_states(mechanism, (states, state_count, true), 0.0, options, &|states, context| {
            check_size(accuracy).about("accuracy")?;
            Ok(write_hit(out, Path::new(states)?.clearance(accuracy, context)?))
        })
    }
}

/// Every pair that comes within `margin` on a path, once for each interval of time in which it is, by their starts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mechanism_meetings(
    mechanism: *const vde_mechanism,
    states: *const f64,
    state_count: usize,
    margin: f64,
    options: *const vde_path_options,
    visit: vde_meeting_fn,
    user: *mut c_void,
) -> vde_status {
    let convert = |Meeting { pair: [a, b], times: [start, end] }| vde_meeting { start, end, a, b };
    // SAFETY: the header's rules for pointers. The host vouches for its function.
    unsafe {
        with_states(mechanism, (states, state_count, true), margin, options, &|states, context| {
            let meetings = Path::new(states)?.meetings(margin, context)?;
            Ok(visit_all(visit, user, &memory::collect(meetings.into_iter().map(convert))?))
        })
    }
}
