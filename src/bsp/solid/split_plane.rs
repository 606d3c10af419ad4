//! The choice of a cell's splitting plane. Any choice gives a correct tree, so everything here may be approximate.

use super::fragment::{Cut, Fragment, OVERHANG};
use crate::exact::unit_normal;
use crate::math::{self, Triangle, Vec3, max, max_abs, min};
use arrayvec::ArrayVec;

/// A cell with at most this many fragments is always divided by one of their own planes.
const FEW: usize = 6;

/// The most fragments on which a plane's cost is estimated.
const SAMPLE: usize = 96;

/// A mesh's triangles, each with a plane that contains it.
pub struct FacePlanes<'a> {
    pub triangles: &'a [Triangle],
    pub planes: &'a [Cut],
    /// The largest coordinate of the mesh, and so a step that changes any of them.
    pub stride: f64,
}

fn through(points: Triangle) -> Option<Cut> {
    Some(Cut { points, normal: unit_normal(&points[0], &points[1], &points[2])? })
}

fn across_axis(axis: usize, point: &Vec3, stride: f64) -> Cut {
    let points = [*point, point + Vec3::ith((axis + 1) % 3, stride), point + Vec3::ith((axis + 2) % 3, stride)];
    Cut { points, normal: Vec3::ith(axis, 1.0) }
}

fn longest_edge(triangle: &Triangle) -> [Vec3; 2] {
    let edges = [0, 1, 2].map(|k| [triangle[k], triangle[(k + 1) % 3]]);
    edges.into_iter().max_by(|a, b| max_abs(&(a[1] - a[0])).total_cmp(&max_abs(&(b[1] - b[0])))).unwrap_or_default()
}

/// A triangle's own plane. For one with no area, some plane that contains it.
pub fn plane_of(triangle: &Triangle, stride: f64) -> Cut {
    through(*triangle).unwrap_or_else(|| {
        let [p, q] = longest_edge(triangle);
        through([p, q, p + Vec3::ith((q - p).iamin(), stride)]).unwrap_or_else(|| across_axis(0, &p, stride))
    })
}

/// The work that is left in a cell. It grows faster than the count, so that balance is worth some splits.
fn cell_cost(count: f64) -> f64 {
    count * count.sqrt()
}

impl FacePlanes<'_> {
    /// The best plane of a face, and before it a better plane of another kind, if there is one.
    ///
    /// Fragments that `are_flat`, all in one plane, are only divided by the other kinds.
    #[inline(never)]
    pub fn choose(&self, fragments: &[Fragment], are_flat: bool) -> impl Iterator<Item = Cut> + use<> {
        let count = fragments.len();
        let spread = |taken: usize| (0..taken).map(move |i| &fragments[(2 * i + 1) * count / (2 * taken)]);
        let sample: ArrayVec<&Fragment, SAMPLE> = spread(count.min(12 + count / 8).min(SAMPLE)).collect();
        let tries = count.min(4 + count / 64).min(16);
        let cheapest = |limit: f64, cuts: &mut dyn Iterator<Item = Cut>| {
            let weighed = cuts.map(|cut| (self.cost(&cut, &sample, count, are_flat), cut));
            weighed.filter(|one| one.0 < limit).min_by(|a, b| a.0.total_cmp(&b.0))
        };

        let own_plane = |fragment: &Fragment| self.planes[fragment.index as usize];
        let face = match count {
            _ if are_flat => None,
            1 => Some((0.0, own_plane(&fragments[0]))),
            _ => cheapest(f64::INFINITY, &mut spread(if count <= FEW { count } else { tries }).map(own_plane)),
        };
        let mut other = None;
        if are_flat || count > FEW {
            // A plane that uses up no face is one more step for every fragment.
            let limit = face.map_or(cell_cost(count as f64), |face| face.0 - count as f64);
            // Cells that stay about as wide as they are long are passed by the fewest traces.
            let middles = [0, 1, 2].map(|axis| self.across_middle(axis, &sample));
            let longest = range(middles.iter().map(|middle| middle.1)).1;
            let middles = middles.into_iter().filter(|middle| middle.1 >= 0.5 * longest).map(|middle| middle.0);
            let edges = spread(tries).filter_map(|fragment| self.along_edge(fragment.index as usize));
            other = cheapest(limit, &mut middles.chain(edges)).and_then(|(_, cut)| through(cut.points));
        }
        other.into_iter().chain(face.map(|face| face.1))
    }

    /// The plane across an axis with about half of the sample on each side, and the sample's length along the axis.
    /// The plane passes through a corner, where it is likely to run between triangles.
    fn across_middle(&self, axis: usize, sample: &[&Fragment]) -> (Cut, f64) {
        let mut ends = ArrayVec::<f64, { 2 * SAMPLE }>::new();
        for fragment in sample {
            let (low, high) = range(fragment.rough_corners(self.triangles).map(|corner| corner[axis]));
            ends.extend([low, high]);
        }
        let mut point = self.triangles[sample[0].index as usize][0];
        point[axis] = *ends.select_nth_unstable_by(sample.len(), f64::total_cmp).1;
        let (low, high) = range(ends.into_iter());
        (across_axis(axis, &point, self.stride), high - low)
    }

    /// The plane through a triangle's longest edge and along its normal. It divides fans and the strips of a
    /// cylinder, which are not axis-aligned. Its normal is approximate.
    fn along_edge(&self, index: usize) -> Option<Cut> {
        let ([p, q], up) = (longest_edge(&self.triangles[index]), self.planes[index].normal);
        Some(Cut { points: [p, q, p + up * self.stride], normal: math::unit(&(q - p).cross(&up))? })
    }

    fn cost(&self, cut: &Cut, sample: &[&Fragment], count: usize, are_flat: bool) -> f64 {
        let overhang = OVERHANG * self.stride;
        let (mut back, mut within, mut front) = (0u32, 0u32, 0u32);
        for fragment in sample {
            let (low, high) = range(fragment.rough_corners(self.triangles).map(|corner| cut.rough_height(corner)));
            let (is_behind, is_ahead) = (low < -overhang, high > overhang);
            back += u32::from(is_behind);
            front += u32::from(is_ahead);
            within += u32::from(are_flat & !(is_behind | is_ahead));
        }
        [back, within, front].iter().map(|&some| cell_cost(f64::from(some) * count as f64 / sample.len() as f64)).sum()
    }
}

#[inline(always)]
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (min(low, x), max(high, x)))
}
