//! Casts, slides and depenetration of one shape among a world's bodies. The body is the first shape of each pair.

use super::bodies::fat_bounds;
use super::{BodyId, WorldQuery};
use crate::broad::TreeRaySlabs;
use crate::convex::{Contact, pair};
use crate::math::{Aabb, Motion, Pose, Vec3, check_point, length, max, pow2};
use crate::motion::{self, CastOptions, Drag, Impact, Moving, MovingPair, Sunk, least_overlap};
use crate::primitive::half_spaces::Planes;
use crate::query::{self, as_convex, manifold};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory::TryPush;
use crate::shape::{PosedLeaf, PosedShape, PosedShapeKind};

/// A slide that has been deflected this often stops where it is.
const MAX_SLIDES: usize = 16;

const MAX_PUSHES: usize = 64;

/// The body that a shape starts deepest in, if it is cast from contact.
pub type SunkIn = Option<(BodyId, Sunk)>;

pub struct Slide {
    pub pose: Pose,
    /// Their times are fractions of their own legs.
    pub impacts: Vec<(BodyId, Impact)>,
    pub sunk: SunkIn,
}

impl WorldQuery<'_> {
    /// The first body that a moving shape comes within the margin of. Ties go to the lowest id.
    pub fn cast(
        &self,
        moving: Moving,
        options: &CastOptions,
        context: &Context,
    ) -> Result<(Option<(BodyId, Impact)>, SunkIn)> {
        let Moving { shape, motion } = moving;
        let (unposed_bounds, origin) = (shape.unposed_bounds(), motion.start().translation());
        let start = fat_bounds(PosedShape { shape, pose: motion.start() });
        if start.is_empty() {
            return Ok((None, None));
        }
        // The shape's box at any stage of its rotation, widened by the gap at which a cast stops.
        let padding = motion::MAX_STOP_GAP * options.margin
            + pow2(-26) * unposed_bounds.size()
            + pow2(-40) * length(&motion.shift());
        let (rotated, any) =
            (start.grown(motion.turn_rate() * unposed_bounds.radius()), unposed_bounds.for_any_rotation(&origin));
        let own = start.union(&any.intersection(&rotated)).grown(padding);
        let slabs = TreeRaySlabs::new(&Vec3::zeros(), &motion.shift());
        let rank = |other: &Aabb| slabs.entry(&Aabb { min: other.min - own.max, max: other.max - own.min }, 0.0);

        let with_body = |body: PosedShape, work: &mut dyn FnMut(MovingPair) -> Result<()>| {
            context.check_now()?;
            MovingPair::with([Moving { shape: body.shape, motion: &Motion::resting(body.pose) }, moving], work)
        };

        // What the shape rests on decides how near it may pass the other bodies, so all of that comes first.
        let (mut nearby, mut supports, mut sunk) = (Vec::new(), Vec::new(), SunkIn::None);
        if options.from_contact.is_some() {
            for id in self.within(&start.grown(options.margin), |_| Ok(true))? {
                with_body(self.posed(id)?, &mut |pair| {
                    let drag = Drag::new(pair, options, context)?;
                    let deeper = drag.sunk.filter(|new| sunk.is_none_or(|old| new.depth > old.1.depth));
                    sunk = deeper.map(|deeper| (id, deeper)).or(sunk);
                    drag.supports().try_for_each(|footing| supports.try_push(footing))?;
                    nearby.try_push((id, drag))
                })?;
            }
        }

        let mut first: Option<(BodyId, Impact)> = None;
        self.in_order(1.0, rank, |id, body| {
            let mut found = None;
            with_body(body, &mut |pair| {
                found = match nearby.binary_search_by_key(&id, |nearby| nearby.0) {
                    Ok(at) => nearby[at].1.cast_among(pair, &supports, context)?,
                    Err(_) if options.from_contact.is_some() => {
                        Drag::new(pair, options, context)?.cast_among(pair, &supports, context)?
                    }
                    Err(_) => motion::cast(pair, options, first.map_or(1.0, |first| first.1.time), context)?.impact,
                };
                Ok(())
            })?;
            let is_first = |found: &Impact| first.is_none_or(|first| (found.time, id) < (first.1.time, first.0));
            first = found.filter(is_first).map(|found| (id, found)).or(first);
            Ok(first.map_or(1.0, |first| first.1.time))
        })?;
        Ok((first, sunk))
    }

    /// Collide and slide: moves a shape as near to `shift` from where it is as the bodies allow.
    pub fn slide(&self, shape: PosedShape, shift: &Vec3, options: &CastOptions, context: &Context) -> Result<Slide> {
        let (origin, margin) = (shape.pose.translation(), options.margin);
        check_point(&(origin + shift)).about("displacement")?;
        let options = CastOptions { from_contact: options.from_contact.or(Some(0.0)), ..*options };
        // The impacts so far, as planes that constrain the origin: at the margin, and where the shape stopped.
        let (mut at_margin, mut at_stop) = (Planes::default(), Planes::default());
        let (mut pose, mut target, mut impacts, mut sunk) = (*shape.pose, *shift, Vec::new(), None);
        while impacts.len() < MAX_SLIDES {
            let motion = Motion::sliding(&pose, &(origin + target));
            let (first, sunk_now) = self.cast(Moving { shape: shape.shape, motion: &motion }, &options, context)?;
            sunk = if impacts.is_empty() { sunk_now } else { sunk };
            let Some((id, impact)) = first else { return Ok(Slide { pose: *motion.end(), impacts, sunk }) };
            impacts.try_push((id, impact))?;
            pose = motion.at(impact.time);
            let here = pose.translation() - origin;
            at_stop.add(impact.normal, impact.normal.dot(&here));
            at_margin.add(impact.normal, impact.normal.dot(&here) + max(margin - impact.gap(), 0.0));
            // In a narrow gap the margin cannot be kept, and in a sharp wedge only far away.
            let is_near = |target: &Vec3| length(&(target - shift)) <= length(&(here - shift)) + 4.0 * margin;
            target = at_margin.nearest(shift).filter(is_near).or_else(|| at_stop.nearest(shift)).unwrap_or(here);
        }
        Ok(Slide { pose, impacts, sunk })
    }

    /// Depenetration: moves a convex shape or a compound of them, by about the shortest translation, until it intersects
    /// no body and none is nearer than the margin. `None` if that is so already.
    pub fn push_free(&self, shape: PosedShape, margin: f64) -> Result<Option<Pose>> {
        shape.visit_leaves(0.0, &|_| 0.0, &mut |leaf| as_convex(leaf.posed(), "shape").map(|_| 0.0))?;
        let (origin, mut pose, mut planes) = (shape.pose.translation(), *shape.pose, Planes::default());
        for push in 0..MAX_PUSHES {
            let Some(contact) = self.deepest(PosedShape { pose: &pose, ..shape }, margin)? else {
                return Ok((push > 0).then_some(pose));
            };
            let (normal, here) = (contact.normal, pose.translation() - origin);
            let offset = normal.dot(&here) - contact.gap;
            planes.add(normal, offset);
            let shift = planes.nearest(&Vec3::zeros()).unwrap_or_else(|| {
                // A plane extends beyond the feature that it came from, so there may still be a free position.
                planes = Planes::default();
                planes.add(normal, offset);
                here - normal * contact.gap
            });
            check_point(&(origin + shift)).about("pose")?;
            pose = pose.moved_to(&(origin + shift));
        }
        fail!(NoConvergence, "shape: is still not free after {MAX_PUSHES} pushes; is there room for it?")
    }

    /// The deepest contact among the bodies that are too near, with its gap measured from just beyond the margin.
    fn deepest(&self, shape: PosedShape, margin: f64) -> Result<Option<Contact>> {
        let mut deepest: Option<(Contact, (BodyId, [u32; 2]))> = None;
        for id in self.within(&fat_bounds(shape).grown(margin), |_| Ok(true))? {
            PosedShape::visit_leaf_pairs([self.posed(id)?, shape], margin, &mut |leaves| {
                let key = (id, leaves.map(PosedLeaf::key));
                let found = too_near(leaves.map(PosedLeaf::posed), margin)?.map(|contact| (contact, key));
                deepest =
                    found.filter(|new| deepest.is_none_or(|old| (new.0.gap, key) < (old.0.gap, old.1))).or(deepest);
                Ok(margin)
            })?;
        }
        Ok(deepest.map(|deepest| deepest.0))
    }
}

/// The deepest contact of a leaf with a convex shape that is too near.
fn too_near([body, shape]: [PosedShape; 2], margin: f64) -> Result<Option<Contact>> {
    // The distance decides, since a contact is not exact. It also spares the farther bodies their contact.
    if query::distance(body, shape, margin)?.is_none_or(|near| near.distance > 0.0 && near.distance >= margin) {
        return Ok(None);
    }
    let motions = [body, shape].map(|posed| Motion::resting(posed.pose));
    let resting = [0, 1].map(|i| Moving { shape: [body, shape][i].shape, motion: &motions[i] });
    let (solid, wanted) = (as_convex(shape, "shape")?, margin + MovingPair::with(resting, least_overlap));
    let deepest = match body.kind() {
        PosedShapeKind::Mesh(mesh) => {
            let contacts = manifold::on_mesh(mesh, solid, wanted)?.into_iter().map(|found| found.1[0]);
            contacts.reduce(|old, new| if new.gap < old.gap { new } else { old })
        }
        _ => Some(pair::contact(as_convex(body, "body")?, solid, None)?),
    };
    Ok(deepest.map(|contact| Contact { gap: contact.gap - wanted, ..contact }))
}
