//! Shapes of any kind: hulls, bounds, contacts, the check, casts and traces. Each answer has to prove itself.

#![no_main]

use std::ptr::{null, null_mut};
use vde_collision_fuzz::call::{ask, copied, visited, yes};
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::part::{Form, Part};
use vde_collision_fuzz::rational::{Signed, arrow, cross, dot, hulls_meet};
use vde_collision_fuzz::shapes::Spec;
use vde_collision_fuzz::*;

target!(run);

fn run(input: &mut Input) {
    input.pick(&[contact, hull, bounds, ray, mesh_and_convex, check, cast, trace])(input);
}

fn is_unit(normal: vde_vec3) -> bool {
    (Vec3::from(normal).norm() - 1.0).abs() < 1e-12
}

fn apart(a: vde_vec3, b: vde_vec3) -> f64 {
    length(&(Vec3::from(b) - Vec3::from(a)))
}

/// A bound on the error of the distance of two shapes.
fn accuracy(a: &Part, b: &Part) -> f64 {
    let is_flat = [a, b].iter().all(|part| part.spec().is_none_or(Spec::has_flat_core));
    (if is_flat { 1e-12 } else { 1e-9 }) * (a.size() + b.size()) + a.rounding() + b.rounding() + UNDERFLOW_ERROR
}

fn distance(a: &Part, b: &Part) -> f64 {
    a.distance(b, f64::INFINITY).hit().map_or(f64::INFINITY, |found| found.distance)
}

fn holds(part: &Part, point: vde_vec3, slack: f64) -> bool {
    part.closest_point(&point.into(), slack).hit().is_some()
}

/// A convex shape, which is often moved to touch `other`, or nearly.
fn convex_near(input: &mut Input, other: &Part) -> Part {
    let part = Part::convex(input);
    let Some(dir) = unit(&input.on_lattice()) else { return part };
    let gap = input.pick(&[0.0, 1.0, -1.0]) * input.small() * input.step;
    let origin = part.pose.translation() + (other.tip(&dir) + dir * gap - part.tip(&-dir));
    part.at(pose(part.pose.rotation(), input.clamped(origin)))
}

fn contact(input: &mut Input) {
    let a = Part::convex(input);
    let b = convex_near(input, &a);
    let mut cache = vde_contact_cache { state: [0.0; 8] };
    if input.one_in(2) {
        cache.state = cache.state.map(|_| input.pick(&[0.0, 1.0, -1e300, 1e-310, f64::NAN]));
    }
    let reply =
        ask(|out| unsafe { vde_convex_contact_cached(a.shape(), a.c_pose(), b.shape(), b.c_pose(), &mut cache, out) });
    let (is_hit, found) = (yes(reply.status), reply.value());
    let (gap, normal) = (found.distance - found.depth, Vec3::from(found.normal));
    let context = || format!("gap {gap:e} along {normal:?} for {a:?} {b:?}");
    assert!(is_hit == (found.distance == 0.0) && found.depth >= 0.0 && is_unit(found.normal), "{}", context());
    let slack = a.spec().unwrap().accuracy(b.spec().unwrap(), gap) + a.rounding() + b.rounding();
    // The normal bounds the gap from below, and the witnesses or other directions from above.
    let gap_along = |dir: &Vec3| dir.dot(&(b.tip(&-dir) - a.tip(dir)));
    assert!((gap_along(&normal) - gap).abs() <= slack, "{:e} for {}", gap_along(&normal), context());
    let mut random = input.random();
    for tilt in [1e-4, 1e-2, 10.0] {
        assert!(gap_along(&(normal + random.direction() * tilt).normalize()) <= gap + slack, "{}", context());
    }
    let step = Vec3::from(found.point_b) - Vec3::from(found.point_a);
    assert!(length(&(step - normal * gap)) <= slack, "{}", context());
    let off = 30.0 * slack.max(1e-9 * (a.size() + b.size()));
    assert!(holds(&a, found.point_a, off) && holds(&b, found.point_b, off), "{}", context());
    assert!((distance(&a, &b) - found.distance).abs() <= 2.0 * slack, "{}", context());
    let meets = a.meets(&b);
    assert!(meets == is_hit || gap.abs() <= slack, "{}", context());
    if let (Some(of_a), Some(of_b), true) = (a.corners(), b.corners(), gap.abs() <= 2.0 * slack) {
        assert_eq!([meets, distance(&a, &b) == 0.0], [hulls_meet(&of_a, &of_b); 2], "{}", context());
    }
    let limit = input.length();
    let manifold =
        ask(|out| unsafe { vde_convex_manifold(a.shape(), a.c_pose(), b.shape(), b.c_pose(), limit, null_mut(), out) });
    let manifold = manifold.hit().inspect(|manifold| judge_manifold(manifold, limit));
    assert!(manifold.is_some() == (gap <= limit) || (gap - limit).abs() <= 2.0 * slack, "{}", context());
}

