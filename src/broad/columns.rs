//! The layout of sweep and prune, chosen from a sample of the boxes: its axis, and a grid of columns along that axis.
//!
//! Sweeping a grid of columns is from Tracy, Buss and Woods, "Efficient Large-Scale Sweep and Prune Methods with AABB
//! Insertion and Removal" (2009). Our grid lines lie at quantiles, so that they follow the boxes wherever they cluster.

use crate::math::{Aabb, Vec3, max_abs, unit_scale};
use crate::runtime::simd::*;
use arrayvec::ArrayVec;

const SAMPLE: usize = 192;
const MOST_CUTS: usize = 32;

/// Entering a box in one more column takes about as long as comparing it with this many others.
const ENTRY_COST: f64 = 32.0;

/// The corners of a box in single precision, each with its last coordinate twice.
///
/// Narrowing is monotone: it keeps the order of any two coordinates, or makes them equal. So narrow boxes intersect
/// whenever the true ones do, with no margin; and if they overlap by more than touching, so do the true ones.
pub type Narrow = [[f32; 4]; 2];

pub struct Columns {
    pub axis: usize,
    centre: Vec3,
    scale: f64,
    /// The lines between cells, in order, and then NaN.
    cuts: [[f32; MOST_CUTS]; 2],
    /// The number of cells on each of the two other axes.
    pub cells: [usize; 2],
}

impl Columns {
    /// Chooses a layout, or `None` if all boxes are empty. `last_axis` is kept unless another is much better, since the
    /// boxes are already nearly sorted along it.
    pub fn plan(boxes: &[Aabb], last_axis: usize) -> Option<Self> {
        // A stratified sample: one box from each stratum, at a random offset so as not to alias with a lattice.
        let (mut random, strata) = (fastrand::Rng::with_seed(1), boxes.len().min(64 + boxes.len() / 256).min(SAMPLE));
        let pick = |i: usize| {
            let stratum = &boxes[i * boxes.len() / strata..(i + 1) * boxes.len() / strata];
            let (before, after) = stratum.split_at(random.usize(..stratum.len()));
            after.iter().chain(before).find(|bounds| !bounds.is_empty())
        };
        let sample: ArrayVec<&Aabb, SAMPLE> = (0..strata).filter_map(pick).collect();
        let taken = Some(sample.len()).filter(|&taken| taken > 0)?;
        let sorted = |coordinate: &dyn Fn(&Aabb) -> f64| {
            let mut values: ArrayVec<f64, SAMPLE> = sample.iter().map(|bounds| coordinate(bounds)).collect();
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        let (lows, highs) = (each3!(k => sorted(&|b| b.min[k])), each3!(k => sorted(&|b| b.max[k])));
        let overlaps = each3!(k => overlap(&lows[k], &highs[k]));
        let best = Vec3::from(overlaps).imin();
        let axis = if overlaps[last_axis] > 1.5 * overlaps[best] { best } else { last_axis };

        let quantile = |k: usize, rank: usize| (lows[k][rank] + highs[k][rank]) / 2.0;
        let spread = Vec3::from_fn(|k, _| highs[k][3 * taken / 4] - lows[k][taken / 4]);
        let mut columns = Self {
            axis,
            centre: Vec3::from_fn(|k, _| quantile(k, taken / 2)),
            scale: unit_scale(max_abs(&spread)),
            cuts: [[f32::NAN; MOST_CUTS]; 2],
            cells: cheapest_grid(boxes.len() * taken / strata, each3!(k => overlaps[(axis + k) % 3])),
        };
        for side in 0..2 {
            let (k, cells) = ((axis + 1 + side) % 3, columns.cells[side]);
            for cut in 1..cells {
                columns.cuts[side][cut - 1] = columns.narrowed(k, quantile(k, cut * taken / cells));
            }
        }
        Some(columns)
    }

    #[inline(always)]
    fn narrowed(&self, k: usize, x: f64) -> f32 {
        ((x - self.centre[k]) * self.scale) as f32
    }

    #[inline(always)]
    pub fn narrow<S: Simd>(&self, simd: S, bounds: &Aabb) -> Narrow {
        let wide = |p: &Vec3| f64x4::simd_from(simd, [p.x, p.y, p.z, p.z]);
        let local = |p: &Vec3| (wide(p) - wide(&self.centre)) * self.scale;
        let (low, high) = local(&bounds.min).narrow(local(&bounds.max)).split();
        [low.to_array(), high.to_array()]
    }

    /// The first and last cell of a box on each of the two axes across the sweep.
    #[inline(always)]
    pub fn span<S: Simd>(&self, simd: S, narrow: &Narrow) -> [[u8; 2]; 2] {
        let mut span = [[0; 2]; 2];
        for side in 0..2 {
            let k = (self.axis + 1 + side) % 3;
            for cuts in self.cuts[side].as_chunks::<8>().0.iter().take((self.cells[side] - 1).div_ceil(8)) {
                let cuts = f32x8::simd_from(simd, *cuts);
                span[side][0] += cuts.simd_le(narrow[0][k]).to_bitmask().count_ones() as u8;
                span[side][1] += cuts.simd_le(narrow[1][k]).to_bitmask().count_ones() as u8;
            }
        }
        span
    }
}

/// The fraction of all pairs of intervals that overlap, from their sorted ends. It is never quite zero.
fn overlap(lows: &[f64], highs: &[f64]) -> f64 {
    let (mut ended, mut intersecting) = (0, 1);
    for (started, low) in lows.iter().enumerate() {
        while highs[ended] < *low {
            ended += 1;
        }
        intersecting += started - ended;
    }
    2.0 * intersecting as f64 / (lows.len() * lows.len()) as f64
}

/// The cheapest cell counts on the second and third axes, given the overlap on each of the three.
fn cheapest_grid(count: usize, overlaps: [f64; 3]) -> [usize; 2] {
    let cost = |cells: [usize; 2]| {
        // A box covers about half as much of an axis as it has overlaps there.
        let copies: f64 = (0..2).map(|side| 1.0 + (cells[side] - 1) as f64 * overlaps[side + 1] / 2.0).product();
        copies * (ENTRY_COST + count as f64 * copies / (cells[0] * cells[1]) as f64 * overlaps[0] / 2.0)
    };
    let mut cells = [1, 1];
    loop {
        let finer = [[cells[0] + 1, cells[1]], [cells[0], cells[1] + 1]].into_iter();
        match finer.filter(|next| next[0].max(next[1]) <= MOST_CUTS + 1).min_by(|a, b| cost(*a).total_cmp(&cost(*b))) {
            Some(next) if cost(next) < cost(cells) => cells = next,
            _ => return cells,
        }
    }
}
