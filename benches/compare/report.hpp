// Runs a row, prints its table, and holds it against its target.
#pragma once

#include "rows.hpp"

namespace compare {

struct Verdict {
    /// The row's name, and what its figure is.
    std::string label;
    /// NaN if there is nothing to compare with, or if our answer is at fault.
    double figure = 0;
    double target = 0;
    /// Whether the target is the most that the figure may be.
    bool is_ceiling = false;
    /// Whether ours failed, or differs from the peer that checks it.
    bool is_faulty = false;

    bool misses() const { return is_faulty || (is_ceiling ? figure > target : figure < target); }
    void print() const;
};

/// A build has a second verdict, on its memory.
std::vector<Verdict> run_row(const Row &, const Sources &, unsigned threads);

} // namespace compare
