//! The tree must change nothing: each query equals a loop over all posed triangles.

mod hierarchy;
mod obb_tree;
mod self_intersection;

use super::*;
use crate::bvh::Builder;
use crate::math::{Ray, pow2};
use crate::primitive::exact_distance::FeatureDistance;
use crate::primitive::{ray_triangles, tri_tri};
use crate::runtime::simd::on_each_level;
use crate::testing::meshes::{cuboid, grid, mesh, sphere};
use crate::testing::{Random, moved, pose, posed, v};
use std::ops::ControlFlow;

const BUILDERS: [Builder; 3] = [Builder::TopDown, Builder::BottomUp, Builder::Insertion];

fn validate(mesh: &Mesh, triangles: &[Triangle]) {
    let member = |leaf: &Leaf, lane: usize| {
        assert_eq!(leaf.triangle(lane), triangles[leaf.indices[lane] as usize]);
        (leaf.indices[lane], Aabb::of_triangle(&leaf.triangle(lane)))
    };
    assert_eq!(mesh.bounds, Aabb::of_points(triangles.as_flattened()));
    let tree = mesh.tree.as_ref().unwrap();
    tree.validate(triangles.len(), |leaf| lanes(leaf.mask).map(|lane| member(leaf, lane)).collect());
}

fn built(triangles: &[Triangle], build_options: BuildOptions) -> Mesh {
    let mesh = Mesh::with_options(triangles.as_flattened(), Faces::Soup(triangles.len()), build_options).unwrap();
    validate(&mesh, triangles);
    mesh
}

/// A mesh with a random BVH, which may soon fall back to the OBB tree.
fn any_tree(random: &mut Random, triangles: &[Triangle]) -> Mesh {
    let visit_budget = [0, 0, 9, 1 << 40][random.below(4)];
    Mesh { obb_tree_cache: LazyObbTree::with_visit_budget(visit_budget), ..any_bvh(random, triangles) }
}

/// A mesh built by a random builder, perhaps with weights, and perhaps refitted from unrelated triangles.
fn any_bvh(random: &mut Random, triangles: &[Triangle]) -> Mesh {
    let weights: Vec<f64> = triangles.iter().map(|_| random.between(-9.0, 9.0).max(0.0).powi(9)).collect();
    let build_options = BuildOptions {
        builder: BUILDERS[random.below(3)],
        weights: Weights::new(&weights).unwrap().filter(|_| random.0.bool()),
    };
    if random.below(4) > 0 {
        return built(triangles, build_options);
    }
    let mesh = built(&soup(random, triangles.len()), build_options)
        .deformed(triangles.as_flattened(), Rebuild::Never)
        .unwrap();
    validate(&mesh, triangles);
    mesh
}

/// Soups about 2 units across, each hard in its own way.
fn soup(random: &mut Random, count: usize) -> Vec<Triangle> {
    let kind = random.below(7);
    let triangle = |i: usize| match kind {
        0 => {
            let at = random.on_lattice(3);
            [(); 3].map(|()| (at + random.on_lattice(1)) * 0.25)
        }
        1 => {
            let (p, q) = (random.in_cube(), random.in_cube());
            [p, q, -(p + q)]
        }
        2 => [(); 3].map(|()| random.in_cube() * pow2(-(i as i32) / 2)),
        3 => [v(0, 0, 0), v(1, 0, 0), v(0, 1, 0)],
        4 => {
            let (p, q) = (random.in_cube(), random.in_cube());
            [p, q, q + random.in_cube() * 1e-12]
        }
        _ => {
            let at = random.in_cube() * if kind == 5 && i == 7 { 1e9 } else { 1.0 };
            [(); 3].map(|()| at + random.in_cube() * 0.2)
        }
    };
    (0..count).map(triangle).collect()
}

/// A soup and a pose that puts it within `spread` of `position`, at the given scale. Its own origin may be far away.
fn part(random: &mut Random, count: usize, scale: f64, position: Vec3, spread: f64) -> (Vec<Triangle>, Pose) {
    let home = random.on_lattice(1) * [0.0, 0.0, 1e9][random.below(3)] * scale;
    let triangles = soup(random, count).iter().map(|t| t.map(|p| p * scale + home)).collect();
    let (rotation, shift) = match random.below(3) {
        0 => (Pose::IDENTITY.rotation(), random.on_lattice(4) * 0.25 * spread),
        _ => (random.pose(0.0).rotation(), random.in_cube() * spread),
    };
    (triangles, pose(rotation, position + shift * scale - rotation * home))
}

