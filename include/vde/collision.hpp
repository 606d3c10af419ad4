// vde-collision for C++17, header-only over the C ABI. SPDX-License-Identifier: MIT OR Apache-2.0
//
// The rules at the top of <vde/collision.h> hold here too, except that an error is thrown as vde::collision::Error,
// and that a callback may throw: the exception comes out of the call that ran it.
//
// A query that takes any one shape is a member of Shape. One on two shapes, or on meshes or hulls alone, is a free
// function. Options may gain members at their end. Nothing in a namespace `detail` is for hosts, and it may change.
// Include this file, not its parts.
#ifndef VDE_COLLISION_HPP
#define VDE_COLLISION_HPP

#include "cpp/bsp.hpp"       // BSP trees
#include "cpp/check.hpp"     // the interference check
#include "cpp/contact.hpp"   // depths and manifolds
#include "cpp/core.hpp"      // vde::core: points, rays, triangles, boxes and poses
#include "cpp/curves.hpp"    // intersection curves and self-intersections
#include "cpp/error.hpp"     // Error
#include "cpp/hierarchy.hpp" // deformation and the cost model
#include "cpp/motion.hpp"    // casts and response
#include "cpp/queries.hpp"   // the functions of the original vde::collision
#include "cpp/rays.hpp"      // rays and probes
#include "cpp/shape.hpp"     // Shape, its queries, and BVH
#include "cpp/threads.hpp"   // thread counts and pools
#include "cpp/traits.hpp"    // conversions from a host's own points and poses
#include "cpp/world.hpp"     // World

#endif
