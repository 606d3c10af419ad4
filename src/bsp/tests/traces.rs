//! Tests of segment and shape traces.

use super::*;
use crate::bsp::BspImpact;
use crate::convex::{Convex, Custom, PosedConvex};
use crate::math::{Motion, Pose, Ray, max_abs, unit};
use crate::motion::{self, Moving, MovingPair};
use crate::primitive;
use crate::query;
use crate::runtime::error::Result;
use crate::shape::PosedShape;
use crate::testing::rational::{self, q};
use crate::testing::shapes::{self, Spec};
use crate::testing::{moved, pose, posed};

/// The time, point, normal and triangle of a hit after the start.
fn on_surface(impact: Option<BspImpact>) -> (f64, Vec3, Vec3, u32) {
    let Some(BspImpact::Surface { t, point, normal, triangle }) = impact else { panic!("{impact:?}") };
    (t, point, normal, triangle)
}

/// Whether a point is on a triangle or in the closed shells, by a ray through the BVH.
fn is_blocked(PosedShape { shape, pose }: PosedShape, point: &Vec3) -> bool {
    let mesh = shape.surface().unwrap();
    mesh.solid(&Default::default()).unwrap().is_in_closed_shells(mesh, Some(pose), point).unwrap_or(true)
}

#[test]
fn a_segment_stops_at_its_first_point_in_the_solid() {
    let (mut random, mut hits) = (Random::new(1), 0);
    for round in 0..90 {
        let (plain, distort) = (closed_mesh(&mut random, round), distortion(&mut random));
        let triangles = mapped(&plain, &distort);
        let (shape, tree) = solid_of(&triangles);
        let pose = (random.below(3) == 0).then(|| random.pose(bounds_of(&triangles).magnitude()));
        let (solid, pose) = (tree.posed(pose.as_ref()), pose.unwrap_or(Pose::IDENTITY));
        let triangles = posed(&pose, &triangles);
        for _ in 0..100 {
            let [start, end] = [(); 2].map(|()| pose.apply(&hard_point(&mut random, &plain, &distort)));
            let motion = end - start;
            let Ok(ray) = Ray::new(start, motion) else { continue };
            let impact = solid.trace_segment(&start, &motion).unwrap();
            if is_blocked(PosedShape { shape: &shape, pose: &pose }, &start) {
                assert_eq!(impact, Some(BspImpact::AtStart));
                continue;
            }
            if rational::arrow(&start, &end) == rational::point(&motion) {
                let meets = triangles.iter().any(|triangle| primitive::tri_tri(triangle, &[start, end, end]));
                // Edge-on, it may also hit what it falls short of by the rounding of `t`.
                assert!(
                    if meets { impact.is_some() } else { impact.is_none() || on_surface(impact).0 > 1.0 - 4e-15 },
                    "round {round}: {ray:?}"
                );
            }
            let first = primitive::ray_triangles(&ray, &triangles);
            let first = first.map(|hit| rational::ray_triangle(&ray, &triangles[hit.triangle]).unwrap()[0].clone());
            let first = first.filter(|t| *t <= q(1.0));
            if first.is_none() && impact.is_none() {
                continue;
            }
            let (t, _, normal, index) = on_surface(impact);
            assert!(first.is_none_or(|first| q(t) <= first), "round {round}: {ray:?}");
            assert!(normal.dot(&motion) <= 1e-9 * max_abs(&motion));
            match rational::ray_triangle(&ray, &triangles[index as usize]) {
                Some([exact, ..]) => assert!(q(t + 1e-300) >= exact * q(1.0 - 4e-15)),
                None => {
                    let near = q(1e-14 * (max_abs(&start) + max_abs(&motion)));
                    let squared = rational::squared_distance(&triangles[index as usize], &[start + motion * t; 3]);
                    assert!(squared <= &near * &near);
                }
            }
            hits += 1;
        }
    }
    assert!(hits > 1500, "{hits}");
}

