//! The lists of pairs, against a loop over all pairs of the model.

use crate::{Body, Model, Pair};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use vde_collision_fuzz::call::{Reply, ask, bytes, copied, listed};
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::part::Part;
use vde_collision_fuzz::*;

fn as_pairs(pairs: Vec<vde_body_pair>) -> Vec<Pair> {
    pairs.iter().map(|pair| [pair.a, pair.b]).collect()
}

unsafe extern "C" fn cancel(_: *mut c_void, done: usize, total: usize) -> i32 {
    (2 * done >= total).into()
}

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

    pub fn candidates(&mut self, _: &mut Input) {
        let boxes: BTreeMap<_, _> = self.bodies.keys().map(|&id| (id, self.bounds(id))).collect();
        let all = self.pairs().into_iter().map(|item| item.0);
        let expected: Vec<Pair> = all.filter(|[a, b]| boxes[a].meets(&boxes[b])).collect();
        for world in self.worlds {
            assert_eq!(as_pairs(listed(|pairs, count| unsafe { vde_world_candidates(world, pairs, count) })), expected);
        }
        self.renew(VDE_LIST_CANDIDATES, expected.into_iter().map(|pair| (pair, 0)).collect());
    }

    pub fn collisions(&mut self, _: &mut Input) {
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
    pub fn check_in_copy(&mut self, input: &mut Input) {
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

    pub fn check(&mut self, input: &mut Input) {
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
}
