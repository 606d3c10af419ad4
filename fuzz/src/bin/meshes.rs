//! Building meshes in every way, and querying them, against loops over all their triangles.

#![no_main]

use std::collections::HashMap;
use std::ptr::null;
use vde_collision_fuzz::call::{ask, c_ray, c_triangle, listed, triangles_intersect, visited, yes};
use vde_collision_fuzz::faults::Faults;
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::part::{Form, Handle, Part};
use vde_collision_fuzz::rational::{Signed, Zero, arrow, cross, dot, q};
use vde_collision_fuzz::*;

target!(run);

fn run(input: &mut Input) {
    let queries = [
        rays,
        pairs,
        distance,
        closest_point,
        self_intersections,
        inside,
        curves,
        section,
        layouts,
        axis_bsp,
        segments,
    ];
    let query = input.pick(&queries);
    let most = input.pick(&[40, 40, 120, 500]);
    let plain = Part::mesh(input, most);
    let other = rebuilt(input, &plain);
    query(input, [&plain, &other]);
}

/// A copy of the mesh by another builder, perhaps with weights, and perhaps refitted from other vertices.
fn rebuilt(input: &mut Input, part: &Part) -> Part {
    let (corners, count) = (part.own_triangles().as_flattened(), part.own_triangles().len());
    let (mut random, heavy) = (input.random(), input.pick(&[0.0, 1.0, 1e30, 1e-320]));
    #[allow(clippy::disallowed_methods)] // The weights are only input, so their bits need not be portable.
    let weights: Vec<f64> = (0..count).map(|_| heavy * random.0.f64().powi(9)).collect();
    let builder = input.pick(&[VDE_BUILDER_BOTTOM_UP, VDE_BUILDER_INSERTION, VDE_BUILDER_TOP_DOWN]);
    let options = options!(vde_mesh_options { builder, weights: weights.as_ptr(), weight_count: count });
    let build = |corners: &[Vec3]| {
        Handle::new(|out| unsafe {
            vde_shape_new_mesh(corners.as_ptr().cast(), 3 * count, null(), count, &options, out)
        })
    };
    let handle = if input.one_in(2) {
        let spread = input.pick(&[input.step, 0.0, 1e29, 1e-300]);
        let first = build(&corners.iter().map(|_| random.on_lattice(2) * spread).collect::<Vec<_>>());
        let rebuild = input.pick(&[VDE_REBUILD_NEVER, VDE_REBUILD_WHEN_DECAYED, VDE_REBUILD_ALWAYS]);
        let options = options!(vde_deform_options { rebuild });
        Handle::new(|out| unsafe { vde_shape_new_deformed(first.0, corners.as_ptr().cast(), 3 * count, &options, out) })
    } else {
        build(corners)
    };
    let info = ask(|out| unsafe { vde_mesh_get_info(handle.0, out) }).value();
    assert!(info.tri_count == count && 4 * info.leaf_count >= count && info.sah_cost.is_finite());
    Part { handle: handle.into(), ..part.clone() }
}

/// One mesh with two trees.
type BothTrees<'a> = [&'a Part; 2];

/// Runs a query on both trees, asserts that they agree, and returns the answer.
#[track_caller]
fn agreed<T: PartialEq + std::fmt::Debug>(trees: BothTrees, query: impl Fn(&Part) -> T) -> T {
    let [first, second] = trees.map(query);
    assert_eq!(first, second, "{:?}", trees[0]);
    first
}

fn partner(input: &mut Input, part: &Part) -> Part {
    let is_small = part.own_triangles().len() <= 120;
    if is_small && input.one_in(3) { part.moved(input) } else { Part::mesh(input, if is_small { 60 } else { 12 }) }
}

fn pairs_where<T>(a: &[T], b: &[T], test: impl Fn(&T, &T) -> bool) -> Vec<[u32; 2]> {
    let all = (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| [i, j]));
    all.filter(|&[i, j]| test(&a[i], &b[j])).map(|pair| pair.map(|index| index as u32)).collect()
}

