//! Sequences of calls on a world of each broad phase, against a plain list of bodies and a loop over all pairs.

#![no_main]

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use vde_collision_fuzz::call::{Reply, ask, bytes, c_ray, copied, listed, tell, visited, yes};
use vde_collision_fuzz::faults::Faults;
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::part::{Form, Part};
use vde_collision_fuzz::shapes::Spec;
use vde_collision_fuzz::*;

target!(run);

fn run(input: &mut Input) {
    let mut model = Model::new(input);
    for _ in 0..24 {
        if input.is_spent() {
            break;
        }
        let steps = [
            Model::add,
            Model::add,
            Model::add_many,
            Model::remove,
            Model::set_poses,
            Model::set_poses,
            Model::set_shape,
            Model::set_options,
            Model::set_enabled,
            Model::set_filter,
            Model::ignore,
            Model::set_rule,
            Model::set_node,
            Model::change_node,
            Model::check_in_copy,
            Model::candidates,
            Model::collisions,
            Model::check,
            Model::raycast,
            Model::intersect,
            Model::nearest,
            Model::cast,
        ];
        input.pick(&steps)(&mut model, input);
    }
    model.candidates(input);
    model.collisions(input);
}

type Pair = [vde_body; 2];

struct Body {
    part: Part,
    options: vde_body_options,
    class: u32,
    /// Node 1 is within node 0.
    node: vde_node,
}
impl Body {
    fn groups(&self) -> u64 {
        self.options.groups.max(1)
    }

    fn is_among(&self, groups: u64) -> bool {
        self.options.flags & VDE_BODY_DISABLED == 0 && (groups == 0 || self.groups() & groups != 0)
    }
}

/// What the worlds should hold.
struct Model {
    worlds: [*mut vde_world; 3],
    parts: Vec<Part>,
    bodies: BTreeMap<vde_body, Body>,
    next: vde_body,
    ignored: BTreeSet<Pair>,
    filter: vde_pair_filter,
    /// By whether it is of bodies, and by its bodies or classes.
    rules: BTreeMap<(bool, Pair), vde_rule>,
    is_one_part: [bool; 2],
    /// The pairs of each list at its last call, with their kinds.
    lists: BTreeMap<u32, BTreeSet<(Pair, i32)>>,
    clash_options: vde_clash_options,
}

impl Drop for Model {
    fn drop(&mut self) {
        self.worlds.iter().for_each(|&world| unsafe { vde_world_free(world) });
    }
}

fn as_pairs(pairs: Vec<vde_body_pair>) -> Vec<Pair> {
    pairs.iter().map(|pair| [pair.a, pair.b]).collect()
}

/// Changes.
impl Model {
    fn new(input: &mut Input) -> Self {
        let worlds = [VDE_BROAD_PHASE_AUTO, VDE_BROAD_PHASE_SWEEP, VDE_BROAD_PHASE_TREE].map(|broad_phase| {
            ask(|out| unsafe { vde_world_new(&options!(vde_world_options { broad_phase }), out) }).value()
        });
        for (world, parent) in worlds.into_iter().flat_map(|world| [(world, VDE_NO_INDEX), (world, 0)]) {
            ask(|out| unsafe { vde_world_add_node(world, parent, std::ptr::null(), out) }).value();
        }
        Self {
            worlds,
            parts: (0..=input.below(3)).map(|_| Part::any(input, 16)).collect(),
            bodies: BTreeMap::new(),
            next: 0,
            ignored: BTreeSet::new(),
            filter: options!(vde_pair_filter {}),
            rules: BTreeMap::new(),
            is_one_part: [false; 2],
            lists: BTreeMap::new(),
            clash_options: options!(vde_clash_options {}),
        }
    }

    /// Makes a call on each world, and returns whether it was accepted. If not, neither the model nor the worlds may
    /// change.
    #[track_caller]
    fn change(&self, faults: Faults, call: impl Fn(*mut vde_world) -> vde_status) -> bool {
        for world in self.worlds {
            faults.judge(tell(call(world)));
        }
        faults.is_empty()
    }

