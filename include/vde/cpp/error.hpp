// Part of <vde/collision.hpp>: errors and exceptions, in both directions across the C ABI.
#ifndef VDE_CPP_ERROR_HPP
#define VDE_CPP_ERROR_HPP

#include "../collision.h"

#include <exception>
#include <stdexcept>

namespace vde::collision {
inline namespace abi1 {

/// `what()` names the argument and the cause.
class Error : public std::runtime_error {
public:
    Error(vde_status status, const char *message) : std::runtime_error(message), status_(status) {}
    /// One of the `VDE_ERR_*` values.
    vde_status status() const noexcept { return status_; }

private:
    vde_status status_;
};

namespace detail {

/// Runs a callback that returns 0 to go on. If it throws, the library is told to stop.
template <class F> int32_t shielded(std::exception_ptr &caught, F &&callback) noexcept {
    try {
        return callback();
    } catch (...) {
        caught = std::current_exception();
        return 1;
    }
}

/// Throws for an error, and otherwise tells whether the status is a hit.
inline bool check(vde_status status) {
    if (status < 0) throw Error(status, vde_last_error());
    return status == VDE_HIT;
}

/// The same, after a call whose callbacks were shielded with `caught`.
inline bool check(vde_status status, const std::exception_ptr &caught) {
    if (caught) std::rethrow_exception(caught);
    return check(status);
}

/// Zeroed, and with its size set.
template <class Options> Options options() {
    Options zeroed{};
    zeroed.struct_size = sizeof zeroed;
    return zeroed;
}

} // namespace detail
} // namespace abi1
} // namespace vde::collision

#endif
