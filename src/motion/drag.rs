//! A cast from contact of two shapes of any kind. Each pair of their leaves has a footing of its own, as each body of a
//! world does.

use super::MovingPair;
use super::cast::CastOptions;
use super::footing::{Footing, Sunk};
use super::impact::Impact;
use super::tolerances::least_overlap;
use crate::check;
use crate::math::max;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::shape::{PosedLeaf, PosedShape};

pub struct Drag {
    options: CastOptions,
    /// The overlap that is allowed of leaves that start apart.
    tolerance: f64,
    /// Of the leaves whose boxes start within the margin, sorted by their keys.
    footings: Vec<([u32; 2], Footing)>,
    /// That of the merged meshes, for a compound that starts sunk. One child may then follow another into its hole.
    union: Option<Footing>,
    /// The deepest of any.
    pub sunk: Option<Sunk>,
}

impl Drag {
    pub fn new(pair: MovingPair, options: &CastOptions, context: &Context) -> Result<Self> {
        let mut footings = Vec::new();
        pair.visit_leaves(options.margin, [0.0; 2], &mut |leaves, pair| {
            footings.try_push((leaves.map(PosedLeaf::key), Footing::new(pair, options, context)?)).map(|()| 0.0)
        })?;
        sort::by_key(&mut footings, |entry| entry.0)?;
        let deeper = |old: Sunk, new: Sunk| if new.depth > old.depth { new } else { old };
        let tolerance = max(options.from_contact.unwrap_or(0.0), least_overlap(pair));
        let sunk = footings.iter().filter_map(|entry| entry.1.sunk).reduce(deeper);
        let union =
            (pair.has_compound() && sunk.is_some()).then(|| Footing::new(pair.merged(context)?, options, context));
        Ok(Self { options: *options, tolerance, footings, union: union.transpose()?, sunk })
    }

    /// What B rests on.
    pub fn supports(&self) -> impl Iterator<Item = Footing> {
        self.footings.iter().map(|entry| entry.1).filter(|footing| footing.is_near)
    }

    fn footing(&self, keys: [u32; 2]) -> Option<&Footing> {
        self.footings.binary_search_by_key(&keys, |entry| entry.0).ok().map(|at| &self.footings[at].1)
    }

    /// The impact, if B rests on nothing else.
    pub fn cast(&self, pair: MovingPair, context: &Context) -> Result<Option<Impact>> {
        self.cast_among(pair, &memory::collect(self.supports())?, context)
    }

    /// `supports` are those of B on all shapes.
    pub fn cast_among(&self, pair: MovingPair, supports: &[Footing], context: &Context) -> Result<Option<Impact>> {
        let first =
            pair.first_of_leaves(self.options.margin, [0.0, 1.0], &|keys, pair, _| match self.footing(keys) {
                Some(footing) => footing.drag(pair, supports, context),
                None => Footing::new(pair, &self.options, context)?.drag(pair, supports, context),
            })?;
        let Some((first, union)) = first.zip(self.union.as_ref()) else { return Ok(first) };
        let Some(mut later) = union.drag(pair.merged(context)?, supports, context)? else { return Ok(None) };
        for side in (0..2).filter(|&side| pair.shapes[side].compound().is_some()) {
            later.triangles[side] = pair.shapes[side].host_triangle(later.triangles[side])?.or(first.triangles[side]);
        }
        Ok(Some(if later.time > first.time { later } else { first }))
    }

    /// Whether the same solids, in other poses, are a clash or a deeper one than they were.
    pub fn is_exceeded(&self, shapes: [PosedShape; 2], context: &Context) -> Result<bool> {
        let mut is_exceeded = false;
        PosedShape::visit_leaf_pairs(shapes, 0.0, &mut |leaves| {
            let [a, b] = leaves.map(PosedLeaf::posed);
            is_exceeded = match self.footing(leaves.map(PosedLeaf::key)) {
                Some(footing) => footing.is_exceeded([a, b], context)?,
                None => check::clash([a, b], self.tolerance, context)?.is_some(),
            };
            Ok(if is_exceeded { -1.0 } else { 0.0 })
        })?;
        match self.union.as_ref().filter(|_| is_exceeded) {
            Some(union) => union.is_exceeded([shapes[0].merged(context)?, shapes[1].merged(context)?], context),
            None => Ok(is_exceeded),
        }
    }
}
