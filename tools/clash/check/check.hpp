// The interference check of an assembly, within a scope.
#pragma once
#include "finding.hpp"

/// The details that the reports want of each finding.
struct WantedDetails {
    bool regions = false, volumes = false, bodies = false;
};

Outcome check_assembly(const Assembly &assembly, const Scope &scope, vde::collision::ClashOptions options,
                       WantedDetails wanted);
