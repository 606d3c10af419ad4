use super::field::{self, Field, NODES, WEIGHTS};
use super::*;
use crate::math::Triangle;
use crate::runtime::error::ErrorKind;
use crate::testing::breps::{Meshing, Model, Z, holed_plate, revolved, unit_circle};
use crate::testing::{Random, v};
use std::f64::consts::FRAC_PI_2;

fn lattice(cuts: usize) -> impl Iterator<Item = Vec3> {
    (0..=cuts)
        .flat_map(move |i| (0..=cuts - i).map(move |j| v(i as f64, j as f64, (cuts - i - j) as f64) / cuts as f64))
}

#[test]
fn a_bound_is_below_its_field_and_tight_for_a_small_piece() {
    let mut random = Random::new(300);
    for round in 0..3000 {
        // The distance from a line, which has a kink where it is small beside the triangle.
        let size = [0.01, 0.3, 30.0][round % 3];
        let (corners, axis): (Triangle, _) =
            ([(); 3].map(|()| random.in_cube() * size), Axis { origin: random.direction(), dir: random.direction() });
        let sign = [1.0, -1.0][random.below(2)];
        let at = |weights: &Vec3| {
            sign * axis.meridian(&(corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z)).x
        };
        let is_resolved = size < 0.2 * axis.meridian(&Vec3::zeros()).x;
        let (bound, least) = (
            field::least(&WEIGHTS.map(|weights| at(&weights)), is_resolved).0,
            lattice(60).map(|weights| at(&weights)).fold(f64::INFINITY, f64::min),
        );
        assert!(bound <= least + 1e-14, "round {round}: {bound} for {least}");
        assert!(!is_resolved || size > 0.01 || least - bound < 1e-4, "round {round}: {bound} for {least}");
    }
}

#[test]
fn a_constraint_leaves_the_least_value_on_its_side() {
    let mut random = Random::new(301);
    let mut helped = 0;
    for _ in 0..2000 {
        let (slope, tilt, bend) = (random.in_cube(), random.in_cube(), random.between(-0.3, 0.3));
        let constraint = |weights: &Vec3| slope.dot(weights) + 0.1 * weights.x * weights.y;
        let value =
            |weights: &Vec3| constraint(weights) * (1.0 + bend * constraint(weights)) + 0.01 * tilt.dot(weights);
        let Some((bound, _)) =
            field::least_where(&WEIGHTS.map(|at| value(&at)), &WEIGHTS.map(|at| constraint(&at)), f64::INFINITY)
        else {
            continue;
        };
        let least = lattice(80).filter(|at| constraint(at) >= 0.0).map(|at| value(&at)).fold(f64::INFINITY, f64::min);
        assert!(bound <= least + 1e-12, "{bound} for {least}");
        helped += usize::from(bound > least - 0.03);
    }
    assert!(helped > 1000, "{helped}");
}

#[test]
fn the_lebesgue_constant_holds() {
    let of_node = |node: usize, at: &Vec3| {
        field::interpolated(&std::array::from_fn(|other| Vec3::x() * f64::from(other == node)), at).x.abs()
    };
    let most = lattice(96).map(|at| (0..NODES).map(|node| of_node(node, &at)).sum()).fold(0.0, f64::max);
    assert!((3.4..field::LEBESGUE_CONSTANT).contains(&most), "{most}");
    let broken: Field = std::array::from_fn(|node| if node == 5 { f64::NAN } else { 1.0 });
    assert_eq!(field::least(&broken, true).0, f64::NEG_INFINITY);
}

#[test]
fn a_periodic_circle_is_round_and_has_its_derivatives() {
    let (knots, corners, weights) = unit_circle();
    let circle = SplineCurve::new(knots, &corners.map(|corner| corner.push(0.0)), &weights).unwrap();
    for t in (-40..80).map(|step| f64::from(step) * 0.1237 + 0.01) {
        let ([point, first, second], [before, after]) =
            (circle.derivatives(t), [t - 1e-6, t + 1e-6].map(|t| circle.derivatives(t)));
        assert!((point.norm() - 1.0).abs() < 1e-15 && (circle.derivatives(t + 4.0)[0] - point).norm() < 1e-13);
        assert!(
            ((after[0] - before[0]) / 2e-6 - first).norm() < 1e-8
                && ((after[1] - before[1]) / 2e-6 - second).norm() < 1e-7
        );
    }
}

