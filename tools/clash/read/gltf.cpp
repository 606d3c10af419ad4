// glTF. Open CASCADE reads the triangles, but turns a node's uneven scale into an even one. So the tree of nodes is
// taken from the JSON.
#include "source.hpp"

#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <RWGltf_CafReader.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <gp_Quaternion.hxx>

#include <nlohmann/json.hpp>

#include <map>
#include <set>

namespace {

using Json = nlohmann::json;

Json parse(const Source &source) {
    std::string_view text = source.bytes;
    if (starts_with(text, "glTF")) {
        if (text.size() < 20 || text.size() < integer_at(source.bytes, 8)) source.fail("is cut off");
        text = text.substr(20, integer_at(source.bytes, 12));
    } else {
        text = source.text();
        if (text.data() != source.bytes.data())
            source.fail("starts with a byte-order mark, which glTF forbids; save it without");
    }
    try {
        return Json::parse(text);
    } catch (const Json::parse_error &error) {
        source.fail(error.byte > text.size()
                        ? "is cut off"
                        : "is not glTF: byte " + std::to_string(error.byte) + " is not valid JSON");
    }
}

Placement placement_of(const Json &node) {
    if (node.contains("matrix")) {
        const std::array<double, 16> m = node["matrix"];
        return {{m[0], m[4], m[8], m[1], m[5], m[9], m[2], m[6], m[10]}, {m[12], m[13], m[14]}};
    }
    const auto q = node.value("rotation", std::array{0.0, 0.0, 0.0, 1.0});
    const auto s = node.value("scale", std::array{1.0, 1.0, 1.0}),
               t = node.value("translation", std::array{0.0, 0.0, 0.0});
    return {gp_Quaternion(q[0], q[1], q[2], q[3]).GetMatrix() * gp_Mat(s[0], 0, 0, 0, s[1], 0, 0, 0, s[2]),
            {t[0], t[1], t[2]}};
}

/// Walks the scene as Open CASCADE does, a node's children before its mesh, and notes each primitive of triangles.
class Scene {
public:
    Node root;

    Scene(const Source &source, const Json &json) : source_(source), json_(json) {
        for (const std::size_t node : item("scenes", json.value("scene", 0)).value("nodes", Json::array()))
            root.children.push_back(walk(node));
    }

    /// Fills the bodies from what Open CASCADE has read, which is a face for each primitive in turn.
    void fill(const TopoDS_Shape &read) {
        TopExp_Explorer faces(read, TopAbs_FACE);
        for (Use &use : uses_) {
            TopLoc_Location ignored;
            const auto mesh = faces.More() ? BRep_Tool::Triangulation(TopoDS::Face(faces.Current()), ignored) : nullptr;
            if (mesh.IsNull() || mesh->NbNodes() != use.node_count) source_.fail("has a mesh that cannot be read");
            if (!use.body.IsNull()) BRep_Builder().Add(use.body, faces.Current().Located({}));
            faces.Next();
        }
    }

private:
    struct Use {
        /// Null but for the first use of a mesh.
        TopoDS_Shape body;
        int node_count;
    };

    const Json &item(const char *list, std::size_t index) const { return json_.at(list).at(index); }

    Node walk(std::size_t index) {
        if (!ancestors_.insert(index).second) source_.fail("has a node that is inside itself");
        const Json &given = item("nodes", index);
        Node node{given.value("name", ""), placement_of(given)};
        for (const std::size_t child : given.value("children", Json::array())) node.children.push_back(walk(child));
        if (given.contains("mesh")) {
            const bool takes_nodes_name = !node.name.empty() && node.children.empty();
            const std::string name = takes_nodes_name ? "" : item("meshes", given["mesh"]).value("name", "");
            node.children.push_back({name, {}, body_of(given["mesh"])});
        }
        ancestors_.erase(index);
        return node;
    }

    TopoDS_Shape body_of(std::size_t mesh) {
        const auto [entry, is_new] = bodies_.try_emplace(mesh);
        for (const Json &primitive : item("meshes", mesh).at("primitives")) {
            const int mode = primitive.value("mode", 4), triangles = 4;
            if (mode > triangles) source_.fail("has triangle strips or fans; export it with plain triangles");
            if (mode < triangles) continue;
            if (entry->second.IsNull()) entry->second = compound_of({});
            const Json &positions = item("accessors", primitive.at("attributes").at("POSITION"));
            uses_.push_back({is_new ? entry->second : TopoDS_Shape(), positions.at("count")});
        }
        return entry->second;
    }

    const Source &source_;
    const Json &json_;
    std::set<std::size_t> ancestors_;
    std::map<std::size_t, TopoDS_Shape> bodies_;
    std::vector<Use> uses_;
};

} // namespace

Node read_gltf(const Source &source) try {
    const Json json = parse(source);
    if (!starts_with(json.at("asset").value("version", ""), "2")) source.fail("is not of glTF's version 2");
    for (const std::string extension : json.value("extensionsRequired", Json::array()))
        if (extension.find("mesh") != extension.npos) source.fail("needs " + extension + "; export it without that");
    Scene scene(source, json);

    RWGltf_CafReader reader;
    if (!reader.Perform(source.path.c_str(), source.progress) || !source.complaints.empty())
        source.fail("is cut off or not valid glTF");
    scene.fill(reader.SingleShape());
    return scene.root;
} catch (const Json::exception &error) {
    source.fail(std::string("is not valid glTF: ") + error.what());
}
