//! The union of posed shapes. Compounds within it are flattened, so its leaves are meshes and convex shapes.
//!
//! A result names a piece where for a mesh it names a triangle. The pieces of a leaf are its triangles and then one for
//! the leaf itself, and those of the children follow each other.

use super::{PosedShape, Shape};
use crate::broad::{DynamicAabbTree, nearness_rank};
use crate::math::{Aabb, Pose, Vec3, check_point, max, max_abs, pow2};
use crate::mesh::Mesh;
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory::{self, TryPush};
use crate::runtime::try_once::TryOnce;
use std::sync::Arc;

const MAX_LEVELS: u32 = 32;
const MAX_LEAVES: usize = 1 << 20;

/// One number is left for "none".
const MAX_PIECES: u64 = u32::MAX as u64 - 1;

pub struct Compound {
    leaves: Vec<Leaf>,
    /// The first piece of each child, and then the number of pieces.
    starts: Vec<u32>,
    /// Whether each child is itself a compound.
    is_nested: Vec<bool>,
    levels: u32,
    tree: DynamicAabbTree,
    /// Around the leaves, and how much farther their boxes in the tree reach.
    pub(super) bounds: Aabb,
    pub(super) padding: f64,
    /// What holds for any leaf.
    pub(super) traits: Traits,
    merged: TryOnce<Box<Merged>>,
}

#[derive(Default)]
pub(super) struct Traits {
    pub is_curved: bool,
    pub is_brep: bool,
    pub has_faces: bool,
    pub calls_host: bool,
    pub deflection: f64,
}

struct Leaf {
    shape: Arc<Shape>,
    pose: Pose,
    first_piece: u32,
}

/// The surfaces of all leaves as the groups of one mesh, whose solid is the union of theirs.
pub struct Merged {
    pub shape: Shape,
    /// By triangle.
    pub pieces: Vec<u32>,
}

impl Shape {
    /// For a compound, its number of pieces.
    pub fn triangle_count(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.triangle_count(),
            Self::Convex(_) => 0,
            Self::Compound(compound) => compound.starts[compound.starts.len() - 1] as usize,
        }
    }
}

impl Compound {
    pub fn check_count(count: usize) -> Result<()> {
        if count > MAX_LEAVES {
            fail!(Limit, "children: they come to {count} shapes, which is more than the limit of {MAX_LEAVES}");
        }
        Ok(())
    }

    pub fn new(children: &[(Arc<Shape>, Pose)]) -> Result<Self> {
        let inner = || children.iter().map(|child| child.0.compound());
        let count = inner().map(|inner| inner.map_or(1, |inner| inner.leaves.len())).sum();
        Self::check_count(count)?;
        let levels = 1 + inner().flatten().map(|inner| inner.levels).max().unwrap_or(0);
        if levels > MAX_LEVELS {
            fail!(Limit, "children: compounds are nested more than the limit of {MAX_LEVELS} levels deep");
        }
        let (mut leaves, mut starts, mut pieces) = (memory::with_capacity(count)?, Vec::new(), 0u64);
        for (at, (shape, pose)) in children.iter().enumerate() {
            let first_piece = pieces as u32;
            starts.try_push(first_piece)?;
            pieces += (shape.triangle_count() + usize::from(shape.compound().is_none())) as u64;
            if pieces > MAX_PIECES {
                fail!(Limit, "children: they have more than the limit of {MAX_PIECES} triangles");
            }
            let Some(inner) = shape.compound() else {
                leaves.push(Leaf { shape: shape.clone(), pose: *pose, first_piece });
                continue;
            };
            for leaf in &inner.leaves {
                let pose = pose.after(&leaf.pose).about("pose").about_item("children", at)?;
                leaves.push(Leaf { shape: leaf.shape.clone(), pose, first_piece: first_piece + leaf.first_piece });
            }
        }
        starts.try_push(pieces as u32)?;
        leaves.retain(|leaf| !leaf.shape.unposed_bounds().is_empty());

        let boxes = memory::collect(leaves.iter().map(|leaf| leaf.posed().tight_bounds()))?;
        let bounds = boxes.iter().fold(Aabb::EMPTY, |all, one| all.union(one));
        if !leaves.is_empty() {
            check_point(&bounds.min).and(check_point(&bounds.max)).about("children")?;
        }
        let mut traits = Traits::default();
        for shape in leaves.iter().map(|leaf| &leaf.shape) {
            traits.is_curved |= shape.is_curved();
            traits.is_brep |= shape.is_brep();
            traits.has_faces |= shape.has_faces();
            traits.calls_host |= shape.calls_host();
            traits.deflection = max(traits.deflection, shape.deflection());
        }
        Ok(Self {
            tree: DynamicAabbTree::build(leaves.len(), |at| boxes[at].grown(leaves[at].padding()))?,
            padding: leaves.iter().map(Leaf::padding).fold(0.0, max),
            is_nested: memory::collect(inner().map(|inner| inner.is_some()))?,
            merged: TryOnce::new(),
            leaves,
            starts,
            levels,
            bounds,
            traits,
        })
    }

