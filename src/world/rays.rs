//! Ray casts against a world.

use super::{BodyId, WorldQuery};
use crate::broad::TreeRaySlabs;
use crate::math::{Ray, min, outward};
use crate::mesh::MeshRaycaster;
use crate::primitive::ray_triangle::ClosestHitCollector;
use crate::query::raycast::{Hit, Target};
use crate::runtime::error::Result;
use crate::shape::Shape;

impl WorldQuery<'_> {
    /// The nearest hit up to `t_max`, and after `t_min` if that is positive. Ties go to the lowest body.
    pub fn raycast(&self, ray: &Ray, t_min: f64, t_max: f64) -> Result<Option<(BodyId, Hit)>> {
        self.search(ray, t_min, t_max, false)
    }

    pub fn raycast_any(&self, ray: &Ray, t_min: f64, t_max: f64) -> Result<bool> {
        self.search(ray, t_min, t_max, true).map(|hit| hit.is_some())
    }

    fn search(&self, ray: &Ray, t_min: f64, t_max: f64, is_any_enough: bool) -> Result<Option<(BodyId, Hit)>> {
        // One collector for the triangles of all meshes, so that the order of mating faces is exact too.
        let mut on_meshes = ClosestHitCollector::new(ray, t_max).after(t_min).any_will_do(is_any_enough);
        let mut on_others: Option<(BodyId, Hit)> = None;
        let first = |a: Option<(BodyId, Hit)>, b: Option<(BodyId, Hit)>| match (a, b) {
            (Some(x), Some(y)) if (y.1.t, y.0) < (x.1.t, x.0) => b,
            _ => a.or(b),
        };
        let slabs = TreeRaySlabs::new(ray.origin(), ray.dir());
        self.in_order(
            t_max,
            |bounds| slabs.entry(bounds, t_min),
            |id, body| {
                match body.shape {
                    Shape::Mesh(mesh) => {
                        MeshRaycaster::new(mesh, Some(body.pose)).offer(&mut on_meshes, (id as usize) << 32)
                    }
                    other => {
                        let hit = Target::new(other, Some(body.pose))?.cast_after(ray, t_min, t_max)?;
                        on_others = first(on_others, hit.map(|hit| (id, hit)));
                    }
                }
                Ok(match on_others {
                    Some(_) if is_any_enough => f64::MIN,
                    Some((_, hit)) => min(hit.t, on_meshes.bound()),
                    None => on_meshes.bound(),
                })
            },
        )?;
        let Some(hit) = on_meshes.finish() else { return Ok(on_others) };
        let id = (hit.triangle >> 32) as BodyId;
        let normal = outward(hit.normal, Some(self.posed(id)?.pose));
        Ok(first(on_others, Some((id, Hit { normal, ..hit.into() }))))
    }
}
