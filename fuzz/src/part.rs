//! Shapes made through the C ABI, beside what they are made of.

use crate::call::{Reply, ask, yes};
use crate::input::Input;
use crate::meshes::{closed_mesh, cuboid, flipped, grid, mapped, tetrahedron};
use crate::shapes::Spec;
use crate::*;
use std::ffi::c_void;
use std::ptr::null;
use std::rc::Rc;

/// One reference to a shape.
#[derive(Debug)]
pub struct Handle(pub *mut vde_shape);

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { vde_shape_release(self.0) };
    }
}

impl Handle {
    #[track_caller]
    pub fn new(make: impl FnOnce(*mut *mut vde_shape) -> vde_status) -> Self {
        Self(ask(make).value())
    }

    pub fn mesh(triangles: &[Triangle]) -> Self {
        let (corners, count) = (triangles.as_ptr().cast(), triangles.len());
        Self::new(|out| unsafe { vde_shape_new_mesh(corners, 3 * count, null(), count, null(), out) })
    }

    pub fn convex(spec: &Spec) -> Self {
        unsafe extern "C" fn support(spec: *mut c_void, dir: *const vde_vec3, out: *mut vde_vec3) -> i32 {
            let (spec, dir) = unsafe { (&*spec.cast::<Spec>(), Vec3::from(*dir)) };
            assert!(dir.iter().all(|x| x.is_finite()));
            unsafe { out.write(spec.tip(&Pose::IDENTITY, &unit(&dir).expect("a direction is not zero")).into()) };
            0
        }
        unsafe extern "C" fn release(spec: *mut c_void) {
            drop(unsafe { Box::from_raw(spec.cast::<Spec>()) });
        }
        Self::new(|out| unsafe {
            match *spec {
                Spec::Sphere(radius) => vde_shape_new_sphere(radius, out),
                Spec::Capsule(radius, half) => vde_shape_new_capsule(radius, half, out),
                Spec::Box(half) => vde_shape_new_box(&half.into(), out),
                Spec::Cylinder(radius, half) => vde_shape_new_cylinder(radius, half, out),
                Spec::Cone(radius, half) => vde_shape_new_cone(radius, half, out),
                Spec::Frustum(bottom, top, half) => vde_shape_new_frustum(bottom, top, half, out),
                Spec::BullNose(r, h, c) => {
                    let profile = [[r - c, -h, 0.0], [r, c - h, c], [r, h, 0.0]]
                        .map(|[radius, z, arc_radius]| vde_profile_point { radius, z, arc_radius });
                    vde_shape_new_revolved(profile.as_ptr(), profile.len(), out)
                }
                Spec::Ellipsoid(radii) => vde_shape_new_ellipsoid(&radii.into(), out),
                Spec::Hull(ref points) => vde_shape_new_hull(points.as_ptr().cast(), points.len(), out),
                Spec::Callback(ref inner) => {
                    let user = Box::into_raw(inner.clone()).cast();
                    vde_shape_new_support(&vde_support { support: Some(support), user }, Some(release), out)
                }
            }
        })
    }
}

#[derive(Debug)]
pub enum Form {
    Mesh(Vec<Triangle>),
    Convex(Spec),
}

/// A posed shape.
#[derive(Clone, Debug)]
pub struct Part {
    pub handle: Rc<Handle>,
    pub form: Rc<Form>,
    /// The point of the shape's own frame that it lies around.
    pub home: Vec3,
    pub pose: Pose,
}

