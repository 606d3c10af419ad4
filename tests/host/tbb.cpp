// Const queries from a host's TBB tasks, on a world whose pool is that same TBB. A thread that waits for the tasks of
// one batch takes other outer tasks meanwhile, since nothing is isolated here.
#include <vde/collision.h>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <cstdio>
#include <vector>

static int32_t on_tbb(void *, vde_task_fn run, void *task, std::size_t count) {
    tbb::parallel_for(std::size_t(0), count, [=](std::size_t) { run(task); });
    return 0;
}

int main() {
    constexpr int threads = 8, batches = 48, rounds = 20;
    vde_world_options options{};
    options.struct_size = sizeof options;
    options.thread_count = threads;
    options.parallel_for = on_tbb;
    vde_world *world = nullptr;
    vde_shape *ball = nullptr;
    if (VDE_FAILED(vde_world_new(&options, &world)) || VDE_FAILED(vde_shape_new_sphere(1, &ball)) ||
        VDE_FAILED(vde_world_add(world, ball, nullptr, nullptr)))
        return 2;

    const std::vector<vde_ray> rays(8192, {{0, 0, 3}, {0, 0, -1}});
    std::atomic<int> failures{0};
    const auto cast = [&](int) {
        std::vector<vde_ray_hit> hits(rays.size());
        const vde_status status = vde_world_raycast_batch(world, rays.data(), rays.size(), 0, 9, nullptr, hits.data());
        failures += status != VDE_OK || hits.back().t != 2;
    };
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena arena(threads);
    for (int round = 0; round < rounds; round++) arena.execute([&] { tbb::parallel_for(0, batches, cast); });
    vde_world_free(world);
    vde_shape_release(ball);
    std::printf("%d of %d batches failed\n", failures.load(), batches * rounds);
    return failures != 0;
}
