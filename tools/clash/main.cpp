// vde-clash: lists the parts of an assembly that clash, touch or are too close.
//
// The layers, of which each uses only those before it: base, model, then read, parts and scope, then check,
// baseline, report, picture and page.
#include "arguments.hpp"
#include "base/formats.hpp"
#include "base/signals.hpp"
#include "base/terminal.hpp"
#include "built_in.hpp"
#include "check/check.hpp"
#include "check/repeats.hpp"
#include "estimates.hpp"
#include "page/page.hpp"
#include "report/output.hpp"

#include <algorithm>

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

Report check(const Assembly &assembly, const Scope &scope, const std::optional<Baseline> &baseline,
             const Arguments &arguments, Diagnostics &diagnostics) {
    const WantedDetails wanted{/* regions */ !arguments.json.empty() || !arguments.html.empty(),
                               arguments.wants_volumes,
                               /* bodies */ !arguments.bodies.empty()};
    Outcome outcome =
        diagnostics.checking.time([&] { return check_assembly(assembly, scope, arguments.check, wanted); });
    std::optional<Comparison> comparison;
    if (baseline) comparison.emplace(compare(*baseline, outcome, assembly, scope, arguments.check, diagnostics));
    group_repeats(outcome.findings, assembly, arguments.check);
    return {std::move(outcome),      assembly,   scope, arguments.check, std::move(comparison),
            arguments.wants_volumes, diagnostics};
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
    add_output({"--html", arguments.html, is_html_report},
               [&](const Report &report) { return as_html(report, arguments.view); });
    if (!arguments.html.empty()) require_pages();
    if (!arguments.picture.empty()) require_pictures();
    require_writable(outputs);
    const Rules rules = read_rules(arguments.rules);
    std::optional<Baseline> baseline;
    if (!arguments.baseline.empty()) baseline = read_baseline(arguments.baseline);

    set_thread_count(arguments.reading.thread_count);
    Diagnostics diagnostics;
    Assembly assembly =
        arguments.inputs.empty() ? diagnostics.checking.time(built_in_assembly) : read_assembly(arguments, diagnostics);
    const Scope scope(assembly, arguments.selection, rules, diagnostics);
    if (arguments.wants_list) {
        hide_progress();
        print(as_tree(assembly, scope));
        return all_clear;
    }
    const Report report = check(assembly, scope, baseline, arguments, diagnostics);
    if (!arguments.bodies.empty()) warn_of_missing_bodies(report.findings, diagnostics);
    if (!arguments.inputs.empty()) warn_of_estimates(assembly, diagnostics);
    for (std::size_t i = 0; i < outputs.size(); i++) outputs[i].bytes = writers[i](report);
    const std::string table = as_table(report);
    hide_progress();
    save(outputs);
    print(table);

    if (report.has_failing_clash()) return has_clash;
    if (report.is_complete() || arguments.allows_incomplete) return all_clear;
    tell(std::string(baseline ? "no new or worse" : "no") +
         " clash was found, but not everything was checked; --allow-incomplete accepts that");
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
