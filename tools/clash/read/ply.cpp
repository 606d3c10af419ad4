// PLY, as text or binary. The libraries at hand round it to single precision, and read a cut-off file without a word.
#include "source.hpp"

#include <algorithm>

namespace {

struct Type {
    const char *name, *alias;
    std::size_t size;
    double (*read)(std::string_view bytes);
};

template <class Number> constexpr Type type(const char *name, const char *alias) {
    return {name, alias, sizeof(Number), [](std::string_view bytes) { return double(number_at<Number>(bytes, 0)); }};
}

constexpr Type types[] = {type<std::int8_t>("char", "int8"),    type<std::uint8_t>("uchar", "uint8"),
                          type<std::int16_t>("short", "int16"), type<std::uint16_t>("ushort", "uint16"),
                          type<std::int32_t>("int", "int32"),   type<std::uint32_t>("uint", "uint32"),
                          type<float>("float", "float32"),      type<double>("double", "float64")};

const Type *type_named(std::string_view name) {
    for (const Type &each : types)
        if (name == each.name || name == each.alias) return &each;
    fail("is not valid PLY: it has the type '" + std::string(name) + "'");
}

struct Property {
    /// The type of a list's length. Null for a single value.
    const Type *length;
    const Type *value;
    std::string_view name;
};

struct Element {
    std::string_view name;
    std::size_t count;
    std::vector<Property> properties;
};

class PlyReader {
public:
    explicit PlyReader(const Source &source) : rest_(utf8_text(source.bytes)) {
        if (!starts_with(rest_, "ply")) fail("is not a PLY file");
        // Binary data may start with any byte, so the header's line ends are all taken to be like its first.
        const std::size_t first = std::min(rest_.find_first_of("\r\n"), rest_.size());
        const std::string_view line_end = rest_.substr(first, starts_with(rest_.substr(first), "\r\n") ? 2 : 1);
        for (bool is_header = true; is_header;) {
            const std::size_t length = line_end.empty() ? rest_.npos : rest_.find(line_end);
            if (length == rest_.npos) fail("is cut off: it has no end_header");
            is_header = declare(rest_.substr(0, length));
            rest_.remove_prefix(length + line_end.size());
        }
        if (format_ != "ascii" && format_ != "binary_little_endian" && format_ != "binary_big_endian")
            fail("is not valid PLY: it has the format '" + std::string(format_) + "'");
    }

    Mesh mesh() {
        Mesh mesh;
        std::vector<double> corners;
        // Where each face's corners end, and whether it is a list of strips.
        std::vector<std::pair<std::size_t, bool>> faces;
        for (const Element &element : elements_) {
            const bool is_vertex = element.name == "vertex", is_strips = element.name == "tristrips";
            const auto is_axis = [](const Property &each) {
                return each.name == "x" || each.name == "y" || each.name == "z";
            };
            if (is_vertex && std::count_if(element.properties.begin(), element.properties.end(), is_axis) != 3)
                fail("is not valid PLY: its vertices have no x, y and z");
            for (std::size_t i = 0; i < element.count && !element.properties.empty(); i++) {
                Point3D point;
                for (const Property &property : element.properties) {
                    const std::string_view name = property.name;
                    const bool is_face = (is_strips || element.name == "face") && starts_with(name, "vertex_ind");
                    const bool is_needed = is_face || (is_vertex && is_axis(property));
                    for (double left = property.length ? next(*property.length, true) : 1; left > 0; left--) {
                        const double value = next(*property.value, is_needed);
                        if (is_needed)
                            (is_face       ? corners.emplace_back()
                             : name == "x" ? point.x
                             : name == "y" ? point.y
                                           : point.z) = value;
                    }
                    if (is_face) faces.emplace_back(corners.size(), is_strips);
                }
                if (is_vertex) mesh.vertices.push_back(point);
            }
        }
        if (rest_.find_first_not_of(std::string_view(" \t\r\n\x1A\0", 6)) != rest_.npos)
            fail("is damaged: it has more data than its header says");
        if (faces.empty() && !mesh.vertices.empty()) fail("holds only points, and no surfaces");
        std::size_t start = 0;
        for (const auto &[end, is_strips] : faces) add_face(mesh, corners, std::exchange(start, end), end, is_strips);
        return mesh;
    }

private:
    /// Takes one line of the header. False for the last.
    bool declare(std::string_view line) {
        const std::string_view keyword = take_word(line), word = take_word(line);
        if (keyword == "format") format_ = word;
        if (keyword == "element") {
            const double count = parse_number(take_word(line)).value_or(-1);
            if (count < 0) fail("is not valid PLY: the element " + std::string(word) + " has no count");
            limits::triangles.enforce(count / 3);
            elements_.push_back({word, std::size_t(count), {}});
        }
        if (keyword == "property") {
            if (elements_.empty()) fail("is not valid PLY: it has a property of no element");
            const Type *length = word == "list" ? type_named(take_word(line)) : nullptr;
            const Type *value = type_named(length ? take_word(line) : word);
            elements_.back().properties.push_back({length, value, take_word(line)});
        }
        return keyword != "end_header";
    }

    /// The next value. Text that is not needed, such as a normal of NaN, is not looked at.
    double next(const Type &type, bool is_needed) {
        const bool is_text = format_ == "ascii";
        const auto is_space = [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; };
        while (is_text && !rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
        const std::size_t size =
            is_text ? std::size_t(std::find_if(rest_.begin(), rest_.end(), is_space) - rest_.begin()) : type.size;
        if (rest_.empty() || rest_.size() < size) fail("is cut off: it has less data than its header says");
        std::string bytes(rest_.substr(0, size));
        rest_.remove_prefix(size);
        if (!is_needed) return 0;
        if (format_ == "binary_big_endian") std::reverse(bytes.begin(), bytes.end());
        if (!is_text) return type.read(bytes);
        const std::optional<double> value = parse_number(bytes);
        if (!value)
            fail("is damaged: it has '" + bytes.substr(0, 40) + "' for a number" +
                 (contains(bytes, ",") ? ", with a comma" : ""));
        return *value;
    }

    /// A polygon, or else triangle strips with -1 between them.
    static void add_face(Mesh &mesh, const std::vector<double> &corners, std::size_t start, std::size_t end,
                         bool is_strips) {
        std::vector<std::uint32_t> run;
        for (std::size_t i = start; i < end; i++) {
            if (is_strips && corners[i] == -1) {
                run.clear();
                continue;
            }
            if (!(corners[i] >= 0 && corners[i] < double(mesh.vertices.size())))
                fail(printed("is damaged: a face has vertex %.0f of %zu", corners[i], mesh.vertices.size()));
            run.push_back(std::uint32_t(corners[i]));
            if (const std::size_t n = run.size(); is_strips && n >= 3)
                mesh.triangles.push_back({run[n - 3], run[n - 1 - n % 2], run[n - 2 + n % 2]});
        }
        if (!is_strips) mesh.add_polygon(run);
    }

    std::string_view rest_, format_;
    std::vector<Element> elements_;
};

} // namespace

Node read_ply(const Source &source) { return Node::of("", PlyReader(source).mesh()); }
