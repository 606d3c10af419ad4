#include "scope.hpp"
#include "pattern.hpp"

#include <algorithm>

namespace {

std::vector<bool> match_any(const std::vector<std::string> &patterns, const PartTree &tree, Sought sought,
                            const char *option) {
    std::vector<bool> any(tree.items().size());
    for (const std::string &pattern : patterns) {
        const std::vector<bool> matches = match_pattern(pattern, tree, sought, option);
        for (std::size_t i = 0; i < any.size(); i++) any[i] = any[i] || matches[i];
    }
    return any;
}

/// One more than the greatest number that is in both sorted lists, or 0.
std::uint32_t last_in_both(const std::vector<std::uint32_t> &few, const std::vector<std::uint32_t> &many) {
    if (few.size() > many.size()) return last_in_both(many, few);
    for (auto each = few.rbegin(); each != few.rend(); each++)
        if (std::binary_search(many.begin(), many.end(), *each)) return *each + 1;
    return 0;
}

} // namespace

Scope::Scope(Assembly &assembly, const Selection &selection_, const Rules &rules_, Diagnostics &diagnostics)
    : selection(selection_), rules(rules_) {
    for (const Part &part : assembly.parts) tree_.add(part.name, part.separators);
    for (const std::string &name : diagnostics.left_out()) tree_.add(name);
    for (const Omission &omission : diagnostics.omissions())
        if (!omission.part.empty()) tree_.add(omission.part);
    roles_.resize(tree_.items().size());
    apply_selection();
    apply_rules(diagnostics);

    std::set<std::string> unwanted;
    for (const auto &[path, item] : tree_.parts())
        if (roles_[item].is_ignored) unwanted.insert(path);
    diagnostics.excuse(unwanted);
    for (Part &part : std::exchange(assembly.parts, {})) {
        const std::uint32_t item = tree_.parts().at(part.name);
        if (!roles_[item].is_ignored) items_.push_back(item);
        (roles_[item].is_ignored ? ignored_ : assembly.parts).push_back(std::move(part));
    }
    require_pairs();
}

void Scope::apply_selection() {
    const std::vector<bool> in_a = match_any(selection.set_a, tree_, Sought::parts, "--set-a"),
                            in_b = match_any(selection.set_b, tree_, Sought::parts, "--set-b"),
                            is_ignored = match_any(selection.ignore, tree_, Sought::parts, "--ignore"),
                            is_one = match_any(selection.as_one, tree_, Sought::sub_assemblies, "--as-one");
    for (std::uint32_t i = 0; i < roles_.size(); i++) {
        const PartTree::Item &item = tree_.items()[i];
        Role &each = roles_[i];
        each.is_ignored = is_ignored[i];
        if (!selection.set_a.empty()) {
            each.is_in_a = in_a[i];
            each.is_in_b = selection.set_b.empty() ? !in_a[i] : bool(in_b[i]);
        }
        if (item.parent != VDE_NO_INDEX) each.unit = roles_[item.parent].unit;
        if (each.unit == VDE_NO_INDEX && is_one[i] && !item.is_part) each.unit = i;
    }
}

void Scope::apply_rules(Diagnostics &diagnostics) {
    std::map<std::string, std::vector<bool>> known;
    for (std::uint32_t index = 0; index < rules.list.size(); index++) {
        const Rule &rule = rules.list[index];
        const auto apply = [&](const char *key, const std::string &name, std::vector<std::uint32_t> Role::*side) {
            const std::string subject = "--rules " + rule.place() + ": " + key + " =";
            if (!rule.is_exact) {
                const auto [matches, is_new] = known.try_emplace(name);
                if (is_new) matches->second = match_pattern(name, tree_, Sought::parts, subject);
                for (std::size_t i = 0; i < roles_.size(); i++)
                    if (matches->second[i]) (roles_[i].*side).push_back(index);
            } else if (const auto part = tree_.parts().find(name); part != tree_.parts().end()) {
                (roles_[part->second].*side).push_back(index);
            } else {
                // An accepted finding may outlive its parts.
                diagnostics.warn(subject + " '" + name + "' is the path of no part, so the rule does nothing");
            }
        };
        apply("a", rule.a, &Role::rules_as_a);
        apply("b", rule.b, &Role::rules_as_b);
    }
}

/// A run that checks no pair would pass for one that finds no clash.
void Scope::require_pairs() const {
    if (items_.size() < 2 && !ignored_.empty()) throw std::runtime_error("--ignore leaves no two parts to check");
    if (selection.set_a.empty()) return;
    std::size_t in_a = 0, in_b = 0, in_either = 0;
    for (const std::uint32_t item : items_) {
        const Role &each = roles_[item];
        in_a += each.is_in_a, in_b += each.is_in_b, in_either += each.is_in_a || each.is_in_b;
    }
    if (in_a == 0) throw std::runtime_error("--set-a matches only parts that are left out");
    if (in_b == 0)
        throw std::runtime_error(selection.set_b.empty()
                                     ? "--set-a matches every part, so none is left to check against"
                                     : "--set-b matches only parts that are left out");
    if (in_either == 1) throw std::runtime_error("--set-a and --set-b match just one part, so there is no pair");
}

bool Scope::includes(std::uint32_t a, std::uint32_t b) const {
    const Role &x = role(a), &y = role(b);
    return ((x.is_in_a && y.is_in_b) || (x.is_in_b && y.is_in_a)) && (x.unit == VDE_NO_INDEX || x.unit != y.unit);
}

const Rule *Scope::rule_of(std::uint32_t a, std::uint32_t b) const {
    const Role &x = role(a), &y = role(b);
    const std::uint32_t number =
        std::max(last_in_both(x.rules_as_a, y.rules_as_b), last_in_both(x.rules_as_b, y.rules_as_a));
    return number ? &rules.list[number - 1] : nullptr;
}
