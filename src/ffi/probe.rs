//! Ray probes.

use super::arguments::{Argument, borrow, out_slice, slice};
use super::boundary::boundary;
use super::bsp::vde_axis_bsp;
use super::rays::vde_ray_hit;
use super::shape::{vde_shape, with_shape};
use super::status::{VDE_OK, vde_status};
use super::types::{VDE_NO_INDEX, read_pose, vde_body, vde_pose, vde_vec3};
use super::world::{vde_query_options, vde_world, with_view};
use crate::math::Ray;
use crate::motion::probe::Probe;
use crate::query::raycast::{Hit, Target};
use crate::runtime::error::{About, Result};
use crate::runtime::memory;

/// A ray probe: a point of a body that measures its distance to a surface, as the foot of a wheel does to the ground.
#[repr(C)]
pub struct vde_probe {
    pub point: vde_vec3,
    /// The direction towards the surface, of any length but zero.
    pub dir: vde_vec3,
    /// The ray starts this far behind the point, and so finds a surface that the point has sunk into by up to this.
    pub lift: f64,
    /// The ray ends this far beyond the point, which may be infinitely far.
    pub reach: f64,
}

/// The first surface that a probe's ray hits.
#[repr(C)]
pub struct vde_probe_hit {
    /// The signed distance from the probe's point along its direction: positive above the surface, 0 on it, and
    /// negative when sunk in. +infinity for a miss.
    pub distance: f64,
    /// `point`, `normal`, `triangle` and `body` are as in `vde_ray_hit`.
    pub point: vde_vec3,
    pub normal: vde_vec3,
    pub triangle: u32,
    pub body: vde_body,
}

impl Argument for vde_probe {
    type Checked = Probe;
    fn check(&self) -> Result<Probe> {
        Probe::new(self.point.into(), &self.dir.into(), self.lift, self.reach)
    }
}

/// Reads the probes and their pose, measures each with `cast`, and writes the hits once all have been found.
unsafe fn measure_all(
    (probes, count): (*const vde_probe, usize),
    probe_pose: *const vde_pose,
    out: *mut vde_probe_hit,
    cast: impl Fn(&Ray, f64) -> Result<Option<(vde_body, Hit)>>,
) -> Result<vde_status> {
    // SAFETY: the caller's contract.
    let (probes, pose, out) = unsafe {
        (slice(probes, count, "probes")?, read_pose(probe_pose, "probe_pose")?, out_slice(out, count, "out")?)
    };
    let measure = |(at, probe): (usize, &vde_probe)| probe.check().about_item("probes", at)?.measure(&pose, &cast);
    for (slot, found) in out.iter_mut().zip(memory::try_collect(probes.iter().enumerate().map(measure))?) {
        let vde_ray_hit { t, point, normal, triangle, body, .. } = vde_ray_hit::on_body(found);
        slot.write(vde_probe_hit { distance: t, point, normal, triangle, body });
    }
    Ok(VDE_OK)
}

/// Measures `count` probes, posed by `probe_pose`, against a posed shape. Returns `VDE_OK`.
///
/// `out` has room for `count` hits and does not overlap `probes`. On a mesh the sign of a distance is exact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_probe(
    shape: *const vde_shape,
    pose: *const vde_pose,
    probes: *const vde_probe,
    count: usize,
    probe_pose: *const vde_pose,
    out: *mut vde_probe_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_shape(shape, pose, |posed_shape| {
            let target = Target::new(posed_shape.shape, Some(posed_shape.pose))?;
            let cast = |ray: &Ray, t_max| Ok(target.cast(ray, t_max)?.map(|hit| (VDE_NO_INDEX, hit)));
            measure_all((probes, count), probe_pose, out, cast)
        })
    })
}

/// `vde_shape_probe` against a world's bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_probe(
    world: *const vde_world,
    probes: *const vde_probe,
    count: usize,
    probe_pose: *const vde_pose,
    query: *const vde_query_options,
    out: *mut vde_probe_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            measure_all((probes, count), probe_pose, out, |ray, t_max| view.raycast(ray, 0.0, t_max))
        })
    }
}

/// `vde_shape_probe` on the mesh of an axis-aligned BSP, with the same answers in every bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_axis_bsp_probe(
    bsp: *const vde_axis_bsp,
    pose: *const vde_pose,
    probes: *const vde_probe,
    count: usize,
    probe_pose: *const vde_pose,
    out: *mut vde_probe_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (bsp, pose) = (borrow(bsp, "bsp")?, read_pose(pose, "pose")?);
        let target = bsp.0.posed(Some(&pose));
        let cast = |ray: &Ray, t_max| Ok(target.cast(ray, t_max).map(|hit| (VDE_NO_INDEX, hit)));
        measure_all((probes, count), probe_pose, out, cast)
    })
}