    /// A body id, mostly of one that exists.
    fn id(&self, input: &mut Input) -> vde_body {
        if input.one_in(32) { VDE_NO_INDEX } else { input.below(self.next as usize + 1) as vde_body }
    }

    fn stale(&self, ids: &[vde_body]) -> Faults {
        Faults::none().when(ids.iter().any(|id| !self.bodies.contains_key(id)), VDE_ERR_INDEX)
    }

    fn part(&self, input: &mut Input) -> Part {
        self.parts[input.below(self.parts.len())].moved(input)
    }

    fn insert(&mut self, part: Part, pose: vde_pose) {
        let faults = Faults::none().pose(&pose);
        for world in self.worlds {
            let reply = faults.judge(ask(|out| unsafe { vde_world_add(world, part.shape(), &pose, out) }));
            assert!(reply.is_none_or(|reply| reply.value() == self.next));
        }
        if faults.is_empty() {
            let part = part.at(Pose::new(&pose.m).unwrap());
            self.bodies
                .insert(self.next, Body { part, options: options!(vde_body_options {}), class: 0, node: VDE_NO_INDEX });
            self.next += 1;
        }
    }

    fn add(&mut self, input: &mut Input) {
        let part = self.part(input);
        let mut pose = vde_pose::from(&part.pose);
        input.spoil(pose.m.as_flattened_mut());
        self.insert(part, pose);
    }

    /// Enough bodies for the broad phases to show their differences: in a row, on a floor or in a room.
    fn add_many(&mut self, input: &mut Input) {
        let (part, mut random) = (self.part(input), input.random());
        let spread = input.pick(&[v(1, 1, 1), v(4, 0, 0), v(0, 2, 2)]) * input.step;
        for _ in 0..input.pick(&[6, 20, 70]).min(100usize.saturating_sub(self.bodies.len())) {
            let origin = input.clamped(part.pose.translation() + random.on_lattice(12).component_mul(&spread));
            self.insert(part.clone(), (&pose(part.pose.rotation(), origin)).into());
        }
    }

    fn remove(&mut self, input: &mut Input) {
        let first = self.id(input);
        for id in (0..input.pick(&[1, 1, 1, 30])).map(|later| first.saturating_add(later)) {
            self.change(self.stale(&[id]), |world| unsafe { vde_world_remove(world, id) });
            self.bodies.remove(&id);
        }
    }

    fn set_poses(&mut self, input: &mut Input) {
        let mut moves: Vec<(vde_body, Pose)> = Vec::new();
        if input.one_in(4) {
            let (mut random, step) = (input.random(), input.length());
            moves.extend(self.bodies.iter().map(|(&id, Body { part, .. })| {
                (id, pose(part.pose.rotation(), input.clamped(part.pose.translation() + random.on_lattice(1) * step)))
            }));
        }
        for _ in 0..input.below(4) {
            let id = self.id(input);
            moves.push((id, input.pose(&self.bodies.get(&id).map_or(Vec3::zeros(), |body| body.part.home))));
        }
        let (ids, mut poses): (Vec<_>, Vec<_>) = moves.iter().map(|(id, pose)| (*id, vde_pose::from(pose))).unzip();
        if let Some(last) = poses.last_mut() {
            input.spoil(last.m.as_flattened_mut());
        }
        let faults = poses.iter().fold(self.stale(&ids), Faults::pose);
        if self.change(faults, |world| unsafe { vde_world_set_poses(world, ids.as_ptr(), poses.as_ptr(), ids.len()) }) {
            for (id, pose) in ids.iter().zip(poses) {
                self.bodies.get_mut(id).unwrap().part.pose = Pose::new(&pose.m).unwrap();
            }
        }
    }

    fn set_shape(&mut self, input: &mut Input) {
        let (id, part) = (self.id(input), self.part(input));
        if self.change(self.stale(&[id]), |world| unsafe { vde_world_set_shape(world, id, part.shape()) }) {
            let body = self.bodies.get_mut(&id).unwrap();
            body.part = part.at(body.part.pose);
        }
    }

