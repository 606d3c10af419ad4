// vde-clash: lists the parts of an assembly that clash, touch or are too close.
#include "arguments.hpp"
#include "report.hpp"
#include "terminal.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <tuple>

using namespace vde::collision;

namespace {

/// Worst first: the deepest clashes, then contacts, then the narrowest gaps.
std::vector<Clash> check(const Assembly &assembly, ClashOptions options) {
    // Bodies are numbered in the order added, so a body is also an index into the parts.
    World world;
    for (const Instance &part : assembly.parts) world.add(part.shape, part.pose);

    const DeferredInterrupt interrupt;
    options.progress = [&](std::size_t done, std::size_t total) {
        show_progress("checking", total ? double(done) / double(total) : 1);
        return !interrupt.is_pending();
    };
    std::vector<Clash> findings = world.check(options);
    std::stable_sort(findings.begin(), findings.end(), [](const Clash &x, const Clash &y) {
        return std::tuple(x.kind, -x.depth, x.distance) < std::tuple(y.kind, -y.depth, y.distance);
    });
    return findings;
}

void write(std::ostream &stream, const std::string &name, const std::string &bytes) {
    if (!(stream << bytes << std::flush))
        throw std::runtime_error(name + ": cannot be written: " + std::strerror(errno));
}

void save(const std::string &file, const std::string &bytes) {
    std::ofstream stream(std::filesystem::u8path(file), std::ios::binary);
    write(stream, file, bytes);
}

int run(const Arguments &arguments) {
    if (arguments.wants_help || arguments.wants_version) {
        std::cout << (arguments.wants_help ? help : "vde-clash " + std::string(vde_version()) + '\n');
        return 0;
    }
    if (!arguments.picture.empty()) require_pictures();
    const Assembly assembly =
        arguments.files.empty() ? built_in_assembly() : read_assembly(arguments.files, arguments.reading);
    if (assembly.parts.size() == 1) warn("there is only one part, so nothing can clash");

    const Report report{assembly, arguments.check, check(assembly, arguments.check)};
    const std::string picture = arguments.picture.empty() ? "" : as_png(draw(report, arguments.view));
    hide_progress();
    {
        // Ctrl-C leaves no file half written.
        const DeferredInterrupt interrupt;
        if (!arguments.json.empty()) save(arguments.json, report.json());
        if (!arguments.csv.empty()) save(arguments.csv, report.csv());
        if (!arguments.picture.empty()) save(arguments.picture, picture);
    }
    write(std::cout, "the table", report.table());
    return report.count(ClashKind::clash) > 0 ? 1 : 0;
}

} // namespace

int main(int argc, char **argv) try {
    return run(parse_arguments(start_terminal(argc, argv)));
} catch (const std::exception &error) {
    tell(error.what());
    return 2;
}
