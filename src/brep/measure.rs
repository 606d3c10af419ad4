//! How far a face's triangles are from its surface, and their sides from its edges. No mesher is trusted with that.

use super::chart::Chart;
use super::curve::Curve;
use super::edge::{Edge, Side, rounding_slack};
use super::field::{self, WEIGHTS};
use super::piece::{Piece, RESOLVED_STEPS};
use super::surface::{Analytic, SurfaceRef, Uv, direction};
use super::{Brep, TrueFaces};
use crate::math::{self, Vec3, max, min, norm, pow2};
use crate::mesh::Topology;
use crate::runtime::error::{Result, fail};
use crate::runtime::memory::TryPush;

/// The most patches that it may take to see all details of a spline under one triangle.
const MAX_PATCHES: usize = 4096;

/// The most even steps along a side. Its curve is also sampled in every span.
const MAX_SIDE_STEPS: f64 = 64.0;

/// The cosine of the widest angle about a surface's axis or centre between two corners.
const WIDEST: f64 = -0.94;

/// Measures the triangles of the last face. A corner may be `limit` from the surface.
pub fn face(brep: &mut Brep, topology: &Topology, triangles: &[u32], limit: f64) -> Result<()> {
    let mut reference = (0.0, triangles[0]);
    for &triangle in triangles {
        let faces = TrueFaces { brep, topology, deflection: 0.0 };
        let chart = faces.chart(triangle);
        let mut mismatch =
            [0, 1, 2].map(|k| norm(&(chart.point(&WEIGHTS[k]) - chart.corners[k]))).into_iter().fold(0.0, nan_or_max);
        if mismatch.is_nan() || mismatch > limit {
            fail!(Invalid, "a corner of triangle {triangle} is {mismatch:.3e} from the surface");
        }
        if is_too_wide(&chart) {
            fail!(Invalid, "triangle {triangle} reaches nearly half way round the surface, or more");
        }
        let [a, b, c] = chart.corners;
        let area = (b - a).cross(&(c - a)).dot(&chart.normal(&Vec3::repeat(1.0 / 3.0)));
        if area.abs() > f64::abs(reference.0) {
            reference = (area, triangle);
        }
        let mut sides = arrayvec::ArrayVec::<_, 3>::new();
        for (side, at) in faces.sides(triangle).iter().zip(brep.facets[triangle as usize].sides.clone()) {
            let Some(edge) = brep.edges.get(side.edge as usize) else { continue };
            let measured = measure_side(&chart, edge, *side, faces.sides(triangle).len() as f64)?;
            if measured.mismatch.is_nan() || measured.mismatch > limit {
                fail!(Invalid, "the edge at triangle {triangle} is {:.3e} from the surface", measured.mismatch);
            }
            mismatch = max(mismatch, measured.mismatch);
            sides.push((at as usize, measured));
        }

        for (at, measured) in sides {
            brep.sides[at] = measured.side;
        }
        let [deviation, roughness] = deviation(TrueFaces { brep, topology, deflection: 0.0 }, triangle)?;
        let facet = &mut brep.facets[triangle as usize];
        (facet.mismatch, facet.deviation, facet.roughness) = (mismatch, deviation + mismatch, roughness);
    }
    let last = brep.faces.len() - 1;
    brep.faces[last].reference = (reference.1, 1f64.copysign(reference.0));
    Ok(())
}

fn nan_or_max(most: f64, value: f64) -> f64 {
    if value.is_nan() || value > most { value } else { most }
}

/// A chart tears where its triangle passes through an axis or a centre.
fn is_too_wide(chart: &Chart) -> bool {
    let Some(SurfaceRef::Analytic(surface)) = chart.surface else { return false };
    let is_wide = |ways: [Vec3; 3]| {
        // A corner at an apex has no direction.
        let least = pow2(-12) * ways.iter().map(norm).fold(0.0, max);
        let ways = ways.map(|way| if norm(&way) > least { way / norm(&way) } else { Vec3::zeros() });
        let cosines = [0, 1, 2].map(|k| ways[k].dot(&ways[(k + 1) % 3]));
        // With three corners round the axis, no two of them have the third between them.
        let is_around = (0..3).all(|k| cosines[(k + 1) % 3] + cosines[(k + 2) % 3] < 0.0);
        is_around || cosines.iter().any(|&cosine| cosine < WIDEST)
    };
    match surface {
        Analytic::Plane(_) => false,
        Analytic::Sphere { centre, .. } => is_wide(chart.corners.map(|corner| corner - centre)),
        Analytic::Cone { axis, .. } => is_wide(chart.corners.map(|corner| axis.split(&corner).0)),
        Analytic::Torus { axis, .. } => {
            is_wide(chart.corners.map(|corner| axis.split(&corner).0))
                || is_wide([0, 1, 2].map(|k| chart.uv(&WEIGHTS[k]).push(0.0)))
        }
    }
}