fn judge_manifold(manifold: &vde_manifold, limit: f64) {
    assert!(is_unit(manifold.normal) && (1..=4).contains(&manifold.count));
    for point in &manifold.points[..manifold.count as usize] {
        assert!(
            manifold.points[0].gap <= point.gap
                && point.gap <= limit
                && apart(point.point_a, point.point_b).is_finite()
        );
    }
}

fn hull(input: &mut Input) {
    let points: Vec<Vec3> = (0..=input.below(16)).map(|_| input.point()).collect();
    let part = Part::new(Form::Convex(Spec::Hull(points.clone())));
    let found = ask(|out| unsafe { vde_hull_get_geometry(part.shape(), out) }).value();
    let corners: Vec<Vec3> = unsafe { copied(found.verts.cast(), found.vert_count) };
    let faces: Vec<[u32; 3]> = unsafe { copied(found.indices.cast(), found.tri_count) };
    assert!(faces.len() == (2 * corners.len()).saturating_sub(4) && corners.iter().all(|c| points.contains(c)));
    let point = input.pick(&points);
    for [a, b, c] in faces.iter().map(|face| face.map(|at| &corners[at as usize])) {
        assert!(!dot(&cross(&arrow(a, b), &arrow(a, c)), &arrow(a, &point)).is_positive(), "{points:?}");
    }
    let others: Vec<Vec3> = points.iter().copied().filter(|other| *other != point).collect();
    let is_corner = others.is_empty() || !hulls_meet(&others, &[point]);
    assert_eq!(corners.iter().filter(|corner| **corner == point).count(), usize::from(is_corner), "{points:?}");
}

fn bounds(input: &mut Input) {
    let (part, dir) = (Part::any(input, 60), *input.ray().dir());
    let (shape, pose, slack) = (part.shape(), part.c_pose(), 1e-9 * part.size() + part.rounding());
    let tip = ask(|out| unsafe { vde_shape_support(shape, pose, &dir.into(), out) }).hit();
    let aabb = ask(|out| unsafe { vde_shape_aabb(shape, pose, out) }).hit();
    let sphere = ask(|out| unsafe { vde_shape_bounding_sphere(shape, pose, out) }).hit();
    let oriented = ask(|out| unsafe { vde_shape_oriented_box(shape, pose, out) }).hit();
    let (Some(tip), Some(aabb), Some(sphere), Some(oriented)) = (tip, aabb, sphere, oriented) else {
        return assert!(part.is_empty());
    };
    let touches = |dir: Vec3, point: Vec3| dir.dot(&(part.tip(&dir) - point)).abs() <= slack;
    let dir = unit(&dir).unwrap();
    assert!(touches(dir, tip.into()), "{dir:?} {part:?}");
    let (frame, half) = (Pose::new(&oriented.pose.m).unwrap(), Vec3::from(oriented.half_extents));
    for k in 0..3 {
        let (axis, rotated) = (Vec3::ith(k, 1.0), frame.rotation().column(k).normalize());
        assert!(touches(axis, aabb.max.into()) && touches(-axis, aabb.min.into()), "{part:?}");
        assert!(touches(rotated, frame.apply(&(axis * half[k]))), "{frame:?} {half:?} {part:?}");
        assert!(touches(-rotated, frame.apply(&(axis * -half[k]))), "{frame:?} {half:?} {part:?}");
    }
    for point in part.corners().unwrap_or(vec![part.tip(&dir), part.tip(&-dir)]) {
        assert!(apart(sphere.center, point.into()) <= sphere.radius + slack, "{part:?}");
    }
    assert!(sphere.radius <= 0.501 * apart(aabb.min, aabb.max) + slack, "{:e} {part:?}", sphere.radius);
}

