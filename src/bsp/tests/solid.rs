//! Tests of the solid BSP's build and point containment.

use super::*;
use crate::math::Pose;
use crate::query;
use crate::runtime::error::ErrorKind;
use crate::shape::PosedShape;

#[test]
fn points_are_inside_exactly_when_the_mesh_says_so() {
    let (mut random, mut inside) = (Random::new(1), 0);
    for round in 0..270 {
        let (mut plain, distort) = (closed_mesh(&mut random, round), distortion(&mut random));
        random.0.shuffle(&mut plain);
        let triangles = mapped(&plain, &distort);
        let (shape, tree) = solid_of(&triangles);
        let pose = (random.below(3) == 0).then(|| random.pose(bounds_of(&triangles).magnitude()));
        let (solid, pose) = (tree.posed(pose.as_ref()), pose.unwrap_or(Pose::IDENTITY));
        for _ in 0..300 {
            let point = pose.apply(&hard_point(&mut random, &plain, &distort));
            let expected = query::contains(PosedShape { shape: &shape, pose: &pose }, &point).unwrap();
            assert_eq!(solid.contains(&point).unwrap(), expected, "round {round}: {point:?}");
            inside += usize::from(expected);
        }
    }
    assert!((15_000..60_000).contains(&inside), "{inside}");
}

#[test]
fn the_leaves_alone_know_a_union_of_blocks_with_a_cavity() {
    let mut random = Random::new(2);
    let blocks: Vec<Aabb> = (0..12).map(|_| Aabb::of_points(&[random.in_cube(), random.in_cube()])).collect();
    let (wall, room) = (Aabb::of_points(&[v(2, 0, 0), v(5, 3, 3)]), Aabb::of_points(&[v(3, 1, 1), v(4, 2, 2)]));
    let mut triangles: Vec<Triangle> = blocks.iter().chain([&wall]).flat_map(|b| cuboid(b.min, b.max, 2)).collect();
    triangles.extend(flipped(&cuboid(room.min, room.max, 1)));
    let rotation = random.rotation();
    for triangles in [flipped(&triangles), triangles] {
        let (_, tree) = solid_of(&mapped(&triangles, |p| rotation * p));
        for n in 0..4000 {
            let point = if n % 2 == 0 { random.in_cube() } else { wall.centre() + random.in_cube() * 2.0 };
            let holds = |block: &Aabb| block.meets(&Aabb::of_point(&point));
            let expected = blocks.iter().any(holds) || (holds(&wall) && !holds(&room));
            assert_eq!(tree.posed(None).leaf_verdict(&(rotation * point)), Some(expected));
        }
    }
}

#[test]
fn a_box_needs_only_its_six_planes() {
    assert_eq!(solid_of(&cuboid(v(0, 0, 0), v(1, 2, 3), 1)).1.size_and_depth(), (6, 6));
}

#[test]
fn convex_meshes_make_shallow_trees_on_a_small_stack() {
    let rotation = Random::new(3).rotation();
    let rod = lathed(&[(0.0, -9.0), (1.0, -9.0), (1.0, 9.0), (0.0, 9.0)], 1000);
    for triangles in [sphere(1.0, 45), rod, lathed(&[(0.0, -1.0), (1.0, -1.0), (0.0, 1.0)], 1500)] {
        let (count, triangles) = (triangles.len(), mapped(&triangles, |p| rotation * p));
        let work = move || {
            let (_, tree) = solid_of(&triangles);
            let (nodes, depth) = tree.size_and_depth();

            assert!(nodes < 2 * count && depth < 60, "{nodes} nodes for {count} triangles, {depth} deep");
            assert_eq!(tree.posed(None).leaf_verdict(&v(0.01, 0.02, 0.03)), Some(true));
            assert!(tree.posed(None).trace_sphere(&v(20, 0, 0), 1.0, &v(-20, 0, 0)).unwrap().is_some());
        };
        std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
    }
}

fn refusal(triangles: &[Triangle], max_pieces: usize) -> (ErrorKind, String) {
    let error = SolidBsp::new(Arc::new(Shape::from(mesh(triangles))), max_pieces).err().unwrap();
    (error.kind(), error.to_string())
}

#[test]
fn an_open_mesh_is_refused_with_the_cause() {
    let mut cube = cuboid(v(0, 0, 0), v(1, 1, 1), 1);
    let (kind, message) = refusal(&cube[..11], 0);
    assert!(kind == ErrorKind::Invalid && message.contains("3 edges") && message.contains("a hole"), "{message}");
    cube[0].swap(1, 2);
    let (_, message) = refusal(&cube, 0);
    assert!(message.contains("triangle 0 ") && message.contains("flipped"), "{message}");
}

#[test]
fn a_tree_that_explodes_is_refused() {
    let mut random = Random::new(4);
    let knot: Vec<Triangle> = (0..200).flat_map(|_| tetrahedron([(); 4].map(|()| random.in_cube()))).collect();
    let (kind, message) = refusal(&knot, 0);
    assert!(kind == ErrorKind::Limit && message.contains("78336 pieces"), "{message}");
    assert_eq!(refusal(&knot[..4], 3).0, ErrorKind::Limit);
}
