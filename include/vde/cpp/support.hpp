// Part of <vde/collision.hpp>: passes a support function to the library as a C callback.
#ifndef VDE_CPP_SUPPORT_HPP
#define VDE_CPP_SUPPORT_HPP

#include "core.hpp"

#include <functional>

namespace vde::collision {
inline namespace VDE_CPP_ABI {
namespace detail {

/// The C callback for a support function. The result refers to `function`.
template <class Function> vde_support support_of(const Function &function) {
    const vde_support_fn call = [](void *user, const vde_vec3 *dir, vde_vec3 *out) noexcept {
        return shielded([&] {
            const PlainPoint point = (*static_cast<const Function *>(user))(PlainVector(*dir));
            *out = {point.x, point.y, point.z};
            return 0;
        });
    };
    return {function ? call : nullptr, const_cast<Function *>(&function)};
}

/// Runs a C query on two support functions. True for a hit.
template <class Function, class Query, class... Results>
bool query_supports(Query query, const Function &a, const Function &b, Results *...results) {
    const vde_support support_a = support_of(a), support_b = support_of(b);
    return check(query(&support_a, &support_b, results...));
}

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