fn ray(input: &mut Input) {
    let (part, ray) = (Part::convex(input), input.ray());
    let (origin, dir, found) = (*ray.origin(), unit(ray.dir()).unwrap(), part.raycast(&ray, f64::INFINITY).hit());
    let slack = 1e-9 * part.size() + part.rounding() + pow2(-46) * max_abs(&origin);
    let Some(hit) = found else {
        // A miss is wrong if a part of the ray is clearly in the shape.
        let stretch = [origin, input.clamped(origin + dir * 2.0 * (part.magnitude() + length(&origin)))];
        let stretch = Part::new(Form::Convex(Spec::Hull(stretch.into())));
        let found = ask(|out| unsafe { vde_convex_contact(part.shape(), part.c_pose(), stretch.shape(), null(), out) });
        let is_clamped = stretch.size() >= input.limit;
        return assert!(is_clamped || found.value().depth <= 1e-4 * stretch.size() + 4.0 * slack, "{ray:?} {part:?}");
    };
    let (point, normal) = (Vec3::from(hit.point), Vec3::from(hit.normal));
    assert!(hit.t >= 0.0 && is_unit(hit.normal) && holds(&part, hit.point, 2.0 * slack), "{point:?} {ray:?} {part:?}");
    let along = length(&(origin + ray.dir() * hit.t - point));
    assert!(along <= slack + length(ray.dir()) * judge::UNDERFLOW, "{point:?} {ray:?} {part:?}");
    assert!(
        normal.dot(&(part.tip(&normal) - point)) <= 1e-4 * part.size() + slack,
        "{point:?} {normal:?} {ray:?} {part:?}"
    );
}

fn mesh_and_convex(input: &mut Input) {
    let mesh = Part::mesh(input, 60);
    let convex = convex_near(input, &mesh);
    let hulls: Vec<Part> = mesh.triangles().iter().map(|t| Part::new(Form::Convex(Spec::Hull(t.into())))).collect();
    let expected = hulls.iter().map(|hull| distance(hull, &convex)).fold(f64::INFINITY, f64::min);
    let far = hulls.iter().map(Part::size).fold(0.0, f64::max);
    let slack = 2.0 * accuracy(&mesh, &convex) + if convex.corners().is_some() { 1e-12 } else { 1e-9 } * far;
    for found in [distance(&mesh, &convex), distance(&convex, &mesh)] {
        assert!(
            found == expected || (found - expected).abs() <= slack,
            "{found:e} for {expected:e} {mesh:?} {convex:?}"
        );
    }
    let is_sure = convex.corners().is_some() || expected > slack;
    assert!(!is_sure || mesh.meets(&convex) == (expected == 0.0), "{mesh:?} {convex:?}");
    let limit = input.length();
    let manifolds = visited(|visit, user| unsafe {
        vde_mesh_manifolds(mesh.shape(), mesh.c_pose(), convex.shape(), convex.c_pose(), limit, visit, user)
    });
    for manifold in &manifolds {
        judge_manifold(manifold, limit);
        assert!(distance(&hulls[manifold.triangle as usize], &convex) <= limit + slack, "{mesh:?} {convex:?}");
    }
}

