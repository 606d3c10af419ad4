// Wavefront OBJ.
#include "../terminal.hpp"
#include "source.hpp"

#include <RWObj_Reader.hxx>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <sstream>

namespace {

/// Collects the triangles of each group of each object. Materials and smoothing do not divide a part.
class ObjReader : public RWObj_Reader {
public:
    /// The objects, or the groups if there is only one object.
    Node root(const Source &source) const {
        Node root;
        for (const Object &object : objects_) {
            if (objects_.size() > 1) {
                std::vector<TopoDS_Shape> faces;
                for (const Group &group : object.groups) faces.push_back(compound_of(group.faces));
                root.children.push_back({source.name(object.name), {}, compound_of(faces)});
            } else {
                for (const Group &group : object.groups)
                    root.children.push_back({source.name(group.name), {}, compound_of(group.faces)});
            }
        }
        return root;
    }

private:
    struct Group {
        std::string name;
        std::vector<TopoDS_Shape> faces;
    };
    struct Object {
        std::string name;
        std::vector<Group> groups;
    };

    /// Called at the end of each run of triangles, with what is about to change.
    bool addMesh(const RWObj_SubMesh &run, RWObj_SubMeshReason next) override {
        if (!triangles_.empty()) {
            if (std::exchange(starts_object_, false)) objects_.push_back({run.Object.ToCString(), {}});
            std::vector<Group> &groups = objects_.back().groups;
            const std::string name = run.Group.ToCString();
            auto group = std::find_if(groups.begin(), groups.end(), [&](const Group &g) { return g.name == name; });
            if (group == groups.end()) group = groups.insert(group, {name, {}});
            group->faces.push_back(face_of(nodes_, triangles_));
        }
        starts_object_ |= next == RWObj_SubMeshReason_NewObject;
        nodes_.clear();
        triangles_.clear();
        return true;
    }
    gp_Pnt getNode(int number) const override { return nodes_.at(number - 1); }
    int addNode(const gp_Pnt &node) override { return nodes_.push_back(node.XYZ()), int(nodes_.size()); }
    void setNodeNormal(int, const Graphic3d_Vec3 &) override {}
    void setNodeUV(int, const Graphic3d_Vec2 &) override {}
    void addElement(int a, int b, int c, int d) override {
        triangles_.emplace_back(a, b, c);
        if (d != -1) triangles_.emplace_back(a, c, d);
    }

    std::vector<Object> objects_;
    bool starts_object_ = true;
    std::vector<gp_XYZ> nodes_;
    std::vector<Poly_Triangle> triangles_;
};

/// A file in a new folder of its own, until this goes.
class Scratch {
public:
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("vde-clash-" + std::to_string(std::random_device()()));
    const std::filesystem::path file = folder / "copy.obj";

    Scratch() {
        if (!std::filesystem::create_directory(folder)) throw std::runtime_error(folder.u8string() + " is in the way");
        std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
    }
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }
};

std::size_t word_count(std::string_view line) {
    std::istringstream words{std::string(line.substr(0, line.find('#')))};
    return std::size_t(std::distance(std::istream_iterator<std::string>(words), {}));
}

} // namespace

Node read_obj(const Source &source) {
    source.check_encoding();
    // Open CASCADE silently skips a line that is indented or has a byte-order mark, so it reads a copy with neither.
    const DeferredInterrupt until_the_copy_is_gone;
    const Scratch scratch;
    std::ofstream copy(scratch.file, std::ios::binary);
    const std::vector<std::string_view> lines = source.lines();
    for (const std::string_view &line : lines) {
        const std::string_view keyword = line.substr(0, line.find_first_of(" \t"));
        if ((keyword == "v" || keyword == "f") && line.back() != '\\' && word_count(line) < 4)
            source.fail("is cut off or damaged: line " + std::to_string(&line - lines.data() + 1) +
                        " has too few numbers");
        copy << (keyword == "mtllib" || keyword == "usemtl" ? "" : line) << '\n';
    }
    if (!copy.flush()) source.fail("cannot be copied to " + scratch.folder.u8string());
    // The format has no mark for its end.
    if (source.bytes.back() != '\n' && source.bytes.back() != '\r')
        warn(source.path + ": does not end with a line break, so it may be cut off");

    ObjReader reader;
    if (!reader.Read(scratch.file.u8string().c_str(), source.progress) || !source.complaints.empty())
        source.fail("is not valid OBJ");
    return reader.root(source);
}
