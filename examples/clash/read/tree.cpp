#include "tree.hpp"
#include "../occt_shape.hpp"
#include "../terminal.hpp"

#include <BRepBndLib.hxx>
#include <BRep_Builder.hxx>
#include <Bnd_Box.hxx>
#include <TopExp_Explorer.hxx>

#include <filesystem>
#include <map>
#include <memory>

namespace {

/// Drops the groups that are empty, and dissolves those that have no name.
void prune(Node &group) {
    std::vector<Node> kept;
    for (Node &child : group.children) {
        prune(child);
        if (child.body.IsNull() && child.name.empty()) {
            for (Node &inner : child.children) {
                inner.placement = child.placement * inner.placement;
                kept.push_back(std::move(inner));
            }
        } else if (!child.body.IsNull() || !child.children.empty()) {
            kept.push_back(std::move(child));
        }
    }
    group.children = std::move(kept);
}

/// Makes a group's only child stand in its place.
void collapse(Node &group) {
    Node only = std::move(group.children[0]);
    only.placement = group.placement * only.placement;
    group = std::move(only);
}

struct Placed {
    std::string name;
    TopoDS_Shape body;
    Placement placement;
    const Model *model;
};

/// Tells siblings of one name apart, as in "bolt[1]" and "bolt[2]".
void number(const std::vector<Node *> &siblings) {
    std::map<std::string, int> totals, seen;
    for (Node *node : siblings) totals[node->name = node->name.empty() ? "body" : node->name]++;
    for (Node *node : siblings)
        if (totals[node->name] > 1) node->name += '[' + std::to_string(++seen[node->name]) + ']';
}

void list(Node &node, const std::string &path, const Placement &outer, const Model &model, std::vector<Placed> &all) {
    // A part of one solid needs no name for that solid.
    while (node.children.size() == 1 && node.children[0].name.empty()) collapse(node);
    const Placement placement = outer * node.placement;
    if (!node.body.IsNull()) return all.push_back({path, node.body, placement, &model});
    std::vector<Node *> children;
    for (Node &child : node.children) children.push_back(&child);
    number(children);
    for (Node *child : children) list(*child, (path.empty() ? "" : path + '/') + child->name, placement, model, all);
}

std::vector<Placed> list(std::vector<Model> &models) {
    std::vector<Node *> roots;
    for (Model &model : models) {
        prune(model.root);
        if (model.root.children.empty()) throw std::runtime_error(model.file + ": holds no surfaces");
        // What all parts are inside of says nothing about any.
        while (model.root.children.size() == 1) collapse(model.root);
        model.root.name = std::filesystem::u8path(model.file).filename().u8string();
        roots.push_back(&model.root);
    }
    number(roots);
    std::vector<Placed> all;
    for (Model &model : models) {
        const bool needs_name = models.size() > 1 || model.root.children.empty();
        list(model.root, needs_name ? model.root.name : "", {}, model, all);
    }
    return all;
}

/// A copy of a body that is only triangles, with its nodes multiplied by `linear`.
TopoDS_Shape stretched(const TopoDS_Shape &body, const gp_Mat &linear) {
    std::vector<TopoDS_Shape> faces;
    for (TopExp_Explorer each(body, TopAbs_FACE); each.More(); each.Next()) {
        TopLoc_Location location;
        const auto mesh = BRep_Tool::Triangulation(TopoDS::Face(each.Current()), location);
        std::vector<gp_XYZ> nodes;
        std::vector<Poly_Triangle> triangles;
        for (int i = 1; i <= mesh->NbNodes(); i++) nodes.push_back(linear * mesh->Node(i).Transformed(location).XYZ());
        for (int i = 1; i <= mesh->NbTriangles(); i++) triangles.push_back(mesh->Triangle(i));
        faces.push_back(face_of(nodes, triangles));
    }
    return compound_of(faces);
}

/// The factor by which `linear` scales, unless it stretches. The factor is rounded to within 7e-7, so that instances
/// whose matrices differ by rounding share their triangles. What is left over stays within the 1e-5 that a pose allows.
std::optional<double> even_scale(const gp_Mat &linear) {
    const double steps = 1 << 19;
    const double scale = std::exp2(std::round(std::log2(std::abs(linear.Determinant())) / 3 * steps) / steps);
    for (int i = 1; i <= 3; i++)
        for (int j = 1; j <= i; j++)
            if (!(std::abs(linear.Column(i).Dot(linear.Column(j)) / (scale * scale) - (i == j)) < 3e-6))
                return std::nullopt;
    return scale;
}

class Tessellator {
public:
    explicit Tessellator(std::optional<double> deflection) : deflection_(deflection) {}