    fn set_options(&mut self, input: &mut Input) {
        let first = self.id(input);
        let flags = input.pick(&[0, VDE_BODY_STATIC, VDE_BODY_STATIC, VDE_BODY_DISABLED, 0, 1 << 9]);
        let bounds = input.pick(&[VDE_BOUNDS_QUICK, VDE_BOUNDS_TIGHT, VDE_BOUNDS_ANY_ROTATION]);
        let (groups, ignored_groups) = (input.pick(&[0, 2, 3, 1 << 63]), input.pick(&[0, 0, 1, 2]));
        for id in (0..input.pick(&[1, 1, 100])).map(|later| first.saturating_add(later)) {
            let options = options!(vde_body_options { flags, bounds, groups, ignored_groups });
            let faults = self.stale(&[id]).when(flags == 1 << 9, VDE_ERR_INVALID);
            if self.change(faults, |world| unsafe { vde_world_set_body_options(world, id, &options) }) {
                self.bodies.get_mut(&id).unwrap().options = options;
            }
        }
    }

    fn set_enabled(&mut self, input: &mut Input) {
        let (id, enabled) = (self.id(input), input.pick(&[0, 1, -7]));
        if self.change(self.stale(&[id]), |world| unsafe { vde_world_set_enabled(world, id, enabled) }) {
            let flags = &mut self.bodies.get_mut(&id).unwrap().options.flags;
            *flags = if enabled == 0 { *flags | VDE_BODY_DISABLED } else { *flags & !VDE_BODY_DISABLED };
        }
    }

    fn set_filter(&mut self, input: &mut Input) {
        let [groups_a, groups_b] = [(); 2].map(|()| input.pick(&[0, 0, 1, 2, 1 << 63]));
        let filter =
            options!(vde_pair_filter { flags: input.pick(&[0, VDE_PAIRS_SKIP_STATIC, 6]), groups_a, groups_b });
        let faults = Faults::none().when(filter.flags == 6, VDE_ERR_INVALID);
        if self.change(faults, |world| unsafe { vde_world_set_pair_filter(world, &filter) }) {
            self.filter = filter;
        }
    }

    fn set_rule(&mut self, input: &mut Input) {
        let (a, b, is_of_bodies) = (self.id(input), self.id(input), input.one_in(2));
        let flags = input.pick(&[VDE_RULE_CLEARANCE, VDE_RULE_TOLERANCE, VDE_RULE_IGNORE, 8]);
        let [tolerance, clearance] =
            [VDE_RULE_TOLERANCE, VDE_RULE_CLEARANCE].map(|flag| if flags == flag { input.length() } else { 0.0 });
        let (rule, faults) = (
            options!(vde_rule { flags, tolerance, clearance, id: a % 7 }),
            Faults::none().when(flags == 8, VDE_ERR_INVALID),
        );
        let (key, is_set) = if is_of_bodies {
            let faults = faults.when(a == b, VDE_ERR_INVALID).when(!self.stale(&[a, b]).is_empty(), VDE_ERR_INDEX);
            ([a.min(b), a.max(b)], self.change(faults, |world| unsafe { vde_world_set_body_rule(world, a, b, &rule) }))
        } else {
            if self.change(self.stale(&[a]), |world| unsafe { vde_world_set_class(world, a, b % 3) }) {
                self.bodies.get_mut(&a).unwrap().class = b % 3;
            }
            ([0, b % 3], self.change(faults, |world| unsafe { vde_world_set_class_rule(world, b % 3, 0, &rule) }))
        };
        self.rules.extend(is_set.then_some(((is_of_bodies, key), rule)));
    }

    /// The nodes stay at the origin, so that no pose is rounded.
    fn set_node(&mut self, input: &mut Input) {
        let (id, node) = (self.id(input), input.pick(&[0, 1, VDE_NO_INDEX, 2]));
        let faults = self.stale(&[id]).when(node == 2, VDE_ERR_INDEX);
        if self.change(faults, |world| unsafe { vde_world_set_node(world, id, node, std::ptr::null()) }) {
            self.bodies.get_mut(&id).unwrap().node = node;
        }
    }

