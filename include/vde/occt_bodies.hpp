// Which pieces of an Open CASCADE compound are bodies of their own.
#ifndef VDE_OCCT_BODIES_HPP
#define VDE_OCCT_BODIES_HPP

#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <TopoDS_Compound.hxx>
#include <TopoDS_Iterator.hxx>

#include <vector>

/// One level of a shape, taken apart. A solid or a closed shell is a body, and all the loose faces and open shells of
/// a compound are one more. Wires, edges and vertices are left out.
struct OcctBodies {
    /// The solids, closed shells and further compounds, each with its location in the shape.
    std::vector<TopoDS_Shape> children;
    /// The shape itself if it is no compound, or else its loose faces. Null if there are none. It has no location.
    TopoDS_Shape body;

    explicit OcctBodies(const TopoDS_Shape &shape) {
        if (shape.IsNull() || shape.ShapeType() > TopAbs_FACE) return;
        if (shape.ShapeType() >= TopAbs_SOLID) {
            body = shape.Located({});
            return;
        }
        TopoDS_Compound loose;
        for (TopoDS_Iterator each(shape, true, false); each.More(); each.Next()) {
            const TopoDS_Shape &child = each.Value();
            if (is_loose(child)) {
                if (loose.IsNull()) BRep_Builder().MakeCompound(loose);
                BRep_Builder().Add(loose, child);
            } else if (child.ShapeType() < TopAbs_FACE) {
                children.push_back(child);
            }
        }
        body = loose;
    }

    /// Whether a shape is a face or an open shell.
    static bool is_loose(const TopoDS_Shape &shape) {
        return shape.ShapeType() == TopAbs_FACE || (shape.ShapeType() == TopAbs_SHELL && !BRep_Tool::IsClosed(shape));
    }
};

#endif
