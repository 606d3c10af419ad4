//! Rules, nodes, copies and checks that are stopped, in random order and against a loop over all pairs.

use super::*;
use crate::check::ClashKind;
use crate::testing::breps::{Meshing, revolved};
use std::cell::RefCell;

#[derive(Clone, Default)]
struct Host {
    /// With its class and its node.
    bodies: BTreeMap<BodyId, (u32, u32)>,
    /// With its parent.
    nodes: BTreeMap<u32, (u32, NodeOptions)>,
    of_bodies: BTreeMap<BodyPair, Rule>,
    /// In the order in which they were set.
    of_classes: Vec<([u32; 2], Rule)>,
    sides: Option<[u32; 2]>,
}

fn pick<T: Copy>(random: &mut Random, items: impl IntoIterator<Item = T>) -> T {
    let items: Vec<T> = items.into_iter().collect();
    items[random.below(items.len())]
}

fn near_pose(random: &mut Random) -> Pose {
    pose(if random.0.bool() { random.rotation() } else { random.lattice_turn() }, random.on_lattice(4) / 2.0)
}

impl Host {
    fn above(&self, body: BodyId) -> Vec<u32> {
        let in_tree = |node: u32| Some(node).filter(|&node| node != ROOT);
        std::iter::successors(in_tree(self.bodies[&body].1), |node| in_tree(self.nodes[node].0)).collect()
    }

    /// `None` for a pair that is left out.
    fn rule(&self, [a, b]: BodyPair) -> Option<Rule> {
        let ([first, second], classes) = ([a, b].map(|body| self.above(body)), [a, b].map(|body| self.bodies[&body].0));
        let spans = |[x, y]: [u32; 2], p: &[u32], q: &[u32]| {
            p.contains(&x) && if y == ROOT { !q.contains(&x) } else { q.contains(&y) }
        };
        let is_out = first.iter().chain(&second).any(|node| self.nodes[node].1.is_disabled)
            || first.iter().any(|node| second.contains(node) && self.nodes[node].1.is_one_part)
            || self.sides.is_some_and(|sides| !spans(sides, &first, &second) && !spans(sides, &second, &first));
        let last =
            |test: &dyn Fn([u32; 2]) -> bool| self.of_classes.iter().rfind(|item| test(item.0)).map(|item| item.1);
        let exact = last(&|[x, y]| [x, y] == classes || [y, x] == classes);
        let with_any = last(&|[x, y]| y == ANY_CLASS && classes.contains(&x));
        Some(self.of_bodies.get(&[a, b]).copied().or(exact).or(with_any).unwrap_or_default())
            .filter(|rule| !is_out && !rule.is_ignored)
    }

    fn pairs(&self) -> Vec<(BodyPair, Rule)> {
        let all = self.bodies.keys().flat_map(|&a| self.bodies.range(a + 1..).map(move |(&b, _)| [a, b]));
        all.filter_map(|pair| Some((pair, self.rule(pair)?))).collect()
    }

    fn findings(&self, world: &World, options: &CheckOptions) -> Vec<(BodyPair, Judged)> {
        let judge = |(pair, rule): (BodyPair, Rule)| {
            let ([a, b], options) = (pair.map(|id| world.body(id).unwrap().0), rule.applied(options));
            Some((
                pair,
                Judged { finding: check::check(a, b, &options, &Context::default()).unwrap()?, rule: rule.id, options },
            ))
        };
        self.pairs().into_iter().filter_map(judge).collect()
    }