    fn change_node(&mut self, input: &mut Input) {
        let (node, is_one_part) = (input.below(2), input.one_in(2));
        self.change(Faults::none(), |world| unsafe {
            vde_world_set_node_flags(world, node as u32, u32::from(is_one_part) * VDE_NODE_ONE_PART)
        });
        self.is_one_part[node] = is_one_part;
        self.change(Faults::none().when(true, VDE_ERR_INVALID), |world| unsafe {
            vde_world_set_node_parent(world, 0, node as u32, std::ptr::null())
        });
    }

    fn ignore(&mut self, input: &mut Input) {
        let (a, b, is_ignored) = (self.id(input), self.id(input), !input.one_in(3));
        let faults = self.stale(&[a, b]).when(a == b, VDE_ERR_INVALID);
        if self.change(faults, |world| unsafe { vde_world_set_pair_ignored(world, a, b, is_ignored.into()) }) {
            let pair = [a.min(b), a.max(b)];
            self.ignored.remove(&pair);
            self.ignored.extend(is_ignored.then_some(pair));
        }
    }
}

unsafe extern "C" fn cancel(_: *mut c_void, done: usize, total: usize) -> i32 {
    (2 * done >= total).into()
}

/// Lists.
impl Model {
    fn rule(&self, pair: Pair) -> Option<&vde_rule> {
        let [a, b] = pair.map(|id| self.bodies[&id].class);
        self.rules.get(&(true, pair)).or(self.rules.get(&(false, [a.min(b), a.max(b)])))
    }

    /// The pairs that no filter leaves out.
    fn pairs(&self) -> Vec<(Pair, &Part, &Part)> {
        let takes = |a: &Body, b: &Body| a.options.ignored_groups & b.groups() == 0;
        let spans = |a: &Body, b: &Body| a.is_among(self.filter.groups_a) && b.is_among(self.filter.groups_b);
        let all = self.bodies.iter().flat_map(|a| self.bodies.range(a.0 + 1..).map(move |b| (a, b)));
        let kept = all.filter(|&((&i, a), (&j, b))| {
            let is_skipped = self.filter.flags != 0 && a.options.flags & b.options.flags & VDE_BODY_STATIC != 0
                || self.rule([i, j]).is_some_and(|rule| rule.flags == VDE_RULE_IGNORE)
                || self.is_one_part[0] && a.node.max(b.node) <= 1
                || self.is_one_part[1] && [a.node, b.node] == [1; 2];
            takes(a, b) && takes(b, a) && (spans(a, b) || spans(b, a)) && !is_skipped && !self.ignored.contains(&[i, j])
        });
        kept.map(|((&i, a), (&j, b))| ([i, j], &a.part, &b.part)).collect()
    }

    /// Checks that a list's reported changes lead from its last contents to `new`.
    fn renew(&mut self, list: u32, new: BTreeSet<(Pair, i32)>) {
        let old = self.lists.insert(list, new.clone()).unwrap_or_default();
        let expected = [(&new, &old), (&old, &new)].map(|(a, b)| Vec::from_iter(a.difference(b).map(|item| item.0)));
        for world in self.worlds {
            let found = ask(|out| unsafe { vde_world_changes(world, list, out) }).value();
            let lists = unsafe { [copied(found.began, found.began_count), copied(found.ended, found.ended_count)] };
            assert_eq!(lists.map(as_pairs), expected);
        }
    }

    /// Reads a body back, and returns its box.
    fn bounds(&self, id: vde_body) -> Aabb {
        let Body { part, options, .. } = &self.bodies[&id];
        let [info, others @ ..] = self.worlds.map(|world| ask(|out| unsafe { vde_world_get_body(world, id, out) }));
        assert!(others.iter().all(|other| *other == info));
        let info = info.value();
        assert_eq!((info.shape, bytes(&info.pose)), (part.shape(), bytes(part.pose.rows())));
        assert_eq!((info.flags, info.bounds), (options.flags, options.bounds));
        Aabb { min: info.aabb.min.into(), max: info.aabb.max.into() }
    }

