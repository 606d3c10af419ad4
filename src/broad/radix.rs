use crate::error::Result;
use crate::memory;
use std::ops::Range;

const MOST_DIGIT_BITS: u32 = 11;

/// Fewer keys than this do not repay the counters.
const FEW: usize = 256;

/// Sorts keys by some of their bits, of which none above is set. Those that tie end up in any order.
pub fn sort(keys: &mut Vec<u64>, spare: &mut Vec<u64>, bits: Range<u32>) -> Result<()> {
    if keys.len() < FEW || u32::try_from(keys.len()).is_err() {
        keys.sort_unstable();
        return Ok(());
    }
    memory::resize(spare, keys.len(), 0)?;
    let total = bits.len() as u32;
    let width = total.div_ceil(total.div_ceil(MOST_DIGIT_BITS));
    let digit = |rest: u64| rest as usize & ((1 << width) - 1) & ((1 << MOST_DIGIT_BITS) - 1);
    let mut tables = [[0u32; 1 << MOST_DIGIT_BITS]; 2];
    let [mut starts, mut counts] = tables.each_mut();
    keys.iter().for_each(|&key| counts[digit(key >> bits.start)] += 1);
    for shift in bits.clone().step_by(width as usize) {
        std::mem::swap(&mut starts, &mut counts);
        starts[..1 << width].iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
        counts[..1 << width].fill(0);
        // Each pass but the last counts the digits of the next.
        let (is_last, sorted) = (shift + width >= bits.end, &mut spare[..]);
        for &key in keys.iter() {
            let start = &mut starts[digit(key >> shift)];
            sorted[*start as usize] = key;
            *start += 1;
            if !is_last {
                counts[digit(key >> shift >> width)] += 1;
            }
        }
        std::mem::swap(keys, spare);
    }
    Ok(())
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