fn scene(random: &mut Random) -> (f64, Vec3) {
    let scale = [1.0, 1.0, 1.0, pow2(60), pow2(-60), pow2(-500)][random.below(6)];
    (scale, random.on_lattice(1) * [0.0, 1e3, 1e9][random.below(3)] * scale)
}

fn distance(a: PosedMesh, b: PosedMesh, limit: f64) -> Result<Option<Separation>> {
    super::distance(a, b, limit, &crate::runtime::context::Context::default())
}

fn all_pairs(a: PosedMesh, b: PosedMesh) -> Vec<TrianglePair> {
    listed(|visit| triangle_pairs(a, b, visit))
}

fn listed(query: impl FnOnce(&mut dyn FnMut(&[TrianglePair]) -> ControlFlow<()>) -> Result<bool>) -> Vec<TrianglePair> {
    let mut found = Vec::new();
    let any = query(&mut |pairs| {
        found.extend(pairs);
        ControlFlow::Continue(())
    });
    assert_eq!(any.unwrap(), !found.is_empty());
    found
}

fn index_pairs(a: &[Triangle], b: &[Triangle]) -> impl Iterator<Item = TrianglePair> {
    let count = b.len() as u32;
    (0..a.len() as u32).flat_map(move |i| (0..count).map(move |j| [i, j]))
}

#[test]
fn rays_equal_brute_force() {
    let mut random = Random::new(20);
    let mut hits = 0;
    for round in 0..150 {
        let (scale, position) = scene(&mut random);
        let (triangles, pose) = part(&mut random, 1 + round, scale, position, 1.0);
        let (mesh, world) = (any_tree(&mut random, &triangles), posed(&pose, &triangles));
        for _ in 0..40 {
            let [a, b, c] = world[random.below(world.len())];
            let target = [a, (a + b) / 2.0, (a + b + c) / 3.0][random.below(3)];
            let away = if random.0.bool() { random.on_lattice(1) } else { random.in_cube() };
            let origin = target + away * [1e-3, 3.0, 100.0, 1e4, 1e11][random.below(5)] * scale;
            let speed = [1.0, 1e-20, 1e20, 1e-9 / scale, 1e9 / scale][random.below(5)];
            let Ok(ray) = Ray::new(origin, (target - origin) * speed) else { continue };
            let mut expected = ray_triangles(&ray, &world);
            expected.iter_mut().filter(|_| pose.is_mirror()).for_each(|hit| hit.normal = -hit.normal);
            let cast = |t_max| on_each_level(|| mesh.raycast(Some(&pose), &ray, t_max, |hit| hit));
            assert_eq!(cast(f64::INFINITY), expected, "round {round}: {ray:?}");
            if let Some(hit) = expected.filter(|hit| hit.t * crate::math::length(ray.dir()) > 1e-4 * scale) {
                assert_eq!(cast(hit.t * 1.01), expected, "round {round}: {ray:?}");
                assert_eq!(cast(hit.t * 0.99), None, "round {round}: {ray:?}");
                hits += 1;
            }
        }
    }
    assert!(hits > 2000);
}

#[test]
fn interleaved_rays_get_the_hits_that_they_get_alone() {
    let (mut random, mut hits) = (Random::new(27), 0);
    for count in 0..60 {
        let (triangles, pose) = (sphere(1.0, 3 + count % 20), random.pose(0.3));
        let mesh = if count == 9 { mesh(&[]) } else { any_tree(&mut random, &triangles) };
        let (caster, t_max) = (MeshRaycaster::new(&mesh, Some(&pose).filter(|_| count % 3 > 0)), [1.0, 9.0][count % 2]);
        let rays: Vec<_> = (0..count).map(|_| Ray::in_range(random.on_lattice(2) / 2.0, random.direction())).collect();
        let found = on_each_level(|| {
            let mut found = Vec::new();
            caster.cast_each(&rays, [0.0, t_max], |at, hit| found.push((at, hit)));
            found.sort_by_key(|answer| answer.0);
            found
        });
        assert_eq!(found, rays.iter().map(|ray| caster.cast_after(ray, 0.0, t_max)).enumerate().collect::<Vec<_>>());
        hits += found.iter().filter(|answer| answer.1.is_some()).count();
    }
    assert!(hits > 400, "{hits}");
}

