// Part of <vde/collision.hpp>: restores the macros that hide_macros.hpp suspended.
#pragma pop_macro("check")
#pragma pop_macro("min")
#pragma pop_macro("max")
