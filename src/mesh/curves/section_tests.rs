//! Tests of the gaps and the loops of sections, against closed forms.

use super::*;
use crate::math::{Pose, pow2};
use crate::testing::blocks::Blocks;
use crate::testing::meshes::{cuboid, flipped, mesh};
use crate::testing::{Random, v};

fn section(triangles: &[Triangle], pose: &Pose, height: f64, max_gap: f64) -> Curves {
    let [x, y] = [Vec3::x(), Vec3::y()].map(|axis| pose.rotation() * axis);
    let plane = Plane::new(pose.apply(&v(0, 0, height)), x.cross(&y)).unwrap();
    of_plane(PosedMesh { mesh: &mesh(triangles), pose }, &plane, max_gap).unwrap()
}

#[test]
fn the_loops_of_a_cracked_solid_close_and_sum_to_its_area() {
    let mut random = Random::new(230);
    for round in 0..300 {
        let blocks = Blocks::random(&mut random, 8, 6);
        let (jitter, max_gap) = [(0.0, 0.0), (pow2(-48), 0.0), (1e-4, 1e-2)][round % 3];
        let skin = blocks.skin().into_iter();
        let triangles: Vec<Triangle> = skin.map(|corners| corners.map(|p| p + random.in_cube() * jitter)).collect();
        let (pose, level) = (random.pose(10.0), random.below(6) as f64);
        let found = section(&triangles, &pose, level + 0.3, max_gap);
        let expected = blocks.cubes(true).iter().filter(|cube| cube.min.z == level).count() as f64;
        assert!(found.polylines.iter().all(|line| line.is_closed), "{round}");
        let area: f64 = found.loops.iter().map(|one| one.area).sum();
        assert!((area - expected).abs() <= 1e-3 + 100.0 * jitter, "{round}: {area} {expected}");
        let is_bridged = found.polylines.iter().flat_map(|line| &line.triangles).any(|pair| pair[0] == NO_TRIANGLE);
        assert_eq!(is_bridged, max_gap > 0.0 && expected > 0.0);
        if is_bridged {
            assert!(section(&triangles, &pose, level + 0.3, 0.0).loops.iter().all(|one| one.area == 0.0));
        }
    }
}

#[test]
fn a_hole_names_its_outline_whichever_way_the_mesh_faces() {
    let square = |x: f64, half: f64| cuboid(v(x - half, -half, -half), v(x + half, half, half), 2);
    // A plate with a hole, an island in that with a hole of its own, and a body that overlaps the plate from within.
    let parts = [square(0.0, 9.0), flipped(&square(0.0, 5.0)), square(0.0, 3.0), flipped(&square(0.0, 1.0))];
    let triangles = [parts.concat(), square(7.0, 0.5)].concat();
    for triangles in [flipped(&triangles), triangles] {
        let loops = section(&triangles, &Pose::IDENTITY, 0.25, 0.0).loops;
        let mut found: Vec<_> =
            loops.iter().map(|one| (one.area.round(), one.outline.map(|at| loops[at as usize].area.round()))).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(found, [(-100.0, Some(324.0)), (-4.0, Some(36.0)), (1.0, None), (36.0, None), (324.0, None)]);
    }
}

#[test]
fn a_cracked_face_in_the_plane_belongs_to_the_section() {
    let mut random = Random::new(239);
    for round in 0..200 {
        let loosened = |corners: Triangle| corners.map(|p| p + random.on_lattice(1) * pow2(-50));
        let triangles: Vec<Triangle> = cuboid(v(1, 1, 1), v(3, 4, 2), 2).into_iter().map(loosened).collect();
        let found = section(&triangles, &Pose::IDENTITY, [1.0, 2.0][round % 2], 0.0);
        assert!(found.polylines.iter().all(|line| line.is_closed), "{round}");
    }
}
