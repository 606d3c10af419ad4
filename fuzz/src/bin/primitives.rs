//! Single rays, triangles, boxes, planes, spheres and polyhedra, against rational arithmetic.

#![no_main]

use std::ptr::null;
use vde_collision_fuzz::call::{ask, c_ray, c_triangle, tell, yes};
use vde_collision_fuzz::faults::Faults;
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::part::{Form, Part};
use vde_collision_fuzz::rational::{Signed, Zero, arrow, cross, dot, hulls_meet, q};
use vde_collision_fuzz::*;

target!(run);

fn run(input: &mut Input) {
    input.limit = 1e30;
    let queries = [
        triangle_pair,
        ray_on_triangles,
        ray_on_box,
        ray_on_plane,
        ray_on_sphere,
        triangle_and_box,
        polyhedra,
        triangle_distance,
        neighbours,
    ];
    input.pick(&queries)(input);
}

fn points(input: &mut Input, count: usize) -> Vec<Vec3> {
    let mut points: Vec<Vec3> = (0..count).map(|_| input.point()).collect();
    input.spoil_points(&mut points);
    points
}

fn triangle(input: &mut Input) -> Triangle {
    points(input, 3).try_into().unwrap()
}

fn line(input: &mut Input) -> [Vec3; 2] {
    let mut line = input.line();
    input.spoil_points(&mut line);
    line
}

fn aabb(input: &mut Input) -> Aabb {
    let [p, q] = input.points();
    let mut ends = [p.inf(&q), p.sup(&q)];
    input.spoil_points(&mut ends);
    Aabb { min: ends[0], max: ends[1] }
}

fn triangle_pair(input: &mut Input) {
    let [a, b] = [triangle(input), triangle(input)];
    let (faults, [c_a, c_b]) = (Faults::none().points(&a).points(&b), [&a, &b].map(c_triangle));
    let replies = (
        faults.judge(tell(unsafe { vde_tri_tri_intersect(&c_a, &c_b) })),
        faults.judge(ask(|out| unsafe { vde_tri_tri_intersect_detailed(&c_a, &c_b, out) })),
        faults.judge(ask(|out| unsafe { vde_tri_tri_overlap_polygon(&c_a, &c_b, out) })),
    );
    let (Some(meets), Some(segment), Some(polygon)) = replies else { return };
    let (expected, segment) = (hulls_meet(&a, &b), segment.hit());
    assert_eq!([yes(meets.status), call::triangles_intersect(&b, &a), segment.is_some()], [expected; 3], "{a:?} {b:?}");
    if let Some(ends) = segment {
        judge::common_segment(&a, &b, &[ends.p0.into(), ends.p1.into()]);
    }
    let polygon = polygon.hit();
    assert_eq!(polygon.is_some(), expected && share_an_area(&a, &b), "{a:?} {b:?}");
    if let Some(polygon) = polygon {
        assert!((3..=6).contains(&polygon.count));
        let (corner, slack) = (polygon.points[input.below(polygon.count)].into(), pow2(-52) * judge::magnitude(&a));
        assert!(judge::is_near(&a, &corner, slack) && judge::is_near(&b, &corner, slack), "{a:?} {b:?}");
    }
}

/// Whether two triangles are coplanar, and each edge has a corner of the other triangle strictly on its inner side.
fn share_an_area(a: &Triangle, b: &Triangle) -> bool {
    [[a, b], [b, a]].iter().all(|[own, other]| {
        let normal = cross(&arrow(&own[0], &own[1]), &arrow(&own[0], &own[2]));
        other.iter().all(|corner| dot(&normal, &arrow(&own[0], corner)).is_zero())
            && (0..3).all(|i| {
                let inwards = cross(&normal, &arrow(&own[i], &own[(i + 1) % 3]));
                other.iter().any(|corner| dot(&inwards, &arrow(&own[i], corner)).is_positive())
            })
    })
}

fn ray_on_triangles(input: &mut Input) {
    let triangles: Vec<Triangle> = (0..input.pick(&[1, 1, 2, 5, 0])).map(|_| triangle(input)).collect();
    let [origin, dir] = line(input);
    let (ray, list) = (c_ray(&origin, &dir), triangles.as_ptr().cast());
    let reply = ask(|out| unsafe { vde_ray_mesh_intersect(&ray, list, triangles.len(), out) });
    if triangles.len() == 1 {
        assert_eq!(reply, ask(|out| unsafe { vde_ray_triangle_intersect(&ray, list, out) }));
    }
    let Some(reply) = Faults::none().ray(&origin, &dir).points(triangles.as_flattened()).judge(reply) else { return };
    let found = reply.hit().map(|hit| (hit.triangle as usize, [hit.t, hit.u, hit.v], hit.point.into()));
    judge::ray_triangles(&Ray::in_range(origin, dir), &triangles, found);
}

fn ray_on_box(input: &mut Input) {
    let (aabb, [origin, dir]) = (aabb(input), line(input));
    let reply = ask(|out: *mut [f64; 2]| unsafe {
        vde_ray_aabb_intersect(&c_ray(&origin, &dir), &aabb.into(), &mut (*out)[0], &mut (*out)[1])
    });
    let Some(reply) = Faults::none().ray(&origin, &dir).aabb(&aabb).judge(reply) else { return };
    let found = reply.hit().inspect(|[tmin, tmax]| assert!(tmin <= tmax));
    judge::ray_aabb(&Ray::in_range(origin, dir), &aabb, found.map(Into::into));
}