fn of_triangles(triangles: &[Triangle]) -> Part {
    Part::new(Form::Mesh(triangles.into()))
}

fn one_by_one(part: &Part) -> Vec<Part> {
    part.triangles().chunks(1).map(of_triangles).collect()
}

fn first_hit(ray: &Ray, triangles: &[Triangle]) -> Option<vde_ray_tri_result> {
    let ray = c_ray(ray.origin(), ray.dir());
    ask(|out| unsafe { vde_ray_mesh_intersect(&ray, triangles.as_ptr().cast(), triangles.len(), out) }).hit()
}

fn rays(input: &mut Input, trees @ [part, _]: BothTrees) {
    let triangles = part.triangles();
    let rays: Vec<Ray> = (0..=input.below(12)).map(|_| input.ray()).collect();
    let c_rays: Vec<vde_ray> = rays.iter().map(|ray| c_ray(ray.origin(), ray.dir())).collect();
    let mut batch: Vec<vde_ray_hit> = rays.iter().map(|_| call::zeroed()).collect();
    let (count, out) = (rays.len(), batch.as_mut_ptr());
    yes(unsafe { vde_shape_raycast_batch(part.shape(), part.c_pose(), c_rays.as_ptr(), count, f64::INFINITY, out) });
    for (ray, in_batch) in rays.into_iter().zip(batch) {
        let (found, expected) = (agreed(trees, |part| part.raycast(&ray, f64::INFINITY)), first_hit(&ray, &triangles));
        assert_eq!(found, Some(in_batch).filter(|hit| hit.t < f64::INFINITY).into());
        let found = found.hit();
        assert_eq!(
            found.as_ref().map(|hit| (hit.triangle.into(), hit.t, hit.u, hit.v, Vec3::from(hit.point))),
            expected.map(|hit| (hit.triangle, hit.t, hit.u, hit.v, hit.point.into())),
            "{ray:?} {part:?}"
        );
        let Some(hit) = found else { continue };
        let triangle @ [a, b, c] = &triangles[hit.triangle as usize];
        let facing = dot(&cross(&arrow(a, b), &arrow(a, c)), &rational::point(&hit.normal.into()));
        assert_eq!(facing.is_negative(), part.pose.rotation().determinant() < 0.0, "{ray:?} {part:?}");
        let ([t, ..], t_max) = (rational::ray_triangle(&ray, triangle).unwrap(), input.nudged(hit.t).max(0.0));
        let is_within = agreed(trees, |part| part.raycast(&ray, t_max)).hit().is_some();
        assert_eq!(is_within, t <= q(t_max), "{t_max:e} {ray:?} {part:?}");
    }
}

fn axis_bsp(input: &mut Input, [part, other]: BothTrees) {
    let tree = ask(|out| unsafe { vde_axis_bsp_new(other.shape(), null(), out) }).value();
    for _ in 0..=input.below(8) {
        let ray = input.ray();
        let t = part.raycast(&ray, f64::INFINITY).hit().map_or(1.0, |hit| hit.t);
        for t_max in [f64::INFINITY, input.nudged(t).max(0.0)] {
            let c_ray = c_ray(ray.origin(), ray.dir());
            let found = ask(|out| unsafe { vde_axis_bsp_raycast(tree, part.c_pose(), &c_ray, t_max, out) });
            assert_eq!(found, part.raycast(&ray, t_max), "{t_max:e} {ray:?} {part:?}");
        }
    }
    unsafe { vde_axis_bsp_free(tree) };
}

