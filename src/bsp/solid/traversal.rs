//! Front-to-back traversal by dynamic plane shifting: the triangles that a moving shape may hit, roughly in order.
//!
//! The shape is treated as a point, and each plane as two, shifted by the shape's extent to either side.

use super::{Link, MAX_DEPTH, SolidBsp, WITHIN};
use crate::math::{Aabb, Vec3, max, min};
use crate::runtime::error::Result;
use crate::runtime::simd::each3;
use arrayvec::ArrayVec;

/// A shape that moves from `start` at time 0 to `start + motion` at time 1, in the mesh's frame.
pub struct Path {
    pub start: Vec3,
    pub motion: Vec3,
    /// The shape's box when its origin is at zero, with the slack.
    pub bounds: Aabb,
}

/// The time that a unit of height takes at a speed, which for no speed is huge but finite.
#[inline(always)]
fn inverse_speed(speed: f64) -> f64 {
    (1.0 / max(speed.abs(), f64::MIN_POSITIVE)).copysign(speed)
}

impl SolidBsp {
    /// Passes `visit` each list that the shape may hit. `visit` returns the time beyond which hits no longer matter.
    ///
    /// `heights_along` gives the least and the greatest height of the shape along a unit vector, as `bounds` does for
    /// the axes.
    #[inline(always)]
    pub(super) fn traverse(
        &self,
        Path { start, motion, bounds }: &Path,
        heights_along: impl Fn(&Vec3) -> Result<[f64; 2]>,
        mut visit: impl FnMut(&[u32]) -> Result<f64>,
    ) -> Result<()> {
        let (inverse_speeds, lowest, highest) =
            (each3!(k => inverse_speed(motion[k])), start + bounds.min, start + bounds.max);
        let mut stack = ArrayVec::<(Link, f64, f64), { 2 * MAX_DEPTH + 1 }>::new();
        stack.push((self.root, 0.0, 1.0));
        let mut limit = 1.0;
        'cells: while let Some((mut link, mut enter, mut leave)) = stack.pop() {
            leave = min(leave, limit);
            while enter <= leave {
                let node = match link {
                    Link::Node(number) => &self.nodes[number as usize],
                    Link::Faces(offset) => {
                        let list = &self.lists[offset as usize..];
                        limit = min(limit, visit(&list[1..=list[0] as usize])?);
                        continue 'cells;
                    }
                    // A shape that starts outside hits a triangle before it enters a solid cell.
                    Link::Empty | Link::Solid | Link::Thin => continue 'cells,
                };
                if let Some(cull_box) = node.cull_box {
                    let cull_box = &self.cull_boxes[cull_box as usize];
                    for k in 0..3 {
                        let (a, b) = (
                            (cull_box.min[k] - highest[k]) * inverse_speeds[k],
                            (cull_box.max[k] - lowest[k]) * inverse_speeds[k],
                        );
                        (enter, leave) = (max(enter, min(a, b)), min(leave, max(a, b)));
                    }
                    if enter > leave {
                        continue 'cells;
                    }
                }
                let (height, speed, [low, high]) =
                    (node.height(start), node.normal.dot(motion), heights_along(&node.normal)?);
                let inverse_speed = inverse_speed(speed);
                let (a, b) = ((-high - height) * inverse_speed, (-low - height) * inverse_speed);
                // The shape touches the plane from the first of these times to the last.
                let (first, last, near) = (min(a, b), max(a, b), usize::from(inverse_speed < 0.0));
                if first > leave {
                    link = node.links[near];
                } else if last < enter {
                    link = node.links[1 - near];
                } else {
                    for (link, leave) in [(node.links[1 - near], leave), (node.links[WITHIN], min(leave, last))] {
                        if matches!(link, Link::Node(_) | Link::Faces(_)) {
                            stack.push((link, max(enter, first), leave));
                        }
                    }
                    (link, leave) = (node.links[near], min(leave, last));
                }
            }
        }
        Ok(())
    }
}
