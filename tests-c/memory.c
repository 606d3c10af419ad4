/* Memory runs out in each kind of call: under caps on the address space and, with glibc, from each allocation on.
 * The call has to give its usual answer or VDE_ERR_MEMORY, and the usual answer once there is memory again. */
#define _GNU_SOURCE
#include "awkward.h"
#include "confine.h"
#include "tour.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>

/* What the calls work on. It is made anew for each trial, so that nothing has been worked out yet. */
static struct {
    size_t steps, count;
    vde_vec3 *corners;
    vde_shape *ring, *needles[2], *ball, *cube;
    vde_world *world;
    tour_scene tour;
} scene;

/* Of all that a job has been given. */
static uint64_t sum;
#define DIGEST(value) digest(&sum, &(value), sizeof(value))

static vde_pose in_row(size_t at) { return moved(0.9 * (double)(at % 16), 0.9 * (double)(at / 16), 0); }

static vde_status measure_and_release(vde_status status, vde_shape *const *shape) {
    vde_aabb box;
    if (status == VDE_OK && (status = vde_shape_aabb(*shape, &ring_tilt, &box)) >= 0) DIGEST(box);
    vde_shape_release(*shape);
    return status;
}

static vde_status build(uint32_t builder) {
    const vde_mesh_options options = {.struct_size = sizeof options, .builder = builder};
    vde_shape *mesh = NULL;
    return measure_and_release(vde_shape_new_mesh(scene.corners, 3 * scene.count, NULL, scene.count, &options, &mesh),
                               &mesh);
}

static vde_status top_down(void) { return build(VDE_BUILDER_TOP_DOWN); }
static vde_status bottom_up(void) { return build(VDE_BUILDER_BOTTOM_UP); }
static vde_status insertion(void) { return build(VDE_BUILDER_INSERTION); }

static vde_status deformed(void) {
    vde_shape *mesh = NULL;
    return measure_and_release(vde_shape_new_deformed(scene.ring, scene.corners, 3 * scene.count, NULL, &mesh), &mesh);
}

static vde_status hull(void) {
    vde_shape *shape = NULL;
    return measure_and_release(vde_shape_new_hull(scene.corners, scene.count, &shape), &shape);
}

static vde_status volumes(void) {
    vde_sphere sphere;
    vde_oriented_box box;
    vde_status status = vde_shape_bounding_sphere(scene.ring, NULL, &sphere);
    if (status >= 0 && (status = vde_shape_oriented_box(scene.ring, NULL, &box)) >= 0) DIGEST(sphere), DIGEST(box);
    return status;
}

static vde_status trees(void) {
    const vde_ray ray = {{1, 0.1, 2}, {0, 0, -3}};
    vde_axis_bsp *axis = NULL;
    vde_solid_bsp *solid = NULL;
    vde_ray_hit hit;
    vde_trace_hit trace;
    vde_status status = vde_axis_bsp_new(scene.ring, NULL, &axis);
    if (status >= 0) status = vde_solid_bsp_new(scene.ring, NULL, &solid);
    if (status >= 0) status = vde_axis_bsp_raycast(axis, NULL, &ray, INFINITY, &hit);
    if (status > 0) status = vde_solid_bsp_trace_sphere(solid, NULL, 0.1, &ray.origin, &ray.dir, &trace);
    if (status > 0) DIGEST(hit), DIGEST(trace);
    vde_axis_bsp_free(axis);
    vde_solid_bsp_free(solid);
    return status;
}

/* A ring on itself has many pairs, which take big integers to decide. */
static vde_status pairs(void) {
    return vde_mesh_triangle_pairs(scene.ring, &ring_tilt, scene.ring, &ring_tilt, digest_pairs, &sum);
}

static vde_status self(void) { return vde_mesh_self_intersections(scene.ring, digest_pairs, &sum); }

static vde_status curves(void) {
    vde_curves *found = NULL;
    const vde_polyline *lines = NULL;
    size_t count = 0;
    vde_status status = vde_mesh_intersection_curves(scene.ring, NULL, scene.ring, &ring_tilt, &found);
    if (status >= 0) status = vde_curves_get_polylines(found, &lines, &count);
    for (size_t at = 0; at < count; at++) digest(&sum, lines[at].points, lines[at].segment_count * sizeof(vde_vec3));
    vde_curves_free(found);
    return status;
}

