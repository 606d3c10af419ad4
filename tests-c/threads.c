/* Thread counts, and the hook for a host's pool. */
#include "harness.h"

typedef struct {
    int calls, status;
    size_t most;
} Pool;

static int32_t in_turn(void *user, vde_task_fn run, void *task, size_t count) {
    Pool *pool = user;
    pool->calls++;
    if (count > pool->most) pool->most = count;
    for (size_t i = 0; i < count && !pool->status; i++) run(task);
    return pool->status;
}

/* The contacts of 64 cubes in a row, in a new world. */
static vde_status check_row(const vde_world_options *world_options, uint32_t thread_count) {
    const vde_clash_options options = {.struct_size = sizeof options, .thread_count = thread_count};
    const vde_clash *items;
    vde_shape *cube = new_cube();
    vde_world *world = NULL;
    size_t count = 0;
    CHECK(vde_world_new(world_options, &world) == VDE_OK);
    for (int x = 0; x < 64; x++) {
        const vde_pose pose = moved(x, 0, 0);
        vde_world_add(world, cube, &pose, NULL);
    }
    const vde_status status = vde_world_check(world, &options, &items, &count);
    CHECK(count == (status == VDE_OK ? 63 : 0));
    vde_world_free(world);
    vde_shape_release(cube);
    return status;
}

static int32_t idle(void *user, vde_task_fn run, void *task, size_t count) {
    return (void)user, (void)run, (void)task, count == 0;
}

/* It runs far too many tasks, and then fails if it is to. */
static int32_t eager(void *user, vde_task_fn run, void *task, size_t count) {
    for (size_t i = 0; i < 10 * count; i++) run(task);
    return ((Pool *)user)->status;
}

/* It checks another world first, on itself. */
static int32_t calling_back(void *user, vde_task_fn run, void *task, size_t count) {
    const vde_world_options options = {
        .struct_size = sizeof options, .thread_count = 2, .parallel_for = calling_back, .user = user};
    if (((Pool *)user)->calls++ < 3) CHECK(check_row(&options, 0) == VDE_OK);
    return eager(user, run, task, count);
}

static void unruly_pools(void) {
    const vde_parallel_for_fn functions[3] = {idle, eager, calling_back};
    Pool pool = {0, 0, 0};
    vde_world_options options = {.struct_size = sizeof options, .thread_count = 2, .user = &pool};
    for (int at = 0; at < 3; at++) {
        options.parallel_for = functions[at];
        CHECK(check_row(&options, 0) == VDE_OK);
    }
    CHECK(pool.calls == 4);
    pool.status = -1;
    CHECK_ERROR(VDE_ERR_CALLBACK, "parallel_for: failed with -1", check_row(&options, 0));
}

/* A pool that fails after its tasks have run leaves the hits of a batch as they were. */
static void batches_on_a_failing_pool(void) {
    enum { COUNT = 4096 };
    static vde_ray rays[COUNT];
    static vde_ray_hit hits[COUNT];
    Pool pool = {0, -1, 0};
    vde_shape *cube = new_cube();
    vde_axis_bsp *bsp = NULL;
    vde_world *world = NULL;
    for (int i = 0; i < COUNT; i++) rays[i] = (vde_ray){{0.5, 0.25, 3}, {0, 0, -1}};
    CHECK(vde_axis_bsp_new(cube, NULL, &bsp) == VDE_OK);
    CHECK(vde_world_new(NULL, &world) == VDE_OK && vde_world_add(world, cube, NULL, NULL) == VDE_OK);

    CHECK(vde_set_thread_count(2) == VDE_OK && vde_set_thread_pool(eager, &pool) == VDE_OK);
    CHECK(vde_shape_raycast_batch(cube, NULL, rays, COUNT, 9, hits) == VDE_ERR_CALLBACK && hits[0].t == 0);
    CHECK(vde_axis_bsp_raycast_batch(bsp, NULL, rays, COUNT, 9, hits) == VDE_ERR_CALLBACK && hits[0].t == 0);
    CHECK(vde_world_raycast_batch(world, rays, COUNT, 0, 9, NULL, hits) == VDE_ERR_CALLBACK && hits[0].t == 0);
    pool.status = 0;
    CHECK(vde_shape_raycast_batch(cube, NULL, rays, COUNT, 9, hits) == VDE_OK && hits[COUNT - 1].t == 2);
    CHECK(vde_set_thread_pool(NULL, NULL) == VDE_OK);
    vde_world_free(world);
    vde_axis_bsp_free(bsp);
    vde_shape_release(cube);
}

