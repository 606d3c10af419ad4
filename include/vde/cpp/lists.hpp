// Part of <vde/collision.hpp>: passes a host's list of points, rays or triangles to the library, in place if possible.
#ifndef VDE_CPP_LISTS_HPP
#define VDE_CPP_LISTS_HPP

#include "core.hpp"

#include <cstdint>
#include <cstring>
#include <vector>

namespace vde::collision {
inline namespace VDE_CPP_ABI {
namespace detail {

template <class T, class Plain> using IfConverts = std::enable_if_t<std::is_constructible_v<Plain, const T &>>;

/// True if the 24 bytes at `bytes` are the coordinates of `v`.
inline bool is_stored_at(const PlainVector &v, const unsigned char *bytes) {
    const auto equals = [](double number, const unsigned char *stored) {
        std::uint64_t left, right;
        std::memcpy(&left, &number, sizeof left);
        std::memcpy(&right, stored, sizeof right);
        return left == right;
    };
    return equals(v.x, bytes) && equals(v.y, bytes + sizeof(double)) && equals(v.z, bytes + 2 * sizeof(double));
}

inline bool is_stored_at(const PlainRay &ray, const unsigned char *bytes) {
    return is_stored_at(ray.origin, bytes) && is_stored_at(ray.direction, bytes + sizeof(PlainVector));
}

inline bool is_stored_at(const PlainTriangle &triangle, const unsigned char *bytes) {
    return is_stored_at(triangle.v0, bytes) && is_stored_at(triangle.v1, bytes + sizeof(PlainVector)) &&
           is_stored_at(triangle.v2, bytes + 2 * sizeof(PlainVector));
}

/// True if each item's bytes are already those of its converted value.
///
/// The size alone proves nothing, since fields may be in another order, and private fields have no known offsets. Where
/// the layout is ours, an optimiser sees each number compared with itself and removes the loop.
template <class Plain, class T> bool has_layout_of([[maybe_unused]] const std::vector<T> &items) {
    if constexpr (std::is_same_v<T, Plain>) {
        return true;
    } else if constexpr (sizeof(T) == sizeof(Plain) && alignof(T) >= alignof(Plain)) {
        for (const T &item : items) {
            const Plain plain(item);
            if (!is_stored_at(plain, reinterpret_cast<const unsigned char *>(&item))) return false;
        }
        return true;
    } else {
        return false;
    }
}

/// A host's list with the layout of `Plain`. It borrows the list if that has the layout, and else converts a copy.
template <class Plain> class List {
public:
    template <class T> explicit List(const std::vector<T> &items) : first_(items.data()), size_(items.size()) {
        if (has_layout_of<Plain>(items)) return;
        copy_ = std::vector<Plain>(items.begin(), items.end());
        first_ = copy_.data();
    }
    List(const List &) = delete;
    List &operator=(const List &) = delete;

    /// The items as an array of a C type. Only the library may read through the pointer.
    template <class C> const C *data() const { return static_cast<const C *>(first_); }
    std::size_t size() const { return size_; }

private:
    const void *first_;
    std::size_t size_;
    std::vector<Plain> copy_;
};

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