    /// The child that has a piece, and its triangle there or, if it is a compound, its piece.
    pub fn locate(&self, piece: u32) -> Result<(usize, Option<u32>)> {
        let child = self.starts.partition_point(|&start| start <= piece) - 1;
        let Some(&end) = self.starts.get(child + 1) else {
            fail!(Index, "triangle: is {piece}, but the compound's numbers end before {}", self.starts[child]);
        };
        Ok((child, (self.is_nested[child] || piece + 1 < end).then(|| piece - self.starts[child])))
    }

    /// It is made when it is first needed. A round leaf is its inscribed polytope there.
    pub fn merged(&self, context: &Context) -> Result<&Merged> {
        let merge = || {
            let (mut triangles, mut pieces, mut starts, mut deflection) = (Vec::new(), Vec::new(), Vec::new(), 0.0);
            for leaf in &self.leaves {
                context.check_now()?;
                let (solid, named) = (leaf.posed().solid(context)?, leaf.at(&Pose::IDENTITY));
                deflection = max(deflection, solid.mesh.deflection);
                for index in (0..solid.mesh.triangle_count() as u32).filter(|&index| solid.counts(index)) {
                    // Open shells have one winding number between them, so all must face outwards.
                    let [a, b, c] = solid.posed_triangle(index);
                    let is_turned = (solid.solid.facing(index) < 0.0) != leaf.pose.is_mirror();
                    triangles.try_push(if is_turned { [a, c, b] } else { [a, b, c] })?;
                    pieces.try_push(named.piece(leaf.shape.mesh().map(|_| index)).unwrap_or_default())?;
                }
                starts.try_push(triangles.len() as u32)?;
            }
            starts.pop();
            let shape = Mesh::of_triangles(&triangles)?.in_groups(starts).with_deflection(deflection).into();
            Ok(Box::new(Merged { shape, pieces }))
        };
        self.merged.get_or_try(merge).map(Box::as_ref)
    }

    /// Visits the leaves by the rank of their boxes in the compound's own frame, as [`DynamicAabbTree::in_order`] does.
    pub fn in_order<'a>(
        &'a self,
        pose: &Pose,
        bound: f64,
        rank: &dyn Fn(&Aabb) -> f64,
        visit: &mut dyn FnMut(&PosedLeaf<'a>) -> Result<f64>,
    ) -> Result<()> {
        self.tree.in_order(bound, rank, |at| visit(&self.leaves[at as usize].at(pose)))
    }
}

impl Leaf {
    fn posed(&self) -> PosedShape<'_> {
        PosedShape { shape: &self.shape, pose: &self.pose }
    }

    fn at(&self, outer: &Pose) -> PosedLeaf<'_> {
        let pose = outer.carrying(&self.pose);
        PosedLeaf { shape: &self.shape, pose, offset: &self.pose, first_piece: Some(self.first_piece) }
    }

    /// What a posed box needs to hold all that counts as touching the leaf. A pose that is not quite rigid shrinks the
    /// box but not a sphere's radius, a distance errs by 2^-28 of the size, and a product of poses has five roundings.
    fn padding(&self) -> f64 {
        let (own, radius) = (self.shape.unposed_bounds(), self.shape.convex().map_or(0.0, |convex| convex.radius));
        4.0 * Pose::MAX_ORTHONORMALITY_ERROR * radius
            + pow2(-26) * own.size()
            + pow2(-44) * (own.radius() + max_abs(&self.pose.translation()))
            + f64::MIN_POSITIVE
    }
}