#[test]
fn pairs_equal_brute_force() {
    let mut random = Random::new(21);
    let mut most = 0;
    for round in 0..250 {
        let (scale, position) = scene(&mut random);
        let [(a, pose_a), (b, pose_b)] =
            [70, 1 + round % 90].map(|count| part(&mut random, count, scale, position, 0.5));
        let (world_a, world_b) = (posed(&pose_a, &a), posed(&pose_b, &b));
        let expected: Vec<_> =
            index_pairs(&a, &b).filter(|&[i, j]| tri_tri(&world_a[i as usize], &world_b[j as usize])).collect();
        let [a, b] = [a, b].map(|triangles| any_tree(&mut random, &triangles));
        let (a, b) = (PosedMesh { mesh: &a, pose: &pose_a }, PosedMesh { mesh: &b, pose: &pose_b });
        assert_eq!(on_each_level(|| all_pairs(a, b)), expected, "round {round}");
        assert_eq!(on_each_level(|| intersect(a, b)), !expected.is_empty(), "round {round}");
        let touching = distance(a, b, 0.0).unwrap();
        assert_eq!(touching.map(|found| found.triangles), expected.first().map(|pair| pair.map(Some)), "round {round}");
        if touching.is_some() {
            assert_eq!(distance(a, b, f64::INFINITY).unwrap(), touching, "round {round}");
        }
        most = most.max(expected.len());
    }
    assert!(most > 2000, "the streamed path has not run");
}

#[test]
fn flat_leaves_that_only_rounding_joins_are_not_separated() {
    let (mut random, mut hits) = (Random::new(24), 0);
    for round in 0..3000 {
        let (scale, position) = scene(&mut random);
        let turn = random.pose(0.0).rotation().map(|x| if round % 2 == 0 { x } else { f64::from(x as f32) });
        // Both lie in one plane, and each is far from its own origin in its own way.
        let [(a, pose_a), (b, pose_b)] = [(); 2].map(|()| {
            let home = random.in_cube() * [0.0, 10.0, 1e6][random.below(3)] * scale;
            let corner = |random: &mut Random| home + random.in_cube().component_mul(&v(1, 1, 0)) * scale;
            ([[(); 3].map(|()| corner(&mut random))], pose(turn, position - turn * home))
        });
        let expected = tri_tri(&posed(&pose_a, &a)[0], &posed(&pose_b, &b)[0]);
        let (a, b) = (PosedMesh { mesh: &mesh(&a), pose: &pose_a }, PosedMesh { mesh: &mesh(&b), pose: &pose_b });
        assert_eq!(on_each_level(|| intersect(a, b)), expected, "round {round}");
        hits += usize::from(expected);
    }
    assert!((300..2700).contains(&hits), "{hits}");
}

#[test]
fn far_meshes_are_measured_to_a_fraction_of_their_distance() {
    let mut random = Random::new(26);
    for _ in 0..100 {
        let [a, b] = [(); 2].map(|()| [(); 5].map(|()| [(); 3].map(|()| random.in_cube())));
        let pose = moved(random.direction() * 1e13);
        let world_b = posed(&pose, &b);
        let pairs = a.iter().flat_map(|a| world_b.iter().map(move |b| (a, b)));
        let exact = pairs.fold(f64::MAX, |least, (a, b)| FeatureDistance::shortest(a, b, least).unwrap_or(least));
        let (a, b) = (PosedMesh { mesh: &mesh(&a), pose: &Pose::IDENTITY }, PosedMesh { mesh: &mesh(&b), pose: &pose });
        let found = distance(a, b, f64::INFINITY).unwrap().unwrap().distance;
        assert!(exact <= found && found <= exact * (1.0 + 1e-13), "{found} for {exact}");
    }
}

