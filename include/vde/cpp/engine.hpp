// Part of <vde/collision.hpp>: includes the engine's types under VDE_ENGINE_TYPES, and converts them to and from ours.
#ifndef VDE_CPP_ENGINE_HPP
#define VDE_CPP_ENGINE_HPP

#include "engine_members.hpp"

#include <tuple>

// The engine's headers may use or define the macros that we hide.
#include "restore_macros.hpp"

#if defined(VDE_ENGINE_HEADER)
#include VDE_ENGINE_HEADER
#elif __has_include(<vde/core/point.h>) && __has_include(<vde/core/triangle.h>)
#include <vde/core/point.h>
#include <vde/core/triangle.h>
// The engine's reference does not say which headers define rays and boxes.
#if __has_include(<vde/core/aabb.h>)
#include <vde/core/aabb.h>
#endif
#if __has_include(<vde/core/line.h>)
#include <vde/core/line.h>
#endif
#if __has_include(<vde/core/ray.h>)
#include <vde/core/ray.h>
#endif
#else
#error "VDE_ENGINE_TYPES needs <vde/core/point.h> and <vde/core/triangle.h> on the include path, or VDE_ENGINE_HEADER"
#endif

#include "hide_macros.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {
namespace detail {

template <class Traits> using TraitsPoints = decltype(&Traits::points);
template <class Traits> using TraitsMake = decltype(&Traits::make);

/// Converts between a plain type and the engine's counterpart T: by T's traits if possible, and else by its members.
template <class Plain, class T> struct EngineConversion {
    static constexpr bool is_vector = std::is_same_v<Plain, PlainVector>;
    using Traits = std::conditional_t<is_vector, core::VDE_CPP_ABI::PointTraits<T>, core::VDE_CPP_ABI::EngineTraits<T>>;

    static Plain read(const T &value) {
        if constexpr (has<TraitsPoints, Traits>) {
            return std::make_from_tuple<Plain>(Traits::points(value));
        } else {
            using Spelling = typename member::Guess<Plain, T>::type;
            static_assert(!std::is_void_v<Spelling>,
                          "cannot read this engine type: specialise PointTraits or EngineTraits, in VDE_ENGINE_HEADER");
            using Part = std::conditional_t<is_vector, double, PlainVector>;
            return std::make_from_tuple<Plain>(Spelling::template read<Part>(value));
        }
    }

    static T make(const Plain &plain) {
        if constexpr (is_vector)
            return make_from(plain.x, plain.y, plain.z);
        else if constexpr (std::is_same_v<Plain, PlainBox>)
            return make_from(plain.min, plain.max);
        else
            return make_from(plain.v0, plain.v1, plain.v2);
    }

private:
    template <class... Parts> static T make_from(const Parts &...parts) {
        if constexpr (has<TraitsMake, Traits>) {
            return Traits::make(parts...);
        } else {
            using Spelling = typename member::Guess<Plain, T>::type;
            static_assert(!std::is_void_v<Spelling>, "cannot construct this engine type: give its PointTraits or "
                                                     "EngineTraits a make(), in VDE_ENGINE_HEADER");
            return Spelling::template make<T>(parts...);
        }
    }
};

// The overloads that `Engine` in core.hpp looks up. The first two declare one function if points are vectors.
EngineConversion<PlainVector, core::Point3D> engine_conversion(Tag<PlainVector>, Tag<core::Point3D>);
EngineConversion<PlainVector, core::Vector3D> engine_conversion(Tag<PlainVector>, Tag<core::Vector3D>);
EngineConversion<PlainRay, core::Ray3Dd> engine_conversion(Tag<PlainRay>, Tag<core::Ray3Dd>);
EngineConversion<PlainTriangle, core::Triangle3D> engine_conversion(Tag<PlainTriangle>, Tag<core::Triangle3D>);
EngineConversion<PlainBox, core::AABB3D> engine_conversion(Tag<PlainBox>, Tag<core::AABB3D>);

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