fn any_pair(input: &mut Input) -> [Part; 2] {
    // A curved shape takes a hundred times as long, and would leave no time for the rest.
    let may_be_curved = input.one_in(32);
    let allowed = |part: &Part| may_be_curved || part.corners().is_some();
    let a = Some(Part::any(input, 50)).filter(allowed).unwrap_or_else(|| Part::mesh(input, 50));
    let b = match input.below(4) {
        0 => Part::mesh(input, 30),
        1 => a.moved(input),
        _ => Some(convex_near(input, &a)).filter(allowed).unwrap_or_else(|| a.moved(input)),
    };
    [a, b]
}

fn check(input: &mut Input) {
    let [a, b] = any_pair(input);
    let (tolerance, clearance) = (input.length() * input.pick(&[0.1, 0.0, 1.0]), input.length());
    let [found, quick] = [0, VDE_CHECK_KINDS_ONLY]
        .map(|flags| a.check(&b, &options!(vde_clash_options { flags, tolerance, clearance })).hit());
    let kind = found.as_ref().map(|found| found.kind);
    let context = || format!("{kind:?} at {tolerance:e} and {clearance:e} for {a:?} {b:?}");
    assert_eq!(kind, quick.map(|found| found.kind), "{}", context());
    let (gap, slack) = (distance(&a, &b), 2.0 * accuracy(&a, &b));
    let least_tolerance = (pow2(-38) * a.magnitude().max(b.magnitude())).max(f64::MIN_POSITIVE);
    // A corner that is deep in a closed mesh proves a clash.
    for (inner, outer) in [(&a, &b), (&b, &a)] {
        if let (Some(corners), None) = (inner.corners(), outer.spec())
            && outer.diagnosis().open_shells == 0
        {
            let depth_of = |corner: &Vec3| outer.closest_point(corner, f64::INFINITY).hit().unwrap().distance;
            let deepest = corners.iter().filter(|corner| outer.contains(corner)).map(depth_of).fold(0.0, f64::max);
            let is_clash =
                |found: &vde_clash| found.kind == VDE_CLASH && found.depth >= 0.9 * deepest - least_tolerance;
            let is_sure = deepest > 1.05 * tolerance.max(least_tolerance) + slack;
            assert!(!is_sure || found.as_ref().is_some_and(is_clash), "{deepest:e} but {}", context());
        }
    }
    let Some(found) = found else { return assert!(gap > tolerance.max(clearance) - slack, "{}", context()) };
    assert!(is_unit(found.normal), "{}", context());
    let between = apart(found.point_a, found.point_b);
    if found.kind == VDE_CLASH {
        assert!(found.depth > tolerance || found.flags & VDE_FLAG_DUPLICATE != 0, "{}", context());
        assert!((between - found.depth).abs() <= slack, "{between:e} for {:e}: {}", found.depth, context());
        assert!(found.depth <= 2.0 * (a.size() + b.size()) + slack, "{}", context());
    } else {
        // The check measures to the surface of a convex shape, also from inside.
        let may_be_inside = gap == 0.0 && a.spec().or(b.spec()).is_some();
        assert!(may_be_inside || (found.distance - gap).abs() <= slack, "{}", context());
        assert!((between - found.distance).abs() <= slack, "{}", context());
        let [low, high] =
            if found.kind == VDE_CONTACT { [-1.0, tolerance.max(least_tolerance)] } else { [tolerance, clearance] };
        assert!(low < found.distance && found.distance <= high && found.depth == 0.0, "{}", context());
    }
}

