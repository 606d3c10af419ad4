//! What a finding is: the volume and the body that two solids share, their separate regions, their contact patches,
//! and the way out. `docs/overlaps.md` describes them.

mod common;
pub mod escape;
pub mod manifolds;
mod near_regions;
mod patches;
mod regions;
#[cfg(test)]
mod tests;
mod true_volume;
mod vicinity;

pub use common::{Common, common, common_body};

pub use patches::{ContactPatch, contact_area};
pub use regions::Region;

use crate::check::{self, CheckOptions, ClashKind, Finding};
use crate::math::{Vec3, min, pow2};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::{PosedShape, Shape};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Wanted {
    pub volume: bool,
    pub body: bool,
    pub regions: bool,
    pub patches: bool,
    pub escape: bool,
}

/// What was not wanted, or does not apply to the finding's kind, is empty.
#[derive(Default)]
pub struct Details {
    pub common: Option<Common>,
    pub body: Option<Arc<Shape>>,
    pub escape: Option<Vec3>,
    pub regions: Vec<Region>,
    pub patches: Vec<ContactPatch>,
}

/// `finding` is that of the shapes under `options`.
pub fn describe(
    [a, b]: [PosedShape; 2],
    finding: &Finding,
    options: &CheckOptions,
    wanted: Wanted,
    context: &Context,
) -> Result<Details> {
    let (mut details, is_clash) = (Details::default(), finding.kind == ClashKind::Clash);
    if wanted.volume && is_clash {
        details.common = common::of_overlap(a, b, finding.depth, context)?;
    }
    if wanted.body && is_clash {
        details.body = common_body(a, b, context)?.map(Arc::new);
    }
    if wanted.escape && is_clash {
        details.escape = escape::of_pair(a, b, &Default::default(), context)?;
    }
    if wanted.regions {
        details.regions = regions::regions([a, b], finding, options, context)?;
    }
    if wanted.patches && finding.kind != ClashKind::Clearance {
        details.patches = patches::patches(a, b, options.tolerance, context)?;
    }
    Ok(details)
}

/// The thinnest overlap of true faces that has a volume, and that an escape ends.
fn least_overlap(a: PosedShape, b: PosedShape) -> f64 {
    pow2(-24) * min(a.shape.unposed_bounds().size(), b.shape.unposed_bounds().size())
}

/// The finding of two shapes that overlap by more than a tolerance, to which no deflection is added.
fn overlap(
    a: PosedShape,
    b: PosedShape,
    tolerance: f64,
    kinds_only: bool,
    context: &Context,
) -> Result<Option<Finding>> {
    let found = check::check(a, b, &CheckOptions { tolerance, clearance: 0.0, kinds_only }, context)?;
    Ok(found.filter(|found| found.kind == ClashKind::Clash || found.gap < -tolerance * (1.0 + pow2(-4))))
}

/// About the largest coordinate of two shapes, before or after posing.
fn magnitude(a: PosedShape, b: PosedShape) -> f64 {
    [a, b]
        .iter()
        .map(|posed| posed.shape.unposed_bounds().radius() + posed.pose.translation().amax())
        .fold(0.0, f64::max)
}
