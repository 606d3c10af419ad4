// The common bodies as a binary glTF file, which is in metres with y up.
#include "../base/text.hpp"
#include "packing.hpp"
#include "report.hpp"

#include <istream>
#include <map>

using namespace vde::collision;

namespace {

constexpr std::string_view generator = R"("generator":"vde-clash")";

/// A body in single precision, measured from its own middle so that a small one far away keeps its shape.
struct PackedBody {
    using Vertex = std::array<float, 3>;

    Point3D middle;
    std::vector<Vertex> vertices;
    std::vector<std::uint32_t> indices;

    PackedBody(const Shape &body, bool is_y_up) {
        const auto converted = [&](const Point3D &p) { return (is_y_up ? p : Point3D{p.x, p.z, -p.y}) / 1000; };
        const AABB3D box = body.aabb({}).value();
        middle = converted((box.min + box.max) / 2);
        std::map<Vertex, std::uint32_t> numbers;
        for (const Triangle3D &triangle : mesh_triangles(body)) {
            std::vector<Vertex> corners;
            for (const Point3D &corner : {triangle.v0, triangle.v1, triangle.v2}) {
                const Vector3D p = converted(corner) - middle;
                corners.push_back({float(p.x), float(p.y), float(p.z)});
            }
            if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
            for (const Vertex &corner : corners) {
                const auto [known, is_new] = numbers.emplace(corner, std::uint32_t(vertices.size()));
                if (is_new) vertices.push_back(corner);
                indices.push_back(known->second);
            }
        }
    }
};

} // namespace

std::string as_glb(const Report &report) {
    Json top = {
        {"asset", {{"generator", "vde-clash"}, {"version", "2.0"}}}, {"scene", 0}, {"scenes", {Json::object()}}};
    std::string data;
    // Ends a view of the data from `start` on, and returns the number of its accessor.
    const auto add_accessor = [&](std::size_t start, int target, Json accessor) {
        accessor["bufferView"] = top["bufferViews"].size();
        top["bufferViews"].push_back(
            {{"buffer", 0}, {"byteOffset", start}, {"byteLength", data.size() - start}, {"target", target}});
        top["accessors"].push_back(accessor);
        return top["accessors"].size() - 1;
    };
    for (const Finding &found : report.findings) {
        if (!found.body) continue;
        const PackedBody body(found.body, report.assembly.is_y_up);
        if (body.indices.empty()) continue;
        std::size_t start = data.size();
        PackedBody::Vertex low = body.vertices[0], high = low;
        for (const auto &vertex : body.vertices)
            for (std::size_t k = 0; k < 3; k++) {
                append_word(data, vertex[k]);
                low[k] = std::min(low[k], vertex[k]), high[k] = std::max(high[k], vertex[k]);
            }
        const std::size_t positions = add_accessor(
            start, 34962,
            {{"componentType", 5126}, {"type", "VEC3"}, {"count", body.vertices.size()}, {"min", low}, {"max", high}});
        start = data.size();
        for (const std::uint32_t index : body.indices) append_word(data, index);
        const std::size_t indices =
            add_accessor(start, 34963, {{"componentType", 5125}, {"type", "SCALAR"}, {"count", body.indices.size()}});

        const std::string name = report.assembly.parts[found.a].name + " + " + report.assembly.parts[found.b].name;
        const std::size_t number = top["nodes"].size();
        const Json primitive = {{"attributes", {{"POSITION", positions}}}, {"indices", indices}, {"material", 0}};
        top["meshes"].push_back({{"name", name}, {"primitives", Json::array({primitive})}});
        top["nodes"].push_back(
            {{"name", name}, {"mesh", number}, {"translation", {body.middle.x, body.middle.y, body.middle.z}}});
        top["scenes"][0]["nodes"].push_back(number);
    }
    if (!data.empty()) {
        const Json red = {{"baseColorFactor", {0.85, 0.05, 0.05, 1}}, {"metallicFactor", 0}};
        top["materials"].push_back({{"name", "clash"}, {"pbrMetallicRoughness", red}});
        top["buffers"].push_back({{"byteLength", data.size()}});
    }
    std::string text = top.dump(), bytes = "glTF";
    text.append(-text.size() % 4, ' ');
    const std::size_t size = 20 + text.size() + (data.empty() ? 0 : 8 + data.size());
    if (size > UINT32_MAX)
        throw std::runtime_error("--bodies: the bodies are more than the 4 GB that a .glb file holds");
    for (const std::size_t word : {std::size_t(2), size, text.size()}) append_word(bytes, std::uint32_t(word));
    bytes += "JSON" + text;
    if (data.empty()) return bytes;
    append_word(bytes, std::uint32_t(data.size()));
    return bytes.append("BIN", 4) + data;
}

bool is_glb_report(std::istream &file) {
    std::string head(64, ' ');
    file.read(head.data(), std::streamsize(head.size()));
    return starts_with(head, "glTF") && contains(head, generator);
}
