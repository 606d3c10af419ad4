// STL, as text or binary. Open CASCADE's reader is the one at hand that keeps text in double precision.
#include "source.hpp"

#include <Message_ProgressRange.hxx>
#include <RWStl_Reader.hxx>

#include <algorithm>
#include <sstream>

namespace {

constexpr std::size_t header_size = 84, facet_size = 50;
/// Text is parsed this many bytes at a time, so that a large solid is not copied whole.
constexpr std::size_t batch_size = 1 << 16;

struct StlReader : RWStl_Reader {
    Mesh mesh;

    /// Vertices would be merged in single precision.
    StlReader() { SetMergeAngle(0); }

    int AddNode(const gp_XYZ &node) override {
        mesh.vertices.push_back(node);
        return int(mesh.vertices.size() - 1);
    }
    void AddTriangle(int a, int b, int c) override {
        mesh.triangles.push_back({std::uint32_t(a), std::uint32_t(b), std::uint32_t(c)});
    }
};

/// False if the place of the vertices has padding, which is one byte over and over, or text.
bool may_be_facet(std::string_view bytes) {
    const std::string_view vertices = bytes.substr(12, 36);
    const auto is_text = [](unsigned char c) { return std::isprint(c) || std::isspace(c); };
    return vertices.find_first_not_of(vertices[0]) != vertices.npos &&
           !std::all_of(vertices.begin(), vertices.end(), is_text);
}

Node read_binary(const Source &source) {
    const std::string_view bytes = source.bytes;
    if (bytes.size() < header_size) fail("is cut off, or is not an STL file");
    const std::size_t promised = number_at<std::uint32_t>(bytes, 80), room = (bytes.size() - header_size) / facet_size;
    const std::string counts = "as binary STL, its count is " + counted(promised, "triangle", "triangles") +
                               ", and it has room for " + std::to_string(room);
    if (room < promised) fail("is cut off or damaged: " + counts);

    std::istringstream stream(source.bytes);
    if (promised == 0 && room > 0 && header_size + room * facet_size == bytes.size()) {
        // A program that writes as it goes cannot come back to fill the count in.
        source.warn("its count of triangles is 0, so its size is taken as the count");
        const auto count = std::uint32_t(room);
        stream.str(std::string(bytes).replace(80, sizeof count, reinterpret_cast<const char *>(&count), sizeof count));
    } else if (room > promised && may_be_facet(bytes.substr(header_size + promised * facet_size))) {
        source.omit("", "has data after its last triangle: " + counts);
    }
    limits::triangles.enforce(double(room));
    StlReader reader;
    if (!reader.ReadBinary(stream, {})) fail("is not valid STL");
    return Node::of("", std::move(reader.mesh));
}

/// `facets` starts with the line of a solid, and is left as just that.
void read_facets(std::string &facets, std::size_t last_line, StlReader &reader) {
    std::istringstream stream(facets += "endsolid\n");
    Standard_ReadLineBuffer buffer(1024);
    if (!reader.ReadAscii(stream, buffer, std::streamoff(facets.size()), {}))
        fail("the facets up to line " + std::to_string(last_line) + " are not valid STL");
    facets = "solid\n";
}

/// Open CASCADE would merge the solids of a file, and forget their names, so it is given them one by one.
Node read_text(const Source &source) {
    std::vector<Node> solids;
    std::string name, solid;
    StlReader reader;
    bool has_commas = false;
    source.for_each_line([&](std::string_view line, std::size_t number) {
        std::string_view rest = line;
        std::string keyword = lower_case(take_word(rest));
        if (keyword == "end") keyword += lower_case(take_word(rest));
        if (keyword.empty()) return;
        if (solid.empty()) {
            if (!starts_with(keyword, "solid")) fail("line " + std::to_string(number) + " does not start a solid");
            name = source.name(line.substr(5));
            solid = "solid\n";
        } else if (starts_with(keyword, "endsolid")) {
            read_facets(solid, number, reader);
            solids.push_back(Node::of(name, std::exchange(reader.mesh, {})));
            solid.clear();
        } else {
            std::string values(rest);
            has_commas |= keyword == "vertex" && replace_decimal_commas(values);
            solid.append(keyword).append(values) += '\n';
            if (keyword == "endfacet" && solid.size() > batch_size) read_facets(solid, number, reader);
        }
    });
    if (!solid.empty()) fail("is cut off: it has no endsolid");
    if (has_commas) source.warn("has decimal commas, which are read as points");
    if (solids.size() > 1) source.check_encoding();
    std::vector<std::string> empty;
    for (const Node &each : solids)
        if (each.is_empty() && !each.name.empty()) empty.push_back(each.name);
    source.warn("solids with no triangles are left out", empty);
    return Node::group("", std::move(solids));
}

} // namespace

Node read_stl(const Source &source) {
    // The header of a binary file may also start with "solid". Its numbers have bytes of 0, which text has only as
    // padding.
    const std::string &bytes = source.bytes;
    const bool has_binary_size =
        bytes.size() >= header_size && bytes.size() == header_size + facet_size * number_at<std::uint32_t>(bytes, 80);
    const bool has_zeros = bytes.find('\0') < std::max(bytes.find_last_not_of('\0'), header_size);
    return has_binary_size || (has_zeros && !is_utf16(source.bytes)) ? read_binary(source) : read_text(source);
}
