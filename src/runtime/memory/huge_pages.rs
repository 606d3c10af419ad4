//! The system's allocator, with large blocks in mappings of our own that ask for transparent huge pages.
//!
//! A large tree is filled once and then read at random, so page faults and TLB misses are much of its cost. The advice
//! belongs to the addresses and cannot be withdrawn, so it is never given for the heap, which the host goes on using.

#![allow(unsafe_code)]

use libc::{MADV_HUGEPAGE, MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, MREMAP_MAYMOVE, PROT_READ, PROT_WRITE};
use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

const HUGE_PAGE: usize = 2 << 20;

/// The smallest block that is mapped. Smaller ones gain more from the heap, which reuses resident pages.
const MIN_MAPPED: usize = 2 * HUGE_PAGE;

/// The least and the greatest size of an ordinary page on the supported processors.
const MIN_PAGE: usize = 4 << 10;
const MAX_PAGE: usize = 64 << 10;

#[inline(always)]
fn is_mapped(size: usize, align: usize) -> bool {
    size >= MIN_MAPPED && align <= MIN_PAGE
}

fn mapped_length(size: usize) -> usize {
    size.next_multiple_of(MAX_PAGE)
}

/// A new mapping that starts at a huge page, or null.
#[inline(never)]
fn map(size: usize) -> *mut u8 {
    let length = mapped_length(size);
    // SAFETY: every range lies in the new mapping, and starts and ends at a page.
    unsafe {
        let padded =
            libc::mmap(null_mut(), length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if padded == MAP_FAILED {
            return null_mut();
        }
        let skipped = padded.addr().wrapping_neg() % HUGE_PAGE;
        let block = padded.byte_add(skipped);
        if skipped > 0 {
            libc::munmap(padded, skipped);
        }
        libc::munmap(block.byte_add(length), HUGE_PAGE - skipped);
        libc::madvise(block, length, MADV_HUGEPAGE);
        block.cast()
    }
}

pub struct HugePages;

// SAFETY: a block's layout says whether it is the system's or a mapping, and it goes back to where it came from.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract.
        if is_mapped(layout.size(), layout.align()) { map(layout.size()) } else { unsafe { System.alloc(layout) } }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract.
        unsafe {
            if is_mapped(layout.size(), layout.align()) {
                libc::munmap(block.cast(), mapped_length(layout.size()));
            } else {
                System.dealloc(block, layout);
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract, by which the new size makes a valid layout.
        unsafe {
            match [layout.size(), size].map(|size| is_mapped(size, layout.align())) {
                [false, false] => System.realloc(block, layout, size),
                [true, true] => {
                    let moved =
                        libc::mremap(block.cast(), mapped_length(layout.size()), mapped_length(size), MREMAP_MAYMOVE);
                    if moved == MAP_FAILED { null_mut() } else { moved.cast() }
                }
                _ => super::reserve::move_block(self, block, layout, size),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_keeps_its_items_into_and_out_of_a_mapping() {
        let mut items: Vec<usize> = Vec::new();
        for bytes in [MIN_MAPPED - 8, MIN_MAPPED, 3 * MIN_MAPPED + 8, MIN_MAPPED + 8, 800] {
            let len = bytes / 8;
            items.truncate(len);
            items.reserve_exact(len - items.len());
            items.extend(items.len()..len);
            items.shrink_to_fit();
            assert!(items.iter().copied().eq(0..len));
            assert!(bytes != MIN_MAPPED || items.as_ptr().addr().is_multiple_of(HUGE_PAGE));
        }
    }
}
