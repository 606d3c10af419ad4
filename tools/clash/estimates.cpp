#include "estimates.hpp"

#include "base/text.hpp"

#include <map>

namespace {

std::string reason(const Geometry &geometry, const vde::collision::MeshDiagnosis &found) {
    const int face = geometry.face_number(found.open_triangle);
    const std::string place = face ? printed("face %d", face) : printed("triangle %u", found.open_triangle);
    if (found.boundary_edges > 0)
        return printed("it has holes or cracks along %u edges, first at ", found.boundary_edges) + place;
    return "its faces do not pair up into closed shells, first at " + place;
}

} // namespace

void warn_of_estimates(const Assembly &assembly, Diagnostics &diagnostics) {
    std::map<const Geometry *, std::size_t> instances;
    for (const Part &part : assembly.parts) instances[part.geometry.get()]++;
    for (const Part &part : assembly.parts) {
        const std::size_t count = std::exchange(instances[part.geometry.get()], 0);
        if (count == 0) continue;
        const std::string name = part.name + (count > 1 ? printed(" and %zu more like it", count - 1) : "");
        if (const auto &refused = part.geometry->refused_faces; !refused.empty())
            diagnostics.warn(printed("face %d", refused[0].first) +
                             (refused.size() > 1 ? printed(" and %zu more", refused.size() - 1) : "") + " of " + name +
                             " could only be checked by triangles: " + refused[0].second);
        // A sheet has no inside, and the reports mark it.
        if (!part.geometry->is_solid) continue;
        const auto found = diagnostics.checking.time([&] { return vde::collision::diagnose(part.shape()); });
        if (found.is_estimate)
            diagnostics.warn("the inside of " + name + " is an estimate: " + reason(*part.geometry, found));
    }
}
