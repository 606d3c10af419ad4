//! Tests of the k-d tree against the BVH.

use super::*;
use crate::bsp::AxisBsp;
use crate::math::{Pose, Ray};
use crate::query::raycast::{Hit, Target, batch};
use crate::runtime::parallel::ThreadConfig;
use crate::runtime::simd::on_each_level;

/// A hit as text, which unlike `==` tells zeros of either sign apart.
fn bits(hit: Option<Hit>) -> String {
    format!("{hit:?}")
}

#[test]
fn rays_get_the_answers_of_the_bvh() {
    let (mut random, mut hits) = (Random::new(1), 0);
    for round in 0..120 {
        let mut plain = closed_mesh(&mut random, round);
        // A soup: holes, duplicates, and triangles across it all.
        plain.retain(|_| random.below(8) > 0);
        plain.extend_from_within(..plain.len() / 4);
        plain.extend((0..8).map(|_| [(); 3].map(|()| random.on_lattice(3))));
        random.0.shuffle(&mut plain);
        let distort = distortion(&mut random);
        let triangles = mapped(&plain, &distort);
        let (tree, shape) = (AxisBsp::new(&mesh(&triangles)).unwrap(), Shape::from(mesh(&triangles)));
        let spread = bounds_of(&triangles).magnitude() * [1.0, 100.0][random.below(2)];
        let pose = (random.below(3) == 0).then(|| random.pose(spread));
        let (ours, theirs) = (tree.posed(pose.as_ref()), Target::new(&shape, pose.as_ref()).unwrap());
        for _ in 0..200 {
            let [from, to] =
                [(); 2].map(|()| pose.unwrap_or(Pose::IDENTITY).apply(&hard_point(&mut random, &plain, &distort)));
            let (origin, dir) = match random.below(8) {
                0 => (from, Vec3::ith(random.below(3), [-1e-200, 1e50][random.below(2)])),
                1 => (to + (from - to) * 1e9, to - from),
                _ => (from, to - from),
            };
            let Ok(ray) = Ray::new(origin, dir) else { continue };
            let first = theirs.cast(&ray, f64::INFINITY).unwrap();
            hits += usize::from(first.is_some());
            for t_max in [f64::INFINITY, 1.0, first.map_or(0.0, |hit| hit.t)] {
                let found = on_each_level(|| ours.cast(&ray, t_max));
                assert_eq!(bits(found), bits(theirs.cast(&ray, t_max).unwrap()), "round {round}: {ray:?} to {t_max}");
            }
        }
    }
    assert!(hits > 10_000, "{hits}");
}

#[test]
fn a_large_tree_answers_a_batch_as_the_bvh_does() {
    let mut random = Random::new(2);
    let mut triangles = sphere(1.0, 50);
    triangles.push([v(1e9, 0, 0), v(1e9, 1, 0), v(1e9, 0, 1)]);
    let build =
        |threads: usize| ThreadConfig::new(threads, None).unwrap().run(|| AxisBsp::new(&mesh(&triangles)).unwrap());
    let (tree, shape) = (build(4), Shape::from(mesh(&triangles)));
    assert_eq!(tree.member_count(), build(1).member_count());
    let rays: Vec<Ray> = (0..3000).map(|_| Ray::new(random.in_cube() * 1.5, random.direction()).unwrap()).collect();
    let (pose, mut hits) = (random.pose(0.1), vec![None; rays.len()]);
    let target = tree.posed(Some(&pose));
    let query = |numbers, answer: &mut dyn FnMut(usize, _)| {
        let group: &[Ray] = &rays[numbers];
        group.iter().enumerate().for_each(|(at, ray)| answer(at, target.cast(ray, 2.0)));
        Ok(())
    };
    batch(None).run(&mut hits, query, |slot, hit| *slot = hit).unwrap();
    let target = Target::new(&shape, Some(&pose)).unwrap();
    rays.iter().zip(hits).for_each(|(ray, hit)| assert_eq!(hit, target.cast(ray, 2.0).unwrap()));
}

#[test]
fn triangles_that_all_cross_keep_the_tree_small() {
    let mut random = Random::new(3);
    let triangles: Vec<Triangle> = (0..1000).map(|_| [(); 3].map(|()| random.in_cube())).collect();
    assert!(AxisBsp::new(&mesh(&triangles)).unwrap().member_count() <= 24 * triangles.len());
}
