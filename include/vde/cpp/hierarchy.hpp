// Part of <vde/collision.hpp>.
