// A file that is being read, and the readers. Each throws std::runtime_error with a cause that follows the file's name.
#pragma once
#include "tree.hpp"

#include <Message_ProgressRange.hxx>
#include <Resource_FormatType.hxx>

#include <string_view>

struct Source {
    std::string path;
    std::string bytes;
    Resource_FormatType encoding;
    Message_ProgressRange progress;
    /// What Open CASCADE has complained of so far.
    const std::vector<std::string> &complaints;

    bool is_utf16() const;
    /// The bytes after any byte-order mark. Throws unless they are text.
    std::string_view text() const;
    /// The lines of the text, without the white space around them.
    std::vector<std::string_view> lines() const;
    /// A name from the file, in UTF-8.
    std::string name(const std::string &raw) const;
    /// Warns if the file is taken as UTF-8 and is not.
    void check_encoding() const;
    /// Throws, with Open CASCADE's first complaint as the detail.
    [[noreturn]] void fail(const std::string &cause) const;
};

/// With U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

/// The little-endian integer of four bytes at `offset`.
inline std::size_t integer_at(const std::string &bytes, std::size_t offset) {
    std::uint32_t value;
    std::memcpy(&value, &bytes[offset], sizeof value);
    return value;
}

Node read_step(const Source &source);
Node read_iges(const Source &source);
Node read_brep(const Source &source);
Node read_stl(const Source &source);
Node read_obj(const Source &source);
Node read_gltf(const Source &source);
