// Part of <vde/collision.hpp>: the solid of a mesh.
#ifndef VDE_CPP_SOLID_HPP
#define VDE_CPP_SOLID_HPP

#include "shape.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {

using MeshDiagnosis = vde_mesh_diagnosis;

struct DiagnosisOptions {
    /// The progress callback. Returning false cancels the call, with an Error of status `VDE_ERR_CANCELLED`.
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
    /// The maximum number of threads. 0 uses the process's setting.
    std::uint32_t thread_count = 0;
};

/// What is wrong with a mesh, and what solid was made of it. Throws if the shape is no mesh.
[[nodiscard]] inline MeshDiagnosis diagnose(const Shape &mesh, const DiagnosisOptions &options = {}) {
    auto converted = detail::options<vde_diagnosis_options>();
    converted.thread_count = options.thread_count;
    detail::set_progress(converted, options.progress);
    MeshDiagnosis diagnosis;
    detail::check(vde_mesh_diagnose(mesh.handle(), &converted, &diagnosis));
    return diagnosis;
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