#[test]
fn a_segment_may_be_shorter_than_any_ray() {
    let (_, tree) = solid_of(&crate::testing::meshes::cuboid(v(0, -1, -1), v(1, 1, 1), 1));
    for step in [1e-271, 1e-300, f64::from_bits(4)] {
        let trace = |gap: f64| tree.posed(None).trace_segment(&v(-gap * step, 0.1, 0.2), &v(2.0 * step, 0, 0)).unwrap();
        let (t, _, normal, _) = on_surface(trace(1.0));
        assert!((0.5 - 1e-14..=0.5).contains(&t) && normal == -Vec3::x() && trace(3.0).is_none(), "{t} for {step:e}");
    }
}

/// The volume that a rotated shape sweeps as it translates from the origin.
struct Swept(Convex, Pose, Vec3);

impl Custom for Swept {
    fn support(&self, dir: &Vec3) -> Result<Vec3> {
        let Self(shape, pose, motion) = self;
        Ok(PosedConvex { shape, pose }.support(&unit(dir).unwrap())? + motion * f64::from(dir.dot(motion) > 0.0))
    }
}

#[test]
fn a_shape_is_never_late_and_stops_within_the_stated_gap() {
    let (mut random, mut counts) = (Random::new(2), [0; 3]);
    for round in 0..90 {
        let (plain, rotation) = (closed_mesh(&mut random, round), random.rotation());
        let (unit, away) =
            [(1.0, 0.0), (1.0, 0.0), (1e-6, 0.0), (1e-40, 0.0), (1e20, 0.0), (25.4, 1e6)][random.below(6)];
        let is_aligned = random.0.bool();
        let distort = |p: Vec3| ((if is_aligned { p } else { rotation * p }) * unit).add_scalar(away);
        let (mesh, tree) = solid_of(&mapped(&plain, distort));
        let mesh_pose = if is_aligned { Pose::IDENTITY } else { random.pose(unit) };
        let (solid, mesh) = (tree.posed(Some(&mesh_pose)), PosedShape { shape: &mesh, pose: &mesh_pose });
        for kind in 0..48 {
            let spec =
                Spec::random(&mut random, kind % shapes::KINDS).scaled(unit * [1e-3, 0.25, 0.25, 1.0][random.below(4)]);
            let start = mesh_pose.apply(&distort(random.on_lattice(8) * 0.5));
            let motion = mesh_pose.apply(&hard_point(&mut random, &plain, distort)) - start;
            let turn = if is_aligned { Pose::IDENTITY } else { random.pose(0.0) }.rotation();
            let (convex, at) = (spec.convex(), |t: f64| pose(turn, start + motion * t));
            let gap_of = |shape: Convex, pose: &Pose| {
                query::distance(mesh, PosedShape { shape: &shape.into(), pose }, f64::INFINITY)
                    .unwrap()
                    .unwrap()
                    .distance
            };
            let swept = |t: f64| {
                let swept = Swept(spec.convex(), pose(turn, Vec3::zeros()), motion * t);
                let bounds = Convex::bounds_of(&swept).unwrap();
                Convex::custom(Box::new(swept), bounds)
            };
            let is_free_until =
                |t: f64| !query::intersect(mesh, PosedShape { shape: &swept(t).into(), pose: &moved(start) }).unwrap();
            let rounding = 1e-8 * 6.0 * unit + 1e-11 * max_abs(&start);
            let allowed = 1e-6 * convex.size() + rounding;
            let is_inside = is_blocked(mesh, &spec.tip(&at(0.0), &Vec3::x()));
            let impact = solid.trace(PosedConvex { shape: &convex, pose: &at(0.0) }, &motion).unwrap();
            let case = format!("round {round}: {spec:?} from {start:?} by {motion:?}: {impact:?}");
            let motions = [Motion::resting(&mesh_pose), Motion::sliding(&at(0.0), &(start + motion))];
            let moving = [
                Moving { shape: mesh.shape, motion: &motions[0] },
                Moving { shape: &spec.shape(), motion: &motions[1] },
            ];
            match (
                impact,
                MovingPair::with(moving, |pair| motion::cast(pair, &Default::default(), 1.0, &Default::default()))
                    .unwrap()
                    .impact,
            ) {
                // The cast itself stops short by its gap, which for a point is more than a trace leaves.
                (Some(BspImpact::Surface { t, .. }), Some(cast)) => {
                    assert!((t - cast.time) * cast.normal.dot(&motion).abs() <= 2.0 * cast.gap(), "{case}: {cast:?}")
                }
                // A cast may also stop for what it passes within its own gap tolerance.
                (None, Some(cast)) => assert!(cast.gap() > 0.0, "{case}: {cast:?}"),
                _ => {}
            }
            match impact {
                None => {
                    // The test on a callback leans to a hit, and some motions end within 1e-12 of a face.
                    assert!(!is_inside && is_free_until(1.0 - 1e-9), "{case}");
                    counts[0] += 1;
                }
                Some(BspImpact::AtStart) => {
                    assert!(is_inside || gap_of(spec.convex(), &at(0.0)) <= allowed, "{case}");
                    counts[1] += 1;
                }
                Some(BspImpact::Surface { t, point, normal, .. }) => {
                    assert!(!is_inside && is_free_until(t), "{case}");
                    assert!(gap_of(swept(1.0), &moved(start)) <= 1e-9 * convex.size() + rounding, "{case}");
                    let left = gap_of(spec.convex(), &at(t));
                    assert!(left > 0.0 && left <= allowed, "{case}: {left:e} of {allowed:e}");
                    assert!(gap_of(Convex::POINT, &moved(point)) <= allowed, "{case}");
                    assert!(
                        (spec.tip(&at(t), &-normal) - point).dot(&normal).abs() <= allowed + 1e-5 * convex.size(),
                        "{case}"
                    );
                    assert!(normal.dot(&motion) < 0.0, "{case}");
                    assert_ne!(
                        solid.trace(PosedConvex { shape: &convex, pose: &at(t) }, &normal).unwrap(),
                        Some(BspImpact::AtStart),
                        "{case}"
                    );
                    counts[2] += 1;
                }
            }
        }
    }
    assert!(counts[0] > 1000 && counts[1] > 100 && counts[2] > 1500, "{counts:?}");
}

