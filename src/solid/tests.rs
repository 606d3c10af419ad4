use super::*;
use crate::testing::meshes::{cuboid, flipped, grid, mesh, sphere, winding};
use crate::testing::{Random, moved, posed, v};

fn place<'a>(mesh: &'a SolidMesh, pose: &'a Pose) -> PosedSolidMesh<'a> {
    PosedSolidMesh::new(mesh, pose, &Context::default()).unwrap()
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
