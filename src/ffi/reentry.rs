//! Which worlds a thread is querying, so that a call from one of their callbacks can be refused.

use std::cell::Cell;

/// A query in progress, and the queries from whose callbacks it was made.
struct Query {
    world: *const (),
    outer: QueryStack,
}

/// Some nested queries, each of which lives in a frame of [`inside`].
#[derive(Clone, Copy)]
pub struct QueryStack(*const Query);

thread_local!(static CURRENT: Cell<QueryStack> = const { Cell::new(QueryStack::EMPTY) });

impl QueryStack {
    pub const EMPTY: Self = Self(std::ptr::null());

    pub fn current() -> Self {
        CURRENT.get()
    }

    /// Runs `work` with this stack as the thread's. The stack's queries must last until `work` has returned.
    #[inline(always)]
    pub unsafe fn run<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(QueryStack);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        let _restore = Restore(CURRENT.replace(self));
        work()
    }
}

/// Whether this thread is in a callback of a query on `world`.
#[inline(always)]
pub fn is_inside(world: *const ()) -> bool {
    // SAFETY: the contract of `QueryStack::run`.
    let innermost = |stack: QueryStack| unsafe { stack.0.as_ref() };
    std::iter::successors(innermost(CURRENT.get()), |query| innermost(query.outer)).any(|query| query.world == world)
}

/// Runs `work` as a query on `world`.
#[inline(always)]
pub fn inside<T>(world: *const (), work: impl FnOnce() -> T) -> T {
    let query = Query { world, outer: CURRENT.get() };
    // SAFETY: this query and the outer ones are in frames that outlast `work`.
    unsafe { QueryStack(&query).run(work) }
}
