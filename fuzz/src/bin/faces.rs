//! True faces against closed forms: the check, the true distance and the common volume of solids of revolution.

#![no_main]

use std::ptr::null;
use vde_collision_fuzz::breps::Meshing;
use vde_collision_fuzz::call::ask;
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::lathe::Profile;
use vde_collision_fuzz::meshes::cuboid;
use vde_collision_fuzz::part::Handle;
use vde_collision_fuzz::shapes::Spec;
use vde_collision_fuzz::stage::{Stage, direction, rigid_turn, rotation};
use vde_collision_fuzz::*;

target!(run);

/// No pair is larger, in steps.
const SIZE: f64 = 64.0;

/// Half the side of the cube that stands for a half-space.
const BLOCK: f64 = 12.0;

/// How the library is given a solid.
#[derive(Debug)]
enum Given {
    Native(Spec),
    Faces(Meshing),
    PlainBlock,
}

/// A solid on the lattice.
#[derive(Debug)]
struct Solid {
    /// `None` for the block.
    profile: Option<Profile>,
    /// A factor for each coordinate. With unequal ones a NURBS is no analytic surface in disguise.
    stretch: Vec3,
    given: Given,
    pose: Pose,
}

/// Two solids, and the least and the most that their gap can be.
type Fit = ([Solid; 2], [f64; 2]);

impl Solid {
    fn new(input: &mut Input, profile: Profile, native: Option<Spec>) -> Self {
        let meshing = Meshing { steps: input.pick(&[8, 5, 7, 12, 29]), is_nurbs: input.one_in(4) };
        let given = native.filter(|_| input.one_in(2)).map_or(Given::Faces(meshing), Given::Native);
        let spin = rotation(&Vec3::z(), input.below(64) as f64 / 8.0);
        Self { profile: Some(profile), stretch: v(1, 1, 1), given, pose: pose(spin, Vec3::zeros()) }
    }

    fn block(input: &mut Input) -> Self {
        let given = if input.one_in(2) { Given::Native(Spec::Box(Vec3::repeat(BLOCK))) } else { Given::PlainBlock };
        Self { profile: None, stretch: v(1, 1, 1), given, pose: Pose::IDENTITY }
    }

    fn any(input: &mut Input) -> Self {
        let [radius, half] = [(); 2].map(|()| input.pick(&[1.0, 2.0, 0.5, 3.0, 0.1]));
        let (profile, native) = match input.below(8) {
            0 => (Profile::rod(radius, half), Some(Spec::Cylinder(radius, half))),
            1 => (Profile::cone(radius, half), Some(Spec::Cone(radius, half))),
            2 => (Profile::capsule(radius, half), Some(Spec::Capsule(radius, half))),
            3 => (Profile::capsule(radius, 0.0), Some(Spec::Sphere(radius))),
            4 => (Profile::ring(radius + half / 2.0, half / 2.0), None),
            kind => (Profile::turned(input, kind > 5), None),
        };
        Self::new(input, profile, native)
    }

    /// Any solid in any orientation. Now and then it is stretched, so that only its support point has a closed form.
    fn any_turned(input: &mut Input) -> Self {
        let mut solid = Self { pose: pose(rigid_turn(input), Vec3::zeros()), ..Self::any(input) };
        let stretch = v(1, input.pick(&[0.75, 0.5, 1.001]), input.pick(&[1.0, 1.25, 0.25]));
        match solid.given {
            Given::Native(Spec::Sphere(radius)) if input.one_in(2) => {
                (solid.given, solid.stretch) = (Given::Native(Spec::Ellipsoid(stretch * radius)), stretch);
            }
            Given::Faces(Meshing { is_nurbs: true, .. }) if input.one_in(4) => solid.stretch = stretch,
            _ => {}
        }
        solid
    }

    fn at(self, origin: Vec3) -> Self {
        Self { pose: pose(self.pose.rotation(), origin), ..self }
    }

    fn is_stretched(&self) -> bool {
        self.stretch != v(1, 1, 1)
    }

    fn tip(&self, dir: &Vec3) -> Vec3 {
        let own = self.pose.rotation().tr_mul(dir).component_mul(&self.stretch);
        self.pose.apply(&self.profile.as_ref().unwrap().tip(&own).component_mul(&self.stretch))
    }

    /// The signed distance of a point. If the solid is stretched, it has the right sign and may be too near to 0.
    fn signed_distance(&self, point: &Vec3) -> f64 {
        let own = self.pose.rotation().tr_mul(&(point - self.pose.translation())).component_div(&self.stretch);
        let beyond = own.abs().add_scalar(-BLOCK);
        let of_block = beyond.sup(&Vec3::zeros()).norm() + beyond.max().min(0.0);
        self.profile.as_ref().map_or(of_block, |profile| profile.signed_distance(&own) * self.stretch.min())
    }