    /// Empty for a body with no triangles.
    std::optional<Instance> place(const Placed &placed) {
        const auto &[linear, shift] = placed.placement;
        const std::optional<double> scale = even_scale(linear);
        const std::shared_ptr<OcctShape> made =
            scale ? shared(placed, *scale) : make(placed, stretched(placed.body, linear), 1);
        if (!made->shape().aabb()) return std::nullopt;

        Instance instance{placed.name, made->shape(), vde::core::Pose::translation(gp_Pnt(shift * placed.model->unit))};
        for (int i = 0; scale && i < 9; i++) instance.pose.m[i / 3][i % 3] = linear(i / 3 + 1, i % 3 + 1) / *scale;
        instance.file = placed.model->file;
        if (made->has_surfaces())
            instance.face_number = [made](std::uint32_t triangle) { return made->face_number(triangle); };
        return instance;
    }

private:
    std::shared_ptr<OcctShape> shared(const Placed &placed, double scale) {
        std::shared_ptr<OcctShape> &made = made_[{placed.body.TShape().get(), scale}];
        return made ? made : made = make(placed, placed.body, scale);
    }

    std::shared_ptr<OcctShape> make(const Placed &placed, const TopoDS_Shape &body, double scale) {
        scale *= placed.model->unit;
        const auto made = std::make_shared<OcctShape>(
            body, deflection_ ? *deflection_ : usual_deflection(placed, body, scale), scale);
        if (made->missing_faces())
            warn(placed.model->file + ": " + placed.name +
                 ": faces that could not be tessellated are left out: " + std::to_string(made->missing_faces()));
        return made;
    }

    /// A fixed deflection would give a ship's hull more triangles than Open CASCADE can make in an hour.
    double usual_deflection(const Placed &placed, const TopoDS_Shape &body, double scale) {
        const double finest = 0.05, share_of_size = 2e-5;
        const TopExp_Explorer faces(body, TopAbs_FACE);
        if (!faces.More() || !BRep_Tool::IsGeometric(TopoDS::Face(faces.Current()))) return finest;
        Bnd_Box box;
        BRepBndLib::Add(body, box);
        const double coarse = box.IsOpen() ? 0 : std::sqrt(box.SquareExtent()) * scale * share_of_size;
        if (coarse > finest && !std::exchange(has_warned_, true))
            warn(placed.model->file + ": parts over 2.5 m, such as " + placed.name +
                 ", are tessellated to 1/50,000 of their size; --deflection overrides that");
        return std::max(finest, coarse);
    }

    std::optional<double> deflection_;
    bool has_warned_ = false;
    std::map<std::pair<const void *, double>, std::shared_ptr<OcctShape>> made_;
};

} // namespace

TopoDS_Shape compound_of(const std::vector<TopoDS_Shape> &shapes) {
    TopoDS_Compound compound;
    BRep_Builder().MakeCompound(compound);
    for (const TopoDS_Shape &shape : shapes) BRep_Builder().Add(compound, shape);
    return compound;
}

TopoDS_Shape face_of(const std::vector<gp_XYZ> &nodes, const std::vector<Poly_Triangle> &triangles) {
    const Handle(Poly_Triangulation) mesh = new Poly_Triangulation(int(nodes.size()), int(triangles.size()), false);
    for (int i = 0; i < mesh->NbNodes(); i++) mesh->SetNode(i + 1, nodes[i]);
    for (int i = 0; i < mesh->NbTriangles(); i++) mesh->SetTriangle(i + 1, triangles[i]);
    TopoDS_Face face;
    BRep_Builder().MakeFace(face, mesh);
    return face;
}

std::vector<Instance> flatten(std::vector<Model> models, std::optional<double> deflection) {
    const std::vector<Placed> all = list(models);
    Tessellator tessellator(deflection);
    std::vector<Instance> parts;
    for (const Placed &placed : all) {
        show_progress("tessellating", double(&placed - all.data()) / double(all.size()));
        const std::string where = placed.model->file + ": " + placed.name + ": ";
        try {
            if (const auto instance = tessellator.place(placed)) parts.push_back(*instance);
        } catch (const vde::collision::Error &error) {
            throw std::runtime_error(where + error.what());
        } catch (const Standard_Failure &failure) {
            throw std::runtime_error(where + "Open CASCADE failed: " + failure.GetMessageString());
        }
    }
    if (parts.empty()) throw std::runtime_error(models[0].file + ": holds no surface that can be tessellated");
    return parts;
}
