// Part of <vde/collision.hpp>: the plain value types, each with the layout of its C counterpart.
//
// Shapes and worlds use these types with and without VDE_ENGINE_TYPES, so one definition serves every file.
#ifndef VDE_CPP_CORE_HPP
#define VDE_CPP_CORE_HPP

#include "traits.hpp"

#include <cmath>
#include <cstring>
#include <type_traits>

namespace vde::collision {
inline namespace VDE_CPP_ABI {
namespace detail {

template <class T> struct Tag { using type = T; };

/// The conversion between a plain type and T, if T is its counterpart in the engine. Otherwise substitution fails.
///
/// Only engine.hpp declares `engine_conversion`, which argument-dependent lookup finds. A specialised trait would
/// instead have two definitions in a program that has files with and without VDE_ENGINE_TYPES.
template <class Plain, class T> using Engine = decltype(engine_conversion(Tag<Plain>(), Tag<T>()));

template <class T> using HostPoint = decltype(&core::VDE_CPP_ABI::PointTraits<T>::coordinates);

/// Well-formed if one of A and B is `Plain` and the other is its counterpart in the engine.
template <class Plain, class A, class B>
using Mixed =
    Engine<Plain,
           std::conditional_t<std::is_same_v<A, Plain>, B, std::conditional_t<std::is_same_v<B, Plain>, A, void>>>;

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

namespace vde::core {
inline namespace VDE_CPP_ABI {

/// A point or a vector. Without VDE_ENGINE_TYPES, `Point3D` and `Vector3D` are this type.
struct PlainVector {
    double x = 0, y = 0, z = 0;

    constexpr PlainVector() = default;
    constexpr PlainVector(double x_, double y_, double z_) : x(x_), y(y_), z(z_) {}
    /// Converts a host's own point or vector: see PointTraits.
    template <class T, class = collision::detail::HostPoint<T>> constexpr PlainVector(const T &point) {
        const std::array<double, 3> xyz = PointTraits<T>::coordinates(point);
        x = xyz[0], y = xyz[1], z = xyz[2];
    }
    /// Converts an engine's point or vector that PointTraits does not recognise.
    template <class T, class Conversion = collision::detail::Engine<PlainVector, T>,
              class = std::enable_if_t<!collision::detail::has<collision::detail::HostPoint, T>>>
    PlainVector(const T &point) : PlainVector(Conversion::read(point)) {}
    /// Converts to the engine's point or vector.
    template <class T, class Conversion = collision::detail::Engine<PlainVector, T>> operator T() const {
        return Conversion::make(*this);
    }

    constexpr double dot(const PlainVector &v) const { return x * v.x + y * v.y + z * v.z; }
    constexpr PlainVector cross(const PlainVector &v) const {
        return {y * v.z - z * v.y, z * v.x - x * v.z, x * v.y - y * v.x};
    }
    double norm() const { return std::hypot(x, y, z); }
    /// The unit vector in the same direction. The zero vector stays zero.
    PlainVector normalized() const {
        const double length = norm();
        return length > 0 ? *this / length : *this;
    }

    friend constexpr PlainVector operator+(const PlainVector &a, const PlainVector &b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    friend constexpr PlainVector operator-(const PlainVector &a, const PlainVector &b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
    friend constexpr PlainVector operator-(const PlainVector &v) { return {-v.x, -v.y, -v.z}; }
    friend constexpr PlainVector operator*(const PlainVector &v, double s) { return {v.x * s, v.y * s, v.z * s}; }
    friend constexpr PlainVector operator*(double s, const PlainVector &v) { return v * s; }
    friend constexpr PlainVector operator/(const PlainVector &v, double s) { return {v.x / s, v.y / s, v.z / s}; }
    friend constexpr bool operator==(const PlainVector &a, const PlainVector &b) {
        return a.x == b.x && a.y == b.y && a.z == b.z;
    }
    friend constexpr bool operator!=(const PlainVector &a, const PlainVector &b) { return !(a == b); }
    constexpr PlainVector &operator+=(const PlainVector &v) { return *this = *this + v; }
    constexpr PlainVector &operator-=(const PlainVector &v) { return *this = *this - v; }
    constexpr PlainVector &operator*=(double s) { return *this = *this * s; }
    constexpr PlainVector &operator/=(double s) { return *this = *this / s; }

    // With one plain operand and one of the engine's, either could convert, which would be ambiguous without these.
    template <class A, class B, class = collision::detail::Mixed<PlainVector, A, B>>
    friend PlainVector operator+(const A &a, const B &b) {
        return PlainVector(a) + PlainVector(b);
    }
    template <class A, class B, class = collision::detail::Mixed<PlainVector, A, B>>
    friend PlainVector operator-(const A &a, const B &b) {
        return PlainVector(a) - PlainVector(b);
    }
    template <class A, class B, class = collision::detail::Mixed<PlainVector, A, B>>
    friend bool operator==(const A &a, const B &b) {
        return PlainVector(a) == PlainVector(b);
    }
    template <class A, class B, class = collision::detail::Mixed<PlainVector, A, B>>
    friend bool operator!=(const A &a, const B &b) {
        return PlainVector(a) != PlainVector(b);
    }
};

using PlainPoint = PlainVector;

/// A ray: the points `origin + t * direction`. The direction is not normalised, so `t` is in units of its length.
/// Without VDE_ENGINE_TYPES, `Ray3Dd` is this type.
struct PlainRay {
    PlainPoint origin;
    PlainVector direction;

    constexpr PlainRay() = default;
    constexpr PlainRay(const PlainPoint &origin_, const PlainVector &direction_)
        : origin(origin_), direction(direction_) {}
    /// Converts the engine's ray.
    template <class T, class Conversion = collision::detail::Engine<PlainRay, T>>
    PlainRay(const T &ray) : PlainRay(Conversion::read(ray)) {}

    constexpr PlainPoint at(double t) const { return origin + direction * t; }
};

/// A triangle. Without VDE_ENGINE_TYPES, `Triangle3D` is this type.
struct PlainTriangle {
    PlainPoint v0, v1, v2;

    constexpr PlainTriangle() = default;
    constexpr PlainTriangle(const PlainPoint &a, const PlainPoint &b, const PlainPoint &c) : v0(a), v1(b), v2(c) {}
    /// Converts the engine's triangle.
    template <class T, class Conversion = collision::detail::Engine<PlainTriangle, T>>
    PlainTriangle(const T &triangle) : PlainTriangle(Conversion::read(triangle)) {}
    /// Converts to the engine's triangle.
    template <class T, class Conversion = collision::detail::Engine<PlainTriangle, T>> operator T() const {
        return Conversion::make(*this);
    }

    /// The unit normal, by the right-hand rule. Zero for a degenerate triangle.
    PlainVector normal() const { return (v1 - v0).cross(v2 - v0).normalized(); }
};

/// An axis-aligned bounding box. Without VDE_ENGINE_TYPES, `AABB3D` is this type.
struct PlainBox {
    PlainPoint min, max;

    constexpr PlainBox() = default;
    constexpr PlainBox(const PlainPoint &low, const PlainPoint &high) : min{low}, max{high} {}
    /// Converts the engine's box.
    template <class T, class Conversion = collision::detail::Engine<PlainBox, T>>
    PlainBox(const T &box) : PlainBox(Conversion::read(box)) {}
    /// Converts to the engine's box.
    template <class T, class Conversion = collision::detail::Engine<PlainBox, T>> operator T() const {
        return Conversion::make(*this);
    }
};

} // namespace VDE_CPP_ABI
} // namespace vde::core

namespace vde::collision {
inline namespace VDE_CPP_ABI {

using core::VDE_CPP_ABI::PlainBox;
using core::VDE_CPP_ABI::PlainPoint;
using core::VDE_CPP_ABI::PlainRay;
using core::VDE_CPP_ABI::PlainTriangle;
using core::VDE_CPP_ABI::PlainVector;

namespace detail {

/// Lets the library read or write a value of ours in place, as the C struct with the same layout.
template <class C, class T> auto as(T *value) {
    static_assert(sizeof(C) == sizeof(T) && std::is_standard_layout_v<T> && std::is_trivially_copyable_v<T>);
    return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const C, C> *>(value);
}

inline const vde_vec3 *c(const PlainVector &v) { return as<vde_vec3>(&v); }
inline const vde_ray *c(const PlainRay &ray) { return as<vde_ray>(&ray); }
inline const vde_triangle *c(const PlainTriangle &triangle) { return as<vde_triangle>(&triangle); }
inline const vde_aabb *c(const PlainBox &box) { return as<vde_aabb>(&box); }

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
