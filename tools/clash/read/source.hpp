// A file that is being read, and the readers. Each throws std::runtime_error with a cause that follows the file's name.
#pragma once
#include "read.hpp"

#include <cstring>
#include <functional>

struct Source {
    std::string path;
    std::string bytes;
    const ReadOptions &options;
    Diagnostics &diagnostics;

    /// The bytes after any byte-order mark. Throws unless they are text.
    std::string_view text() const;
    /// Passes each line of the text, without the white space around it, and its number from 1.
    void for_each_line(const std::function<void(std::string_view line, std::size_t number)> &visit) const;
    /// A name from the file, in UTF-8.
    std::string name(std::string_view raw) const;
    /// Warns if the file is taken as UTF-8 and is not.
    void check_encoding() const;

    void warn(const std::string &message) const { diagnostics.warn(path + ": " + message); }
    void warn(const std::string &message, const std::vector<std::string> &names) const {
        diagnostics.warn(path + ": " + message, names);
    }
    /// Records a loss that has no place in the tree of parts.
    void omit(const std::string &part, const std::string &cause) const { diagnostics.omit({path, part, cause}); }
};

[[noreturn]] inline void fail(const std::string &cause) { throw std::runtime_error(cause); }

/// All the bytes of a regular file. Throws with the cause if there are none.
std::string contents(const std::string &file);

/// The little-endian number at `offset`.
template <class Number> Number number_at(std::string_view bytes, std::size_t offset) {
    Number value;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

/// Empty unless all of `word` is a finite number.
std::optional<double> parse_number(std::string_view word);

/// For a line of coordinates from a program that writes "0,5": changes the commas to points. False if it has none, or
/// has points too.
bool replace_decimal_commas(std::string &line);

// Each gives the root of the file's tree. A format that states its unit gives millimetres.
Node read_step(const Source &source);
Node read_iges(const Source &source);
Node read_brep(const Source &source);
Node read_stl(const Source &source);
Node read_obj(const Source &source);
Node read_ply(const Source &source);
Node read_3mf(const Source &source);
Node read_gltf(const Source &source);
