#include "tree.hpp"
#include "../base/text.hpp"

std::string_view without_number(std::string_view name) {
    while (name.size() > 3 && name.back() == ']') {
        const std::size_t open = name.find_last_not_of("0123456789", name.size() - 2);
        if (open == name.npos || open == 0 || open == name.size() - 2 || name[open] != '[') break;
        name = name.substr(0, open);
    }
    return name;
}

std::string without_numbers(std::string_view path) {
    std::string plain;
    for (std::size_t slash; (slash = path.find('/')) != path.npos; path.remove_prefix(slash + 1))
        plain.append(without_number(path.substr(0, slash))) += '/';
    return plain.append(without_number(path));
}

std::string own_name(std::string_view path) {
    std::string plain = without_numbers(path);
    for (std::size_t slash; (slash = plain.rfind('/')) != plain.npos; plain.erase(slash))
        if (plain.compare(slash, plain.npos, "/body") != 0) return plain.substr(slash + 1);
    return plain;
}

std::uint32_t PartTree::add_item(std::string name, std::uint32_t parent, bool is_part) {
    const std::string stem(without_number(name)), number = name.substr(stem.size());
    items_.push_back({std::move(name), parent, is_part, folded(stem), {number.begin(), number.end()}});
    return std::uint32_t(items_.size() - 1);
}

void PartTree::add(const std::string &path, const std::vector<std::uint32_t> &separators) {
    if (parts_.count(path)) return;
    std::uint32_t parent = VDE_NO_INDEX, start = 0;
    for (const std::uint32_t end : separators) {
        const auto [known, is_new] = sub_assemblies_.try_emplace({parent, path.substr(start, end - start)});
        if (is_new) known->second = add_item(known->first.second, parent, false);
        parent = known->second, start = end + 1;
    }
    parts_[path] = add_item(path.substr(start), parent, true);
}

void PartTree::add(const std::string &path) {
    std::vector<std::uint32_t> separators;
    for (std::uint32_t i = 0; i < path.size(); i++)
        if (path[i] == '/') separators.push_back(i);
    add(path, separators);
}
