//! Sorting: by integer keys in linear time, and by comparison with little code.
//!
//! The standard sort is compiled again for each item type and comparison, at about half a second each. Slices of plain
//! integers and floats use it directly. All else goes through [`by`], which compiles it once.

use crate::runtime::error::{Result, fail};
use crate::runtime::memory;
use std::cmp::Ordering;

const MOST_DIGIT_BITS: u32 = 11;

/// Below this many items a radix sort is not worth the cost of its counters.
const FEW: usize = 256;

/// LSD radix sort by a key of `bits` bits, which must agree with the items' own order. Items with equal keys either
/// keep their positions or are put in that order. Not inlined, to keep the counters out of any recursion.
#[inline(never)]
pub fn radix<T: Copy + Ord>(items: &mut [T], spare: &mut Vec<T>, bits: u32, key: impl Fn(T) -> u64) -> Result<()> {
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

pub fn pairs(pairs: &mut [[u32; 2]]) -> Result<()> {
    if pairs.is_sorted() {
        return Ok(());
    }
    let [high, low] = pairs.iter().fold([0; 2], |all, pair| [all[0] | pair[0], all[1] | pair[1]]);
    let [high, low] = [high, low].map(|all| u32::BITS - all.leading_zeros());
    radix(pairs, &mut Vec::new(), high + low, |[a, b]| u64::from(a) << low | u64::from(b))
}

/// Insertion sort for nearly sorted keys. Gives up and returns false once a full sort would be faster.
pub fn if_nearly_sorted(keys: &mut [u64]) -> bool {
    let mut moves = 0;
    for next in 1..keys.len() {
        let (key, mut at) = (keys[next], next);
        while at > 0 && keys[at - 1] > key {
            keys[at] = keys[at - 1];
            at -= 1;
        }
        keys[at] = key;
        // One key that moves far says little about the rest, and is cheap to move.
        moves += (next - at).min(FEW + (next - at) / 16);
        if moves > next + 4 * FEW + keys.len() / 16 {
            return false;
        }
    }
    true
}

/// A stable sort of fewer than 2^32 items.
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) -> Result<()> {
    let mut sources = sorted_indices(items.len(), &|a, b| compare(&items[a], &items[b]))?;
    // Follows each cycle of the permutation, and marks a finished slot as its own source.
    for start in 0..items.len() {
        let mut slot = start;
        loop {
            let source = std::mem::replace(&mut sources[slot], slot as u32) as usize;
            if source == start {
                break;
            }
            items.swap(slot, source);
            slot = source;
        }
    }
    Ok(())
}

pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) -> Result<()> {
    by(items, |a, b| key(a).cmp(&key(b)))
}

#[inline(never)]
fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Result<Vec<u32>> {
    let Ok(count) = u32::try_from(count) else { fail!(Limit, "{count} items are more than can be sorted") };
    let mut indices = memory::collect(0..count)?;
    indices.sort_unstable_by(|&a, &b| compare(a as usize, b as usize).then(a.cmp(&b)));
    Ok(indices)
}

/// A stable insertion sort, for a few items. It allocates nothing.
pub fn few_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for mut at in 1..items.len() {
        while at > 0 && compare(&items[at - 1], &items[at]).is_gt() {
            items.swap(at - 1, at);
            at -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comparison_sorts_agree_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(2);
        for count in 0..100 {
            let mut items: Vec<(u8, usize)> = (0..count).map(|at| (random.u8(..12), at)).collect();
            let (mut few, mut expected) = (items.clone(), items.clone());
            expected.sort_by_key(|item| item.0);
            by_key(&mut items, |item| item.0).unwrap();
            few_by(&mut few, |a, b| a.0.cmp(&b.0));
            assert_eq!([&items, &few], [&expected; 2]);
        }
    }

    #[test]
    fn pairs_of_any_width_come_out_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for (high, low) in (0..=32).flat_map(|high| [0, 1, 11, 12, 32].map(|low| (high, low))) {
            let mut number = |bits: u32| (random.u64(..1 << 32) >> (32 - bits)) as u32;
            let mut pairs: Vec<[u32; 2]> =
                (0..FEW - 20 + 3 * high as usize).map(|_| [number(high), number(low)]).collect();
            let mut expected = pairs.clone();
            expected.sort();
            super::pairs(&mut pairs).unwrap();
            assert_eq!(pairs, expected, "{high} and {low} bits");
        }
    }
}
