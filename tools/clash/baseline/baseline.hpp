// The JSON report of an earlier revision, and how this run differs from it.
#pragma once
#include "../check/finding.hpp"

struct OldPart {
    std::string name;
    /// Reports of the first release have none.
    std::optional<AABB3D> box = {};
    /// The points of its findings, which then show where it was.
    std::vector<Point3D> points = {};
};

struct OldFinding {
    Severity severity;
    /// Indices into the baseline's parts.
    std::uint32_t a, b;
    Point3D point_a, point_b;
    /// How much deeper a clash may really have been.
    double depth_error;
};

struct Baseline {
    std::string file;
    double tolerance, clearance;
    Selection selection = {};
    std::vector<OldPart> parts = {};
    std::vector<OldFinding> findings = {};
};

/// Reads a JSON report of any version. Throws std::runtime_error with the file and the cause.
Baseline read_baseline(const std::string &file);

/// A finding of the baseline that this run lacks.
struct GoneFinding : OldFinding {
    /// Why this run cannot tell whether it is resolved. Empty if it is.
    std::string cause;
};

struct Comparison {
    const Baseline &baseline;
    std::vector<GoneFinding> resolved = {}, not_compared = {};
};

/// Gives each finding its status. Warns if the baseline was made with other settings, or seems to be of another model.
Comparison compare(const Baseline &baseline, Outcome &outcome, const Assembly &assembly, const Scope &scope,
                   const vde::collision::ClashOptions &options, Diagnostics &diagnostics);
