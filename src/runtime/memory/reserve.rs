//! An emergency reserve, for when the heap has run out.
//!
//! Rust aborts if a `Box` or a message cannot be allocated. Those are small and few, so the allocator serves them, and
//! big integers, from a fixed reserve until the call reaches its next fallible allocation, which refuses the reserve
//! and fails. If a big integer does not fit the reserve either, the call unwinds with an out-of-memory error.

#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
use super::huge_pages::HugePages as Heap;
use crate::runtime::error::Error;
#[cfg(not(target_os = "linux"))]
use std::alloc::System as Heap;
use std::alloc::{GlobalAlloc, Layout};
use std::cell::{Cell, UnsafeCell};
use std::collections::TryReserveError;
use std::sync::atomic::{AtomicU64, Ordering};

const CELL: usize = 256;

/// The bytes in a row. An allocation is a run of adjacent cells in one row.
const ROW: usize = 64 * CELL;
const ROWS: usize = 64;

/// The reserve's storage. Its pages take no memory until they are used.
#[repr(C, align(256))]
struct Reserve {
    bytes: UnsafeCell<[u8; ROWS * ROW]>,
    /// For each row, a bit for each cell in use.
    taken: [AtomicU64; ROWS],
}

// SAFETY: a cell is only reached by the thread that has set its bit, or through the allocation that it made.
unsafe impl Sync for Reserve {}

static RESERVE: Reserve =
    Reserve { bytes: UnsafeCell::new([0; ROWS * ROW]), taken: [const { AtomicU64::new(0) }; ROWS] };

/// A mask with one low bit for each cell of an allocation that fits a row.
fn cells(layout: Layout) -> u64 {
    u64::MAX >> (64 - layout.size().div_ceil(CELL))
}

#[inline(always)]
fn offset<T>(pointer: *const T) -> usize {
    pointer.addr().wrapping_sub(RESERVE.bytes.get().addr())
}

#[inline(always)]
fn holds<T>(pointer: *const T) -> bool {
    offset(pointer) < ROWS * ROW
}

/// Allocates from the reserve. Returns null if there is no room.
#[cold]
#[inline(never)]
fn take(layout: Layout) -> *mut u8 {
    if !IS_HEAP_ONLY.get() && layout.size() <= ROW && layout.align() <= CELL {
        let cells = cells(layout);
        let first_free = |taken: u64| (0..=cells.leading_zeros()).find(|first| taken & cells << first == 0);
        for (row, taken) in RESERVE.taken.iter().enumerate() {
            let claim = |taken: u64| Some(taken | cells << first_free(taken)?);
            if let Some(first) =
                taken.fetch_update(Ordering::Acquire, Ordering::Relaxed, claim).ok().and_then(first_free)
            {
                return RESERVE.bytes.get().cast::<u8>().wrapping_add(row * ROW + first as usize * CELL);
            }
        }
    }

    std::ptr::null_mut()
}

thread_local!(static IS_HEAP_ONLY: Cell<bool> = const { Cell::new(false) });

/// Runs a fallible allocation, which is not served from the reserve.
#[inline(never)]
pub fn on_heap_only(allocate: &mut dyn FnMut() -> Result<(), TryReserveError>) -> Result<(), Error> {
    IS_HEAP_ONLY.with(|is_heap_only| {
        is_heap_only.set(true);
        let outcome = allocate();
        is_heap_only.set(false);
        outcome.map_err(|_| Error::OUT_OF_MEMORY)
    })
}

#[cold]
#[inline(never)]
fn give_back(pointer: *mut u8, layout: Layout) {
    let offset = offset(pointer);
    RESERVE.taken[offset / ROW].fetch_and(!(cells(layout) << (offset % ROW / CELL)), Ordering::Release);
}

struct HeapThenReserve;

/// The allocator of this library alone, which carries its own copy of Rust's runtime.
#[global_allocator]
static ALLOCATOR: HeapThenReserve = HeapThenReserve;

