// The world is checked without the rules and then with them, which shows what each rule hides. The second check
// searches only the pairs whose tolerance or clearance has changed.
#include "check.hpp"
#include "../base/terminal.hpp"

#include <algorithm>
#include <tuple>

using namespace vde::collision;

namespace {

std::function<bool(std::size_t, std::size_t)> progress(const char *stage) {
    return [stage](std::size_t done, std::size_t total) {
        show_progress(stage, total ? double(done) / double(total) : 1);
        return true;
    };
}

/// Bodies are numbered in the order added, so a body is also an index into the parts.
World world_of(const Assembly &assembly, const Scope &scope) {
    constexpr std::uint64_t any = 1, set_a = 2, set_b = 4;
    World world;
    std::map<std::uint32_t, AssemblyNode> units;
    for (std::uint32_t i = 0; i < assembly.parts.size(); i++) {
        const Role &role = scope.role(i);
        const Part &part = assembly.parts[i];
        world.add(part.shape(), part.pose, {any | (role.is_in_a ? set_a : 0) | (role.is_in_b ? set_b : 0)});
        if (role.unit == VDE_NO_INDEX) continue;
        const auto [unit, is_new] = units.try_emplace(role.unit);
        if (is_new) world.set_node_options(unit->second = world.add_node(), {true, /* is_one_part */ true});
        world.set_node(i, unit->second, part.pose);
    }
    if (!scope.selection.set_a.empty()) world.set_pair_filter({set_a, set_b});
    return world;
}

/// Gives the world the rules that do not ignore. The parts that match the same of those rules are one class.
void set_rules(World &world, std::size_t part_count, const Scope &scope) {
    const std::vector<Rule> &rules = scope.rules.list;
    const auto judging = [&](const std::vector<std::uint32_t> &indices) {
        std::vector<std::uint32_t> kept;
        for (const std::uint32_t index : indices)
            if (!rules[index].is_ignored) kept.push_back(index);
        return kept;
    };
    std::map<std::array<std::vector<std::uint32_t>, 2>, std::uint32_t> classes;
    for (std::uint32_t i = 0; i < part_count; i++) {
        const Role &role = scope.role(i);
        const auto next = std::uint32_t(classes.size());
        world.set_class(i,
                        classes.try_emplace({judging(role.rules_as_a), judging(role.rules_as_b)}, next).first->second);
    }
    // For each rule, the classes on each of its sides.
    std::vector<std::array<std::vector<std::uint32_t>, 2>> sides(rules.size());
    for (const auto &[matched, number] : classes)
        for (const std::size_t side : {0, 1})
            for (const std::uint32_t index : matched[side]) sides[index][side].push_back(number);
    // A later rule replaces an earlier one.
    for (std::size_t i = 0; i < rules.size(); i++)
        for (const std::uint32_t a : sides[i][0])
            for (const std::uint32_t b : sides[i][1])
                world.set_class_rule(a, b, ClashRule{rules[i].tolerance, rules[i].clearance});
}

Outcome judge(World &world, std::size_t part_count, const Scope &scope, const ClashOptions &options) {
    Outcome outcome;
    std::vector<Clash> all = world.check(options);
    for (const Clash &found : all)
        if (scope.rule_of(found.a, found.b)) outcome.hidden[{found.a, found.b}] = found.kind;
    const std::vector<Rule> &rules = scope.rules.list;
    if (!std::all_of(rules.begin(), rules.end(), [](const Rule &rule) { return rule.is_ignored; })) {
        set_rules(world, part_count, scope);
        all = world.check(options);
    }
    for (const Clash &found : all) {
        const Rule *rule = scope.rule_of(found.a, found.b);
        if (rule && rule->is_ignored) {
            outcome.hidden.try_emplace({found.a, found.b}, found.kind);
            continue;
        }
        outcome.findings.push_back({found, rule});
        if (const auto before = outcome.hidden.find({found.a, found.b});
            before != outcome.hidden.end() && found.kind <= before->second)
            outcome.hidden.erase(before);
    }
    return outcome;
}

/// Adds what the reports want to know of the findings of one kind.
void describe(const World &world, ClashKind kind, WantedDetails wanted, std::vector<Finding> &findings) {
    std::uint32_t flags = (wanted.regions ? VDE_DETAIL_REGIONS : 0) | (wanted.bodies ? VDE_DETAIL_BODY : 0);
    if (wanted.volumes) flags |= kind == ClashKind::clash ? VDE_DETAIL_VOLUME : VDE_DETAIL_PATCHES;
    DescribeOptions options{std::vector<BodyPair>(), progress("measuring")};
    std::vector<Finding *> chosen;
    for (Finding &found : findings)
        if (flags && found.kind == kind) options.pairs->push_back({found.a, found.b}), chosen.push_back(&found);
    std::vector<ClashDetails> details = world.describe(flags, options);
    for (std::size_t i = 0; i < chosen.size(); i++) {
        if (wanted.volumes && kind == ClashKind::clash) chosen[i]->common = details[i].common;
        if (wanted.volumes && kind == ClashKind::contact) chosen[i]->area = details[i].area;
        chosen[i]->body = details[i].body;
        chosen[i]->regions = std::move(details[i].regions);
    }
}

} // namespace

Outcome check_assembly(const Assembly &assembly, const Scope &scope, ClashOptions options, WantedDetails wanted) {
    World world = world_of(assembly, scope);
    options.progress = progress("checking");
    Outcome outcome = judge(world, assembly.parts.size(), scope, options);
    for (const ClashKind kind : {ClashKind::clash, ClashKind::contact, ClashKind::clearance})
        describe(world, kind, wanted, outcome.findings);
    std::stable_sort(outcome.findings.begin(), outcome.findings.end(), [](const Clash &x, const Clash &y) {
        return std::tuple(x.kind, x.gap) < std::tuple(y.kind, y.gap);
    });
    return outcome;
}
