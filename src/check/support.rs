//! The depth where a curved shape has no faces, and is known by its support points alone, as a callback is.
//!
//! The search for depth runs on a polytope inscribed in it, so whatever that finds is really there. The polytope is
//! too coarse for a shallow clash, but then the deepest point is where the true shapes' contact says it is.

use super::depth::{self, Witness};
use super::duplicate::{are_duplicates, could_be_duplicates};
use super::find::Intersection;
use super::tolerances::CheckTolerances;
use crate::convex;
use crate::convex::{Contact, Convex, PosedConvex, pair};
use crate::math::{self, Pose, Vec3};
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::shape::{PosedShape, PosedShapeKind, deflection};

/// How deep a point is in a shape, and the nearest point of its surface. `None` if it is outside by more than
/// `rounding_tolerance`.
fn depth_at(
    posed: PosedShape,
    point: &Vec3,
    rounding_tolerance: f64,
    context: &Context,
) -> Result<Option<(f64, Vec3, Option<u32>)>> {
    Ok(match posed.kind() {
        PosedShapeKind::Mesh(_) | PosedShapeKind::Compound => {
            posed.solid(context)?.depth_at(point)?.map(|(depth, nearest, index)| (depth, nearest, Some(index)))
        }
        PosedShapeKind::Convex(body) => Some(convex::point::contact(body, point)?)
            .filter(|c| c.gap <= rounding_tolerance)
            .map(|c| (math::length(&(c.point_a - point)).copysign(-c.gap), c.point_a, None)),
    })
}

/// The deepest of some points of each shape in the other.
struct Trials<'a> {
    shapes: [PosedShape<'a>; 2],
    tolerances: &'a CheckTolerances,
    context: &'a Context<'a>,
    best: Option<Witness>,
}

impl Trials<'_> {
    fn depth(&self) -> f64 {
        self.best.map_or(self.tolerances.depth.tolerance, |best| best.depth)
    }

    /// Tries a point of the shape `side`, which may be on one of its triangles.
    fn try_point(&mut self, side: usize, point: &Vec3, triangle: Option<u32>) -> Result<()> {
        if let Some((depth, nearest, other)) =
            depth_at(self.shapes[1 - side], point, 0.0, self.context)?.filter(|found| found.0 > self.depth())
        {
            self.best = Some(Witness::inside(side, depth, [*point, nearest], [triangle, other]));
        }
        Ok(())
    }

    /// Tries the witnesses of a contact between the shape `side`, or one of its triangles, and the other shape. Where
    /// two edges cross, both are on the surfaces, and the deep points lie between them.
    fn try_contact(&mut self, side: usize, contact: &Contact, triangle: Option<u32>) -> Result<()> {
        if -contact.gap <= self.depth() {
            return Ok(());
        }
        self.try_point(side, &contact.point_a, triangle)?;
        self.try_point(1 - side, &contact.point_b(), None)?;
        let middle = contact.point_a + contact.normal * (contact.gap / 2.0);
        for side in 0..2 {
            if -contact.gap / 2.0 > self.depth()
                && depth_at(self.shapes[side], &middle, self.tolerances.depth.rounding_tolerance, self.context)?
                    .is_some()
            {
                self.try_point(side, &middle, None)?;
            }
        }
        Ok(())
    }
}

/// The witness of a clash, and whether the shapes are duplicates.
pub fn deepest(
    a: PosedShape,
    b: PosedShape,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Option<(Witness, bool)>> {
    let mut trials = Trials { shapes: [a, b], tolerances, context, best: None };
    let mut upper_bound = f64::INFINITY;
    if let (PosedShapeKind::Convex(a), PosedShapeKind::Convex(b)) = (a.kind(), b.kind()) {
        let contact = pair::fine_contact(a, b)?;
        trials.try_contact(0, &contact, None)?;
        upper_bound = -contact.gap;
    }
    let (mut is_duplicate, mut crossing) = (false, None);
    let is_settled = upper_bound <= 0.0
        || trials.best.is_some_and(|best| tolerances.depth.is_first_enough || best.depth >= 0.95 * upper_bound);
    if !is_settled || could_be_duplicates(a, b, tolerances.depth.rounding_tolerance)? {
        // Shapes that are smaller than their rounding have no depth to find, and posing makes all their triangles meet.
        let may_be_deep = upper_bound > 0.5 * tolerances.depth.rounding_tolerance;
        let found;
        (found, is_duplicate) = on_polytopes(a, b, may_be_deep, tolerances, context)?;
        // A crossing counts only where no point is deep.
        crossing = found.filter(|witness| witness.is_crossing);
        let is_deeper =
            |witness: &Witness| !witness.is_crossing && trials.best.is_none_or(|best| witness.depth > best.depth);
        trials.best = found.filter(is_deeper).or(trials.best);
        if let Some(best) = trials.best {
            // Measured again, to the true surface.
            (0..2).try_for_each(|side| -> Result<()> {
                let is_deep_one = depth_at(trials.shapes[1 - side], &best.points[side], 0.0, context)?
                    .is_some_and(|found| found.0 >= best.depth);
                if is_deep_one { trials.try_point(side, &best.points[side], best.triangles[side]) } else { Ok(()) }
            })?;
        }
        on_triangles(&mut trials, context)?;
    }
    Ok(trials.best.or(crossing).map(|witness| (witness, is_duplicate)))
}

/// The depth of the inscribed polytopes if they `may_be_deep`, and whether they are duplicates.
fn on_polytopes(
    a: PosedShape,
    b: PosedShape,
    may_be_deep: bool,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<(Option<Witness>, bool)> {
    let (a, b) = (a.solid(context)?, b.solid(context)?);
    let intersection = may_be_deep.then(|| Intersection::new(a, b, &tolerances.depth, context)).transpose()?;
    let is_duplicate = match &intersection {
        Some(intersection) => intersection.is_duplicate,
        None => are_duplicates(a, b, tolerances.depth.rounding_tolerance, context)?,
    };
    let witness = match intersection.as_ref() {
        found if is_duplicate => Some(depth::of_duplicates(a, b, found, tolerances.depth, context)?),
        Some(found) => depth::deepest(a, b, found, tolerances.depth, context)?.clash(),
        None => None,
    };
    Ok((witness, is_duplicate))
}

/// Tries the contact of the curved shape with each triangle that it meets, unless the polytope was fine enough.
fn on_triangles(trials: &mut Trials, context: &Context) -> Result<()> {
    for side in 0..2 {
        let (PosedShapeKind::Mesh(mesh), PosedShapeKind::Convex(body)) =
            (trials.shapes[side].kind(), trials.shapes[1 - side].kind())
        else {
            continue;
        };
        if trials.depth() >= 100.0 * deflection(body.shape) {
            continue;
        }
        // In the order of the triangles, so that the tree has no say in a tie.
        let mut met = Vec::new();
        query::visit_near(mesh, body, 0.0, |index, _, triangle| {
            context.check_now()?;
            if pair::intersect(body, triangle)? {
                met.try_push(index)?;
            }
            Ok(Some(0.0))
        })?;
        met.sort_unstable();
        for index in met {
            context.check_now()?;
            let triangle = PosedConvex {
                shape: &Convex::triangle(&trials.shapes[side].solid(context)?.posed_triangle(index)),
                pose: &Pose::IDENTITY,
            };
            if -pair::contact(triangle, body, None)?.gap > 1.02 * trials.depth() {
                trials.try_contact(side, &pair::fine_contact(triangle, body)?, Some(index))?;
            }
        }
    }
    Ok(())
}
