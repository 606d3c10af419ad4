//! The first free place along a line.
//!
//! Two triangles that meet go on meeting until a separating axis parts them, and a vertex that is inside stays so until
//! its ray leaves. The mover jumps past the latest of those times, and is then tried again.

use super::Obstacles;
use crate::math::{self, Aabb, Pose, Triangle, Vec3, check_point, max, min, pow2};
use crate::mesh;
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result};
use crate::runtime::memory::TryPush;
use crate::shape::PosedShape;
use crate::solid::{PosedSolidMesh, SolidMesh};

/// For each obstacle, the most pairs of triangles that tell how far to jump, and those whose corners do.
const MAX_PAIRS: usize = 48;
const MAX_CORNER_PAIRS: usize = 4;

/// After so many jumps, each is at least a share of the way so far.
const EXACT_JUMPS: usize = 256;

pub struct Sweep<'a> {
    obstacles: &'a dyn Obstacles,
    mover: SolidMesh,
    pub pose: &'a Pose,
    context: &'a Context<'a>,
}

/// Why the mover is not free at some place.
pub struct Block<'a> {
    pose: Pose,
    /// An obstacle's triangle, and one of the mover that it meets.
    pub pairs: Vec<[Triangle; 2]>,
    /// A vertex of the mover with the obstacle that it is in, or a vertex of an obstacle that is in the mover.
    inner_points: Vec<(Vec3, Option<PosedSolidMesh<'a>>)>,
}

/// A free place on a line.
#[derive(Clone, Copy)]
pub struct Exit {
    pub distance: f64,
    /// That of the last contact before it, if there was one.
    pub normal: Option<Vec3>,
}

impl<'a> Sweep<'a> {
    /// The mover's faces are moved inwards by `inset`.
    pub fn new(
        obstacles: &'a dyn Obstacles,
        mover: PosedShape<'a>,
        inset: f64,
        context: &'a Context<'a>,
    ) -> Result<Self> {
        let mesh = mover.true_solid(context)?.solid.shells()?.inset(inset, context)?.into_mesh();
        Ok(Self { obstacles, mover: mesh.into(), pose: mover.pose, context })
    }

    pub fn is_free(&self, shift: &Vec3) -> Result<bool> {
        Ok(self.block(shift)?.is_none())
    }

    pub fn block(&self, shift: &Vec3) -> Result<Option<Block<'a>>> {
        self.context.check_now()?;
        check_point(&(self.pose.translation() + shift)).about("translation")?;
        let pose = self.pose.moved_to(&(self.pose.translation() + shift));
        let (mover, mut block) = (
            PosedSolidMesh::new(&self.mover, &pose, self.context)?,
            Block { pose, pairs: Vec::new(), inner_points: Vec::new() },
        );
        if mover.mesh.bounds().is_empty() {
            return Ok(None);
        }
        for other in self.obstacles.near(&mover.mesh.bounds().posed(&pose))? {
            let other = other.true_solid(self.context)?.solid;
            let pairs = mesh::pairs_where(other.surface(), mover.surface(), &|_| true, self.context)?;
            let some = |most: usize| pairs.iter().step_by(pairs.len().div_ceil(most).max(1));
            some(MAX_PAIRS)
                .try_for_each(|&[i, j]| block.pairs.try_push([other.posed_triangle(i), mover.posed_triangle(j)]))?;
            for (side, (own, around)) in [(other, mover), (mover, other)].into_iter().enumerate() {
                let corners = some(MAX_CORNER_PAIRS).flat_map(|pair| own.posed_triangle(pair[side]));
                let parts =
                    own.solid.components.iter().filter(|_| pairs.is_empty()).map(|&at| own.posed_triangle(at)[0]);
                for point in corners.chain(parts).filter(|point| around.contains(point)).take(3 * MAX_CORNER_PAIRS) {
                    block.inner_points.try_push((point, (side == 1).then_some(other)))?;
                }
            }
        }
        Ok((!block.pairs.is_empty() || !block.inner_points.is_empty()).then_some(block))
    }

    /// From `start` along a unit vector. `first` is the block there, if that is known. `None` beyond `limit`.
    pub fn exit(&self, start: &Vec3, first: Option<&Block>, dir: &Vec3, limit: f64) -> Result<Option<Exit>> {
        let mut exit =
            first.map(|block| self.jump(block, dir)).transpose()?.unwrap_or(Exit { distance: 0.0, normal: None });
        let mut jumps = 0;
        while exit.distance <= limit {
            let Some(block) = self.block(&(start + dir * exit.distance))? else { return Ok(Some(exit)) };
            let Exit { distance, normal } = self.jump(&block, dir)?;
            jumps += 1;
            let least = exit.distance * if jumps > EXACT_JUMPS { pow2(-6) } else { pow2(-48) };
            exit = Exit { distance: exit.distance + max(distance, least), normal };
        }
        Ok(None)
    }

    fn jump(&self, block: &Block, dir: &Vec3) -> Result<Exit> {
        let mover = PosedSolidMesh::new(&self.mover, &block.pose, self.context)?;
        let mut last = Exit { distance: pow2(-50) * mover.mesh.bounds().posed(&block.pose).magnitude(), normal: None };
        for exit in block.pairs.iter().map(|pair| parting(pair, dir)) {
            last = if exit.distance > last.distance { exit } else { last };
        }
        for (point, around) in &block.inner_points {
            let (around, dir) = around.map_or((mover, -dir), |other| (other, *dir));
            let inverse = around.pose.inverse_rotation();
            let distance =
                around.boundary().exit_distance(&(inverse * (point - around.pose.translation())), &(inverse * dir));
            // It stops short, so that triangles tell the normal. A ray may also leave through a hole.
            let distance =
                distance.map_or(pow2(-6) * around.mesh.bounds().longest_side(), |far| far * (1.0 - pow2(-12)));
            last = if distance > last.distance { Exit { distance, normal: None } } else { last };
        }
        Ok(last)
    }
}

/// Where the second of two triangles that meet is clear of the first. Each axis gives an upper bound, whatever its own
/// rounding.
fn parting([a, b]: &[Triangle; 2], dir: &Vec3) -> Exit {
    // A few roundings of a coordinate, by which the next pose may be off.
    let guard = pow2(-50) * Aabb::of_triangle(a).union(&Aabb::of_triangle(b)).magnitude();
    let edges =
        [a, b].map(|corners| [0, 1, 2].map(|k| math::unit(&(corners[(k + 1) % 3] - corners[k])).unwrap_or_default()));
    let normals = edges.map(|edges| edges[0].cross(&edges[1]));
    let across = edges[0].iter().flat_map(|first| edges[1].map(|second| first.cross(&second)));
    let in_planes = (0..2).flat_map(|side| edges[side].map(|edge| edge.cross(&normals[side])));
    let mut best = Exit { distance: f64::INFINITY, normal: None };
    for axis in normals.into_iter().chain(across).chain(in_planes).chain([*dir]).filter_map(|axis| math::unit(&axis)) {
        let (axis, speed) = (axis * 1f64.copysign(axis.dot(dir)), axis.dot(dir).abs());
        let heights = |corners: &Triangle| corners.map(|corner| axis.dot(&(corner - a[0])));
        let overlap = heights(a).into_iter().fold(0.0, max) - heights(b).into_iter().fold(f64::INFINITY, min);
        if max(overlap, 0.0) + guard < best.distance * speed {
            best = Exit { distance: (max(overlap, 0.0) + guard) / speed, normal: Some(axis) };
        }
    }
    best
}
