// A closed wire on a sphere bounds two faces, and only its direction says which is meant. Healing reverses a wire that
// does not look like an outer one in the plane of parameters, so a ball on a stud may become a dent. Other faces need
// that fix, and so does a spherical face whose wire disagrees with its neighbours'. So it is turned off face by face.
#include "heal.hpp"

#include <BRepAdaptor_Surface.hxx>
#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <ShapeBuild_Edge.hxx>
#include <ShapeBuild_ReShape.hxx>
#include <ShapeFix_Face.hxx>
#include <ShapeFix_Shape.hxx>
#include <ShapeFix_Shell.hxx>
#include <ShapeFix_Solid.hxx>
#include <ShapeFix_Wire.hxx>
#include <Standard_Version.hxx>
#include <TopExp.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Edge.hxx>
#include <TopoDS_Face.hxx>
#include <TopoDS_Vertex.hxx>
#include <TopoDS_Wire.hxx>
#include <XSAlgo.hxx>
#include <XSAlgo_AlgoContainer.hxx>

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

namespace {

/// The most that healing may raise a tolerance to, in millimetres. It is Open CASCADE's default.
constexpr double max_tolerance = 1;

#if OCC_VERSION_HEX < 0x070900
struct NoStepHealing : XSAlgo_AlgoContainer {
    TopoDS_Shape ProcessShape(const TopoDS_Shape &shape, double precision, double most, const char *resource,
                              const char *sequence, Handle(Standard_Transient) & info,
                              const Message_ProgressRange &range,
#if OCC_VERSION_HEX < 0x070800
                              bool is_non_manifold) const override {
        if (std::strcmp(sequence, "read.step.sequence") == 0) return shape;
        return XSAlgo_AlgoContainer::ProcessShape(shape, precision, most, resource, sequence, info, range,
                                                  is_non_manifold);
    }
#else
                              bool is_non_manifold, TopAbs_ShapeEnum detail) const override {
        if (std::strcmp(sequence, "read.step.sequence") == 0) return shape;
        return XSAlgo_AlgoContainer::ProcessShape(shape, precision, most, resource, sequence, info, range,
                                                  is_non_manifold, detail);
    }
#endif
};
#endif

/// How often each edge is run through forwards and backwards.
class EdgeUses {
public:
    explicit EdgeUses(const TopoDS_Shape &shape) {
        for (TopExp_Explorer edges(shape, TopAbs_EDGE); edges.More(); edges.Next()) {
            Counts &counts = counts_[edges.Current().TShape().get()];
            (edges.Current().Orientation() == TopAbs_REVERSED ? counts.backwards : counts.forwards)++;
        }
    }

    /// Whether the face has edges, and each is also run through the other way, as in a well-oriented shell.
    bool confirm(const TopoDS_Face &face) const {
        bool has_edges = false;
        for (TopExp_Explorer edges(face, TopAbs_EDGE); edges.More(); edges.Next()) {
            if (BRep_Tool::Degenerated(TopoDS::Edge(edges.Current()))) continue;
            const Counts &counts = counts_.at(edges.Current().TShape().get());
            if (counts.forwards != counts.backwards) return false;
            has_edges = true;
        }
        return has_edges;
    }

private:
    struct Counts {
        int forwards = 0, backwards = 0;
    };
    std::map<const void *, Counts> counts_;
};

bool is_spherical(const TopoDS_Face &face) { return BRepAdaptor_Surface(face, false).GetType() == GeomAbs_Sphere; }

