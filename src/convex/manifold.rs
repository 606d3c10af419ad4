//! Contact manifolds: up to four points for the contact of two faces or edges, so that a resting body does not rock.
//!
//! The two support faces are projected along the normal. The corners of their overlap are the candidates.

use super::face::{SupportFace, facing};
use super::{Contact, PosedConvex};
use crate::math::{self, Mat3, Vec3, max, max_abs, pow2, unit_scale};
use crate::runtime::error::Result;
use crate::runtime::{memory, sort};
use arrayvec::ArrayVec;

/// Contacts that share one normal, the deepest first.
pub type Manifold = ArrayVec<Contact, 4>;

/// Across the normal, points this close count as one, as a fraction of the smaller face. It decides only how many
/// points stand for a contact, never whether there is one.
const RESOLUTION: f64 = pow2(-20);

/// The manifold of a contact: points whose gaps are at most `max_gap`. The contact's own point is among them, or one as
/// deep.
pub fn of_contact(a: PosedConvex, b: PosedConvex, contact: &Contact, max_gap: f64) -> Result<Manifold> {
    build(a, b, &contact.normal, Some(contact), max_gap)
}

/// The manifold along a given normal, with gaps of at most `max_gap`. It may have no points.
pub fn along(a: PosedConvex, b: PosedConvex, normal: &Vec3, max_gap: f64) -> Result<Manifold> {
    build(a, b, normal, None, max_gap)
}

fn build(a: PosedConvex, b: PosedConvex, normal: &Vec3, known: Option<&Contact>, max_gap: f64) -> Result<Manifold> {
    let faces = [facing(a, normal)?, facing(b, &-normal)?];
    let (origin, [x, y]) = (faces[0][0], math::tangents(normal));
    // Shapes may have no size at all, and neither their gap nor their coordinates may overflow.
    let least_size = pow2(-50) * max(max_abs(&origin), max_abs(&faces[1][0]));
    let scale = unit_scale(max(a.shape.size() + b.shape.size(), least_size));
    let to_plane = Mat3::from_rows(&[x.transpose(), y.transpose(), normal.transpose()]) * scale;
    let [outline_a, outline_b] = [(0, 1.0), (1, -1.0)].map(|(side, sense): (usize, f64)| {
        ProjectedFace::new(faces[side].iter().map(|point| to_plane * (point - origin)).collect(), sense)
    });
    // Resting faces have gaps that are zero only to within the rounding tolerance of GJK.
    let rounding_tolerance = pow2(-42) + pow2(-46) * max_abs(&origin) * scale;
    let slack = RESOLUTION * math::min(a.shape.size(), b.shape.size()) * scale + rounding_tolerance;

    // Each candidate is a point of A's face, and the height of B's above it.
    let mut candidates = ArrayVec::<(Vec3, f64), 72>::new();
    let mut offer = |on_a: Vec3, height_b: f64| {
        if height_b - on_a.z <= max_gap * scale + rounding_tolerance {
            // Two convex outlines cross at most twice for each edge of one. Only a faulty callback gives more.
            let _ = candidates.try_push((on_a, height_b - on_a.z));
        }
    };
    outline_a.corners.iter().for_each(|&p| outline_b.height_at(&p, slack).into_iter().for_each(|z| offer(p, z)));
    outline_b
        .corners
        .iter()
        .for_each(|&p| outline_a.height_at(&p, slack).into_iter().for_each(|z| offer(p.xy().push(z), p.z)));
    for (p, along_a) in outline_a.edges() {
        for (q, along_b) in outline_b.edges() {
            let det = along_a.xy().perp(&along_b.xy());
            let (s, t) = ((q - p).xy().perp(&along_b.xy()) / det, (q - p).xy().perp(&along_a.xy()) / det);
            let is_across = det.abs() > RESOLUTION * along_a.xy().norm() * along_b.xy().norm();
            if is_across && (0.0..=1.0).contains(&s) && (0.0..=1.0).contains(&t) {
                offer(p + along_a * s, q.z + along_b.z * t);
            }
        }
    }

    let contact = |&(point, gap): &(Vec3, f64)| Contact {
        gap: math::min(gap / scale, max_gap),
        point_a: origin + (x * point.x + y * point.y + normal * point.z) / scale,
        normal: *normal,
    };
    if let Some(known) = known.filter(|known| candidates.iter().all(|c| c.1 > known.gap * scale + slack)) {
        candidates.truncate(candidates.capacity() - 1);
        candidates.push((to_plane * (known.point_a - origin), known.gap * scale));
    }
    Ok(spread(&candidates, slack).iter().map(contact).collect())
}

