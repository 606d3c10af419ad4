//! Tests of mesh-convex queries and manifolds.

mod compound;
mod rays;
mod revolved;
mod signed_distance;

use super::*;
use crate::math::{Mat3, Triangle};
use crate::runtime::simd::on_each_level;
use crate::shape::Shape;
use crate::testing::meshes::{cuboid, grid, mesh, sphere};
use crate::testing::shapes::{KINDS, Spec};
use crate::testing::{Random, moved, pose, posed, v};

#[test]
fn a_convex_shape_against_a_mesh_equals_brute_force() {
    let mut random = Random::new(70);
    let meshes = [sphere(1.5, 5), cuboid(v(-1, -1, -1), v(1, 1, 1), 3)]
        .map(|triangles| (Shape::from(mesh(&triangles)), triangles));
    let mut hits = 0;
    for round in 0..1500 {
        let (shape, triangles) = &meshes[random.below(2)];
        let convex = Spec::random(&mut random, round % KINDS).shape();
        let [pose_a, pose_b] = if round % 3 == 0 {
            [Pose::IDENTITY, moved(random.on_lattice(4) / 2.0)]
        } else {
            [(); 2].map(|()| random.pose(1.5))
        };
        let (a, b) = (PosedShape { shape, pose: &pose_a }, PosedShape { shape: &convex, pose: &pose_b });
        let gap = |corners: &Triangle| {
            let triangle = PosedConvex { shape: &Convex::triangle(corners), pose: &Pose::IDENTITY };
            pair::proximity(as_convex(b, "b").unwrap(), triangle, f64::INFINITY).unwrap().unwrap().distance
        };
        let gaps: Vec<f64> = posed(&pose_a, triangles).iter().map(gap).collect();
        let least = gaps.iter().copied().fold(f64::INFINITY, f64::min);

        let found = on_each_level(|| distance(a, b, f64::INFINITY).unwrap()).unwrap();
        let index = found.triangles[0].unwrap() as usize;
        assert!(found.distance == gaps[index] && found.distance <= least + 1e-8, "round {round}");
        assert!(gaps[..index].iter().all(|&gap| gap > least), "round {round}");
        assert_eq!(distance(b, a, found.distance).unwrap().map(Separation::swapped), Some(found), "round {round}");
        assert_eq!([intersect(a, b).unwrap(), intersect(b, a).unwrap()], [least == 0.0; 2], "round {round}");
        assert_eq!(distance(a, b, least * 0.99).unwrap().is_some(), least == 0.0, "round {round}");
        hits += usize::from(least == 0.0);
    }
    assert!((400..1100).contains(&hits));
}

#[test]
fn the_closest_point_of_a_box_is_the_clamped_point() {
    let mut random = Random::new(71);
    let (solid, skin) = (Spec::Box(v(1, 2, 3)).shape(), Shape::from(mesh(&cuboid(v(-1, -2, -3), v(1, 2, 3), 2))));
    for _ in 0..300 {
        let (pose, local) = (pose(random.rotation(), random.in_cube()), random.in_cube() * 4.0);
        let (point, clamped) = (pose.apply(&local), local.inf(&v(1, 2, 3)).sup(&v(-1, -2, -3)));
        let closest = |shape| closest_point(PosedShape { shape, pose: &pose }, &point, f64::INFINITY).unwrap().unwrap();
        assert!((closest(&solid).points[0] - pose.apply(&clamped)).norm() < 1e-12);
        let to_skin = if local == clamped { (v(1, 2, 3) - local.abs()).min() } else { (local - clamped).norm() };
        assert!((closest(&skin).distance - to_skin).abs() < 1e-12);
    }
}

