//! How far two triangles that meet must move to come apart. This catches sheets and foils, which have no inside.

use super::{DepthQuery, PosedSolidMesh, Witness};
use crate::check::accuracy::SUFFICIENT_DEPTH;
use crate::convex::{Contact, Convex, PosedConvex, pair};
use crate::math::{self, Pose, Triangle, Vec3, max, min};
use crate::mesh::TrianglePair;
use crate::runtime::context::Context;
use crate::runtime::error::Result;

pub fn contact(a: &Triangle, b: &Triangle) -> Result<Contact> {
    let body = |shape| PosedConvex { shape, pose: &Pose::IDENTITY };
    pair::contact(body(&Convex::triangle(a)), body(&Convex::triangle(b)), None)
}

/// The pair that needs the longest translation, if that is above the tolerance.
pub(super) fn deepest(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    touching: &[TrianglePair],
    query: DepthQuery,
    context: &Context,
) -> Result<Option<Witness>> {
    let measure = |[i, j]: TrianglePair| contact(&a.posed_triangle(i), &b.posed_triangle(j));
    let Some((bound, mut pair)) = highest(a, b, touching, query, context, |_, bound| Ok(bound))? else {
        return Ok(None);
    };
    let mut found = measure(pair)?;
    // The axes of a sliver are mostly rounding, so its bound may be far too high, and hide the others.
    if -found.gap < bound - query.rounding_tolerance || -found.gap <= query.tolerance {
        let Some(best) = highest(a, b, touching, query, context, |pair, _| Ok(-measure(pair)?.gap))? else {
            return Ok(None);
        };
        (pair, found) = (best.1, measure(best.1)?);
    }
    let points = [found.point_a, found.point_b()];
    Ok(Some(Witness { depth: -found.gap, points, triangles: pair.map(Some), is_crossing: true }))
}

/// The greatest `depth` above the tolerance. That is given a pair with an upper bound on its depth.
fn highest(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    touching: &[TrianglePair],
    query: DepthQuery,
    context: &Context,
    depth: impl Fn(TrianglePair, f64) -> Result<f64>,
) -> Result<Option<(f64, TrianglePair)>> {
    let mut best = (query.tolerance, None);
    'search: for pairs in touching.chunk_by(|x, y| x[0] == y[0]) {
        let own = a.posed_triangle(pairs[0][0]);
        let slab = NormalSlab::new(&own, b.pose);
        for &[i, j] in pairs {
            context.check()?;
            // The rounding of the overlap is far below the noise.
            if slab
                .as_ref()
                .is_some_and(|slab| slab.overlap(&b.topology.triangle(j)) <= best.0 - 0.5 * query.rounding_tolerance)
            {
                continue;
            }
            let Some(bound) = depth_above(&own, &b.posed_triangle(j), best.0) else { continue };
            let depth = depth([i, j], bound)?;
            if depth > best.0 {
                best = (depth, Some([i, j]));
                if query.is_first_enough && depth > SUFFICIENT_DEPTH * query.tolerance {
                    break 'search;
                }
            }
        }
    }
    Ok(best.1.map(|pair| (best.0, pair)))
}

/// A posed triangle's extent along its normal, as the unposed triangles of another mesh see it.
struct NormalSlab {
    axis: Vec3,
    low: f64,
    high: f64,
}

impl NormalSlab {
    fn new(triangle: &Triangle, other: &Pose) -> Option<Self> {
        let normal = math::rough_normal(triangle)?;
        let [p, q, r] = triangle.map(|corner| normal.dot(&(corner - other.translation())));
        Some(Self { axis: other.rotation().tr_mul(&normal), low: min(min(p, q), r), high: max(max(p, q), r) })
    }

    /// How far the triangles have to move along the normal to come apart.
    #[inline(always)]
    fn overlap(&self, [a, b, c]: &Triangle) -> f64 {
        let (p, q, r) = (self.axis.dot(a), self.axis.dot(b), self.axis.dot(c));
        min(self.high - min(min(p, q), r), max(max(p, q), r) - self.low)
    }
}

/// The least overlap along the two normals and the nine products of edges, if it is above `floor`.
fn depth_above(a: &Triangle, b: &Triangle, floor: f64) -> Option<f64> {
    let (a, b) = (a.map(|corner| corner - a[0]), b.map(|corner| corner - a[0]));
    let scale = math::unit_scale(a.iter().chain(&b).map(math::max_abs).fold(0.0, max));
    let edge = |triangle: &Triangle, i: usize| (triangle[(i + 1) % 3] - triangle[i]) * scale;
    let normals = [&a, &b].into_iter().map(|triangle| edge(triangle, 0).cross(&edge(triangle, 1)));
    let overlap = |axis: Vec3| {
        let [[p, q, r], [s, t, u]] = [&a, &b].map(|triangle| triangle.map(|corner| axis.dot(&corner)));
        min(max(max(p, q), r) - min(min(s, t), u), max(max(s, t), u) - min(min(p, q), r))
    };
    let axes = normals.chain((0..9).map(|n| edge(&a, n / 3).cross(&edge(&b, n % 3))));
    let mut overlaps = axes.filter_map(|axis| math::unit(&axis)).map(overlap);
    overlaps
        .try_fold(f64::INFINITY, |least, overlap| (overlap > floor).then(|| min(least, overlap)))
        .filter(|least| least.is_finite())
}