    fn change(&mut self, world: &mut World, shapes: &[Arc<Shape>], random: &mut Random) {
        let (shape, place) = (shapes[random.below(shapes.len())].clone(), near_pose(random));
        if self.bodies.len() < 6 + random.below(8) {
            return assert!(self.bodies.insert(world.add(shape, &place).unwrap(), (0, ROOT)).is_none());
        }
        let [body, other] = [(); 2].map(|()| pick(random, self.bodies.keys().copied()));
        let [node, parent] = [(); 2].map(|()| pick(random, self.nodes.keys().copied().chain([ROOT])));
        let (tolerance, clearance) = (pick(random, [None, Some(0.1)]), pick(random, [None, Some(0.0), Some(1.5)]));
        let rule = Rule { id: 1 + random.below(999) as u32, is_ignored: random.below(5) == 0, tolerance, clearance };
        let rule = Some(rule).filter(|_| random.below(3) > 0);
        match random.below(14) {
            0 => {
                world.remove(body).unwrap();
                self.bodies.remove(&body);
            }
            1 => world.set_shape(body, shape).unwrap(),
            2 => {
                self.bodies.get_mut(&body).unwrap().0 = random.below(3) as u32;
                world.set_class(body, self.bodies[&body].0).unwrap();
            }
            3 if body != other => {
                world.set_body_rule(body, other, rule).unwrap();
                self.of_bodies.remove(&[body.min(other), body.max(other)]);
                self.of_bodies.extend(rule.map(|rule| ([body.min(other), body.max(other)], rule)));
            }
            4 => {
                let (a, b) = (random.below(3) as u32, pick(random, [0, 1, 2, ANY_CLASS]));
                world.set_class_rule([b, a], rule).unwrap();
                self.of_classes.retain(|item| item.0 != [a.min(b), a.max(b)]);
                self.of_classes.extend(rule.map(|rule| ([a.min(b), a.max(b)], rule)));
            }
            5 if self.nodes.len() < 4 => {
                _ = self.nodes.insert(world.add_node(parent, &place).unwrap(), (parent, NodeOptions::default()))
            }
            6 | 7 => {
                world.set_node(body, node, Some(&place).filter(|_| random.0.bool())).unwrap();
                self.bodies.get_mut(&body).unwrap().1 = node;
            }
            8 if node != ROOT => {
                let is_cycle =
                    std::iter::successors(Some(parent), |at| Some(self.nodes.get(at)?.0)).any(|at| at == node);
                assert_eq!(world.move_node(node, Some(parent), &place).is_err(), is_cycle);
                self.nodes.get_mut(&node).into_iter().filter(|_| !is_cycle).for_each(|known| known.0 = parent);
            }
            9 if node != ROOT => {
                let options = NodeOptions { is_disabled: random.below(6) == 0, is_one_part: random.below(5) == 0 };
                world.set_node_options(node, options).unwrap();
                self.nodes.get_mut(&node).unwrap().1 = options;
            }
            10 => {
                self.sides = Some([node, parent]).filter(|_| node != ROOT && random.below(4) == 0);
                world.set_sides(self.sides.unwrap_or([ROOT; 2])).unwrap();
            }
            11 if node != ROOT => {
                // What is within the node keeps its place there.
                let own = |world: &World| world.pose_in_node(node, world.body(body).unwrap().0.pose).unwrap();
                let before = own(world);
                world.move_node(node, None, &place).unwrap();
                assert!(
                    !self.above(body).contains(&node)
                        || (own(world).apply(&v(1, 2, 3)) - before.apply(&v(1, 2, 3))).norm() < 1e-12
                );
            }
            _ => world.set_poses(&[body], |_| place).unwrap(),
        }
    }
}

fn listed(world: &World) -> Vec<(BodyPair, Judged)> {
    world.findings().pairs().iter().map(|&pair| (pair, *world.findings().get(pair).unwrap())).collect()
}

/// Stops after so many callbacks. Returns how many pairs needed a search, if it completes.
fn update(
    world: &mut World,
    check: &WorldCheck,
    most: usize,
    told: &RefCell<Vec<(BodyPair, Judged)>>,
) -> Option<usize> {
    let (calls, searched, before) = (Cell::new(0), Cell::new(0), listed(world));
    let progress = |_, total| searched.replace(total) == usize::MAX || calls.replace(calls.get() + 1) >= most;
    let found =
        |pair, judged: &Judged| (told.borrow_mut().push((pair, *judged)), calls.replace(calls.get() + 1)).1 >= most;
    let watcher = Watcher { progress: Some(&progress), found: Some(&found), finishes_pairs: most % 2 == 1 };
    let outcome = world.update_findings(check, watcher, &mut |_| Ok(()));
    assert!(
        outcome
            .as_ref()
            .map_or_else(|error| error.kind() == ErrorKind::Cancelled && listed(world) == before, |()| true)
    );
    outcome.ok().map(|()| searched.get())
}

