// From the shape representations of a STEP product to nodes.
#pragma once
#include "items.hpp"

/// A representation's bodies and mapped items.
struct Contents {
    Node node;
    /// What a product with more than this representation calls it, such as "SOLID". Empty if it has no geometry, not
    /// even curves.
    std::string type = {};
};

class RepresentationReader {
public:
    /// Gives the node of the representation that a mapped item uses.
    using Mapper = std::function<Node(const Representation &)>;

    RepresentationReader(StepEntities &entities, Frames &frames, Mapper mapper);

    /// The contents of those of a product's representations that have geometry. Each item is taken once, and triangles
    /// that only stand in for a B-rep are left out. `is_root` is for a product that nothing places.
    std::vector<Contents> read(const std::vector<Entity> &representations, bool is_root);

    /// Whether a representation has no more than faces of what has been read already, as one for a tolerance has.
    bool repeats_geometry(const Entity &representation) const;

    bool is_hidden(const Entity &entity) const { return hidden_.count(entity.get()); }

    /// The solids and surface models that no product has used, and that are not construction geometry.
    std::vector<Entity> strays() const;

    /// Whether any geometry had no unit of length.
    bool has_assumed_unit = false;
    /// Set when triangles that name no B-rep are left out, as a copy of the B-rep beside them.
    bool has_assumed_copy = false;

private:
    Contents contents(const Entity &given, bool has_brep, std::unordered_set<const void *> &taken);
    bool is_stand_in(const Entity &triangles) const;
    bool is_other_view(const Entity &representation, std::size_t solids);
    Node mapped(const Entity &item, const Representation &holder);

    StepEntities &entities_;
    Frames &frames_;
    Mapper mapper_;
    ItemConverter converter_;
    Splitter splitter_;
    const std::unordered_set<const void *> hidden_;
    /// For the progress bar.
    std::size_t solid_count_, solids_done_ = 0;
};