    fn candidates(&mut self, _: &mut Input) {
        let boxes: BTreeMap<_, _> = self.bodies.keys().map(|&id| (id, self.bounds(id))).collect();
        let all = self.pairs().into_iter().map(|item| item.0);
        let expected: Vec<Pair> = all.filter(|[a, b]| boxes[a].meets(&boxes[b])).collect();
        for world in self.worlds {
            assert_eq!(as_pairs(listed(|pairs, count| unsafe { vde_world_candidates(world, pairs, count) })), expected);
        }
        self.renew(VDE_LIST_CANDIDATES, expected.into_iter().map(|pair| (pair, 0)).collect());
    }

    fn collisions(&mut self, _: &mut Input) {
        let expected: Vec<Pair> = self.pairs().iter().filter(|(_, a, b)| a.meets(b)).map(|item| item.0).collect();
        for world in self.worlds {
            let found = as_pairs(listed(|pairs, count| unsafe { vde_world_collisions(world, pairs, count) }));
            assert_eq!(found, expected, "{:?}", self.parts());
        }
        self.renew(VDE_LIST_COLLISIONS, expected.into_iter().map(|pair| (pair, 0)).collect());
    }

    /// A pair takes a millisecond, or a hundred if it is curved. The target for shapes judges each finding.
    fn is_slow_to_check(&self) -> bool {
        self.bodies.len() > 8 || self.bodies.values().filter(|body| body.part.corners().is_none()).count() > 2
    }

    /// The world changes while its copy is checked, in whole or in part, and then takes the results.
    fn check_in_copy(&mut self, input: &mut Input) {
        if self.is_slow_to_check() {
            return;
        }
        let copies = self.worlds.map(|world| ask(|out| unsafe { vde_world_copy(world, out) }).value());
        self.set_poses(input);
        let flags = self.clash_options.flags | input.pick(&[0, VDE_CHECK_FINISH_PAIRS, VDE_CHECK_IN_NODE_FRAMES]);
        let options = vde_clash_options { flags, progress: input.one_in(2).then_some(cancel), ..self.clash_options };
        for (world, copy) in self.worlds.into_iter().zip(copies) {
            unsafe {
                assert!([VDE_OK, VDE_ERR_CANCELLED].contains(&vde_world_check(
                    copy,
                    &options,
                    &mut std::ptr::null(),
                    &mut 0
                )));
                assert_eq!(vde_world_take_results(world, copy), VDE_OK);
                vde_world_free(copy);
            }
        }
    }

    fn check(&mut self, input: &mut Input) {
        if self.is_slow_to_check() {
            return;
        }
        if input.one_in(3) {
            self.clash_options.clearance = input.length();
        }
        if input.one_in(3) {
            let (flags, tolerance) = (input.pick(&[VDE_CHECK_KINDS_ONLY, 0]), input.length() / 8.0);
            self.clash_options = options!(vde_clash_options { flags, tolerance, clearance: input.length() });
        }
        if input.one_in(4) {
            let options = vde_clash_options { progress: Some(cancel), ..self.clash_options };
            for world in self.worlds {
                let reply = ask(|count| unsafe { vde_world_check(world, &options, &mut std::ptr::null(), count) });
                assert_eq!(reply.status, VDE_ERR_CANCELLED);
            }
            return;
        }
        let options = &self.clash_options;
        let alone = |([a, b], p, q): (Pair, &Part, &Part)| {
            let (rule, mut own) = (self.rule([a, b]), vde_clash_options { ..*options });
            match rule {
                Some(rule) if rule.flags == VDE_RULE_TOLERANCE => own.tolerance = rule.tolerance,
                Some(rule) => own.clearance = rule.clearance,
                None => {}
            }
            let found = p.check(q, &own).hit()?;
            Some(vde_clash {
                a,
                b,
                flags: found.flags | rule.map_or(0, |rule| rule.id) << VDE_FLAG_RULE_SHIFT,
                ..found
            })
        };
        let expected: Vec<vde_clash> = self.pairs().into_iter().filter_map(alone).collect();
        let replies = |list: &[vde_clash]| Vec::from_iter(list.iter().map(|item| Reply::from(Some(*item))));
        for world in self.worlds {
            let found = listed(|items, count| unsafe { vde_world_check(world, options, items, count) });
            assert_eq!(replies(&found), replies(&expected), "{:?}", self.parts());
        }
        self.renew(VDE_LIST_CHECK, expected.iter().map(|item| ([item.a, item.b], item.kind)).collect());
    }

