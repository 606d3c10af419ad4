use super::*;
use crate::error::Kind;
use crate::testing::meshes::{cuboid, mesh, sphere};
use crate::testing::{Random, moved, v};

#[test]
fn collisions_equal_brute_force_as_bodies_come_move_and_go() {
    let mut random = Random::new(30);
    let shapes = [cuboid(v(0, 0, 0), v(1, 1, 1), 1), sphere(0.8, 4), vec![]].map(|t| Arc::new(Shape::Mesh(mesh(&t))));
    let (mut world, mut ids) = (World::default(), vec![]);
    let pose = |random: &mut Random| if random.0.bool() { random.pose(3.0) } else { moved(random.on_lattice(3)) };
    for _ in 0..12 {
        ids.extend((0..10).map(|_| world.add(shapes[random.below(3)].clone(), pose(&mut random)).unwrap()));
        world.remove(ids.remove(random.below(ids.len()))).unwrap();
        world.set_poses(&[ids[random.below(ids.len())]], &[pose(&mut random)]).unwrap();
        let pairs = ids.iter().flat_map(|&a| ids.iter().filter(move |&&b| a < b).map(move |&b| [a, b]));
        let meets = |&[a, b]: &BodyPair| query::intersect(world.placed(a).unwrap(), world.placed(b).unwrap()).unwrap();
        assert_eq!(world.collisions().unwrap(), pairs.filter(meets).collect::<Vec<_>>());
    }
    assert!(world.collisions().unwrap().len() > 50);
}

#[test]
fn a_batch_with_a_removed_body_moves_nothing() {
    let cube = Arc::new(Shape::Mesh(mesh(&cuboid(v(0, 0, 0), v(1, 1, 1), 1))));
    let mut world = World::default();
    for x in 0..3 {
        world.add(cube.clone(), moved(v(x, 0, 0))).unwrap();
    }
    world.remove(2).unwrap();
    let error = world.set_poses(&[0, 2], &[moved(v(9, 9, 9)); 2]).unwrap_err();
    assert_eq!((error.kind(), error.to_string().as_str()), (Kind::Index, "bodies[1]: body 2 has been removed"));
    assert_eq!(world.collisions().unwrap(), [[0, 1]]);
}

#[test]
fn the_check_equals_that_of_each_pair_and_can_be_cancelled() {
    let mut random = Random::new(31);
    let shapes = [cuboid(v(0, 0, 0), v(1, 1, 1), 1), sphere(0.8, 4)].map(|t| Arc::new(Shape::Mesh(mesh(&t))));
    let mut world = World::default();
    for n in 0..60 {
        world
            .add(shapes[n % 2].clone(), if n % 3 == 0 { random.pose(3.0) } else { moved(random.on_lattice(3)) })
            .unwrap();
    }
    let settings = Settings { tolerance: 0.01, clearance: 0.5, kinds_only: false };
    let alone = |[a, b]: BodyPair| {
        check::check(world.placed(a).unwrap(), world.placed(b).unwrap(), &settings, &Default::default())
    };
    let pairs = (0..60).flat_map(|a| (a + 1..60).map(move |b| [a, b]));
    let expected: Vec<_> = pairs.filter_map(|pair| Some((pair, alone(pair).unwrap()?))).collect();

    assert_eq!(world.check(&settings, Some(&|done, _| done > 3)).unwrap_err().kind(), Kind::Cancelled);
    let last = std::cell::Cell::new((0, 0));
    let report = |done, total| last.replace((done, total)).0 > done;
    assert_eq!(world.check(&settings, Some(&report)).unwrap(), expected);
    assert!(last.get().0 == last.get().1 && expected.len() > 50);
}
