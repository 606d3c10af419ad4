// The rows of the comparison: their inputs, their peers and their targets.
#pragma once

#include "inputs.hpp"

namespace compare {

/// A row's input, whatever its kind.
struct Workload {
    std::size_t operations = 0;
    std::function<Job(Backend &)> job;
    /// Set for moving boxes.
    const MovingBoxes *boxes = nullptr;
    /// Set for a build.
    std::size_t triangles = 0;
};

using Maker = std::function<Workload(const Sources &)>;

struct Row {
    std::string name;
    Maker make;
    /// The first of them that runs gives the checksum that the others must agree with.
    std::vector<std::string> peers;
    /// On checksums, relative.
    double tolerance = 0;
    /// The least that the fastest peer's time may be over ours. With `ordinary`, the most that ours may be over that.
    double target = 0;
    /// Whether the checksum is a count, in which ours must equal CGAL's.
    bool is_count = false;
    /// The one peer that the target is against, if it is not the fastest.
    std::string rival = {};
    /// Set where we are timed against ourselves on this other input. The peers then only check the answers.
    Maker ordinary = nullptr;
    /// Whether both of those times are divided by the pairs reported.
    bool is_per_pair = false;
    /// Whether ours is also timed with a batch.
    bool has_batch = false;
};

/// The target for the memory of a build.
inline constexpr double most_bytes_a_triangle = 130;

std::vector<Row> all_rows();

} // namespace compare