    fn parts(&self) -> Vec<(&vde_body, &Part)> {
        self.bodies.iter().map(|(id, body)| (id, &body.part)).collect()
    }
}

/// One of the worlds, and the bodies that a query on it sees.
struct View<'a> {
    world: *mut vde_world,
    options: vde_query_options,
    seen: Vec<(vde_body, &'a Part)>,
}

impl View<'_> {
    /// The body with the least `key` and its result, or the lowest such body.
    fn least<T>(&self, query: impl Fn(&Part) -> Option<T>, key: impl Fn(&T) -> f64) -> Option<(vde_body, T)> {
        self.seen
            .iter()
            .filter_map(|&(id, part)| Some((id, query(part)?)))
            .min_by(|a, b| key(&a.1).total_cmp(&key(&b.1)))
    }

    /// Checks a query that writes a body and a result.
    #[track_caller]
    fn expect<T>(&self, expected: Option<(vde_body, T)>, query: impl FnOnce(*mut vde_body, *mut T) -> vde_status) {
        let mut body = VDE_NO_INDEX;
        let found = ask(|out| query(&mut body, out));
        let (id, result) = expected.unzip();
        assert_eq!((body, found), (id.unwrap_or(VDE_NO_INDEX), result.into()), "{:?}", self.seen);
    }
}