fn ray_on_plane(input: &mut Input) {
    let ([point, normal], [origin, dir]) = (line(input), line(input));
    let reply = ask(|t| unsafe { vde_ray_plane_intersect(&c_ray(&origin, &dir), &point.into(), &normal.into(), t) });
    let faults = Faults::none().ray(&origin, &dir).points(&[point]).direction(&normal);
    let found = if faults.is_empty() && reply.status == VDE_ERR_LIMIT {
        Some(f64::INFINITY)
    } else {
        let Some(reply) = faults.judge(reply) else { return };
        reply.hit().inspect(|t| assert!(t.is_finite()))
    };
    judge::ray_plane(&Ray::in_range(origin, dir), &Plane::new(point, normal).unwrap(), found);
}

fn ray_on_sphere(input: &mut Input) {
    let [centre, other] = [points(input, 1)[0], input.point()];
    let mut radius = [if input.one_in(2) { length(&(other - centre)) } else { input.length() }];
    input.spoil(&mut radius);
    let ([radius], [origin, dir]) = (radius, line(input));
    let reply = ask(|out| unsafe { vde_ray_sphere_intersect(&c_ray(&origin, &dir), &centre.into(), radius, out) });
    let Some(reply) = Faults::none().ray(&origin, &dir).points(&[centre]).size(radius).judge(reply) else { return };
    let found = reply.hit().map(|hit| (hit.t, hit.point.into(), hit.normal.into()));
    judge::ray_sphere(&Ray::in_range(origin, dir), &centre, radius, found);
}

fn triangle_and_box(input: &mut Input) {
    let (aabb, triangle) = (aabb(input), triangle(input));
    let reply = tell(unsafe { vde_tri_aabb_overlap(&c_triangle(&triangle), &aabb.into()) });
    let Some(reply) = Faults::none().aabb(&aabb).points(&triangle).judge(reply) else { return };
    assert_eq!(yes(reply.status), hulls_meet(&triangle, &aabb.corners()), "{triangle:?} {aabb:?}");
}

fn polyhedra(input: &mut Input) {
    let [a, b] = [(); 2].map(|()| {
        let count = input.pick(&[4, 4, 3, 2, 1, 5, 8, 0]);
        points(input, count)
    });
    let face = [0, 0, input.pick(&[0, 0, 0, 0, 0, 0, 3, -1])];
    let status = unsafe {
        vde_sat_intersect(a.as_ptr().cast(), a.len(), face.as_ptr(), 1, b.as_ptr().cast(), b.len(), null(), 0)
    };
    let faults = Faults::none().points(&a).points(&b).when(a.is_empty() || b.is_empty(), VDE_ERR_INVALID);
    if faults.when(face[2] as usize >= a.len(), VDE_ERR_INDEX).judge(tell(status)).is_some() {
        assert_eq!(yes(status), hulls_meet(&a, &b), "{a:?} {b:?}");
    }
}

/// Checks the distance of two triangles. The mesh target's brute force relies on this and on [`neighbours`].
fn triangle_distance(input: &mut Input) {
    let [a, b]: [Triangle; 2] = [input.points(), input.points()];
    let [part_a, part_b] = [a, b].map(|triangle| Part::new(Form::Mesh(vec![triangle])));
    let found = part_a.distance(&part_b, f64::INFINITY).hit().unwrap();
    let squared = if hulls_meet(&a, &b) { Zero::zero() } else { rational::squared_distance(&a, &b) };
    let is_within = |limit: f64| limit >= 0.0 && squared <= q(limit) * q(limit);
    let slack = 1e-13 * part_a.size().max(part_b.size()) + part_a.rounding().max(part_b.rounding());
    assert!(is_within(found.distance) && !is_within(found.distance - slack), "{} for {a:?} {b:?}", found.distance);
    assert_eq!(found.distance == 0.0, squared.is_zero(), "{a:?} {b:?}");
    let [p, r] = [found.point_a.into(), found.point_b.into()];
    assert!(judge::is_near(&a, &p, slack) && judge::is_near(&b, &r, slack), "{p:?} {r:?} for {a:?} {b:?}");
    assert!((length(&(r - p)) - found.distance).abs() <= 2.0 * slack, "{p:?} {r:?} for {a:?} {b:?}");
    for limit in [found.distance, found.distance.next_down().max(0.0), input.length()] {
        assert_eq!(part_a.distance(&part_b, limit).hit().is_some(), is_within(limit), "{limit:e} for {a:?} {b:?}");
    }
}

fn neighbours(input: &mut Input) {
    let a: Triangle = input.points();
    let b = [(); 3].map(|()| if input.one_in(2) { input.pick(&a) } else { input.point() });
    let found = Part::new(Form::Mesh(vec![a, b])).self_intersections();
    assert_eq!(found, Vec::from_iter(rational::intersect_unshared(&a, &b).then_some([0, 1])), "{a:?} {b:?}");
}
