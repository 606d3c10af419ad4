use super::*;

fn place<'a>(mesh: &'a SolidMesh, pose: &'a Pose) -> PosedSolidMesh<'a> {
    PosedSolidMesh::new(mesh, pose, Box::leak(Box::default())).unwrap()
}

#[test]
fn a_closed_mesh_holds_its_points_exactly() {
    let block = cuboid(v(0, 0, 0), v(0.3, 0.6, 0.9), 3);
    let hollow = [cuboid(v(-1, -1, -1), v(2, 2, 2), 1), flipped(&block)].concat();
    let near = |x: f64| [x.next_down(), x, x.next_up()];
    for (triangles, is_cavity) in [(block.clone(), false), (flipped(&block), false), (hollow, true)] {
        let mesh = mesh(&triangles).into();
        let solid = place(&mesh, &Pose::IDENTITY);
        assert!(solid.solid.is_closed() && solid.solid.components.len() == 1 + usize::from(is_cavity));
        let values: Vec<f64> = [0.0, 0.3, 0.6, 0.9].into_iter().flat_map(near).collect();
        for n in 0..12 * 12 * 12 {
            let point = v(values[n % 12], values[n / 12 % 12], values[n / 144]);
            let outside = (-point).sup(&(point - v(0.3, 0.6, 0.9))).max();
            assert_eq!(solid.contains(&point), if is_cavity { outside >= 0.0 } else { outside <= 0.0 }, "{point:?}");
        }
    }
}

#[test]
fn an_open_mesh_holds_the_points_that_it_winds_around() {
    let mut random = Random::new(90);
    let mut inside = 0;
    for round in 0..60 {
        let mut triangles = sphere(1.0, 6);
        triangles.retain(|_| random.below(100) > round / 2);
        triangles.iter_mut().take(round).for_each(|triangle| triangle[0] += random.in_cube() * 1e-3);
        let (mesh, pose) = (mesh(&triangles).into(), random.pose(5.0));
        let (solid, world) = (place(&mesh, &pose), posed(&pose, &triangles));
        assert!(round < 10 || !solid.solid.is_closed());
        for _ in 0..200 {
            let point = pose.apply(&(random.in_cube() * 1.1));
            let expected = winding(&world, &point);
            assert!(
                solid.contains(&point) == (expected >= INSIDE) || (expected - INSIDE).abs() < 1e-4,
                "round {round}: {expected}"
            );
            inside += usize::from(expected >= INSIDE);
        }
    }
    assert!(inside > 2000);
}

#[test]
fn a_sheet_is_only_its_surface() {
    let sheet = mesh(&grid(3, 3, |i, j| v(i as f64, j as f64, 0)));
    let (sheet, pose) = (sheet.into(), moved(v(0, 0, 1)));
    assert_eq!(
        [1.0, 1f64.next_up(), 1f64.next_down()].map(|z| place(&sheet, &pose).contains(&v(1.5, 1, z))),
        [true, false, false]
    );
}

#[test]
fn a_shell_is_a_cavity_only_if_the_innermost_around_it_is_material_and_faces_the_other_way() {
    let mut random = Random::new(91);
    for round in 0..1500 {
        // No two boxes have a side in common, and many lie in others.
        let mut boxes: Vec<(Aabb, bool)> = (0..2 + random.below(5))
            .map(|_| {
                let (centre, half) =
                    (random.in_cube() * 0.3, (random.in_cube() * 0.1).add_scalar(random.between(0.2, 2.0)));
                (Aabb { min: centre - half, max: centre + half }, random.below(2) == 0)
            })
            .collect();
        boxes.sort_by(|a, b| (b.0.max - b.0.min).product().total_cmp(&(a.0.max - a.0.min).product()));
        let mut owners: Vec<Option<usize>> = Vec::new();
        for (at, (bounds, is_inward)) in boxes.iter().enumerate() {
            let innermost = (0..at).rev().find(|&outer| boxes[outer].0.holds(bounds));
            owners.push(innermost.filter(|&outer| owners[outer].is_none() && boxes[outer].1 != *is_inward));
        }
        let shell = |&(Aabb { min, max }, is_inward): &(Aabb, bool)| {
            if is_inward { cuboid(max, min, 1) } else { cuboid(min, max, 2) }
        };
        let mesh =
            solid(&mistreated(&boxes.iter().flat_map(shell).collect::<Vec<_>>(), &mut random, [0, 1, 3, 5][round % 4]));
        for _ in 0..40 {
            let point = random.in_cube() * random.between(0.0, 2.4);
            let is_in = |at: usize| boxes[at].0.meets(&Aabb::of_point(&point));
            let is_cut_out = |at: usize| (0..boxes.len()).any(|other| owners[other] == Some(at) && is_in(other));
            let expected = (0..boxes.len()).any(|at| owners[at].is_none() && is_in(at) && !is_cut_out(at));
            assert_eq!(mesh.contains(&Pose::IDENTITY, &point).unwrap(), expected, "round {round}");
        }
    }
}

