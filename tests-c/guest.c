/* The library in a host with unusual settings. On Linux each trial runs in a forked child, which also tests fork. */
#define _GNU_SOURCE
#include "confine.h"
#include "tour.h"

#include <fenv.h>
#include <stdlib.h>
#if defined(__x86_64__) || defined(_M_X64)
#define X86
#include <xmmintrin.h>
#endif

enum { TRIANGLES = 40000, RAYS = 4096 };
static vde_triangle soup[TRIANGLES];
static vde_ray rays[RAYS];
static vde_pose tilt;

/* Everything here is filled by the library, with no arithmetic of the host's. */
typedef struct {
    vde_ray_hit hits[RAYS];
    vde_closest closest, to_callback;
    vde_gjk_result contact;
    size_t pairs;
    uint64_t tour;
    vde_status statuses[10];
} Answers;
static Answers expected, found;
static int host_rounding = FE_TONEAREST, foreign_modes;

static double tenths(int range) { return 0.1 * (rand() % range); }
static vde_vec3 beside(vde_vec3 p) { return (vde_vec3){p.x + tenths(4), p.y + tenths(4), p.z + tenths(4)}; }

static int32_t count_pairs(void *user, const vde_triangle_pair *pairs, size_t count) {
    foreign_modes += fegetround() != host_rounding;
    return (void)pairs, *(size_t *)user += count, 0;
}

static int32_t box(void *user, const vde_vec3 *dir, vde_vec3 *out) {
    const vde_aabb *b = user;
    foreign_modes += fegetround() != host_rounding;
    *out = (vde_vec3){signbit(dir->x) ? b->min.x : b->max.x, signbit(dir->y) ? b->min.y : b->max.y,
                      signbit(dir->z) ? b->min.z : b->max.z};
    return 0;
}

static void *answer(void *into) {
    static const vde_triangle floor_ = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}, over = {{1, 1, 5e-324}, {1, 1, 2}, {1, 2, 2}};
    static vde_aabb boxes[2] = {{{0.1, 0.2, 0.3}, {1.1, 1.3, 1.7}}, {{0.7, 0.3, 0.1}, {2.3, 1.9, 2.9}}};
    static const vde_pose away = {{{0, -1, 0, 0.1}, {1, 0, 0, 0.3}, {0, 0, 1, 0.7}}};
    const vde_support a = {box, boxes}, b = {box, boxes + 1};
    Answers *out = memset(into, 0, sizeof *out);
    vde_shape *mesh = NULL, *kept = NULL;
    out->statuses[0] = vde_shape_new_mesh(&soup[0].v0, 3 * TRIANGLES, NULL, TRIANGLES, NULL, &mesh);
    out->statuses[1] = vde_shape_raycast_batch(mesh, &tilt, rays, RAYS, INFINITY, out->hits);
    out->statuses[2] = vde_mesh_triangle_pairs(mesh, NULL, mesh, &tilt, count_pairs, &out->pairs);
    out->statuses[3] = vde_shape_distance(mesh, NULL, mesh, &away, INFINITY, &out->closest);
    out->statuses[4] = vde_gjk_full(&a, &b, &out->contact);
    out->statuses[5] = vde_tri_tri_intersect(&floor_, &over);
    out->statuses[6] = vde_shape_raycast(mesh, NULL, rays, NAN, NULL);
    out->statuses[7] = vde_ray_sphere_intersect(rays, &floor_.v0, NAN, NULL);
    out->statuses[8] = vde_shape_new_support(&a, NULL, &kept);
    out->statuses[9] = vde_shape_distance(mesh, NULL, kept, &away, INFINITY, &out->to_callback);
    out->tour = tour_whole();
    vde_shape_release(kept);
    vde_shape_release(mesh);
    return NULL;
}

static int is_as_expected(void) { return !memcmp(&found, &expected, sizeof found) && !foreign_modes; }
static int same_answers(void) { return answer(&found), is_as_expected(); }