/// A B-spline of any degree gives back a linear function from its values at the means of its knots.
#[test]
fn every_degree_reproduces_a_plane() {
    let mut random = Random::new(302);
    for degree in 1..=25 {
        let count = degree + 1 + random.below(5);
        let flat: Vec<f64> = (0..=count + degree).map(|at| at as f64 + random.between(0.0, 0.9)).collect();
        let mean = |at: usize| flat[at + 1..=at + degree].iter().sum::<f64>() / degree as f64;
        let points: Vec<Vec3> = (0..count * count)
            .map(|at| v(mean(at / count), mean(at % count), mean(at / count) - mean(at % count)))
            .collect();
        let knots = Knots::new(degree, &flat, &[], false, count).unwrap();
        let ([low, high], surface) =
            (knots.domain(), SplineSurface::new([knots.clone(), knots], &points, &[]).unwrap());
        let uv = Uv::new(random.between(low, high), random.between(low, high));
        let (on, normal) = (v(uv.x, uv.y, uv.x - uv.y), v(-1, 1, 1).normalize());
        let foot = surface.foot(&(on + normal * 0.7), &Uv::repeat((low + high) / 2.0)).unwrap();
        assert!(
            (surface.point(&uv) - on).norm() < 1e-12
                && (foot.height - 0.7).abs() < 1e-12
                && (foot.uv - uv).norm() < 1e-9,
            "degree {degree}"
        );
    }
}

#[test]
fn bad_knots_are_refused_with_their_cause() {
    let cause = |degree, values: &[f64], times: &[u32], is_periodic, count| {
        Knots::new(degree, values, times, is_periodic, count).err().map(|error| (error.kind(), error.to_string()))
    };
    for (found, kind, words) in [
        (cause(0, &[0.0, 1.0], &[], false, 1), ErrorKind::Invalid, "degree"),
        (cause(26, &[0.0, 1.0], &[27, 27], false, 27), ErrorKind::Limit, "limit of 25"),
        (cause(1, &[1.0, 0.0], &[2, 2], false, 2), ErrorKind::Invalid, "less than the one before"),
        (cause(1, &[0.0, f64::NAN], &[2, 2], false, 2), ErrorKind::NotFinite, "NaN"),
        (cause(1, &[0.0, 1.0], &[2, 2], false, 3), ErrorKind::Invalid, "need 5"),
        (cause(1, &[0.0, 1.0], &[2, u32::MAX], false, 2), ErrorKind::Invalid, "multiplicity"),
        (cause(1, &[0.0, 1.0, 2.0], &[2, 2, 2], false, 4), ErrorKind::Invalid, "tears"),
        (cause(1, &[1.0; 4], &[], false, 2), ErrorKind::Invalid, "no range"),
        (cause(2, &[0.0, 1.0, 2.0], &[1, 1, 2], true, 2), ErrorKind::Invalid, "period"),
        (cause(2, &[], &[], true, 2), ErrorKind::Invalid, "there are 0"),
    ] {
        assert!(
            found.as_ref().is_some_and(|found| found.0 == kind && found.1.contains(words)),
            "{found:?} lacks {words}"
        );
    }
}

/// A disc, a cone, a cylinder, a fillet, a ring and a dome.
const KNOB: [[f64; 3]; 7] = [
    [0.0, 0.0, 0.0],
    [3.0, 0.0, 0.0],
    [4.0, 2.0, 0.0],
    [4.0, 3.0, 0.0],
    [3.0, 4.0, FRAC_PI_2],
    [2.0, 4.0, 0.0],
    [0.0, 6.0, FRAC_PI_2],
];

