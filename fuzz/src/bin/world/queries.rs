//! The queries on a world, against the same query on each body of the model.

use crate::Model;
use vde_collision_fuzz::call::{ask, bytes, c_ray, visited, yes};
use vde_collision_fuzz::input::Input;
use vde_collision_fuzz::part::{Form, Part};
use vde_collision_fuzz::shapes::Spec;
use vde_collision_fuzz::*;

/// One of the worlds, and the bodies that a query on it sees.
struct View<'a> {
    world: *mut vde_world,
    options: vde_query_options,
    seen: Vec<(vde_body, &'a Part)>,
}

impl View<'_> {
    /// The body with the least `key` and its result, or the lowest such body.
    fn least<T>(&self, query: impl Fn(&Part) -> Option<T>, key: impl Fn(&T) -> f64) -> Option<(vde_body, T)> {
        self.seen
            .iter()
            .filter_map(|&(id, part)| Some((id, query(part)?)))
            .min_by(|a, b| key(&a.1).total_cmp(&key(&b.1)))
    }

    /// Checks a query that writes a body and a result.
    #[track_caller]
    fn expect<T>(&self, expected: Option<(vde_body, T)>, query: impl FnOnce(*mut vde_body, *mut T) -> vde_status) {
        let mut body = VDE_NO_INDEX;
        let found = ask(|out| query(&mut body, out));
        let (id, result) = expected.unzip();
        assert_eq!((body, found), (id.unwrap_or(VDE_NO_INDEX), result.into()), "{:?}", self.seen);
    }
}

