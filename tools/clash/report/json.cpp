// The JSON report. Later versions only add fields.
#include "../base/text.hpp"
#include "packing.hpp"
#include "report.hpp"

#include <istream>
#include <set>

using namespace vde::collision;

namespace {

/// An array with one line for each item, so that two reports can be compared line by line. Only one item is a tree of
/// values at a time, which keeps a large report small in memory.
template <class Item, class Convert> std::string rows(const std::vector<Item> &items, Convert convert) {
    std::string text = "[";
    for (const Item &item : items) text += (&item == items.data() ? "\n    " : ",\n    ") + Json(convert(item)).dump();
    return text + (items.empty() ? "]" : "\n  ]");
}

Json text_or_null(const std::string &text) { return text.empty() ? Json() : Json(text); }

Json part_row(const Part &part) {
    return {{"name", part.name},
            {"file", text_or_null(part.file)},
            {"deflection", part.geometry->deflection},
            {"solid", part.geometry->is_solid},
            {"box", {triple(part.bounds.min), triple(part.bounds.max)}}};
}

/// Adds the numbers of the faces that some triangles are on. A mesh has none.
void add_faces(std::set<int> &faces, const Part &part, const std::vector<std::uint32_t> &triangles) {
    for (const std::uint32_t triangle : triangles)
        if (const int face = part.geometry->face_number(triangle)) faces.insert(face);
}

Json omission_row(const Omission &omission) {
    return {{"file", omission.file}, {"name", text_or_null(omission.part)}, {"cause", omission.cause}};
}

Json severity_fields(const Severity &severity) {
    return {{"kind", kind_name(severity.kind)},
            {"depth", severity.depth},
            {"distance", severity.distance},
            {"gap", severity.gap}};
}

Json rule_row(const Rule &rule, const Report::Hidden &hidden) {
    const auto length = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
    return {{"file", rule.file},
            {"line", rule.line},
            {"a", rule.a},
            {"b", rule.b},
            {"exact", rule.is_exact},
            {"ignore", rule.is_ignored},
            {"tolerance", length(rule.tolerance)},
            {"clearance", length(rule.clearance)},
            {"why", text_or_null(rule.why)},
            {"hidden", hidden.findings},
            {"hidden_clashes", hidden.clashes}};
}

Json gone_row(const GoneFinding &gone, const Baseline &baseline) {
    Json row = severity_fields(gone.severity);
    row["a"] = {{"name", baseline.parts[gone.a].name}, {"point", triple(gone.point_a)}};
    row["b"] = {{"name", baseline.parts[gone.b].name}, {"point", triple(gone.point_b)}};
    if (!gone.cause.empty()) row["cause"] = gone.cause;
    return row;
}

} // namespace

std::string as_json(const Report &report, bool with_timings) {
    const auto side = [&](std::uint32_t index, std::uint32_t triangle, const Point3D &point) {
        const Part &part = report.assembly.parts[index];
        const int face = part.geometry->face_number(triangle);
        return Json{
            {"part", index}, {"name", part.name}, {"face", face ? Json(face) : Json()}, {"point", triple(point)}};
    };
    const auto finding_row = [&](const Finding &found) {
        Json row = severity_fields(found.severity());
        row["gap_error"] = found.gap_error;
        row["notes"] = notes(found);
        row["a"] = side(found.a, found.triangle_a, found.point_a);
        row["b"] = side(found.b, found.triangle_b, found.point_b);
        if (found.common) {
            row["volume"] = found.common->volume;
            row["volume_error"] = found.common->volume_error;
            row["centroid"] = found.common->volume > 0 ? triple(found.common->centroid) : Json();
        }
        if (found.area) row["area"] = *found.area;
        std::set<int> all[2];
        for (const ClashRegion &region : found.regions) {
            std::set<int> faces[2];
            add_faces(faces[0], report.assembly.parts[found.a], region.triangles_a);
            add_faces(faces[1], report.assembly.parts[found.b], region.triangles_b);
            for (const int k : {0, 1}) all[k].insert(faces[k].begin(), faces[k].end());
            row["regions"].push_back({{"gap", region.gap},
                                      {"box", {triple(region.aabb.min), triple(region.aabb.max)}},
                                      {"a", {{"faces", faces[0]}, {"point", triple(region.point_a)}}},
                                      {"b", {{"faces", faces[1]}, {"point", triple(region.point_b)}}}});
        }
        row["a"]["faces"] = all[0];
        row["b"]["faces"] = all[1];
        row["group"] = found.group + 1;
        if (found.judged_by) row["rule"] = report.scope.index_of(found.judged_by) + 1;
        if (found.status) row["status"] = status_name(*found.status);
        if (found.was) row["was"] = severity_fields(*found.was);
        return row;
    };
    std::string text;
    const auto add = [&](const char *key, const std::string &value) {
        text.append(text.empty() ? "{\n  " : ",\n  ").append(Json(key).dump()).append(": ").append(value);
    };
    const Diagnostics &said = report.diagnostics;
    add("version", Json(vde_version()).dump());
    add("unit", Json("mm").dump());
    add("tolerance", Json(report.options.tolerance).dump());
    add("clearance", Json(report.options.clearance).dump());
    add("parts", rows(report.assembly.parts, part_row));
    add("findings", rows(report.findings, finding_row));
    add("missing", rows(said.omissions(), omission_row));
    add("warnings", rows(said.warnings(), [](const std::string &warning) { return warning; }));
    const Scope &scope = report.scope;
    const Selection &chosen = scope.selection;
    add("selection",
        Json{{"set_a", chosen.set_a}, {"set_b", chosen.set_b}, {"ignore", chosen.ignore}, {"as_one", chosen.as_one}}
            .dump());
    add("ignored", rows(scope.ignored(), [](const Part &part) { return part.name; }));
    const std::vector<Report::Hidden> hidden = report.hidden_by_rule();
    add("rules",
        rows(scope.rules.list, [&](const Rule &rule) { return rule_row(rule, hidden[scope.index_of(&rule)]); }));
    if (report.comparison) {
        const Baseline &old = report.comparison->baseline;
        const auto old_row = [&](const GoneFinding &gone) { return gone_row(gone, old); };
        add("baseline", Json{{"file", old.file}, {"tolerance", old.tolerance}, {"clearance", old.clearance}}.dump());
        add("resolved", rows(report.comparison->resolved, old_row));
        add("not_compared", rows(report.comparison->not_compared, old_row));
    }
    if (with_timings)
        add("seconds", Json{{"read", said.reading.seconds},
                            {"tessellate", said.tessellating.seconds},
                            {"check", said.checking.seconds}}
                           .dump());
    return text + "\n}\n";
}

bool is_json_report(std::istream &file) {
    // Only the top level is kept. A report that a formatter has rewritten is still one.
    const auto is_top_level = [](int depth, Json::parse_event_t, Json &) { return depth <= 1; };
    const Json top = Json::parse(file, is_top_level, /* allow_exceptions */ false);
    return top.is_object() && top.contains("tolerance") && top.contains("parts") && top.contains("findings");
}
