//! Mechanisms against dense sampling, with kinematics of the target's own.

#![no_main]

use std::ptr::null;
use vde_collision_fuzz::call::{ask, visited, yes};
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::meshes::{cuboid, flipped, lathed};
use vde_collision_fuzz::part::{Form, Part};
use vde_collision_fuzz::shapes::Spec;
use vde_collision_fuzz::stage::{Stage, direction, product, rigid_turn, rotation};
use vde_collision_fuzz::*;

target!(run);

/// From one state to the next.
const SAMPLES: usize = 48;

/// A joint with its value in each state.
#[derive(Debug)]
struct Joint {
    kind: u32,
    parent: Option<usize>,
    origin: Pose,
    axis: Vec3,
    pitch: f64,
    /// The angle about the axis, and the translation. A free joint has both.
    values: Vec<(f64, Vec3)>,
}

/// A body, whose pose is its offset from its joint if it has one.
#[derive(Debug)]
struct Body {
    part: Part,
    joint: Option<usize>,
}

#[derive(Debug)]
struct Machine {
    handle: *mut vde_mechanism,
    joints: Vec<Joint>,
    bodies: Vec<Body>,
    state_count: usize,
    step: f64,
    /// The error of a distance, with the rounding of a chain of joints.
    slack: f64,
}

type Pair = [usize; 2];

fn run(input: &mut Input) {
    let machine = Machine::new(input);
    let margin = machine.step * input.pick(&[0.25, 0.0, 0.5, 1.0, 1e-3, 0.1]);
    input.pick(&[within, cast, clearance, meetings, cast_from_contact])(input, &machine, margin);
    unsafe { vde_mechanism_free(machine.handle) };
}

fn any_part(input: &mut Input, stage: &Stage) -> Part {
    let half = Vec3::from_fn(|_, _| input.pick(&[0.5, 1.0, 0.25, 2.0, 0.01])) * stage.step;
    let room = Vec3::repeat(4.0 * stage.step);
    Part::new(match input.below(16) {
        ..4 => Form::Convex(Spec::Box(half)),
        4 | 5 => Form::Convex(Spec::Sphere(half.x)),
        6 | 7 => Form::Convex(Spec::Capsule(half.x, half.y)),
        8 | 9 => Form::Convex(Spec::Hull((0..=input.below(6)).map(|_| input.on_lattice() * half.x).collect())),
        10 => Form::Convex(if input.one_in(2) { Spec::Cylinder(half.x, half.y) } else { Spec::Cone(half.x, half.y) }),
        11 => Form::Mesh([cuboid(-room - half, room + half, 1), flipped(&cuboid(-room, room, 1))].concat()),
        12 => Form::Mesh(lathed(&[(half.x, -half.z), (half.x + half.y, 0.0), (half.x, half.z)], 6)),
        _ => Form::Mesh(cuboid(-half, half, 1)),
    })
}

fn any_pose(input: &mut Input, step: f64) -> Pose {
    pose(rigid_turn(input), input.on_lattice() * input.pick(&[1.0, 2.0, 0.5]) * step)
}

impl Joint {
    fn new(input: &mut Input, stage: &Stage, earlier: usize, state_count: usize) -> Self {
        let kind = input.pick(&[VDE_JOINT_REVOLUTE, VDE_JOINT_REVOLUTE, VDE_JOINT_PRISMATIC, VDE_JOINT_FREE]);
        let (parent, origin) = (earlier.checked_sub(1 + input.below(earlier + 1)), any_pose(input, stage.step));
        let origin = if parent.is_some() { origin } else { product(&stage.place, &origin) };
        let (axis, pitch) = (direction(input), input.pick(&[0.0, 0.0, 0.0, 0.25, -1.0]) * stage.step);
        let mut angle = input.pick(&[0.0, 0.0, 1.0, -20.0]) * f64::from(pitch == 0.0);
        let mut value = || {
            // A free joint turns the short way.
            let turns = [0.0, 1.0, std::f64::consts::FRAC_PI_2, 3.0, 1e-3, 0.3, 7.0];
            angle += input.pick(&turns[..if kind == VDE_JOINT_FREE { 6 } else { 7 }]) * input.pick(&[1.0, -1.0]);
            let slide = input.on_lattice() * input.pick(&[1.0, 3.0]) * stage.step;
            match kind {
                VDE_JOINT_REVOLUTE => (angle, axis * angle * pitch),
                VDE_JOINT_PRISMATIC => (0.0, axis * slide.x),
                _ => (angle, slide),
            }
        };
        let values = (0..state_count).map(|_| value()).collect();
        Self { kind, parent, origin, axis, pitch, values }
    }

