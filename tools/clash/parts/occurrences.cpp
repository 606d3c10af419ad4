#include "occurrences.hpp"

#include <algorithm>
#include <filesystem>
#include <unordered_map>

namespace {

/// Adds a node's occurrence to `siblings`. A group with no name is dissolved.
void unfold(const Node &node, const Placement &outer, bool is_hidden, double unit, std::vector<Occurrence> &siblings) {
    const Placement placement = (node.is_absolute ? Placement::scaling(unit) : outer) * node.placement;
    is_hidden |= node.is_hidden;
    const bool is_leaf = node.children().empty();
    if (is_leaf || !node.name.empty()) siblings.push_back({valid_utf8(node.name), node.is_name_optional});
    if (is_leaf) {
        Occurrence &leaf = siblings.back();
        leaf.node = node.is_empty() ? nullptr : &node;
        leaf.placement = placement;
        leaf.is_hidden = is_hidden;
        leaf.loss = node.loss;
    }
    std::vector<Occurrence> &children = node.name.empty() ? siblings : siblings.back().children;
    for (const Node &child : node.children()) unfold(child, placement, is_hidden, unit, children);
}

/// Makes a group's only child stand in its place, under the group's name.
void collapse(Occurrence &group) {
    Occurrence only = std::move(group.children[0]);
    only.name = std::move(group.name);
    only.is_name_optional = group.is_name_optional;
    group = std::move(only);
}

void prune(Occurrence &group) {
    std::vector<Occurrence> &children = group.children;
    for (Occurrence &child : children) prune(child);
    const auto is_empty = [](const Occurrence &child) { return !child.node && child.children.empty(); };
    children.erase(std::remove_if(children.begin(), children.end(), is_empty), children.end());
    // A part of one solid needs no name for that solid.
    if (children.size() == 1 && (children[0].name.empty() || children[0].is_name_optional)) collapse(group);
}

/// Tells equal names apart, as in "bolt[1]" and "bolt[2]". A number that a sibling has in its own name is skipped.
std::vector<std::string> numbered(std::vector<std::string> names) {
    struct Count {
        std::size_t total = 0, last = 0;
    };
    std::unordered_map<std::string, Count> counts;
    for (std::string &name : names) counts[name = name.empty() ? "body" : name].total++;
    for (std::string &name : names) {
        Count &count = counts[name];
        if (count.total == 1) continue;
        const std::string stem = name;
        do name = stem + '[' + std::to_string(++count.last) + ']';
        while (counts.count(name));
    }
    return names;
}

void list(Occurrence &occurrence, const std::string &path, std::vector<std::uint32_t> separators,
          std::vector<Occurrence *> &leaves) {
    if (occurrence.node) {
        occurrence.path = path;
        occurrence.separators = std::move(separators);
        return leaves.push_back(&occurrence);
    }
    std::vector<std::string> names;
    for (const Occurrence &child : occurrence.children) names.push_back(child.name);
    names = numbered(std::move(names));
    if (!path.empty()) separators.push_back(std::uint32_t(path.size()));
    for (std::size_t i = 0; i < names.size(); i++)
        list(occurrence.children[i], (path.empty() ? "" : path + '/') + names[i], separators, leaves);
}

} // namespace

UnfoldedModel::UnfoldedModel(const Model &model_)
    : model(model_), root{valid_utf8(std::filesystem::u8path(model.file).filename().u8string())} {
    unfold(model.root, Placement::scaling(model.unit), false, model.unit, root.children);
}

void name_leaves(std::vector<UnfoldedModel> &models) {
    std::vector<std::string> files;
    for (UnfoldedModel &each : models) {
        prune(each.root);
        // What all parts are inside of says nothing about any.
        while (each.root.children.size() == 1) collapse(each.root);
        files.push_back(each.root.name);
    }
    files = numbered(std::move(files));
    std::vector<std::string *> paths;
    for (std::size_t i = 0; i < models.size(); i++) {
        UnfoldedModel &each = models[i];
        each.leaves.clear();
        list(each.root, models.size() > 1 || each.root.node ? files[i] : "", {}, each.leaves);
        for (Occurrence *leaf : each.leaves) paths.push_back(&leaf->path);
    }
    // A name with a slash in it may equal a path.
    make_unique(paths);
}

void make_unique(const std::vector<std::string *> &names) {
    // Each name that is taken, with the last number that was added to it.
    std::unordered_map<std::string, std::size_t> taken;
    std::vector<std::string *> repeats;
    for (std::string *name : names)
        if (!taken.try_emplace(*name, 1).second) repeats.push_back(name);
    for (std::string *name : repeats) {
        const std::string stem = *name;
        do *name = stem + '[' + std::to_string(++taken[stem]) + ']';
        while (!taken.try_emplace(*name, 1).second);
    }
}
