/* A fork while another thread is inside the library leaves the child able to use it. */
#define _GNU_SOURCE
#include "../harness.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child that hangs takes no processor time, so this limits the time on the clock. */
static int holds_in_fork(int (*trial)(void)) {
    int status = 1;
    const pid_t child = fork();
    if (child == 0) alarm(20), _exit(!trial());
    return waitpid(child, &status, 0) == child && status == 0;
}

static int is_done, has_started;
static vde_world *world;

static int32_t in_turn(void *user, vde_task_fn run, void *task, size_t count) {
    while (count--) run(task);
    return user != &is_done;
}

static int change_settings(void) {
    return vde_set_thread_count(2) == VDE_OK && vde_set_thread_pool(in_turn, &is_done) == VDE_OK;
}

static void *keep_changing_settings(void *unused) {
    while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) change_settings();
    return unused;
}

static int rays_hit(void) {
    enum { COUNT = 1024 };
    static __thread vde_ray rays[COUNT];
    static __thread uint8_t hits[COUNT];
    for (int at = 0; at < COUNT; at++) rays[at] = (vde_ray){{0.5, 0.5, -1}, {0, 0, 1}};
    return vde_world_raycast_any_batch(world, rays, COUNT, 0, 9, NULL, hits) == VDE_OK && hits[0] && hits[COUNT - 1];
}

static int read_and_change_settings(void) { return rays_hit() && change_settings() && rays_hit(); }

static void make_world(int bodies) {
    vde_shape *cube = new_cube();
    int added = 0;
    CHECK(vde_world_new(NULL, &world) == VDE_OK);
    for (int at = 0; at < bodies; at++) {
        const vde_pose pose = moved(2 * (at % 400), 2 * (at / 400), 0);
        added += vde_world_add(world, cube, &pose, NULL) == VDE_OK;
    }
    CHECK(added == bodies);
    vde_shape_release(cube);
}

static void while_settings_change(void) {
    pthread_t thread;
    int holds = 1;
    make_world(1);
    CHECK(!pthread_create(&thread, NULL, keep_changing_settings, NULL));
    for (int round = 0; round < 200 && holds; round++) holds = holds_in_fork(read_and_change_settings);
    CHECK(holds);
    __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
    CHECK(!pthread_join(thread, NULL) && vde_set_thread_pool(NULL, NULL) == VDE_OK);
    vde_world_free(world);
}

static void *ask_first(void *holds) {
    __atomic_store_n(&has_started, 1, __ATOMIC_RELAXED);
    return *(int *)holds = rays_hit(), NULL;
}

/* The first query of a large world builds its tree, which takes some tens of milliseconds. */
static void while_a_tree_is_built(useconds_t delay) {
    pthread_t thread;
    int holds = 0;
    make_world(160000);
    has_started = 0;
    CHECK(!pthread_create(&thread, NULL, ask_first, &holds));
    while (!__atomic_load_n(&has_started, __ATOMIC_RELAXED)) usleep(100);
    usleep(delay);
    CHECK(holds_in_fork(rays_hit));
    CHECK(!pthread_join(thread, NULL) && holds);
    vde_world_free(world);
}

int main(void) {
    while_settings_change();
    while_a_tree_is_built(1000);
    while_a_tree_is_built(8000);
    return finish();
}
