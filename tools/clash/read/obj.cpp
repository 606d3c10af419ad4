// Wavefront OBJ, through tinyobjloader in double precision.
#include "source.hpp"

#define TINYOBJLOADER_USE_DOUBLE
#include <tiny_obj_loader.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>

namespace {

void add_once(std::vector<std::string> &names, const std::string &name) {
    if (names.empty() || names.back() != name) names.push_back(name);
}

/// The statements that matter, one to a line. tinyobjloader knows no continued lines and no comments after a statement.
/// It also takes a bad number for 0, and skips free-form surfaces without a word.
std::string checked_statements(const Source &source) {
    std::string all, statement, object, group;
    std::vector<std::string> free_forms, wireframes;
    bool has_commas = false;
    source.for_each_line([&](std::string_view line, std::size_t number) {
        std::string_view rest = line;
        const std::string_view first = take_word(rest);
        // A name may have a number sign in it, and a name or a comment may end in a backslash.
        const bool is_text =
            statement.empty() && (first == "o" || first == "g" || first == "usemtl" || first == "mtllib");
        const std::size_t comment = is_text ? line.npos : line.find('#');
        statement.append(line.substr(0, comment));
        if (!is_text && comment == line.npos && !line.empty() && line.back() == '\\')
            return void(statement.back() = ' ');

        has_commas |= first == "v" && replace_decimal_commas(statement);
        rest = statement;
        const std::string_view keyword = take_word(rest);
        const auto refuse = [&](const std::string &cause) {
            fail("is cut off or damaged: line " + std::to_string(number) + ' ' + cause);
        };
        for (int i = 0; i < 3 && (keyword == "v" || keyword == "f"); i++) {
            const std::string_view word = take_word(rest);
            if (word.empty()) refuse("has too few numbers");
            if (keyword == "v" && !parse_number(word))
                refuse("has '" + std::string(word) + "' for a number" + (contains(word, ",") ? ", with a comma" : ""));
        }
        if (keyword == "o" || keyword == "g") (keyword == "o" ? object : group) = source.name(rest);
        if (keyword == "o") group.clear();
        if (keyword == "l" || keyword == "p" || keyword == "curv")
            add_once(wireframes, !group.empty() ? group : !object.empty() ? object : "the file");
        if (keyword == "surf") add_once(free_forms, group.empty() ? object : group);
        if (keyword == "call")
            source.omit("", "line " + std::to_string(number) + " calls another file, which is not read");
        if (keyword == "v" || keyword == "f" || keyword == "o" || keyword == "g") all.append(statement) += " \n";
        statement.clear();
    });
    if (!statement.empty()) fail("is cut off: its last line goes on");
    if (has_commas) source.warn("has decimal commas, which are read as points");
    source.warn("lines and points are left out, in", wireframes);
    for (const std::string &name : free_forms)
        source.omit(name, "has free-form surfaces, which are not read; export it as polygons");
    return all;
}

/// Collects the faces of each group of each object. Materials and smoothing do not divide a part.
class Collector {
public:
    explicit Collector(const Source &source) : source_(source) {
        tinyobj::callback_t callbacks;
        callbacks.vertex_cb = [](void *self, double x, double y, double z, double) {
            of(self).vertices_.emplace_back(x, y, z);
        };
        callbacks.index_cb = [](void *self, tinyobj::index_t *corners, int count) {
            of(self).add_face(corners, count);
        };
        callbacks.object_cb = [](void *self, const char *name) { of(self).objects_.push_back({name, {Group()}}); };
        callbacks.group_cb = [](void *self, const char **names, int count) {
            of(self).objects_.back().groups.push_back({joined({names, names + count}, " ")});
        };
        std::istringstream stream(checked_statements(source));
        tinyobj::LoadObjWithCallback(stream, callbacks, this);
    }

    /// The objects, or the groups if there is only one object.
    Node root() {
        const auto has_faces = [](const Object &object) {
            return std::any_of(object.groups.begin(), object.groups.end(),
                               [](auto &each) { return !each.ends.empty(); });
        };
        const bool has_objects = std::count_if(objects_.begin(), objects_.end(), has_faces) > 1;
        std::vector<Node> objects;
        std::unordered_map<std::string, std::size_t> families;
        for (const Object &object : objects_) {
            std::vector<Node> groups;
            for (const Group &group : object.groups) {
                if (group.ends.empty()) continue;
                Node &node = groups.emplace_back(Node::of(source_.name(group.name), mesh_of(group)));
                node.is_name_optional = has_objects;
                node.family = 1 + (has_objects ? objects.size()
                                               : families.try_emplace(group.name, families.size()).first->second);
            }
            // An object with no name is still a part.
            const std::string name = source_.name(object.name);
            objects.push_back(Node::group(!has_objects ? "" : name.empty() ? "body" : name, std::move(groups)));
        }
        return Node::group("", std::move(objects));
    }

private:
    struct Group {
        std::string name = {};
        /// Indices into all the file's vertices, and where each face's run of them ends.
        std::vector<std::uint32_t> corners = {};
        std::vector<std::size_t> ends = {};
    };
    struct Object {
        std::string name;
        std::vector<Group> groups;
    };

    static Collector &of(void *self) { return *static_cast<Collector *>(self); }

    void add_face(const tinyobj::index_t *corners, int count) {
        Group &group = objects_.back().groups.back();
        for (int i = 0; i < count; i++) {
            const long long given = corners[i].vertex_index, index = given < 0 ? given + vertices_.size() : given - 1;
            if (index < 0) fail("is damaged: a face has the vertex number " + std::to_string(given) + ", or no number");
            group.corners.push_back(std::uint32_t(index));
        }
        group.ends.push_back(group.corners.size());
    }

    Mesh mesh_of(const Group &group) {
        Mesh mesh;
        local_indices_.resize(vertices_.size(), VDE_NO_INDEX);
        std::vector<std::uint32_t> polygon;
        std::size_t next = 0;
        for (const std::size_t end : group.ends) {
            for (polygon.clear(); next < end; next++) {
                const std::uint32_t index = group.corners[next];
                if (index >= vertices_.size())
                    fail("is cut off or damaged: a face has vertex " + std::to_string(index + 1) + " of " +
                         std::to_string(vertices_.size()));
                if (local_indices_[index] == VDE_NO_INDEX) {
                    local_indices_[index] = std::uint32_t(mesh.vertices.size());
                    mesh.vertices.push_back(vertices_[index]);
                }
                polygon.push_back(local_indices_[index]);
            }
            mesh.add_polygon(polygon);
        }
        for (const std::uint32_t index : group.corners) local_indices_[index] = VDE_NO_INDEX;
        return mesh;
    }

    const Source &source_;
    std::vector<Point3D> vertices_;
    std::vector<Object> objects_ = {{"", {Group()}}};
    /// For each of the file's vertices, its index in the mesh that is being made.
    std::vector<std::uint32_t> local_indices_;
};

} // namespace

Node read_obj(const Source &source) {
    source.check_encoding();
    // The format has no mark for its end.
    if (const std::size_t last = source.text().find_last_not_of(" \t\x1A");
        last != std::string::npos && source.text()[last] != '\n' && source.text()[last] != '\r')
        source.warn("does not end with a line break, so it may be cut off");
    return Collector(source).root();
}
