//! Dirty meshes of solids that are made of cubes. Each has the inside, the volume and the verdicts of its cubes.

#![no_main]

use std::ptr::null;
use vde_collision_fuzz::blocks::{Blocks, MESHINGS, mistreated};
use vde_collision_fuzz::call::ask;
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::meshes::{cuboid, flipped, grid};
use vde_collision_fuzz::part::Part;
use vde_collision_fuzz::shapes::Spec;
use vde_collision_fuzz::stage::Stage;
use vde_collision_fuzz::*;

target!(run);

/// What is known of a mesh, and what has been done to it.
#[derive(Debug, Default)]
struct Dirt {
    /// Some shells may overlap.
    has_overlaps: bool,
    /// Some shell may be inside another, so that it matters which way each faces.
    is_nested: bool,
    faults: Vec<&'static str>,
}

fn run(input: &mut Input) {
    let (stage, blocks, way) = (Stage::new(input), solid(input), input.below(MESHINGS));
    let clean = blocks.meshed(&mut input.random(), way);
    let reference = stage.mesh(&blocks.skin(), true);
    let mut dirt = Dirt { has_overlaps: way == 0, is_nested: way == 0, faults: vec![] };
    dirt.is_nested |= way == 1 && reference.diagnosis().cavities > 0;
    let dirty = stage.mesh(&soiled(input, &blocks, clean, &mut dirt), input.one_in(2));
    let context = || format!("for way {way} of {blocks:?} with {dirt:?} on {stage:?}: {dirty:?}");

    let found = dirty.diagnosis();
    if found.is_estimate == 1 {
        let has_faults = found.flipped_triangles + found.doubled_triangles > 0;
        return assert!(dirt.has_overlaps && found.non_manifold_edges > 0 && has_faults, "open {}", context());
    }
    let cubes = blocks.cubes(true);
    let (volume, area) = (found.volume / stage.step.powi(3), found.area / stage.step.powi(2));
    let true_area = blocks.skin().len() as f64 / 2.0;
    // Between shells, a gap of 2^-20 of their size is closed. So is a wider one in single precision.
    let slack = if dirt.has_overlaps { (pow2(24) * stage.rounding()).min(1.0 / 64.0) } else { stage.rounding() };
    assert!((volume - cubes.len() as f64).abs() <= true_area * slack, "volume {volume} {}", context());
    assert!((area - true_area).abs() <= slack.max(1e-4) * true_area, "area {area} for {true_area} {}", context());

    let all = stage.convex(&Spec::Box(v(3, 3, 3)), &moved(v(2, 2, 2)));
    let shared =
        ask(|out| unsafe { vde_shape_common(dirty.shape(), dirty.c_pose(), all.shape(), all.c_pose(), null(), out) });
    let shared = shared.value().volume / stage.step.powi(3);
    assert!((shared - cubes.len() as f64).abs() <= true_area * stage.rounding(), "shares {shared} {}", context());

    let mut random = input.random();
    for _ in 0..40 {
        let off_faces = if stage.is_exact() { 0.0 } else { 0.125 };
        let point = (random.on_lattice(9) / 4.0).add_scalar(2.0 + off_faces);
        assert_eq!(dirty.contains(&stage.point(&point)), blocks.contains(&point), "{point:?} {}", context());
    }
    for _ in 0..2 {
        judge_verdict(input, &stage, &cubes, [&dirty, &reference], &context);
    }
}

/// Boxes between 0 and 4. They may be single cubes, which often meet at edges and enclose cavities.
fn solid(input: &mut Input) -> Blocks {
    let corner = |input: &mut Input| input.on_lattice().map(|x| (x + 4.0) % 4.0);
    let block = |input: &mut Input| {
        let [p, q] = [corner(input), corner(input)];
        Aabb { min: p.inf(&q), max: p.sup(&q).add_scalar(1.0) }
    };
    if !input.one_in(4) {
        return Blocks((0..=input.below(5)).map(|_| block(input)).collect());
    }
    let mut cubes = Blocks(vec![Aabb { min: v(0, 0, 0), max: v(3, 3, input.pick(&[3, 2, 4])) }]).cubes(true);
    for _ in 0..=input.below(8) {
        cubes.remove(input.below(cubes.len()));
    }
    Blocks(cubes)
}

