/* Making and combining poses, against results worked out by hand. */
#include "harness.h"

static int equals(vde_pose a, vde_pose b) {
    int same = 1;
    for (int at = 0; at < 12; at++) same &= a.m[at / 4][at % 4] == b.m[at / 4][at % 4];
    return same;
}

/* A quarter turn about z, and then a move. */
static const vde_pose turn = {{{0, -1, 0, 1}, {1, 0, 0, 2}, {0, 0, 1, 3}}};
static const vde_pose scaled = {{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 0}}};

static void quaternions(void) {
    const vde_quaternion quarter = {sqrt(0.5), 0, 0, sqrt(0.5)}, third = {3, 3, 3, 3};
    const vde_vec3 move = {1, 2, 3};
    vde_pose out;
    CHECK(vde_pose_from_quaternion(&third, &move, &out) == VDE_OK);
    CHECK(equals(out, (vde_pose){{{0, 0, 1, 1}, {1, 0, 0, 2}, {0, 1, 0, 3}}}));
    CHECK(vde_pose_from_quaternion(&quarter, &move, &out) == VDE_OK && equals(out, turn));

    const vde_quaternion zero = {0, 0, 0, 0}, broken = {1, NAN, 0, 0};
    CHECK_ERROR(VDE_ERR_INVALID, "rotation: is zero", vde_pose_from_quaternion(&zero, &move, &out));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "rotation", vde_pose_from_quaternion(&broken, &move, &out));
    CHECK_ERROR(VDE_ERR_LIMIT, "translation", vde_pose_from_quaternion(&third, &(vde_vec3){2e30, 0, 0}, &out));
    CHECK_ERROR(VDE_ERR_NULL, "rotation", vde_pose_from_quaternion(NULL, &move, &out));
    CHECK_ERROR(VDE_ERR_NULL, "translation", vde_pose_from_quaternion(&third, NULL, &out));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_pose_from_quaternion(&third, &move, NULL));
    CHECK(equals(out, turn));
}

static void products(void) {
    const vde_pose far = moved(1e30, 0, 0), stretched = {{{1.000004, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    vde_pose out = moved(10, 0, 0);
    CHECK(vde_pose_multiply(&turn, &out, &out) == VDE_OK);
    CHECK(equals(out, (vde_pose){{{0, -1, 0, 1}, {1, 0, 0, 12}, {0, 0, 1, 3}}}));
    out = moved(10, 0, 0);
    CHECK(vde_pose_multiply(&out, &turn, &out) == VDE_OK);
    CHECK(equals(out, (vde_pose){{{0, -1, 0, 11}, {1, 0, 0, 2}, {0, 0, 1, 3}}}));
    CHECK(vde_pose_multiply(NULL, &turn, &out) == VDE_OK && equals(out, turn));

    CHECK_ERROR(VDE_ERR_INVALID, "b: the rotation", vde_pose_multiply(&turn, &scaled, &out));
    CHECK_ERROR(VDE_ERR_INVALID, "a, b: their product", vde_pose_multiply(&stretched, &stretched, &out));
    CHECK_ERROR(VDE_ERR_LIMIT, "a, b: their product", vde_pose_multiply(&far, &far, &out));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_pose_multiply(&turn, &turn, NULL));
    CHECK(equals(out, turn));
}

static void inverses(void) {
    vde_pose out = turn;
    CHECK(vde_pose_invert(&out, &out) == VDE_OK);
    CHECK(equals(out, (vde_pose){{{0, 1, 0, -2}, {-1, 0, 0, 1}, {0, 0, 1, -3}}}));
    CHECK(vde_pose_invert(NULL, &out) == VDE_OK && equals(out, moved(0, 0, 0)));
    CHECK_ERROR(VDE_ERR_INVALID, "pose: the rotation", vde_pose_invert(&scaled, &out));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_pose_invert(&turn, NULL));
    CHECK(equals(out, moved(0, 0, 0)));
}

int main(void) {
    quaternions();
    products();
    inverses();
    return finish();
}