    fn value(&self, time: f64) -> (f64, Vec3) {
        let [from, to] = [time.floor(), time.ceil()].map(|state| self.values[state as usize]);
        (from.0 + (to.0 - from.0) * time.fract(), from.1 + (to.1 - from.1) * time.fract())
    }

    fn own_move(&self, time: f64) -> Pose {
        let (angle, translation) = self.value(time);
        pose(rotation(&self.axis, angle), translation)
    }

    /// Its numbers in the state at a time.
    fn numbers(&self, time: f64) -> Vec<f64> {
        match self.kind {
            VDE_JOINT_REVOLUTE => vec![self.value(time).0],
            VDE_JOINT_PRISMATIC => vec![self.value(time).1.dot(&self.axis)],
            _ => self.own_move(time).rows().as_flattened().into(),
        }
    }

    fn to_c(&self) -> vde_joint {
        let (parent, origin) = (self.parent.map_or(VDE_NO_INDEX, |at| at as u32), (&self.origin).into());
        vde_joint {
            kind: self.kind,
            parent,
            origin,
            axis: (self.axis * 3.0).into(),
            pitch: self.pitch,
            reserved: [0; 2],
        }
    }
}

impl Machine {
    fn new(input: &mut Input) -> Self {
        let (stage, state_count) = (Stage::new(input), input.pick(&[2, 2, 3, 4, 1]));
        let joints: Vec<Joint> = (0..=input.below(4)).map(|at| Joint::new(input, &stage, at, state_count)).collect();
        let world = ask(|out| unsafe { vde_world_new(null(), out) }).value();
        let (mut bodies, mut links) = (Vec::new(), Vec::new());
        for at in 0..input.pick(&[2, 2, 3, 4]) {
            let joint = (input.below(joints.len() + 1) + at) % (joints.len() + 1);
            let (joint, offset) = (joint.checked_sub(1), any_pose(input, stage.step));
            let part = any_part(input, &stage).at(joint.map_or(product(&stage.place, &offset), |_| offset));
            let body = ask(|out| unsafe { vde_world_add(world, part.shape(), part.c_pose(), out) }).value();
            links.extend(joint.map(|joint| vde_link { body, joint: joint as u32, offset: (&offset).into() }));
            bodies.push(Body { part, joint });
        }
        let given: Vec<vde_joint> = joints.iter().map(Joint::to_c).collect();
        let (given, links) = ((given.as_ptr(), given.len()), (links.as_ptr(), links.len()));
        let handle = ask(|out| unsafe { vde_mechanism_new(world, given.0, given.1, links.0, links.1, null(), out) });
        unsafe { vde_world_free(world) };
        let slack = (4e-8 + 16.0 * stage.rounding()) * stage.step;
        Self { handle: handle.value(), joints, bodies, state_count, step: stage.step, slack }
    }

    fn states(&self, times: impl Iterator<Item = f64>) -> Vec<f64> {
        times.flat_map(|time| self.joints.iter().flat_map(move |joint| joint.numbers(time))).collect()
    }

    fn path(&self) -> Vec<f64> {
        self.states((0..self.state_count).map(|state| state as f64))
    }

    fn samples(&self) -> impl Iterator<Item = f64> {
        (0..=SAMPLES * (self.state_count - 1)).map(|sample| sample as f64 / SAMPLES as f64)
    }

