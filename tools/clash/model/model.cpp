#include "model.hpp"

#include <algorithm>

namespace {

class MeshBody : public ModelBody {
public:
    explicit MeshBody(Mesh mesh) : mesh_(std::move(mesh)) {}

    double triangle_count(const Placement &, std::optional<double>) const override {
        return double(mesh_.triangles.size());
    }

    Surface surface(const Placement &stretch, std::optional<double> deflection) const override {
        Surface made{{}, {}, deflection.value_or(0)};
        made.mesh.vertices.reserve(mesh_.vertices.size());
        made.mesh.triangles.reserve(mesh_.triangles.size());
        made.mesh.append(mesh_, stretch);
        return made;
    }

private:
    Mesh mesh_;
};

} // namespace

Node Node::of(std::string name, std::shared_ptr<const ModelBody> body) {
    Node node;
    node.name = std::move(name);
    node.body = std::move(body);
    return node;
}

Node Node::of(std::string name, Mesh mesh) {
    return of(std::move(name), mesh.triangles.empty() ? nullptr : std::make_shared<MeshBody>(std::move(mesh)));
}

Node Node::lost(std::string name, std::string cause) {
    Node node = of(std::move(name), nullptr);
    node.loss = std::move(cause);
    return node;
}

Node Node::group(std::string name, std::vector<Node> children) {
    Node node = of(std::move(name), nullptr);
    children.erase(std::remove_if(children.begin(), children.end(), [](const Node &each) { return each.is_empty(); }),
                   children.end());
    for (const Node &child : children) {
        node.part_count_ += child.part_count();
        node.node_count_ += child.node_count_;
    }
    limits::parts.enforce(double(node.part_count_));
    limits::nodes.enforce(double(node.node_count_));
    node.children_ = std::make_shared<const std::vector<Node>>(std::move(children));
    return node;
}

const std::vector<Node> &Node::children() const {
    static const std::vector<Node> none;
    return children_ ? *children_ : none;
}
