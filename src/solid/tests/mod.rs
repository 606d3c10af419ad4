mod contains;
mod diagnosis;

use super::*;
use crate::math::Triangle;
use crate::testing::blocks::{Blocks, FAULTS, MESHINGS, mistreated};
use crate::testing::meshes::{cuboid, flipped, grid, mapped, mesh, sphere, winding};
use crate::testing::{Random, moved, posed, v};

fn solid(triangles: &[Triangle]) -> SolidMesh {
    mesh(triangles).into()
}

fn diagnosis(triangles: &[Triangle]) -> Diagnosis {
    solid(triangles).diagnose(&Context::default()).unwrap()
}

fn is_close(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 1e-9 * expected
}

#[test]
fn blocks_are_the_same_solid_however_they_are_meshed_and_mistreated() {
    let (mut random, context) = (Random::new(180), Context::default());
    for round in 0..60 * MESHINGS * FAULTS {
        let blocks = Blocks::random(&mut random, 5, 4);
        let triangles = mistreated(&blocks.meshed(&mut random, round), &mut random, round / MESHINGS);
        let (mesh, outside) = (solid(&triangles), blocks.cubes(false));
        let found = mesh.diagnose(&context).unwrap();
        let (volume, area) = (blocks.cubes(true).len() as f64, blocks.skin().len() as f64 / 2.0);
        assert!(!found.is_estimate && is_close(found.volume, volume), "round {round}: {volume} {blocks:?} {found:?}");
        assert!(is_close(found.area, area), "round {round}: {area} {blocks:?} {found:?}");
        let placed = PosedSolidMesh::new(&mesh, &Pose::IDENTITY, &context).unwrap();
        for _ in 0..30 {
            let point = (random.in_cube() * 2.1).add_scalar(2.0);
            let depth = outside.iter().map(|cube| cube.distance(&Aabb::of_point(&point))).fold(f64::INFINITY, f64::min);
            let found = placed.depth_at(&point).unwrap().map(|found| found.0);
            assert_eq!(found.is_some(), blocks.contains(&point), "round {round}: {point:?} {blocks:?}");
            assert!(found.is_none_or(|found| (found - depth).abs() < 2e-5), "round {round}: {found:?} for {depth}");
        }
    }
}

#[test]
fn layers_that_were_turned_and_rounded_to_single_precision_are_one_wall() {
    let (mut random, context) = (Random::new(181), Context::default());
    for round in 0..50 {
        let layers: Vec<Triangle> = (0..4)
            .flat_map(|n| cuboid(v(0, 0, 0.5 * f64::from(n)), v(9, 7, 0.5 * f64::from(n + 1)), 1 + n as usize))
            .collect();
        let pose = random.pose([3.0, 300.0][round % 2]);
        let mesh = solid(&mapped(&posed(&pose, &layers), |point| point.map(|x| f64::from(x as f32))));
        let placed = PosedSolidMesh::new(&mesh, &Pose::IDENTITY, &context).unwrap();
        let (depth, ..) = placed.depth_at(&pose.apply(&v(4, 3, 0.9))).unwrap().unwrap();
        assert!((depth - 0.9).abs() < 1e-4, "round {round}: {depth}");
    }
}

#[test]
fn the_boundary_is_the_same_before_and_after_all_triangles_are_clipped() {
    let (mut random, context) = (Random::new(182), Context::default());
    let balls: Vec<Triangle> = (0..6).flat_map(|_| posed(&random.pose(0.6), &sphere(1.0, 6))).collect();
    let (much_asked, points) = (solid(&balls), [(); 3000].map(|()| random.in_cube()));
    let ask = |mesh, point| PosedSolidMesh::new(mesh, &Pose::IDENTITY, &context).unwrap().depth_at(point).unwrap();
    points.iter().for_each(|point| _ = ask(&much_asked, point));
    assert!(much_asked.solid(&context).unwrap().boundary.is_complete());
    let fresh = [(); 40].map(|()| solid(&balls));
    for (mesh, point) in fresh.iter().zip(&points) {
        assert_eq!(ask(mesh, point), ask(&much_asked, point));
    }
}

#[test]
fn a_cancelled_solid_is_not_kept() {
    let ball = solid(&sphere(1.0, 60));
    ball.topology().unwrap();
    let outcome = Context::run(Default::default(), Some(&|_, _| true), |context| {
        assert!(context.report_now().is_err());
        ball.solid(context).map(drop)
    });
    assert_eq!((outcome.unwrap_err().kind(), ball.has_solid()), (crate::runtime::error::ErrorKind::Cancelled, false));
}
