//! Integer sort keys: for doubles, and along a Morton (Z-order) curve.

/// Maps doubles to integers in the same order. -0 comes just before 0.
#[inline(always)]
pub fn ordered(x: f64) -> i64 {
    let bits = x.to_bits() as i64;
    bits ^ (bits >> 63 & i64::MAX)
}

/// A Morton curve passes through a grid of 2 to this power cells on each axis.
pub const MORTON_BITS: u32 = 10;
const CELLS: usize = 1 << MORTON_BITS;

/// Entry `n` is `n` with bit `i` moved to bit `3 i`.
const SPREAD: [u32; CELLS] = {
    let (mut table, mut cell) = ([0; CELLS], 1);
    while cell < CELLS {
        table[cell] = table[cell / 2] << 3 | cell as u32 & 1;
        cell += 1;
    }
    table
};

/// The Morton code of a cell. Only the lowest [`MORTON_BITS`] of each coordinate count.
#[inline(always)]
pub fn morton([x, y, z]: [usize; 3]) -> u32 {
    SPREAD[x % CELLS] | SPREAD[y % CELLS] << 1 | SPREAD[z % CELLS] << 2
}