    fn staged(&self, stage: &Stage) -> (Handle, vde_pose) {
        let half = Vec3::repeat(BLOCK * stage.step);
        let handle = match &self.given {
            Given::Native(spec) => Handle::convex(&spec.scaled(stage.step)),
            Given::Faces(meshing) => self.profile.as_ref().unwrap().shape(*meshing, self.stretch * stage.step),
            Given::PlainBlock => Handle::mesh(&cuboid(-half, half, 1)),
        };
        (handle, (&stage.pose(&self.pose)).into())
    }
}

fn run(input: &mut Input) {
    let stage = Stage::new(input);
    if input.one_in(16) {
        return volume(input, &stage);
    }
    let tolerance = input.pick(&[1e-3, 1e-2, 1e-4, 1e-5]);
    let gap = tolerance * input.pick(&[0.0, 0.5, 0.89, 1.0, 1.11, 3.0, 20.0, 45.0, 200.0]) * input.pick(&[1.0, -1.0]);
    let Some((mut solids, gaps)) = input.pick(&[tip_to_tip, on_block, ball, ring, shaft])(input, gap) else { return };
    solids.rotate_left(input.below(2));
    if input.one_in(4) {
        true_distance(&stage, &(solids, gaps), tolerance / 10.0);
    } else {
        check(&stage, &(solids, gaps), tolerance, tolerance * input.pick(&[50.0, 0.0, 3.0]));
    }
}

/// Two solids on either side of a plane, whose support points face each other.
fn tip_to_tip(input: &mut Input, gap: f64) -> Option<Fit> {
    let (a, b, dir) = (Solid::any_turned(input), Solid::any_turned(input), direction(input));
    let origin = a.tip(&dir) + dir * gap - b.tip(&-dir);
    let b = b.at(origin);
    let at_most = |solid: &Solid, point: Vec3| {
        let least = solid.signed_distance(&point);
        least.max(least * solid.stretch.max() / solid.stretch.min())
    };
    let shown = at_most(&a, b.tip(&-dir)).min(at_most(&b, a.tip(&dir)));
    Some(([a, b], [gap, if gap < 0.0 { shown.clamp(gap, -gap) } else { gap }]))
}

fn on_block(input: &mut Input, gap: f64) -> Option<Fit> {
    let solid = Solid::any_turned(input);
    let origin = Vec3::z() * (BLOCK + gap - solid.tip(&-Vec3::z()).z);
    let is_buried = solid.tip(&Vec3::z()).z + origin.z <= BLOCK;
    (!is_buried).then(|| ([Solid::block(input), solid.at(origin)], [gap; 2]))
}

/// A point outside a solid, and the radius about it that leaves this gap.
fn room_beside(input: &mut Input, solid: &Solid, gap: f64) -> Option<(Vec3, f64)> {
    let steps = if input.one_in(4) { input.random().in_cube() * 2.0 } else { input.on_lattice() };
    let centre = steps * input.pick(&[1.0, 2.0, 0.0, 3.0]) + input.on_lattice() / 4.0;
    let distance = solid.signed_distance(&centre);
    (distance.min(distance - gap) > 0.05).then_some((centre, distance - gap))
}

fn ball(input: &mut Input, gap: f64) -> Option<Fit> {
    let solid = Solid::any(input);
    let (centre, radius) = room_beside(input, &solid, gap).filter(|_| gap > -0.1)?;
    let ball = Solid::new(input, Profile::capsule(radius, 0.0), Some(Spec::Sphere(radius)));
    Some(([solid, Solid { pose: pose(rigid_turn(input), centre), ..ball }], [gap; 2]))
}

/// A torus on the solid's axis, which is equally near all round.
fn ring(input: &mut Input, gap: f64) -> Option<Fit> {
    let solid = Solid::any(input);
    let (centre, minor) = room_beside(input, &solid, gap).filter(|_| gap > -0.1)?;
    let major = Some(centre.xy().norm()).filter(|major| *major > 1.1 * minor)?;
    Some(([solid, Solid::new(input, Profile::ring(major, minor), None).at(Vec3::z() * centre.z)], [gap; 2]))
}

/// A long shaft in a bore, on its axis or off it.
fn shaft(input: &mut Input, gap: f64) -> Option<Fit> {
    let (profile, offset) = (Profile::turned(input, true), input.pick(&[0.0, 0.25, 1e-2, 1e-4, 1e-7]));
    let radius = profile.farthest(-Vec3::x()).x - offset - gap;
    let (rod, native) = if input.one_in(4) {
        (Profile::capsule(radius, 5.0), Spec::Capsule(radius, 5.0))
    } else {
        (Profile::rod(radius, 5.0), Spec::Cylinder(radius, 5.0))
    };
    (gap.abs() < 0.5).then(|| {
        ([Solid::new(input, profile, None), Solid::new(input, rod, Some(native)).at(Vec3::x() * offset)], [gap; 2])
    })
}

/// Whether the faces are free-form, or the tolerance is about a millionth of the pair's size.
fn may_run_out_of_work(solids: &[Solid; 2], tolerance: f64) -> bool {
    solids.iter().any(Solid::is_stretched) || tolerance < 5e-5
}

