//! The profile of a convex solid of revolution about z: lines and arcs in a half plane through the axis.
//!
//! A point of that plane has its distance from the axis as `x`, and its height as `y`.

use crate::math::{self, MAX_COORDINATE, Vec2, Vec3, check_range, check_size, max, pow2};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory::{self, TryPush};

const MAX_POINTS: usize = 1024;

/// Tangent stretches that were typed in with six digits turn back by less than this many radians.
const MAX_KINK: f64 = 1e-5;

/// A point of an arc is found from its centre, and so has `u` times its radius as an error.
const MAX_ARC_RADIUS: f64 = pow2(16);

#[derive(Clone, Copy, Debug)]
pub struct ProfilePoint {
    pub radius: f64,
    pub height: f64,
    /// Of the arc from the point before. 0 for a line.
    pub arc_radius: f64,
}

/// A line or an arc, with the material on its left.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub ends: [Vec2; 2],
    /// Outward, and of unit length.
    pub normals: [Vec2; 2],
    /// Their [`latitude`]s.
    latitudes: [f64; 2],
    /// The centre and the radius.
    pub arc: Option<(Vec2, f64)>,
}

/// From the axis at the bottom to the axis at the top.
pub struct Profile {
    pub stretches: Vec<Stretch>,
}

pub fn length(v: &Vec2) -> f64 {
    math::length(&v.push(0.0))
}

/// Grows from -1 to 1 as a vector turns from down, through outwards, to up. Unlike a sine it is steep everywhere.
#[inline(always)]
fn latitude(v: &Vec2) -> f64 {
    v.y / (v.x.abs() + v.y.abs())
}

/// A point's place in its half plane, and the unit vector from the axis towards it. On the axis that is zero.
#[inline(always)]
pub fn meridian(point: &Vec3) -> (Vec2, Vec2) {
    let across = length(&point.xy());
    (Vec2::new(across, point.z), if across > 0.0 { point.xy() / across } else { Vec2::zeros() })
}

impl Stretch {
    /// Between two different points.
    pub fn line(from: Vec2, to: Vec2) -> Self {
        let normal = Vec2::new(to.y - from.y, from.x - to.x) / length(&(to - from));
        Self { ends: [from, to], normals: [normal; 2], latitudes: [latitude(&normal); 2], arc: None }
    }

    /// The shorter arc that bulges outwards.
    fn arc(from: Vec2, to: Vec2, radius: f64) -> Result<Self> {
        let (chord, half) = (Self::line(from, to), length(&(to - from)) / 2.0);
        if radius < half * (1.0 - MAX_KINK) {
            fail!(Invalid, "arc_radius: {radius} is less than half the distance from the point before");
        }
        let (radius, normal) = (max(radius, half), chord.normals[0]);
        let (sine, along) = (half / radius, Vec2::new(-normal.y, normal.x));
        let cosine = ((1.0 - sine) * (1.0 + sine)).sqrt();
        let normals = [-sine, sine].map(|sine| normal * cosine + along * sine);
        let arc = Some(((from + to) / 2.0 - normal * (radius * cosine), radius));
        Ok(Self { normals, latitudes: normals.each_ref().map(latitude), arc, ..chord })
    }

    /// Whether the arc has a normal along a vector.
    pub fn faces(&self, way: &Vec2) -> bool {
        way.x >= 0.0 && (self.latitudes[0]..=self.latitudes[1]).contains(&latitude(way))
    }
}

impl Profile {
    /// Discs close the two ends.
    pub fn new(points: &[ProfilePoint]) -> Result<Self> {
        Self::check_count(points.len())?;
        let (mut stretches, mut last) = (memory::with_capacity(points.len() + 1)?, Vec2::new(0.0, points[0].height));
        let (mut size, mut normal) = (0.0, -Vec2::y());
        for (at, point) in points.iter().enumerate() {
            let mut add = || {
                check_size(point.radius).about("radius")?;
                check_range(&[point.height], MAX_COORDINATE).about("z")?;
                check_size(point.arc_radius).about("arc_radius")?;
                let next = Vec2::new(point.radius, point.height);
                size = max(size, max(point.radius, point.height - points[0].height));
                let stretch = match point.arc_radius {
                    _ if next.y < last.y => fail!(Invalid, "z: is below that of the point before; list them upwards"),
                    radius if radius > 0.0 && at == 0 => fail!(Invalid, "arc_radius: is not 0, but no point is before"),
                    _ if next == last => return Ok(()),
                    0.0 => Stretch::line(last, next),
                    radius => Stretch::arc(last, next, radius)?,
                };
                let [start, end] = stretch.normals;
                if normal.perp(&start) < -MAX_KINK || latitude(&start) < latitude(&normal) - 2.0 * MAX_KINK {
                    fail!(Invalid, "the profile is not convex on the way to this point; make a compound of two");
                }
                if start.x < -MAX_KINK || end.x < -MAX_KINK {
                    fail!(Invalid, "arc_radius: the arc to this point overhangs its ends");
                }
                // Kinks must not add up, so each is measured from the farthest that the normal has turned.
                (last, normal) = (next, if latitude(&end) > latitude(&normal) { end } else { normal });
                stretches.try_push(stretch)
            };
            add().about_item("points", at)?;
        }
        if last.y == points[0].height || stretches.iter().all(|s: &Stretch| s.ends[1].x == 0.0 && s.arc.is_none()) {
            fail!(Invalid, "points: the profile has no area");
        }
        if points.iter().any(|point| point.arc_radius > MAX_ARC_RADIUS * size) {
            fail!(Limit, "points: an arc_radius is more than the limit of {MAX_ARC_RADIUS} times the profile's size");
        }
        if last.x > 0.0 {
            stretches.try_push(Stretch::line(last, Vec2::new(0.0, last.y)))?;
        }
        let mut reached = -1.0;
        for latitude in stretches.iter_mut().flat_map(|stretch| &mut stretch.latitudes) {
            reached = max(reached, *latitude);
            *latitude = reached;
        }
        Ok(Self { stretches })
    }