/// Queries.
impl Model {
    fn view(&self, input: &mut Input) -> View<'_> {
        let ignored = self.bodies.keys().nth(input.below(16));
        let (groups, ignored_count) = (input.pick(&[0, 0, 1, 2]), ignored.iter().count());
        let seen = self.bodies.iter().filter(|(id, body)| body.is_among(groups) && ignored != Some(id));
        let ignored = ignored.map_or(std::ptr::null(), std::ptr::from_ref);
        View {
            world: input.pick(&self.worlds),
            options: options!(vde_query_options { groups, ignored, ignored_count }),
            seen: seen.map(|(&id, body)| (id, &body.part)).collect(),
        }
    }

    fn raycast(&mut self, input: &mut Input) {
        let (View { world, options, seen }, ray) = (self.view(input), input.ray());
        let (c_ray, t_max) = (c_ray(ray.origin(), ray.dir()), input.pick(&[f64::INFINITY, 1.0, 0.0]));
        let hit = |&(body, part): &(vde_body, &Part)| Some(vde_ray_hit { body, ..part.raycast(&ray, t_max).hit()? });
        let all: Vec<vde_ray_hit> = seen.iter().filter_map(hit).collect();
        let after =
            |t_min: f64| ask(|out| unsafe { vde_world_raycast(world, &c_ray, t_min, t_max, &options, out) }).hit();
        let (found, any) = (after(0.0), yes(unsafe { vde_world_raycast_any(world, &c_ray, 0.0, t_max, &options) }));
        assert_eq!([found.is_some(), any], [!all.is_empty(); 2], "{ray:?} {seen:?}");
        let Some(found) = found else { return };
        assert!(all.iter().any(|hit| bytes(hit) == bytes(&found)), "{ray:?} {seen:?}");
        // Between meshes the order is exact, and otherwise that of the rounded `t`.
        let exact = |hit: &vde_ray_hit| {
            let triangle = *self.bodies[&hit.body].part.triangles().get(hit.triangle as usize)?;
            Some((rational::ray_triangle(&ray, &triangle).unwrap()[0].clone(), hit.body))
        };
        let is_mixed = all.iter().any(|hit| hit.triangle == VDE_NO_INDEX);
        for other in all.iter().filter(|other| other.t <= found.t * (1.0 + 1e-6)).take(4) {
            let size = |hit: &vde_ray_hit| self.bodies[&hit.body].part.size() / length(ray.dir());
            let slack = 1e-9 * (size(&found) + size(other)) + pow2(-45) * found.t + judge::UNDERFLOW;
            assert!(
                if is_mixed { found.t <= other.t + slack } else { exact(&found) <= exact(other) },
                "{ray:?} {seen:?}"
            );
        }
        if 0.0 < found.t && found.t <= t_max {
            assert!(after(found.t).is_none_or(|next| next.t > found.t), "{ray:?} {seen:?}");
        }
    }

    fn intersect(&mut self, input: &mut Input) {
        let (View { world, options, seen }, part, [p, q]) = (self.view(input), self.part(input), input.points());
        let intersecting =
            |part: &Part| Vec::from_iter(seen.iter().filter(|body| body.1.meets(part)).map(|body| body.0));
        let found = visited(|visit, user| unsafe {
            vde_world_intersect(world, part.shape(), part.c_pose(), &options, visit, user)
        });
        assert_eq!(found, intersecting(&part), "{part:?} {seen:?}");
        let aabb = Aabb::of_points(&[p, q]);
        let mut found =
            visited(|visit, user| unsafe { vde_world_intersect_aabb(world, &aabb.into(), &options, visit, user) });
        let mut expected = intersecting(&Part::new(Form::Convex(Spec::Hull(aabb.corners().into()))));
        // A curved shape that is within rounding of the box may go either way.
        for list in [&mut found, &mut expected] {
            list.retain(|id| self.bodies[id].part.corners().is_some());
        }
        assert_eq!(found, expected, "{aabb:?} {seen:?}");
    }

    fn nearest(&mut self, input: &mut Input) {
        let (view, part, point) = (self.view(input), self.part(input), input.point());
        let limit = if input.one_in(2) { input.length() } else { f64::INFINITY };
        view.expect(view.least(|body| body.distance(&part, limit).hit(), |found| found.distance), |body, out| unsafe {
            vde_world_distance(view.world, part.shape(), part.c_pose(), limit, &view.options, body, out)
        });
        view.expect(
            view.least(|body| body.closest_point(&point, limit).hit(), |found| found.distance),
            |body, out| unsafe { vde_world_closest_point(view.world, &point.into(), limit, &view.options, body, out) },
        );
    }

    fn cast(&mut self, input: &mut Input) {
        let (view, part, [from, to]) = (self.view(input), self.part(input), input.points());
        let end = pose(part.pose.rotation(), input.clamped(part.pose.translation() + (to - from)));
        let motion = vde_motion { start: (&part.pose).into(), end: (&end).into() };
        let flags = input.pick(&[0, VDE_CAST_FROM_CONTACT]);
        let options = options!(vde_cast_options { flags, margin: input.length() / 4.0 });
        let against = |body: &Part| {
            let rest = vde_motion { start: (&body.pose).into(), end: (&body.pose).into() };
            ask(|out| unsafe { vde_shape_cast_with_options(body.shape(), &rest, part.shape(), &motion, &options, out) })
                .hit()
        };
        // What a shape rests on changes how near it may pass the other bodies, so they are not cast one by one.
        let reach = options.margin + 1e-9 * part.size() + part.rounding();
        let rests_on = |body: &Part| body.distance(&part, reach + 1e-9 * body.size() + body.rounding()).hit().is_some();
        if flags != 0 && view.seen.len() > 1 && view.seen.iter().any(|body| rests_on(body.1)) {
            let found = ask(|out| unsafe {
                vde_world_cast(view.world, part.shape(), &motion, &options, &view.options, std::ptr::null_mut(), out)
            });
            return assert!(found.hit().is_none_or(|found| (0.0..=1.0).contains(&found.time)));
        }
        view.expect(view.least(against, |found| found.time), |body, out| unsafe {
            vde_world_cast(view.world, part.shape(), &motion, &options, &view.options, body, out)
        });
    }
}