/// A face whose boundary cuts its seam into pieces, as bare loops: with no seam, and no curves in the plane of
/// parameters. Healing would join the pieces in the wrong periods, but gives bare loops a new seam that misses them.
/// Any other face is returned as it is.
TopoDS_Face without_cut_seam(const TopoDS_Face &face) {
    const TopoDS_Face forward = TopoDS::Face(face.Oriented(TopAbs_FORWARD));
    std::map<const void *, int> uses;
    int seam_pieces = 0;
    for (TopExp_Explorer each(forward, TopAbs_EDGE); each.More(); each.Next())
        seam_pieces += ++uses[each.Current().TShape().get()] == 2;
    if (seam_pieces < 2) return face;

    std::vector<TopoDS_Edge> edges;
    for (TopExp_Explorer each(forward, TopAbs_EDGE); each.More(); each.Next())
        if (const TopoDS_Edge &edge = TopoDS::Edge(each.Current());
            uses[edge.TShape().get()] == 1 && !BRep_Tool::Degenerated(edge))
            edges.push_back(edge);
    TopoDS_Face bare = TopoDS::Face(forward.EmptyCopied());
    for (std::vector<TopoDS_Edge> left = edges; !left.empty();) {
        TopoDS_Wire loop;
        BRep_Builder().MakeWire(loop);
        const TopoDS_Vertex start = TopExp::FirstVertex(left[0], true);
        TopoDS_Vertex end = start;
        do {
            const auto next = std::find_if(left.begin(), left.end(), [&](const TopoDS_Edge &edge) {
                return TopExp::FirstVertex(edge, true).IsSame(end);
            });
            if (next == left.end()) return face;
            BRep_Builder().Add(loop, *next);
            end = TopExp::LastVertex(*next, true);
            left.erase(next);
        } while (!end.IsSame(start));
        loop.Closed(true);
        BRep_Builder().Add(bare, loop);
    }
    for (const TopoDS_Edge &edge : edges) ShapeBuild_Edge().RemovePCurve(edge, forward);
    return TopoDS::Face(bare.Oriented(face.Orientation()));
}

} // namespace

void disable_healing([[maybe_unused]] STEPControl_Reader &reader) {
#if OCC_VERSION_HEX < 0x070900
    XSAlgo::SetAlgoContainer(new NoStepHealing);
#else
    reader.SetShapeProcessFlags(ShapeProcess::OperationsFlags());
#endif
}

TopoDS_Shape heal(const TopoDS_Shape &shape, double precision) try {
    std::vector<TopoDS_Face> faces;
    for (TopExp_Explorer shells(shape, TopAbs_SHELL); shells.More(); shells.Next())
        for (TopExp_Explorer each(shells.Current(), TopAbs_FACE); each.More(); each.Next())
            faces.push_back(TopoDS::Face(each.Current()));

    ShapeFix_Shape healer(shape);
    healer.SetPrecision(precision);
    healer.SetMaxTolerance(std::max(precision, max_tolerance));
    healer.FixWireTool()->FixSameParameterMode() = 0;
    healer.FixSolidTool()->CreateOpenSolidMode() = false;
    if (std::any_of(faces.begin(), faces.end(), is_spherical)) {
        const EdgeUses uses(shape);
        std::vector<bool> is_trusted;
        for (const TopoDS_Face &face : faces) is_trusted.push_back(is_spherical(face) && uses.confirm(face));
        ShapeFix_Face &face_healer = *healer.FixFaceTool();
        face_healer.SetContext(healer.Context());
        for (std::size_t i = 0; i < faces.size(); i++) {
            const TopoDS_Face face = is_trusted[i] ? without_cut_seam(faces[i]) : faces[i];
            if (!face.IsSame(faces[i])) healer.Context()->Replace(faces[i], face);
            face_healer.FixOrientationMode() = is_trusted[i] ? 0 : -1;
            face_healer.Init(face);
            face_healer.Perform();
        }
        face_healer.FixOrientationMode() = -1;
        healer.FixShellTool()->FixFaceMode() = 0;
    }
    healer.Perform();
    return healer.Shape().IsNull() ? shape : healer.Shape();
} catch (const Standard_Failure &) {
    // As Open CASCADE does. A face that is then unfit shows when it is tessellated.
    return shape;
}
