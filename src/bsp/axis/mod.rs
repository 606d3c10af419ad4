//! The axis-aligned BSP of a triangle soup, also called a k-d tree.
//!
//! The tree only culls. The triangles that a ray may hit go to the same exact test as the BVH's, whose answer does not
//! depend on their order or on duplicates, so the two trees agree in every bit.

mod build;

use super::common::{self, Local};
use crate::math::{Aabb, Pose, Ray, Triangle, max, max_abs, min, outward, pow2, unit_scale};
use crate::mesh::Mesh;
use crate::primitive::TriangleHit;
use crate::primitive::ray_triangle::ClosestHitCollector;
use crate::query::raycast::Hit;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::simd::*;
use arrayvec::ArrayVec;

/// No path from the root is longer, which bounds the recursion of a build and the stack of a ray.
const MAX_DEPTH: usize = 64;

/// A node. Every point of a triangle is in the closed cell of some leaf that lists the triangle.
#[derive(Clone, Copy)]
enum AxisNode {
    /// The lower side is the next node, and the upper side is `skip` nodes on.
    Split {
        axis: u8,
        skip: u32,
        at: f64,
    },
    Leaf {
        count: u32,
        start: usize,
    },
}

/// A k-d tree with its own copy of the triangles. It is immutable, so any number of threads may query it.
pub struct AxisBsp {
    bounds: Aabb,
    nodes: Vec<AxisNode>,
    /// The leaves' lists, end to end.
    members: Vec<u32>,
    triangles: Vec<Triangle>,
}

impl AxisBsp {
    pub fn new(mesh: &Mesh) -> Result<Self> {
        let (bounds, triangles) = (*mesh.bounds(), memory::collect(mesh.triangles_in_order()?)?);
        let build::Subtree { nodes, members } = build::build(&triangles, &bounds)?;
        Ok(Self { bounds, nodes, members, triangles })
    }

    /// The tree with a pose. `None` is the identity.
    #[inline(always)]
    pub fn posed<'a>(&'a self, pose: Option<&'a Pose>) -> PosedAxisBsp<'a> {
        PosedAxisBsp { tree: self, local: Local::new(pose, self.bounds.magnitude()) }
    }

    #[cfg(test)]
    pub fn member_count(&self) -> usize {
        self.members.len()
    }
}

/// A posed tree, ready for any number of rays.
pub struct PosedAxisBsp<'a> {
    tree: &'a AxisBsp,
    local: Local<'a>,
}

impl PosedAxisBsp<'_> {
    /// The nearest hit with `0 < t <= t_max`, as [`Target::cast`](crate::query::raycast::Target::cast) gives it.
    #[inline]
    pub fn cast(&self, ray: &Ray, t_max: f64) -> Option<Hit> {
        if self.tree.triangles.is_empty() {
            return None;
        }
        let hit = Hit::from(dispatch!(simd => self.kernel(simd, ray, t_max))?);
        Some(Hit { normal: outward(hit.normal, self.local.pose()), ..hit })
    }

    #[inline(always)]
    fn kernel<S: Simd>(&self, simd: S, ray: &Ray, t_max: f64) -> Option<TriangleHit> {
        let Self { tree, local } = self;
        // The traversal has a parameter of its own, `t / stretch`, for a direction of about unit length.
        let stretch = unit_scale(max_abs(ray.dir()));
        let (origin, dir) = (local.point(ray.origin()), local.vector(&(ray.dir() * stretch)));
        // Raising the direction's components to at least 2^-60 adds next to nothing to its error.
        let thickness = 2.0 * local.slack(max_abs(ray.origin()));
        let slope = each3!(k => (1.0 / max(dir[k].abs(), pow2(-60))).copysign(dir[k]));
        let blur = each3!(k => thickness * slope[k].abs());
        let time_at = |k: usize, at: f64| (at - origin[k]) * slope[k];

        let (mut enter, mut leave) = (0.0, t_max / stretch);
        for k in 0..3 {
            let (low, high) = (time_at(k, tree.bounds.min[k]), time_at(k, tree.bounds.max[k]));
            (enter, leave) = (max(enter, min(low, high) - blur[k]), min(leave, max(low, high) + blur[k]));
        }
        if enter > leave {
            return None;
        }

        let (mut nearest, mut number) = (ClosestHitCollector::new(ray, t_max), 0);
        let mut stack = ArrayVec::<(usize, f64, f64), MAX_DEPTH>::new();
        loop {
            match tree.nodes[number] {
                AxisNode::Split { axis, skip, at } => {
                    let k = usize::from(axis).min(2);
                    let sides = (number + 1, number + skip as usize);
                    let (near, far) = std::hint::select_unpredictable(slope[k] > 0.0, sides, (sides.1, sides.0));
                    let (first, last) = (time_at(k, at) - blur[k], time_at(k, at) + blur[k]);
                    if first > leave {
                        number = near;
                    } else if last < enter {
                        number = far;
                    } else {
                        stack.push((far, max(enter, first), leave));
                        (number, leave) = (near, min(leave, last));
                    }
                }
                AxisNode::Leaf { count, start } => {
                    let members = &tree.members[start..start + count as usize];
                    common::offer(simd, &mut nearest, (&tree.triangles, members), local.pose(), &mut |_, _| {});
                    // Cells overlap by the thickness, so one that is not reached does not rule out those below it.
                    (number, enter, leave) = loop {
                        match stack.pop() {
                            Some(cell) if cell.1 * stretch <= nearest.bound() => break cell,
                            Some(_) => {}
                            None => return nearest.finish(),
                        }
                    };
                }
            }
        }
    }
}
