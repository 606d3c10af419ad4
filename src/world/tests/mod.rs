//! Tests of a world's lists against a brute-force model.

mod hosted;
mod motion;
mod queries;

use super::pair_cache::PairCache;
use super::*;
use crate::check::{self, CheckOptions};
use crate::convex::Convex;
use crate::math::Vec3;
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::ErrorKind;
use crate::testing::meshes::{cuboid, mesh, sphere};
use crate::testing::{Random, moved, pose, v};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

const ALL: Selection = Selection { groups: u64::MAX, ignored: &[] };

fn new_world() -> World {
    World::new(BroadPhase::Auto, DEFAULT_MAX_PAIRS)
}

fn cube() -> Arc<Shape> {
    Arc::new(Shape::from(mesh(&cuboid(v(0, 0, 0), v(1, 1, 1), 1))))
}

fn shapes() -> Vec<Arc<Shape>> {
    let meshes = [sphere(0.8, 3), vec![]].map(|triangles| Shape::from(mesh(&triangles)));
    let convex = [Convex::cuboid(v(0.5, 1, 0.5)), Convex::sphere(0.5), Convex::cylinder(0.5, 1.0)];
    meshes.into_iter().chain(convex.map(|shape| shape.unwrap().into())).map(Arc::new).chain([cube(), cube()]).collect()
}

fn any_pose(random: &mut Random) -> Pose {
    if random.0.bool() { random.pose(4.0) } else { moved(random.on_lattice(4)) }
}

fn any_options(random: &mut Random) -> BodyOptions {
    BodyOptions {
        groups: 1 + random.below(7) as u64,
        ignored_groups: [0, 0, 2, 4][random.below(4)],
        user: 7,
        is_static: random.below(8) > 0,
        is_enabled: random.below(5) > 0,
        bounds_kind: [BoundsKind::Quick, BoundsKind::Tight, BoundsKind::AnyRotation][random.below(3)],
    }
}

/// A naive model of what a world should hold.
#[derive(Default)]
struct Model {
    bodies: BTreeMap<BodyId, (Arc<Shape>, Pose, BodyOptions)>,
    ignored: BTreeSet<BodyPair>,
    filter: PairFilter,
}

impl Model {
    fn posed(&self, id: BodyId) -> PosedShape<'_> {
        PosedShape { shape: &self.bodies[&id].0, pose: &self.bodies[&id].1 }
    }

    fn pairs(&self) -> impl Iterator<Item = BodyPair> {
        let all = self.bodies.keys().flat_map(|&a| self.bodies.range(a + 1..).map(move |(&b, _)| [a, b]));
        all.filter(|pair| {
            let ([a, b], [first, second]) = (pair.map(|id| self.bodies[&id].2), self.filter.sets);
            let takes = |a: BodyOptions, b: BodyOptions| a.is_enabled && a.ignored_groups & b.groups == 0;
            let spans = |a: BodyOptions, b: BodyOptions| a.groups & first != 0 && b.groups & second != 0;
            let is_skipped = self.filter.skips_static && a.is_static && b.is_static;
            takes(a, b) && takes(b, a) && (spans(a, b) || spans(b, a)) && !is_skipped && !self.ignored.contains(pair)
        })
    }

    /// One random change, to the model and to each world.
    fn change(&mut self, worlds: &mut [World], shapes: &[Arc<Shape>], random: &mut Random) {
        let mut each = |change: &dyn Fn(&mut World) -> Result<()>| worlds.iter_mut().for_each(|w| change(w).unwrap());
        let ids: Vec<BodyId> = self.bodies.keys().copied().collect();
        let (shape, new_pose) = (&shapes[random.below(shapes.len())], any_pose(random));
        if random.below(30) + 40 > ids.len() + 10 {
            let new = Cell::new(0);
            each(&|world| world.add(shape.clone(), &new_pose).map(|id| new.set(id)));
            return assert!(self.bodies.insert(new.get(), (shape.clone(), new_pose, BodyOptions::default())).is_none());
        }
        let (id, other) = (ids[random.below(ids.len())], ids[random.below(ids.len())]);
        let body = self.bodies.get_mut(&id).unwrap();
        match random.below(40) {
            0..8 => {
                self.bodies.remove(&id);
                each(&|world| world.remove(id));
            }
            8..18 => {
                body.2 = any_options(random);
                each(&|world| world.set_options(id, body.2));
            }
            18..20 => {
                body.0 = shape.clone();
                each(&|world| world.set_shape(id, shape.clone()));
            }
            20..24 => {
                let mut near = ids.iter().filter(|&&b| id < b && intersect(self.posed(id), self.posed(b)));
                let Some(&b) = near.next().or((id < other).then_some(&other)) else { return };
                let is_ignored = self.ignored.insert([id, b]) || !self.ignored.remove(&[id, b]);
                each(&|world| world.set_pair_ignored(b, id, is_ignored));
            }
            24 => {
                let sets = [(); 2].map(|()| [u64::MAX, u64::MAX, 1, 4][random.below(4)]);
                self.filter = PairFilter { skips_static: random.below(3) == 0, sets };
                each(&|world| Ok(()).map(|()| world.set_pair_filter(self.filter)));
            }
            25 => {
                self.bodies.values_mut().for_each(|body| body.1 = any_pose(random));
                each(&|world| world.set_poses(&ids, |at| self.bodies[&ids[at]].1));
            }
            kind => {
                body.1 = if kind % 2 == 0 { new_pose } else { pose(random.rotation(), body.1.translation()) };
                each(&|world| world.set_poses(&[id], |_| body.1));
            }
        }
    }
}