/// Up to about `most` triangles, which may be closed, open, duplicated or without area.
pub fn triangles(input: &mut Input, most: usize) -> Vec<Triangle> {
    let mut all: Vec<Triangle> = Vec::new();
    loop {
        let piece = match input.below(10) {
            0 | 1 => tetrahedron(input.points()),
            2 | 3 => {
                let [p, q] = input.points();
                cuboid(p.inf(&q), p.sup(&q), 1 + input.below(2))
            }
            4 | 5 => (0..input.below(8)).map(|_| input.points()).collect(),
            6 => {
                let ([corner, p, q], cells) = (input.points(), 1 + input.below(4));
                let at = |i, j| corner + ((p - corner) * i as f64 + (q - corner) * j as f64) / cells as f64;
                grid(cells, cells, |i, j| input.clamped(at(i, j)))
            }
            7 => mapped(&closed_mesh(&mut input.random(), input.below(256)), |point| input.at_lattice(point)),
            8 => {
                let [p, q] = input.points();
                mapped(&all, |point| input.clamped(point + (q - p)))
            }
            _ => {
                let mut random = input.random();
                let mut small = |at: Vec3| [(); 3].map(|()| input.at_lattice(at + random.on_lattice(1) / 2.0));
                (0..27).map(|n| small(v(n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1))).collect()
            }
        };
        if all.len() + piece.len() <= most {
            all.extend(if input.one_in(4) { flipped(&piece) } else { piece });
        }
        if !input.one_in(2) {
            break;
        }
    }
    if !all.is_empty() && input.one_in(8) {
        all.swap_remove(input.below(all.len()));
    }
    all
}

pub fn spec(input: &mut Input) -> Spec {
    let sizes = Vec3::from_fn(|_, _| input.length());
    let native = match input.below(8) {
        0 => Spec::Box(sizes),
        1 => Spec::Sphere(sizes.x),
        2 => Spec::Capsule(sizes.x, sizes.y),
        3 => Spec::Cylinder(sizes.x, sizes.y),
        4 => Spec::Cone(sizes.x, sizes.y),
        5 => Spec::Ellipsoid(sizes),
        _ => Spec::Hull((0..=input.below(12)).map(|_| input.point() - input.centre).collect()),
    };
    if input.one_in(8) { native.twin() } else { native }
}

impl Part {
    /// A part at the identity pose.
    pub fn new(form: Form) -> Self {
        let handle = match &form {
            Form::Mesh(triangles) => Handle::mesh(triangles),
            Form::Convex(spec) => Handle::convex(spec),
        };
        Self { handle: handle.into(), form: form.into(), home: Vec3::zeros(), pose: Pose::IDENTITY }
    }

    pub fn mesh(input: &mut Input, most: usize) -> Self {
        let shift = if input.one_in(2) { input.centre } else { Vec3::zeros() };
        let form = Form::Mesh(mapped(&triangles(input, most), |point| point - shift));
        let part = Self { home: input.centre - shift, ..Self::new(form) }.moved(input);
        input.remember(&part.corners().unwrap());
        part
    }

    pub fn convex(input: &mut Input) -> Self {
        let part = Self::new(Form::Convex(spec(input))).moved(input);
        let dir = unit(&input.on_lattice()).unwrap_or(Vec3::z());
        input.remember(&[input.clamped(part.tip(&dir))]);
        part
    }

    pub fn any(input: &mut Input, most: usize) -> Self {
        if input.one_in(2) { Self::convex(input) } else { Self::mesh(input, most) }
    }

    pub fn moved(&self, input: &mut Input) -> Self {
        self.at(input.pose(&self.home))
    }

    pub fn at(&self, pose: Pose) -> Self {
        Self { pose, ..self.clone() }
    }

    pub fn shape(&self) -> *const vde_shape {
        self.handle.0
    }

    pub fn c_pose(&self) -> *const vde_pose {
        self.pose.rows().as_ptr().cast()
    }

    pub fn spec(&self) -> Option<&Spec> {
        if let Form::Convex(spec) = &*self.form { Some(spec) } else { None }
    }

    /// The triangles in the mesh's own frame. A convex shape has none.
    pub fn own_triangles(&self) -> &[Triangle] {
        if let Form::Mesh(triangles) = &*self.form { triangles } else { &[] }
    }

    pub fn triangles(&self) -> Vec<Triangle> {
        posed(&self.pose, self.own_triangles())
    }

