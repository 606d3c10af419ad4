use crate::error::Result;
use crate::math::{Pose, Ray};
use crate::mesh::Caster;
use crate::parallel;
use crate::primitive::TriangleHit;
use crate::shape::Shape;

/// Rays for each thread of a batch, and for each job that a thread takes.
const BATCH_SHARE: usize = 1024;

/// `None` for the pose is the identity.
#[inline(always)]
pub fn single(shape: &Shape, pose: Option<&Pose>, ray: &Ray, t_max: f64) -> Option<TriangleHit> {
    let Shape::Mesh(mesh) = shape;
    Caster::new(mesh, pose).cast(ray, t_max)
}

/// Casts `ray(i)` for each slot of `hits`, and stores the outcome there with `store`.
pub fn batch<T: Send>(
    shape: &Shape,
    pose: Option<&Pose>,
    t_max: f64,
    ray: impl Fn(usize) -> Result<Ray> + Sync,
    hits: &mut [T],
    store: impl Fn(&mut T, Option<TriangleHit>) + Sync,
) -> Result<()> {
    let Shape::Mesh(mesh) = shape;
    let caster = Caster::new(mesh, pose);
    let threads = parallel::threads_for(hits.len(), BATCH_SHARE);
    parallel::for_each(threads, hits.chunks_mut(BATCH_SHARE).enumerate(), |(job, slots)| {
        for (offset, slot) in slots.iter_mut().enumerate() {
            store(slot, caster.cast(&ray(job * BATCH_SHARE + offset)?, t_max));
        }
        Ok(())
    })
}
