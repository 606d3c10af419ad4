// Lists the parts of an assembly that clash, touch or are too close.
#include "assembly.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <tuple>

using namespace vde::collision;

namespace {

const std::string usage = "usage: clash [--tolerance MM] [--clearance MM] [FILE.step]";

struct Arguments {
    ClashOptions options{0.1, 1};
    std::optional<std::string> file;
};

Arguments parse(int argc, char **argv) {
    Arguments arguments;
    for (int i = 1; i < argc; i++) {
        const std::string word = argv[i];
        if (word == "--tolerance" || word == "--clearance") {
            const char *text = ++i < argc ? argv[i] : "";
            char *end;
            const double value = std::strtod(text, &end);
            if (end == text || *end || !std::isfinite(value) || value < 0)
                throw std::runtime_error(word + " needs millimetres, 0 or more, not '" + text + "'");
            (word == "--tolerance" ? arguments.options.tolerance : arguments.options.clearance) = value;
        } else if (word[0] == '-' || arguments.file) {
            throw std::runtime_error("unexpected '" + word + "'\n" + usage);
        } else {
            arguments.file = word;
        }
    }
    return arguments;
}

Assembly load(const std::optional<std::string> &file) {
    if (!file) return built_in_assembly();
#ifdef CLASH_READS_STEP
    return read_step(*file);
#else
    throw std::runtime_error("this build reads no files: configure it with -DVDE_EXAMPLE_STEP=ON");
#endif
}

std::string notes(const Clash &clash) {
    return std::string(clash.is_duplicate() ? "  [duplicate]" : "") + (clash.is_contained() ? "  [contained]" : "") +
           (clash.is_crossing() ? "  [crossing]" : "") + (clash.has_open_mesh() ? "  [open mesh]" : "");
}

void print_table(const Assembly &assembly, const std::vector<Clash> &clashes) {
    int width = 6;
    for (const Clash &clash : clashes) width = std::max(width, int(assembly[clash.a].name.size()));
    std::printf("%-9s %9s %9s  %-*s  %s\n", "kind", "depth", "distance", width, "part A", "part B");
    for (const Clash &clash : clashes) {
        const char *kinds[] = {"", "clash", "contact", "clearance"};
        std::printf("%-9s %9.3f %9.3f  %-*s  %s%s\n", kinds[int(clash.kind)], clash.depth, clash.distance, width,
                    assembly[clash.a].name.c_str(), assembly[clash.b].name.c_str(), notes(clash).c_str());
    }
    std::printf("\n");
}

} // namespace

int main(int argc, char **argv) try {
    const auto [options, file] = parse(argc, argv);
    const Assembly assembly = load(file);

    // Bodies are numbered in the order added, so a body is also an index into the assembly.
    World world;
    for (const Instance &instance : assembly) world.add(instance.shape, instance.pose);
    std::vector<Clash> clashes = world.check(options);

    // Worst first: the deepest clashes, then contacts, then the narrowest gaps.
    std::stable_sort(clashes.begin(), clashes.end(), [](const Clash &x, const Clash &y) {
        return std::tuple(x.kind, -x.depth, x.distance) < std::tuple(y.kind, -y.depth, y.distance);
    });
    std::printf("vde-collision %s (%s): %zu parts, tolerance %g mm, clearance %g mm\n\n", vde_version(),
                vde_simd_name(), assembly.size(), options.tolerance, options.clearance);
    if (!clashes.empty()) print_table(assembly, clashes);
    const auto count = [&](ClashKind kind) {
        return std::count_if(clashes.begin(), clashes.end(), [&](const Clash &clash) { return clash.kind == kind; });
    };
    std::printf("%td clashes, %td contacts, %td within clearance\n", count(ClashKind::clash), count(ClashKind::contact),
                count(ClashKind::clearance));
    return count(ClashKind::clash) > 0 ? 1 : 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "clash: %s\n", error.what());
    return 2;
}
