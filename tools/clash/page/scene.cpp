#include "scene.hpp"
#include "../base/terminal.hpp"
#include "../parts/topology.hpp"
#include "../report/packing.hpp"

#include <algorithm>

using namespace vde::collision;

namespace {

/// Once the findings' own triangles have taken this many bytes, the rest are drawn without them.
constexpr std::size_t most_detail_bytes = 48 << 20;

class SceneWriter {
public:
    std::string words;

    /// Returns its span: the index of the first word, and their number.
    template <class Number> Json add(const std::vector<Number> &numbers) {
        const std::size_t start = words.size() / 4;
        for (const Number number : numbers) append_word(words, number);
        return {start, numbers.size()};
    }

    /// The triangles keep their order. They are measured from their middle, so that single precision is enough.
    Json add_mesh(const std::vector<Triangle3D> &triangles) {
        if (triangles.empty()) return nullptr;
        std::vector<Point3D> corners;
        for (const Triangle3D &t : triangles) corners.insert(corners.end(), {t.v0, t.v1, t.v2});
        AABB3D box{corners[0], corners[0]};
        for (const Point3D &corner : corners) box = around(box, {corner, corner});
        const Point3D middle = (box.min + box.max) / 2;
        std::vector<float> positions;
        std::vector<std::uint32_t> indices = weld(corners);
        for (std::size_t i = 0; i < indices.size(); i++) {
            const bool is_first = indices[i] == i;
            indices[i] = is_first ? std::uint32_t(positions.size() / 3) : indices[indices[i]];
            const Vector3D p = corners[i] - middle;
            if (is_first) positions.insert(positions.end(), {float(p.x), float(p.y), float(p.z)});
        }
        return {{"middle", triple(middle)}, {"positions", add(positions)}, {"indices", add(indices)}};
    }
};

/// Where the faces of two parts are within `reach` of each other.
std::vector<Triangle3D> patch_triangles(const Part &a, const Part &b, double reach) {
    std::vector<Triangle3D> triangles;
    if (const auto details = check_details(a.shape(), a.pose, b.shape(), b.pose, VDE_DETAIL_PATCHES, {reach}))
        for (const ContactPatch &patch : details->patches)
            for (const auto &polygon : patch.polygons)
                for (std::size_t i = 2; i < polygon.size(); i++)
                    triangles.push_back({polygon[0], polygon[i - 1], polygon[i]});
    return triangles;
}

/// The common body of a clash, or the patch of a contact. A press fit is shallower than the triangles are coarse, so
/// its body would be ragged or absent. It gets the patch in which its faces meet.
void add_overlap(Json &row, const Finding &found, const Report &report, SceneWriter &writer) {
    const Part &a = report.assembly.parts[found.a], &b = report.assembly.parts[found.b];
    const bool is_clash = found.kind == ClashKind::clash;
    const bool is_press_fit = is_clash && found.depth < a.geometry->deflection + b.geometry->deflection;
    if (is_press_fit || found.kind == ClashKind::contact) {
        const double reach = is_clash ? 1.5 * found.depth : judged_with(found.judged_by, report.options).tolerance;
        row["patch"] = writer.add_mesh(patch_triangles(a, b, reach));
    }
    if (!is_clash || (is_press_fit && !row["patch"].is_null())) return;
    if (const auto body = found.body ? found.body : common_body(a.shape(), a.pose, b.shape(), b.pose))
        row["body"] = writer.add_mesh(mesh_triangles(*body));
}

/// The triangles of one side of a finding. A B-rep needs none, since the report names its faces.
std::vector<std::uint32_t> side_triangles(const Finding &found, const Part &part,
                                          std::vector<std::uint32_t> ClashRegion::*side) {
    std::set<std::uint32_t> all;
    if (part.geometry->face_numbers.empty())
        for (const ClashRegion &region : found.regions) all.insert((region.*side).begin(), (region.*side).end());
    return {all.begin(), all.end()};
}

Json finding_rows(const Report &report, SceneWriter &writer) {
    const std::vector<Finding> &findings = report.findings;
    // The first of each group comes before any repeat.
    std::vector<std::size_t> order(findings.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(), [&](std::size_t i) { return findings[i].group == i; });
    const std::size_t limit = writer.words.size() + most_detail_bytes;
    Json rows = Json::array();
    for (std::size_t done = 0; done < order.size(); done++) {
        show_progress("drawing", double(done) / double(order.size()));
        const Finding &found = findings[order[done]];
        Json &row = rows[order[done]];
        row = {{"normal", triple(found.normal)}};
        if (writer.words.size() > limit) continue;
        row["triangles"] = {
            writer.add(side_triangles(found, report.assembly.parts[found.a], &ClashRegion::triangles_a)),
            writer.add(side_triangles(found, report.assembly.parts[found.b], &ClashRegion::triangles_b))};
        add_overlap(row, found, report, writer);
    }
    return rows;
}

} // namespace

Scene scene_of(const Report &report, double turn, double tilt) {
    SceneWriter writer;
    Json geometries = Json::array(), parts = Json::array();
    std::map<const Geometry *, std::size_t> numbers;
    for (const Part &part : report.assembly.parts) {
        const auto [number, is_new] = numbers.try_emplace(part.geometry.get(), numbers.size());
        if (is_new) {
            geometries.push_back(writer.add_mesh(mesh_triangles(part.shape())));
            geometries.back()["faces"] = writer.add(part.geometry->face_numbers);
        }
        const auto &[axes, shift] = Placement::of(part.pose);
        parts.push_back({{"geometry", number->second},
                         {"axes", {triple(axes[0]), triple(axes[1]), triple(axes[2])}},
                         {"shift", triple(shift)}});
    }
    const Json top = {{"up", report.assembly.is_y_up ? "y" : "z"},
                      {"turn", turn},
                      {"tilt", tilt},
                      {"geometries", std::move(geometries)},
                      {"parts", std::move(parts)},
                      {"findings", finding_rows(report, writer)}};
    return {top.dump(), std::move(writer.words)};
}
