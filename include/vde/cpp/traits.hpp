// Part of <vde/collision.hpp>: how a host's own types convert to ours.
//
// Eigen, glm and Open CASCADE are recognised by their members, so none of their headers is needed. For any other
// type, specialise one of the three traits.
#ifndef VDE_CPP_TRAITS_HPP
#define VDE_CPP_TRAITS_HPP

#include "error.hpp"

#include <array>
#include <type_traits>
#include <utility>

namespace vde::collision {
inline namespace VDE_CPP_ABI {
namespace detail {

template <template <class> class Expression, class T, class = void> inline constexpr bool has = false;
template <template <class> class Expression, class T>
inline constexpr bool has<Expression, T, std::void_t<Expression<T>>> = true;

template <class T> const T &instance();

template <class T> using ZField = std::enable_if_t<std::is_arithmetic_v<decltype(T::z)>>;
template <class T> using ZAccessor = decltype(double(instance<T>().z()));
template <class T> using CapitalZAccessor = decltype(double(instance<T>().Z()));

// The spellings of a quaternion's real part.
template <class T> using WField = decltype(double(instance<T>().w));
template <class T> using WAccessor = decltype(double(instance<T>().w()));
template <class T> using CapitalWAccessor = decltype(double(instance<T>().W()));
template <class T> using ScalarAccessor = decltype(double(instance<T>().scalar()));

template <class T>
inline constexpr bool has_w = has<WField, T> || has<WAccessor, T> || has<CapitalWAccessor, T> || has<ScalarAccessor, T>;

template <class T> using EigenSize = decltype(T::SizeAtCompileTime);
template <class T> using EigenVector = std::enable_if_t<T::IsVectorAtCompileTime != 0>;
template <class T> using EigenMatrix = decltype(instance<T>().matrix().cols());
template <class T> using GlmVector = typename T::bool_type;
template <class T> using GlmMatrix = std::enable_if_t<T::length() == 4 && T::col_type::length() >= 3>;
template <class T> using OcctTransform = decltype(instance<T>().TranslationPart());

/// Reads the fields or accessors named x, y and z.
template <class T> struct NamedCoordinates {
    static constexpr std::array<double, 3> coordinates(const T &p) {
        if constexpr (has<ZField, T>)
            return {double(p.x), double(p.y), double(p.z)};
        else if constexpr (has<ZAccessor, T>)
            return {double(p.x()), double(p.y()), double(p.z())};
        else
            return {double(p.X()), double(p.Y()), double(p.Z())};
    }
};

/// Reads an Eigen vector whose size is known only at run time.
template <class T> struct DynamicCoordinates {
    static std::array<double, 3> coordinates(const T &p) {
        if (p.size() != 3 && p.size() != 4) fail(VDE_ERR_INVALID, "point: the vector does not have 3 or 4 entries");
        return NamedCoordinates<T>::coordinates(p);
    }
};

template <class T> struct GlmEntries {
    static int rows(const T &) { return int(T::col_type::length()); }
    static double entry(const T &m, int row, int column) {
        using Index = decltype(T::length());
        return double(m[Index(column)][Index(row)]);
    }
};

template <class T> struct EigenEntries {
    static int rows(const T &m) { return int(m.matrix().rows()); }
    static double entry(const T &m, int row, int column) {
        if (rows(m) < 3 || rows(m) > 4 || m.matrix().cols() != 4)
            fail(VDE_ERR_INVALID, "pose: the matrix is not 3x4 or 4x4");
        return double(m.matrix()(row, column));
    }
};

template <class T> struct OcctEntries {
    static double entry(const T &m, int row, int column) { return m.Value(row + 1, column + 1); }
};

struct Unrecognised {};

/// The base of the unspecialised PointTraits. A type with a real part is a quaternion, unless Eigen or glm marks it as
/// a vector. Eigen declares `z()` and `w()` for every size, so its types are recognised by their size instead.
template <class T> constexpr auto point_reader() {
    constexpr bool has_z = has<ZField, T> || has<ZAccessor, T> || has<CapitalZAccessor, T>;
    if constexpr (has<EigenSize, T>) {
        constexpr int size = has<EigenVector, T> ? int(T::SizeAtCompileTime) : 0;
        if constexpr (size == 3 || size == 4)
            return NamedCoordinates<T>();
        else
            return std::conditional_t<(size < 0), DynamicCoordinates<T>, Unrecognised>();
    } else {
        return std::conditional_t < has_z && (!has_w<T> || has<GlmVector, T>), NamedCoordinates<T>, Unrecognised > ();
    }
}

/// The base of the unspecialised PoseTraits.
template <class T> constexpr auto pose_reader() {
    if constexpr (has<GlmMatrix, T>)
        return GlmEntries<T>();
    else if constexpr (has<EigenMatrix, T> && !has<EigenVector, T>)
        return EigenEntries<T>();
    else
        return std::conditional_t<has<OcctTransform, T>, OcctEntries<T>, Unrecognised>();
}

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

namespace vde::core {
inline namespace VDE_CPP_ABI {

/// Converts a host's point or vector. A specialisation has `static std::array<double, 3> coordinates(const T &)`.
///
/// For the engine's `Point3D` and `Vector3D` it may also have the inverse, `static T make(double x, double y, double
/// z)`.
template <class T, class = void> struct PointTraits : decltype(collision::detail::point_reader<T>()) {};

/// Converts a host's transformation. A specialisation has `static double entry(const T &, int row, int column)`, for
/// rows 0 to 2 of [R | t].
///
/// It may also have `static int rows(const T &)`. If that returns 4, row 3 is read too, and must be 0 0 0 1.
template <class T, class = void> struct PoseTraits : decltype(collision::detail::pose_reader<T>()) {};

/// Converts the engine's `Triangle3D`, `Ray3Dd` or `AABB3D` under VDE_ENGINE_TYPES. A specialisation has either or both
/// of `static std::tuple<...> points(const T &)` and its inverse, `static T make(const Point3D &...)`.
///
/// The points are a triangle's three corners, a ray's origin and direction, or a box's minimum and maximum.
template <class T> struct EngineTraits {};

} // namespace VDE_CPP_ABI
} // namespace vde::core

#endif