/// Up to four of some contacts that share a normal. Points within `slack` of each other count as one.
pub fn reduced(contacts: &[Contact], slack: f64) -> Result<Manifold> {
    let Some(&Contact { point_a: origin, normal, .. }) = contacts.first() else { return Ok(Manifold::new()) };
    let [x, y] = math::tangents(&normal);
    // The third coordinate, which the reduction ignores, carries the index.
    let place = |(contact, at): (&Contact, u32)| {
        (Vec3::new(x.dot(&(contact.point_a - origin)), y.dot(&(contact.point_a - origin)), at.into()), contact.gap)
    };
    let candidates = memory::collect(contacts.iter().zip(0..).map(place))?;
    Ok(spread(&candidates, slack).iter().map(|chosen| contacts[chosen.0.z as usize]).collect())
}

/// Manifold reduction: the deepest candidate, the one farthest from it, and those farthest to each side of the line
/// between the two.
fn spread(candidates: &[(Vec3, f64)], slack: f64) -> ArrayVec<(Vec3, f64), 4> {
    let best = |merit: &dyn Fn(&(Vec3, f64)) -> f64, least: f64| {
        candidates.iter().filter(|c| merit(c) > least).max_by(|a, b| merit(a).total_cmp(&merit(b))).copied()
    };
    let mut chosen: ArrayVec<_, 4> = best(&|c| -c.1, f64::NEG_INFINITY).into_iter().collect();
    let Some(&(first, _)) = chosen.first() else { return chosen };
    let Some(second) = best(&|c| (c.0 - first).xy().norm(), 4.0 * slack) else { return chosen };
    let line = (second.0 - first).xy().normalize();
    chosen.push(second);
    chosen.extend(
        [1.0, -1.0].into_iter().filter_map(|side| best(&|c| side * line.perp(&(c.0 - first).xy()), 4.0 * slack)),
    );
    if let [_, _, (third, _)] = chosen[..] {
        // The line was an edge of the overlap, so a fourth corner would be beyond one of the triangle's other two.
        let turn = line.perp(&(third - first).xy()).signum();
        let beyond = |from: Vec3, to: Vec3, p: Vec3| -turn * (to - from).xy().normalize().perp(&(p - from).xy());
        chosen.extend(best(&|c| max(beyond(second.0, third, c.0), beyond(third, first, c.0)), 4.0 * slack));
    }
    chosen
}

/// A face with z along the normal.
struct ProjectedFace {
    corners: SupportFace,
    /// Twice the face's vector area. Zero for an edge or a point.
    area: Vec3,
}

impl ProjectedFace {
    /// `sense` is 1 for the body below, and -1 for the one above.
    fn new(mut corners: SupportFace, sense: f64) -> Self {
        let first = corners[0];
        let area: Vec3 = corners.windows(2).map(|pair| (pair[0] - first).cross(&(pair[1] - first))).sum();
        if corners.len() > 2 && area.z.abs() > pow2(-5) * area.norm() {
            return Self { corners, area };
        }
        // A face that is nearly edge-on, or has no area, is replaced by its foremost edge.
        sort::few_by(&mut corners, |p, q| (q.z * sense).total_cmp(&(p.z * sense)));
        let top = corners[0];
        let next = corners.iter().find(|p| p.xy() != top.xy()).copied();
        Self { corners: [top].into_iter().chain(next).collect(), area: Vec3::zeros() }
    }

    /// Each edge's start, and the vector along it.
    fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let count = self.corners.len();
        (0..if count > 2 { count } else { count - 1 })
            .map(move |i| (self.corners[i], self.corners[(i + 1) % count] - self.corners[i]))
    }

    /// The height of the face over a point that is within `slack` of its outline.
    fn height_at(&self, point: &Vec3, slack: f64) -> Option<f64> {
        let first = self.corners[0];
        if self.corners.len() > 2 {
            let turn = self.area.z.signum();
            let is_inside =
                self.edges().all(|(p, along)| turn * along.xy().perp(&(point - p).xy()) >= -slack * along.xy().norm());
            return is_inside.then(|| first.z - self.area.xy().dot(&(point - first).xy()) / self.area.z);
        }
        let nearest = self.edges().next().map_or(first, |(p, along)| {
            p + along * (along.xy().dot(&(point - p).xy()) / along.xy().norm_squared()).clamp(0.0, 1.0)
        });
        ((nearest - point).xy().norm() <= slack).then_some(nearest.z)
    }
}
