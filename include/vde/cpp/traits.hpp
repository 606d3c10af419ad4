// Part of <vde/collision.hpp>: how a host's own points and poses convert to ours.
//
// Eigen, glm and Open CASCADE are recognised by their members, so none of their headers is needed. For any other
// type, specialise one of the two traits.
#ifndef VDE_CPP_TRAITS_HPP
#define VDE_CPP_TRAITS_HPP

#include "error.hpp"

#include <array>
#include <type_traits>
#include <utility>

namespace vde::core {
inline namespace abi1 {

/// A specialisation has `static std::array<double, 3> coordinates(const T &)`.
template <class T, class = void> struct PointTraits {};

/// A specialisation has `static double entry(const T &, int row, int column)`, for rows 0 to 2 of [R | t].
template <class T, class = void> struct PoseTraits {};

/// glm, and plain structs.
template <class T> struct PointTraits<T, std::enable_if_t<std::is_arithmetic_v<decltype(T::z)>>> {
    static constexpr std::array<double, 3> coordinates(const T &p) { return {double(p.x), double(p.y), double(p.z)}; }
};

/// Eigen.
template <class T> struct PointTraits<T, std::void_t<decltype(double(std::declval<const T &>().z()))>> {
    static std::array<double, 3> coordinates(const T &p) { return {double(p.x()), double(p.y()), double(p.z())}; }
};

/// gp_Pnt, gp_Vec, gp_Dir and gp_XYZ.
template <class T> struct PointTraits<T, std::void_t<decltype(double(std::declval<const T &>().Z()))>> {
    static std::array<double, 3> coordinates(const T &p) { return {double(p.X()), double(p.Y()), double(p.Z())}; }
};

/// glm's matrices of four columns.
template <class T> struct PoseTraits<T, std::enable_if_t<T::length() == 4 && T::col_type::length() >= 3>> {
    static double entry(const T &m, int row, int column) { return double(m[column][row]); }
};

/// Eigen's transforms, and its matrices of four columns.
template <class T> struct PoseTraits<T, std::void_t<decltype(std::declval<const T &>().matrix().cols())>> {
    static double entry(const T &m, int row, int column) {
        if (m.matrix().rows() < 3 || m.matrix().cols() != 4)
            throw collision::Error(VDE_ERR_INVALID, "pose: the matrix is not 3x4 or 4x4");
        return double(m.matrix()(row, column));
    }
};

/// gp_Trsf.
template <class T> struct PoseTraits<T, std::void_t<decltype(std::declval<const T &>().TranslationPart())>> {
    static double entry(const T &m, int row, int column) { return m.Value(row + 1, column + 1); }
};

} // namespace abi1
} // namespace vde::core

#endif
