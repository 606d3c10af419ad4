/* Small calls start no threads, and do not ask the system for its cores each time. Large ones still use threads. */
#define _GNU_SOURCE
#include "../ring.h"

#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int core_queries, pool_calls;

int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set) {
    core_queries++;
    return syscall(SYS_sched_getaffinity, process, size, memset(set, 0, size)) < 0 ? -1 : 0;
}

static int32_t in_turn(void *user, vde_task_fn run, void *task, size_t count) {
    while (count--) run(task);
    return (void)user, pool_calls++, 0;
}

/* How many of the rounds use the pool. In each, one body moves that has a pair with each of the `others`. */
static int parallel_rechecks(const vde_shape *shape, int others, int rounds) {
    const vde_world_options options = {.struct_size = sizeof options, .thread_count = 4, .parallel_for = in_turn};
    const vde_body first = 0;
    const vde_clash *items;
    vde_world *world = NULL;
    size_t count;
    int parallel = 0;
    CHECK(vde_world_new(&options, &world) == VDE_OK);
    for (int at = 0; at <= others; at++) {
        const vde_pose pose = moved(at == 0 ? 0 : at % 2 ? 1.9 : -1.9, 0, 0);
        CHECK(vde_world_add(world, shape, &pose, NULL) == VDE_OK);
    }
    for (int round = 0; round < rounds; round++) {
        const vde_pose pose = moved(0, 0.7, 0.1 + round * 1e-6);
        pool_calls = 0;
        CHECK(vde_world_set_poses(world, &first, &pose, 1) == VDE_OK);
        CHECK(vde_world_check(world, NULL, &items, &count) == VDE_OK);
        parallel += pool_calls > 0;
    }
    vde_world_free(world);
    return parallel;
}

static void cores_are_seldom_counted(const vde_shape *shape) {
    enum { COUNT = 2048 };
    static vde_ray rays[COUNT];
    static vde_ray_hit hits[COUNT];
    for (int at = 0; at < COUNT; at++) rays[at] = (vde_ray){{0, 0, 3}, {0, 0, -1}};
    const time_t start = time(NULL);
    core_queries = 0;
    for (int round = 0; round < 100; round++)
        CHECK(vde_shape_raycast_batch(shape, NULL, rays, COUNT, 9, hits) == VDE_OK);
    CHECK(core_queries >= 1 && core_queries <= 2 + time(NULL) - start);
}

int main(void) {
    vde_shape *ball = NULL, *ring = new_ring(60);
    CHECK(vde_shape_new_sphere(1, &ball) == VDE_OK);
    cores_are_seldom_counted(ball);
    /* A pair that the scheduler interrupts seems costly, and then a few rounds do use threads. */
    CHECK(parallel_rechecks(ball, 2, 2000) < 500);
    CHECK(parallel_rechecks(ring, 2, 20) == 20);
    vde_shape_release(ball), vde_shape_release(ring);
    return finish();
}
