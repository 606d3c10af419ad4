//! The calls that change a world, and that the model follows if they are accepted.

use crate::{Body, Model};
use vde_collision_fuzz::call::{ask, tell};
use vde_collision_fuzz::faults::Faults;
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::part::Part;
use vde_collision_fuzz::*;

impl Model {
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

    pub fn add(&mut self, input: &mut Input) {
        let part = self.part(input);
        let mut pose = vde_pose::from(&part.pose);
        input.spoil(pose.m.as_flattened_mut());
        self.insert(part, pose);
    }

    /// Enough bodies for the broad phases to show their differences: in a row, on a floor or in a room.
    pub fn add_many(&mut self, input: &mut Input) {
        let (part, mut random) = (self.part(input), input.random());
        let spread = input.pick(&[v(1, 1, 1), v(4, 0, 0), v(0, 2, 2)]) * input.step;
        for _ in 0..input.pick(&[6, 20, 70]).min(100usize.saturating_sub(self.bodies.len())) {
            let origin = input.clamped(part.pose.translation() + random.on_lattice(12).component_mul(&spread));
            self.insert(part.clone(), (&pose(part.pose.rotation(), origin)).into());
        }
    }

    pub fn remove(&mut self, input: &mut Input) {
        let first = self.id(input);
        for id in (0..input.pick(&[1, 1, 1, 30])).map(|later| first.saturating_add(later)) {
            self.change(self.stale(&[id]), |world| unsafe { vde_world_remove(world, id) });
            self.bodies.remove(&id);
        }
    }

    pub fn set_poses(&mut self, input: &mut Input) {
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

    pub fn set_shape(&mut self, input: &mut Input) {
        let (id, part) = (self.id(input), self.part(input));
        if self.change(self.stale(&[id]), |world| unsafe { vde_world_set_shape(world, id, part.shape()) }) {
            let body = self.bodies.get_mut(&id).unwrap();
            body.part = part.at(body.part.pose);
        }
    }

    pub fn set_options(&mut self, input: &mut Input) {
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

    pub fn set_enabled(&mut self, input: &mut Input) {
        let (id, enabled) = (self.id(input), input.pick(&[0, 1, -7]));
        if self.change(self.stale(&[id]), |world| unsafe { vde_world_set_enabled(world, id, enabled) }) {
            let flags = &mut self.bodies.get_mut(&id).unwrap().options.flags;
            *flags = if enabled == 0 { *flags | VDE_BODY_DISABLED } else { *flags & !VDE_BODY_DISABLED };
        }
    }

    pub fn set_filter(&mut self, input: &mut Input) {
        let [groups_a, groups_b] = [(); 2].map(|()| input.pick(&[0, 0, 1, 2, 1 << 63]));
        let filter =
            options!(vde_pair_filter { flags: input.pick(&[0, VDE_PAIRS_SKIP_STATIC, 6]), groups_a, groups_b });
        let faults = Faults::none().when(filter.flags == 6, VDE_ERR_INVALID);
        if self.change(faults, |world| unsafe { vde_world_set_pair_filter(world, &filter) }) {
            self.filter = filter;
        }
    }

    pub fn set_rule(&mut self, input: &mut Input) {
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
    pub fn set_node(&mut self, input: &mut Input) {
        let (id, node) = (self.id(input), input.pick(&[0, 1, VDE_NO_INDEX, 2]));
        let faults = self.stale(&[id]).when(node == 2, VDE_ERR_INDEX);
        if self.change(faults, |world| unsafe { vde_world_set_node(world, id, node, std::ptr::null()) }) {
            self.bodies.get_mut(&id).unwrap().node = node;
        }
    }

    pub fn change_node(&mut self, input: &mut Input) {
        let (node, is_one_part) = (input.below(2), input.one_in(2));
        self.change(Faults::none(), |world| unsafe {
            vde_world_set_node_flags(world, node as u32, u32::from(is_one_part) * VDE_NODE_ONE_PART)
        });
        self.is_one_part[node] = is_one_part;
        self.change(Faults::none().when(true, VDE_ERR_INVALID), |world| unsafe {
            vde_world_set_node_parent(world, 0, node as u32, std::ptr::null())
        });
    }

    pub fn ignore(&mut self, input: &mut Input) {
        let (a, b, is_ignored) = (self.id(input), self.id(input), !input.one_in(3));
        let faults = self.stale(&[a, b]).when(a == b, VDE_ERR_INVALID);
        if self.change(faults, |world| unsafe { vde_world_set_pair_ignored(world, a, b, is_ignored.into()) }) {
            let pair = [a.min(b), a.max(b)];
            self.ignored.remove(&pair);
            self.ignored.extend(is_ignored.then_some(pair));
        }
    }
}
