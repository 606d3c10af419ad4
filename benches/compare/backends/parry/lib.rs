//! parry's side of the comparison. ../parry.cpp declares these functions, and vouches for their pointers.

use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::math::{Matrix, Pose, Rotation, Vector};
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace};
use parry3d_f64::query::details::{
    distance_support_map_support_map as gjk_distance, intersection_test_support_map_support_map as gjk_intersect,
};
use parry3d_f64::query::{self, Ray, RayCast};
use parry3d_f64::shape::{SharedShape, SupportMap, TriMesh, Triangle};
use std::cell::Cell;
use std::ffi::c_void;
use std::slice::from_raw_parts;

type Rows = [[f64; 4]; 3];

fn pose(m: &Rows) -> Pose {
    let column = |c: usize| Vector::new(m[0][c], m[1][c], m[2][c]);
    Pose::from_parts(column(3), Rotation::from_mat3(&Matrix::from_cols(column(0), column(1), column(2))))
}

#[no_mangle]
pub extern "C" fn parry_tri_tri(a: &[Vector; 3], b: &[Vector; 3]) -> bool {
    gjk_intersect(&Pose::IDENTITY, &Triangle::from(*a), &Triangle::from(*b))
}

#[repr(C)]
pub struct Callback {
    support: extern "C" fn(*mut c_void, &Vector, &mut Vector) -> i32,
    user: *mut c_void,
}

impl SupportMap for Callback {
    fn local_support_point(&self, dir: Vector) -> Vector {
        let mut out = Vector::ZERO;
        (self.support)(self.user, &dir, &mut out);
        out
    }
}

#[no_mangle]
pub extern "C" fn parry_gjk_intersect(a: &Callback, b: &Callback) -> bool {
    gjk_intersect(&Pose::IDENTITY, a, b)
}

#[no_mangle]
pub extern "C" fn parry_gjk_distance(a: &Callback, b: &Callback) -> f64 {
    gjk_distance(&Pose::IDENTITY, a, b)
}

pub struct Convex {
    shape: SharedShape,
    poses: Vec<(Pose, Pose)>,
}

#[no_mangle]
pub unsafe extern "C" fn parry_convex_new(
    kind: i32,
    half: &Vector,
    points: *const Vector,
    point_count: usize,
    a: *const Rows,
    b: *const Rows,
    count: usize,
) -> Box<Convex> {
    // parry's cylinder lies along y.
    let upright = Pose::from_parts(Vector::ZERO, Rotation::from_rotation_x(std::f64::consts::FRAC_PI_2));
    let (shape, local) = match kind {
        0 => (SharedShape::convex_hull(from_raw_parts(points, point_count)).unwrap(), Pose::IDENTITY),
        1 => (SharedShape::cuboid(half.x, half.y, half.z), Pose::IDENTITY),
        _ => (SharedShape::cylinder(half.z, half.x), upright),
    };
    let poses = from_raw_parts(a, count).iter().zip(from_raw_parts(b, count));
    Box::new(Convex { shape, poses: poses.map(|(a, b)| (pose(a) * local, pose(b) * local)).collect() })
}

#[no_mangle]
pub extern "C" fn parry_convex_query(c: &Convex, i: usize, depth: bool) -> f64 {
    let ((a, b), shape) = (&c.poses[i], &*c.shape);
    if depth {
        query::contact(a, shape, b, shape, 0.0).unwrap().map_or(0.0, |contact| -contact.dist)
    } else {
        query::distance(a, shape, b, shape).unwrap().distance
    }
}

#[no_mangle]
pub unsafe extern "C" fn parry_mesh_new(
    verts: *const Vector,
    nv: usize,
    faces: *const [u32; 3],
    nf: usize,
) -> Box<TriMesh> {
    Box::new(TriMesh::new(from_raw_parts(verts, nv).to_vec(), from_raw_parts(faces, nf).to_vec()).unwrap())
}

#[no_mangle]
pub extern "C" fn parry_mesh_free(_: Box<TriMesh>) {}

