use super::*;
use crate::testing::meshes::{cuboid, flipped, grid, mesh, sphere, winding};
use crate::testing::{Random, moved, posed, v};

#[test]
fn a_closed_mesh_holds_its_points_exactly() {
    let block = cuboid(v(0, 0, 0), v(0.3, 0.6, 0.9), 3);
    let hollow = [cuboid(v(-1, -1, -1), v(2, 2, 2), 1), flipped(&block)].concat();
    let near = |x: f64| [x.next_down(), x, x.next_up()];
    for (triangles, is_cavity) in [(block.clone(), false), (flipped(&block), false), (hollow, true)] {
        let mesh = mesh(&triangles);
        let solid = PosedSolidMesh::new(PosedMesh { mesh: &mesh, pose: &Pose::IDENTITY }).unwrap();
        assert!(solid.topology.is_closed() && solid.topology.shells.len() == 1 + usize::from(is_cavity));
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
        let (mesh, pose) = (mesh(&triangles), random.pose(5.0));
        let (solid, world) =
            (PosedSolidMesh::new(PosedMesh { mesh: &mesh, pose: &pose }).unwrap(), posed(&pose, &triangles));
        assert!(round < 10 || !solid.topology.is_closed());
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
    let solid = PosedSolidMesh::new(PosedMesh { mesh: &sheet, pose: &moved(v(0, 0, 1)) })
        .map(|s| [1.0, 1f64.next_up(), 1f64.next_down()].map(|z| s.contains(&v(1.5, 1, z))));
    assert_eq!(solid.unwrap(), [true, false, false]);
}
