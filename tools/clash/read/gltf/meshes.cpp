#include "meshes.hpp"

#include <numeric>

namespace {

Point3D point_at(const std::vector<double> &xyz, std::size_t i) { return {xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]}; }

/// An attribute that has one element for each of `count` vertices. Empty if there is none of that name.
std::vector<double> attribute(const tinygltf::Model &model, const std::map<std::string, int> &attributes,
                              const std::string &name, std::size_t width, std::size_t count) {
    const auto found = attributes.find(name);
    if (found == attributes.end()) return {};
    std::vector<double> values = read_accessor(model, found->second, width);
    if (values.size() != width * count) fail("is not valid glTF: an attribute " + name + " has the wrong count");
    return values;
}

void skin(const tinygltf::Model &model, const tinygltf::Primitive &primitive, const std::vector<Placement> &joints,
          std::vector<Point3D> &vertices) {
    const std::size_t count = vertices.size();
    std::vector<Point3D> sums(count);
    std::vector<double> totals(count);
    for (int set = 0; primitive.attributes.count("JOINTS_" + std::to_string(set)); set++) {
        const auto indices = attribute(model, primitive.attributes, "JOINTS_" + std::to_string(set), 4, count),
                   weights = attribute(model, primitive.attributes, "WEIGHTS_" + std::to_string(set), 4, count);
        for (std::size_t i = 0; i < weights.size(); i++) {
            if (weights[i] == 0) continue;
            sums[i / 4] += item_at(joints, int(indices[i]), "joint").apply(vertices[i / 4]) * weights[i];
            totals[i / 4] += weights[i];
        }
    }
    // Rounded weights do not quite add up to 1.
    for (std::size_t i = 0; i < count; i++)
        if (totals[i] != 0) vertices[i] = sums[i] / totals[i];
}

std::vector<Point3D> vertices_of(const tinygltf::Model &model, const tinygltf::Primitive &primitive,
                                 const std::vector<double> &weights, const std::vector<Placement> &joints) {
    const std::vector<double> xyz = read_accessor(model, primitive.attributes.at("POSITION"), 3);
    std::vector<Point3D> vertices(xyz.size() / 3);
    for (std::size_t i = 0; i < vertices.size(); i++) vertices[i] = point_at(xyz, i);
    for (std::size_t target = 0; target < std::min(weights.size(), primitive.targets.size()); target++) {
        if (weights[target] == 0) continue;
        const std::vector<double> shifts = attribute(model, primitive.targets[target], "POSITION", 3, vertices.size());
        for (std::size_t i = 0; i < shifts.size() / 3; i++) vertices[i] += point_at(shifts, i) * weights[target];
    }
    if (!joints.empty()) skin(model, primitive, joints, vertices);
    return vertices;
}

} // namespace

Mesh MeshReader::read(const tinygltf::Mesh &mesh, const std::vector<double> &weights,
                      const std::vector<Placement> &joints) {
    Mesh all;
    for (const tinygltf::Primitive &primitive : mesh.primitives) {
        const int mode = primitive.mode;
        if (mode < 0 || mode > TINYGLTF_MODE_TRIANGLE_FAN)
            fail("is not valid glTF: it has the mode " + std::to_string(mode));
        if (mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.count("POSITION")) continue;
        const int accessor = primitive.attributes.at("POSITION");
        const std::size_t count = item_at(model_.accessors, accessor, "accessor").count;
        limits::triangles.enforce(double(count) / 3);
        std::vector<double> corners(primitive.indices < 0 ? count : 0);
        std::iota(corners.begin(), corners.end(), 0);
        if (primitive.indices >= 0) corners = read_accessor(model_, primitive.indices, 1);

        Vertices own;
        Vertices &vertices = weights.empty() && joints.empty() && corners.size() < count ? pools_[accessor] : own;
        if (vertices.points.empty()) vertices.points = vertices_of(model_, primitive, weights, joints);
        vertices.indices.resize(count, VDE_NO_INDEX);
        const auto at = [&](std::size_t i) {
            if (!(corners[i] >= 0 && corners[i] < double(count)))
                fail(printed("is not valid glTF: a triangle has vertex %.0f of %zu", corners[i], count));
            std::uint32_t &index = vertices.indices[std::size_t(corners[i])];
            if (index == VDE_NO_INDEX) {
                index = std::uint32_t(all.vertices.size());
                all.vertices.push_back(vertices.points[std::size_t(corners[i])]);
            }
            return index;
        };
        for (std::size_t i = 0; i + 2 < corners.size(); i += mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1) {
            const bool is_odd = mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2;
            all.triangles.push_back(
                {at(mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i), at(i + 1 + is_odd), at(i + 2 - is_odd)});
        }
        for (const double corner : corners)
            if (corner >= 0 && corner < double(count)) vertices.indices[std::size_t(corner)] = VDE_NO_INDEX;
        limits::triangles.enforce(double(all.triangles.size()));
    }
    return all;
}