#[test]
fn a_sharp_spike_does_not_block_from_afar() {
    // With its faces shifted and no bevels, the spike would extend a thousand radii further.
    let (_, tree) = solid_of(&tetrahedron([v(-1, -1, -1000), v(1, -1, -1000), v(0, 1, -1000), v(0, 0, 0)]));
    let solid = tree.posed(None);
    for radius in [0.01, 1.0, 50.0] {
        let pass = |height: f64| solid.trace_sphere(&v(-100, 0, height), radius, &v(200, 0, 0)).unwrap();
        assert_eq!(pass(radius * (1.0 + 1e-6)), None);
        assert!(pass(radius).is_some());
        assert!(solid.trace_sphere(&v(0, 0, 2.0 * radius), radius, &v(0, 0, -radius)).unwrap().is_some());
        let (t, point, normal, _) = on_surface(pass(0.6 * radius));
        let early = (100.0 - 0.8 * radius) - 200.0 * t;
        assert!(early > 0.0 && early < 2e-6 * radius + 1e-8, "{early}");
        assert!(point.norm() < 1e-9 && (normal - v(-0.8, 0, 0.6)).norm() < 1e-5);
    }
}

#[test]
fn a_cylinder_stands_along_any_axis() {
    let (_, tree) = solid_of(&cuboid(v(-9, -9, -1), v(9, 9, 0), 3));
    for up in [Vec3::x(), -Vec3::y(), Vec3::z(), v(0.6, 0, 0.8), v(1, 2, -2) / 3.0] {
        let impact = tree.posed(None).trace_cylinder((&v(0, 0, 10), &up), 0.5, 2.0, &v(1, 0, -10)).unwrap();
        let (t, _, normal, _) = on_surface(impact);
        let gap = 10.0 - 10.0 * t - (2.0 * up.z.abs() + 0.5 * up.xy().norm());
        assert!(gap > 0.0 && gap < 2e-6 && normal == Vec3::z(), "{gap} {normal:?}");
    }
}

