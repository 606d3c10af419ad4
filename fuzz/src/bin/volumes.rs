//! The common volume, its centroid and its body, against rational arithmetic and against counting cubes.

#![no_main]

use std::ptr::null;
use vde_collision_fuzz::blocks::{Blocks, MESHINGS};
use vde_collision_fuzz::call::{ask, visited, yes};
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::meshes::{cuboid, mapped, tetrahedron};
use vde_collision_fuzz::part::{Handle, Part};
use vde_collision_fuzz::polyhedra::{Polyhedron, common_mass};
use vde_collision_fuzz::shapes::Spec;
use vde_collision_fuzz::stage::Stage;
use vde_collision_fuzz::*;

target!(run);

fn run(input: &mut Input) {
    let stage = Stage::new(input);
    let scale = if input.one_in(2) { input.small() } else { input.pick(&[0.0, 0.5, 0.25]) };
    let shift = input.on_lattice() * scale;
    input.pick(&[polyhedra, blocks])(input, &stage, shift);
}

/// The outward triangles of a box, a tetrahedron or a parallelepiped on the lattice.
fn convex_shell(input: &mut Input) -> Vec<Triangle> {
    let [a, b, c, d] = [(); 4].map(|()| input.on_lattice());
    let sides = Mat3::from_columns(&[b - a, c - a, d - a]);
    let (handedness, kind) = (sides.determinant(), input.below(4));
    if kind < 2 || handedness == 0.0 {
        return cuboid(a.inf(&b), a.sup(&b).sup(&a.inf(&b).add_scalar(1.0)), 1);
    }
    let unit = if kind == 2 {
        tetrahedron([Vec3::zeros(), Vec3::x(), Vec3::y(), Vec3::z()])
    } else {
        cuboid(Vec3::zeros(), Vec3::repeat(0.5), 1)
    };
    mapped(&unit, |point| a + sides * if handedness > 0.0 { point } else { point.yxz() })
}

fn polyhedra(input: &mut Input, stage: &Stage, shift: Vec3) {
    let [(a, of_a), (b, of_b)] = [Vec3::zeros(), shift].map(|shift| {
        let shells: Vec<_> = (0..input.pick(&[1, 1, 2, 3])).map(|_| convex_shell(input)).collect();
        let part = if shells.len() == 1 && input.one_in(3) {
            stage.convex(&Spec::Hull(shells[0].concat()), &moved(shift))
        } else {
            stage.mesh(&mapped(&shells.concat(), |point| point + shift), input.one_in(2))
        };
        (part, shells.iter().map(|shell| Polyhedron::new(shell, &shift)).collect::<Vec<_>>())
    });
    judge(stage, [&a, &b], common_mass([&of_a, &of_b]));
}

fn blocks(input: &mut Input, stage: &Stage, shift: Vec3) {
    let [(a, of_a), (b, of_b)] = [Vec3::zeros(), shift].map(|shift| {
        let mut random = input.random();
        let blocks = Blocks::random(&mut random, 4, 3);
        let part = if let ([block], true) = (&blocks.0[..], input.one_in(2)) {
            stage.convex(&Spec::Box((block.max - block.min) / 2.0), &moved(block.centre() + shift))
        } else {
            let triangles = blocks.meshed(&mut random, input.below(MESHINGS));
            stage.mesh(&mapped(&triangles, |point| point + shift), input.one_in(2))
        };
        (part, blocks.cubes(true))
    });
    let (mut volume, mut moment) = (0.0, Vec3::zeros());
    for (first, second) in of_a.iter().flat_map(|first| of_b.iter().map(move |second| (first, second))) {
        let offset = second.min - first.min + shift;
        let shared = offset.map(|x| (1.0 - x.abs()).max(0.0)).product();
        volume += shared;
        moment += (first.centre() + offset / 2.0) * shared;
    }
    judge(stage, [&a, &b], (volume, moment));
}

/// Whether the manual lets the solid of a mesh be left open: its shells share edges, and it has doubled triangles.
fn may_be_open(part: &Part) -> bool {
    let found = part.spec().is_none().then(|| part.diagnosis());
    found.is_some_and(|found| found.is_estimate == 1 && found.non_manifold_edges > 0 && found.doubled_triangles > 0)
}

/// `volume` and `moment` are on the lattice.
fn judge(stage: &Stage, [a, b]: [&Part; 2], (volume, moment): (f64, Vec3)) {
    /// No solid here has a greater area, in square steps.
    const AREA: f64 = 300.0;
    let found = ask(|out| unsafe { vde_shape_common(a.shape(), a.c_pose(), b.shape(), b.c_pose(), null(), out) }).hit();
    let body = ask(|out| unsafe { vde_shape_new_common(a.shape(), a.c_pose(), b.shape(), b.c_pose(), null(), out) });
    let body = body.hit().map(Handle);
    if may_be_open(a) || may_be_open(b) {
        return;
    }
    let (slack, cube) = (AREA * stage.rounding(), stage.step.powi(3));
    let context = || format!("for {volume:e} on {stage:?}: {a:?} {b:?}");
    assert!(found.is_some() || volume <= 2.0 * slack, "a miss {}", context());
    if let Some(found) = found {
        let (measured, error) = (found.volume / cube, found.volume_error / cube);
        // The stage rounds the vertices by a few units in the last place, which the library cannot know.
        let is_bounded = (measured - volume).abs() <= error + slack / 32.0;
        assert!(is_bounded && error <= 4.0 * slack && found.flags == 0, "{measured:e} +- {error:e} {}", context());
        assert!(volume > 0.0, "{measured:e} +- {error:e} {}", context());
        let centroid = stage.on_lattice(found.centroid);
        assert!(length(&(centroid * volume - moment)) <= 8.0 * slack, "{centroid:?} {}", context());
    }
    let Some(body) = body else { return assert!(volume <= 4.0 * slack, "no body {}", context()) };
    let triangles = visited(|visit, user| unsafe { vde_mesh_visit_triangles(body.0, visit, user) });
    let cone = |t: &vde_triangle| Mat3::from_columns(&[t.v0, t.v1, t.v2].map(|p| stage.on_lattice(p))).determinant();
    let enclosed = triangles.iter().map(cone).sum::<f64>() / 6.0 * stage.place.rotation().determinant();
    assert!(yes(unsafe { vde_mesh_is_closed(body.0) }), "an open body {}", context());
    assert!(volume > 0.0 && (enclosed - volume).abs() <= 4.0 * slack, "a body of {enclosed:e} {}", context());
}
