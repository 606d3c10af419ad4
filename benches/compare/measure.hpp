// Times a row. Each backend has a process of its own, since the peers disagree on Eigen, TBB and libstdc++. They take
// their passes in turn, and the best time of each slice of a pass counts.
#pragma once

#include "rows.hpp"

#include <numeric>

namespace compare {

/// What the passes of one backend have found.
struct Measured {
    static constexpr std::size_t most_slices = 32;

    /// A slow peer does only the first of them.
    std::size_t slices = 0, operations = 0;
    double best[most_slices] = {}, checksums[most_slices] = {};
    double last_pass = 0;
    /// Over the first pass: the bytes of a build, the candidates of moving boxes, or the support calls.
    double extra = 0;
    int passes = 0;
    /// Whether a later pass had another checksum.
    bool is_unstable = false;

    /// Of one operation, in seconds.
    double time() const { return std::accumulate(best, best + slices, 0.0) / double(operations); }
    double checksum(std::size_t first_slices = most_slices) const {
        return std::accumulate(checksums, checksums + first_slices, 0.0);
    }
};

struct Entrant {
    /// A module's name, and after a dash that of a variant.
    std::string name;
    const Workload *workload = nullptr;
    /// One pass is enough for a peer that only checks answers.
    bool is_timed = true;
    /// "absent", "failed" or "timed out", or else empty.
    std::string failure = {};
    Measured measured = {};

    bool is_ours() const { return name.rfind("ours", 0) == 0; }
    bool has_run() const { return failure.empty(); }
};

/// The clock is processor time for one thread, and wall time for more.
void measure(std::vector<Entrant> &entrants, unsigned threads);

} // namespace compare
