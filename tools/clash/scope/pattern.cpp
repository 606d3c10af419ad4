// A pattern runs as a nondeterministic automaton (Thompson 1968), so a number can be both read and skipped, and the
// parts of a sub-assembly share the work on its path.
#include "pattern.hpp"
#include "../base/text.hpp"

#include <algorithm>
#include <numeric>

namespace {

class Automaton {
public:
    /// The positions in the pattern that the text so far can lead to, in order.
    using States = std::vector<std::size_t>;

    explicit Automaton(const std::string &pattern) : pattern_(folded(pattern)) {}

    States start() const {
        States states;
        enter(states, 0);
        return states;
    }

    States after(States states, std::u32string_view text) const {
        States next;
        for (auto code = text.begin(); code != text.end() && !states.empty(); code++, states.swap(next)) {
            next.clear();
            for (const std::size_t at : states) {
                if (at == pattern_.size()) continue;
                if (pattern_[at] == '*')
                    enter(next, at);
                else if (pattern_[at] == '?' || pattern_[at] == *code)
                    enter(next, at + 1);
            }
        }
        return states;
    }

    /// After an item's name, with or without its number.
    States after(const States &states, const PartTree::Item &item) const {
        const States without = after(states, item.folded_stem), with = after(without, item.folded_number);
        States either;
        std::set_union(without.begin(), without.end(), with.begin(), with.end(), std::back_inserter(either));
        return either;
    }

    bool accepts(const States &states) const { return !states.empty() && states.back() == pattern_.size(); }

private:
    /// Adds a position, and those after it that a * reaches by matching nothing.
    void enter(States &states, std::size_t at) const {
        if (!states.empty() && states.back() >= at) return;
        do states.push_back(at);
        while (at < pattern_.size() && pattern_[at++] == '*');
    }

    std::u32string pattern_;
};

/// Levenshtein's distance, in which the pattern's wildcards are free.
std::size_t edit_distance(std::u32string_view pattern, std::u32string_view name) {
    std::vector<std::size_t> row(name.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char32_t code : pattern) {
        const std::size_t step = code != '*';
        std::size_t diagonal = std::exchange(row[0], row[0] + step);
        for (std::size_t i = 1; i < row.size(); i++) {
            const std::size_t replaced = diagonal + (step && code != '?' && code != name[i - 1]);
            diagonal = std::exchange(row[i], std::min({replaced, row[i] + step, row[i - 1] + step}));
        }
    }
    return row.back();
}

bool is_sought(const PartTree::Item &item, Sought sought) { return sought == Sought::parts || !item.is_part; }

std::vector<std::string> nearest_names(const std::string &pattern, const PartTree &tree, Sought sought) {
    constexpr std::size_t most = 3;
    const std::u32string last = folded(without_number(pattern.substr(pattern.rfind('/') + 1)));
    std::map<std::string_view, const std::u32string *> names;
    for (const PartTree::Item &item : tree.items())
        if (is_sought(item, sought)) names.emplace(without_number(item.name), &item.folded_stem);
    // A name that contains the pattern is near, however long it is.
    std::vector<std::tuple<std::size_t, std::size_t, std::string_view>> ranked;
    for (const auto &[name, stem] : names) {
        const std::size_t whole = edit_distance(last, *stem);
        ranked.emplace_back(std::min(whole, edit_distance(U'*' + last + U'*', *stem) + 1), whole, name);
    }
    std::sort(ranked.begin(), ranked.end());
    std::vector<std::string> nearest;
    for (std::size_t i = 0; i < std::min(most, ranked.size()); i++)
        nearest.push_back('\'' + std::string(std::get<2>(ranked[i])) + '\'');
    return nearest;
}

} // namespace

std::vector<bool> match_pattern(const std::string &pattern, const PartTree &tree, Sought sought,
                                const std::string &subject) {
    const Automaton automaton(pattern);
    const Automaton::States start = automaton.start();
    const std::vector<PartTree::Item> &items = tree.items();
    std::vector<bool> matches(items.size());
    // For each sub-assembly, the states after its path and a slash.
    std::vector<Automaton::States> below(items.size());
    bool has_found = false;
    for (std::size_t i = 0; i < items.size(); i++) {
        const PartTree::Item &item = items[i];
        const bool is_top = item.parent == VDE_NO_INDEX;
        const Automaton::States by_path = automaton.after(is_top ? start : below[item.parent], item);
        matches[i] = (!is_top && matches[item.parent]) || automaton.accepts(by_path) ||
                     automaton.accepts(automaton.after(start, item));
        if (!item.is_part) below[i] = automaton.after(by_path, U"/");
        has_found |= matches[i] && is_sought(item, sought);
    }
    if (has_found) return matches;
    const std::vector<std::string> nearest = nearest_names(pattern, tree, sought);
    throw std::runtime_error(
        subject + " '" + pattern + "' matches no " + (sought == Sought::parts ? "part" : "sub-assembly") +
        (nearest.empty() ? "; there is none"
                         : "; the nearest names are " + joined(nearest, ", ") + ", and --list shows them all"));
}
