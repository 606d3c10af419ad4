// Open CASCADE's mesher, run so that narrow faces come out whole.
#ifndef VDE_OCCT_MESHER_HPP
#define VDE_OCCT_MESHER_HPP

#include <BRepBuilderAPI_Copy.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <Poly_PolygonOnTriangulation.hxx>
#include <Poly_Triangulation.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Face.hxx>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace vde::collision::detail::occt {

/// The mesher would reuse any triangles that a file or a viewer left on the faces, however coarse. A copy of the
/// topology has none.
inline TopoDS_Shape without_triangles(const TopoDS_Shape &shape) {
    return BRepBuilderAPI_Copy(shape, false, false).Shape();
}

/// Whether a face's triangles fail to reach all its edges. That happens where the chords of two edges cross.
inline bool is_torn(const TopoDS_Face &face) {
    TopLoc_Location location;
    if (BRep_Tool::Surface(face, location).IsNull()) return false;
    const auto mesh = BRep_Tool::Triangulation(face, location);
    if (mesh.IsNull()) return true;
    std::vector<std::pair<int, int>> sides;
    for (int i = 1; i <= mesh->NbTriangles(); i++)
        for (int k = 1; k <= 3; k++)
            sides.push_back(std::minmax({mesh->Triangle(i).Value(k), mesh->Triangle(i).Value(k % 3 + 1)}));
    std::sort(sides.begin(), sides.end());
    for (TopExp_Explorer each(face, TopAbs_EDGE); each.More(); each.Next()) {
        const TopoDS_Edge &edge = TopoDS::Edge(each.Current());
        const auto polygon = BRep_Tool::PolygonOnTriangulation(edge, mesh, location);
        if (polygon.IsNull() || BRep_Tool::Degenerated(edge) || edge.Orientation() > TopAbs_REVERSED) continue;
        for (int i = 1; i < polygon->NbNodes(); i++) {
            const std::pair<int, int> side = std::minmax({polygon->Node(i), polygon->Node(i + 1)});
            if (side.first != side.second && !std::binary_search(sides.begin(), sides.end(), side)) return true;
        }
    }
    return false;
}

/// A copy of a shape, with triangles. A face that comes out torn is meshed up to 64 times finer, if that mends it.
inline TopoDS_Shape meshed_copy(const TopoDS_Shape &shape, double deflection, double angle, bool is_parallel) {
    TopoDS_Shape copy = without_triangles(shape);
    BRepMesh_IncrementalMesh(copy, deflection, false, angle, is_parallel);
    // By the faces' places in the order of an explorer: how many times shorter their chords must be.
    std::map<int, double> refinements;
    const auto refine = [&](const TopoDS_Shape &face, double by) {
        BRepMesh_IncrementalMesh(face, deflection / (by * by), false, angle / by, false);
    };
    int place = 0;
    for (TopExp_Explorer each(copy, TopAbs_FACE); each.More(); each.Next(), place++) {
        TopoDS_Face face = TopoDS::Face(each.Current());
        for (double by = 2; by <= 8 && is_torn(face); by *= 2) {
            face = TopoDS::Face(without_triangles(face));
            refine(face, by);
            if (!is_torn(face)) refinements[place] = by;
        }
    }
    if (refinements.empty()) return copy;
    // The mesher keeps the points that it finds on an edge, so the neighbours follow those faces.
    copy = without_triangles(shape);
    place = 0;
    for (TopExp_Explorer each(copy, TopAbs_FACE); each.More(); each.Next(), place++)
        if (const auto found = refinements.find(place); found != refinements.end())
            refine(each.Current(), found->second);
    BRepMesh_IncrementalMesh(copy, deflection, false, angle, is_parallel);
    return copy;
}

} // namespace vde::collision::detail::occt

#endif