#[test]
fn a_flat_floor_has_no_false_normals() {
    let mut random = Random::new(73);
    // Unwelded, and with T-junctions where the two halves join.
    let half = |cells: usize, start: f64| {
        grid(cells, cells, move |i, j| v(start + 4.0 * i as f64 / cells as f64, 8.0 * j as f64 / cells as f64 - 4.0, 0))
    };
    let floor = mesh(&[half(4, -4.0), half(7, 0.0)].concat());
    for round in 0..1200 {
        let (spec, tilt) = (Spec::random(&mut random, round % KINDS), pose(random.rotation(), random.in_cube()));
        let turn = if round % 3 == 0 { Mat3::identity() } else { random.rotation() };
        let [low, high] = [-1.0, 1.0].map(|z| spec.tip(&pose(turn, Vec3::zeros()), &v(0, 0, z)).z);
        if high - low < 0.2 {
            continue;
        }
        let gap = [-0.02, 0.0, 0.005][random.below(3)];
        let position = if round % 2 == 0 { random.on_lattice(2) } else { random.in_cube() * 2.0 };
        let pose = pose(tilt.rotation() * turn, tilt.apply(&v(position.x, position.y, gap - low)));
        let found = manifold::on_mesh(
            PosedMesh { mesh: &floor, pose: &tilt },
            PosedConvex { shape: &spec.convex(), pose: &pose },
            0.01,
        )
        .unwrap();
        let contacts = || found.iter().flat_map(|(_, manifold)| manifold);
        let up = tilt.rotation() * Vec3::z();
        assert!(contacts().all(|contact| (contact.normal - up).norm() < 1e-9), "round {round}: {spec:?} {found:?}");
        let deepest = contacts().map(|contact| contact.gap).fold(f64::INFINITY, f64::min);
        // The tip of a thin shape may be under a triangle that it does not touch.
        let highest = if gap < 0.0 && !matches!(spec, Spec::Sphere(_)) { 0.0 } else { gap };
        assert!(gap - 1e-4 < deepest && deepest < highest + 1e-4, "round {round}: {spec:?} {found:?}");
    }
}

#[test]
fn a_ridge_keeps_its_own_normal_and_a_corner_gives_two() {
    let (block, ball) = (mesh(&cuboid(v(-2, -2, -2), v(0, 2, 0), 2)), Spec::Sphere(0.5).convex());
    let normals = |centre: Vec3| {
        let found = manifold::on_mesh(
            PosedMesh { mesh: &block, pose: &Pose::IDENTITY },
            PosedConvex { shape: &ball, pose: &moved(centre) },
            0.0,
        );
        found.unwrap().iter().map(|(_, manifold)| manifold[0].normal).collect::<Vec<_>>()
    };
    let on_ridge = normals(v(0.27, 0.7, 0.36));
    assert!(!on_ridge.is_empty() && on_ridge.iter().all(|normal| (normal - v(0.6, 0, 0.8)).norm() < 1e-12));
    assert_eq!(normals(v(-0.45, 0.7, -0.45)), [v(-1, 0, 0), v(0, 0, -1)]);
}

#[test]
fn steps_and_table_edges_give_no_deep_or_inward_contacts() {
    let cube = Spec::Box(Vec3::repeat(0.5)).convex();
    let strip = |x: [f64; 2], z: [f64; 2]| grid(1, 1, |i, j| v(x[i], 10.0 * j as f64 - 5.0, z[i]));
    let step =
        mesh(&[strip([-5.0, 0.0], [0.0; 2]), strip([0.0; 2], [0.0, -0.005]), strip([0.0, 5.0], [-0.005; 2])].concat());
    let table = mesh(&cuboid(v(-10, -5, -1), v(0, 5, 0), 1));
    for (mesh, centre) in
        [(&step, v(0.1, 0, 0.49)), (&table, v(-0.495, 0, 0.49)), (&table, v(-0.5, 0, 0.5)), (&table, v(-0.505, 0, 0.5))]
    {
        let found = manifold::on_mesh(
            PosedMesh { mesh, pose: &Pose::IDENTITY },
            PosedConvex { shape: &cube, pose: &moved(centre) },
            0.02,
        )
        .unwrap();
        assert!(
            !found.is_empty() && found.iter().flat_map(|m| &m.1).all(|c| c.normal.z > 0.999 && c.gap > -0.0101),
            "{found:?}"
        );
    }
}
