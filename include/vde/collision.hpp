// vde-collision for C++17, header-only over the C ABI. SPDX-License-Identifier: MIT OR Apache-2.0
//
// The rules at the top of <vde/collision.h> hold here too, except that an error is thrown as vde::collision::Error,
// and that a callback may throw: the exception propagates from the call that ran the callback.
//
// A query that takes any one shape is a member of Shape. A query on two shapes, or on meshes or hulls alone, is a free
// function. Options may gain members at their end. Nothing in a namespace `detail` is for hosts, and it may change.
// Include this file, not its parts.
//
// Define VDE_ENGINE_TYPES to use ViewDesignEngine's Point3D, Vector3D, Ray3Dd, Triangle3D and AABB3D.
#ifndef VDE_COLLISION_HPP
#define VDE_COLLISION_HPP

#include "cpp/hide_macros.hpp"

// These parts are the same with and without VDE_ENGINE_TYPES. They come first, so that they cannot use types.hpp.
#include "cpp/brep.hpp"      // true faces
#include "cpp/bsp.hpp"       // BSP trees
#include "cpp/check.hpp"     // the interference check
#include "cpp/contact.hpp"   // contact manifolds
#include "cpp/core.hpp"      // points, rays, triangles and boxes
#include "cpp/curves.hpp"    // intersection curves and self-intersections
#include "cpp/error.hpp"     // Error
#include "cpp/hierarchy.hpp" // deformation and the cost model
#include "cpp/mechanism.hpp" // Mechanism
#include "cpp/motion.hpp"    // shape casts and response
#include "cpp/overlap.hpp"   // volumes, regions, patches and escapes
#include "cpp/pose.hpp"      // Pose
#include "cpp/rays.hpp"      // rays and probes
#include "cpp/shape.hpp"     // Shape and its queries
#include "cpp/solid.hpp"     // the diagnosis of a mesh
#include "cpp/threads.hpp"   // thread counts and pools
#include "cpp/traits.hpp"    // conversions from a host's own types
#include "cpp/world.hpp"     // World

// These parts take and return the engine's types under VDE_ENGINE_TYPES.
#include "cpp/queries.hpp"       // the functions of the original vde::collision
#include "cpp/shape_queries.hpp" // BVH, convex_contact and mesh_triangles

#include "cpp/restore_macros.hpp"

#endif
