// Part of <vde/collision.hpp>: thread counts, and a host's own pool.
#ifndef VDE_CPP_THREADS_HPP
#define VDE_CPP_THREADS_HPP

#include "error.hpp"

#include <cstdint>
#include <functional>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// A host's thread pool: calls `task` `count` times, in parallel if possible, and waits for all of the calls.
using ParallelFor = std::function<void(std::size_t count, const std::function<void()> &task)>;

namespace detail {

/// A `vde_parallel_for_fn` whose user pointer is a ParallelFor.
inline int32_t run_on_pool(void *user, vde_task_fn run, void *task, std::size_t count) noexcept {
    return shielded([&] {
        (*static_cast<const ParallelFor *>(user))(count, [=] { run(task); });
        return 0;
    });
}

} // namespace detail

/// Sets the maximum number of threads that one call may use, for the whole process. 0 is one for each core.
inline void set_thread_count(std::uint32_t count) { detail::check(vde_set_thread_count(count)); }

/// Sets a thread pool for the whole process. The pool is borrowed, so pass nullptr before destroying it.
inline void set_thread_pool(const ParallelFor *pool) {
    detail::check(vde_set_thread_pool(pool && *pool ? detail::run_on_pool : nullptr, const_cast<ParallelFor *>(pool)));
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
