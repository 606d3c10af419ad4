#include "shapes.hpp"

#include <vde/occt_bodies.hpp>

Node Splitter::split(const TopoDS_Shape &shape, Declared declared) {
    const void *key = shape.TShape().get();
    const auto named = names_by_shape.find(key);
    const std::string name = named == names_by_shape.end() ? "" : named->second;
    Node node = nodes_.get(key, name, [&] {
        kept_.push_back(shape);
        const OcctBodies bodies(shape);
        const auto body = bodies.body.IsNull() ? nullptr : brep_body(bodies.body, declared);
        if (shape.ShapeType() >= TopAbs_SOLID) return Node::of(name, body);
        std::vector<Node> children;
        for (const TopoDS_Shape &child : bodies.children) children.push_back(split(child, declared));
        children.push_back(Node::of("", body));
        return Node::group(name, std::move(children));
    });
    node.placement = Placement::of(shape.Location().Transformation());
    return node;
}

std::vector<Node> Splitter::split(const std::vector<ShapeItem> &items) {
    struct Loose {
        TopoDS_Compound faces;
        Declared declared = Declared::nothing;
        std::string loss;
    } shown, hidden;
    std::vector<Node> nodes;
    for (const ShapeItem &item : items) {
        if (!item.shape.IsNull() && OcctBodies::is_loose(item.shape) && item.declared != Declared::solid) {
            Loose &loose = item.is_hidden ? hidden : shown;
            if (loose.faces.IsNull()) BRep_Builder().MakeCompound(loose.faces);
            BRep_Builder().Add(loose.faces, item.shape);
            loose.declared = item.declared;
            if (loose.loss.empty()) loose.loss = item.loss;
            continue;
        }
        Node node = item.shape.IsNull() ? Node() : split(item.shape, item.declared);
        node.placement = item.placement * node.placement;
        if (!item.name.empty()) node.name = item.name;
        if (node.children().empty())
            node.loss = item.loss;
        else if (!item.loss.empty())
            node = Node::group("", {node, Node::lost(node.name, item.loss)});
        node.is_hidden = item.is_hidden;
        nodes.push_back(std::move(node));
    }
    for (const Loose *loose : {&shown, &hidden}) {
        if (loose->faces.IsNull()) continue;
        Node &node = nodes.emplace_back(Node::of("", brep_body(loose->faces, loose->declared)));
        node.is_hidden = loose == &hidden;
        node.loss = loose->loss;
    }
    return nodes;
}
