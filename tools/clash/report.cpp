#include "report.hpp"
#include "formats.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>

using namespace vde::collision;

namespace {

using Texts = std::vector<std::string>;

template <class... Values> std::string printed(const char *format, Values... values) {
    std::string text(std::size_t(std::snprintf(nullptr, 0, format, values...)), ' ');
    std::snprintf(text.data(), text.size() + 1, format, values...);
    return text;
}

std::string joined(const Texts &items, const std::string &between) {
    std::string text;
    for (const std::string &item : items) text += (&item == items.data() ? "" : between) + item;
    return text;
}

/// The shortest text that reads back as the same double.
std::string number(double value) {
    char text[32];
    return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

std::string coordinates(const Point3D &p, const std::string &between) {
    return joined({number(p.x), number(p.y), number(p.z)}, between);
}

const char *kind_name(const Clash &found) {
    return found.kind == ClashKind::clash ? "clash" : found.kind == ClashKind::contact ? "contact" : "clearance";
}

Texts notes(const Clash &found) {
    Texts notes;
    if (found.is_duplicate()) notes.push_back("duplicate");
    if (found.is_contained()) notes.push_back("contained");
    if (found.is_crossing()) notes.push_back("crossing");
    if (found.has_open_mesh()) notes.push_back("open mesh");
    return notes;
}

std::string face(const Instance &part, std::uint32_t triangle, const char *otherwise) {
    const int found = part.face_number(triangle);
    return found ? std::to_string(found) : otherwise;
}

std::string counted(std::size_t count, const char *one, const char *many) {
    return std::to_string(count) + ' ' + (count == 1 ? one : many);
}

bool is_control(unsigned char c) { return c < ' ' || c == 0x7F; }

std::string on_one_line(std::string name) {
    std::replace_if(name.begin(), name.end(), is_control, ' ');
    return name;
}

/// Whether a character from U+FF00 to U+FF7F, such as a full-width sign, starts at this byte.
bool is_full_width(const char *text) { return text[0] == '\xEF' && (text[1] == '\xBC' || text[1] == '\xBD'); }

/// The columns of a terminal that UTF-8 text takes. Those from U+3000 to U+DFFF, the East Asian scripts, take two.
std::size_t columns(const std::string &text) {
    std::size_t count = 0;
    for (const char &c : text) {
        const auto byte = static_cast<unsigned char>(c);
        const bool is_wide = (byte >= 0xE3 && byte <= 0xED) || byte >= 0xF0 || is_full_width(&c);
        const bool is_accent = byte == 0xCC || byte == 0xCD;
        count += (byte & 0xC0) == 0x80 || is_accent ? 0 : is_wide ? 2 : 1;
    }
    return count;
}

std::string json_text(const std::string &text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') quoted += '\\';
        quoted += is_control(c) ? printed("\\u%04x", c) : std::string(1, c);
    }
    return quoted + '"';
}

std::string json_list(const Texts &items) {
    return items.empty() ? "[]" : "[\n    " + joined(items, ",\n    ") + "\n  ]";
}

/// Whether a spreadsheet might take a cell for a formula, a number, a date or a truth value, even in quotes.
bool looks_like_a_value(const std::string &text) {
    const std::string lower = lower_case(text);
    const std::string word = lower.substr(0, lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    if (word.empty()) return static_cast<unsigned char>(text[0]) < 0xE3 || is_full_width(text.c_str());
    const std::string months = " january february march april may june july august september october november december";
    return lower == "true" || lower == "false" || (word.size() >= 3 && months.find(' ' + word) != months.npos);
}

std::string csv_text(const std::string &text) {
    std::string quoted = looks_like_a_value(text) ? "\"'" : "\"";
    for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

} // namespace

std::size_t Report::count(ClashKind kind) const {
    return std::count_if(findings.begin(), findings.end(), [&](const Clash &found) { return found.kind == kind; });
}

std::string Report::table() const {
    const AABB3D box = assembly.bounds();
    const Vector3D size = box.max - box.min;
    std::string text = counted(assembly.parts.size(), "part", "parts") +
                       printed(" in %.6g x %.6g x %.6g mm; tolerance %g mm, clearance %g mm\n\n", size.x, size.y,
                               size.z, options.tolerance, options.clearance);
    std::size_t width = 6;
    for (const Clash &found : findings) width = std::max(width, columns(assembly.parts[found.a].name));
    const auto padded = [&](const std::string &name) { return name + std::string(width + 2 - columns(name), ' '); };

    if (!findings.empty()) text += " no.  kind          depth  distance  " + padded("part A") + "part B\n";
    for (std::size_t i = 0; i < findings.size(); i++) {
        const Clash &found = findings[i];
        text += printed("%4d  %-9s %9.3f %9.3f  ", int(i + 1), kind_name(found), found.depth, found.distance);
        text += on_one_line(padded(assembly.parts[found.a].name) + assembly.parts[found.b].name);
        for (const std::string &note : notes(found)) text += "  [" + note + ']';
        text += i + 1 < findings.size() ? "\n" : "\n\n";
    }
    return text + counted(count(ClashKind::clash), "clash, ", "clashes, ") +
           counted(count(ClashKind::contact), "contact, ", "contacts, ") + std::to_string(count(ClashKind::clearance)) +
           " within clearance\n";
}

std::string Report::json() const {
    Texts parts, rows;
    for (const Instance &part : assembly.parts)
        parts.push_back("{\"name\": " + json_text(part.name) +
                        ", \"file\": " + (part.file.empty() ? "null" : json_text(part.file)) + '}');
    const auto side = [&](std::uint32_t body, std::uint32_t triangle, const Point3D &point) {
        const Instance &part = assembly.parts[body];
        return "{\"part\": " + std::to_string(body) + ", \"name\": " + json_text(part.name) +
               ", \"face\": " + face(part, triangle, "null") + ", \"point\": [" + coordinates(point, ", ") + "]}";
    };
    for (const Clash &found : findings) {
        Texts quoted = notes(found);
        std::transform(quoted.begin(), quoted.end(), quoted.begin(), json_text);
        rows.push_back("{\"kind\": " + json_text(kind_name(found)) + ", \"depth\": " + number(found.depth) +
                       ", \"distance\": " + number(found.distance) + ", \"notes\": [" + joined(quoted, ", ") +
                       "],\n     \"a\": " + side(found.a, found.triangle_a, found.point_a) +
                       ",\n     \"b\": " + side(found.b, found.triangle_b, found.point_b) + '}');
    }
    return "{\n  \"version\": " + json_text(vde_version()) + ",\n  \"unit\": \"mm\"" +
           ",\n  \"tolerance\": " + number(options.tolerance) + ",\n  \"clearance\": " + number(options.clearance) +
           ",\n  \"parts\": " + json_list(parts) + ",\n  \"findings\": " + json_list(rows) + "\n}\n";
}

std::string Report::csv() const {
    // Without the byte-order mark, Excel reads the names in the system's code page.
    std::string text = "\xEF\xBB\xBF"
                       "no,kind,depth_mm,distance_mm,part_a,part_b,notes,face_a,face_b,ax,ay,az,bx,by,bz\r\n";
    for (std::size_t i = 0; i < findings.size(); i++) {
        const Clash &found = findings[i];
        const Instance &a = assembly.parts[found.a], &b = assembly.parts[found.b];
        const Texts cells = {std::to_string(i + 1),
                             kind_name(found),
                             number(found.depth),
                             number(found.distance),
                             csv_text(a.name),
                             csv_text(b.name),
                             joined(notes(found), " + "),
                             face(a, found.triangle_a, ""),
                             face(b, found.triangle_b, ""),
                             coordinates(found.point_a, ","),
                             coordinates(found.point_b, ",")};
        text += joined(cells, ",") + "\r\n";
    }
    return text;
}
