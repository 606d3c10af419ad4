// Part of <vde/collision.hpp>: rigid transformations.
#ifndef VDE_CPP_POSE_HPP
#define VDE_CPP_POSE_HPP

#include "core.hpp"

#include <cstdio>

namespace vde::collision {
inline namespace VDE_CPP_ABI {
namespace detail {

/// How far an entry of a 4x4 matrix's last row may be from 0 0 0 1, as in `vde_pose_from_column_major`. A matrix that
/// was inverted in single precision passes.
inline constexpr double last_row_tolerance = 1e-5;

template <class Traits> using TraitsRows = decltype(&Traits::rows);

template <class Quaternion> double real_part(const Quaternion &q) {
    if constexpr (has<WField, Quaternion>)
        return double(q.w);
    else if constexpr (has<WAccessor, Quaternion>)
        return double(q.w());
    else if constexpr (has<CapitalWAccessor, Quaternion>)
        return double(q.W());
    else
        return double(q.scalar());
}

/// Refuses a transposed or projective matrix.
inline void check_last_row(const std::array<double, 4> &row) {
    const auto is_near = [](double entry, double wanted) { return std::abs(entry - wanted) <= last_row_tolerance; };
    if (is_near(row[0], 0) && is_near(row[1], 0) && is_near(row[2], 0) && is_near(row[3], 1)) return;
    char message[160];
    std::snprintf(message, sizeof message,
                  "pose: the last row is %g %g %g %g, not 0 0 0 1; is the matrix transposed or projective?", row[0],
                  row[1], row[2], row[3]);
    fail(VDE_ERR_INVALID, message);
}

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

namespace vde::core {
inline namespace VDE_CPP_ABI {

/// A rigid transformation: the rows of [R | t], where R is a rotation or a mirror. The default is the identity.
struct Pose {
    double m[3][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};

    constexpr Pose() = default;
    constexpr Pose(const vde_pose &rows) {
        for (int i = 0; i < 12; i++) m[i / 4][i % 4] = rows.m[i / 4][i % 4];
    }
    /// Converts a host's own transformation: see PoseTraits.
    template <class T, class = decltype(&PoseTraits<T>::entry)> Pose(const T &transformation) {
        const auto entry = [&](int row, int column) -> double {
            return PoseTraits<T>::entry(transformation, row, column);
        };
        for (int i = 0; i < 12; i++) m[i / 4][i % 4] = entry(i / 4, i % 4);
        if constexpr (collision::detail::has<collision::detail::TraitsRows, PoseTraits<T>>) {
            if (PoseTraits<T>::rows(transformation) == 4)
                collision::detail::check_last_row({entry(3, 0), entry(3, 1), entry(3, 2), entry(3, 3)});
        }
    }

    static Pose translation(const PlainVector &by) { return Pose().translated(by); }

    /// A rotation about an axis through the origin, by the right-hand rule.
    static Pose rotation(const PlainVector &axis, double radians) {
        if (axis == PlainVector()) collision::detail::fail(VDE_ERR_INVALID, "axis: is zero");
        const PlainVector u = axis.normalized();
        const double along[3] = {u.x, u.y, u.z}, sine = std::sin(radians), cosine = std::cos(radians);
        Pose pose;
        for (int i = 0; i < 3; i++) {
            const int j = (i + 1) % 3, k = (i + 2) % 3;
            pose.m[i][i] = along[i] * along[i] * (1 - cosine) + cosine;
            pose.m[i][j] = along[i] * along[j] * (1 - cosine) - along[k] * sine;
            pose.m[j][i] = along[i] * along[j] * (1 - cosine) + along[k] * sine;
        }
        return pose;
    }

    /// The pose with the 16 numbers of a 4x4 matrix, stored column by column.
    static Pose from_column_major(const double *matrix16) {
        vde_pose converted;
        collision::detail::check(vde_pose_from_column_major(matrix16, &converted));
        return converted;
    }

    /// A rotation by a quaternion `{w, x, y, z}` of any non-zero length, and then a translation.
    static Pose from_quaternion(const vde_quaternion &quaternion, const PlainVector &by = {}) {
        const vde_vec3 offset = {by.x, by.y, by.z};
        vde_pose converted;
        collision::detail::check(vde_pose_from_quaternion(&quaternion, &offset, &converted));
        return converted;
    }

    /// A rotation by a host's quaternion, with the members w, x, y and z, and then a translation.
    template <class Quaternion, class = std::enable_if_t<collision::detail::has_w<Quaternion>>>
    static Pose from_quaternion(const Quaternion &quaternion, const PlainVector &by = {}) {
        const auto [x, y, z] = collision::detail::NamedCoordinates<Quaternion>::coordinates(quaternion);
        return from_quaternion(vde_quaternion{collision::detail::real_part(quaternion), x, y, z}, by);
    }

    /// The pose that applies `b` first, and then `a`. A template, so that a host's own `operator*` takes precedence.
    template <class = void> friend Pose operator*(const Pose &a, const Pose &b) {
        vde_pose product;
        collision::detail::check(
            vde_pose_multiply(collision::detail::as<vde_pose>(&a), collision::detail::as<vde_pose>(&b), &product));
        return product;
    }

    /// The inverse transformation.
    [[nodiscard]] Pose inverse() const {
        vde_pose inverted;
        collision::detail::check(vde_pose_invert(collision::detail::as<vde_pose>(this), &inverted));
        return inverted;
    }

    /// The pose that applies this pose, and then a translation.
    Pose translated(const PlainVector &by) const {
        Pose pose = *this;
        pose.m[0][3] += by.x;
        pose.m[1][3] += by.y;
        pose.m[2][3] += by.z;
        return pose;
    }

    PlainPoint apply(const PlainPoint &p) const {
        const auto row = [&](const double *r) { return ((r[0] * p.x + r[1] * p.y) + r[2] * p.z) + r[3]; };
        return {row(m[0]), row(m[1]), row(m[2])};
    }
};

} // namespace VDE_CPP_ABI
} // namespace vde::core

namespace vde::collision {
inline namespace VDE_CPP_ABI {

using core::VDE_CPP_ABI::Pose;

namespace detail {
inline const vde_pose *c(const Pose &pose) { return as<vde_pose>(&pose); }
} // namespace detail

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
