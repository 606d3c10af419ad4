//! Sorting by whole numbers, in linear time.

use crate::error::Result;
use crate::memory;

const MOST_DIGIT_BITS: u32 = 11;

/// Fewer items than this do not repay the counters.
const FEW: usize = 256;

/// Sorts by a key of so many bits, which has to agree with the items' own order. Those that tie in it stay as they
/// were, or are put in that order. Not inlined, which keeps the counters out of any recursion.
#[inline(never)]
pub fn sort<T: Copy + Ord>(items: &mut [T], spare: &mut Vec<T>, bits: u32, key: impl Fn(T) -> u64) -> Result<()> {
    if items.len() < FEW || u32::try_from(items.len()).is_err() {
        items.sort_unstable();
        return Ok(());
    }
    let passes = bits.div_ceil(MOST_DIGIT_BITS).max(1);
    let width = bits.div_ceil(passes);
    let digit = |rest: u64| rest as usize & ((1 << width) - 1) & ((1 << MOST_DIGIT_BITS) - 1);
    let mut tables = [[0u32; 1 << MOST_DIGIT_BITS]; 2];
    let [mut starts, mut counts] = tables.each_mut();
    spare.clear();
    if spare.capacity() < items.len() {
        *spare = memory::with_capacity(items.len())?;
    }
    spare.extend(items.iter().copied().inspect(|&item| counts[digit(key(item))] += 1));
    let (mut from, mut to) = if passes.is_multiple_of(2) { (items, &mut spare[..]) } else { (&mut spare[..], items) };
    for pass in 0..passes {
        std::mem::swap(&mut starts, &mut counts);
        starts[..1 << width].iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
        counts[..1 << width].fill(0);
        for &item in from.iter() {
            let rest = key(item) >> (pass * width);
            let at = starts[digit(rest)];
            starts[digit(rest)] = at + 1;
            to[at as usize] = item;
            if pass + 1 < passes {
                counts[digit(rest >> width)] += 1;
            }
        }
        std::mem::swap(&mut from, &mut to);
    }
    Ok(())
}

pub fn sort_pairs(pairs: &mut [[u32; 2]]) -> Result<()> {
    if pairs.is_sorted() {
        return Ok(());
    }
    let [high, low] = pairs.iter().fold([0; 2], |all, pair| [all[0] | pair[0], all[1] | pair[1]]);
    let [high, low] = [high, low].map(|all| u32::BITS - all.leading_zeros());
    sort(pairs, &mut Vec::new(), high + low, |[a, b]| u64::from(a) << low | u64::from(b))
}

/// Sorts keys that are nearly in order by insertion. Gives up, and says so, once that is the slower way.
pub fn mend(keys: &mut [u64]) -> bool {
    let mut moves = 0;
    for next in 1..keys.len() {
        let (key, mut at) = (keys[next], next);
        while at > 0 && keys[at - 1] > key {
            keys[at] = keys[at - 1];
            at -= 1;
        }
        keys[at] = key;
        // One key that has come a long way is no sign of the rest, and moves at little cost.
        moves += (next - at).min(FEW + (next - at) / 16);
        if moves > next + 4 * FEW + keys.len() / 16 {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_of_any_width_come_out_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for (high, low) in (0..=32).flat_map(|high| [0, 1, 11, 12, 32].map(|low| (high, low))) {
            let mut number = |bits: u32| (random.u64(..1 << 32) >> (32 - bits)) as u32;
            let mut pairs: Vec<[u32; 2]> =
                (0..FEW - 20 + 3 * high as usize).map(|_| [number(high), number(low)]).collect();
            let mut expected = pairs.clone();
            expected.sort();
            sort_pairs(&mut pairs).unwrap();
            assert_eq!(pairs, expected, "{high} and {low} bits");
        }
    }
}
