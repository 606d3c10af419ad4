// A host that defines the macros check, min and max, and builds without exceptions.
#include "../../tests-c/harness.h"

#define check(condition) CHECK(condition)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

#include <vde/collision/gjk.h>

#include <vde/collision.hpp>

using namespace vde::collision;

static_assert(!VDE_CPP_EXCEPTIONS, "build this test without exceptions");

int main() {
    check(min(1, 2) == 1 && max(1, 2) == 2);
    const Shape ball = Shape::sphere(1);
    check(ball.aabb()->min.x == -1);
    check((vde::collision::check)(ball, {}, ball, Pose::translation({1, 0, 0}))->kind == ClashKind::clash);
    World world;
    world.add(ball);
    world.add(Shape::from_support([](const PlainVector &d) { return d.normalized(); }), Pose::translation({1, 0, 0}),
              {});
    check((world.check)().size() == 1 && world.intersect(ball, {}).size() == 2);

    // The only way to pass is through the handler.
    set_error_handler([](const Error &error) {
        check(error.status() == VDE_ERR_INVALID && strstr(error.what(), "radius: "));
        exit(finish());
    });
    Shape::sphere(-1);
    return 1;
}
