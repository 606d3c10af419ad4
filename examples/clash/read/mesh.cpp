// The formats that hold only triangles: STL and OBJ.
#include "../formats.hpp"
#include "../terminal.hpp"
#include "source.hpp"

#include <RWObj_Reader.hxx>
#include <RWStl_Reader.hxx>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <random>
#include <sstream>

namespace {

struct StlReader : RWStl_Reader {
    std::vector<gp_XYZ> nodes;
    std::vector<Poly_Triangle> triangles;

    int AddNode(const gp_XYZ &node) override { return nodes.push_back(node), int(nodes.size()); }
    void AddTriangle(int a, int b, int c) override { triangles.emplace_back(a, b, c); }

    Node body(const std::string &name) const {
        return triangles.empty() ? Node() : Node{name, {}, face_of(nodes, triangles)};
    }
};

Node read_binary_stl(const Source &source) {
    const std::size_t size = source.bytes.size(), header = 84, facet = 50;
    if (size < header) source.fail("is cut off, or is not an STL file");
    const std::size_t promised = integer_at(source.bytes, 80), present = (size - header) / facet;
    if (present != promised)
        source.fail("is cut off or damaged: as binary STL it should have " + std::to_string(promised) +
                    " triangles, and has room for " + std::to_string(present));
    std::istringstream stream(source.bytes);
    StlReader reader;
    if (!reader.ReadBinary(stream, source.progress)) source.fail("is not valid STL");
    return {"", {}, {}, {reader.body("")}};
}

/// Open CASCADE would merge the solids of a file, and forget their names, so it is given them one by one.
Node read_text_stl(const Source &source) {
    Node root;
    std::string name, solid;
    std::size_t number = 0;
    for (const std::string_view line : source.lines()) {
        number++;
        if (line.empty()) continue;
        const std::string start = lower_case(std::string(line.substr(0, 8)));
        if (solid.empty()) {
            if (!starts_with(start, "solid")) source.fail("line " + std::to_string(number) + " does not start a solid");
            name = line.substr(std::min(line.find_first_not_of(" \t", 5), line.size()));
        }
        solid.append(line) += '\n';
        if (start != "endsolid") continue;
        std::istringstream stream(solid);
        Standard_ReadLineBuffer buffer(1024);
        StlReader reader;
        if (!reader.ReadAscii(stream, buffer, std::streamoff(solid.size()), {}))
            source.fail("the solid that ends on line " + std::to_string(number) + " is not valid STL");
        root.children.push_back(reader.body(source.name(name)));
        solid.clear();
    }
    if (!solid.empty()) source.fail("is cut off: it has no endsolid");
    if (root.children.size() > 1) source.check_encoding();
    return root;
}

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

Node read_stl(const Source &source) {
    // The header of a binary file may also start with "solid", but the high byte of its count is 0.
    const bool is_utf16 = starts_with(source.bytes, "\xFF\xFE") || starts_with(source.bytes, "\xFE\xFF");
    const bool is_binary = !is_utf16 && source.bytes.find('\0') < 1024;
    return is_binary ? read_binary_stl(source) : read_text_stl(source);
}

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
