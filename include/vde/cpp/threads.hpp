// Part of <vde/collision.hpp>: thread counts, and a host's own pool.
#ifndef VDE_CPP_THREADS_HPP
#define VDE_CPP_THREADS_HPP

#include "error.hpp"

#include <cstdint>
#include <functional>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// Lends a host's pool: calls `task` `count` times, at once where it can, and returns when all those calls have.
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

/// The most threads that one call may use, for the whole process. 0 is one for each core.
inline void set_thread_count(std::uint32_t count) { detail::check(vde_set_thread_count(count)); }

/// Lends a pool for the whole process. It is not copied, so take it back with nullptr before it goes.
inline void set_thread_pool(const ParallelFor *pool) {
    detail::check(vde_set_thread_pool(pool && *pool ? detail::run_on_pool : nullptr, const_cast<ParallelFor *>(pool)));
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
