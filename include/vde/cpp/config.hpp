// Part of <vde/collision.hpp>: the build settings that change a definition, and the inline namespaces that keep the
// variants apart. Files with different settings can therefore be linked together under the one-definition rule.
#ifndef VDE_CPP_CONFIG_HPP
#define VDE_CPP_CONFIG_HPP

#include <cstddef> // MSVC defines _HAS_EXCEPTIONS here.

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "The C++ headers of vde-collision need C++17 or later. <vde/collision.h> works with any version."
#endif

// Everything is in VDE_CPP_ABI, which also keeps our symbols apart from ViewDesignEngine's.
#if defined(__cpp_exceptions) || (defined(_MSC_VER) && !defined(__clang__) && _HAS_EXCEPTIONS)
#define VDE_CPP_EXCEPTIONS 1
#define VDE_CPP_ABI abi1
#else
#define VDE_CPP_EXCEPTIONS 0
#define VDE_CPP_ABI abi1_no_exceptions
#endif

// Whatever mentions a name from types.hpp is in VDE_CPP_TYPES, inside VDE_CPP_ABI.
#ifdef VDE_ENGINE_TYPES
#define VDE_CPP_TYPES engine_types
#else
#define VDE_CPP_TYPES plain_types
#endif

#endif
