//! Solids of revolution against closed forms. The tests of all convex shapes have frustums and bull noses too.

use crate::check::{self, CheckOptions};
use crate::convex::{Convex, PosedConvex, point};
use crate::math::{Pose, Ray, Vec3};
use crate::query::raycast::Target;
use crate::runtime::context::Context;
use crate::runtime::error::ErrorKind;
use crate::shape::{PosedShape, Shape};
use crate::testing::shapes::profile;
use crate::testing::{Random, moved, pose, v};

fn revolved(points: &[[f64; 3]]) -> Convex {
    Convex::revolved(&profile(points)).unwrap()
}

#[test]
fn a_profile_of_a_native_shape_answers_as_that_does() {
    let twins = [
        (revolved(&[[0.0, -1.0, 0.0], [0.0, 1.0, 1.0]]), Convex::sphere(1.0)),
        (revolved(&[[0.0, -1.5, 0.0], [0.5, -1.0, 0.5], [0.5, 1.0, 0.0], [0.0, 1.5, 0.5]]), Convex::capsule(0.5, 1.0)),
        (revolved(&[[0.7, -1.0, 0.0], [0.7, 0.0, 0.0], [0.7, 1.0, 0.0]]), Convex::cylinder(0.7, 1.0)),
        (revolved(&[[0.0, -1.0, 0.0], [0.8, -1.0, 0.0], [0.0, 1.0, 0.0]]), Convex::cone(0.8, 1.0)),
    ];
    let mut random = Random::new(231);
    for shapes in twins.map(|(own, native)| [own, native.unwrap()].map(Shape::from)) {
        for _ in 0..1000 {
            let pose = pose(random.rotation(), random.in_cube());
            let (at, dir) = (pose.apply(&(random.in_cube() * 1.5)), random.direction());
            let [own, native] = shapes.each_ref().map(|shape| {
                let body = PosedConvex { shape: shape.convex().unwrap(), pose: &pose };
                let hit = Target::new(shape, Some(&pose)).unwrap().cast(&Ray::in_range(at, dir), 9.0).unwrap();
                let hit = hit.map_or([9.0, 0.0], |hit| [hit.t, hit.normal.dot(&dir)]);
                [point::contact(body, &at).unwrap().gap, body.support(&dir).unwrap().dot(&dir), hit[0], hit[1]]
            });
            assert!((0..4).all(|k| (own[k] - native[k]).abs() < 1e-10), "{own:?} {native:?}");
        }
    }
}

#[test]
fn a_tilted_cutter_is_as_deep_in_a_plate_as_its_closed_form() {
    let (plate, context) = (Shape::from(Convex::cuboid(v(200, 200, 10)).unwrap()), Context::default());
    // By the centre of its arc: a bull nose, a ball nose and a barrel.
    let barrel = [[-44.0 + 50.0 * 0.96, 0.0, 0.0], [-44.0 + 50.0 * 0.96, 28.0, 50.0]];
    let cutters = [
        (revolved(&[[4.0, 0.0, 0.0], [6.0, 2.0, 2.0], [6.0, 30.0, 0.0]]), [4.0, 2.0, 2.0], [0.05, 1.4]),
        (revolved(&[[0.0, 0.0, 0.0], [3.0, 3.0, 3.0], [3.0, 30.0, 0.0]]), [0.0, 3.0, 3.0], [0.0, 1.4]),
        (revolved(&barrel), [-44.0, 14.0, 50.0], [1.35, 1.8]),
    ];
    let mut random = Random::new(232);
    for (cutter, [across, height, radius], leans) in cutters {
        let cutter = Shape::from(cutter);
        assert!(cutter.has_faces());
        for _ in 0..10 {
            let (lean, gap) = (random.between(leans[0], leans[1]), random.between(-0.02, 0.02));
            let lowest = height * lean.cos() - across * lean.sin() - radius;
            let turn = nalgebra::Rotation3::from_axis_angle(&Vec3::y_axis(), lean).into_inner();
            let poses = [moved(v(0, 0, -10)), pose(turn, v(0, 0, gap - lowest))];
            let [a, b] = [0, 1].map(|side| PosedShape { shape: [&plate, &cutter][side], pose: &poses[side] });
            let options = CheckOptions { tolerance: 1e-4, clearance: 1.0, kinds_only: false };
            let found = check::check(a, b, &options, &context).unwrap().unwrap();
            assert!(
                (found.gap - gap).abs() <= found.gap_error + 1e-7 && (found.gap - gap).abs() < 1e-4,
                "{gap} {found:?}"
            );
        }
        let sphere = PosedShape { shape: &cutter, pose: &Pose::IDENTITY }.bounding_sphere().unwrap().unwrap();
        assert!((14.0..16.5).contains(&sphere.radius));
    }
}

#[test]
fn a_profile_that_is_no_convex_solid_is_refused() {
    let bad: [&[[f64; 3]]; 7] = [
        &[[1.0, 0.0, 0.0]],
        &[[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [2.0, 1.0, 0.0], [2.0, 2.0, 0.0]],
        &[[1.0, 1.0, 0.0], [1.0, 0.0, 0.0]],
        &[[1.0, 0.0, 0.0], [1.0, 2.0, 0.9]],
        &[[1.0, 0.0, 0.0], [3.0, 1.0, 1.2]],
        &[[0.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        &[[2.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0]],
    ];
    // A waist, whose kinks are each too small to count.
    let waisted: Vec<_> = (-500..=500).map(|at| [5.0 + 4e-7 * f64::from(at * at), 0.1 * f64::from(at), 0.0]).collect();
    for points in bad.into_iter().chain([&waisted[..]]) {
        assert_eq!(
            Convex::revolved(&profile(points)).err().map(|error| error.kind()),
            Some(ErrorKind::Invalid),
            "{points:?}"
        );
    }
}