#[test]
fn analytic_surfaces_and_circles_are_recognised_in_nurbs() {
    let mesh = revolved(&KNOB, Meshing { steps: 12, is_nurbs: true }).build().unwrap();
    let brep = mesh.brep().unwrap();
    let names = brep.faces.iter().map(|face| match &face.surface {
        Some(Surface::Analytic(surface)) => format!("{surface:?}")[..4].to_string(),
        _ => "none".into(),
    });
    assert_eq!(names.collect::<Vec<_>>(), ["Plan", "Cone", "Cone", "Toru", "Plan", "Sphe"]);
    assert!(brep.edges.iter().all(|edge| matches!(edge.curve, Curve::Circle { .. })));
    assert!(brep.facets.iter().all(|facet| facet.tolerance < 1e-12 && facet.mismatch < 1e-12));
    let almost_round = holed_plate(9.0, [2.0, 2.000_001], 12).build().unwrap();
    assert!(matches!(almost_round.brep().unwrap().faces[2].surface, Some(Surface::Spline(_))));
}

#[test]
fn the_nearest_point_of_a_trimmed_solid_is_that_of_its_profile() {
    let mut random = Random::new(303);
    let arc = |centre: Uv, radius: f64| {
        (0..=2000)
            .map(move |at| centre + nalgebra::Rotation2::new(FRAC_PI_2 * f64::from(at) / 2000.0) * Uv::x() * radius)
    };
    let corners = KNOB.map(|point| Uv::new(point[0], point[1]));
    let fine: Vec<Uv> =
        corners[..3].iter().copied().chain(arc(Uv::new(3.0, 3.0), 1.0)).chain(arc(Uv::new(0.0, 4.0), 2.0)).collect();
    for round in 0..12 {
        let mesh =
            revolved(&KNOB, Meshing { steps: [5, 8, 13, 32][round % 4], is_nurbs: round % 3 == 0 }).build().unwrap();
        let (context, pose) = (Default::default(), crate::math::Pose::IDENTITY);
        let solid = crate::solid::TrueSolid::new(&mesh, &pose, &context).unwrap();
        for _ in 0..400 {
            let (from, angle) =
                ([fine[random.below(fine.len())], corners[random.below(7)]][random.below(2)], random.between(0.0, 7.0));
            let at = from + random.in_cube().xy() * [0.01, 0.2, 2.0][random.below(3)];
            let at = Uv::new(at.x.abs(), at.y);
            let (distance, is_inside) = in_profile(&fine, &at);
            let found = solid.locate(&v(at.x * angle.cos(), at.x * angle.sin(), at.y)).unwrap().unwrap();
            assert!(
                (found.nearest.distance - distance).abs() < 2e-6 && (found.is_inside == is_inside || distance < 2e-6),
                "{found:?} for {distance} at {at:?}"
            );
        }
    }
}

/// The distance from a polyline, and whether a point is between it and the axis.
fn in_profile(profile: &[Uv], at: &Uv) -> (f64, bool) {
    let (mut distance, mut is_inside) = (f64::INFINITY, false);
    for [a, b] in profile.windows(2).map(|pair| [pair[0], pair[1]]) {
        distance =
            distance.min((a + (b - a) * ((at - a).dot(&(b - a)) / (b - a).norm_squared()).clamp(0.0, 1.0) - at).norm());
        is_inside ^= (a.y <= at.y) != (b.y <= at.y) && at.x < a.x + (b.x - a.x) * (at.y - a.y) / (b.y - a.y);
    }
    (distance, is_inside)
}

#[test]
fn faces_that_do_not_fit_their_triangles_are_refused() {
    let cause = |change: &dyn Fn(&mut Model)| {
        let mut model = revolved(&KNOB, Meshing { steps: 12, is_nurbs: false });
        change(&mut model);
        model.build().err().unwrap().to_string()
    };
    let wider = || Some(Analytic::cylinder(Z, 4.1).map(Surface::Analytic));
    assert!(cause(&|model| model.faces[2].surface = wider()).contains("1.000e-1 from the surface"));
    assert!(cause(&|model| model.edges[1].curve = Curve::circle(Z, 4.0)).contains("2.000e0 from the curve"));
    assert!(cause(&|model| model.triangle_faces[7] = 6).contains("triangle_faces[7]: there is no face 6"));
    assert!(cause(&|model| model.faces[1].tolerance = -1.0).contains("faces[1]: tolerance"));
    let across = [v(4, 0, 2), v(-4, 0, 2), v(0, 4, 3)];
    assert!(cause(&|model| model.triangles[40] = across).contains("half way round"));
}