fn searches(world: &mut World, check: &WorldCheck) -> usize {
    update(world, check, usize::MAX - 1, &RefCell::default()).unwrap()
}

fn mixed_shapes() -> Vec<Arc<Shape>> {
    let rod = revolved(
        &[[0.0, 0.0, 0.0], [0.4, 0.0, 0.0], [0.4, 1.0, 0.0], [0.0, 1.0, 0.0]],
        Meshing { steps: 7, is_nurbs: false },
    );
    let rough = Shape::from(mesh(&sphere(0.6, 3)).with_deflection(0.05));
    shapes().into_iter().chain([rod.shape(), rough].map(Arc::new)).collect()
}

#[test]
fn each_completed_list_is_that_of_a_new_world() {
    let (mut random, mut host, mut world, shapes) = (Random::new(37), Host::default(), new_world(), mixed_shapes());
    let (mut copy, mut total) = (None, 0);
    for step in 0..1500 {
        host.change(&mut world, &shapes, &mut random);
        let options = CheckOptions {
            tolerance: 0.01,
            clearance: pick(&mut random, [0.0, 0.2, 0.5]),
            kinds_only: random.0.bool(),
        };
        let check = WorldCheck { options, is_warm: random.below(3) == 0, in_node_frames: random.below(4) == 0 };
        let (told, before) = (RefCell::default(), listed(&world));
        match random.below(8) {
            0 => _ = update(&mut world, &check, random.below(8), &told),
            1 => copy = Some((world.try_clone().unwrap(), host.clone())),
            2 => {
                let Some((copy, its_host)) = &mut copy else { continue };
                its_host.change(copy, &shapes, &mut random);
                update(copy, &check, random.below(40), &told);
                world.take_results(copy).unwrap();
            }
            3 | 4 => {
                world.caches.job = None;
                (1..).step_by(2).find_map(|most| update(&mut world, &check, most % 6, &told));
                let (found, told) = (listed(&world), told.into_inner());
                let is_new = |item: &&(BodyPair, Judged)| !before.contains(item);
                assert!(
                    told.iter().all(|item| found.contains(item))
                        && found.iter().filter(is_new).all(|item| told.contains(item))
                );
                let mut expected = host.findings(&world, &options);
                if check.in_node_frames {
                    let mut fresh = World { records: Default::default(), ..world.try_clone().unwrap() };
                    searches(&mut fresh, &WorldCheck { is_warm: false, ..check });
                    let clashes = |list: &[(BodyPair, Judged)]| {
                        list.iter().filter(|item| item.1.finding.kind == ClashKind::Clash).count()
                    };
                    assert_eq!(clashes(&expected), clashes(&found), "step {step}");
                    expected = listed(&fresh);
                }
                let kinds = |list: &[(BodyPair, Judged)]| {
                    Vec::from_iter(list.iter().map(|item| (item.0, item.1.finding.kind, item.1.rule)))
                };
                assert_eq!(kinds(&found), kinds(&expected), "step {step}");
                for (found, expected) in found.iter().zip(&expected).filter(|_| !(check.is_warm && options.kinds_only))
                {
                    assert_eq!(format!("{found:?}"), format!("{expected:?}"), "step {step}");
                }
                total += found.len();
            }
            5 if step % 3 == 0 => {
                let (body, place, mut moved) = (
                    pick(&mut random, host.bodies.keys().copied()),
                    near_pose(&mut random),
                    world.try_clone().unwrap(),
                );
                moved.set_poses(&[body], |_| place).unwrap();
                let expected =
                    Vec::from_iter(host.findings(&moved, &options).into_iter().filter(|item| item.0.contains(&body)));
                assert_eq!(
                    world.findings_at(Mover::Body(body), &place, &options, false, &Context::default()).unwrap(),
                    expected
                );
            }
            6 => {
                let some = Vec::from_iter(host.bodies.keys().copied().filter(|_| random.below(4) == 0));
                let sets = [Some(&some[..]), None].map(|bodies| BodySet { groups: u64::MAX, node: ROOT, bodies });
                let distance = |pair: BodyPair| {
                    let [a, b] = pair.map(|id| world.body(id).unwrap().0);
                    query::distance(a, b, f64::INFINITY).unwrap().map(|found| found.distance)
                };
                let pairs = host.pairs().into_iter().filter(|item| item.0.iter().any(|id| some.contains(id)));
                let least = pairs.filter_map(|item| distance(item.0)).reduce(f64::min);
                let found = world.nearest_pair(sets, f64::INFINITY, false).unwrap();
                assert!(found.is_some() == least.is_some() && found.is_none_or(|found| some.contains(&found.0[0])));
                assert!((found.map_or(0.0, |found| found.1.distance) - least.unwrap_or(0.0)).abs() < 1e-8);
                assert_eq!(
                    world.nearest_pair(sets, 0.1234, true).unwrap().is_some(),
                    least.is_some_and(|least| least <= 0.1234)
                );
            }
            _ => {}
        }
    }
    assert!(total > 1500, "{total}");
}

