// The CSV report. Later versions only add columns.
#include "../base/text.hpp"
#include "report.hpp"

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

} // namespace

std::string as_csv(const Report &report) {
    // Without the byte-order mark, Excel reads the names in the system's code page.
    std::string text = std::string(byte_order_mark).append(csv_header) + ",gap_mm,gap_error_mm" +
                       (report.has_volumes ? ",volume_mm3,area_mm2" : "") + ",group,status,rule\r\n";
    for (std::size_t i = 0; i < report.findings.size(); i++) {
        const Finding &found = report.findings[i];
        const Part &a = report.assembly.parts[found.a], &b = report.assembly.parts[found.b];
        std::vector<std::string> cells = {std::to_string(i + 1),
                                          kind_name(found.kind),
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
        for (const auto value : {found.volume(), found.area})
            if (report.has_volumes) cells.push_back(value ? number(*value) : "");
        cells.push_back(std::to_string(found.group + 1));
        cells.push_back(found.status ? status_name(*found.status) : "");
        cells.push_back(found.judged_by ? std::to_string(report.scope.index_of(found.judged_by) + 1) : "");
        text += joined(cells, ",") + "\r\n";
    }
    for (const auto &[file, part, cause] : report.diagnostics.omissions())
        text += ",missing,,," + text_cell(part) + ",," + text_cell(file + ": " + cause) +
                std::string(report.has_volumes ? 15 : 13, ',') + "\r\n";
    return text;
}

bool is_csv_report(std::istream &file) {
    std::string head(byte_order_mark.size() + csv_header.size(), ' ');
    file.read(head.data(), std::streamsize(head.size()));
    return contains(head, csv_header);
}