#[test]
fn a_room_of_blocks_that_share_faces_stays_empty() {
    let mut random = Random::new(92);
    let cubes = Blocks(vec![Aabb { min: v(0, 0, 0), max: v(3, 3, 3) }]).cubes(true);
    let walls = Blocks(cubes.into_iter().filter(|cube| cube.min != v(1, 1, 1)).collect());
    for round in 0..MESHINGS * FAULTS {
        let mesh = solid(&mistreated(&walls.meshed(&mut random, round), &mut random, round / MESHINGS));
        let found = [v(1.5, 1.4, 1.3), v(0.5, 1.4, 1.3)].map(|point| mesh.contains(&Pose::IDENTITY, &point).unwrap());
        assert_eq!(found, [false, true], "round {round}");
    }
}

#[test]
fn quadrilaterals_that_are_stored_for_each_side_may_have_other_diagonals() {
    let block = cuboid(v(-1, -1, -1), v(1, 1, 1), 1);
    let quad = |pair: &[Triangle]| {
        let own = |of: usize| *pair[of].iter().find(|corner| !pair[1 - of].contains(corner)).unwrap();
        let at = pair[0].iter().position(|corner| *corner == own(0)).unwrap();
        let [a, b, c, d] = [own(0), pair[0][(at + 1) % 3], own(1), pair[0][(at + 2) % 3]];
        [pair[0], pair[1], [a, c, b], [a, d, c]]
    };
    let two_sided: Vec<Triangle> = block.chunks(2).flat_map(quad).collect();
    for (triangles, is_estimate) in [(&two_sided[..], false), (&two_sided[4..], true)] {
        let found =
            [v(0.1, 0.05, 0), v(0, 0, 1.1)].map(|point| solid(triangles).contains(&Pose::IDENTITY, &point).unwrap());
        assert_eq!((found, diagnosis(triangles).is_estimate), ([true, false], is_estimate));
    }
}

#[test]
fn cracks_lose_neither_a_cavity_nor_a_layer() {
    let (outer, inner) = (cuboid(v(-2, -2, -2), v(2, 2, 2), 4), cuboid(v(1, 1, 1), v(-1, -1, -1), 4));
    for (outer, inner) in [(&outer[1..], &inner[..]), (&outer[..], &inner[1..]), (&outer[1..], &inner[1..])] {
        for hollow in [[outer, inner].concat(), flipped(&[outer, inner].concat())] {
            let found =
                [v(0.1, 0.2, 0), v(0, 0.1, 1.5)].map(|point| solid(&hollow).contains(&Pose::IDENTITY, &point).unwrap());
            assert_eq!(found, [false, true]);
        }
    }
    let mut layers = [cuboid(v(0, 0, 0), v(9, 9, 1), 1), cuboid(v(0, 0, 1), v(9, 9, 1.1), 1)].concat();
    layers.remove(layers.iter().rposition(|triangle| triangle.iter().all(|corner| corner.x == 0.0)).unwrap());
    assert!(solid(&layers).contains(&Pose::IDENTITY, &v(4, 5, 1.05)).unwrap());
}

#[test]
fn a_hollow_part_keeps_its_cavity_when_it_is_stored_twice_or_for_each_side_in_any_order() {
    let hollow = |cuts| [cuboid(v(0, 0, 0), v(10, 10, 10), cuts), cuboid(v(9, 9, 9), v(1, 1, 1), cuts)].concat();
    let mut meshes =
        vec![[hollow(1), hollow(3)].concat(), [hollow(1), posed(&moved(v(0.2, 0.1, 0.3)), &hollow(1))].concat()];
    for seed in 0..10 {
        let mut two_sided = [hollow(3), flipped(&hollow(3))].concat();
        Random::new(seed).0.shuffle(&mut two_sided);
        meshes.push(two_sided);
    }
    for (at, triangles) in meshes.iter().enumerate() {
        let found = [v(5, 4, 3), v(0.5, 4, 3)].map(|point| solid(triangles).contains(&Pose::IDENTITY, &point).unwrap());
        assert_eq!(found, [false, true], "mesh {at}");
    }
}