#[test]
fn no_pair_is_searched_twice_for_the_same_answer() {
    let (mut world, cube) = (new_world(), cube());
    // Two instances of a row of ten, in which the gaps are 0 and 0.2 in turn.
    let nodes = [0, 9].map(|y| world.add_node(ROOT, &moved(v(0, y, 0))).unwrap());
    for (node, n) in nodes.into_iter().flat_map(|node| (0..10).map(move |n| (node, n))) {
        let body = world.add(cube.clone(), &Pose::IDENTITY).unwrap();
        world.set_node(body, node, Some(&moved(v(f64::from(n) + 0.2 * f64::from(n / 2), 0, 0)))).unwrap();
    }
    let with = |clearance, kinds_only| WorldCheck {
        options: CheckOptions { tolerance: 0.01, clearance, kinds_only },
        ..Default::default()
    };
    assert_eq!(
        [0.1, 0.5, 0.1, 0.0, 0.5].map(|clearance| searches(&mut world, &with(clearance, false))),
        [10, 8, 0, 0, 0]
    );
    assert_eq!(searches(&mut world, &with(0.5, true)), 18);
    world.set_poses(&[0], |_| moved(v(0, 0.5, 0))).unwrap();
    assert_eq!([true, false, true].map(|kinds_only| searches(&mut world, &with(0.5, kinds_only))), [1, 1, 0]);

    world.set_class(4, 7).unwrap();
    world.set_class_rule([7, ANY_CLASS], Some(Rule { tolerance: Some(0.3), ..Rule::default() })).unwrap();
    world.set_sides([nodes[0], nodes[0]]).unwrap();
    assert_eq!(searches(&mut world, &with(0.5, false)), 2);
    world.set_class_rule([7, ANY_CLASS], None).and_then(|()| world.set_sides([ROOT; 2])).unwrap();
    let mut copy = world.try_clone().unwrap();
    assert_eq!(searches(&mut copy, &with(0.5, false)), 2);
    world.set_poses(&[3], |_| moved(v(3.2, 0.5, 0))).and_then(|()| world.take_results(&copy)).unwrap();
    assert_eq!(searches(&mut world, &with(0.5, false)), 2);

    let in_frames = WorldCheck { in_node_frames: true, ..with(0.5, false) };
    assert_eq!(searches(&mut world, &in_frames), 9 + 3);
    world.move_node(nodes[1], None, &pose(Random::new(1).rotation(), v(0, 40, 0))).unwrap();
    assert_eq!((searches(&mut world, &in_frames), world.findings().pairs().len()), (0, 18));
}