/// A leaf in the world. A shape that is no compound is its own only leaf.
#[derive(Clone, Copy)]
pub struct PosedLeaf<'a> {
    pub shape: &'a Shape,
    pub pose: Pose,
    /// Its pose in the compound.
    pub offset: &'a Pose,
    first_piece: Option<u32>,
}

impl<'a> PosedLeaf<'a> {
    pub fn whole(PosedShape { shape, pose }: PosedShape<'a>) -> Self {
        Self { shape, pose: *pose, offset: &Pose::IDENTITY, first_piece: None }
    }

    pub fn posed(&self) -> PosedShape<'_> {
        PosedShape { shape: self.shape, pose: &self.pose }
    }

    /// Its box in the compound's frame.
    pub fn own_bounds(&self) -> Aabb {
        self.shape.loose_bounds(self.offset)
    }

    /// Tells the leaves of one shape apart, and orders them as its children are.
    pub fn key(&self) -> u32 {
        self.first_piece.unwrap_or(0)
    }

    /// What the whole shape calls a triangle of the leaf, or the leaf itself.
    pub fn piece(&self, triangle: Option<u32>) -> Option<u32> {
        let within = triangle.unwrap_or(self.shape.triangle_count() as u32);
        self.first_piece.map_or(triangle, |first| Some(first + within))
    }

    pub fn pieces(leaves: [&Self; 2], triangles: [Option<u32>; 2]) -> [Option<u32>; 2] {
        [0, 1].map(|side| leaves[side].piece(triangles[side]))
    }
}

impl<'a> PosedShape<'a> {
    /// Visits the leaves by the rank of their boxes in the world, as [`DynamicAabbTree::in_order`] does.
    pub fn visit_leaves(
        self,
        bound: f64,
        rank: &dyn Fn(&Aabb) -> f64,
        visit: &mut dyn FnMut(&PosedLeaf<'a>) -> Result<f64>,
    ) -> Result<()> {
        let Some(compound) = self.shape.compound() else { return visit(&PosedLeaf::whole(self)).map(drop) };
        let in_world = |own: &Aabb| {
            let posed = own.posed(self.pose);
            rank(&posed.grown(pow2(-44) * posed.magnitude()))
        };
        compound.in_order(self.pose, bound, &in_world, visit)
    }

    /// Ties go to the first child.
    pub(super) fn support_of_leaves(self, dir: &Vec3) -> Result<Option<Vec3>> {
        let mut best: Option<((f64, u32), Vec3)> = None;
        let rank =
            |bounds: &Aabb| -dir.dot(&Vec3::from_fn(|k, _| if dir[k] < 0.0 { bounds.min[k] } else { bounds.max[k] }));
        self.visit_leaves(f64::INFINITY, &rank, &mut |leaf| {
            let found = leaf.posed().support(dir)?.map(|point| ((-dir.dot(&point), leaf.key()), point));
            best = found.filter(|found| best.is_none_or(|best| found.0 < best.0)).or(best);
            Ok(best.map_or(f64::INFINITY, |best| best.0.0))
        })?;
        Ok(best.map(|best| best.1))
    }

    /// Passes `visit` the pairs of leaves that may be within `reach`, roughly nearest first. It returns the reach from
    /// then on, and a negative one stops.
    pub fn visit_leaf_pairs(
        [a, b]: [Self; 2],
        mut reach: f64,
        visit: &mut dyn FnMut([&PosedLeaf<'a>; 2]) -> Result<f64>,
    ) -> Result<()> {
        let padded = |posed: PosedShape| {
            let bounds = posed.shape.loose_bounds(posed.pose);
            bounds.grown(pow2(-26) * bounds.longest_side() + pow2(-44) * bounds.magnitude())
        };
        if a.shape.unposed_bounds().is_empty() || b.shape.unposed_bounds().is_empty() {
            return Ok(());
        }
        a.visit_leaves(reach, &nearness_rank(&padded(b)), &mut |first| {
            b.visit_leaves(reach, &nearness_rank(&padded(first.posed())), &mut |second| {
                reach = visit([first, second])?;
                Ok(reach)
            })?;
            Ok(reach)
        })
    }
}
