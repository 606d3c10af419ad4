//! Builders, weights, refits and counts. The tests of each query against brute force use all of them too.

use super::*;
use crate::runtime::parallel::ThreadConfig;
use crate::runtime::stats::{self, Counts, Work};

fn counted(work: impl FnOnce()) -> Counts {
    stats::start().unwrap();
    work();
    stats::stop().unwrap()
}

fn with_threads<T>(count: usize, work: impl FnOnce() -> T) -> T {
    ThreadConfig::new(count, None).unwrap().run(work)
}

fn by(builder: Builder, triangles: &[Triangle]) -> Mesh {
    built(triangles, BuildOptions { builder, weights: None })
}

#[test]
fn no_builder_degrades_on_sorted_coincident_or_stray_triangles() {
    const COUNT: usize = 20_000;
    let mut random = Random::new(80);
    let unit = [v(-1, -1, -1), v(1, 1, -1), v(0, 1, 1)];
    let mut shuffled = sphere(1.0, 70);
    random.0.shuffle(&mut shuffled);
    let each = |position: &dyn Fn(f64, Vec3) -> Vec3| (0..COUNT).map(|i| unit.map(|p| position(i as f64, p))).collect();
    let inputs: [Vec<Triangle>; 9] = [
        each(&|_, p| p),
        each(&|_, _| v(1, 2, 3)),
        each(&|i, p| p * (1.0 + i)),
        each(&|i, p| p + v(i, 0, 0)),
        each(&|i, p| p + v(i * i, 0, 0)),
        each(&|i, p| (p + v(1e3, 0, 0)) * 1.001f64.powf(i)),
        grid(100, 100, |i, j| v(i as f64, j as f64, 0)),
        [&shuffled[..], &[unit.map(|p| p + v(1e7, 0, 0))]].concat(),
        shuffled,
    ];
    for (number, triangles) in inputs.iter().enumerate() {
        let rays: Vec<Ray> = (0..200)
            .filter_map(|_| Ray::new(triangles[random.below(triangles.len())][0], random.direction()).ok())
            .collect();
        let costs = BUILDERS.map(|builder| {
            let mesh = by(builder, triangles);
            let info = mesh.tree_info();
            // Nested boxes are best served by a lopsided tree, but a chain would have hundreds of levels.
            assert!(info.depth <= 24, "input {number}, {builder:?}: depth {}", info.depth);
            assert!(mesh.bytes() <= 130 * triangles.len(), "input {number}, {builder:?}: {} bytes", mesh.bytes());
            let cast = |ray| _ = mesh.raycast(None, ray, f64::INFINITY, |hit| hit);
            // Among coincident triangles a ray must test all, which is slow and tells nothing.
            let boxes = counted(|| rays.iter().filter(|_| number > 2).for_each(cast))[Work::BoxTests as usize];
            (info.cost, boxes as f64)
        });
        let is_near_best = |cost: &(f64, f64)| cost.0 <= 2.0 * costs[0].0 && cost.1 <= 2.0 * costs[0].1;
        assert!(costs.iter().all(is_near_best), "input {number}: {costs:?}");
    }
}

#[test]
fn trees_and_counts_do_not_depend_on_the_threads() {
    let mut triangles = sphere(1.0, 80);
    triangles.extend(cuboid(v(0, 0, 0), v(1, 1, 1), 2));
    for builder in BUILDERS {
        let [alone, together] = [1, 3].map(|threads| {
            let mut seen = (0.0, Vec::new());
            let counts = counted(|| {
                with_threads(threads, || {
                    let mesh = by(builder, &triangles).deformed(triangles.as_flattened(), Rebuild::Never).unwrap();
                    seen = (mesh.tree_info().cost, listed(|visit| self_intersections(&mesh, visit)));
                })
            });
            (seen, counts)
        });
        assert!(alone == together && alone.1.iter().all(|&count| count > 0), "{builder:?}");
    }
}

