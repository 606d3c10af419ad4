//! Tests of a world's queries against a loop over its bodies.

use super::*;
use crate::math::{Ray, pow2};
use crate::query::raycast::Target;

#[test]
fn queries_equal_a_loop_over_the_bodies() {
    let (mut random, mut model, shapes) = (Random::new(32), Model::default(), shapes());
    let (mut worlds, mut hits) = ([new_world()], 0);
    for _ in 0..700 {
        model.change(&mut worlds, &shapes, &mut random);
        let ignored: Vec<BodyId> = model.bodies.keys().copied().filter(|_| random.below(9) == 0).rev().collect();
        let groups = [u64::MAX, 1, 6][random.below(3)];
        let view = worlds[0].view(Selection { groups, ignored: &ignored }).unwrap();
        let is_seen = |(id, body): &(&BodyId, &(_, _, BodyOptions))| {
            body.2.is_enabled && body.2.groups & groups != 0 && !ignored.contains(id)
        };
        let seen = || model.bodies.iter().filter(is_seen).map(|(&id, _)| (id, model.posed(id)));

        let shape = PosedShape { shape: &shapes[random.below(shapes.len())], pose: &any_pose(&mut random) };
        let intersecting =
            |shape| seen().filter(|body| intersect(body.1, shape)).map(|body| body.0).collect::<Vec<_>>();
        assert_eq!(view.intersecting(shape).unwrap(), intersecting(shape));
        let (centre, half) = (random.on_lattice(3), random.on_lattice(3).abs());
        let solid = PosedShape { shape: &Convex::cuboid(half).unwrap().into(), pose: &moved(centre) };
        assert_eq!(
            view.intersecting_box(&Aabb { min: centre - half, max: centre + half }).unwrap(),
            intersecting(solid)
        );

        let limit = [f64::INFINITY, 1.0, 0.0][random.below(3)];
        let nearest = |measure: &dyn Fn(PosedShape) -> Result<Option<crate::mesh::Separation>>| {
            let all = seen().filter_map(|(id, body)| Some((id, measure(body).unwrap()?)));
            all.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
        };
        let to_shape = nearest(&|body| query::distance(body, shape, limit));
        assert_eq!(view.nearest(shape, limit).unwrap(), to_shape);
        let to_point = nearest(&|body| query::closest_point(body, &centre, limit));
        assert_eq!(view.nearest_to_point(&centre, limit).unwrap(), to_point);

        for dir in [random.direction(), Vec3::ith(random.below(3), -2.0)] {
            let ray = Ray::new(random.on_lattice(8) / 2.0, dir).unwrap();
            let cast = |body: PosedShape| Target::new(body.shape, Some(body.pose)).unwrap().cast(&ray, limit).unwrap();
            let all: Vec<_> = seen().filter_map(|(id, body)| Some((id, cast(body)?))).collect();
            let found = view.raycast(&ray, 0.0, limit).unwrap();
            assert_eq!([found.is_none(), !view.raycast_any(&ray, 0.0, limit).unwrap()], [all.is_empty(); 2]);
            // Rounding may put two faces that mate in either order.
            assert!(
                found.is_none_or(|found| all.contains(&found) && all.iter().all(|hit| found.1.t <= hit.1.t + 1e-13))
            );
            hits += usize::from(found.is_some());
        }
    }
    assert!(hits > 150, "{hits}");
}

