#include "formats.hpp"
#include "text.hpp"

namespace {

constexpr std::pair<const char *, Format> formats[] = {
    {".step", Format::step}, {".stp", Format::step},  {".stpz", Format::packed_step}, {".iges", Format::iges},
    {".igs", Format::iges},  {".brep", Format::brep}, {".brp", Format::brep},         {".rle", Format::brep},
    {".stl", Format::stl},   {".obj", Format::obj},   {".ply", Format::ply},          {".3mf", Format::three_mf},
    {".gltf", Format::gltf}, {".glb", Format::gltf}};

} // namespace

std::string extension_of(const std::string &file) {
    const std::size_t dot = file.find_last_of("./\\");
    return dot != file.npos && file[dot] == '.' ? lower_case(file.substr(dot)) : "";
}

std::optional<Format> format_of(const std::string &file) {
    for (const auto &[extension, format] : formats)
        if (extension_of(file) == extension) return format;
    return std::nullopt;
}

std::string known_extensions() {
    std::vector<std::string> extensions;
    for (const auto &entry : formats) extensions.push_back(entry.first);
    return joined(extensions, " ");
}
