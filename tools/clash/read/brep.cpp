// Open CASCADE's own format, as text or binary.
#include "occt/session.hpp"
#include "occt/shapes.hpp"
#include "source.hpp"

#include <BRepTools.hxx>
#include <BRep_Builder.hxx>
#include <BinTools.hxx>

#include <sstream>

Node read_brep(const Source &source) {
    const bool is_binary = contains(source.bytes.substr(0, 100), "Open CASCADE Topology V");
    if (!is_binary && !contains(source.text().substr(0, 100), "CASCADE Topology V")) fail("is not a BREP file");
    std::stringstream stream;
    if (is_binary)
        stream.str(source.bytes);
    else
        source.for_each_line([&](std::string_view line, std::size_t) { stream << line << '\n'; });
    // Left to itself, Open CASCADE reads on past the end of a file, and may never stop.
    stream.exceptions(std::ios::failbit);
    TopoDS_Shape shape;
    take_complaint();
    try {
        with_progress([&](const Message_ProgressRange &range) {
            if (is_binary)
                BinTools::Read(shape, stream, range);
            else
                BRepTools::Read(shape, stream, BRep_Builder(), range);
        });
    } catch (...) {
        // The first half of a number may be the last thing that was read.
        stream.exceptions({});
        if (!stream.fail() && (stream >> std::ws).eof()) fail("is cut off");
        if (!stream.fail()) throw;
    }
    if (stream.fail()) fail(stream.eof() ? "is cut off" : "is not valid BREP");
    if (const std::string complaint = take_complaint(); !complaint.empty()) fail("is not valid BREP" + complaint);
    return shape.IsNull() ? Node() : Splitter().split(shape);
}
