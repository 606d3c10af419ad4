/* Many threads ask new shapes and a new world at once, and so race for all that is made when it is first needed. */
#define _GNU_SOURCE
#include "awkward.h"
#include "tour.h"

#include <pthread.h>

enum { THREADS = 8, OWN_QUERIES = 10, QUERIES = OWN_QUERIES + TOUR_STOPS, ROUNDS = 4 };

static vde_shape *ring, *disc, *box, *heaps[2];
static vde_world *world;
static tour_scene scene;
static pthread_barrier_t start;

static uint64_t answer(int query) {
    const vde_ray ray = {{0.9, 0.1, 3}, {0, 0, -1}};
    const vde_vec3 inside = {1, 0.1, 0.1};
    const vde_motion still = {moved(0, 0, 0), moved(0, 0, 0)}, falling = {moved(0, 0, 3), ring_tilt};
    const vde_cast_options sliding = {.struct_size = sizeof sliding, .flags = VDE_CAST_FROM_CONTACT};
    union {
        vde_clash clash;
        vde_ray_hit hit;
        vde_closest closest;
        vde_impact impact;
    } out;
    uint64_t sum = 0;
    vde_status status;
    if (query >= OWN_QUERIES) return tour_stops[query - OWN_QUERIES](&scene, &sum) >= 0 ? sum | 1 : 0;
    memset(&out, 0, sizeof out);
    switch (query) {
    case 0:
        status = vde_shape_contains_point(ring, NULL, &inside);
        break;
    case 1:
        status = vde_shape_check(ring, NULL, ring, &ring_tilt, NULL, &out.clash);
        break;
    case 2:
        status = vde_shape_check(ring, NULL, disc, &ring_tilt, NULL, &out.clash);
        break;
    case 3:
        status = vde_shape_raycast(box, &ring_tilt, &ray, INFINITY, &out.hit);
        break;
    case 4:
        status = vde_mesh_triangle_pairs(ring, NULL, ring, &ring_tilt, digest_pairs, &sum);
        break;
    case 5:
        status = vde_shape_distance(heaps[0], NULL, heaps[1], NULL, INFINITY, &out.closest);
        break;
    case 6:
        status = vde_shape_cast_with_options(ring, &still, box, &falling, &sliding, &out.impact);
        break;
    case 7:
        status = vde_world_raycast(world, &ray, 0, INFINITY, NULL, &out.hit);
        break;
    case 8:
        status = vde_world_distance(world, disc, &falling.start, INFINITY, NULL, NULL, &out.closest);
        break;
    default:
        status = vde_mesh_self_intersections(heaps[0], digest_pairs, &sum);
    }
    digest(&sum, &out, sizeof out);
    return status == VDE_HIT ? sum | 1 : 0;
}

typedef struct {
    int first;
    uint64_t answers[QUERIES];
} Asker;

static void *ask(void *user) {
    Asker *asker = user;
    pthread_barrier_wait(&start);
    for (int n = 0; n < QUERIES; n++)
        asker->answers[(asker->first + n) % QUERIES] = answer((asker->first + n) % QUERIES);
    return NULL;
}

static void ask_anew(Asker *askers, int count) {
    pthread_t threads[THREADS];
    CHECK(tour_open(&scene) >= 0);
    ring = new_ring(20);
    awkward_pair(IDENTICAL, 1, 400, VDE_BUILDER_TOP_DOWN, heaps);
    CHECK(vde_shape_new_cylinder(0.9, 0.2, &disc) == VDE_OK &&
          vde_shape_new_box(&(vde_vec3){1, 1, 0.1}, &box) == VDE_OK);
    CHECK(vde_world_new(NULL, &world) == VDE_OK && !pthread_barrier_init(&start, NULL, (unsigned)count));
    for (int at = 0; at < 200; at++) {
        const vde_pose pose = moved(0, 0, -at);
        CHECK(vde_world_add(world, at % 2 ? box : ring, &pose, NULL) == VDE_OK);
    }
    for (int at = 0; at < count; at++) CHECK(!pthread_create(threads + at, NULL, ask, askers + at));
    for (int at = 0; at < count; at++) CHECK(!pthread_join(threads[at], NULL));
    pthread_barrier_destroy(&start);
    tour_close(&scene);
    vde_world_free(world);
    vde_shape_release(ring), vde_shape_release(disc), vde_shape_release(box);
    vde_shape_release(heaps[0]), vde_shape_release(heaps[1]);
}

int main(void) {
    Asker alone = {0}, crowd[THREADS];
    tour_prepare();
    ask_anew(&alone, 1);
    for (int query = 0; query < QUERIES; query++) CHECK(alone.answers[query]);
    for (int round = 0; round < ROUNDS; round++) {
        /* Half of them start with one stop of the tour, and each other quarter with one query. */
        for (int at = 0; at < THREADS; at++)
            crowd[at].first = at % 2 ? OWN_QUERIES + 1 + round : 2 * round + at / 2 % 2;
        ask_anew(crowd, THREADS);
        for (int at = 0; at < THREADS; at++) CHECK(!memcmp(crowd[at].answers, alone.answers, sizeof alone.answers));
    }
    return finish();
}
