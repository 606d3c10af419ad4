// Part of <vde/collision.hpp>: errors and exceptions, in both directions across the C ABI.
#ifndef VDE_CPP_ERROR_HPP
#define VDE_CPP_ERROR_HPP

#include "../collision.h"
#include "config.hpp"

#include <exception>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#if !VDE_CPP_EXCEPTIONS
#include <atomic>
#include <cstdio>
#include <cstdlib>
#endif

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// The error of a failed call. `what()` names the argument and the cause.
class Error : public std::runtime_error {
public:
    Error(vde_status status, const char *message) : std::runtime_error(message), status_(status) {}
    /// One of the `VDE_ERR_*` values.
    vde_status status() const noexcept { return status_; }

private:
    vde_status status_;
};

#if VDE_CPP_EXCEPTIONS

namespace detail {
[[noreturn]] inline void fail(vde_status status, const char *message) { throw Error(status, message); }
} // namespace detail

#else

namespace detail {

inline std::atomic<void (*)(const Error &)> error_handler{nullptr};

/// Ends the program. Returning instead would have to report a miss, and so could hide a collision.
[[noreturn]] inline void fail(vde_status status, const char *message) {
    if (const auto handler = error_handler.load())
        handler(Error(status, message));
    else
        std::fprintf(stderr, "vde-collision: %s\n", message);
    std::abort();
}

} // namespace detail

/// Sets the function that receives an error in a build without exceptions. The program aborts if the handler returns.
/// The default, `nullptr`, prints the message to `stderr`.
inline void set_error_handler(void (*handler)(const Error &)) { detail::error_handler = handler; }

#endif

namespace detail {

/// The exception that a callback threw, held until the C call returns.
inline std::exception_ptr &pending_exception() {
    static thread_local std::exception_ptr exception;
    return exception;
}

/// Runs a callback that returns 0 to continue. If the callback throws, stores the exception and returns 1.
template <class F> int32_t shielded(F &&callback) noexcept {
#if VDE_CPP_EXCEPTIONS
    try {
        return callback();
    } catch (...) {
        pending_exception() = std::current_exception();
        return 1;
    }
#else
    return callback();
#endif
}

inline void rethrow_pending() {
    if (std::exception_ptr caught = std::exchange(pending_exception(), nullptr)) std::rethrow_exception(caught);
}

/// True if the status is a hit. Throws if it is an error.
inline bool check(vde_status status) {
    if (status >= 0) return status == VDE_HIT;
    if (status == VDE_ERR_CALLBACK || status == VDE_ERR_CANCELLED) rethrow_pending();
    fail(status, vde_last_error());
}

/// The value that a C call wrote, or nothing for a miss.
template <class T> std::optional<T> found(vde_status status, const T &value) {
    return check(status) ? std::optional<T>(value) : std::nullopt;
}

/// Calls `query` with a C visitor that passes each item to `visit`, until `visit` returns false.
template <class Item, class Query, class Visit> bool visit_each(Query query, Visit visit) {
    struct Bridge {
        Visit &visit;
        bool has_thrown;

        static int32_t call(void *user, const Item *items, size_t count) noexcept {
            Bridge &self = *static_cast<Bridge *>(user);
            self.has_thrown = true;
            return shielded([&] {
                size_t done = 0;
                while (done < count && self.visit(items[done])) done++;
                self.has_thrown = false;
                return int32_t(done < count);
            });
        }
    } bridge{visit, false};
    const vde_status status = query(Bridge::call, &bridge);
    if (bridge.has_thrown) rethrow_pending();
    return check(status);
}

/// All the items that `query` passes to its C visitor.
template <class Item, class Query> std::vector<Item> gathered(Query query) {
    std::vector<Item> items;
    visit_each<Item>(query, [&](const Item &item) { return items.push_back(item), true; });
    return items;
}

/// The address of a temporary, which lasts to the end of the statement.
template <class T> const T *address(const T &temporary) { return &temporary; }

/// A C options struct, zeroed and with its `struct_size` set.
template <class Options> Options options() {
    Options zeroed{};
    zeroed.struct_size = sizeof zeroed;
    return zeroed;
}

/// Sets `progress` and `user` in a C options struct, which then borrows the callback.
template <class Options, class Callback> void set_progress(Options &converted, const Callback &progress) {
    if (!progress) return;
    converted.user = const_cast<Callback *>(&progress);
    converted.progress = [](void *user, std::size_t done, std::size_t total) noexcept {
        return shielded([&] { return int32_t(!(*static_cast<const Callback *>(user))(done, total)); });
    };
}

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
