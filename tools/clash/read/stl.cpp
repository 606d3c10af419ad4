// STL, as text or binary.
#include "../formats.hpp"
#include "source.hpp"

#include <RWStl_Reader.hxx>

#include <algorithm>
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

} // namespace

Node read_stl(const Source &source) {
    // The header of a binary file may also start with "solid", but the high byte of its count is 0.
    const bool is_binary = !source.is_utf16() && source.bytes.find('\0') < 1024;
    return is_binary ? read_binary_stl(source) : read_text_stl(source);
}
