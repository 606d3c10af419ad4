#include "repeats.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

using namespace vde::collision;

namespace {

/// Numbers the sorts of part. Two parts are of one sort if their own names differ only in digits, and their areas
/// agree. Unlike shared triangles, that also finds the copies in a format that has no instances.
class Sorts {
public:
    std::size_t of(const Part &part) {
        std::string name = own_name(part.name);
        name.erase(std::remove_if(name.begin(), name.end(), [](char c) { return c >= '0' && c <= '9'; }), name.end());
        std::map<double, std::size_t> &by_area = sorts_[name];
        const double area = area_of(*part.geometry);
        const auto near = by_area.lower_bound(area * (1 - area_slack));
        if (near != by_area.end() && near->first <= area * (1 + area_slack)) return near->second;
        return by_area[area] = count_++;
    }

private:
    /// Two tessellations of one solid differ by about this much.
    static constexpr double area_slack = 1e-3;

    double area_of(const Geometry &geometry) {
        const auto [known, is_new] = areas_.try_emplace(&geometry);
        if (is_new)
            for (const Triangle3D &t : mesh_triangles(geometry.shape))
                known->second += (t.v1 - t.v0).cross(t.v2 - t.v0).norm() / 2;
        return known->second;
    }

    std::map<const Geometry *, double> areas_;
    std::map<std::string, std::map<double, std::size_t>> sorts_;
    std::size_t count_ = 0;
};

/// Whether two gaps agree within their error, and in any case within the tolerance.
bool has_same_gap(const Finding &first, const Finding &other, double tolerance) {
    const double rounding = 1e-9 + 1e-6 * std::abs(first.gap);
    return std::abs(other.gap - first.gap) <= rounding + std::clamp(first.gap_error, tolerance / 10, tolerance);
}

} // namespace

void group_repeats(std::vector<Finding> &findings, const Assembly &assembly, const ClashOptions &options) {
    Sorts sorts;
    // The first finding of the latest group that has these in common. The gaps only grow, so no earlier one is nearer.
    std::map<std::tuple<std::size_t, std::size_t, ClashKind, std::uint32_t, std::optional<Status>, const Rule *>,
             std::size_t>
        firsts;
    for (std::size_t i = 0; i < findings.size(); i++) {
        Finding &found = findings[i];
        const std::size_t a = sorts.of(assembly.parts[found.a]), b = sorts.of(assembly.parts[found.b]);
        std::size_t &first =
            firsts
                .try_emplace({std::min(a, b), std::max(a, b), found.kind, found.flags, found.status, found.judged_by},
                             i)
                .first->second;
        if (!has_same_gap(findings[first], found, judged_with(found.judged_by, options).tolerance)) first = i;
        found.group = first;
    }
}
