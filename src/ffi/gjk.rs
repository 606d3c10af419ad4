//! Convex shapes behind support callbacks, and convex polyhedra.

use super::arguments::{borrow, checked_slice, slice, write};
use super::boundary::{Host, boundary, fast_boundary};
use super::status::{self, vde_status};
use super::types::vde_vec3;
use crate::convex::{self, Contact, Support, callbacks};
use crate::math::{MAX_COORDINATE, Vec3, check_point, max};
use crate::runtime::error::{Error, ErrorKind, Result, fail};
use libc::c_void;

/// Writes to `out` a point of a convex shape that is farthest along `dir`, and returns 0.
///
/// `dir` is finite and not zero, but of any length. Any other return value ends the query with `VDE_ERR_CALLBACK`.
pub type vde_support_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, dir: *const vde_vec3, out: *mut vde_vec3) -> i32>;

/// A convex shape, given by its support function. One query makes at most 10,000 calls.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_support {
    pub support: vde_support_fn,
    pub user: *mut c_void,
}

/// The distance or penetration of two convex shapes. Always `point_b - point_a = (distance - depth) * normal`, so
/// moving A by that vector brings them to touching.
#[repr(C)]
pub struct vde_gjk_result {
    /// The distance; 0 when the shapes intersect.
    pub distance: f64,
    /// The penetration depth: the shortest translation that separates the shapes; 0 when they are apart.
    pub depth: f64,
    pub point_a: vde_vec3,
    pub point_b: vde_vec3,
    /// The unit normal, from A towards B.
    pub normal: vde_vec3,
}

impl From<Contact> for vde_gjk_result {
    fn from(contact: Contact) -> Self {
        Self {
            distance: max(contact.gap, 0.0),
            depth: max(-contact.gap, 0.0),
            point_a: contact.point_a.into(),
            point_b: contact.point_b().into(),
            normal: contact.normal.into(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Callback {
    pub function: unsafe extern "C" fn(*mut c_void, *const vde_vec3, *mut vde_vec3) -> i32,
    pub user: *mut c_void,
    pub host: Host,
    pub name: &'static str,
}

impl Callback {
    #[inline(always)]
    pub unsafe fn read(support: *const vde_support, name: &'static str, host: Host) -> Result<Self> {
        // SAFETY: the caller's contract.
        match *unsafe { borrow(support, name) }? {
            vde_support { support: Some(function), user } => Ok(Self { function, user, host, name }),
            _ => fail!(Null, "{name}: the support function is NULL"),
        }
    }

    #[cold]
    #[inline(never)]
    fn fault(&self, status: i32, point: Vec3) -> Error {
        let (name, [x, y, z]) = (self.name, point.data.0[0]);
        if status != 0 {
            Error::new(ErrorKind::Callback, format_args!("{name}: the support function returned {status}"))
        } else if point.iter().all(|x| x.is_finite()) {
            Error::new(
                ErrorKind::Limit,
                format_args!("{name}: the support point ({x:e}, {y:e}, {z:e}) is beyond {MAX_COORDINATE:e}"),
            )
        } else {
            Error::new(
                ErrorKind::Callback,
                format_args!("{name}: the support function wrote no finite point: ({x}, {y}, {z})"),
            )
        }
    }
}

impl Support for Callback {
    #[inline(always)]
    fn support(&mut self, dir: &Vec3) -> Result<Vec3> {
        let (dir, mut out) = (vde_vec3::from(*dir), vde_vec3 { x: f64::NAN, y: f64::NAN, z: f64::NAN });
        // SAFETY: the host vouches for its function, and both pointers are to our own locals.
        let status = self.host.call(|| unsafe { (self.function)(self.user, &dir, &mut out) });
        let point = Vec3::from(out);
        if status == 0 && check_point(&point).is_ok() { Ok(point) } else { Err(self.fault(status, point)) }
    }
}

/// Whether two convex shapes intersect.
///
/// A callback rounds, so a gap or overlap under 1e-12 of the shapes' size or coordinates (1e-9 of the size for curved
/// shapes) may give either answer. Shapes that touch exactly are a hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_gjk_intersect(a: *const vde_support, b: *const vde_support) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|host| unsafe {
        callbacks::intersect(Callback::read(a, "a", host)?, Callback::read(b, "b", host)?).map(status::of_answer)
    })
}

/// As `vde_gjk_intersect`, and writes the distance for a hit (0) and for a miss (above 0) alike.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_gjk_distance(
    a: *const vde_support,
    b: *const vde_support,
    distance: *mut f64,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|host| unsafe {
        let found = callbacks::distance(Callback::read(a, "a", host)?, Callback::read(b, "b", host)?)?;
        write(distance, found);
        Ok(status::of_answer(found == 0.0))
    })
}

/// As `vde_gjk_intersect`, and writes the distance or depth, the witness points and the normal, also for a miss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_gjk_full(
    a: *const vde_support,
    b: *const vde_support,
    out: *mut vde_gjk_result,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|host| unsafe {
        let contact = callbacks::contact(Callback::read(a, "a", host)?, Callback::read(b, "b", host)?)?;
        write(out, contact.into());
        Ok(status::of_answer(contact.gap <= 0.0))
    })
}

unsafe fn read_polyhedron<'a>(
    (verts, vert_count, verts_name): (*const vde_vec3, usize, &str),
    (faces, face_count, faces_name): (*const i32, usize, &str),
) -> Result<&'a [Vec3]> {
    // SAFETY: the caller's contract.
    let (points, faces) = unsafe {
        (checked_slice(verts, vert_count, verts_name)?, slice(faces.cast::<[i32; 3]>(), face_count, faces_name)?)
    };
    if points.is_empty() {
        fail!(Invalid, "{verts_name}: a polyhedron needs at least one vertex");
    }
    let indices = faces.as_flattened();
    match indices.iter().position(|&index| usize::try_from(index).map_or(true, |index| index >= vert_count)) {
        Some(at) => fail!(Index, "{faces_name}[{at}]: there is no vertex {} among {vert_count}", indices[at]),
        None => Ok(points),
    }
}

/// Whether two convex polyhedra intersect, exactly. They may be flat, and one inside the other is a hit.
///
/// Each polyhedron is the convex hull of all its vertices. The faces, three indices each, are checked, but their
/// order and winding do not matter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_sat_intersect(
    verts_a: *const vde_vec3,
    vert_count_a: usize,
    faces_a: *const i32,
    face_count_a: usize,
    verts_b: *const vde_vec3,
    vert_count_b: usize,
    faces_b: *const i32,
    face_count_b: usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let a = read_polyhedron((verts_a, vert_count_a, "verts_a"), (faces_a, face_count_a, "faces_a"))?;
        let b = read_polyhedron((verts_b, vert_count_b, "verts_b"), (faces_b, face_count_b, "faces_b"))?;
        Ok(status::of_answer(convex::hulls_intersect(a, b)))
    })
}