/// With 1e-9 of the size and 2^-39 of the coordinates.
fn promised_error(stage: &Stage, accuracy: f64) -> f64 {
    accuracy.max(1e-9 * SIZE) + 128.0 * stage.rounding()
}

fn check(stage: &Stage, fit: &Fit, tolerance: f64, clearance: f64) {
    let (solids, [low, high]) = (&fit.0, fit.1);
    let [(a, pose_a), (b, pose_b)] = solids.each_ref().map(|solid| solid.staged(stage));
    let options = options!(vde_clash_options { tolerance: tolerance * stage.step, clearance: clearance * stage.step });
    let found = ask(|out| unsafe { vde_shape_check(a.0, &pose_a, b.0, &pose_b, &options, out) }).hit();
    let context = || format!("at {tolerance:e} and {clearance:e} for {fit:?} on {stage:?}");
    // The tolerance is at least 2^-40 of the coordinates.
    let (slack, tolerance) = (4.0 * stage.rounding(), tolerance.max(64.0 * stage.rounding()));
    let (reach, accuracy) = (tolerance.max(clearance), promised_error(stage, tolerance / 10.0));
    let Some(found) = found else { return assert!(high >= reach - slack, "a miss {}", context()) };
    let (gap, error) = (found.gap / stage.step, found.gap_error / stage.step);
    let context = || format!("kind {} with flags {}, {gap:e} +- {error:e} {}", found.kind, found.flags, context());
    assert!(low - slack <= gap + error && gap - error <= high + slack, "beyond its bound: {}", context());
    let [least, most] = match found.kind {
        VDE_CLASH => [f64::NEG_INFINITY, -tolerance],
        VDE_CONTACT => [-1.05 * tolerance, tolerance],
        _ => [tolerance, reach],
    };
    let doubt = slack + if found.flags & VDE_FLAG_UNCERTAIN != 0 { 2.0 * error } else { 0.0 };
    assert!(least - doubt <= high && low <= most + doubt, "the wrong kind: {}", context());
    if found.flags & VDE_FLAG_CROSSING != 0 {
        return;
    }
    let promised = if low < -50.0 * tolerance { accuracy.max(-0.08 * low) } else { accuracy };
    assert!(error <= promised + slack || may_run_out_of_work(solids, tolerance), "a wide bound: {}", context());
    for (solid, point) in solids.iter().zip([found.point_a, found.point_b]) {
        let off = solid.signed_distance(&stage.on_lattice(point));
        assert!(if gap > 0.0 { off.abs() } else { off } <= error + slack, "a point {off:e} off: {}", context());
    }
}

fn true_distance(stage: &Stage, fit: &Fit, accuracy: f64) {
    let [(a, pose_a), (b, pose_b)] = fit.0.each_ref().map(|solid| solid.staged(stage));
    let (options, mut error) = (options!(vde_true_distance_options { accuracy: accuracy * stage.step }), f64::NAN);
    let found = ask(|out| unsafe {
        vde_shape_true_distance(a.0, &pose_a, b.0, &pose_b, f64::INFINITY, &options, out, &mut error)
    });
    let (found, slack) = (found.hit().unwrap(), 4.0 * stage.rounding());
    let (distance, error, [low, high]) = (found.distance / stage.step, error / stage.step, fit.1.map(|x| x.max(0.0)));
    let context = || format!("{distance:e} +- {error:e} at {accuracy:e} for {fit:?} on {stage:?}");
    assert!(low - slack <= distance + error, "below its bound: {}", context());
    // So deep an overlap may bury the smaller solid, whose surface is then apart from the other's.
    assert!(distance - error <= high + slack || fit.1[0] < -0.1, "above its bound: {}", context());
    let promised = promised_error(stage, accuracy);
    assert!(error <= promised + slack || may_run_out_of_work(&fit.0, 10.0 * accuracy), "a wide bound: {}", context());
    for (solid, point) in fit.0.iter().zip([found.point_a, found.point_b]) {
        let off = solid.signed_distance(&stage.on_lattice(point));
        assert!(off.abs() <= error + slack, "a point {off:e} off: {}", context());
    }
}

/// A solid that stands in the block, up to some height.
fn volume(input: &mut Input, stage: &Stage) {
    let (solid, height) = (Solid::any(input), input.pick(&[0.0, 1.0, -1.0, 2.0, -1.99, 0.3, 7.0]));
    let expected = solid.profile.as_ref().unwrap().volume_below(height);
    let solids = [solid, Solid::block(input).at(Vec3::z() * (height - BLOCK))];
    let [(a, pose_a), (b, pose_b)] = solids.each_ref().map(|solid| solid.staged(stage));
    let found = ask(|out| unsafe { vde_shape_common(a.0, &pose_a, b.0, &pose_b, null(), out) }).hit();
    let [volume, error] =
        found.map_or([0.0; 2], |found| [found.volume, found.volume_error].map(|x| x / stage.step.powi(3)));
    let is_right = (volume - expected).abs() <= error + 1e-5 * expected + SIZE * stage.rounding();
    assert!(is_right, "{volume:e} +- {error:e} for {expected:e} of {solids:?} on {stage:?}");
}
