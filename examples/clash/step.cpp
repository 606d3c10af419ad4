// Reads and tessellates a STEP assembly with Open CASCADE.
#include "assembly.hpp"

#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <Message.hxx>
#include <Message_PrinterOStream.hxx>
#include <STEPCAFControl_Reader.hxx>
#include <TDF_LabelSequence.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>

#include <cerrno>
#include <fstream>
#include <iostream>
#include <map>

using namespace vde::collision;

namespace {

constexpr double deflection = 0.05; // millimetres
constexpr double angular_deflection = 0.3;

/// The faces of `shape` that are not part of an `avoided` sub-shape. Empty if there are none.
std::optional<Shape> tessellate(const TopoDS_Shape &shape, TopAbs_ShapeEnum avoided, double scale,
                                const std::string &name) {
    std::vector<Point3D> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;
    for (TopExp_Explorer faces(shape, TopAbs_FACE, avoided); faces.More(); faces.Next()) {
        TopLoc_Location location;
        const auto mesh = BRep_Tool::Triangulation(TopoDS::Face(faces.Current()), location);
        if (mesh.IsNull()) {
            std::cerr << "warning: a face of " << name << " could not be tessellated, and is left out\n";
            continue;
        }
        const auto index = [before = vertices.size()](int node) { return std::uint32_t(before + node - 1); };
        for (int i = 1; i <= mesh->NbNodes(); i++)
            vertices.push_back(Point3D(mesh->Node(i).Transformed(location)) * scale);
        for (int i = 1; i <= mesh->NbTriangles(); i++) {
            int a, b, c;
            mesh->Triangle(i).Get(a, b, c);
            if (faces.Current().Orientation() == TopAbs_REVERSED) std::swap(b, c);
            triangles.push_back({index(a), index(b), index(c)});
        }
    }
    MeshOptions options;
    options.deflection = deflection;
    return triangles.empty() ? std::nullopt : std::optional(Shape::mesh(vertices, triangles, options));
}

/// The transformation without its scale, which a pose may not have.
Pose pose_of(const gp_Trsf &transformation) {
    Pose pose = transformation;
    for (double *row : pose.m)
        for (int column = 0; column < 3; column++) row[column] /= std::abs(transformation.ScaleFactor());
    return pose;
}

std::string name_of(const TDF_Label &label) {
    Handle(TDataStd_Name) name;
    return label.FindAttribute(TDataStd_Name::GetID(), name) ? TCollection_AsciiString(name->Get()).ToCString()
                                                             : "part";
}

class Walker {
public:
    Assembly assembly;

    /// Adds everything under `labels`. Those of one name are numbered, as in "bracket[2]/bolt[1]".
    void add_all(const TDF_LabelSequence &labels, const std::string &prefix, const TopLoc_Location &parent) {
        std::map<std::string, int> totals, seen;
        for (const TDF_Label &label : labels) totals[name_of(product_of(label))]++;
        for (const TDF_Label &label : labels) {
            const TDF_Label product = product_of(label);
            const std::string name = name_of(product);
            const std::string path = prefix + name + (totals[name] > 1 ? '[' + std::to_string(++seen[name]) + ']' : "");
            const TopLoc_Location location = label == product ? parent : parent * XCAFDoc_ShapeTool::GetLocation(label);
            if (TDF_LabelSequence components; XCAFDoc_ShapeTool::GetComponents(product, components)) {
                const bool is_only_root = prefix.empty() && labels.Size() == 1 && label == product;
                add_all(components, is_only_root ? "" : path + '/', location);
            } else {
                add_part(product, path, location.Transformation());
            }
        }
    }

private:
    static TDF_Label product_of(const TDF_Label &label) {
        TDF_Label product = label;
        XCAFDoc_ShapeTool::GetReferredShape(label, product);
        return product;
    }

    /// Each solid of a part is a body, and its loose faces are one more.
    void add_part(const TDF_Label &product, const std::string &path, const gp_Trsf &transformation) {
        const double scale = std::abs(transformation.ScaleFactor());
        const auto [entry, is_new] = bodies_.try_emplace({product.Tag(), scale});
        std::vector<Shape> &bodies = entry->second;
        if (is_new) {
            const TopoDS_Shape shape = XCAFDoc_ShapeTool::GetShape(product);
            BRepMesh_IncrementalMesh(shape, deflection / scale, false, angular_deflection, true);
            for (TopExp_Explorer solids(shape, TopAbs_SOLID); solids.More(); solids.Next())
                if (const auto solid = tessellate(solids.Current(), TopAbs_SHAPE, scale, path))
                    bodies.push_back(*solid);
            if (const auto loose = tessellate(shape, TopAbs_SOLID, scale, path)) bodies.push_back(*loose);
        }
        for (std::size_t i = 0; i < bodies.size(); i++) {
            const std::string suffix = bodies.size() > 1 ? "/body[" + std::to_string(i + 1) + ']' : "";
            assembly.push_back({path + suffix, bodies[i], pose_of(transformation)});
        }
    }

    /// By product and scale.
    std::map<std::pair<int, double>, std::vector<Shape>> bodies_;
};

} // namespace

Assembly read_step(const std::string &path) try {
    if (!std::ifstream(path)) throw std::runtime_error(path + ": " + std::strerror(errno));
    // Open CASCADE's complaints go to the error stream, and its chatter nowhere.
    const Handle(Message_PrinterOStream) printer = new Message_PrinterOStream("cerr", false, Message_Fail);
    printer->SetToColorize(false);
    Message::DefaultMessenger()->ChangePrinters().Clear();
    Message::DefaultMessenger()->AddPrinter(printer);

    Handle(TDocStd_Document) document = new TDocStd_Document("BinXCAF");
    STEPCAFControl_Reader reader;
    if (reader.ReadFile(path.c_str()) != IFSelect_RetDone)
        throw std::runtime_error(path + ": is not a STEP file, or is cut off");
    Walker walker;
    if (reader.Transfer(document)) {
        TDF_LabelSequence roots;
        XCAFDoc_DocumentTool::ShapeTool(document->Main())->GetFreeShapes(roots);
        walker.add_all(roots, "", TopLoc_Location());
    }
    if (walker.assembly.empty()) throw std::runtime_error(path + ": holds no surfaces");
    return walker.assembly;
} catch (const Standard_Failure &failure) {
    throw std::runtime_error(path + ": Open CASCADE failed: " + failure.GetMessageString());
}
