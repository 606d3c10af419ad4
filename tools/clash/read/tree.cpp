#include "tree.hpp"
#include <BRep_Builder.hxx>
#include <TopoDS_Compound.hxx>
#include <TopoDS_Face.hxx>

#include <filesystem>
#include <map>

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

std::vector<Placed> flatten(std::vector<Model> &models) {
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