impl Model {
    fn view(&self, input: &mut Input) -> View<'_> {
        let ignored = self.bodies.keys().nth(input.below(16));
        let (groups, ignored_count) = (input.pick(&[0, 0, 1, 2]), ignored.iter().count());
        let seen = self.bodies.iter().filter(|(id, body)| body.is_among(groups) && ignored != Some(id));
        let ignored = ignored.map_or(std::ptr::null(), std::ptr::from_ref);
        View {
            world: input.pick(&self.worlds),
            options: options!(vde_query_options { groups, ignored, ignored_count }),
            seen: seen.map(|(&id, body)| (id, &body.part)).collect(),
        }
    }

    pub fn raycast(&mut self, input: &mut Input) {
        let (View { world, options, seen }, ray) = (self.view(input), input.ray());
        let (c_ray, t_max) = (c_ray(ray.origin(), ray.dir()), input.pick(&[f64::INFINITY, 1.0, 0.0]));
        let hit = |&(body, part): &(vde_body, &Part)| Some(vde_ray_hit { body, ..part.raycast(&ray, t_max).hit()? });
        let all: Vec<vde_ray_hit> = seen.iter().filter_map(hit).collect();
        let after =
            |t_min: f64| ask(|out| unsafe { vde_world_raycast(world, &c_ray, t_min, t_max, &options, out) }).hit();
        let (found, any) = (after(0.0), yes(unsafe { vde_world_raycast_any(world, &c_ray, 0.0, t_max, &options) }));
        assert_eq!([found.is_some(), any], [!all.is_empty(); 2], "{ray:?} {seen:?}");
        let Some(found) = found else { return };
        assert!(all.iter().any(|hit| bytes(hit) == bytes(&found)), "{ray:?} {seen:?}");
        // Between meshes the order is exact, and otherwise that of the rounded `t`.
        let exact = |hit: &vde_ray_hit| {
            let triangle = *self.bodies[&hit.body].part.triangles().get(hit.triangle as usize)?;
            Some((rational::ray_triangle(&ray, &triangle).unwrap()[0].clone(), hit.body))
        };
        let is_mixed = all.iter().any(|hit| hit.triangle == VDE_NO_INDEX);
        for other in all.iter().filter(|other| other.t <= found.t * (1.0 + 1e-6)).take(4) {
            let size = |hit: &vde_ray_hit| self.bodies[&hit.body].part.size() / length(ray.dir());
            let slack = 1e-9 * (size(&found) + size(other)) + pow2(-45) * found.t + judge::UNDERFLOW;
            assert!(
                if is_mixed { found.t <= other.t + slack } else { exact(&found) <= exact(other) },
                "{ray:?} {seen:?}"
            );
        }
        if 0.0 < found.t && found.t <= t_max {
            assert!(after(found.t).is_none_or(|next| next.t > found.t), "{ray:?} {seen:?}");
        }
    }

    pub fn intersect(&mut self, input: &mut Input) {
        let (View { world, options, seen }, part, [p, q]) = (self.view(input), self.part(input), input.points());
        let intersecting =
            |part: &Part| Vec::from_iter(seen.iter().filter(|body| body.1.meets(part)).map(|body| body.0));
        let found = visited(|visit, user| unsafe {
            vde_world_intersect(world, part.shape(), part.c_pose(), &options, visit, user)
        });
        assert_eq!(found, intersecting(&part), "{part:?} {seen:?}");
        let aabb = Aabb::of_points(&[p, q]);
        let mut found =
            visited(|visit, user| unsafe { vde_world_intersect_aabb(world, &aabb.into(), &options, visit, user) });
        let mut expected = intersecting(&Part::new(Form::Convex(Spec::Hull(aabb.corners().into()))));
        // A curved shape that is within rounding of the box may go either way.
        for list in [&mut found, &mut expected] {
            list.retain(|id| self.bodies[id].part.corners().is_some());
        }
        assert_eq!(found, expected, "{aabb:?} {seen:?}");
    }

    pub fn nearest(&mut self, input: &mut Input) {
        let (view, part, point) = (self.view(input), self.part(input), input.point());
        let limit = if input.one_in(2) { input.length() } else { f64::INFINITY };
        view.expect(view.least(|body| body.distance(&part, limit).hit(), |found| found.distance), |body, out| unsafe {
            vde_world_distance(view.world, part.shape(), part.c_pose(), limit, &view.options, body, out)
        });
        view.expect(
            view.least(|body| body.closest_point(&point, limit).hit(), |found| found.distance),
            |body, out| unsafe { vde_world_closest_point(view.world, &point.into(), limit, &view.options, body, out) },
        );
    }

    pub fn cast(&mut self, input: &mut Input) {
        let (view, part, [from, to]) = (self.view(input), self.part(input), input.points());
        let end = pose(part.pose.rotation(), input.clamped(part.pose.translation() + (to - from)));
        let motion = vde_motion { start: (&part.pose).into(), end: (&end).into() };
        let flags = input.pick(&[0, VDE_CAST_FROM_CONTACT]);
        let options = options!(vde_cast_options { flags, margin: input.length() / 4.0 });
        let against = |body: &Part| {
            let rest = vde_motion { start: (&body.pose).into(), end: (&body.pose).into() };
            ask(|out| unsafe { vde_shape_cast_with_options(body.shape(), &rest, part.shape(), &motion, &options, out) })
                .hit()
        };
        // What a shape rests on changes how near it may pass the other bodies, so they are not cast one by one.
        let reach = options.margin + 1e-9 * part.size() + part.rounding();
        let rests_on = |body: &Part| body.distance(&part, reach + 1e-9 * body.size() + body.rounding()).hit().is_some();
        if flags != 0 && view.seen.len() > 1 && view.seen.iter().any(|body| rests_on(body.1)) {
            let found = ask(|out| unsafe {
                vde_world_cast(view.world, part.shape(), &motion, &options, &view.options, std::ptr::null_mut(), out)
            });
            return assert!(found.hit().is_none_or(|found| (0.0..=1.0).contains(&found.time)));
        }
        view.expect(view.least(against, |found| found.time), |body, out| unsafe {
            vde_world_cast(view.world, part.shape(), &motion, &options, &view.options, body, out)
        });
    }
}
