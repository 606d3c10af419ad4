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
        // A sheet has no inside, and the reports mark it.
        if (count == 0 || !part.geometry->is_solid) continue;
        const auto found = diagnostics.checking.time([&] { return vde::collision::diagnose(part.shape()); });
        if (!found.is_estimate) continue;
        const std::string others = count > 1 ? printed(" and %zu more like it", count - 1) : "";
        diagnostics.warn("the inside of " + part.name + others + " is an estimate: " + reason(*part.geometry, found));
    }
}
