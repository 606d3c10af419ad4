// ViewDesignEngine's include line for GJK. SPDX-License-Identifier: MIT OR Apache-2.0
//
// Each header in this folder declares all 16 functions of the original vde::collision, with their result types and
// Error. Shapes and worlds are in <vde/collision.hpp>, so that their names cannot collide with existing code.
#ifndef VDE_COLLISION_GJK_H
#define VDE_COLLISION_GJK_H

#include "../cpp/hide_macros.hpp"

#include "../cpp/queries.hpp"

#include "../cpp/restore_macros.hpp"

#endif
