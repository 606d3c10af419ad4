//! The knot vector of a B-spline, and its basis functions.

use crate::math::{MAX_COORDINATE, check_range, min};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory::{self, TryPush};

/// Open CASCADE's limit, which is the highest among the usual kernels.
pub const MAX_DEGREE: usize = 25;

/// Of one curve or surface.
pub const MAX_CONTROL_POINTS: usize = 1 << 20;

/// A support of less than this fraction of those around it is a sliver.
const SLIVER: f64 = 1.0 / 12.0;

#[derive(Clone)]
pub struct Knots {
    degree: usize,
    /// Each knot as often as its multiplicity. A periodic vector is continued at both ends.
    flat: Vec<f64>,
    /// The control points. Those of a periodic spline are not repeated, and their indices wrap.
    pub count: usize,
    is_periodic: bool,
    /// The first and the last span of the domain that are not empty, as indices of their lower knots.
    spans: [usize; 2],
    /// By basis function: the width of its support, or infinity if it shapes no detail.
    supports: Vec<f64>,
}

/// The basis functions that are not zero at one parameter.
pub struct Basis {
    /// The control point of the first.
    first: usize,
    count: usize,
    len: usize,
    /// Each function's value, and its first and second derivative.
    terms: [[f64; 3]; MAX_DEGREE + 1],
}

impl Basis {
    /// Each function's control point and terms.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[f64; 3])> {
        let wrapped = |index: usize| if index < self.count { index } else { index % self.count };
        self.terms[..self.len].iter().enumerate().map(move |(at, terms)| (wrapped(self.first + at), terms))
    }
}

impl Knots {
    /// With no `multiplicities`, a knot is repeated in `values`.
    pub fn new(degree: usize, values: &[f64], multiplicities: &[u32], is_periodic: bool, count: usize) -> Result<Self> {
        if degree == 0 {
            fail!(Invalid, "degree: is 0");
        }
        if degree > MAX_DEGREE {
            fail!(Limit, "degree: {degree} is more than the limit of {MAX_DEGREE}");
        }
        if count > MAX_CONTROL_POINTS || values.len() > 2 * MAX_CONTROL_POINTS {
            fail!(Limit, "has more than the limit of {MAX_CONTROL_POINTS} control points");
        }
        let given = expand(degree, values, multiplicities).about("knots")?;
        let repeats = |knot: Option<&f64>| given.iter().filter(|&other| Some(other) == knot).count();
        let (first, last) = (repeats(given.first()), repeats(given.last()));
        let needed = if is_periodic { count + last } else { count + degree + 1 };
        if count < if is_periodic { 2 } else { degree + 1 } {
            fail!(Invalid, "{count} control points are too few for degree {degree}");
        }
        if given.len() != needed {
            fail!(Invalid, "knots: there are {}, but {count} control points need {needed}", given.len());
        }
        if is_periodic && (first != last || first > degree) {
            fail!(Invalid, "knots: the first and last of a period need one multiplicity, of at most the degree");
        }
        let flat = if is_periodic {
            let (period, count) = (given[needed - 1] - given[0], count as isize);
            let knot = |at: isize| given[at.rem_euclid(count) as usize] + at.div_euclid(count) as f64 * period;
            memory::collect((first as isize - degree as isize - 1..).map(knot).take(count as usize + 2 * degree + 1))?
        } else {
            given
        };
        let mut spans = (degree..flat.len() - degree - 1).filter(|&at| flat[at] < flat[at + 1]);
        let Some(lowest) = spans.next() else { fail!(Invalid, "knots: leave no range of parameters") };
        let spans = [lowest, spans.next_back().unwrap_or(lowest)];
        if let Some(run) = flat[spans[0] + 1..=spans[1]].windows(degree + 1).find(|run| run[0] == run[degree]) {
            fail!(Invalid, "knots: {} is repeated more often than the degree, which tears the spline", run[0]);
        }
        let supports = memory::collect(flat.windows(degree + 2).map(|support| support[degree + 1] - support[0]))?;
        Ok(Self { degree, flat, count, is_periodic, spans, supports })
    }

    /// Files have spans that are thousands of times shorter than the next, and shape nothing. A function with such a
    /// support is left out of [`Knots::steps`] if its control point `is_in_line` with two beside it.
    pub fn overlook_slivers(&mut self, is_in_line: &dyn Fn(usize, [usize; 2]) -> bool) {
        let (count, reach) = (self.supports.len(), self.degree + 1);
        for at in 0..if count < 3 { 0 } else { count } {
            let around = self.flat[(at + 2 * reach).min(self.flat.len() - 1)] - self.flat[at.saturating_sub(reach)];
            let beside = if at == 0 {
                [1, 2]
            } else if at == count - 1 {
                [at - 2, at - 1]
            } else {
                [at - 1, at + 1]
            };
            if self.supports[at] < SLIVER * around
                && is_in_line(at % self.count, beside.map(|other| other % self.count))
            {
                self.supports[at] = f64::INFINITY;
            }
        }
    }