fn pairs(input: &mut Input, trees @ [part, _]: BothTrees) {
    let b = partner(input, part);
    let expected = pairs_where(&part.triangles(), &b.triangles(), triangles_intersect);
    for a in trees {
        let found = visited(|visit, user| unsafe {
            vde_mesh_triangle_pairs(a.shape(), a.c_pose(), b.shape(), b.c_pose(), visit, user)
        });
        assert_eq!(found.iter().map(|pair| [pair.a, pair.b]).collect::<Vec<_>>(), expected, "{a:?} {b:?}");
        assert_eq!([a.meets(&b), b.meets(a)], [!expected.is_empty(); 2], "{a:?} {b:?}");
        let first = a.distance(&b, 0.0).hit().map(|found| [found.triangle_a, found.triangle_b]);
        assert_eq!(first.as_ref(), expected.first(), "{a:?} {b:?}");
    }
}

/// Checks the closest point. A point is a convex shape, so only a distance of 0 is exact.
fn closest_point(input: &mut Input, trees @ [part, _]: BothTrees) {
    let point = input.point();
    let found = agreed(trees, |part| part.closest_point(&point, f64::INFINITY)).hit();
    let expected = part.distance(&of_triangles(&[[point; 3]]), f64::INFINITY).hit();
    let (Some(found), Some(expected)) = (found, expected) else { return assert!(part.is_empty()) };
    let slack = 1e-12 * (part.size() + expected.distance) + part.rounding() + UNDERFLOW_ERROR;
    let triangle = &part.triangles()[found.triangle_a as usize];
    assert_eq!(found.distance == 0.0, expected.distance == 0.0, "{point:?} {part:?}");
    for distance in [found.distance, length(&(point - Vec3::from(found.point_a)))] {
        assert!((distance - expected.distance).abs() <= slack, "{distance:e} for {point:?} {part:?}");
    }
    assert!(judge::is_near(triangle, &found.point_a.into(), slack), "{point:?} {part:?}");
}

fn distance(input: &mut Input, trees @ [a, _]: BothTrees) {
    let b = &partner(input, a);
    let measure = |limit| agreed(trees, |a| a.distance(b, limit));
    let Some(found) = measure(f64::INFINITY).hit() else { return assert!(a.is_empty() || b.is_empty()) };
    let [of_a, of_b] = [a, b].map(one_by_one);
    let within = |limit: f64| pairs_where(&of_a, &of_b, |a, b| a.distance(b, limit).hit().is_some());
    let slack = 1e-13 * (a.size().max(b.size()) + found.distance) + a.rounding().max(b.rounding());
    let pair = [found.triangle_a, found.triangle_b];
    let near = within(found.distance);
    assert!(near.contains(&pair), "{:e} {a:?} {b:?}", found.distance);
    let any_within = |limit: f64| {
        limit >= 0.0 && near.iter().any(|&[i, j]| of_a[i as usize].distance(&of_b[j as usize], limit).hit().is_some())
    };
    assert!(!any_within(found.distance - slack) && any_within(0.0) == (found.distance == 0.0), "{a:?} {b:?}");
    for (triangle, point) in [(&of_a[pair[0] as usize], found.point_a), (&of_b[pair[1] as usize], found.point_b)] {
        assert!(triangle.distance(&of_triangles(&[[point.into(); 3]]), slack).hit().is_some(), "{a:?} {b:?}");
    }
    let between = length(&(Vec3::from(found.point_b) - Vec3::from(found.point_a)));
    assert!((between - found.distance).abs() <= 2.0 * slack, "{between:e} for {:e} {a:?} {b:?}", found.distance);
    for limit in [found.distance, (0..=input.below(8)).fold(found.distance, |x, _| x.next_down().max(0.0))] {
        assert_eq!(measure(limit).hit().is_some(), any_within(limit), "{limit:e} {a:?} {b:?}");
    }
}

