use super::abi::*;
use super::boundary::boundary;
use std::ffi::CStr;
use std::fmt::Write;
use std::mem::offset_of;
use std::{env, fs, process};

fn last_error() -> String {
    // SAFETY: the message is a C string that lasts until this thread's next error.
    unsafe { CStr::from_ptr(vde_last_error()) }.to_string_lossy().into()
}

#[test]
fn a_panic_becomes_a_status_with_its_location() {
    let (line, status) = (line!(), boundary(&|_| panic!("lane {} is out of range", 9)));
    assert_eq!(status, VDE_ERR_INTERNAL);
    assert_eq!(
        last_error(),
        format!("a bug in vde-collision at {}:{line}: lane 9 is out of range", file!().trim_start_matches("tests/../"))
    );
}

#[test]
fn a_refused_allocation_becomes_a_status() {
    assert_eq!(boundary(&|_| crate::runtime::memory::with_capacity::<u8>(1 << 60).map(|_| VDE_OK)), VDE_ERR_MEMORY);
    assert_eq!(last_error(), "out of memory");
}

#[test]
fn a_mesh_gives_back_its_triangles_bit_for_bit() {
    unsafe extern "C" fn append(user: *mut libc::c_void, items: *const vde_triangle, count: usize) -> i32 {
        // SAFETY: `user` is the test's vector, and a triangle is nine doubles.
        unsafe { (*user.cast::<Vec<u64>>()).extend(std::slice::from_raw_parts(items.cast::<u64>(), 9 * count)) };
        0
    }
    let mut random = fastrand::Rng::with_seed(1);
    for count in [0, 1, 1024, 2500] {
        let given: Vec<u64> = (0..9 * count).map(|_| [-0.0, 1.0, random.f64()][random.usize(..3)].to_bits()).collect();
        let (mut mesh, mut found) = (std::ptr::null_mut(), Vec::<u64>::new());
        // SAFETY: the header's rules for pointers.
        unsafe {
            let (vertices, no_indices) = (given.as_ptr().cast(), std::ptr::null());
            assert_eq!(vde_shape_new_mesh(vertices, 3 * count, no_indices, count, std::ptr::null(), &mut mesh), VDE_OK);
            assert_eq!(vde_mesh_visit_triangles(mesh, Some(append), (&raw mut found).cast()), i32::from(count > 0));
            vde_shape_release(mesh);
        }
        assert_eq!(found, given);
    }
}

/// C declarations that compile only if each struct has Rust's size, alignment and offsets.
macro_rules! layout_checks {
    ($($name:ident { $($field:ident),* })*) => {{
        let mut text = String::from("#include <vde/collision.h>\n");
        text += "#define SAME(id, a, b) typedef char id[(a) == (b) ? 1 : -1];\n";
        $(
            let (name, size, align) = (stringify!($name), size_of::<$name>(), align_of::<$name>());
            writeln!(text, "struct padded_{name} {{ char first; {name} second; }};").unwrap();
            writeln!(text, "SAME(size_of_{name}, sizeof({name}), {size})").unwrap();
            writeln!(text, "SAME(align_of_{name}, offsetof(struct padded_{name}, second), {align})").unwrap();
            $(
                let (field, offset) = (stringify!($field), offset_of!($name, $field));
                writeln!(text, "SAME(offset_of_{name}_{field}, offsetof({name}, {field}), {offset})").unwrap();
            )*
        )*
        text
    }};
}

