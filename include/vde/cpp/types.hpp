// Part of <vde/collision.hpp>: the five type names of the original API. They are the engine's under VDE_ENGINE_TYPES,
// and otherwise aliases of the plain types. Use them only inside the namespace VDE_CPP_TYPES.
#ifndef VDE_CPP_TYPES_HPP
#define VDE_CPP_TYPES_HPP

#include "core.hpp"

#ifdef VDE_ENGINE_TYPES
#include "engine.hpp"
#else
namespace vde::core {
inline namespace VDE_CPP_ABI {

using Point3D = PlainPoint;
using Vector3D = PlainVector;
using Ray3Dd = PlainRay;
using Triangle3D = PlainTriangle;
using AABB3D = PlainBox;

} // namespace VDE_CPP_ABI
} // namespace vde::core
#endif

namespace vde::collision {
inline namespace VDE_CPP_ABI {
inline namespace VDE_CPP_TYPES {

using core::AABB3D;
using core::Point3D;
using core::Ray3Dd;
using core::Triangle3D;
using core::Vector3D;

} // namespace VDE_CPP_TYPES
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
