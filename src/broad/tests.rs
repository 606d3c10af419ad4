//! Tests of both broad phases against brute force.

use super::*;
use crate::math::Vec3;
use crate::runtime::error::ErrorKind;
use crate::runtime::parallel::ThreadConfig;
use crate::runtime::simd::on_each_level;
use crate::testing::{Random, v};

const SCENES: usize = 11;

/// About as many pairs as boxes, in layouts that each defeat some simple broad phase.
fn scene(kind: usize, count: usize, random: &mut Random) -> Vec<Aabb> {
    let spread = |random: &mut Random, free: Vec3| {
        random.in_cube().component_mul(&free) * (count as f64 / 2.0).powf(1.0 / free.sum())
    };
    let make = |n: usize| {
        let (cloud, half) = (spread(random, v(1, 1, 1)), random.in_cube().add_scalar(2.0) / 4.0);
        let (centre, half) = match kind {
            0 => (cloud, half),
            1 => (spread(random, v(0, 1, 1)), half),
            2 => (spread(random, v(0, 0, 1)), half),
            3 if n == count / 3 => (cloud, half * 1e9),
            3 => (cloud, half),
            4 => (cloud.map(f64::round), v(0.5, 0.5, [0.0, 0.5][n % 2])),
            5 => (cloud.add_scalar([0.0, 1e12, -3e14][n % 3]), half),
            6 => (cloud * 1e-200, half * 1e-200),
            7 => (spread(random, Vec3::ith(n % 3, 1.0)), half),
            8 => (spread(random, v(1, 1, 1) - Vec3::ith(n % 3, 1.0)), half),
            9 => (cloud * 0.5f64.powi(n as i32 % 4 * 20), half * 0.5f64.powi(n as i32 % 4 * 20)),
            _ if n.is_multiple_of(7) => return Aabb::EMPTY,
            _ => (cloud, if n.is_multiple_of(50) { half + Vec3::ith(n % 3, 20.0) } else { half }),
        };
        Aabb { min: centre - half, max: centre + half }
    };
    (0..count).map(make).collect()
}

fn brute_force(boxes: &[Aabb]) -> Vec<Pair> {
    let pairs = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| [a, b]));
    pairs.filter(|&[a, b]| boxes[a].meets(&boxes[b])).map(|pair| pair.map(|index| index as u32)).collect()
}

fn search(boxes: &[Aabb]) -> PairSearch<'_> {
    PairSearch::new(boxes, None, 1 << 24)
}

fn built(boxes: &[Aabb]) -> DynamicAabbTree {
    DynamicAabbTree::build(boxes.len(), |index| boxes[index]).unwrap()
}

#[test]
fn the_sweep_and_the_tree_equal_brute_force_from_frame_to_frame() {
    let (mut random, mut sweep, mut tree) = (Random::new(50), SweepAndPrune::default(), DynamicAabbTree::default());
    let mut all = vec![Aabb::EMPTY; 1500];
    for (kind, count) in (0..SCENES).flat_map(|kind| [0, 1, 2, 40, 1500].map(|count| (kind, count))) {
        let mut boxes = scene(kind, count, &mut random);
        for _ in 0..2 {
            let expected = brute_force(&boxes);
            assert!(count < 1500 || expected.len() > 50, "scene {kind}");
            assert_eq!(sweep.pairs(&search(&boxes)).unwrap(), expected, "scene {kind}");
            assert_eq!(on_each_level(|| SweepAndPrune::default().pairs(&search(&boxes)).unwrap()), expected);
            assert_eq!(search(&boxes).in_tree(&built(&boxes), 0.0).unwrap(), expected);
            for index in 0..all.len() {
                all[index] = boxes.get(index).copied().unwrap_or(Aabb::EMPTY);
                tree.set(index, &all[index]).unwrap();
            }
            tree.validate(&all);
            let queried: Vec<u32> = (0..count as u32).step_by(3).collect();
            let around: Vec<Pair> = expected.into_iter().filter(|[a, b]| a % 3 == 0 || b % 3 == 0).collect();
            assert_eq!(search(&boxes).around(&tree, 0.0, &queried).unwrap(), around);
            for bounds in boxes.iter_mut().filter(|bounds| !bounds.is_empty()) {
                let step = random.in_cube() * 0.02 * (bounds.max - bounds.min).max();
                *bounds = Aabb { min: bounds.min + step, max: bounds.max + step };
            }
        }
    }
}

#[test]
fn large_scenes_agree_on_any_thread_count() {
    let mut random = Random::new(51);
    for kind in 0..SCENES {
        let boxes = scene(kind, 40_000, &mut random);
        let expected = search(&boxes).in_tree(&built(&boxes), 0.0).unwrap();
        for threads in [1, 3] {
            let found =
                ThreadConfig::new(threads, None).unwrap().run(|| SweepAndPrune::default().pairs(&search(&boxes)));
            assert!(found.unwrap() == expected, "scene {kind}");
        }
    }
}

#[test]
fn the_tree_stays_low_when_boxes_come_in_order_or_coincide() {
    for position in [|n: f64| n, |_| 1.0, |n: f64| 1.01f64.powf(n), |n: f64| n * (n * 3.0).sin()] {
        let boxes: Vec<Aabb> = (0..4096).map(|n| Aabb::of_point(&v(position(n.into()), 0, 0))).collect();
        let mut tree = DynamicAabbTree::default();
        boxes.iter().enumerate().for_each(|(index, bounds)| tree.set(index, bounds).unwrap());
        assert!(tree.validate(&boxes) <= 36 && built(&boxes).validate(&boxes) <= 52);
    }
}

#[test]
fn too_many_pairs_are_refused_whether_or_not_a_filter_passes_them() {
    let boxes = vec![Aabb { min: v(0, 0, 0), max: v(1, 1, 1) }; 100];
    let (tree, none) = (built(&boxes), |_: Pair| false);
    for (accepts, least) in [(None, 4950), (Some(&none as _), 4950usize.div_ceil(REFUSED_FACTOR))] {
        let outcomes = |limit| {
            let search = || PairSearch::new(&boxes, accepts, limit);
            [SweepAndPrune::default().pairs(&search()), search().in_tree(&tree, 0.0)]
                .map(|found| Some(found.err()?.kind()))
        };
        assert_eq!((outcomes(least), outcomes(least - 1)), ([None; 2], [Some(ErrorKind::Limit); 2]));
    }
}
