// The findings as text: for a person, for a program and for a spreadsheet.
#pragma once
#include "assembly.hpp"

struct Report {
    const Assembly &assembly;
    vde::collision::ClashOptions options;
    /// Worst first. Their bodies are indices into the assembly's parts.
    std::vector<vde::collision::Clash> findings;

    std::size_t count(vde::collision::ClashKind kind) const;

    std::string table() const;
    std::string json() const;
    std::string csv() const;
};
