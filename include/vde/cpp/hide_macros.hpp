// Part of <vde/collision.hpp>: suspends the host's macros that collide with our names, until restore_macros.hpp.
// There is no include guard, because each entry header includes both files once.
#pragma push_macro("check")
#pragma push_macro("min")
#pragma push_macro("max")
#undef check
#undef min
#undef max
