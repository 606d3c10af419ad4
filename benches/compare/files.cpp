#include "files.hpp"

#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

namespace compare {
namespace {

std::string contents(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error(path + ": cannot be read");
    std::ostringstream all;
    all << file.rdbuf();
    return all.str();
}

std::istream &operator>>(std::istream &text, Point3D &point) { return text >> point.x >> point.y >> point.z; }

Part welded(const std::vector<Point3D> &corners) {
    Part part;
    std::map<std::array<double, 3>, std::uint32_t> indices;
    part.triangles.resize(corners.size() / 3);
    for (std::size_t i = 0; i < corners.size(); i++) {
        const auto [at, is_new] =
            indices.insert({{corners[i].x, corners[i].y, corners[i].z}, std::uint32_t(part.vertices.size())});
        if (is_new) part.vertices.push_back(corners[i]);
        part.triangles[i / 3][i % 3] = at->second;
    }
    return part;
}

} // namespace

Part read_stl(const std::string &path) {
    // A binary file has a title of 80 bytes and a count, and then 50 bytes for each triangle, with its normal first.
    const std::string data = contents(path);
    std::uint32_t count = 0;
    if (data.size() >= 84) std::memcpy(&count, &data[80], sizeof count);
    std::vector<Point3D> corners;
    bool is_whole = true;
    if (data.size() == 84 + 50 * std::size_t(count)) {
        for (std::size_t i = 0; i < 3 * std::size_t(count); i++) {
            float xyz[3];
            std::memcpy(xyz, &data[96 + 50 * (i / 3) + 12 * (i % 3)], sizeof xyz);
            is_whole &= std::isfinite(corners.emplace_back(xyz[0], xyz[1], xyz[2]).norm());
        }
    } else {
        std::istringstream text(data);
        for (std::string word; text >> word;)
            if (word == "vertex") is_whole &= bool(text >> corners.emplace_back());
    }
    if (!is_whole || corners.empty() || corners.size() % 3) throw std::runtime_error(path + ": is no whole STL file");
    return welded(corners);
}

Assembly read_scene(const std::string &path) {
    std::istringstream text(contents(path));
    const auto demand = [&](bool holds, const std::string &what) {
        if (!holds || !text) throw std::runtime_error(path + ": expected " + what + "; see --help");
    };
    const auto record = [&](const std::string &keyword, bool has_name) {
        std::string word, name;
        std::size_t number = 0;
        text >> word;
        if (has_name) text >> name;
        demand(text >> number && word == keyword, "a line that starts with \"" + keyword + '"');
        return number;
    };
    Assembly scene;
    for (std::size_t left = record("parts", false); left > 0; left--) {
        Part &part = scene.parts.emplace_back();
        std::size_t vertices = record("part", true), triangles = 0;
        demand(text >> triangles && triangles > 0, "a part with triangles");
        for (; vertices > 0; vertices--) demand(bool(text >> part.vertices.emplace_back()), "a vertex");
        for (; triangles > 0; triangles--)
            for (std::uint32_t &index : part.triangles.emplace_back())
                demand(text >> index && index < part.vertices.size(), "the index of a vertex");
    }
    for (std::size_t left = record("bodies", false); left > 0; left--) {
        const std::size_t part = record("body", true);
        demand(part < scene.parts.size(), "the index of a part");
        scene.part_of.push_back(std::uint32_t(part));
        for (auto &row : scene.poses.emplace_back().m)
            for (double &entry : row) demand(bool(text >> entry), "a pose");
    }
    return scene;
}

} // namespace compare
