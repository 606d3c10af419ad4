// Opens each file, hands it to the reader of its format, and sees to it that every message names the file.
#include "../base/formats.hpp"
#include "../base/signals.hpp"
#include "archive.hpp"
#include "occt/session.hpp"
#include "source.hpp"

#include <cerrno>
#include <filesystem>

namespace {

Node read_root(Source &source, Format format) {
    switch (format) {
    case Format::packed_step:
        source.bytes = unpack_single_file(source.bytes);
        return read_step(source);
    case Format::step:
        return read_step(source);
    case Format::iges:
        return read_iges(source);
    case Format::brep:
        return read_brep(source);
    case Format::stl:
        return read_stl(source);
    case Format::obj:
        return read_obj(source);
    case Format::ply:
        return read_ply(source);
    case Format::three_mf:
        return read_3mf(source);
    default:
        return read_gltf(source);
    }
}

Model read_model(const Input &input, const ReadOptions &options, Diagnostics &diagnostics) {
    const std::optional<Format> format = format_of(input.file);
    if (extension_of(input.file) == ".ifc") fail("is IFC; convert it to .glb with IfcConvert, as the manual says");
    if (std::error_code ignored;
        !format && std::filesystem::is_regular_file(std::filesystem::u8path(input.file), ignored))
        fail("has none of the extensions " + known_extensions());
    std::string bytes = contents(input.file);

    const bool is_gltf = format == Format::gltf, has_unit = states_unit(format.value());
    const double unit = has_unit ? 1 : input.unit.value_or(is_gltf ? 1000 : 1);
    Source source{input.file, std::move(bytes), options, diagnostics};
    const std::size_t omissions = diagnostics.omissions().size();
    Node root;
    with_occt_errors([&] { root = read_root(source, *format); });
    // Open CASCADE takes a failed allocation for a fault in the file, and goes on.
    if (has_run_out_of_memory()) throw std::bad_alloc();
    if (root.is_empty() && diagnostics.omissions().size() == omissions) fail("holds no surfaces");
    return {input.file, root, unit, !has_unit && !is_gltf && !input.unit, input.deflection};
}

} // namespace

std::vector<Model> read_models(const std::vector<Input> &inputs, const ReadOptions &options, Diagnostics &diagnostics) {
    start_occt(options.encoding, options.thread_count);
    std::vector<Model> models;
    std::size_t parts = 0;
    for (const Input &input : inputs) {
        const CrashContext context(input.file, "reading it");
        errno = 0;
        try {
            models.push_back(diagnostics.reading.time([&] { return read_model(input, options, diagnostics); }));
            limits::parts.enforce(double(parts += models.back().root.part_count()), ", with the files before it");
        } catch (const std::exception &error) {
            const bool is_memory = has_run_out_of_memory() || dynamic_cast<const std::bad_alloc *>(&error);
            fail(input.file + ": " + (is_memory ? "out of memory while reading it" : error.what()));
        }
    }
    return models;
}