fn self_intersections(_: &mut Input, trees @ [part, _]: BothTrees) {
    let (found, triangles) = (agreed(trees, Part::self_intersections), part.own_triangles());
    if triangles.len() <= 120 {
        let mut expected = pairs_where(triangles, triangles, |a, b| {
            std::ptr::from_ref(a) < b
                && triangles_intersect(a, b)
                && !of_triangles(&[*a, *b]).self_intersections().is_empty()
        });
        expected.sort_unstable();
        assert_eq!(found, expected, "{part:?}");
    }
}

/// Whether each edge is cancelled by an opposite one.
fn is_closed(part: &Part) -> bool {
    let mut balances = HashMap::new();
    for triangle in part.own_triangles() {
        let corners = triangle.map(|corner| corner.map(|x| (x + 0.0).to_bits()));
        for (from, to) in [0, 1, 2].map(|i| (corners[i], corners[(i + 1) % 3])) {
            *balances.entry((from, to)).or_insert(0) += 1;
            *balances.entry((to, from)).or_insert(0) -= 1;
        }
    }
    balances.values().all(|&balance| balance == 0)
}

/// The signed count of the triangles that a ray crosses. `None` if it hits an edge.
fn crossings(ray: &Ray, triangles: &[Triangle]) -> Option<i32> {
    let crossing = |triangle @ [a, b, c]: &Triangle| {
        let [_, u, v] = rational::ray_triangle(ray, triangle).unwrap();
        let is_outward = dot(&cross(&arrow(a, b), &arrow(a, c)), &rational::point(ray.dir())).is_positive();
        (!u.is_zero() && !v.is_zero() && u + v < q(1.0)).then_some(if is_outward { 1 } else { -1 })
    };
    triangles.iter().filter(|triangle| first_hit(ray, &[**triangle]).is_some()).map(crossing).sum()
}

fn inside(input: &mut Input, trees @ [part, _]: BothTrees) {
    let (triangles, is_closed, mut random) = (part.triangles(), is_closed(part), Random::new(0));
    assert_eq!(yes(unsafe { vde_mesh_is_closed(part.shape()) }), is_closed, "{part:?}");
    // The winding number of the triangles as they are stored tells the solid only of one shell that needs no repair.
    let is_plain = agreed(trees, Part::is_one_plain_shell);
    for _ in 0..=input.below(6) {
        let point = input.point();
        let found = agreed(trees, |part| part.contains(&point));
        let expected = if triangles.iter().any(|triangle| triangles_intersect(triangle, &[point; 3])) {
            true
        } else if !is_plain {
            found
        } else if is_closed {
            (0..).find_map(|_| crossings(&Ray::in_range(point, random.direction()), &triangles)) != Some(0)
        } else {
            // The sum of the solid angles is in doubles, so it cannot decide a point that is all but on a triangle.
            let is_near = part.closest_point(&point, 1e-6 * part.size() + part.rounding()).hit().is_some();
            let winding = meshes::winding(&triangles, &point);
            if is_near || (winding - 0.75).abs() < 1e-3 { found } else { winding > 0.75 }
        };
        assert_eq!(found, expected, "{point:?} {part:?}");
    }
}

