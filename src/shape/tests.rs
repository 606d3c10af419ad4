//! Tests of the bounding volumes.

use super::*;
use crate::math::Mat3;
use crate::testing::meshes::{cuboid, mesh, sphere};
use crate::testing::shapes::{KINDS, Spec};
use crate::testing::{Random, pose, posed, v};

#[test]
fn every_volume_holds_every_shape_and_touches_it() {
    let mut random = Random::new(80);
    for round in 0..240 {
        let spec = Spec::random(&mut random, round % KINDS);
        let (shape, pose) =
            (spec.shape(), pose(random.rotation() * [1.0, -1.0][random.below(2)], random.in_cube() * 9.0));
        let posed_shape = PosedShape { shape: &shape, pose: &pose };
        let (aabb, ball, obb) = (
            posed_shape.aabb().unwrap().unwrap(),
            posed_shape.bounding_sphere().unwrap().unwrap(),
            posed_shape.oriented_box().unwrap().unwrap(),
        );
        assert!((obb.axes.transpose() * obb.axes - Mat3::identity()).norm() < 1e-14 && obb.axes.determinant() > 0.0);
        for k in 0..3 {
            let axis: Vec3 = obb.axes.column(k).into();
            assert!((spec.tip(&pose, &Vec3::ith(k, 1.0))[k] - aabb.max[k]).abs() < 1e-13);
            assert!((spec.tip(&pose, &Vec3::ith(k, -1.0))[k] - aabb.min[k]).abs() < 1e-13);
            assert!(
                [axis, -axis]
                    .iter()
                    .all(|dir| (dir.dot(&(spec.tip(&pose, dir) - obb.centre)) - obb.half[k]).abs() < 1e-12)
            );
        }
        let loose = shape.loose_bounds(&pose);
        assert_eq!(loose.union(&aabb), loose);
        for dir in directions(4) {
            assert!((spec.tip(&pose, &dir) - ball.centre).norm() <= ball.radius + 1e-14, "{spec:?}");
            assert!(dir.dot(&(posed_shape.support(&dir).unwrap().unwrap() - spec.tip(&pose, &dir))).abs() < 1e-13);
        }
        // The closed forms and the search over points must give one sphere.
        let searched = PosedShape { shape: &spec.twin().shape(), pose: &pose }.bounding_sphere().unwrap().unwrap();
        assert!(ball.radius <= searched.radius + 1e-12 && searched.radius <= ball.radius * 1.001 + 1e-12, "{spec:?}");
    }
}

#[test]
fn the_sphere_of_points_is_the_smallest() {
    let mut random = Random::new(81);
    for _ in 0..300 {
        let points: Vec<Vec3> = (0..1 + random.below(40)).map(|_| random.on_lattice(2)).collect();
        let ball = PosedShape { shape: &Spec::Hull(points.clone()).shape(), pose: &Pose::IDENTITY }
            .bounding_sphere()
            .unwrap()
            .unwrap();
        // A sphere is minimal exactly when its centre is in the hull of the points that it touches.
        let touched: Vec<Vec3> =
            points.iter().filter(|p| (*p - ball.centre).norm() > ball.radius - 1e-12).copied().collect();
        let around: Vec<Vec3> = directions(1).map(|dir| ball.centre + dir * 1e-9).collect();
        assert!(
            crate::convex::hulls_intersect(&touched, &around)
                && points.iter().all(|p| (p - ball.centre).norm() <= ball.radius)
        );
    }
}

#[test]
fn the_oriented_box_of_a_rotated_part_is_its_own_box() {
    let mut random = Random::new(82);
    for (half, cuts) in [(v(1, 2, 3), 1), (v(1, 1, 1), 2), (v(5, 0.1, 0), 3), (v(3, 0, 0), 1), (v(1, 2, 3), 20)] {
        let triangles = posed(&pose(random.rotation(), random.in_cube()), &cuboid(-half, half, cuts));
        let found = PosedShape { shape: &Shape::from(mesh(&triangles)), pose: &Pose::IDENTITY }
            .oriented_box()
            .unwrap()
            .unwrap()
            .half;
        assert!(
            (found.sum() - half.sum()).abs() < 1e-9 && (found.norm() - half.norm()).abs() < 1e-9,
            "{found:?} for {half:?}"
        );
    }
}

#[test]
fn the_box_of_a_mesh_is_that_of_its_posed_corners() {
    let mut random = Random::new(83);
    let triangles = sphere(3.0, 20);
    let shape = Shape::from(mesh(&triangles));
    for _ in 0..30 {
        let pose = random.pose(1e6);
        let posed_shape = PosedShape { shape: &shape, pose: &pose };
        assert_eq!(posed_shape.aabb().unwrap(), Some(Aabb::of_points(posed(&pose, &triangles).as_flattened())));
        assert!((posed_shape.bounding_sphere().unwrap().unwrap().radius - 3.0).abs() < 1e-4);
    }
    let empty = PosedShape { shape: &Shape::from(mesh(&[])), pose: &Pose::IDENTITY };
    assert!(
        empty.aabb().unwrap().is_none()
            && empty.bounding_sphere().unwrap().is_none()
            && empty.oriented_box().unwrap().is_none()
    );
}
