// glTF's scenes and nodes, with skins, morph targets, instancing and visibility.
#include "meshes.hpp"

#include <algorithm>

namespace {

/// From 16 numbers, column by column.
Placement from_matrix(const double *m) {
    return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}}, {m[12], m[13], m[14]}};
}

/// A scale, then a rotation by a quaternion, then a translation. Each is the `index`th of its list, or else none.
Placement from_factors(const std::vector<double> &translations, const std::vector<double> &rotations,
                       const std::vector<double> &scales, std::size_t index) {
    Placement placement;
    if (scales.size() >= 3 * index + 3)
        for (std::size_t axis = 0; axis < 3; axis++) placement.axes[axis] *= scales[3 * index + axis];
    if (rotations.size() >= 4 * index + 4) {
        const double *q = &rotations[4 * index], w = q[3];
        const Vector3D u(q[0], q[1], q[2]);
        for (Vector3D &axis : placement.axes) axis += u.cross(u.cross(axis) + axis * w) * (2 / (u.dot(u) + w * w));
    }
    if (translations.size() >= 3 * index + 3)
        placement.shift = {translations[3 * index], translations[3 * index + 1], translations[3 * index + 2]};
    return placement;
}

Placement placement_of(const tinygltf::Node &node) {
    const auto fits = [](const std::vector<double> &values, std::size_t size) {
        return values.empty() || values.size() == size;
    };
    if (!fits(node.matrix, 16) || !fits(node.translation, 3) || !fits(node.rotation, 4) || !fits(node.scale, 3))
        fail("is not valid glTF: the placement of node '" + node.name + "' has the wrong count of numbers");
    return node.matrix.empty() ? from_factors(node.translation, node.rotation, node.scale, 0)
                               : from_matrix(node.matrix.data());
}

class SceneReader {
public:
    explicit SceneReader(const Source &source)
        : source_(source), model_(load_gltf(source)), parents_(model_.nodes.size(), -1) {
        for (std::size_t parent = 0; parent < model_.nodes.size(); parent++)
            for (const int child : model_.nodes[parent].children) {
                node_at(child);
                parents_[std::size_t(child)] = int(parent);
            }
    }

    Node root() {
        const std::optional<int> choice = source_.options.scene;
        const bool takes_all = choice == ReadOptions::all_scenes || model_.scenes.empty();
        const int chosen = takes_all ? 0 : choice.value_or(std::max(model_.defaultScene, 0));
        if (choice && !takes_all && std::size_t(chosen) >= model_.scenes.size())
            fail("has " + counted(model_.scenes.size(), "scene", "scenes") + ", numbered from 0, so --scene " +
                 std::to_string(chosen) + " names none");

        std::vector<Node> roots;
        const auto add = [&](int index) {
            if (!nodes_.has(index)) roots.push_back(node(index));
        };
        if (!takes_all)
            for (const int index : item_at(model_.scenes, chosen, "scene").nodes) add(index);
        for (std::size_t i = 0; takes_all && i < model_.scenes.size(); i++)
            for (const int index : model_.scenes[i].nodes) add(index);
        for (std::size_t i = 0; model_.scenes.empty() && i < parents_.size(); i++)
            if (parents_[i] < 0) add(int(i));
        source_.warn("meshes of only points or lines are left out", without_triangles_);
        if (!choice) report_unused(chosen);
        return Node::group("", std::move(roots));
    }

private:
    const tinygltf::Node &node_at(int index) const { return item_at(model_.nodes, index, "node"); }

    /// Other scenes may be layers of one design or alternatives to it, and only the user knows which.
    void report_unused(int chosen) {
        for (std::size_t i = 0; i < model_.scenes.size(); i++) {
            const tinygltf::Scene &scene = model_.scenes[i];
            bool has_more = false;
            for (const int index : scene.nodes) has_more |= !nodes_.has(index) && !node(index).is_empty();
            if (has_more)
                source_.omit(scene.name, "scene " + std::to_string(i) + " is not checked, only scene " +
                                             std::to_string(chosen) + "; give --scene all, or --scene with a number");
        }
        std::vector<std::string> names;
        for (std::size_t i = 0; i < model_.nodes.size(); i++)
            if (const tinygltf::Node &each = model_.nodes[i]; each.mesh >= 0 && !nodes_.has(int(i)))
                names.push_back(each.name.empty() ? "node " + std::to_string(i) : each.name);
        source_.warn("nodes that are in no scene are left out", names);
    }

