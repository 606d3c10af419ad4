//! The shortest of many escapes, each improved by projecting onto its contacts: Je, Tang, Lee, Lee and Kim,
//! "PolyDepth" (2012).

use super::sweep::Sweep;
use crate::math::{self, Vec3, norm, pow2};
use crate::primitive::half_spaces::Planes;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::runtime::sort;
use crate::shape::directions;

/// The most normals of triangles that are tried as directions.
const MAX_NORMALS: usize = 12;

/// An escape that is up to so many times the best may become shorter than that. At most so many are improved.
const PROMISING: f64 = 2.0;
const MAX_IMPROVED: usize = 24;

const MAX_ROUNDS: usize = 4;
const MAX_CONTACTS: usize = 8;

/// Along a unit vector, or any. It is zero if the mover is free.
pub fn escape(sweep: &Sweep, direction: Option<Vec3>) -> Result<Vec3> {
    let origin = Vec3::zeros();
    let Some(block) = sweep.block(&origin)? else { return Ok(origin) };
    if let Some(dir) = direction {
        return Ok(sweep.exit(&origin, Some(&block), &dir, f64::INFINITY)?.map_or(origin, |exit| dir * exit.distance));
    }
    let mut axes: Vec<Vec3> = Vec::new();
    let (rotation, normals) = (sweep.pose.rotation(), block.pairs.iter().flatten().filter_map(math::rough_normal));
    for axis in rotation.column_iter().filter_map(|axis| math::unit(&axis.into())).chain(normals) {
        if axes.len() < 3 + MAX_NORMALS && axes.iter().all(|known| known.dot(&axis).abs() < 1.0 - pow2(-6)) {
            axes.try_push(axis)?;
        }
    }
    let (mut exits, mut least) = (Vec::new(), f64::INFINITY);
    let around = directions(4).filter_map(|dir| math::unit(&(rotation * dir)));
    for dir in axes.iter().flat_map(|&axis| [axis, -axis]).chain(around) {
        if let Some(exit) = sweep.exit(&origin, Some(&block), &dir, PROMISING * least)? {
            exits.try_push((dir * exit.distance, exit))?;
            least = least.min(exit.distance);
        }
    }
    sort::by(&mut exits, |a, b| a.1.distance.total_cmp(&b.1.distance))?;
    let (mut best, mut tried) = (exits.first().map_or(origin, |exit| exit.0), Vec::<(Vec3, Vec3)>::new());
    for (shift, exit) in exits.into_iter().filter(|exit| exit.1.distance <= PROMISING * least) {
        let Some(normal) = exit.normal else { continue };
        // Two that end on one plane, and near each other, lead to the same place.
        let is_alike = |(other, its_normal): &(Vec3, Vec3)| {
            its_normal.dot(&normal) > 1.0 - pow2(-10)
                && normal.dot(&(other - shift)).abs() <= pow2(-10) * least
                && norm(&(other - shift)) <= least
        };
        if tried.len() < MAX_IMPROVED && !tried.iter().any(is_alike) {
            tried.try_push((shift, normal))?;
            let improved = improve(sweep, shift, normal)?;
            best = if norm(&improved) < norm(&best) * (1.0 - pow2(-30)) { improved } else { best };
        }
    }
    Ok(best)
}

/// From a free place on a contact, to a nearer one.
fn improve(sweep: &Sweep, mut shift: Vec3, mut normal: Vec3) -> Result<Vec3> {
    for _ in 0..MAX_ROUNDS {
        let (mut planes, before) = (Planes::default(), norm(&shift));
        for _ in 0..MAX_CONTACTS {
            planes.add(normal, normal.dot(&shift));
            let Some(goal) =
                planes.nearest(&Vec3::zeros()).filter(|goal| norm(goal) < norm(&shift) * (1.0 - pow2(-30)))
            else {
                break;
            };
            // The first free place on the way back from there is on another contact.
            let Some(dir) = math::unit(&(shift - goal)) else { break };
            let Some(exit) = sweep.exit(&goal, None, &dir, norm(&(shift - goal)) * (1.0 + pow2(-20)))? else { break };
            shift = goal + dir * exit.distance;
            let Some(next) = exit.normal else { break };
            normal = next;
        }
        // A plane goes on beyond its face, so the way on may be free from here.
        let Some(dir) = math::unit(&shift).filter(|_| norm(&shift) < before * (1.0 - pow2(-10))) else { break };
        let Some(exit) = sweep.exit(&Vec3::zeros(), None, &dir, norm(&shift))? else { break };
        (shift, normal) = (dir * exit.distance, exit.normal.unwrap_or(normal));
    }
    Ok(shift)
}