/// The same solid, by the rules of docs/solids.md.
fn soiled(input: &mut Input, blocks: &Blocks, mut triangles: Vec<Triangle>, dirt: &mut Dirt) -> Vec<Triangle> {
    let mut random = input.random();
    let mut chooses = |input: &mut Input, fault: &'static str| {
        let is_chosen = input.one_in(4);
        dirt.faults.extend(is_chosen.then_some(fault));
        is_chosen
    };
    if triangles.len() < 100 && chooses(input, "subdivided") {
        triangles = mistreated(&triangles, &mut random, input.pick(&[5, 6]));
    }
    let Aabb { min, max } = input.pick(&blocks.0);
    if chooses(input, "buried shell") {
        let [low, high] = [(); 2].map(|()| input.on_lattice().map(|x| if x == 0.0 { 0.25 } else { x.abs() / 8.0 }));
        triangles.extend(cuboid(min + low, max - high, 1));
        (dirt.has_overlaps, dirt.is_nested) = (true, true);
    }
    // Less than half of a closed shell faces any one way, so these faults never turn a shell over.
    let side = Vec3::ith(input.below(3), input.pick(&[1.0, -1.0]));
    let odds = input.pick(&[8, 2, 1]);
    let mut is_struck = |[a, b, c]: &Triangle| (b - a).cross(&(c - a)).dot(&side) > 0.0 && random.below(odds) == 0;
    let is_two_sided = chooses(input, "two-sided");
    // A shell that is stored for each side is a cavity if its first copies disagree.
    let keeps_first_copies = is_two_sided && dirt.is_nested;
    let mut copies = Vec::new();
    if chooses(input, "doubled") {
        copies.extend(triangles.iter().filter(|triangle| is_struck(triangle)));
    }
    if chooses(input, "doubled and flipped") {
        copies.extend(triangles.iter().filter(|triangle| is_struck(triangle)).map(|&[a, b, c]| [a, c, b]));
    }
    if !keeps_first_copies && chooses(input, "flipped") {
        triangles.iter_mut().filter(|triangle| is_struck(triangle)).for_each(|triangle| triangle.swap(0, 1));
    }
    if is_two_sided {
        copies.extend(flipped(&triangles));
    } else if chooses(input, "stored twice") {
        copies.extend(&triangles);
    }
    triangles.extend(copies);
    if chooses(input, "buried sheet") {
        triangles.extend(grid(1, 1, |i, j| min + v(0.4375, 0.125 + 0.5 * i as f64, 0.125 + 0.75 * j as f64)));
    }
    if chooses(input, "collapsed") {
        let [a, b, _] = triangles[random.below(triangles.len())];
        triangles.extend([[a, a, b], [b; 3]]);
    }
    if chooses(input, "inside out") {
        triangles = flipped(&triangles);
    }
    if !keeps_first_copies && chooses(input, "shuffled") {
        random.0.shuffle(&mut triangles);
    }
    // No vertex is shared by index. These are equal, but not in their bits.
    for triangle in &mut triangles {
        triangle.rotate_left(random.below(3));
        triangle[0] = triangle[0].map(|x| if x == 0.0 { -0.0 } else { x });
    }
    triangles
}

/// Checks a box against both meshes. Its corners are on eighths, so no gap or depth is near a limit.
fn judge_verdict(input: &mut Input, stage: &Stage, cubes: &[Aabb], meshes: [&Part; 2], context: &dyn Fn() -> String) {
    const CLEARANCE: f64 = 0.3;
    let min = input.on_lattice().add_scalar(2.0) + input.on_lattice() / 8.0;
    let probe = Aabb { min, max: min + input.on_lattice().map(|x| if x < 0.0 { -x / 4.0 } else { x + 1.0 }) };
    let gaps = || cubes.iter().map(|cube| (cube.min - probe.max).sup(&(probe.min - cube.max)));
    let distance = gaps().map(|gap| gap.sup(&Vec3::zeros()).norm()).fold(f64::INFINITY, f64::min);
    let expected = match distance {
        _ if gaps().any(|gap| gap.max() < 0.0) => Some(VDE_CLASH),
        0.0 => Some(VDE_CONTACT),
        ..CLEARANCE => Some(VDE_CLEARANCE),
        _ => None,
    };
    let part = if input.one_in(2) {
        stage.convex(&Spec::Box((probe.max - probe.min) / 2.0), &moved(probe.centre()))
    } else {
        stage.mesh(&cuboid(probe.min, probe.max, 1), true)
    };
    let options = options!(vde_clash_options { tolerance: 0.03 * stage.step, clearance: CLEARANCE * stage.step });
    let [dirty, clean] = meshes.map(|mesh| mesh.check(&part, &options).hit());
    let kinds = [&dirty, &clean].map(|found| found.map(|found| found.kind));
    assert_eq!(kinds, [expected; 2], "{probe:?} {}", context());
    if let (Some(dirty), Some(clean)) = (dirty, clean) {
        let gaps = [dirty.gap, clean.gap].map(|gap| gap / stage.step);
        let error = (dirty.gap_error + clean.gap_error) / stage.step + stage.rounding();
        let is_right = (gaps[0] - if dirty.kind == VDE_CLASH { gaps[1] } else { distance }).abs() <= error;
        assert!(is_right && dirty.flags & VDE_FLAG_OPEN_MESH == 0, "{gaps:?} +- {error:e}, {probe:?} {}", context());
    }
}