#[test]
fn a_shape_slides_on_from_a_hit_over_seams() {
    let mut random = Random::new(3);
    let tiles = (0..36).flat_map(|n| cuboid(v(n / 6 - 3, n % 6 - 3, -1), v(n / 6 - 2, n % 6 - 2, 0), 2));
    let (_, tree) = solid_of(&tiles.collect::<Vec<_>>());
    for kind in 0..400 {
        let mesh_pose = pose(random.rotation(), random.in_cube() * 100.0);
        let (solid, turn) = (tree.posed(Some(&mesh_pose)), mesh_pose.rotation());
        let spec = Spec::random(&mut random, kind % shapes::KINDS).scaled(0.3);
        let shape = spec.convex();
        let trace = |at: Vec3, motion: Vec3| {
            solid.trace(PosedConvex { shape: &shape, pose: &pose(turn, at) }, &motion).unwrap()
        };
        let (start, fall) = (mesh_pose.apply(&(random.on_lattice(1) + v(0, 0, 5))), turn * v(0, 0, -9));
        let (t, _, normal, _) = on_surface(trace(start, fall));
        assert!((normal - turn * Vec3::z()).norm() < 1e-9, "{spec:?}: {:?}", turn.tr_mul(&normal));
        let (rest, wish) = (start + fall * t, random.in_cube() * 3.0);
        assert_eq!(trace(rest, wish - normal * normal.dot(&wish)), None, "{spec:?}");
        assert_eq!(trace(rest, -fall), None);
        assert!(on_surface(trace(rest, fall)).0 < 1e-6);
    }
}

#[test]
fn touching_or_inside_at_the_start_is_a_hit_whatever_the_motion() {
    let (_, tree) = solid_of(&cuboid(v(-1, -1, -1), v(1, 1, 1), 1));
    let solid = tree.posed(None);
    for motion in [v(0, 0, 5), v(5, 0, 0), v(0, 0, 0)] {
        for (start, radius) in [(v(0, 0, 2), 1.0), (v(0, 0, 0), 0.1), (v(0, 0, 2), 50.0), (v(1, 1, 1), 0.0)] {
            assert_eq!(solid.trace_sphere(&start, radius, &motion).unwrap(), Some(BspImpact::AtStart));
        }
        assert_eq!(solid.trace_segment(&v(0, 0, 1), &motion).unwrap(), Some(BspImpact::AtStart));
        assert_eq!(solid.trace_segment(&v(0, 0, 1f64.next_up()), &motion).unwrap(), None);
        assert_eq!(solid.trace_sphere(&v(0, 0, 2.0 + 1e-9), 1.0, &motion).unwrap(), None);
    }
}

/// Whether the filter passes on a triangle that is missed by a hair depends on the SIMD level.
#[test]
fn a_near_miss_of_a_neighbour_changes_no_bit_of_a_hit() {
    let (mut random, (_, tree)) = (Random::new(7), solid_of(&cuboid(v(0, 0, -1), v(2, 2, 1), 2)));
    for _ in 0..4000 {
        let (aim, across) = (1.0 - random.below(400) as f64 * pow2(-53), random.between(-3.0, 3.0));
        let start = v(across, across, random.between(1.1, 4.0));
        let trace = |motion: Vec3| on_surface(tree.posed(None).trace_segment(&start, &motion).unwrap());
        let (t, ..) = crate::runtime::simd::on_each_level(|| trace((v(aim, aim, 1) - start) * 3.0));
        assert!((t - 1.0 / 3.0).abs() < 1e-14);
    }
}