fn intersect(a: PosedShape, b: PosedShape) -> bool {
    query::intersect(a, b).unwrap()
}

/// Updates one of a world's lists, and checks that its changes lead from the old list to the new, which `copy` follows.
fn updated<V: Copy + PartialEq>(
    world: &mut World,
    select: fn(&World) -> &PairCache<V>,
    copy: &mut Vec<(BodyPair, V)>,
    update: impl FnOnce(&mut World) -> Result<()>,
) {
    let old = copy.clone();
    update(world).unwrap();
    select(world).update_copy(copy, |pair, value| (pair, *value));
    assert!(copy.iter().map(|item| &item.0).eq(select(world).pairs()));
    let only =
        |a: &[(BodyPair, V)], b: &[(BodyPair, V)]| a.iter().filter(|x| !b.contains(x)).map(|x| x.0).collect::<Vec<_>>();
    assert_eq!(select(world).changes(V::eq).unwrap(), [only(copy, &old), only(&old, copy)]);
}

#[test]
fn each_list_equals_brute_force_through_thousands_of_changes() {
    let (mut random, mut model, shapes) = (Random::new(30), Model::default(), shapes());
    let mut worlds = [BroadPhase::Auto, BroadPhase::Sweep, BroadPhase::Tree].map(|kind| World::new(kind, 10_000));
    let mut copies = [(); 3].map(|()| (Vec::new(), Vec::new(), Vec::<(BodyPair, Judged)>::new()));
    let mut totals = [0; 3];
    for step in 0..3000 {
        model.change(&mut worlds, &shapes, &mut random);
        if random.below(2) == 0 {
            let bounds = |id| *worlds[0].body(id).unwrap().2;
            let expected: Vec<_> = model.pairs().filter(|&[a, b]| bounds(a).meets(&bounds(b))).collect();
            for (world, (copy, ..)) in worlds.iter_mut().zip(&mut copies) {
                updated(world, World::candidates, copy, |world| world.update_candidates().map(drop));
                assert_eq!(world.candidates().pairs(), expected, "step {step}");
            }
            totals[0] += expected.len();
        }
        if random.below(6) == 0 {
            let expected: Vec<_> = model.pairs().filter(|&[a, b]| intersect(model.posed(a), model.posed(b))).collect();
            for (world, (_, copy, _)) in worlds.iter_mut().zip(&mut copies) {
                updated(world, World::collisions, copy, |world| world.update_collisions().map(drop));
                assert_eq!(world.collisions().pairs(), expected, "step {step}");
            }
            totals[1] += expected.len();
        }
        if step % 100 < 10 && random.below(2) == 0 {
            let options = CheckOptions { tolerance: 0.01, clearance: [0.5, 0.2][step / 505 % 2], kinds_only: true };
            let alone = |[a, b]: BodyPair| check::check(model.posed(a), model.posed(b), &options, &Default::default());
            let expected: Vec<_> = model
                .pairs()
                .filter_map(|p| Some((p, Judged { finding: alone(p).unwrap()?, rule: 0, options })))
                .collect();
            for (world, (.., copy)) in worlds.iter_mut().zip(&mut copies) {
                let update = |world: &mut World| {
                    world.update_findings(
                        &WorldCheck { options, ..Default::default() },
                        Watcher::default(),
                        &mut |_| Ok(()),
                    )
                };
                updated(world, World::findings, copy, update);
                // The text of a double is as good as its bits.
                assert_eq!(format!("{copy:?}"), format!("{expected:?}"));
            }
            totals[2] += expected.len();
        }
    }
    assert!(totals.iter().all(|&total| total > 1000), "{totals:?}");
}

