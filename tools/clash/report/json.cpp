// The JSON report. Later versions only add fields.
#include "../base/text.hpp"
#include "report.hpp"

#include <nlohmann/json.hpp>

#include <istream>
#include <set>

using namespace vde::collision;

namespace {

using Json = nlohmann::ordered_json;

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
            {"solid", part.geometry->is_solid}};
}

Json triple(const Point3D &point) { return {point.x, point.y, point.z}; }

/// Adds the numbers of the faces that some triangles are on. A mesh has none.
void add_faces(std::set<int> &faces, const Part &part, const std::vector<std::uint32_t> &triangles) {
    for (const std::uint32_t triangle : triangles)
        if (const int face = part.geometry->face_number(triangle)) faces.insert(face);
}

Json omission_row(const Omission &omission) {
    return {{"file", omission.file}, {"name", text_or_null(omission.part)}, {"cause", omission.cause}};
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
        Json row{{"kind", kind_name(found)},
                 {"depth", found.depth},
                 {"distance", found.distance},
                 {"gap", found.gap},
                 {"gap_error", found.gap_error},
                 {"notes", notes(found)},
                 {"a", side(found.a, found.triangle_a, found.point_a)},
                 {"b", side(found.b, found.triangle_b, found.point_b)}};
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
