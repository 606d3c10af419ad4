//! Sequences of calls on a world of each broad phase, against a plain list of bodies and a loop over all pairs.

#![no_main]

mod changes;
mod lists;
mod queries;

use std::collections::{BTreeMap, BTreeSet};
use vde_collision_fuzz::call::ask;
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::part::Part;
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

    fn part(&self, input: &mut Input) -> Part {
        self.parts[input.below(self.parts.len())].moved(input)
    }

    fn parts(&self) -> Vec<(&vde_body, &Part)> {
        self.bodies.iter().map(|(id, body)| (id, &body.part)).collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.worlds.iter().for_each(|&world| unsafe { vde_world_free(world) });
    }
}