#[test]
fn distances_equal_brute_force() {
    let mut random = Random::new(22);
    let mut apart = 0;
    for round in 0..150 {
        let (scale, position) = scene(&mut random);
        let [(a, pose_a), (b, pose_b)] =
            [20, 1 + round % 20].map(|count| part(&mut random, count, scale, position, 2.0));
        let (world_a, world_b) = (posed(&pose_a, &a), posed(&pose_b, &b));
        let pairs: Vec<_> = index_pairs(&a, &b).map(|[i, j]| (&world_a[i as usize], &world_b[j as usize])).collect();
        if pairs.iter().any(|(a, b)| tri_tri(a, b)) {
            continue;
        }
        let exact =
            pairs.iter().fold(f64::MAX, |least, (a, b)| FeatureDistance::shortest(a, b, least).unwrap_or(least));
        let [a, b] = [a, b].map(|triangles| any_tree(&mut random, &triangles));
        let (a, b) = (PosedMesh { mesh: &a, pose: &pose_a }, PosedMesh { mesh: &b, pose: &pose_b });
        let found = on_each_level(|| distance(a, b, f64::INFINITY).unwrap()).unwrap();
        assert!(
            exact <= found.distance && found.distance <= exact + 1e-12 * scale,
            "round {round}: {found:?} for {exact}"
        );
        let between = crate::math::length(&(found.points[1] - found.points[0]));
        assert!(
            (between - exact).abs()
                <= 1e-12 * scale + 1e-15 * position.norm().max(crate::math::max_abs(&found.points[0]))
        );
        assert_eq!(distance(a, b, exact).unwrap().map(|found| found.distance), Some(exact), "round {round}");
        assert_eq!(distance(a, b, exact.next_down()).unwrap(), None, "round {round}");
        apart += 1;
    }
    assert!(apart > 80);
}

#[test]
fn parallel_faces_tie_at_the_lowest_indices() {
    let sheet = mesh(&grid(30, 30, |i, j| v(i as f64 * 0.1, j as f64 * 0.1, 0)));
    let (a, b) =
        (PosedMesh { mesh: &sheet, pose: &Pose::IDENTITY }, PosedMesh { mesh: &sheet, pose: &moved(v(0, 0, 0.3)) });
    let found = distance(a, b, 0.3).unwrap().unwrap();
    assert_eq!((found.distance, found.triangles), (0.3, [Some(0); 2]));
}

#[test]
fn no_ray_slips_out_of_a_closed_mesh() {
    let mut random = Random::new(23);
    let ball = sphere(20.0, 12);
    let (mesh, pose) = (mesh(&ball), random.pose(100.0));
    let origin = pose.apply(&random.in_cube());
    for [a, b, _] in posed(&pose, &ball) {
        for target in [a, (a + b) / 2.0] {
            let ray = Ray::new(origin, target - origin).unwrap();
            let hit = mesh.raycast(Some(&pose), &ray, f64::INFINITY, |hit| hit).unwrap();
            assert!((hit.t - 1.0).abs() < 1e-9 && hit.normal.dot(ray.dir()) > 0.0);
        }
    }
}

#[test]
fn rays_along_the_faces_of_a_box_hit_it_and_t_max_is_inclusive() {
    let cube = mesh(&cuboid(v(0, 0, 0), v(1, 1, 1), 3));
    for (origin, dir, t) in
        [(v(0, 0.5, -1), v(0, 0, 1), 1.0), (v(1, 1, 3), v(-0.0, 0, -1), 2.0), (v(1, 0.25, 2), v(0, -0.0, -2), 0.5)]
    {
        let cast = |t_max: f64| cube.raycast(None, &Ray::new(origin, dir).unwrap(), t_max, |hit| hit).map(|hit| hit.t);
        assert_eq!((cast(t), cast(t.next_down())), (Some(t), None));
    }
}

#[test]
fn a_threaded_build_finds_every_triangle_and_is_compact() {
    let ball = sphere(1.0, 100);
    let mesh = mesh(&ball);
    assert!(mesh.tree.as_ref().unwrap().bytes() <= 130 * ball.len());
    for (index, [a, b, c]) in ball.iter().enumerate().filter(|(_, t)| !crate::exact::is_degenerate(t)) {
        let hit = mesh.raycast(None, &Ray::new(Vec3::zeros(), a + b + c).unwrap(), 1.0, |hit| hit);
        assert_eq!(hit.map(|hit| hit.triangle), Some(index));
    }
}

#[test]
fn an_empty_mesh_intersects_nothing() {
    let (empty, ball) = (mesh(&[]), mesh(&sphere(1.0, 4)));
    let (a, b) = (PosedMesh { mesh: &empty, pose: &Pose::IDENTITY }, PosedMesh { mesh: &ball, pose: &Pose::IDENTITY });
    assert!(!intersect(a, b) && all_pairs(b, a).is_empty());
    assert_eq!(distance(a, b, f64::INFINITY).unwrap(), None);
    assert_eq!(empty.raycast(None, &Ray::new(v(0, 0, 0), v(1, 0, 0)).unwrap(), 1.0, |hit| hit), None);
}
