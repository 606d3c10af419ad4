//! The volume that two true solids share: that of their refined triangles, and of the sag above each part of those.

use super::common::Measure;
use super::vicinity::{INNER_SAG, VicinityPair};
use crate::boolean::{Chain, Keep, Part};
use crate::math::{self, Vec3, max, norm, pow2};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::solid::TrueSolid;

/// The share of the volume that is a small enough error, or change in one round.
const ACCURACY: f64 = pow2(-8);

/// A pair with more cells is not refined again.
const MAX_CELLS: usize = 1 << 16;

const MAX_ROUNDS: usize = 24;

/// Over a cell that turns by up to a radian, the quadratic misses less than this share of the sag's volume. The
/// worst is a cell at the apex of a cone, whose sag grows linearly. There it misses a ninth.
const SAG_ERROR: f64 = pow2(-3);

/// `depth` is that of the pair.
pub fn measure(solids: &[TrueSolid; 2], chains: [Chain; 2], depth: f64, context: &Context) -> Result<Measure> {
    let mut pair = VicinityPair::new(solids, chains, 0.0, true, context)?;
    let (mut limit, mut last) = (f64::INFINITY, f64::NAN);
    for _ in 0..MAX_ROUNDS {
        // Coarser triangles may miss the overlap in every round alike.
        if pair.deviation() <= depth / 2.0 {
            let measure = of_cells(&pair, &chains)?;
            let volume = measure.mass.volume();
            if measure.error <= ACCURACY * volume || (volume - last).abs() <= ACCURACY * volume {
                return Ok(measure);
            }
            last = volume;
        }
        let most = |is_near: bool| {
            let cells = pair.sides.iter().flat_map(|side| &side.cells);
            cells.filter(|cell| cell.is_near == is_near).map(|cell| cell.sag()).fold(0.0, max)
        };
        limit = if most(true) > 0.0 { most(true) / 3.0 } else { math::min(limit, most(false) / 16.0) / 3.0 };
        if pair.cell_count() > MAX_CELLS || !pair.refine(&|_| limit)? {
            break;
        }
    }
    of_cells(&pair, &chains)
}

fn of_cells(pair: &VicinityPair, whole: &[Chain; 2]) -> Result<Measure> {
    let mut measure = Measure::new(whole);
    pair.with_cut(0.0, |cut| {
        for (side, (vicinity, chain)) in pair.sides.iter().zip(&cut.chains).enumerate() {
            let rotation = chain.surface.pose.rotation();
            cut.visit(side, Keep::Inside, &mut |part| {
                let (cell, area) = (&vicinity.cells[part.triangle as usize], measure.add(chain, part));
                let doubt = vicinity.solid.faces.doubt(cell.source);
                measure.error += area * (SAG_ERROR * cell.sag() + doubt.tolerance);
                if !vicinity.solid.faces.brep.is_plain() {
                    measure.error += area * doubt.deflection;
                    add_sag(part, cell.sags.map(|sag| rotation * sag), &mut measure);
                }
                Ok(())
            })?;
            // Where the surfaces are near each other, the true faces may be inside where the cells are not.
            for cell in vicinity.cells.iter().filter(|cell| cell.is_near) {
                let [a, b, c] = vicinity.facet(cell).corners;
                measure.error += norm(&(b - a).cross(&(c - a))) / 2.0 * INNER_SAG * cell.sag();
            }
        }
        Ok(())
    })?;
    Ok(measure)
}

/// The sag is the quadratic that is zero at the corners. The middles of a triangle's sides integrate it exactly.
fn add_sag(part: &Part, sags: [Vec3; 3], measure: &mut Measure) {
    let corners = &part.corners;
    let (Some(up), Some(first)) = (math::rough_normal(corners), part.outline.first()) else { return };
    let (heights, apex) = (sags.map(|sag| 4.0 * sag.dot(&up)), first.ends[0]);
    for segment in part.outline {
        let [p, q] = segment.ends;
        let area = up.dot(&(p - apex).cross(&(q - apex))) / 2.0 * f64::from(part.weight * segment.count);
        for point in [(apex + p) / 2.0, (p + q) / 2.0, (q + apex) / 2.0].iter().filter(|_| area != 0.0) {
            let at = math::weights_in(corners, point);
            let height: f64 = (0..3).map(|side| heights[side] * at[side] * at[(side + 1) % 3]).sum();
            measure.mass.add_volume(area / 3.0 * height, point);
        }
    }
}