/// Points and segments in the solid BSP.
fn segments(input: &mut Input, [part, other]: BothTrees) {
    let reply = ask(|out| unsafe { vde_solid_bsp_new(other.shape(), null(), out) });
    let Some(reply) = Faults::none().when(!is_closed(part), VDE_ERR_INVALID).judge(reply) else { return };
    let (tree, triangles) = (reply.value(), part.triangles());
    for _ in 0..=input.below(6) {
        let [start, end] = input.points();
        let (motion, is_inside) = (end - start, part.contains(&start));
        let found = yes(unsafe { vde_solid_bsp_contains_point(tree, part.c_pose(), &start.into()) });
        assert_eq!(found, is_inside, "{start:?} {part:?}");
        let found =
            ask(|out| unsafe { vde_solid_bsp_trace_segment(tree, part.c_pose(), &start.into(), &motion.into(), out) });
        let (found, context) = (found.hit(), || format!("{start:?} {motion:?} {part:?}"));
        // A trace leaves out what shells with holes hold.
        let starts_inside = found.as_ref().is_some_and(|hit| hit.starts_in_contact == 1);
        assert!(starts_inside == is_inside || is_inside && part.diagnosis().open_shells > 0, "{}", context());
        if arrow(&start, &end) == rational::point(&motion)
            && triangles.iter().any(|t| triangles_intersect(t, &[start, end, end]))
        {
            assert!(found.is_some(), "{}", context());
        }
        let Some(hit) = found.filter(|_| !is_inside) else { continue };
        let slack = part.rounding() + pow2(-46) * judge::magnitude(&[start, end]);
        assert!(judge::is_near(&triangles[hit.triangle as usize], &(start + motion * hit.t), slack), "{}", context());
        if let Ok(ray) = Ray::new(start, motion)
            && let Some(first) = first_hit(&ray, &triangles)
        {
            let [t, ..] = rational::ray_triangle(&ray, &triangles[first.triangle as usize]).unwrap();
            assert!(q(hit.t) <= t, "{}", context());
        }
    }
    unsafe { vde_solid_bsp_free(tree) };
}

#[derive(Debug, PartialEq)]
struct Curves {
    are_loops: bool,
    /// The ends of each segment, and its triangles.
    segments: Vec<([Vec3; 2], [u32; 2])>,
    overlaps: Vec<[u32; 2]>,
}

fn read_curves(make: impl FnOnce(*mut *mut vde_curves) -> vde_status) -> Curves {
    let handle = ask(make).value();
    let overlaps = listed(|items, count| unsafe { vde_curves_get_overlaps(handle, items, count) });
    let overlaps = overlaps.iter().map(|overlap| [overlap.triangles.a, overlap.triangles.b]).collect();
    let mut curves = Curves { are_loops: true, segments: vec![], overlaps };
    for line in listed(|items, count| unsafe { vde_curves_get_polylines(handle, items, count) }) {
        let points: Vec<Vec3> = unsafe { call::copied(line.points.cast(), line.segment_count + 1) };
        let triangles: Vec<[u32; 2]> = unsafe { call::copied(line.triangles.cast(), line.segment_count) };
        assert!(line.is_closed == 0 || points.first() == points.last());
        curves.are_loops &= line.is_closed == 1;
        curves.segments.extend(points.windows(2).map(|ends| [ends[0], ends[1]]).zip(triangles));
    }
    unsafe { vde_curves_free(handle) };
    curves
}

/// The loose ends that cracks leave become one point if they are this near.
fn closed_gap(parts: &[&Part]) -> f64 {
    let magnitude =
        |part: &&Part| judge::magnitude(part.own_triangles().as_flattened()) + max_abs(&part.pose.translation());
    if parts.iter().all(|part| is_closed(part)) {
        0.0
    } else {
        pow2(-40) * parts.iter().map(magnitude).fold(0.0, f64::max)
    }
}

/// Asserts that a segment has a length, and that each end is the rounding of a point within `gap` of its triangle.
fn assert_on_triangle(ends: &[Vec3; 2], triangle: &Triangle, gap: f64) {
    let (alone, slack) = (of_triangles(&[*triangle]), gap + pow2(-52) * judge::magnitude(ends) + judge::UNDERFLOW);
    assert!(
        ends[0] != ends[1] && ends.iter().all(|end| alone.distance(&of_triangles(&[[*end; 3]]), slack).hit().is_some()),
        "{ends:?} {triangle:?}"
    );
}