#[no_mangle]
pub extern "C" fn parry_mesh_cast(mesh: &TriMesh, ray: &[Vector; 2]) -> f64 {
    mesh.cast_local_ray(&Ray::new(ray[0], ray[1]), f64::MAX, false).unwrap_or(0.0)
}

#[no_mangle]
pub extern "C" fn parry_mesh_intersects(a: &TriMesh, pa: &Rows, b: &TriMesh, pb: &Rows) -> bool {
    query::intersection_test(&pose(pa), a, &pose(pb), b).unwrap().intersecting
}

#[no_mangle]
pub extern "C" fn parry_mesh_distance(a: &TriMesh, pa: &Rows, b: &TriMesh, pb: &Rows) -> f64 {
    query::distance(&pose(pa), a, &pose(pb), b).unwrap().distance
}

/// Triangle pairs whose boxes come within `reach`, which may shrink on the way.
fn near<'a>(
    a: &'a TriMesh,
    b: &'a TriMesh,
    ab: &'a Pose,
    reach: &'a Cell<f64>,
) -> impl Iterator<Item = (Triangle, Triangle)> + 'a {
    let rotation = Matrix::from_quat(ab.rotation);
    let spread = rotation.abs();
    let check = move |x: &BvhNode, y: &BvhNode| {
        let moved = Aabb::from_half_extents(rotation * y.center() + ab.translation, spread * y.aabb().half_extents());
        x.aabb().loosened(reach.get()).intersects(&moved)
    };
    a.bvh().leaf_pairs(b.bvh(), check).map(|(i, j)| (a.triangle(i), b.triangle(j)))
}

#[no_mangle]
pub extern "C" fn parry_bvtt_pairs(a: &TriMesh, pa: &Rows, b: &TriMesh, pb: &Rows, limit: usize) -> usize {
    let (ab, reach) = (pose(pa).inv_mul(&pose(pb)), Cell::new(0.0));
    near(a, b, &ab, &reach).filter(|(x, y)| gjk_intersect(&ab, x, y)).take(limit).count()
}

#[no_mangle]
pub extern "C" fn parry_bvtt_distance(a: &TriMesh, pa: &Rows, b: &TriMesh, pb: &Rows, bound: f64) -> f64 {
    let (ab, reach) = (pose(pa).inv_mul(&pose(pb)), Cell::new(bound));
    near(a, b, &ab, &reach).for_each(|(x, y)| reach.set(reach.get().min(gjk_distance(&ab, &x, &y))));
    reach.get()
}

pub struct World {
    bvh: Bvh,
    workspace: BvhWorkspace,
    half: Vec<Vector>,
    found: Vec<[u32; 2]>,
}

#[no_mangle]
pub unsafe extern "C" fn parry_world_new(centres: *const Vector, half: *const Vector, count: usize) -> Box<World> {
    let half = from_raw_parts(half, count).to_vec();
    let boxes = from_raw_parts(centres, count).iter().zip(&half).map(|(c, h)| Aabb::from_half_extents(*c, *h));
    let bvh = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());
    Box::new(World { bvh, workspace: BvhWorkspace::default(), half, found: Vec::new() })
}

#[no_mangle]
pub extern "C" fn parry_world_free(_: Box<World>) {}

#[no_mangle]
pub unsafe extern "C" fn parry_world_step(
    world: &mut World,
    centres: *const Vector,
    count: &mut usize,
) -> *const [u32; 2] {
    let World { bvh, workspace, half, found } = world;
    for (i, (c, h)) in from_raw_parts(centres, half.len()).iter().zip(half.iter()).enumerate() {
        bvh.insert_or_update_partially(Aabb::from_half_extents(*c, *h), i as u32, 0.0);
    }
    bvh.optimize_incremental(workspace);
    bvh.refit(workspace);
    found.clear();
    bvh.traverse_bvtt_single_tree::<false>(workspace, &mut |a, b| found.push([a, b]));
    *count = found.len();
    found.as_ptr()
}
