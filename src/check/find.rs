//! The first step of the check: where two surfaces are within reach of each other.

use super::depth::{self, DepthQuery};
use super::duplicate::{are_duplicates, could_be_duplicates};
use super::flush::{self, FlushFaces};
use super::tolerances::CheckTolerances;
use crate::convex::{Contact, pair};
use crate::mesh::{self, Separation, TrianglePair};
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::{PosedShape, PosedShapeKind};
use crate::solid::PosedSolidMesh;

/// `closest` is `None` for surfaces that are out of reach. One solid may still be inside the other.
pub enum Regions {
    /// Two convex shapes that a translation within the tolerance separates. No point is deeper than that.
    Shallow { closest: Separation, contact: Contact },
    /// A pair in which a mesh has faces. Its triangles are only a first guess, so there is nothing to keep of them.
    TrueFaces,
    /// Any other pair with a curved shape.
    Curved { closest: Option<Separation> },
    /// Two meshes or polytopes on either side of a plane, but for the tolerance. They are no deeper than the `bound`,
    /// and do not cross.
    Parted { closest: Separation, bound: f64 },
    /// Any other two.
    Faceted { closest: Option<Separation>, intersection: Intersection },
}

/// Where the triangles of two meshes intersect.
pub struct Intersection {
    /// Sorted, and without redundant triangles. `None` if there are too many, as between flush faces of slivers.
    pub pairs: Option<Vec<TrianglePair>>,
    /// Whether the meshes are the same triangles in the same place.
    pub is_duplicate: bool,
}

impl Intersection {
    pub fn new(a: PosedSolidMesh, b: PosedSolidMesh, query: &DepthQuery, context: &Context) -> Result<Self> {
        Self::unless_flush(a, b, flush::find(a, b, query, context)?.as_ref(), query, context)
    }

    fn unless_flush(
        a: PosedSolidMesh,
        b: PosedSolidMesh,
        flush: Option<&FlushFaces>,
        query: &DepthQuery,
        context: &Context,
    ) -> Result<Self> {
        // Surfaces that meet along curves have fewer pairs.
        let most = a.mesh.triangle_count() + b.mesh.triangle_count() + 1024;
        let solids = [a.solid, b.solid];
        let counts = |pair: TrianglePair| !solids[0].is_redundant(pair[0]) && !solids[1].is_redundant(pair[1]);
        let list = || mesh::few_pairs_where(a.surface(), b.surface(), &counts, most, context);
        Ok(Self {
            is_duplicate: are_duplicates(a, b, query.rounding_tolerance, context)?,
            pairs: if flush.is_some() { None } else { list()? },
        })
    }
}

/// `None` if the solids are certainly out of reach.
pub fn regions(
    a: PosedShape,
    b: PosedShape,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Option<Regions>> {
    if a.shape.is_brep() || b.shape.is_brep() {
        return Ok(Some(Regions::TrueFaces));
    }
    let find_closest = || query::cancellable_distance(a, b, tolerances.max_distance, context);
    let mut known = None;
    if let (PosedShapeKind::Convex(convex_a), PosedShapeKind::Convex(convex_b)) = (a.kind(), b.kind()) {
        let Some(closest) = find_closest()? else { return Ok(None) };
        let contact = pair::contact(convex_a, convex_b, None)?;
        let is_shallow = -contact.gap <= tolerances.depth.tolerance;
        if is_shallow && !could_be_duplicates(a, b, tolerances.depth.rounding_tolerance)? {
            return Ok(Some(Regions::Shallow { closest, contact }));
        }
        known = Some(closest);
    }
    if a.shape.is_curved() || b.shape.is_curved() {
        return Ok(Some(Regions::Curved { closest: if known.is_some() { known } else { find_closest()? } }));
    }
    let (a, b) = (a.solid(context)?, b.solid(context)?);
    let flush = flush::find(a, b, &tolerances.depth, context)?;
    let find_closest =
        || match flush.as_ref().map(|flush| flush.contact(a, b, &tolerances.depth, context)).transpose()? {
            Some(Some(contact)) => Ok(Some(contact)),
            _ => mesh::distance(a.surface(), b.surface(), tolerances.max_distance, context),
        };
    let bound = depth::bounds::by_boxes(a, b);
    if bound <= tolerances.depth.tolerance && !are_duplicates(a, b, tolerances.depth.rounding_tolerance, context)? {
        return Ok(find_closest()?.map(|closest| Regions::Parted { closest, bound }));
    }
    let intersection = Intersection::unless_flush(a, b, flush.as_ref(), &tolerances.depth, context)?;
    let closest = match intersection.pairs.as_deref() {
        Some(&[[i, j], ..]) => Some(Separation::of_meeting([i, j], &a.posed_triangle(i), &b.posed_triangle(j))),
        _ => find_closest()?,
    };
    Ok(Some(Regions::Faceted { closest, intersection }))
}
