// From an XCAF document or a compound to a world, and from each finding back to its label, solid and face.
#ifndef VDE_OCCT_ASSEMBLY_HPP
#define VDE_OCCT_ASSEMBLY_HPP

#include "occt_bodies.hpp"
#include "occt_shape.hpp"

#include <TDF_Label.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <XCAFDoc_ColorTool.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>

#include <map>
#include <memory>
#include <string>

/// One placed body of an assembly.
struct OcctPart {
    /// The names of the products from the top down, joined by '/', in UTF-8. Instances have the same name.
    std::string name;
    /// The label of the product that holds the solid. Null for a part of a plain compound.
    TDF_Label label;
    /// The free shape, and then the component labels that lead to this instance.
    std::vector<TDF_Label> path;
    /// A solid, a shell or a compound of loose faces, located as in the assembly.
    TopoDS_Shape solid;
    /// Shared by the instances of one solid.
    std::shared_ptr<const OcctShape> shape;
    vde::collision::Pose pose;

    /// The face of `solid` that a result's triangle lies on, or a null face for VDE_NO_INDEX.
    TopoDS_Face face(std::uint32_t triangle) const {
        const TopoDS_Face unplaced = shape->face(triangle);
        return unplaced.IsNull() ? unplaced : TopoDS::Face(unplaced.Moved(solid.Location(), false));
    }
};

struct OcctAssemblyOptions {
    /// Multiplies all lengths, before the deflection applies.
    double scale = 1;
    /// Also takes the labels that the document marks as invisible.
    bool keep_hidden = false;
    /// An assembly with more parts is refused, with VDE_ERR_LIMIT, before any is tessellated.
    std::size_t max_parts = 1'000'000;
};

/// A world with one body for each part. A finding's `a` and `b` are indices into `parts()`.
class OcctAssembly {
public:
    /// The most levels of sub-assemblies and compounds.
    static constexpr int max_depth = 256;

    /// Takes the free shapes of an XCAF document.
    OcctAssembly(const Handle(TDocStd_Document) & document, double deflection, const OcctAssemblyOptions &options = {})
        : options_(options) {
        if (document.IsNull()) throw vde::collision::Error(VDE_ERR_INVALID, "document: is null");
        NCollection_Sequence<TDF_Label> roots;
        XCAFDoc_DocumentTool::ShapeTool(document->Main())->GetFreeShapes(roots);
        const auto visibility = XCAFDoc_DocumentTool::ColorTool(document->Main());
        for (const TDF_Label &root : roots) add_label(root, {}, {}, *visibility);
        tessellate(deflection);
    }

    /// Takes a compound, or any other shape.
    OcctAssembly(const TopoDS_Shape &shape, double deflection, const OcctAssemblyOptions &options = {})
        : options_(options) {
        if (shape.IsNull()) throw vde::collision::Error(VDE_ERR_INVALID, "shape: is null");
        add_shape(shape, {}, {}, 0);
        tessellate(deflection);
    }

    const std::vector<OcctPart> &parts() const { return parts_; }
    vde::collision::World &world() { return world_; }

    /// The labels that were left out as invisible.
    const std::vector<TDF_Label> &hidden() const { return hidden_; }

    /// How many faces Open CASCADE could not tessellate, over all parts. Unless it is 0, a clash may be missed.
    std::size_t missing_faces() const {
        std::size_t count = 0;
        for (const OcctPart &part : parts_) count += std::size_t(part.shape->missing_faces());
        return count;
    }

private:
    /// Counts the visits too, since a few compounds that hold no solid can nest to billions.
    void enter(int depth) {
        if (depth > max_depth)
            throw vde::collision::Error(VDE_ERR_LIMIT, "assembly: is nested too deeply, or contains itself");
        if (parts_.size() > options_.max_parts || ++visits_ / 16 > options_.max_parts)
            throw vde::collision::Error(VDE_ERR_LIMIT, "assembly: has more parts than max_parts");
    }