    pub fn check_count(count: usize) -> Result<()> {
        match count {
            0 | 1 => fail!(Invalid, "count: is {count}, but a profile has at least two points"),
            2..=MAX_POINTS => Ok(()),
            _ => fail!(Limit, "count: {count} is more than the limit of {MAX_POINTS} points"),
        }
    }

    /// The first stretch whose normals reach a vector's, or else the last.
    #[inline(always)]
    pub fn stretch_facing(&self, dir: &Vec2) -> usize {
        let wanted = latitude(dir);
        self.stretches.partition_point(|stretch| stretch.latitudes[1] < wanted).min(self.stretches.len() - 1)
    }

    /// A point of the solid that is farthest along a vector.
    #[inline(never)]
    pub fn support(&self, dir: &Vec3) -> Vec3 {
        let (dir, outwards) = meridian(dir);
        let (stretch, wanted) = (&self.stretches[self.stretch_facing(&dir)], latitude(&dir));
        let at = match stretch.arc {
            _ if wanted <= stretch.latitudes[0] => stretch.ends[0],
            Some((centre, radius)) if wanted < stretch.latitudes[1] => centre + dir / length(&dir) * radius,
            _ => stretch.ends[1],
        };
        (outwards * at.x).push(at.y)
    }

    /// The greatest distance of the solid from a point on the axis.
    pub fn reach_from(&self, height: f64) -> f64 {
        let from = Vec2::new(0.0, height);
        let of_stretch = |stretch: &Stretch| match stretch.arc {
            Some((centre, radius)) if stretch.faces(&(centre - from)) => length(&(centre - from)) + radius,
            _ => max(length(&(stretch.ends[0] - from)), length(&(stretch.ends[1] - from))),
        };
        self.stretches.iter().map(of_stretch).fold(0.0, max)
    }

    /// A bound on the error of a point or of a [`signed_distance`], with under 16 roundings of the largest length.
    pub fn rounding(&self) -> f64 {
        let largest = |stretch: &Stretch| stretch.ends[1].amax() + stretch.arc.map_or(0.0, |arc| arc.1);
        pow2(-49) * self.stretches.iter().map(largest).fold(self.stretches[0].ends[0].amax(), max)
    }
}

/// The signed distance of a point from the solid of some stretches, and the outward normal at the nearest point.
///
/// For a convex solid that is the greatest height of the point over any tangent plane.
pub fn signed_distance(stretches: &[Stretch], point: &Vec3) -> (f64, Vec3) {
    let (at, outwards) = meridian(point);
    let (mut best, mut before) = ((f64::NEG_INFINITY, Vec2::y()), -1.0);
    let mut offer = |height: f64, normal: Vec2| best = if height > best.0 { (height, normal) } else { best };
    let corners = stretches.iter().map(|stretch| (stretch.ends[0], stretch.latitudes));
    for (corner, [after, next]) in corners.chain(stretches.last().map(|stretch| (stretch.ends[1], [1.0; 2]))) {
        let way = at - corner;
        if way.x >= 0.0 && (before..=after).contains(&latitude(&way)) {
            offer(length(&way), way / length(&way));
        }
        before = next;
    }
    for stretch in stretches {
        match stretch.arc {
            Some((centre, radius)) if stretch.faces(&(at - centre)) => {
                let distance = length(&(at - centre));
                offer(distance - radius, (at - centre) / distance)
            }
            _ => (0..2).for_each(|k| offer(stretch.normals[k].dot(&(at - stretch.ends[k])), stretch.normals[k])),
        }
    }
    let outwards = if at.x > 0.0 { outwards } else { Vec2::x() };
    (best.0, (outwards * best.1.x).push(best.1.y))
}