    /// The posed points of a mesh, a box or a hull.
    pub fn corners(&self) -> Option<Vec<Vec3>> {
        let own = match &*self.form {
            Form::Mesh(triangles) => triangles.concat(),
            Form::Convex(Spec::Box(half)) => Aabb { min: -half, max: *half }.corners().into(),
            // Posing could round one of its other points out of it. The target for shapes judges these.
            Form::Convex(Spec::Hull(_)) => {
                let hull = ask(|out| unsafe { vde_hull_get_geometry(self.shape(), out) }).value();
                unsafe { call::copied(hull.verts.cast(), hull.vert_count) }
            }
            Form::Convex(_) => return None,
        };
        Some(own.iter().map(|point| self.pose.apply(point)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.spec().is_none() && self.own_triangles().is_empty()
    }

    /// The posed support point along a unit vector.
    pub fn tip(&self, dir: &Vec3) -> Vec3 {
        match self.spec() {
            Some(&Spec::Sphere(radius)) => self.pose.translation() + dir * radius,
            Some(Spec::Ellipsoid(radii)) if radii.min() == radii.max() => self.pose.translation() + dir * radii.x,
            Some(&Spec::Capsule(radius, half)) => Spec::Capsule(0.0, half).tip(&self.pose, dir) + dir * radius,
            Some(spec) => spec.tip(&self.pose, dir),
            None => {
                self.corners().unwrap().into_iter().max_by(|a, b| a.dot(dir).total_cmp(&b.dot(dir))).unwrap_or_default()
            }
        }
    }

    /// The `S` of the promises of accuracy.
    pub fn size(&self) -> f64 {
        match &*self.form {
            Form::Convex(spec) => spec.radius(),
            Form::Mesh(triangles) if triangles.is_empty() => 0.0,
            Form::Mesh(triangles) => {
                let bounds = Aabb::of_points(triangles.as_flattened());
                length(&(bounds.max - bounds.min))
            }
        }
    }

    /// The largest coordinate, before or after posing, or a little more.
    pub fn magnitude(&self) -> f64 {
        let own = self.spec().map_or(judge::magnitude(self.own_triangles().as_flattened()), Spec::radius);
        own + max_abs(&self.pose.translation())
    }

    /// What every promise of accuracy allows for the coordinates.
    pub fn rounding(&self) -> f64 {
        pow2(-46) * self.magnitude() + if self.spec().is_some() { UNDERFLOW_ERROR } else { judge::UNDERFLOW }
    }

    #[track_caller]
    pub fn meets(&self, other: &Self) -> bool {
        yes(unsafe { vde_shape_intersect(self.shape(), self.c_pose(), other.shape(), other.c_pose()) })
    }

    pub fn distance(&self, other: &Self, limit: f64) -> Reply<vde_closest> {
        ask(|out| unsafe { vde_shape_distance(self.shape(), self.c_pose(), other.shape(), other.c_pose(), limit, out) })
    }

    pub fn closest_point(&self, point: &Vec3, limit: f64) -> Reply<vde_closest> {
        ask(|out| unsafe { vde_shape_closest_point(self.shape(), self.c_pose(), &(*point).into(), limit, out) })
    }

    #[track_caller]
    pub fn diagnosis(&self) -> vde_mesh_diagnosis {
        ask(|out| unsafe { vde_mesh_diagnose(self.shape(), std::ptr::null(), out) }).value()
    }

    /// Whether a mesh is one shell with no triangle that is doubled or turned against the others.
    pub fn is_one_plain_shell(&self) -> bool {
        let found = self.diagnosis();
        let proper = self.triangles().len() as u32 - found.collapsed_triangles;
        found.shells == 1
            && found.doubled_triangles + found.non_manifold_edges == 0
            && [0, proper].contains(&found.flipped_triangles)
    }

    pub fn contains(&self, point: &Vec3) -> bool {
        yes(unsafe { vde_shape_contains_point(self.shape(), self.c_pose(), &(*point).into()) })
    }

    pub fn raycast(&self, ray: &Ray, t_max: f64) -> Reply<vde_ray_hit> {
        let ray = call::c_ray(ray.origin(), ray.dir());
        ask(|out| unsafe { vde_shape_raycast(self.shape(), self.c_pose(), &ray, t_max, out) })
    }

    pub fn check(&self, other: &Self, options: &vde_clash_options) -> Reply<vde_clash> {
        ask(|out| unsafe { vde_shape_check(self.shape(), self.c_pose(), other.shape(), other.c_pose(), options, out) })
    }

    pub fn self_intersections(&self) -> Vec<[u32; 2]> {
        let pairs = call::visited(|visit, user| unsafe { vde_mesh_self_intersections(self.shape(), visit, user) });
        pairs.iter().map(|pair| [pair.a, pair.b]).collect()
    }
}
