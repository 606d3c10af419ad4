// Which format a file has, by its name.
#pragma once
#include <optional>
#include <string>

enum class Format { step, packed_step, iges, brep, stl, obj, ply, three_mf, gltf };

/// With its dot, in lower case.
std::string extension_of(const std::string &file);
std::optional<Format> format_of(const std::string &file);
/// All the extensions that have a format, for a message.
std::string known_extensions();

/// Whether a file of this format says what its lengths are, so that --unit does not apply.
inline bool states_unit(Format format) {
    return format == Format::step || format == Format::packed_step || format == Format::iges ||
           format == Format::three_mf;
}