    fn pairs(&self) -> impl Iterator<Item = Pair> {
        let all = (0..self.bodies.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        all.filter(|&[a, b]| self.bodies[a].joint != self.bodies[b].joint)
    }

    fn part(&self, body: usize, time: f64) -> Part {
        let Body { part, joint } = &self.bodies[body];
        let chain = std::iter::successors(*joint, |&at| self.joints[at].parent).map(|at| &self.joints[at]);
        part.at(chain.fold(part.pose, |pose, joint| product(&joint.origin, &product(&joint.own_move(time), &pose))))
    }

    /// The distance of two solids.
    fn distance(&self, pair: Pair, time: f64) -> f64 {
        let [a, b] = pair.map(|body| self.part(body, time));
        let is_in = |inner: &Part, outer: &Part| outer.spec().is_none() && outer.contains(&inner.tip(&Vec3::z()));
        if is_in(&a, &b) || is_in(&b, &a) { 0.0 } else { a.distance(&b, f64::INFINITY).value().distance }
    }

    /// Whether a pair is certainly within the margin, which for a margin of 0 takes an overlap.
    fn is_within(&self, pair: Pair, time: f64, margin: f64) -> bool {
        let distance = self.distance(pair, time);
        distance < margin - self.slack || distance == 0.0 && self.depth(pair, time) > self.slack
    }

    /// Whether a pair is certainly beyond the band in which a cast may stop.
    fn is_clear(&self, pair: Pair, time: f64, margin: f64) -> bool {
        self.distance(pair, time) > 1.001 * margin + self.slack
    }

    /// A lower bound on the depth of a pair, from some of the extreme points of each body.
    fn depth(&self, pair: Pair, time: f64) -> f64 {
        let [a, b] = pair.map(|body| self.part(body, time));
        let depth_in = |outer: &Part, point: Vec3| {
            if outer.spec().is_none() {
                return f64::from(outer.contains(&point)) * outer.closest_point(&point, f64::INFINITY).value().distance;
            }
            let speck = Part::new(Form::Convex(Spec::Sphere(0.0))).at(moved(point));
            let (outer, speck) = ((outer.shape(), outer.c_pose()), (speck.shape(), speck.c_pose()));
            0.99 * ask(|out| unsafe { vde_convex_contact(outer.0, outer.1, speck.0, speck.1, out) }).value().depth
        };
        let dirs = [v(1, 1, 1), v(1, -1, -1), v(-1, 1, -1), v(-1, -1, 1)].map(|dir| dir.normalize());
        dirs.iter().map(|dir| depth_in(&a, b.tip(dir)).max(depth_in(&b, a.tip(dir)))).fold(0.0, f64::max)
    }

    fn cast(&self, margin: f64, options: *const vde_path_options) -> Option<vde_path_hit> {
        let path = self.path();
        ask(|out| unsafe { vde_mechanism_cast(self.handle, path.as_ptr(), self.state_count, margin, options, out) })
            .hit()
    }

    /// Asserts that a hit has a pair of the mechanism, with its distance at that time. Returns the pair.
    fn judge_hit(&self, hit: &vde_path_hit) -> Pair {
        let pair = [hit.a, hit.b].map(|body| body as usize);
        assert!(self.pairs().any(|other| other == pair) && (0.0..=(self.state_count - 1) as f64).contains(&hit.time));
        let distance = self.distance(pair, hit.time);
        let between = length(&(Vec3::from(hit.point_a) - Vec3::from(hit.point_b)));
        let is_right = [hit.distance, between].iter().all(|found| (found - distance).abs() <= self.slack);
        assert!(is_right, "{:e} and {between:e} for {distance:e} at {} of {self:?}", hit.distance, hit.time);
        pair
    }
}

fn within(input: &mut Input, machine: &Machine, margin: f64) {
    let times: Vec<f64> = machine.samples().step_by(4).collect();
    let (states, mut answers) = (machine.states(times.iter().copied()), vec![7; times.len()]);
    let (handle, out) = (machine.handle, answers.as_mut_ptr());
    let status = unsafe { vde_mechanism_within(handle, states.as_ptr(), times.len(), margin, null(), out) };
    assert_eq!(yes(status), answers.contains(&1));
    for (&time, answer) in times.iter().zip(answers) {
        let is_right = match answer {
            0 => !machine.pairs().any(|pair| machine.is_within(pair, time, margin)),
            _ => answer == 1 && machine.pairs().any(|pair| machine.distance(pair, time) <= margin + machine.slack),
        };
        assert!(is_right, "{answer} at {time} and {margin:e} for {machine:?}");
    }
    let (time, body) = (input.pick(&times), input.below(machine.bodies.len()));
    let state = machine.states([time].into_iter());
    let found = ask(|out| unsafe { vde_mechanism_pose(handle, state.as_ptr(), body as u32, out) }).value();
    let poses = [Pose::new(&found.m).unwrap(), machine.part(body, time).pose];
    let [found, expected] = poses.map(|pose| pose.apply(&(v(1, 2, 3) * machine.step)));
    assert!(length(&(found - expected)) <= machine.slack, "body {body} at {time} of {machine:?}");
}

fn cast(_: &mut Input, machine: &Machine, margin: f64) {
    let hit = machine.cast(margin, null());
    let end = hit.as_ref().map_or(f64::INFINITY, |hit| hit.time);
    for time in machine.samples().filter(|&time| time < end).chain(Some(end).filter(|end| end.is_normal())) {
        let late = machine.pairs().find(|&pair| machine.is_within(pair, time, margin));
        assert!(late.is_none(), "late: {late:?} at {time} before {end}, at {margin:e} for {machine:?}");
    }
    let is_early = hit.is_some_and(|hit| machine.is_clear(machine.judge_hit(&hit), end, margin));
    assert!(!is_early, "early: {end} at {margin:e} for {machine:?}");
}

/// A pair that starts clear stops at the margin. One that starts with no overlap gets no deeper than the tolerance.
fn cast_from_contact(input: &mut Input, machine: &Machine, margin: f64) {
    // A cast from a clash makes up to a thousand checks in a radian, which would leave no time for the rest.
    let check = |[a, b]: Pair| machine.part(a, 0.0).check(&machine.part(b, 0.0), &options!(vde_clash_options {}));
    if machine.pairs().any(|pair| check(pair).hit().is_some_and(|found| found.kind == VDE_CLASH)) {
        return;
    }
    let tolerance = input.pick(&[0.01, 0.0, 1e-4]) * machine.step;
    let hit = machine.cast(margin, &options!(vde_path_options { flags: VDE_PATH_FROM_CONTACT, tolerance }));
    let end = hit.as_ref().map_or(f64::INFINITY, |hit| hit.time);
    for pair in machine.pairs() {
        let starts_clear = machine.is_clear(pair, 0.0, margin.max(tolerance));
        for time in machine.samples().filter(|&time| time < end) {
            let is_late = if starts_clear {
                machine.is_within(pair, time, margin)
            } else {
                machine.distance(pair, time) == 0.0 && machine.depth(pair, time) > 1.05 * tolerance + machine.slack
            };
            assert!(!is_late, "late: {pair:?} at {time} before {end}, at {margin:e} and {tolerance:e} for {machine:?}");
        }
    }
    let is_early =
        hit.is_some_and(|hit| machine.is_clear([hit.a, hit.b].map(|at| at as usize), end, margin.max(tolerance)));
    assert!(!is_early, "early: {end} at {margin:e} and {tolerance:e} for {machine:?}");
}

fn clearance(input: &mut Input, machine: &Machine, _: f64) {
    let (path, accuracy) = (machine.path(), input.pick(&[1e-2, 0.5, 1e-4]) * machine.step);
    let (handle, count) = (machine.handle, machine.state_count);
    let hit = ask(|out| unsafe { vde_mechanism_clearance(handle, path.as_ptr(), count, accuracy, null(), out) }).hit();
    let Some(hit) = hit else { return assert!(machine.pairs().next().is_none(), "a miss for {machine:?}") };
    machine.judge_hit(&hit);
    for (pair, time) in machine.pairs().flat_map(|pair| machine.samples().map(move |time| (pair, time))) {
        let distance = machine.distance(pair, time);
        let is_least = hit.distance <= distance + accuracy + machine.slack;
        assert!(is_least, "{:e} but {distance:e} for {pair:?} at {time}, to {accuracy:e}: {machine:?}", hit.distance);
    }
}

fn meetings(_: &mut Input, machine: &Machine, margin: f64) {
    let (path, handle, count) = (machine.path(), machine.handle, machine.state_count);
    let all = visited(|visit, user| unsafe {
        vde_mechanism_meetings(handle, path.as_ptr(), count, margin, null(), visit, user)
    });
    assert!(all.is_sorted_by_key(|meeting| meeting.start));
    for pair in machine.pairs() {
        let own = all.iter().filter(|meeting| [meeting.a, meeting.b] == pair.map(|body| body as u32));
        let own: Vec<[f64; 2]> = own.map(|meeting| [meeting.start, meeting.end]).collect();
        let context = || format!("in {own:?} of {pair:?} at {margin:e} for {machine:?}");
        assert!(own.as_flattened().is_sorted(), "out of order {}", context());
        for &[start, _] in &own {
            assert!(!machine.is_clear(pair, start, margin), "early: {start} {}", context());
            assert!(start == 0.0 || !machine.is_within(pair, start, margin), "late: {start} {}", context());
        }
        let mut clear_samples = 0;
        for time in machine.samples() {
            let is_listed = own.iter().any(|&[start, end]| (start..=end).contains(&time));
            assert!(is_listed || !machine.is_within(pair, time, margin), "missed: {time} {}", context());
            // A meeting may bridge a gap of one step, and there are at least 8 from one state to the next.
            clear_samples = if is_listed && machine.is_clear(pair, time, margin) { clear_samples + 1 } else { 0 };
            assert!(clear_samples <= SAMPLES / 8 + 1, "too long: {time} {}", context());
        }
    }
}
