//! Tests of the OBB tree, for cases that the other mesh tests seldom reach when they fall back to it.

use super::*;
use crate::primitive::tri_tri_unshared;
use crate::runtime::context::Context;

/// Fans that may fold over, with some of their triangles repeated many times.
fn fans(random: &mut Random) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    for _ in 0..1 + random.below(3) {
        let (hub, turns, rise) = (random.on_lattice(1) * 0.5, [0.4, 1.0, 1.3][random.below(3)], random.below(2) as f64);
        let outer = |i: usize| {
            let angle = std::f64::consts::TAU * turns * i as f64 / 40.0;
            hub + v(angle.cos(), angle.sin(), rise * (3.0 * angle).sin())
        };
        triangles.extend((0..40).map(|i| [hub, outer(i), outer(i + 1)]));
    }
    let (repeated, position) = (triangles[random.below(40)], random.pose(1.0));
    triangles.extend(vec![repeated; random.below(30)]);
    random.0.shuffle(&mut triangles);
    if random.0.bool() { posed(&position, &triangles) } else { triangles }
}

/// Two meshes of the same triangles: one keeps to its BVH, and one falls back to the OBB tree at once.
fn with_each_tree(triangles: &[Triangle]) -> [Mesh; 2] {
    [1 << 40, 0]
        .map(|visit_budget| Mesh { obb_tree_cache: LazyObbTree::with_visit_budget(visit_budget), ..mesh(triangles) })
}

#[test]
fn fans_and_duplicates_have_the_same_pairs_in_either_tree() {
    let mut random = Random::new(30);
    for round in 0..60 {
        let (triangles, pose) = (fans(&mut random), random.pose(0.5));
        let (meshes, others) = (with_each_tree(&triangles), with_each_tree(&fans(&mut random)));
        let intersect =
            |&[i, j]: &TrianglePair| i < j && tri_tri_unshared(&triangles[i as usize], &triangles[j as usize]);
        let expected: Vec<_> = index_pairs(&triangles, &triangles).filter(intersect).collect();
        assert_eq!(listed(|visit| super::super::self_intersections(&meshes[1], visit)), expected, "round {round}");

        let [plain, obb_tree] = [0, 1].map(|which| {
            let a = PosedMesh { mesh: &meshes[which], pose: &Pose::IDENTITY };
            let b = PosedMesh { mesh: &others[which], pose: &pose };
            let duplicates = [a, b].map(|posed| &posed.mesh.topology().unwrap().duplicates);
            let is_wanted = |pair: TrianglePair| (0..2).all(|side| duplicates[side].original(pair[side]) == pair[side]);
            let originals = pairs_where(a, b, &is_wanted, &Context::default()).unwrap();
            (all_pairs(a, b), originals, distance(a, b, f64::INFINITY).unwrap())
        });
        assert_eq!(plain, obb_tree, "round {round}");
        assert_eq!(plain.0.first(), plain.1.first());
    }
}

#[test]
fn points_get_the_same_answers_from_either_tree() {
    let mut random = Random::new(31);
    let mut obb_traversals = 0;
    for round in 0..40 {
        let (scale, position) = scene(&mut random);
        let (mut triangles, pose) = part(&mut random, 700, scale, position, 1.0);
        triangles.extend(vec![triangles[0]; 600]);
        let meshes = with_each_tree(&triangles);
        for _ in 0..20 {
            let [a, b, c] = triangles[random.below(triangles.len())];
            let point =
                [a, (a + b + c) / 3.0][random.below(2)] + random.in_cube() * scale * [0.0, 1e-9, 0.1][round % 3];
            let [plain, obb_tree] = meshes.each_ref().map(|mesh| {
                crate::runtime::stats::start().unwrap();
                let nearest = mesh.nearest(&point, f64::INFINITY).map(|at| (at.distance, at.point, at.index));
                let mut crossings = Crossings(Vec::new());
                let dir = mesh.crossings_from(Some(&pose), &pose.apply(&point), &mut crossings);
                crossings.0.sort_unstable();
                ((nearest, dir.map(|dir| (dir, crossings.0))), crate::runtime::stats::stop().unwrap())
            });
            assert_eq!(plain.0, obb_tree.0, "round {round}");
            obb_traversals += usize::from(plain.1 != obb_tree.1);
        }
    }
    assert!(obb_traversals > 400, "{obb_traversals}");
}

#[test]
fn many_rays_do_not_each_try_all_of_a_mesh_that_is_too_small_for_its_bvh() {
    let (mut random, radius) = (Random::new(32), pow2(-850));
    let ball = mesh(&crate::testing::meshes::sphere(radius, 24));
    let mut rays = std::iter::repeat_with(|| Ray::in_range(random.in_cube() * radius / 2.0, random.direction()));
    rays.by_ref().take(400).for_each(|ray| assert!(ball.first_hit(&ray).is_some()));
    for ray in rays.take(20) {
        crate::runtime::stats::start().unwrap();
        let found = ball.first_hit(&ray);
        let [_, triangle_tests, ..] = crate::runtime::stats::stop().unwrap();
        assert!(triangle_tests < 700, "{triangle_tests}");
        assert_eq!(found, ball.raycast(None, &ray, f64::INFINITY, |hit| hit).map(|hit| hit.t));
    }
}

struct Crossings(Vec<(u32, i32)>);

impl crate::mesh::CrossingSink for Crossings {
    fn clear(&mut self) {
        self.0.clear();
    }

    fn add(&mut self, triangle: u32, sign: i32) {
        self.0.push((triangle, sign));
    }
}