fn cast(input: &mut Input) {
    let parts = any_pair(input);
    let mut is_rotating = false;
    let motions = parts.each_ref().map(|part| {
        let turn = if input.one_in(4) { input.turn() } else { part.pose.rotation() };
        let turn = turn * (turn * part.pose.rotation()).determinant().signum();
        let [from, to] = input.points();
        is_rotating |= turn != part.pose.rotation();
        let end = pose(turn, input.clamped(part.pose.translation() + (to - from)));
        vde_motion { start: (&part.pose).into(), end: (&end).into() }
    });
    let [a, b] = &parts;
    // The manual says that a rotation at a constant gap takes ever more steps as that gap shrinks.
    let margin = input.length() / 4.0 + if is_rotating { 1e-3 * a.magnitude().max(b.magnitude()) } else { 0.0 };
    let found = ask(|out| unsafe { vde_shape_cast(a.shape(), &motions[0], b.shape(), &motions[1], margin, out) }).hit();
    let at = |time: f64| {
        [0, 1].map(|side| {
            let rows = ask(|out| unsafe { vde_motion_pose(&motions[side], time, out) }).value().m;
            parts[side].at(Pose::new(&rows).unwrap())
        })
    };
    let ([last_a, last_b], end) = (at(1.0), found.as_ref().map_or(1.0, |found| found.time));
    let slack = 2.0 * accuracy(a, b).max(accuracy(&last_a, &last_b));
    let context = || format!("{end:e} at {margin:e} for {a:?} {b:?} to {:?} {:?}", last_a.pose, last_b.pose);
    assert!((0.0..=1.0).contains(&end), "{}", context());
    for step in (0..=8).filter(|_| end > 0.0) {
        let [a, b] = at(end * f64::from(step) / 8.0);
        let gap = distance(&a, &b);
        assert!(gap >= margin - slack, "late: {gap:e} in step {step} of {}", context());
        // With no margin to measure by, the shapes must not have sunk into each other.
        if gap == 0.0 && a.corners().is_some() && b.corners().is_some() {
            panic!("late: they meet in step {step} of {}", context());
        }
    }
    if let Some(found) = found {
        let [a, b] = at(end);
        let gap = distance(&a, &b);
        assert!(gap <= 1.001 * margin + 2e-9 * (a.size() + b.size()) + 2.0 * slack, "early: {gap:e} at {}", context());
        assert!(is_unit(found.normal), "{}", context());
    }
}

fn trace(input: &mut Input) {
    let solid = Part::mesh(input, 120);
    if !yes(unsafe { vde_mesh_is_closed(solid.shape()) }) {
        return;
    }
    let (part, [from, to]) = (convex_near(input, &solid), input.points());
    let (motion, start) = (to - from, part.pose.translation());
    let tree = ask(|out| unsafe { vde_solid_bsp_new(solid.shape(), null(), out) }).value();
    let found = ask(|out| unsafe {
        vde_solid_bsp_trace_convex(tree, solid.c_pose(), part.shape(), part.c_pose(), &motion.into(), out)
    });
    unsafe { vde_solid_bsp_free(tree) };
    let (found, at) = (found.hit(), |t: f64| part.at(pose(part.pose.rotation(), start + motion * t)));
    let end = found.as_ref().map_or(1.0, |hit| hit.t);
    let context = || format!("{end:e} of {motion:?} for {part:?} {solid:?}");
    let most =
        1e-6 * part.size() + 1e-8 * solid.size() + 1e-11 * (solid.magnitude() + at(end).magnitude() + part.magnitude());
    let is_inside = |part: &Part| solid.contains(&part.tip(&Vec3::z()));
    if found.as_ref().is_some_and(|hit| hit.starts_in_contact == 1) {
        return assert!(is_inside(&part) || distance(&solid, &part) <= most + UNDERFLOW_ERROR, "{}", context());
    }
    for step in 0..=8 {
        let part = at(end * f64::from(step) / 8.0);
        let is_rounded = step > 0 && distance(&solid, &part) <= solid.rounding() + part.rounding();
        assert!(is_rounded || !is_inside(&part), "late in step {step}: {}", context());
        assert!(part.corners().is_none() || !solid.meets(&part), "late in step {step}: {}", context());
    }
    if let Some(hit) = found {
        assert!(is_unit(hit.normal) && distance(&solid, &at(end)) <= most + UNDERFLOW_ERROR, "early: {}", context());
    }
}