    bool is_left_out(const TDF_Label &label, const XCAFDoc_ColorTool &visibility) {
        if (options_.keep_hidden || visibility.IsVisible(label)) return false;
        hidden_.push_back(label);
        return true;
    }

    /// `part` has the name and the path of the assembly that holds `label`.
    void add_label(const TDF_Label &label, TopLoc_Location outer, OcctPart part, const XCAFDoc_ColorTool &visibility) {
        enter(int(part.path.size()));
        part.path.push_back(label);
        part.label = label;
        if (XCAFDoc_ShapeTool::GetReferredShape(label, part.label))
            outer = outer * XCAFDoc_ShapeTool::GetLocation(label);
        if (is_left_out(label, visibility) || is_left_out(part.label, visibility)) return;
        if (Handle(TDataStd_Name) name; part.label.FindAttribute(TDataStd_Name::GetID(), name))
            part.name.append(part.name.empty() ? "" : "/").append(TCollection_AsciiString(name->Get()).ToCString());

        NCollection_Sequence<TDF_Label> children;
        if (XCAFDoc_ShapeTool::GetComponents(part.label, children)) {
            for (const TDF_Label &component : children) add_label(component, outer, part, visibility);
            return;
        }
        // A product of several solids may hide some of them.
        hidden_solids_.Clear();
        XCAFDoc_ShapeTool::GetSubShapes(part.label, children);
        for (const TDF_Label &child : children)
            if (const TopoDS_Shape shape = XCAFDoc_ShapeTool::GetShape(child);
                !shape.IsNull() && !OcctBodies::is_loose(shape) && is_left_out(child, visibility))
                hidden_solids_.Add(shape.Moved(outer, false));
        const TopoDS_Shape shape = XCAFDoc_ShapeTool::GetShape(part.label);
        if (!shape.IsNull()) add_shape(shape, outer, part, int(part.path.size()));
    }

    void add_shape(const TopoDS_Shape &shape, const TopLoc_Location &outer, const OcctPart &owner, int depth) {
        enter(depth);
        if (hidden_solids_.Contains(shape.Moved(outer, false))) return;
        const TopLoc_Location location = outer * shape.Location();
        // Kept, so that the instances of a compound share the body that is made of its loose faces.
        const OcctBodies &bodies = bodies_.try_emplace(shape.TShape().get(), shape).first->second;
        for (const TopoDS_Shape &child : bodies.children) add_shape(child, location, owner, depth + 1);
        if (bodies.body.IsNull()) return;
        parts_.push_back(owner);
        parts_.back().solid = bodies.body.Located(location, false);
    }

    void tessellate(double deflection) {
        enter(0);
        std::map<std::pair<const void *, double>, std::shared_ptr<const OcctShape>> shapes;
        for (OcctPart &part : parts_) {
            // A pose cannot scale, so a location's scale goes into the triangles.
            const gp_Trsf placement = part.solid.Location().Transformation();
            const double size = std::abs(placement.ScaleFactor());
            auto &shape = shapes[{part.solid.TShape().get(), size}];
            if (!shape) shape = std::make_shared<OcctShape>(part.solid.Located({}), deflection, size * options_.scale);
            part.shape = shape;
            part.pose = placement;
            for (auto &row : part.pose.m) {
                for (int column = 0; column < 3; column++) row[column] /= size;
                row[3] *= options_.scale;
            }
            world_.add(shape->shape(), part.pose);
        }
        bodies_.clear();
    }

    OcctAssemblyOptions options_;
    std::vector<OcctPart> parts_;
    std::vector<TDF_Label> hidden_;
    vde::collision::World world_;
    std::map<const void *, OcctBodies> bodies_;
    NCollection_IndexedMap<TopoDS_Shape, TopTools_ShapeMapHasher> hidden_solids_;
    std::size_t visits_ = 0;
};

#endif
