// clash [FILE.step]: lists the parts of an assembly that meet.
#include "assembly.hpp"

#include <algorithm>
#include <cstdio>

using namespace vde::collision;

namespace {

Assembly load(int argc, char **argv) {
    if (argc == 1) return built_in_assembly();
    if (argc > 2 || argv[1][0] == '-') throw std::runtime_error("usage: clash [FILE.step]");
#ifdef CLASH_READS_STEP
    return read_step(argv[1]);
#else
    throw std::runtime_error("this build reads no files: configure it with -DVDE_EXAMPLE_STEP=ON");
#endif
}

} // namespace

int main(int argc, char **argv) try {
    const Assembly assembly = load(argc, argv);

    // Bodies are numbered in the order added, so a body is also an index into the assembly.
    World world;
    for (const Instance &instance : assembly) world.add(instance.shape, instance.pose);
    const std::vector<BodyPair> pairs = world.collisions();

    std::printf("vde-collision %s (%s): %zu parts\n\n", vde_version(), vde_simd_name(), assembly.size());
    int width = 0;
    for (const BodyPair &pair : pairs) width = std::max(width, int(assembly[pair.a].name.size()));
    for (const BodyPair &pair : pairs)
        std::printf("%-*s  %s\n", width, assembly[pair.a].name.c_str(), assembly[pair.b].name.c_str());
    std::printf("\n%zu pairs meet\n", pairs.size());
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "clash: %s\n", error.what());
    return 2;
}
