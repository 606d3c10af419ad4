// Which format a file has, by its name.
#pragma once
#include <filesystem>
#include <map>
#include <optional>
#include <string>

enum class Format { step, iges, brep, stl, obj, gltf };

inline std::string lower_case(std::string text) {
    for (char &c : text)
        if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
    return text;
}

inline std::string extension_of(const std::string &file) {
    return lower_case(std::filesystem::u8path(file).extension().u8string());
}

inline std::optional<Format> format_of(const std::string &file) {
    static const std::map<std::string, Format> formats = {
        {".step", Format::step}, {".stp", Format::step},  {".iges", Format::iges}, {".igs", Format::iges},
        {".brep", Format::brep}, {".brp", Format::brep},  {".rle", Format::brep},  {".stl", Format::stl},
        {".obj", Format::obj},   {".gltf", Format::gltf}, {".glb", Format::gltf}};
    const auto found = formats.find(extension_of(file));
    return found == formats.end() ? std::nullopt : std::optional(found->second);
}