#[test]
fn weights_shorten_the_path_to_a_heavy_region() {
    let (ball, mut random) = (sphere(1.0, 70), Random::new(81));
    let targets = [(); 6].map(|()| random.direction());
    for builder in BUILDERS {
        let box_tests = |target: &Vec3, weight: f64| {
            let weights: Vec<f64> =
                ball.iter().map(|t| if (t[0] - target).norm() < 0.05 { weight } else { 0.0 }).collect();
            let mesh = built(&ball, BuildOptions { builder, weights: Weights::new(&weights).unwrap() });
            let (mesh, mut random) = (mesh.deformed(ball.as_flattened(), Rebuild::Always).unwrap(), Random::new(83));
            let mut cast = || {
                let ray = Ray::new((target + random.in_cube() * 0.02) * 2.0, -target).unwrap();
                assert!(mesh.raycast(None, &ray, 1.5, |hit| hit).is_some());
            };
            counted(|| (0..200).for_each(|_| cast()))[Work::BoxTests as usize] as f64
        };
        let [plain, weighted] =
            [0.0, 1e300].map(|weight| targets.iter().map(|target| box_tests(target, weight)).sum::<f64>());
        assert!(weighted < 0.8 * plain, "{builder:?}: {weighted} against {plain}");
    }
}

#[test]
fn a_tree_is_rebuilt_once_it_has_decayed() {
    let mut ball = sphere(1.0, 20);
    let first = by(Builder::BottomUp, &ball).with_deflection(0.5);
    let bent: Vec<Vec3> = ball.as_flattened().iter().map(|p| v(p.x + 0.2 * p.z * p.z, p.y, p.z) * 1e6).collect();
    let second = first.deformed(&bent, Rebuild::WhenDecayed).unwrap();
    assert_eq!((second.refits(), second.bounds()), (1, &Aabb::of_points(&bent)));

    // Slow decay adds up, since the measure is the tree as it was built.
    let (mut mesh, mut random, mut most) = (second, Random::new(82), 0);
    for _ in 0..100 {
        let (i, j) = (random.below(ball.len()), random.below(ball.len()));
        ball.swap(i, j);
        mesh = mesh.deformed(ball.as_flattened(), Rebuild::WhenDecayed).unwrap();
        validate(&mesh, &ball);
        assert!(mesh.tree_info().cost <= 1.6 * first.tree_info().cost);
        most = most.max(mesh.refits());
    }
    assert!((3..50).contains(&most), "{most}");
    assert_eq!((mesh.deflection, mesh.source().build_options.builder), (0.5, Builder::BottomUp));
    assert!(first.deformed(&bent[1..], Rebuild::Never).is_err());
}

#[test]
fn counts_and_costs_are_those_of_a_small_tree() {
    // Two leaves with unit cubes for boxes, in a root box of 4 by 1 by 1.
    let slant = |x: f64| [v(x, 0, 0), v(x + 1.0, 1, 0), v(x, 1, 1)];
    let mut mesh = None;
    assert_eq!(
        counted(|| mesh = Some(by(Builder::TopDown, &[[slant(0.0); 4], [slant(3.0); 4]].concat()))),
        [0, 0, 0, 3]
    );
    let (mesh, ray) = (mesh.unwrap(), Ray::new(v(0.25, 0.125, 5), v(0, 0, -1)).unwrap());
    let TreeInfo { nodes, leaves, depth, cost } = mesh.tree_info();
    assert!((nodes, leaves, depth) == (1, 2, 1) && (cost - 15.0 / 9.0).abs() < 1e-5);
    assert_eq!(counted(|| assert!(mesh.raycast(None, &ray, 9.0, |hit| hit).is_none())), [2, 4, 0, 0]);
    let grazing = Ray::new(v(0.5, 0.5, 5), v(0, 0, -1)).unwrap();
    assert!(counted(|| assert!(mesh.raycast(None, &grazing, 9.0, |hit| hit).is_some()))[2] >= 4);
    assert_eq!(counted(|| std::thread::scope(|s| drop(s.spawn(|| mesh.raycast(None, &ray, 9.0, |hit| hit))))), [0; 4]);
}

#[test]
fn a_far_outlier_costs_a_ray_few_triangle_tests() {
    let (mut random, mut triangles) = (Random::new(33), sphere(1.0, 60));
    triangles.push([v(1e11, 0, 0), v(1e11, 1, 0), v(1e11, 0, 1)]);
    let mesh = mesh(&triangles);
    let counts = counted(|| {
        for origin in (0..200).map(|_| random.direction() * 3.0) {
            assert!(mesh.raycast(None, &Ray::new(origin, -origin).unwrap(), 1.0, |hit| hit.is_some()));
        }
    });
    assert!(counts[Work::TriangleTests as usize] < 200 * 20, "{counts:?}");
}