// SAFETY: each block is the system's, or cells that nothing else has, and goes back to where it came from.
unsafe impl GlobalAlloc for HeapThenReserve {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        #[cfg(test)]
        if tests::IS_HEAP_SPENT.get() {
            return take(layout);
        }
        // SAFETY: the caller's contract.
        let block = unsafe { Heap.alloc(layout) };
        if block.is_null() { take(layout) } else { block }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract.
        if holds(block) { give_back(block, layout) } else { unsafe { Heap.dealloc(block, layout) } }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract.
        unsafe {
            let moved = if holds(block) { std::ptr::null_mut() } else { Heap.realloc(block, layout, size) };
            if moved.is_null() { move_block(self, block, layout, size) } else { moved }
        }
    }
}

/// `GlobalAlloc::realloc`, with its contract, done by copying to a new block.
pub(super) unsafe fn move_block(allocator: &impl GlobalAlloc, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
    // SAFETY: the caller's contract, by which the new size makes a valid layout.
    unsafe {
        let moved = allocator.alloc(Layout::from_size_align_unchecked(size, layout.align()));
        if !moved.is_null() {
            moved.copy_from_nonoverlapping(block, size.min(layout.size()));
            allocator.dealloc(block, layout);
        }
        moved
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::error::ErrorKind;
    use crate::runtime::memory;
    use std::sync::Mutex;

    thread_local!(pub static IS_HEAP_SPENT: Cell<bool> = const { Cell::new(false) });

    /// Serialises the tests, which use the one reserve.
    static TURN: Mutex<()> = Mutex::new(());

    #[test]
    fn resizing_refuses_the_reserve_until_the_heap_is_back() {
        let (_turn, mut items) = (TURN.lock(), Vec::new());
        IS_HEAP_SPENT.set(true);
        let refusals = [10, 5].map(|len| memory::resize(&mut items, len, 7u64).map_err(|error| error.kind()));
        IS_HEAP_SPENT.set(false);
        assert_eq!((refusals, items.len()), ([Err(ErrorKind::Memory); 2], 0));
        memory::resize(&mut items, 3, 7).unwrap();
        assert!(items == [7; 3] && !holds(items.as_ptr()));
    }

    #[test]
    fn every_kind_of_collection_refuses_the_reserve_but_a_box_does_not() {
        use std::collections::{BinaryHeap, HashMap, HashSet};
        let _turn = TURN.lock();
        let (mut heap, mut set, mut map) = (BinaryHeap::<u8>::new(), HashSet::<u8>::new(), HashMap::<u8, u8>::new());
        IS_HEAP_SPENT.set(true);
        let outcomes = [memory::reserve(&mut heap, 1), memory::reserve(&mut set, 1), memory::reserve(&mut map, 1)];
        let boxed = std::hint::black_box(Box::new(7));
        IS_HEAP_SPENT.set(false);
        assert_eq!(outcomes.map(|outcome| outcome.map_err(|error| error.kind())), [Err(ErrorKind::Memory); 3]);
        assert!(holds(&raw const *boxed));
    }

    #[test]
    fn blocks_do_not_overlap_and_all_come_back() {
        let _turn = TURN.lock();
        let (mut random, mut blocks) = (fastrand::Rng::with_seed(1), Vec::new());
        let layout = |size: usize| Layout::from_size_align(size, 64).unwrap();
        assert!(take(layout(ROW + 1)).is_null());
        for _ in 0..3000 {
            let size = if random.bool() { random.usize(1..=CELL) } else { random.usize(1..=ROW) };
            blocks.extend(Some((take(layout(size)), size)).filter(|block| !block.0.is_null()));
            if random.usize(..3) == 0 && !blocks.is_empty() {
                let (block, size) = blocks.swap_remove(random.usize(..blocks.len()));
                give_back(block, layout(size));
            }
        }
        blocks.sort_unstable();
        assert!(blocks.len() > 200 && blocks.windows(2).all(|two| two[0].0.addr() + two[0].1 <= two[1].0.addr()));
        assert!(blocks.iter().all(|&(block, size)| holds(block) && holds(block.wrapping_add(size - 1))));
        blocks.into_iter().for_each(|(block, size)| give_back(block, layout(size)));
        assert!(RESERVE.taken.iter().all(|taken| taken.load(Ordering::Relaxed) == 0));
    }
}
