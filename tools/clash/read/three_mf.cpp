// 3MF: XML in a ZIP archive. It follows the core specification, and the production extension's paths.
#include "archive.hpp"
#include "source.hpp"

#include <pugixml.hpp>

#include <unordered_map>

namespace {

/// A name without its namespace's prefix, which each file chooses for itself.
std::string_view local(std::string_view name) { return name.substr(name.find(':') + 1); }

/// The child elements of a name.
std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
    std::vector<pugi::xml_node> found;
    for (const pugi::xml_node each : parent)
        if (local(each.name()) == name) found.push_back(each);
    return found;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
    return parent.find_child([&](pugi::xml_node each) { return local(each.name()) == name; });
}

double number(std::string_view text, pugi::xml_node element) {
    const std::optional<double> value = parse_number(trimmed(text));
    if (!value)
        fail("is damaged: a " + std::string(element.name()) + " has '" + std::string(text) + "' for a number" +
             (contains(text, ",") ? ", with a comma" : ""));
    return *value;
}

Mesh mesh_of(pugi::xml_node given) {
    Mesh mesh;
    for (const pugi::xml_node vertex : children(child(given, "vertices"), "vertex")) {
        const auto at = [&](const char *name) { return number(vertex.attribute(name).value(), vertex); };
        mesh.vertices.push_back({at("x"), at("y"), at("z")});
    }
    for (const pugi::xml_node triangle : children(child(given, "triangles"), "triangle")) {
        const auto at = [&](const char *name) {
            const double index = number(triangle.attribute(name).value(), triangle);
            if (index < 0 || index >= double(mesh.vertices.size()))
                fail(printed("is damaged: a triangle has vertex %.0f of %zu", index, mesh.vertices.size()));
            return std::uint32_t(index);
        };
        mesh.triangles.push_back({at("v1"), at("v2"), at("v3")});
    }
    return mesh;
}

/// One XML file of the archive.
struct ModelPart {
    std::string text;
    pugi::xml_document document;
    pugi::xml_node model;
    /// Millimetres in one of its units.
    double unit = 1;
    std::unordered_map<std::string, pugi::xml_node> objects;
};

class Package {
public:
    explicit Package(const Source &source) : source_(source), archive_(source.bytes) {}

    Node root() {
        std::string path;
        for (const pugi::xml_node each : children(child(load("_rels/.rels").document, "Relationships"), "Relationship"))
            if (const std::string type = each.attribute("Type").value(); type.substr(type.rfind('/') + 1) == "3dmodel")
                path = each.attribute("Target").value();
        if (path.empty()) fail("is not a 3MF file: it names no model");
        std::vector<Node> items;
        for (const pugi::xml_node item : children(child(load(path).model, "build"), "item"))
            items.push_back(placed(item, path));

        std::vector<std::string> unused;
        for (const pugi::xml_node each : children(child(load(path).model, "resources"), "object"))
            if (!objects_.has(each)) unused.push_back(each.attribute("name").as_string(each.attribute("id").value()));
        source_.warn("objects that are not in the build are left out", unused);
        return Node::group("", std::move(items));
    }

private:
    ModelPart &load(std::string path) {
        path.erase(0, path.find_first_not_of('/'));
        const auto [entry, is_new] = parts_.try_emplace(path);
        ModelPart &part = entry->second;
        if (!is_new) return part;
        std::optional<std::string> text = archive_.read(path);
        if (!text) fail("is not a whole 3MF file: it has no " + path);
        part.text = std::move(*text);
        const pugi::xml_parse_result parsed = part.document.load_buffer_inplace(part.text.data(), part.text.size());
        if (!parsed) fail("is damaged: " + path + " is not valid XML (" + parsed.description() + ')');
        part.model = child(part.document, "model");

        static const std::map<std::string, double> units = {{"micron", 0.001}, {"millimeter", 1}, {"centimeter", 10},
                                                            {"inch", 25.4},    {"foot", 304.8},   {"meter", 1000}};
        const std::string unit = part.model.attribute("unit").as_string("millimeter");
        if (!units.count(unit)) fail("has the unit '" + unit + "', which 3MF does not know");
        part.unit = units.at(unit);
        for (const pugi::xml_node object : children(child(part.model, "resources"), "object"))
            part.objects.emplace(object.attribute("id").value(), object);
        require_known_extensions(part.model);
        return part;
    }

    /// An extension that is not listed here may change what the objects are, as Boolean operations do.
    static void require_known_extensions(pugi::xml_node model) {
        std::string_view prefixes = model.attribute("requiredextensions").value();
        for (std::string prefix; !(prefix = take_word(prefixes)).empty();) {
            const std::string name = model.attribute(("xmlns:" + prefix).c_str()).as_string(prefix.c_str());
            if (!contains(name, "/production/") && !contains(name, "/material/") && !contains(name, "/beamlattice/") &&
                !contains(name, "/trianglesets/"))
                fail("needs the 3MF extension " + name + "; export it without that");
        }
    }

    /// A build item or a component, in millimetres.
    Node placed(pugi::xml_node use, const std::string &path) {
        const pugi::xml_attribute elsewhere =
            use.find_attribute([](pugi::xml_attribute each) { return local(each.name()) == "path"; });
        Node node = object(use.attribute("objectid").value(), elsewhere ? elsewhere.value() : path);
        if (std::string_view numbers = use.attribute("transform").value(); !numbers.empty()) {
            Placement placement;
            for (Vector3D *row : {&placement.axes[0], &placement.axes[1], &placement.axes[2], &placement.shift})
                for (double *entry : {&row->x, &row->y, &row->z}) *entry = number(take_word(numbers), use);
            placement.shift *= load(path).unit;
            node.placement = placement * node.placement;
        }
        return node;
    }

    Node object(const std::string &id, const std::string &path) {
        const ModelPart &part = load(path);
        const auto found = part.objects.find(id);
        if (found == part.objects.end()) return Node::lost("", "is object " + id + ", which is not in " + path);
        const pugi::xml_node given = found->second;
        const std::string name = given.attribute("name").value();
        return objects_.get(given, name, [&] {
            if (const pugi::xml_node components = child(given, "components")) {
                std::vector<Node> nodes;
                for (const pugi::xml_node each : children(components, "component")) nodes.push_back(placed(each, path));
                return Node::group(name, std::move(nodes));
            }
            const pugi::xml_node mesh = child(given, "mesh");
            if (!mesh) return Node::lost(name, "is neither a mesh nor made of components, and is not read");
            Mesh scaled = mesh_of(mesh);
            for (Point3D &vertex : scaled.vertices) vertex *= part.unit;
            Node node = Node::of(name, std::move(scaled));
            if (child(mesh, "beamlattice")) node.loss = "has a beam lattice, which is not read";
            if (node.is_empty())
                source_.warn("object " + (name.empty() ? id : name) + " has no triangles, and is left out");
            return node;
        });
    }

    const Source &source_;
    ZipArchive archive_;
    std::map<std::string, ModelPart> parts_;
    Definitions<pugi::xml_node> objects_;
};

} // namespace

Node read_3mf(const Source &source) { return Package(source).root(); }
