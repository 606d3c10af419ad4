// vde-clash: lists the parts of an assembly that clash, touch or are too close.
//
// The layers, of which each uses only those before it: base, model, then read, parts and report, then picture.
#include "arguments.hpp"
#include "base/formats.hpp"
#include "base/signals.hpp"
#include "base/terminal.hpp"
#include "built_in.hpp"
#include "estimates.hpp"
#include "report/output.hpp"

#include <algorithm>
#include <tuple>

using namespace vde::collision;

namespace {

enum ExitStatus { all_clear = 0, has_clash = 1, has_failed = 2 };

/// Many programs write millimetres into glTF.
void question_metres(const Assembly &assembly, const std::vector<Input> &inputs, Diagnostics &diagnostics) {
    const AABB3D box = assembly.bounds();
    const double metres = (box.max - box.min).norm() / 1000;
    const auto is_in_metres = [](const Input &input) { return format_of(input.file) == Format::gltf && !input.unit; };
    if (const auto gltf = std::find_if(inputs.begin(), inputs.end(), is_in_metres); gltf != inputs.end() && metres > 20)
        diagnostics.warn(gltf->file +
                         printed(": glTF is in metres, which makes the assembly %.0f m across; say --unit m "
                                 "if that is right, or --unit mm",
                                 metres));
}

Assembly read_assembly(const Arguments &arguments, Diagnostics &diagnostics) {
    const std::vector<Input> &inputs = arguments.inputs;
    const auto is_gltf = [](const Input &input) { return format_of(input.file) == Format::gltf; };
    const Assembly assembly{assemble(read_models(inputs, arguments.reading, diagnostics), arguments.parts,
                                     arguments.check.tolerance, diagnostics),
                            std::all_of(inputs.begin(), inputs.end(), is_gltf)};
    question_metres(assembly, inputs, diagnostics);
    if (assembly.parts.empty() && diagnostics.omissions().empty())
        diagnostics.omit({inputs[0].file, "", "no part is left to check"});
    if (assembly.parts.size() == 1) diagnostics.warn("there is only one part, so nothing can clash");
    return assembly;
}

std::function<bool(std::size_t, std::size_t)> progress(const char *stage) {
    return [stage](std::size_t done, std::size_t total) {
        show_progress(stage, total ? double(done) / double(total) : 1);
        return true;
    };
}

/// Adds what the reports want to know of the findings of one kind.
void describe(const World &world, ClashKind kind, const Arguments &arguments, std::vector<Finding> &findings) {
    std::uint32_t wanted = arguments.json.empty() ? 0 : VDE_DETAIL_REGIONS;
    if (arguments.wants_volumes) wanted |= kind == ClashKind::clash ? VDE_DETAIL_VOLUME : VDE_DETAIL_PATCHES;
    if (!arguments.bodies.empty()) wanted |= VDE_DETAIL_BODY;
    DescribeOptions options{std::vector<BodyPair>(), progress("measuring")};
    std::vector<Finding *> chosen;
    for (Finding &found : findings)
        if (wanted && found.kind == kind) options.pairs->push_back({found.a, found.b}), chosen.push_back(&found);
    std::vector<ClashDetails> details = world.describe(wanted, options);
    for (std::size_t i = 0; i < chosen.size(); i++) {
        if (arguments.wants_volumes && kind == ClashKind::clash) chosen[i]->common = details[i].common;
        if (arguments.wants_volumes && kind == ClashKind::contact) chosen[i]->area = details[i].area;
        chosen[i]->body = details[i].body;
        chosen[i]->regions = std::move(details[i].regions);
    }
}

/// Worst first: the deepest clashes, then contacts, then the narrowest gaps.
std::vector<Finding> check(const Assembly &assembly, const Arguments &arguments) {
    // Bodies are numbered in the order added, so a body is also an index into the parts.
    World world;
    for (const Part &part : assembly.parts) world.add(part.shape(), part.pose);
    ClashOptions options = arguments.check;
    options.progress = progress("checking");
    std::vector<Finding> findings;
    for (const Clash &found : world.check(options)) findings.push_back({found});
    for (const ClashKind kind : {ClashKind::clash, ClashKind::contact, ClashKind::clearance})
        describe(world, kind, arguments, findings);
    std::stable_sort(findings.begin(), findings.end(), [](const Clash &x, const Clash &y) {
        return std::tuple(x.kind, x.gap) < std::tuple(y.kind, y.gap);
    });
    return findings;
}

void warn_of_missing_bodies(const std::vector<Finding> &findings, Diagnostics &diagnostics) {
    const auto has_none = [](const Finding &found) { return found.kind == ClashKind::clash && !found.body; };
    if (const auto count = std::size_t(std::count_if(findings.begin(), findings.end(), has_none)))
        diagnostics.warn("--bodies leaves out " + counted(count, "clash", "clashes") +
                         " whose triangles share no volume, such as a crossing of sheets or a press fit");
}

ExitStatus run(const Arguments &arguments) {
    if (arguments.wants_help || arguments.wants_version) {
        print(arguments.wants_help ? help : "vde-clash " + std::string(vde_version()) + '\n');
        return all_clear;
    }
    std::vector<Output> outputs;
    std::vector<std::function<std::string(const Report &)>> writers;
    const auto add_output = [&](const Output &output, auto writer) {
        if (output.file.empty()) return;
        outputs.push_back(output);
        writers.push_back(writer);
    };
    add_output({"--json", arguments.json, is_json_report},
               [&](const Report &report) { return as_json(report, arguments.wants_timings); });
    add_output({"--csv", arguments.csv, is_csv_report}, as_csv);
    add_output({"--bodies", arguments.bodies, is_glb_report}, as_glb);
    add_output({"--picture", arguments.picture, is_picture},
               [&](const Report &report) { return as_png(draw(report, arguments.view)); });
    if (!arguments.picture.empty()) require_pictures();
    require_writable(outputs);

    set_thread_count(arguments.reading.thread_count);
    Diagnostics diagnostics;
    const Assembly assembly =
        arguments.inputs.empty() ? diagnostics.checking.time(built_in_assembly) : read_assembly(arguments, diagnostics);
    const Report report{assembly, arguments.check,
                        diagnostics.checking.time([&] { return check(assembly, arguments); }), arguments.wants_volumes,
                        diagnostics};
    if (!arguments.bodies.empty()) warn_of_missing_bodies(report.findings, diagnostics);
    if (!arguments.inputs.empty()) warn_of_estimates(assembly, diagnostics);
    for (std::size_t i = 0; i < outputs.size(); i++) outputs[i].bytes = writers[i](report);
    const std::string table = as_table(report);
    hide_progress();
    save(outputs);
    print(table);

    if (report.count(ClashKind::clash) > 0) return has_clash;
    if (report.is_complete() || arguments.allows_incomplete) return all_clear;
    tell("no clash was found, but not everything was checked; --allow-incomplete accepts that");
    return has_failed;
}

} // namespace

int main(int argc, char **argv) try {
    handle_signals();
    return run(parse_arguments(start_terminal(argc, argv)));
} catch (const std::bad_alloc &) {
    hide_progress();
    write_error("vde-clash: out of memory\n");
    return has_failed;
} catch (const std::exception &error) {
    tell(error.what());
    return has_failed;
}
