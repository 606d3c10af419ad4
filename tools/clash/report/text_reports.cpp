// The table and the CSV.
#include "../base/text.hpp"
#include "report.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <istream>

using namespace vde::collision;

namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
/// The columns of every version. Later ones add theirs at the end.
constexpr std::string_view csv_header =
    "no,kind,depth_mm,distance_mm,part_a,part_b,notes,face_a,face_b,ax,ay,az,bx,by,bz";

/// The shortest text that reads back as the same double.
std::string number(double value) {
    char text[32];
    return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

std::string coordinates(const Point3D &p) { return joined({number(p.x), number(p.y), number(p.z)}, ","); }

std::string face_cell(const Part &part, std::uint32_t triangle) {
    const int found = part.geometry->face_number(triangle);
    return found ? std::to_string(found) : "";
}

std::string text_cell(const std::string &text) {
    std::string quoted = looks_like_a_value(text) ? "\"'" : "\"";
    for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

/// Rounded up, so that it is still a bound.
std::string error_cell(double error) {
    return std::isfinite(error) ? printed("%8.4f", std::ceil(error * 1e4 - 1e-4) / 1e4 + 0.0) : std::string(8, ' ');
}

std::optional<double> volume_of(const Finding &found) {
    return found.common ? std::optional(found.common->volume) : std::nullopt;
}

std::string measure_cell(std::optional<double> value) {
    return value ? printed(*value < 1e4 ? "%10.4g  " : "%10.0f  ", *value) : std::string(12, ' ');
}

/// With no separators in the number, since scripts read these lines.
std::string tally(std::size_t count, const char *one, const char *many) {
    return std::to_string(count) + ' ' + (count == 1 ? one : many);
}

} // namespace

std::size_t Report::count(ClashKind kind) const {
    return std::count_if(findings.begin(), findings.end(), [&](const Clash &found) { return found.kind == kind; });
}

const char *kind_name(const Clash &found) {
    return found.kind == ClashKind::clash ? "clash" : found.kind == ClashKind::contact ? "contact" : "clearance";
}

std::vector<std::string> notes(const Clash &found) {
    std::vector<std::string> notes;
    if (found.is_duplicate()) notes.push_back("duplicate");
    if (found.is_contained()) notes.push_back("contained");
    if (found.is_crossing()) notes.push_back("crossing");
    if (found.has_open_mesh()) notes.push_back("open mesh");
    if (found.is_uncertain()) notes.push_back("uncertain");
    return notes;
}

std::string as_table(const Report &report) {
    const std::vector<Part> &parts = report.assembly.parts;
    const std::vector<Finding> &findings = report.findings;
    const AABB3D box = report.assembly.bounds();
    const Vector3D size = box.max - box.min;
    std::string text = tally(parts.size(), "part", "parts") +
                       printed(" in %.6g x %.6g x %.6g mm; tolerance %g mm, clearance %g mm\n\n", size.x, size.y,
                               size.z, report.options.tolerance, report.options.clearance);
    std::size_t width = 6;
    for (const Clash &found : findings) width = std::max(width, columns(printable(parts[found.a].name)));
    const auto padded = [&](const std::string &name) { return name + std::string(width + 2 - columns(name), ' '); };

    if (!findings.empty())
        text += " no.  kind          depth  distance         gap      +/-  " +
                std::string(report.has_volumes ? "volume mm3    area mm2  " : "") + padded("part A") + "part B\n";
    for (std::size_t i = 0; i < findings.size(); i++) {
        const Finding &found = findings[i];
        text += printed("%4d  %-9s %9.3f %9.3f  ", int(i + 1), kind_name(found), found.depth, found.distance);
        text += printed("%10.4f ", found.gap) + error_cell(found.gap_error) + "  ";
        if (report.has_volumes) text += measure_cell(volume_of(found)) + measure_cell(found.area);
        text += padded(printable(parts[found.a].name)) + printable(parts[found.b].name);
        for (const std::string &note : notes(found)) text += "  [" + note + ']';
        text += i + 1 < findings.size() ? "\n" : "\n\n";
    }
    for (const Omission &omission : report.diagnostics.omissions())
        text += "missing: " + printable(omission.text()) + '\n';
    return text + (report.is_complete() ? "" : "\n") + tally(report.count(ClashKind::clash), "clash, ", "clashes, ") +
           tally(report.count(ClashKind::contact), "contact, ", "contacts, ") +
           std::to_string(report.count(ClashKind::clearance)) + " within clearance" +
           (report.is_complete() ? "\n" : "; not everything was checked\n");
}

std::string as_csv(const Report &report) {
    // Without the byte-order mark, Excel reads the names in the system's code page.
    std::string text = std::string(byte_order_mark).append(csv_header) + ",gap_mm,gap_error_mm" +
                       (report.has_volumes ? ",volume_mm3,area_mm2\r\n" : "\r\n");
    for (std::size_t i = 0; i < report.findings.size(); i++) {
        const Finding &found = report.findings[i];
        const Part &a = report.assembly.parts[found.a], &b = report.assembly.parts[found.b];
        std::vector<std::string> cells = {std::to_string(i + 1),
                                          kind_name(found),
                                          number(found.depth),
                                          number(found.distance),
                                          text_cell(a.name),
                                          text_cell(b.name),
                                          joined(notes(found), " + "),
                                          face_cell(a, found.triangle_a),
                                          face_cell(b, found.triangle_b),
                                          coordinates(found.point_a),
                                          coordinates(found.point_b),
                                          number(found.gap),
                                          std::isfinite(found.gap_error) ? number(found.gap_error) : ""};
        for (const auto value : {volume_of(found), found.area})
            if (report.has_volumes) cells.push_back(value ? number(*value) : "");
        text += joined(cells, ",") + "\r\n";
    }
    for (const auto &[file, part, cause] : report.diagnostics.omissions())
        text += ",missing,,," + text_cell(part) + ",," + text_cell(file + ": " + cause) +
                std::string(report.has_volumes ? 12 : 10, ',') + "\r\n";
    return text;
}

bool is_csv_report(std::istream &file) {
    std::string head(byte_order_mark.size() + csv_header.size(), ' ');
    file.read(head.data(), std::streamsize(head.size()));
    return contains(head, csv_header);
}
