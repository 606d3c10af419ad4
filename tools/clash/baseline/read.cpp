// Only the fields of the first release are required, and unknown ones are skipped.
#include "../base/files.hpp"
#include "../base/text.hpp"
#include "baseline.hpp"

#include <nlohmann/json.hpp>

using namespace vde::collision;

namespace {

/// A value of the report, with the way to it for messages.
struct Field {
    const nlohmann::ordered_json &value;
    std::string path;

    void require(bool is_right, const char *wanted) const {
        if (!is_right) throw std::runtime_error(path + " is not " + wanted);
    }

    bool has(const char *key) const { return value.contains(key) && !value[key].is_null(); }

    Field operator[](const char *key) const {
        const std::string inner = (path.empty() ? "" : path + '.') + key;
        if (!has(key)) throw std::runtime_error("is not a JSON report of vde-clash: it has no " + inner);
        return {value[key], inner};
    }

    std::vector<Field> items() const {
        require(value.is_array(), "a list");
        std::vector<Field> all;
        for (const auto &item : value) all.push_back({item, path + '[' + std::to_string(all.size()) + ']'});
        return all;
    }

    double number() const { return require(value.is_number(), "a number"), value.get<double>(); }
    std::string text() const { return require(value.is_string(), "text"), value.get<std::string>(); }

    std::vector<std::string> texts() const {
        std::vector<std::string> all;
        for (const Field &item : items()) all.push_back(item.text());
        return all;
    }

    Point3D point() const {
        const std::vector<Field> xyz = items();
        require(xyz.size() == 3, "a point");
        const Point3D read{xyz[0].number(), xyz[1].number(), xyz[2].number()};
        require(read.norm() <= 1e31, "within the limit of 1e30");
        return read;
    }

    AABB3D box() const {
        const std::vector<Field> corners = items();
        require(corners.size() == 2, "a box");
        const Point3D low = corners[0].point(), high = corners[1].point();
        return around({low, low}, {high, high});
    }

    std::uint32_t index(std::size_t count) const {
        require(value.is_number_unsigned() && value.get<std::size_t>() < count, "the index of a part");
        return value.get<std::uint32_t>();
    }

    ClashKind kind() const {
        const std::string name = text();
        require(name == "clash" || name == "contact" || name == "clearance", "clash, contact or clearance");
        return name == "clash" ? ClashKind::clash : name == "contact" ? ClashKind::contact : ClashKind::clearance;
    }
};

/// The first release states no error, but promises this much of the true depth.
constexpr double least_depth_share = 0.92;

OldFinding parse_finding(const Field &row, std::size_t part_count) {
    const double depth = row["depth"].number(), distance = row["distance"].number();
    const double gap = row.has("gap") ? row["gap"].number() : depth > 0 ? -depth : distance;
    const Field a = row["a"], b = row["b"];
    return {{row["kind"].kind(), depth, distance, gap},
            a["part"].index(part_count),
            b["part"].index(part_count),
            a["point"].point(),
            b["point"].point(),
            row.has("gap_error") ? row["gap_error"].number() : depth / least_depth_share - depth};
}

Baseline parse_baseline(const Field &top, const std::string &file) {
    const std::vector<Field> findings = top["findings"].items();
    top["unit"].require(top["unit"].text() == "mm", "mm");
    Baseline baseline{valid_utf8(file), top["tolerance"].number(), top["clearance"].number()};
    if (top.has("selection")) {
        const Field given = top["selection"];
        baseline.selection = {given["set_a"].texts(), given["set_b"].texts(), given["ignore"].texts(),
                              given["as_one"].texts()};
    }
    for (const Field &row : top["parts"].items())
        baseline.parts.push_back({row["name"].text(), row.has("box") ? std::optional(row["box"].box()) : std::nullopt});
    for (const Field &row : findings) {
        const OldFinding &found = baseline.findings.emplace_back(parse_finding(row, baseline.parts.size()));
        baseline.parts[found.a].points.push_back(found.point_a);
        baseline.parts[found.b].points.push_back(found.point_b);
    }
    return baseline;
}

} // namespace

Baseline read_baseline(const std::string &file) try {
    const std::string text = read_utf8(file);
    if (text.empty()) throw std::runtime_error("is empty");
    return parse_baseline({nlohmann::ordered_json::parse(text), ""}, file);
} catch (const nlohmann::json::exception &error) {
    // The library's message starts with its own code, in brackets.
    const std::string cause = error.what();
    throw std::runtime_error("--baseline " + file + ": is not JSON:" + cause.substr(cause.find(']') + 1));
} catch (const std::runtime_error &error) {
    throw std::runtime_error("--baseline " + file + ": " + error.what());
}