static int rounding_down(void) {
    return !fesetround(host_rounding = FE_DOWNWARD) && same_answers() && fegetround() == FE_DOWNWARD;
}

#ifdef X86
static int holds_in_mode(unsigned mode) { return _mm_setcsr(mode), same_answers() && _mm_getcsr() == mode; }
static int traps_on(void) { return holds_in_mode(0); }
static int flush_to_zero(void) { return holds_in_mode(_mm_getcsr() | 0x8040); }
#elif defined(__linux__)
static int traps_on(void) {
    feclearexcept(FE_ALL_EXCEPT);
    const int is_unsupported = feenableexcept(FE_ALL_EXCEPT) == -1;
    return is_unsupported || (same_answers() && fegetexcept() == FE_ALL_EXCEPT);
}

/* With the default NaN too. */
static int flush_to_zero(void) {
    uint64_t mode = 3 << 24, after;
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
    const int holds = same_answers();
    __asm__ volatile("mrs %0, fpcr" : "=r"(after) : : "memory");
    return holds && after == mode;
}
#endif

static int one_thread(void) { return vde_set_thread_count(1) == VDE_OK && same_answers(); }
static int five_threads(void) { return vde_set_thread_count(5) == VDE_OK && same_answers(); }

/* Triangles that shrink towards a point make the deepest tree. */
static void *check_deep_tree(void *holds) {
    static vde_triangle shrinking[3000];
    vde_shape *mesh = NULL;
    double size = 1;
    for (int i = 0; i < 3000; i++, size *= 0.98)
        shrinking[i] = (vde_triangle){{size, 0, 0}, {size, size / 100, 0}, {size, 0, size / 100}};
    *(int *)holds = vde_shape_new_mesh(&shrinking[0].v0, 9000, NULL, 3000, NULL, &mesh) == VDE_OK &&
                    vde_shape_check(mesh, NULL, mesh, NULL, NULL, NULL) == VDE_HIT;
    vde_shape_release(mesh);
    return NULL;
}

static int small_stack(void) {
    int holds = 0;
    return on_small_stack(answer, &found) && is_as_expected() && on_small_stack(check_deep_tree, &holds) && holds;
}

/* No trial's settings reach the next. */
static int holds_alone(int (*trial)(void)) {
#ifdef _WIN32
    const int holds = trial();
#ifdef X86
    _mm_setcsr(0x1F80);
#endif
    return !fesetround(host_rounding = FE_TONEAREST) && vde_set_thread_count(0) == VDE_OK && holds;
#else
    return holds_in_child(trial);
#endif
}

int main(void) {
    for (int i = 0; i < TRIANGLES; i++) {
        const vde_vec3 at = {tenths(150), tenths(150), tenths(150)};
        soup[i] = (vde_triangle){beside(at), beside(at), beside(at)};
    }
    for (int i = 0; i < RAYS; i++) rays[i] = (vde_ray){{tenths(100), tenths(100), -1}, {tenths(2), tenths(2), 1}};
    tilt = (vde_pose){{{0.8, -0.6, 0, 5}, {0.6, 0.8, 0, -3}, {0, 0, 1, 0.1}}};
    tour_prepare();
    answer(&expected);
    const vde_status statuses[10] = {
        VDE_OK, VDE_OK, VDE_HIT, VDE_HIT, VDE_HIT, VDE_MISS, VDE_ERR_NOT_FINITE, VDE_ERR_NOT_FINITE, VDE_OK, VDE_HIT};
    CHECK(!memcmp(expected.statuses, statuses, sizeof statuses) && expected.tour);

    CHECK(holds_alone(rounding_down));
#if defined(X86) || defined(__linux__)
    CHECK(holds_alone(traps_on));
    CHECK(holds_alone(flush_to_zero));
#endif
    CHECK(holds_alone(one_thread));
    CHECK(holds_alone(five_threads));
    CHECK(holds_alone(small_stack));
    return finish();
}