    pub fn domain(&self) -> [f64; 2] {
        [self.flat[self.spans[0]], self.flat[self.spans[1] + 1]]
    }

    /// How far the first and last polynomial may be continued: by an eighth of their spans, or round and round.
    pub fn continued_domain(&self) -> [f64; 2] {
        let [low, high] = self.domain();
        let [first, last] = self.spans.map(|span| self.flat[span + 1] - self.flat[span]);
        if self.is_periodic { [f64::NEG_INFINITY, f64::INFINITY] } else { [low - first / 8.0, high + last / 8.0] }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.flat[..]) + size_of_val(&self.supports[..])
    }

    /// The parameter in the first period, and its span.
    #[inline]
    fn span(&self, t: f64) -> (f64, usize) {
        let [low, high] = self.domain();
        let t = if self.is_periodic && !(low..high).contains(&t) { low + (t - low).rem_euclid(high - low) } else { t };
        (t, self.spans[0] + self.flat[self.spans[0] + 1..=self.spans[1]].partition_point(|&knot| knot <= t))
    }

    /// The recurrence of Cox and de Boor. A derivative is a difference of the functions of one degree less.
    #[inline]
    pub fn basis(&self, t: f64) -> Basis {
        let (t, span) = self.span(t);
        let mut terms = [[0.0; 3]; MAX_DEGREE + 1];
        terms[0][0] = 1.0;
        for degree in 1..=self.degree {
            let mut carried = [0.0; 3];
            for at in 0..degree {
                let (low, high) = (self.flat[span + at + 1 - degree], self.flat[span + at + 1]);
                let over = 1.0 / (high - low);
                let [value, slope] = [terms[at][0] * over, terms[at][1] * over];
                let rates = [degree as f64 * value, degree as f64 * slope];
                terms[at] = [carried[0] + (high - t) * value, carried[1] - rates[0], carried[2] - rates[1]];
                carried = [(t - low) * value, rates[0], rates[1]];
            }
            terms[degree] = carried;
        }
        Basis { first: span - self.degree, count: self.count, len: self.degree + 1, terms }
    }

    /// How many steps it takes from one parameter to a greater one to see every basis function between them. A
    /// function of degree p is seen by p + 1 steps across its support.
    pub fn steps(&self, low: f64, high: f64) -> f64 {
        let [start, end] = self.domain();
        let ((from, first), (to, last)) = (self.span(low), self.span(high));
        let narrowest = |[first, last]: [usize; 2]| {
            self.supports[first - self.degree..=last].iter().copied().fold(f64::INFINITY, min)
        };
        let support = match () {
            _ if high - low >= end - start => narrowest(self.spans),
            _ if from <= to => narrowest([first, last]),
            _ => min(narrowest([first, self.spans[1]]), narrowest([self.spans[0], last])),
        };
        (high - low) * (self.degree + 1) as f64 / support
    }

    /// Parameters from `low` to `high`, with more in each span than its polynomial has coefficients.
    pub fn samples(&self, low: f64, high: f64) -> Result<Vec<f64>> {
        let [start, end] = self.domain();
        let (low, high) = if high - low >= end - start { (start, end) } else { (low, high) };
        let (mut samples, mut from, cuts) = (Vec::new(), low, self.degree + 2);
        for _ in 0..self.flat.len() {
            let (wrapped, span) = self.span(from);
            let next = from + (self.flat[span + 1] - wrapped);
            let to = if next > from { min(next, high) } else { high };
            (0..cuts).try_for_each(|cut| samples.try_push(from + (to - from) * (cut as f64 / cuts as f64)))?;
            from = to;
            if from >= high {
                break;
            }
        }
        samples.try_push(high).map(|()| samples)
    }
}

fn expand(degree: usize, values: &[f64], multiplicities: &[u32]) -> Result<Vec<f64>> {
    check_range(values, MAX_COORDINATE)?;
    if let Some(at) = values.windows(2).position(|pair| pair[1] < pair[0]) {
        fail!(Invalid, "number {} is less than the one before", at + 1);
    }
    if let Some(at) = multiplicities.iter().position(|&times| !(1..=degree + 1).contains(&(times as usize))) {
        fail!(
            Invalid,
            "number {at} has the multiplicity {}, which is not from 1 to {}",
            multiplicities[at],
            degree + 1
        );
    }
    let times = |at: usize| multiplicities.get(at).map_or(1, |&times| times as usize);
    memory::collect(values.iter().enumerate().flat_map(|(at, &knot)| std::iter::repeat_n(knot, times(at))))
}
