// The tree of parts, as --list prints it.
#include "../base/text.hpp"
#include "report.hpp"

namespace {

std::string marks(const Scope &scope, std::uint32_t item) {
    const Role &role = scope.role_of_item(item);
    if (role.is_ignored) return "  [ignored]";
    if (!scope.tree().items()[item].is_part) return role.unit == item ? "  [as one]" : "";
    if (scope.selection.set_a.empty()) return "";
    return std::string(role.is_in_a ? "  [set A]" : "") + (role.is_in_b ? "  [set B]" : "");
}

} // namespace

std::string as_tree(const Assembly &assembly, const Scope &scope) {
    const std::vector<PartTree::Item> &items = scope.tree().items();
    std::vector<bool> is_checked(items.size());
    for (const Part &part : assembly.parts) is_checked[scope.tree().parts().at(part.name)] = true;
    // The last list is of the items at the top.
    std::vector<std::vector<std::uint32_t>> children(items.size() + 1);
    for (std::uint32_t i = 0; i < items.size(); i++)
        children[std::min<std::size_t>(items[i].parent, items.size())].push_back(i);

    std::string text;
    std::vector<std::pair<std::size_t, std::size_t>> stack = {{items.size(), 0}};
    while (!stack.empty()) {
        auto &[parent, done] = stack.back();
        if (done == children[parent].size()) {
            stack.pop_back();
            continue;
        }
        const std::uint32_t item = children[parent][done++];
        const bool is_part = items[item].is_part;
        const bool is_absent = is_part && !is_checked[item] && !scope.role_of_item(item).is_ignored;
        text += std::string(2 * stack.size() - 2, ' ') + printable(items[item].name) + (is_part ? "" : "/") +
                (is_absent ? "  [not checked]" : marks(scope, item)) + '\n';
        stack.push_back({item, 0});
    }
    return text;
}
