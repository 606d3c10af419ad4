// A file's tree with every instance unfolded, and the names that follow from it.
#pragma once
#include "prototype.hpp"

/// One use of a node.
struct Occurrence {
    /// Of this level alone, with no number.
    std::string name;
    bool is_name_optional = false;
    std::vector<Occurrence> children = {};

    // The rest is for leaves.

    /// Null for a group.
    const Node *node = nullptr;
    /// From the body to the assembly, in millimetres.
    Placement placement = {};
    bool is_hidden = false;
    /// The whole name, as of the last call of `name_leaves`.
    std::string path = {};
    /// Where the slashes between the names of `path` are.
    std::vector<std::uint32_t> separators = {};
    /// The prototype is null for a body that is left out.
    Instance instance = {};
    /// Why all or some of the part is missing, if any is.
    std::string loss = {};
};

struct UnfoldedModel {
    const Model &model;
    Occurrence root;
    /// In the file's order, as of the last call of `name_leaves`.
    std::vector<Occurrence *> leaves = {};

    explicit UnfoldedModel(const Model &model);
};

/// Drops the groups that are empty, shortens the paths, and gives each leaf one that no other has.
void name_leaves(std::vector<UnfoldedModel> &models);

/// Changes the later of any equal names, by adding a number.
void make_unique(const std::vector<std::string *> &names);
