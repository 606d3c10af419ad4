//! Partitions a sequence into consecutive runs of least total cost, by dynamic programming.

use crate::math::min;
use crate::runtime::error::Result;
use crate::runtime::{memory, parallel};
use std::hint::select_unpredictable;
use std::ops::Range;

/// Items are partitioned in blocks of this fixed size, so that the result does not depend on the thread count.
const BLOCK: usize = 8192;

/// A partition into runs. Run `i` is from `starts[i]` to `starts[i + 1]`.
pub struct Runs {
    starts: Vec<u32>,
}

impl Runs {
    /// The cheapest partition in which each run has one of `N` lengths from `shortest` up, except that the last of each
    /// block may be shorter. `costs` gives the cost of each length for a run that starts at an index. Ties go to the
    /// longer run.
    pub fn cheapest<const N: usize>(
        count: usize,
        shortest: usize,
        threads: usize,
        costs: impl Fn(usize) -> [f32; N] + Sync,
    ) -> Result<Self> {
        let blocks = parallel::map(threads, memory::collect((0..count).step_by(BLOCK))?, |first| {
            let len = BLOCK.min(count - first);
            // For the suffix from each index: the least cost, and the length of the first run.
            let (mut least, mut lengths) = (memory::filled(len + shortest + N, 0.0)?, memory::filled(len, 0u8)?);
            for at in (0..len).rev() {
                let (costs, rest) = (costs(first + at), &least[at + shortest..][..N]);
                let mut best = (f64::INFINITY, 0);
                for extra in 0..N {
                    let cost = f64::from(costs[extra]) + rest[extra];
                    best = (min(cost, best.0), select_unpredictable(cost <= best.0, extra, best.1));
                }
                (least[at], lengths[at]) = (best.0, (shortest + best.1) as u8);
            }
            let (mut starts, mut at) = (memory::with_capacity(len.div_ceil(shortest))?, 0);
            while at < len {
                starts.push((first + at) as u32);
                at += usize::from(lengths[at]);
            }
            Ok(starts)
        })?;
        let mut starts = memory::with_capacity(blocks.iter().map(Vec::len).sum::<usize>() + 1)?;
        blocks.iter().for_each(|block| starts.extend_from_slice(block));
        starts.push(count as u32);
        Ok(Self { starts })
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The indices that some consecutive runs cover.
    #[inline(always)]
    pub fn span(&self, runs: Range<usize>) -> Range<usize> {
        self.starts[runs.start] as usize..self.starts[runs.end] as usize
    }
}