#[test]
fn c_and_cpp_lay_the_structs_out_as_rust_does() {
    let checks = layout_checks! {
        vde_vec3 { x, y, z }
        vde_triangle { v0, v1, v2 }
        vde_segment { p0, p1 }
        vde_aabb { min, max }
        vde_ray { origin, dir }
        vde_pose { m }
        vde_quaternion { w, x, y, z }
        vde_support { support, user }
        vde_gjk_result { distance, depth, point_a, point_b, normal }
        vde_ray_tri_result { t, u, v, point, triangle }
        vde_ray_sphere_result { t, point, normal }
        vde_ray_hit { t, u, v, point, normal, triangle, body }
        vde_closest { distance, point_a, point_b, triangle_a, triangle_b }
        vde_mesh_options { struct_size, vertex_type, vertex_stride, index_base, deflection, builder, thread_count, weights, weight_count }
        vde_knots { degree, is_periodic, control_point_count, values, multiplicities, count }
        vde_nurbs { knots, control_points, weights }
        vde_surface { kind, reserved, origin, axis, radius, minor_radius, semi_angle, spline }
        vde_curve { kind, reserved, origin, axis, ref_direction, radius, minor_radius, spline }
        vde_face { surface, tolerance, deflection }
        vde_edge { curve, tolerance, vertices, parameters, vertex_count }
        vde_brep { struct_size, reserved, triangle_faces, corner_uvs, faces, face_count, edges, edge_count, refused, user }
        vde_true_distance_options { struct_size, reserved, accuracy, progress, user }
        vde_common { volume, volume_error, centroid, flags, reserved }
        vde_common_options { struct_size, thread_count, progress, user }
        vde_escape_options { struct_size, thread_count, direction, tolerance, progress, user }
        vde_region { gap, point_a, point_b, aabb, triangles_a, triangle_count_a, triangles_b, triangle_count_b }
        vde_contact_patch { area, normal, triangle_a, triangle_b, corners, polygon_sizes, polygon_count }
        vde_details { finding, common, body, escape, area, regions, region_count, patches, patch_count, reserved }
        vde_describe_options { struct_size, thread_count, pairs, pair_count, progress, user }
        vde_rule { struct_size, flags, tolerance, clearance, id, reserved }
        vde_body_set { struct_size, reserved, groups, node, bodies, body_count }
        vde_triangle_pair { a, b }
        vde_profile_point { radius, z, arc_radius }
        vde_child { shape, pose }
        vde_loop { area, hole_in, reserved }
        vde_signed_distance { distance, point, normal, triangle, flags }
        vde_signed_distance_options { struct_size, thread_count, max_distance, progress, user }
        vde_hull_geometry { verts, vert_count, indices, tri_count }
        vde_sphere { center, radius }
        vde_oriented_box { pose, half_extents }
        vde_contact_cache { state }
        vde_contact_point { point_a, point_b, gap }
        vde_manifold { normal, count, triangle, points }
        vde_clash { a, b, kind, flags, distance, depth, point_a, point_b, normal, triangle_a, triangle_b, gap, gap_error }
        vde_clash_options { struct_size, flags, tolerance, clearance, progress, user, thread_count, reserved }
        vde_world_options { struct_size, broad_phase, max_pairs, thread_count, parallel_for, user }
        vde_body_options { struct_size, flags, groups, ignored_groups, user_value, bounds, reserved }
        vde_body_info { shape, pose, aabb, groups, ignored_groups, user_value, flags, bounds, reserved }
        vde_pair_filter { struct_size, flags, groups_a, groups_b }
        vde_pair_changes { began, began_count, ended, ended_count }
        vde_query_options { struct_size, thread_count, groups, ignored, ignored_count }
        vde_body_pair { a, b }
        vde_motion { start, end }
        vde_impact { time, point_a, point_b, normal, triangle_a, triangle_b }
        vde_cast_options { struct_size, flags, margin, tolerance, progress, user, sunk }
        vde_sunk { depth, point_a, point_b, normal, body, reserved }
        vde_joint { kind, parent, origin, axis, pitch, reserved }
        vde_link { body, joint, offset }
        vde_path_hit { time, distance, a, b, point_a, point_b, reserved }
        vde_meeting { start, end, a, b }
        vde_mechanism_options { struct_size, reserved }
        vde_path_options { struct_size, flags, tolerance, progress, user, thread_count, reserved }
        vde_probe { point, dir, lift, reach }
        vde_probe_hit { distance, point, normal, triangle, body }
        vde_body_impact { impact, body, reserved }
        vde_velocity { linear, angular }
        vde_rigid_body { mass, inertia, center, velocity }
        vde_impulse { impulse, velocity_a, velocity_b }
        vde_solid_bsp_options { struct_size, max_pieces, thread_count }
        vde_axis_bsp_options { struct_size, thread_count }
        vde_trace_hit { t, point, normal, triangle, starts_in_contact }
        vde_mesh_diagnosis {
            volume, area, shells, cavities, open_shells, flipped_triangles, doubled_triangles, collapsed_triangles,
            buried_triangles, boundary_edges, non_manifold_edges, is_estimate, open_triangle, reserved
        }
        vde_diagnosis_options { struct_size, thread_count, progress, user }
        vde_polyline { points, triangles, segment_count, is_closed, reserved }
        vde_polygon { count, points }
        vde_overlap { triangles, polygon }
        vde_deform_options { struct_size, vertex_type, vertex_stride, rebuild, thread_count }
        vde_mesh_info { vert_count, tri_count, node_count, leaf_count, bytes, sah_cost, depth, builder, refit_count, reserved }
        vde_counts { box_tests, triangle_tests, exact_fallbacks, updated_boxes, reserved }
    };
    let include = concat!(env!("CARGO_MANIFEST_DIR"), "/../include");
    let header = fs::read_to_string(format!("{include}/vde/collision.h")).unwrap();
    for name in header.lines().filter_map(|line| line.strip_prefix("typedef struct ")?.strip_suffix(" {")) {
        assert!(checks.contains(&format!("sizeof({name})")), "{name} is not checked");
    }

    let folder = env::temp_dir().join(format!("vde-layout-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    for (file, is_cpp, standard) in [("layout.c", false, "c99"), ("layout.cpp", true, "c++17")] {
        fs::write(folder.join(file), &checks).unwrap();
        let mut build = cc::Build::new();
        build.target(env!("VDE_TARGET")).host(env!("VDE_HOST")).opt_level(0).out_dir(&folder).cargo_metadata(false);
        build.cpp(is_cpp).std(standard).warnings(true).warnings_into_errors(true).flag_if_supported("-pedantic");
        build.include(include).file(folder.join(file)).try_compile_intermediates().unwrap();
    }
    fs::remove_dir_all(folder).unwrap();
}
