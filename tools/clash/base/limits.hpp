// What the tool refuses to attempt. The manual states each of these.
#pragma once
#include "text.hpp"

#include <stdexcept>

/// Input that is past a limit. It ends the run, where a fault in one part would only leave that part out.
struct LimitError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Limit {
    std::size_t most;
    const char *things;

    /// `advice` follows the message as it is.
    void enforce(double count, const std::string &advice = "") const {
        if (!(count <= double(most)))
            throw LimitError("is past the limit of " + counted(most, things, things) + advice);
    }
};

namespace limits {

constexpr Limit parts{1'000'000, "parts"};
constexpr Limit nodes{10'000'000, "nodes in the tree of parts"};
constexpr Limit depth{256, "levels of nesting"};
/// Instances count once.
constexpr Limit triangles{50'000'000, "triangles"};
/// The time and memory of Open CASCADE's mesher grow faster than a face's triangles.
constexpr Limit face_triangles{250'000, "triangles on one face"};
/// Ear clipping takes quadratic time.
constexpr Limit concave_corners{20'000, "corners of a concave face"};
/// Applies once more than `small_archive` bytes have been unpacked.
constexpr Limit compression{200, "unpacked bytes for each packed byte"};
constexpr std::size_t small_archive = 64 << 20;

} // namespace limits