static vde_status check_against(const vde_shape *other) {
    vde_clash clash;
    const vde_status status = vde_shape_check(scene.ring, NULL, other, &ring_tilt, NULL, &clash);
    if (status > 0) DIGEST(clash);
    return status;
}

static vde_status check(void) { return check_against(scene.ring); }
static vde_status check_curved(void) { return check_against(scene.ball); }

static vde_status details_against(const vde_shape *other, uint32_t wanted) {
    const vde_clash_options options = {.struct_size = sizeof options, .tolerance = 0.01};
    return vde_shape_describe(scene.ring, NULL, other, &ring_tilt, wanted, &options, digest_details, &sum);
}

static vde_status details(void) { return details_against(scene.cube, 31); }
static vde_status curved_details(void) { return details_against(scene.ball, 15); }

static vde_status cast(void) {
    const vde_motion still = {moved(0, 0, 0), moved(0, 0, 0)}, falling = {moved(0, 0, 3), ring_tilt};
    const vde_cast_options options = {.struct_size = sizeof options, .flags = VDE_CAST_FROM_CONTACT};
    vde_impact impact;
    const vde_status status = vde_shape_cast_with_options(scene.ring, &still, scene.cube, &falling, &options, &impact);
    if (status > 0) DIGEST(impact);
    return status;
}

static vde_status sunk_cast(void) {
    const vde_motion still = {moved(0, 0, 0), moved(0, 0, 0)}, sinking = {moved(0.5, 0, 0.2), moved(0.5, 0, 0)};
    vde_sunk sunk;
    const vde_cast_options options = {.struct_size = sizeof options, .flags = VDE_CAST_FROM_CONTACT, .sunk = &sunk};
    const vde_status status = vde_shape_cast_with_options(scene.ring, &still, scene.cube, &sinking, &options, NULL);
    if (status >= 0) DIGEST(sunk);
    return status;
}

static int stop;
static vde_status tour(void) { return tour_stops[stop](&scene.tour, &sum); }

static vde_status needles(void) {
    vde_closest closest;
    const vde_status status = vde_shape_distance(scene.needles[0], NULL, scene.needles[1], NULL, INFINITY, &closest);
    if (status > 0) DIGEST(closest);
    return status;
}

/* Adds those that are missing, so that it goes on after a failure. */
static vde_status bodies(void) {
    vde_status status = VDE_OK;
    vde_body_info info;
    for (vde_body at = 0; at < scene.count && status >= 0; at++) {
        const vde_pose pose = in_row(at);
        vde_body added = at;
        if (vde_world_get_body(scene.world, at, &info) < 0)
            status = vde_world_add(scene.world, scene.cube, &pose, &added);
        DIGEST(added);
    }
    return status;
}

static vde_status collisions(void) {
    const vde_body_pair *list;
    size_t count;
    const vde_status status = vde_world_collisions(scene.world, &list, &count);
    if (status >= 0) digest(&sum, list, count * sizeof *list);
    return status;
}

static vde_status world_check(void) {
    const vde_clash *list;
    size_t count;
    const vde_status status = vde_world_check(scene.world, NULL, &list, &count);
    if (status >= 0) digest(&sum, list, count * sizeof *list);
    return status;
}

/* The copy gets rules and a node, and its results go back to the world. */
static vde_status world_copy(void) {
    const vde_rule rule = {.struct_size = sizeof rule, .flags = VDE_RULE_CLEARANCE, .clearance = 2};
    const vde_pose pose = moved(0.5, 0.5, 0.5);
    const vde_clash *list;
    size_t count;
    vde_world *copy = NULL;
    vde_node node;
    vde_status status = vde_world_copy(scene.world, &copy);
    if (status >= 0) status = vde_world_set_class(copy, 1, 1);
    if (status >= 0) status = vde_world_set_class_rule(copy, 0, 1, &rule);
    if (status >= 0) status = vde_world_add_node(copy, VDE_NO_INDEX, NULL, &node);
    if (status >= 0) status = vde_world_set_node(copy, 2, node, NULL);
    if (status >= 0) status = vde_world_try_node(copy, node, &pose, NULL, NULL, NULL);
    if (status >= 0) status = vde_world_set_node_pose(copy, node, &pose);
    if (status >= 0) status = vde_world_any_pair_within(copy, NULL, NULL, 1);
    if (status >= 0) status = vde_world_check(copy, NULL, &list, &count);
    if (status >= 0) digest(&sum, list, count * sizeof *list), status = vde_world_take_results(scene.world, copy);
    vde_world_free(copy);
    return status;
}

