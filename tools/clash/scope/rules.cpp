#include "rules.hpp"
#include "../base/files.hpp"
#include "../base/text.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace {

[[noreturn]] void refuse_at(const toml::source_region &where, const std::string &cause) {
    throw std::runtime_error("line " + std::to_string(where.begin.line) + ": " + cause);
}

/// A key of a rule, and its value.
struct RuleEntry {
    std::string key;
    const toml::node &value;

    std::string text() const {
        if (!value.is_string()) refuse_at(value.source(), key + " needs text in quotes");
        return value.as_string()->get();
    }

    bool truth() const {
        if (!value.is_boolean()) refuse_at(value.source(), key + " needs true or false");
        return value.as_boolean()->get();
    }

    double length() const {
        const double read = value.is_number() ? value.value_or(-1.0) : -1;
        if (!(read >= 0 && std::isfinite(read))) refuse_at(value.source(), key + " needs millimetres, 0 or more");
        return read;
    }
};

Rule parse_rule(const toml::table &table, const std::string &file) {
    Rule rule{valid_utf8(file), table.source().begin.line};
    for (const auto &[key, value] : table) {
        const RuleEntry entry{std::string(key.str()), value};
        if (key == "a")
            rule.a = entry.text();
        else if (key == "b")
            rule.b = entry.text();
        else if (key == "why")
            rule.why = entry.text();
        else if (key == "exact")
            rule.is_exact = entry.truth();
        else if (key == "ignore")
            rule.is_ignored = entry.truth();
        else if (key == "tolerance")
            rule.tolerance = entry.length();
        else if (key == "clearance")
            rule.clearance = entry.length();
        else
            refuse_at(key.source(),
                      "unknown key '" + entry.key + "'; a rule has a, b, ignore, tolerance, clearance, why and exact");
    }
    if (rule.a.empty() || rule.b.empty()) refuse_at(table.source(), "the rule needs both a and b; \"*\" is any part");
    const bool has_length = rule.tolerance || rule.clearance;
    if (!has_length && !table.contains("ignore"))
        refuse_at(table.source(), "the rule needs ignore, tolerance or clearance");
    if (has_length && rule.is_ignored)
        refuse_at(table.source(), "a rule that ignores its pairs can have no tolerance or clearance");
    return rule;
}

void add_rules(const std::string &file, Rules &rules) {
    std::string text = read_utf8(file);
    toml::table top = toml::parse(text);
    for (const auto &entry : top)
        if (entry.first != "rule")
            refuse_at(entry.first.source(),
                      "unknown key '" + std::string(entry.first.str()) + "'; each rule starts with [[rule]]");
    if (toml::node *all = top.get("rule")) {
        toml::array *tables = all->as_array();
        if (!tables || !(tables->empty() || tables->is_array_of_tables()))
            refuse_at(all->source(), "each rule starts with [[rule]], in double brackets");
        for (const toml::node &table : *tables) rules.list.push_back(parse_rule(*table.as_table(), file));
        // TOML lets nothing be appended to an array that is written as `rule = [...]`.
        if (tables->empty() || tables->front().as_table()->is_inline()) {
            std::ostringstream rewritten;
            for (toml::node &table : *tables) {
                table.as_table()->is_inline(false);
                rewritten << "[[rule]]\n" << *table.as_table() << "\n\n";
            }
            text = rewritten.str();
        }
    }
    rules.text += text + (text.empty() || text.back() == '\n' ? "" : "\n");
}

} // namespace

Rules read_rules(const std::vector<std::string> &files) {
    Rules rules;
    for (const std::string &file : files) {
        try {
            try {
                add_rules(file, rules);
            } catch (const toml::parse_error &error) {
                refuse_at(error.source(), std::string(error.description()));
            }
        } catch (const std::runtime_error &error) {
            throw std::runtime_error("--rules " + file + ": " + error.what());
        }
    }
    return rules;
}