fn curves(input: &mut Input, trees @ [part, _]: BothTrees) {
    let b = partner(input, part);
    let found = agreed(trees, |a| {
        read_curves(|out| unsafe { vde_mesh_intersection_curves(a.shape(), a.c_pose(), b.shape(), b.c_pose(), out) })
    });
    assert!(found.are_loops || !is_closed(part) || !is_closed(&b), "{part:?} {b:?}");
    let (of_a, of_b, gap) = (part.triangles(), b.triangles(), closed_gap(&[part, &b]));
    for (ends, [i, j]) in found.segments.iter().take(30) {
        assert_on_triangle(ends, &of_a[*i as usize], gap);
        assert_on_triangle(ends, &of_b[*j as usize], gap);
    }
    let overlap = |a: &Triangle, b: &Triangle| {
        yes(unsafe { vde_tri_tri_overlap_polygon(&c_triangle(a), &c_triangle(b), std::ptr::null_mut()) })
    };
    assert_eq!(found.overlaps, pairs_where(&of_a, &of_b, overlap), "{part:?} {b:?}");
}

fn section(input: &mut Input, trees @ [part, _]: BothTrees) {
    let (plane, triangles) = (input.ray(), part.triangles());
    let (point, normal) = (*plane.origin(), *plane.dir());
    let found = agreed(trees, |part| {
        read_curves(|out| unsafe {
            vde_mesh_plane_curves(part.shape(), part.c_pose(), &point.into(), &normal.into(), out)
        })
    });
    assert!(found.are_loops || !is_closed(part), "{plane:?} {part:?}");
    let gap = closed_gap(&[part]);
    for (ends, [i, _]) in found.segments.iter().take(30) {
        assert_on_triangle(ends, &triangles[*i as usize], gap);
        let height = unit(&normal).unwrap().dot(&(ends[0] - point));
        assert!(height.abs() <= 2.0 * gap + part.rounding() + pow2(-46) * max_abs(&point), "{plane:?} {part:?}");
    }
}

/// Indexed, interleaved, unaligned and single-precision vertices, and what can be wrong with them.
fn layouts(input: &mut Input, [part, _]: BothTrees) {
    let (is_float, gap, shift) = (input.one_in(2), input.pick(&[0, 1, 8]), input.pick(&[0, 3]));
    let mut vertices = part.own_triangles().concat();
    input.spoil_points(&mut vertices);
    let mut bytes = vec![0u8; shift];
    for vertex in &mut vertices {
        for x in vertex.iter_mut() {
            *x = if is_float { f64::from(*x as f32) } else { *x };
            bytes.extend(if is_float { (*x as f32).to_ne_bytes().to_vec() } else { x.to_ne_bytes().to_vec() });
        }
        bytes.extend(vec![0xFF; gap]);
    }
    let (count, index_base) = (vertices.len(), input.pick(&[0, 1, 1 << 31]));
    let mut index = || if input.one_in(64) { input.pick(&[count, usize::MAX]) } else { input.below(count.max(1)) };
    let faces: Vec<[usize; 3]> = (0..count.min(6)).map(|_| [(); 3].map(|()| index())).collect();
    let indices: Vec<u32> = faces.concat().iter().map(|&at| (at as u32).wrapping_add(index_base)).collect();
    let (vertex_type, size) = if is_float { (VDE_VERTEX_FLOAT, 12) } else { (VDE_VERTEX_DOUBLE, 24) };
    let options = options!(vde_mesh_options { vertex_type, vertex_stride: size + gap as u32, index_base });
    let reply = ask(|out| unsafe {
        vde_shape_new_mesh(bytes[shift..].as_ptr().cast(), count, indices.as_ptr(), faces.len(), &options, out)
    });
    let faults = Faults::none().points(&vertices).when(faces.concat().iter().any(|&at| at >= count), VDE_ERR_INDEX);
    let Some(reply) = faults.judge(reply) else { return };
    let plain = of_triangles(&faces.iter().map(|face| face.map(|at| vertices[at])).collect::<Vec<_>>()).at(part.pose);
    let (read, point) = (Part { handle: Handle(reply.value()).into(), ..plain.clone() }, input.point());
    agreed([&plain, &read], |part| (part.closest_point(&point, f64::INFINITY), part.self_intersections()));
}