    Node node(int index) {
        const tinygltf::Node &given = node_at(index);
        return nodes_.get(index, given.name, [&] {
            std::vector<Node> children;
            for (const int child : given.children) children.push_back(node(child));
            const std::vector<Placement> instances = instances_of(given);
            const bool takes_nodes_name = !given.name.empty() && given.children.empty();
            // The instances of a lone mesh are "bolt[1]" and "bolt[2]", and not "bolt/body[1]".
            const bool lends_name = takes_nodes_name && instances.size() > 1;
            if (given.mesh >= 0) {
                Node body = body_of(given);
                if (takes_nodes_name) body.name = lends_name ? given.name : "";
                for (const Placement &instance : instances) {
                    body.placement = instance;
                    children.push_back(body);
                }
            }
            Node made = Node::group(lends_name ? "" : given.name, std::move(children));
            made.placement = placement_of(given);
            const tinygltf::Value &visibility = extension(given.extensions, "KHR_node_visibility");
            made.is_hidden = visibility.Has("visible") && visibility.Get("visible").IsBool() &&
                             !visibility.Get("visible").Get<bool>();
            return made;
        });
    }

    /// Where EXT_mesh_gpu_instancing puts a node's mesh. Without it, the mesh is there once.
    std::vector<Placement> instances_of(const tinygltf::Node &given) {
        const tinygltf::Value &instancing = extension(given.extensions, "EXT_mesh_gpu_instancing");
        if (!instancing.Has("attributes")) return {Placement()};
        const tinygltf::Value &attributes = instancing.Get("attributes");
        std::optional<std::size_t> count;
        const auto values = [&](const char *name, std::size_t width) {
            if (!attributes.Has(name)) return std::vector<double>();
            const int accessor = attributes.Get(name).GetNumberAsInt();
            const std::size_t own = item_at(model_.accessors, accessor, "accessor").count;
            limits::parts.enforce(double(own));
            if (std::exchange(count, own).value_or(own) != own)
                fail("is not valid glTF: the instances of node '" + given.name + "' have different counts");
            return read_accessor(model_, accessor, width);
        };
        const auto translations = values("TRANSLATION", 3), rotations = values("ROTATION", 4),
                   scales = values("SCALE", 3);
        limits::parts.enforce(double(instance_count_ += count.value_or(1)));
        std::vector<Placement> all;
        for (std::size_t i = 0; i < count.value_or(1); i++)
            all.push_back(from_factors(translations, rotations, scales, i));
        return all;
    }

    Node body_of(const tinygltf::Node &given) {
        const tinygltf::Mesh &mesh = item_at(model_.meshes, given.mesh, "mesh");
        const std::vector<double> &weights = given.weights.empty() ? mesh.weights : given.weights;
        const auto [entry, is_new] = bodies_.try_emplace({given.mesh, given.skin, weights});
        if (!is_new) return entry->second;
        Mesh triangles = meshes_.read(mesh, weights, joints_of(given.skin));
        limits::triangles.enforce(double(triangle_count_ += triangles.triangles.size()));
        Node body = Node::of(mesh.name, std::move(triangles));
        if (body.is_empty())
            without_triangles_.push_back(!given.name.empty()  ? given.name
                                         : !mesh.name.empty() ? mesh.name
                                                              : "mesh " + std::to_string(given.mesh));
        // The joints alone place a skinned mesh.
        body.is_absolute = given.skin >= 0;
        return entry->second = body;
    }

    std::vector<Placement> joints_of(int index) const {
        if (index < 0) return {};
        const tinygltf::Skin &skin = item_at(model_.skins, index, "skin");
        const bool has_bindings = skin.inverseBindMatrices >= 0;
        const auto bindings =
            has_bindings ? read_accessor(model_, skin.inverseBindMatrices, 16) : std::vector<double>();
        if (has_bindings && bindings.size() < 16 * skin.joints.size())
            fail("is not valid glTF: skin " + std::to_string(index) + " has too few matrices");
        std::vector<Placement> joints;
        for (const int joint : skin.joints) {
            Placement placement = has_bindings ? from_matrix(&bindings[16 * joints.size()]) : Placement();
            for (int above = joint, depth = 1; above >= 0; above = parents_[std::size_t(above)]) {
                limits::depth.enforce(depth++);
                placement = placement_of(node_at(above)) * placement;
            }
            joints.push_back(placement);
        }
        return joints;
    }

    const Source &source_;
    const tinygltf::Model model_;
    MeshReader meshes_{model_};
    /// For each node, its parent or -1.
    std::vector<int> parents_;
    Definitions<int> nodes_;
    /// By mesh, skin and morph weights.
    std::map<std::tuple<int, int, std::vector<double>>, Node> bodies_;
    std::vector<std::string> without_triangles_;
    std::size_t triangle_count_ = 0, instance_count_ = 0;
};

} // namespace

Node read_gltf(const Source &source) { return SceneReader(source).root(); }