static vde_status world_ray(void) {
    const vde_ray ray = {{0.5, 0.4, 5}, {0, 0, -1}};
    vde_ray_hit hit;
    const vde_status status = vde_world_raycast(scene.world, &ray, 0, INFINITY, NULL, &hit);
    if (status > 0) DIGEST(hit);
    return status;
}

/* Far more handles than the library could keep without the heap. */
static vde_status handles(void) {
    enum { COUNT = 5000 };
    static vde_shape *shapes[COUNT];
    static vde_world *worlds[COUNT];
    vde_status status = VDE_OK;
    for (int at = 0; at < COUNT; at++) {
        if (vde_shape_new_sphere(1, shapes + at) == VDE_ERR_MEMORY) status = VDE_ERR_MEMORY;
        if (vde_world_new(NULL, worlds + at) == VDE_ERR_MEMORY) status = VDE_ERR_MEMORY;
    }
    for (int at = 0; at < COUNT; at++) {
        vde_shape_release(shapes[at]), shapes[at] = NULL;
        vde_world_free(worlds[at]), worlds[at] = NULL;
    }
    return status;
}

static vde_status bad_input(void) {
    vde_shape *none = NULL;
    const vde_status status = vde_shape_new_mesh(scene.corners, 2, NULL, 1, NULL, &none);
    return status == VDE_ERR_INDEX && strstr(vde_last_error(), "vert_count: is 2") ? VDE_OK : status;
}

typedef struct {
    const char *name;
    vde_status (*run)(void);
    /* Of the ring, which has twice the square of that in triangles. A world has as many bodies. */
    size_t steps;
    enum { RING, SOUP, TWO_NEEDLES, TOUR, EMPTY_WORLD, NEW_WORLD, MOVED_WORLD } needs;
} Job;

static const Job jobs[] = {
    {"top-down", top_down, 100, SOUP},
    {"bottom-up", bottom_up, 100, SOUP},
    {"insertion", insertion, 100, SOUP},
    {"deformed", deformed, 100, RING},
    {"hull", hull, 60, SOUP},
    {"volumes", volumes, 40, RING},
    {"trees", trees, 24, RING},
    {"pairs", pairs, 16, RING},
    {"self", self, 48, RING},
    {"curves", curves, 60, RING},
    {"check", check, 60, RING},
    {"curved check", check_curved, 12, RING},
    {"details", details, 8, RING},
    {"curved details", curved_details, 4, RING},
    {"cast", cast, 12, RING},
    {"sunk cast", sunk_cast, 6, RING},
    {"tour", tour, 3, TOUR},
    {"needles", needles, 50, TWO_NEEDLES},
    {"bodies", bodies, 40, EMPTY_WORLD},
    {"collisions", collisions, 30, NEW_WORLD},
    {"collisions anew", collisions, 20, MOVED_WORLD},
    {"world check", world_check, 3, NEW_WORLD},
    {"world check anew", world_check, 4, MOVED_WORLD},
    {"world copy", world_copy, 2, MOVED_WORLD},
    {"world ray", world_ray, 40, NEW_WORLD},
    {"handles", handles, 3, SOUP},
    {"bad input", bad_input, 3, SOUP},
};
static const Job *job;