enum { BATCH = 2048 };
static struct {
    vde_world *world, *other;
    vde_ray rays[BATCH];
    int depth, stolen, failures;
} stealing;

static vde_status cast_batch(const vde_world *world) {
    uint8_t hits[BATCH];
    const vde_status status = vde_world_raycast_any_batch(world, stealing.rays, BATCH, 0, 9, NULL, hits);
    return status == VDE_OK && !hits[BATCH - 1] ? VDE_ERR_INTERNAL : status;
}

/* While it waits, the calling thread takes another task of the host's, which queries two worlds. */
static int32_t work_stealing(void *user, vde_task_fn run, void *task, size_t count) {
    run(task);
    if (stealing.depth++ < 2) {
        stealing.stolen++;
        stealing.failures += VDE_FAILED(cast_batch(stealing.world)) + VDE_FAILED(cast_batch(stealing.other));
    }
    return (void)user, (void)count, stealing.depth--, 0;
}

static int32_t query_from_visitor(void *status, const vde_body *bodies, size_t count) {
    /* The other world's pool comes and goes first, and must leave this callback known as one. */
    *(vde_status *)status = VDE_FAILED(cast_batch(stealing.other)) ? VDE_ERR_INTERNAL : cast_batch(stealing.world);
    return (void)bodies, (void)count, 0;
}

static void queries_under_work_stealing(void) {
    const vde_world_options options = {.struct_size = sizeof options, .thread_count = 2, .parallel_for = work_stealing};
    Pool of_process = {0, 0, 0};
    vde_shape *cube = new_cube();
    vde_status from_visitor = VDE_OK;
    for (int at = 0; at < BATCH; at++) stealing.rays[at] = (vde_ray){{0.5, 0.25, 3}, {0, 0, -1}};
    CHECK(vde_world_new(&options, &stealing.world) == VDE_OK && vde_world_new(NULL, &stealing.other) == VDE_OK);
    CHECK(!vde_world_add(stealing.world, cube, NULL, NULL) && !vde_world_add(stealing.other, cube, NULL, NULL));
    CHECK(vde_set_thread_count(3) == VDE_OK && vde_set_thread_pool(in_turn, &of_process) == VDE_OK);

    CHECK(cast_batch(stealing.world) == VDE_OK && stealing.stolen == 2 && stealing.failures == 0);
    /* A stolen task inherits neither the pool nor the thread count of the call that it interrupts. */
    CHECK(of_process.calls == 2 && of_process.most == 3);
    CHECK(vde_world_intersect(stealing.world, cube, NULL, NULL, query_from_visitor, &from_visitor) == VDE_HIT);
    CHECK(from_visitor == VDE_ERR_BUSY);
    CHECK(vde_set_thread_pool(NULL, NULL) == VDE_OK);
    vde_world_free(stealing.world), vde_world_free(stealing.other);
    vde_shape_release(cube);
}

int main(void) {
    Pool of_process = {0, 0, 0}, of_world = {0, 0, 0};
    const vde_world_options options = {
        .struct_size = sizeof options, .thread_count = 5, .parallel_for = in_turn, .user = &of_world};

    CHECK(vde_set_thread_count(3) == VDE_OK && vde_set_thread_pool(in_turn, &of_process) == VDE_OK);
    CHECK(check_row(NULL, 0) == VDE_OK && of_process.calls == 1 && of_process.most == 3);
    CHECK(check_row(&options, 1) == VDE_OK && of_world.calls == 0);
    CHECK(check_row(&options, 0) == VDE_OK && of_world.most == 5);
    CHECK(check_row(&options, 7) == VDE_OK && of_world.most == 7);
    CHECK_ERROR(VDE_ERR_LIMIT, "thread_count", check_row(&options, 1025));
    of_world.status = 4;
    CHECK_ERROR(VDE_ERR_CALLBACK, "parallel_for: failed with 4", check_row(&options, 0));
    CHECK(vde_set_thread_pool(NULL, NULL) == VDE_OK && check_row(NULL, 0) == VDE_OK && of_process.calls == 1);
    unruly_pools();
    batches_on_a_failing_pool();
    queries_under_work_stealing();
    return finish();
}
