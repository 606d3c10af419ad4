/* A host in C. */
#include <vde/collision.h>

#include <stdio.h>

#if defined(NDEBUG) || defined(__OPTIMIZE__) || defined(__STRICT_ANSI__)
#error "the library's build flags have reached the host"
#endif

int main(void) {
    const vde_pose moved = {{{1, 0, 0, 1.5}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    vde_shape *ball = NULL;
    vde_gjk_result contact;
    const int works = vde_shape_new_sphere(1, &ball) == VDE_OK &&
                      vde_convex_contact(ball, NULL, ball, &moved, &contact) == VDE_HIT && contact.depth == 0.5 &&
                      vde_shape_new_sphere(-1, &ball) == VDE_ERR_INVALID && vde_last_error()[0];
    vde_shape_release(ball);
    printf("vde-collision %s %s\n", vde_version(), works ? "works" : "fails");
    return !works;
}