static void set_scene(void) {
    vde_shape_release(scene.ring), vde_shape_release(scene.ball), vde_shape_release(scene.cube);
    vde_shape_release(scene.needles[0]), vde_shape_release(scene.needles[1]), vde_world_free(scene.world);
    scene.count = 2 * job->steps * job->steps;
    if (!scene.corners) scene.corners = new_ring_corners(job->steps);
    scene.cube = new_cube();
    CHECK(vde_shape_new_cylinder(0.9, 0.2, &scene.ball) == VDE_OK && vde_world_new(NULL, &scene.world) == VDE_OK);
    if (job->needs == RING) vde_shape_new_mesh(scene.corners, 3 * scene.count, NULL, scene.count, NULL, &scene.ring);
    if (job->needs == TWO_NEEDLES) awkward_pair(NEEDLES, 1, scene.count, VDE_BUILDER_TOP_DOWN, scene.needles);
    if (job->needs == TOUR) tour_close(&scene.tour), CHECK(tour_open(&scene.tour) >= 0);
    if (job->needs >= NEW_WORLD) CHECK(bodies() == VDE_OK);
    if (job->needs == MOVED_WORLD) {
        const vde_body first = 0;
        const vde_pose pose = moved(3.3, 0.4, 0.5);
        CHECK(job->run() == VDE_OK && vde_world_set_poses(scene.world, &first, &pose, 1) == VDE_OK);
    }
}

#ifdef __GLIBC__
/* All allocations fail once this has come down to 0. */
static long allocations_left = LONG_MAX;
static int is_refused(void) { return __atomic_fetch_sub(&allocations_left, 1, __ATOMIC_RELAXED) <= 0; }

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void *malloc(size_t size) { return is_refused() ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return is_refused() ? (errno = ENOMEM, NULL) : __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return is_refused() ? NULL : __libc_realloc(old, size); }
int posix_memalign(void **out, size_t alignment, size_t size) {
    return !is_refused() && (*out = __libc_memalign(alignment, size)) ? 0 : ENOMEM;
}

static void cap_allocations(rlim_t count) { allocations_left = count == RLIM_INFINITY ? LONG_MAX : (long)count; }
#endif

static void cap_pages(rlim_t count) { cap_memory(count == RLIM_INFINITY ? count : count << 14); }

/* The job's answer with all the memory that it asks for. */
static vde_status usual;
static uint64_t usual_sum;

/* Raises a cap from nothing until the job gets by, by one and by a `share` of itself. Returns how often it did not. */
static int refusals(void (*cap)(rlim_t), rlim_t share) {
    int count = 0;
    for (rlim_t room = 0; !checks_failed; room += 1 + room / share, count++) {
        set_scene(), sum = 0;
        cap(room);
        vde_status status = job->run();
        cap(RLIM_INFINITY);
        const int is_short = status == VDE_ERR_MEMORY;
        if (is_short) sum = 0, status = job->run();
        CHECK(status == usual && sum == usual_sum);
        if (!is_short) break;
    }
    return count;
}

static void *run_trials(void *count) {
    set_scene(), sum = 0;
    usual = job->run(), usual_sum = sum;
    CHECK(usual >= 0);
    *(int *)count = refusals(cap_pages, 2);
#ifdef __GLIBC__
    /* This cap counts calls and not pages, so the heap may now keep its pages and spare the system calls. */
    CHECK(mallopt(M_MMAP_THRESHOLD, 1 << 24) && mallopt(M_TRIM_THRESHOLD, 1 << 26) && mallopt(M_TOP_PAD, 1 << 20));
    *(int *)count += refusals(cap_allocations, getenv("VDE_TEST_EVERY_ALLOCATION") ? 1000 : 3);
#endif
    return NULL;
}

/* A thread's stack is there from its start, where that of the process would have to grow under the cap. */
static int survives(void) {
    int count = 0;
    return on_small_stack(run_trials, &count) && (count > 0 || job->run == bad_input);
}

int main(void) {
#ifdef __GLIBC__
    /* So that what has been freed, or set aside for a thread, does not get round a cap. */
    CHECK(mallopt(M_ARENA_MAX, 1) && mallopt(M_MMAP_THRESHOLD, 1 << 14) && mallopt(M_TOP_PAD, 0));
#endif
    tour_prepare();
    for (uint32_t threads = 1; threads <= 2; threads++)
        for (job = jobs; job < jobs + sizeof jobs / sizeof *jobs; job++)
            for (stop = 0; stop < (job->needs == TOUR ? TOUR_STOPS : 1); stop++) {
                const int holds = vde_set_thread_count(threads) == VDE_OK && holds_in_child(survives);
                if (!holds) printf("%s %d, on %u threads:\n", job->name, stop, threads);
                CHECK(holds);
            }
    return finish();
}
