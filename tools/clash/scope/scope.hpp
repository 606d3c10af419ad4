// Which pairs a run checks, and by which rule.
#pragma once
#include "../base/diagnostics.hpp"
#include "rules.hpp"
#include "tree.hpp"

/// The patterns of the command line.
struct Selection {
    std::vector<std::string> set_a, set_b, ignore, as_one;

    bool operator==(const Selection &other) const {
        return set_a == other.set_a && set_b == other.set_b && ignore == other.ignore && as_one == other.as_one;
    }
};

/// What the patterns make of a part or a sub-assembly.
struct Role {
    /// A pair needs one part in each set. Without --set-a, every part is in both.
    bool is_in_a = true, is_in_b = true;
    bool is_ignored = false;
    /// The item of the tree that is the outermost sub-assembly around it that counts as one, or VDE_NO_INDEX.
    std::uint32_t unit = VDE_NO_INDEX;
    /// The indices of the rules whose `a` matches, and of those whose `b` does, in order.
    std::vector<std::uint32_t> rules_as_a = {}, rules_as_b = {};
};

/// A part is given by its index in the assembly.
class Scope {
public:
    /// Takes the ignored parts out of `assembly`. Throws std::runtime_error for a pattern that matches nothing, and for
    /// patterns that leave nothing to check.
    Scope(Assembly &assembly, const Selection &selection, const Rules &rules, Diagnostics &diagnostics);

    const Selection &selection;
    const Rules &rules;

    /// It has the ignored parts too, and those that are missing or left out.
    const PartTree &tree() const { return tree_; }
    const std::vector<Part> &ignored() const { return ignored_; }
    const Role &role_of_item(std::uint32_t item) const { return roles_[item]; }
    const Role &role(std::uint32_t part) const { return roles_[items_[part]]; }

    /// Whether the sets and the sub-assemblies that count as one let a pair be checked.
    bool includes(std::uint32_t a, std::uint32_t b) const;
    /// The rule that holds for a pair, or null.
    const Rule *rule_of(std::uint32_t a, std::uint32_t b) const;
    /// A rule's index in the list.
    std::size_t index_of(const Rule *rule) const { return std::size_t(rule - rules.list.data()); }

private:
    void apply_selection();
    void apply_rules(Diagnostics &diagnostics);
    void require_pairs() const;

    PartTree tree_;
    /// For each item of the tree.
    std::vector<Role> roles_;
    /// For each part.
    std::vector<std::uint32_t> items_;
    std::vector<Part> ignored_;
};