#[test]
fn bounds_are_as_tight_or_as_still_as_asked() {
    let (mut random, mut world) = (Random::new(33), new_world());
    for shape in shapes().into_iter().filter(|shape| !shape.loose_bounds(&Pose::IDENTITY).is_empty()) {
        let ids = [BoundsKind::Tight, BoundsKind::AnyRotation].map(|bounds_kind| {
            let id = world.add(shape.clone(), &moved(v(5, 6, 7))).unwrap();
            world.set_options(id, BodyOptions { bounds_kind, ..BodyOptions::default() }).map(|()| id).unwrap()
        });
        let still = *world.body(ids[1]).unwrap().2;
        for _ in 0..50 {
            let rotated = pose(random.pose(0.0).rotation(), v(5, 6, 7));
            world.set_poses(&ids, |_| rotated).unwrap();
            let (posed, _, tight) = world.body(ids[0]).unwrap();
            let least = posed.aabb().unwrap().unwrap();
            assert!(tight.union(&least) == *tight && least.grown(1e-7).union(tight) == least.grown(1e-7));
            assert!(still.union(&least) == still && *world.body(ids[1]).unwrap().2 == still);
        }
    }
}

#[test]
fn adding_with_options_equals_adding_and_then_setting_them() {
    let (mut random, shapes) = (Random::new(9), shapes());
    let (mut at_once, mut in_steps) = (new_world(), new_world());

    for _ in 0..200 {
        let (shape, pose, body_options) =
            (&shapes[random.below(shapes.len())], any_pose(&mut random), any_options(&mut random));
        let id = in_steps.add(shape.clone(), &pose).unwrap();
        in_steps.set_options(id, body_options).unwrap();
        assert_eq!(at_once.add_with_options(shape.clone(), &pose, body_options).unwrap(), id);
        let [found, expected] = [&at_once, &in_steps].map(|world| world.body(id).unwrap());
        assert_eq!((found.1, found.2), (expected.1, expected.2));
        assert_eq!(at_once.update_candidates().unwrap(), in_steps.update_candidates().unwrap());
    }
}

#[test]
fn a_batch_with_a_removed_body_moves_nothing() {
    let mut world = new_world();
    for x in 0..3 {
        world.add(cube(), &moved(v(x, 0, 0))).unwrap();
    }
    world.remove(2).unwrap();
    let error = world.set_poses(&[0, 2], |_| moved(v(9, 9, 9))).unwrap_err();
    assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Index, "bodies[1]: body 2 has been removed"));
    world.update_collisions().unwrap();
    assert_eq!(world.collisions().pairs(), [[0, 1]]);
}

#[test]
fn a_check_redoes_only_what_moved_and_loses_nothing_when_cancelled() {
    let (mut world, cube) = (new_world(), cube());
    let ids: Vec<BodyId> = (0..100).map(|x| world.add(cube.clone(), &moved(v(x, 0, 0))).unwrap()).collect();
    let check = |world: &mut World, most: usize| {
        let last = Cell::new((0, 0));
        let report = |done, total| last.replace((done, total)).0 > done || done > most;
        let outcome = world.update_findings(
            &WorldCheck::default(),
            Watcher { progress: Some(&report), ..Watcher::default() },
            &mut |_| Ok(()),
        );
        outcome.map(|()| (last.get(), world.findings().pairs().len())).map_err(|error| error.kind())
    };
    assert_eq!(check(&mut world, 3), Err(ErrorKind::Cancelled));
    assert_eq!(check(&mut world, 999), Ok(((99, 99), 99)));
    world.set_poses(&ids, |x| moved(v(x as f64, if x == 50 { 0.5 } else { 0.0 }, 0))).unwrap();
    assert_eq!(check(&mut world, 0), Err(ErrorKind::Cancelled));
    assert_eq!(check(&mut world, 999), Ok(((2, 2), 99)));
    assert_eq!(check(&mut world, 999), Ok(((0, 0), 99)));
}

#[test]
fn a_curved_speck_within_rounding_of_a_box_collides_as_it_does_alone() {
    let (mut random, mut hits) = (Random::new(36), 0);
    for round in 0..200 {
        let speck = if round % 2 == 0 { Convex::sphere(0.0) } else { Convex::cylinder(1e-30, 1e-30) };
        let shapes = [Convex::cuboid(v(1, 1, 1)), speck].map(|shape| Arc::new(Shape::from(shape.unwrap())));
        let poses = [moved(v(0, 0, -1)), moved(v(0, 0, 2f64.powf(-random.between(30.0, 60.0))))];
        let mut world = new_world();
        (0..2).for_each(|k| _ = world.add(shapes[k].clone(), &poses[k]).unwrap());
        world.update_collisions().unwrap();
        let [a, b] = [0, 1].map(|k| PosedShape { shape: &shapes[k], pose: &poses[k] });
        assert_eq!(world.collisions().pairs().len(), usize::from(intersect(a, b)), "round {round}");
        hits += world.collisions().pairs().len();
    }
    assert!((20..180).contains(&hits));
}