#[test]
fn a_ray_steps_through_every_surface_and_mating_faces_go_to_the_lower_body() {
    let (mut world, shapes) = (new_world(), shapes());
    for (shape, x) in [(5, 1.0), (5, 0.0), (2, 3.5), (3, 5.5), (4, 7.5)] {
        world.add(shapes[shape].clone(), &moved(if shape == 5 { v(x, -0.3, -0.4) } else { v(x, 0, 0) })).unwrap();
    }
    let (view, ray) = (world.view(ALL).unwrap(), Ray::new(v(-1, 0, 0), v(0.3, 0, 0)).unwrap());
    let next = |t_min| view.raycast(&ray, t_min, f64::INFINITY).unwrap();
    let hits: Vec<_> = std::iter::successors(next(0.0), |last| next(last.1.t)).take(20).collect();
    let rounded: Vec<_> = hits.iter().map(|(id, hit)| (*id, (hit.point.x * 1e6).round() / 1e6, hit.normal.x)).collect();
    let meshes = [(1, 0.0, -1.0), (0, 1.0, -1.0), (0, 2.0, 1.0)];
    let convex = (2..5).flat_map(|id| [(id, f64::from(2 * id - 1), -1.0), (id, f64::from(2 * id), 1.0)]);
    assert_eq!(rounded, meshes.into_iter().chain(convex).collect::<Vec<_>>());
    assert!(!view.raycast_any(&ray, 11.0, 13.0).unwrap() && view.raycast_any(&ray, 14.0, 17.0).unwrap());
}

#[test]
fn a_ray_from_afar_hits_a_curved_body_as_it_does_the_shape_alone() {
    let (mut random, mut world, mut hits) = (Random::new(34), new_world(), 0);
    let shape = Arc::new(Shape::from(Convex::ellipsoid(v(2, 2, 1)).unwrap()));
    let pose = pose(random.rotation(), Vec3::zeros());
    world.add(shape.clone(), &pose).unwrap();
    let (view, alone) = (world.view(ALL).unwrap(), Target::new(&shape, Some(&pose)).unwrap());
    for _ in 0..3000 {
        let origin = random.direction() * 1e17;
        let ray = Ray::new(origin, random.in_cube() * 9.0 - origin).unwrap();
        let expected = alone.cast(&ray, 2.0).unwrap();
        assert_eq!(view.raycast(&ray, 0.0, 2.0).unwrap().map(|found| found.1), expected, "{ray:?}");
        hits += usize::from(expected.is_some());
    }
    assert!(hits > 20, "{hits}");
}

#[test]
fn the_nearest_of_subnormal_bodies_is_as_far_as_it_is_alone() {
    let (mut random, least) = (Random::new(35), pow2(-1000) * pow2(-74));
    let sliver = [1.0, 3.0, 2.0].map(|steps| Vec3::repeat(steps * least));
    let shape = Arc::new(Shape::from(mesh(&[sliver, [sliver[2], sliver[1], sliver[1]]])));
    for _ in 0..500 {
        let (mut world, poses) = (new_world(), [(); 6].map(|()| moved(random.on_lattice(1) * least)));
        poses.iter().for_each(|pose| _ = world.add(shape.clone(), pose).unwrap());
        let point = random.on_lattice(7) * least;
        let alone = |pose| query::closest_point(PosedShape { shape: &shape, pose }, &point, 1.0).unwrap().unwrap();
        let expected = (0..).zip(poses.iter().map(alone)).min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        assert_eq!(world.view(ALL).unwrap().nearest_to_point(&point, 1.0).unwrap(), expected);
    }
}

#[test]
fn the_nearest_of_bodies_that_are_smaller_than_their_rounding_is_as_far_as_it_is_alone() {
    let (mut random, far) = (Random::new(36), v(0, pow2(55), 0));
    for _ in 0..300 {
        let mut corner = || far + random.on_lattice(3) * 16.0;
        let shape = Arc::new(Shape::from(mesh(&[(); 4].map(|()| [corner(), corner(), corner()]))));
        let (mut world, poses) = (new_world(), [(); 6].map(|()| moved(random.on_lattice(2) * 16.0)));
        poses.iter().for_each(|pose| _ = world.add(shape.clone(), pose).unwrap());
        let point = far + random.on_lattice(7) * 16.0;
        let alone = |pose| query::closest_point(PosedShape { shape: &shape, pose }, &point, 1e9).unwrap().unwrap();
        let expected = (0..).zip(poses.iter().map(alone)).min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        assert_eq!(world.view(ALL).unwrap().nearest_to_point(&point, 1e9).unwrap(), expected);
    }
}