/// How far the image of a triangle and its lunes are from it, and from the quartics through their nodes.
fn deviation(faces: TrueFaces, triangle: u32) -> Result<[f64; 2]> {
    let (chart, mut most, mut pending) = (faces.chart(triangle), [0.0; 2], Vec::<Piece>::new());
    // A flat image is as far as its corners are.
    for whole in faces.pieces(triangle).skip(usize::from(chart.is_flat() && !faces.is_bent(triangle))) {
        let (coarse, mut budget) = (faces.nodes(&chart, &whole), 0..2 * MAX_PATCHES);
        pending.try_push(whole)?;
        while let Some(piece) = pending.pop() {
            if budget.next().is_none() {
                fail!(Limit, "triangle {triangle} is too coarse for the knots under it");
            }
            if faces.steps(&chart, &piece) > RESOLVED_STEPS {
                piece
                    .halves(faces.roughest_side(&chart, &piece))
                    .into_iter()
                    .try_for_each(|half| pending.try_push(half))?;
                continue;
            }
            let patch = if piece.is_whole() { &coarse } else { &faces.nodes(&chart, &piece) };
            if !patch.points.iter().all(|point| math::check_point(point).is_ok()) {
                fail!(Invalid, "triangle {triangle} has parameters at which the surface is not defined");
            }
            most[0] = max(most[0], patch.distance_from(&chart.corners));
            for (point, own) in patch.points.iter().zip(&WEIGHTS).filter(|_| !piece.is_whole()) {
                most[1] = max(most[1], norm(&(point - field::interpolated(&coarse.points, &piece.weights(own)))));
            }
        }
    }
    Ok(most)
}

struct MeasuredSide {
    side: Side,
    /// Between the curve and the surface, with any lune that is too thin to tell from that.
    mismatch: f64,
}

/// `crowding` is the number of the triangle's sides that may be bent.
fn measure_side(chart: &Chart, edge: &Edge, mut side: Side, crowding: f64) -> Result<MeasuredSide> {
    let middle = side.weights(0.5);
    let on_side = chart.point(&middle);
    // The way into the triangle's image, from the way along the side and the way to the third corner.
    let toward = |weights: Vec3| chart.point(&(middle + (weights - middle) * pow2(-10))) - on_side;
    let (along, third) = (toward(side.weights(1.0)), toward(WEIGHTS[(side.corner + 2) % 3]));
    let (normal, nearest) = (chart.normal(&middle), edge.nearest(&side, &on_side, 0.5));
    side.up = normal * (normal.cross(&along).dot(&third) * along.dot(&nearest.tangent)).signum();
    if let Curve::Circle { axis, .. } = &edge.curve {
        let inward = side.up.cross(&nearest.tangent);
        side.inward = direction(Uv::new(inward.dot(&axis.radial(&nearest.point)), inward.dot(&axis.dir)));
    }
    let [low, high] = chart.uv_bounds(&[side.weights(0.0), side.weights(1.0), middle]);
    let of_surface =
        if let Some(SurfaceRef::Spline(spline)) = chart.surface { spline.steps(&low, &high).max() } else { 0.0 };
    let of_curve = edge.curve.steps(side.parameters[0], side.parameters[1]);
    let steps = max(of_curve, of_surface).clamp(RESOLVED_STEPS, MAX_SIDE_STEPS).ceil();
    let ([from, to], mut in_spans) = (side.parameters, Vec::new());
    if let (Curve::Spline(spline), true) = (&edge.curve, of_curve > MAX_SIDE_STEPS) {
        in_spans = spline.knots.samples(min(from, to), max(from, to))?;
    }
    let (mut mismatch, mut insets) = (0.0, [0.0; 2]);
    for share in
        (0..=steps as usize).map(|step| step as f64 / steps).chain(in_spans.iter().map(|t| (t - from) / (to - from)))
    {
        let is_end = share == 0.0 || share == 1.0;
        let at = side.weights(share);
        let base = chart.point(&at);
        let on_curve = edge.nearest(&side, &base, share).point;
        let foot = chart.surface.and_then(|surface| surface.foot(&on_curve, &chart.uv(&at)));
        mismatch = nan_or_max(
            mismatch,
            if is_end { norm(&(on_curve - base)) } else { foot.map_or(0.0, |foot| foot.height.abs()) },
        );
        let inset = edge.inset(&side, &base, share).length;
        insets = [min(insets[0], inset), max(insets[1], inset)];
    }
    side.slack = 2.0 * mismatch + rounding_slack(&chart.corners);

    let mut width = |inset: f64| {
        let is_thin = inset <= side.slack;
        mismatch = if is_thin { nan_or_max(mismatch, inset) } else { mismatch };
        if is_thin { 0.0 } else { 1.25 * inset }
    };
    (side.overhang, side.lune) = (width(-insets[0]), width(insets[1]));
    // Bending moves a point by at most four widths times the weights of the side's ends. So it stays between the other
    // two sides if the ends are farther than that from them, with a margin for the others being bent as well.
    let [a, b, c] = chart.corners;
    let longest = [1, 2]
        .map(|step| norm(&(chart.corners[(side.corner + step) % 3] - chart.corners[(side.corner + step + 1) % 3])));
    let least_height = (b - a).cross(&(c - a)).dot(&normal).abs() / max(longest[0], longest[1]);
    side.is_bent = side.lune + side.overhang > 0.0 && 4.0 * (side.lune + side.overhang) * crowding <= least_height;
    Ok(MeasuredSide { side, mismatch })
}
