// A file's contents, as a reader gives them: bodies in a tree whose instances share their branches.
#pragma once
#include "../base/limits.hpp"
#include "surface.hpp"

#include <map>
#include <memory>

/// A piece of geometry that the file keeps apart from the rest.
class ModelBody {
public:
    virtual ~ModelBody() = default;

    /// The triangles of a mesh, or about as many as `surface` would give.
    virtual double triangle_count(const Placement &stretch, std::optional<double> deflection) const = 0;

    /// `stretch` scales the body to millimetres. With no `deflection`, a B-rep chooses one, and a mesh has none.
    virtual Surface surface(const Placement &stretch, std::optional<double> deflection) const = 0;

    /// Whether `surface` is slow, and changes nothing that bodies may share, so that several may run at once.
    virtual bool suits_threads() const { return false; }
};

/// A body, a part that could not be read, or a group of further nodes. Copies share what is below them.
class Node {
public:
    /// A group with no name does not show in the names of its parts.
    std::string name;
    Placement placement;
    /// Whether `placement` is in the file's coordinates, and not in those of the group above.
    bool is_absolute = false;
    bool is_hidden = false;
    /// Whether `name` only tells the node from its siblings, so that an only child goes by its group's name.
    bool is_name_optional = false;
    /// Open pieces with the same number above 0 are one part, even if they do not close.
    std::size_t family = 0;
    std::shared_ptr<const ModelBody> body;
    /// Why all or some of the part is missing, if any is.
    std::string loss;

    /// An empty group.
    Node() = default;
    static Node of(std::string name, std::shared_ptr<const ModelBody> body);
    /// An empty group if the mesh has no triangles.
    static Node of(std::string name, Mesh mesh);
    static Node lost(std::string name, std::string cause);
    /// Drops the children that are empty. Throws if the group would unfold to more than the limits.
    static Node group(std::string name, std::vector<Node> children);

    const std::vector<Node> &children() const;
    bool is_empty() const { return part_count() == 0; }
    std::size_t part_count() const { return body || !loss.empty() ? 1 : part_count_; }

private:
    std::shared_ptr<const std::vector<Node>> children_;
    std::size_t part_count_ = 0, node_count_ = 1;
};

/// Makes the node of each definition once, however often it is used. It refuses cycles and deep nesting.
template <class Key> class Definitions {
public:
    /// `name` is for the message about a cycle.
    template <class Make> Node get(const Key &key, const std::string &name, Make make) {
        const auto [found, is_new] = entries_.try_emplace(key);
        Entry &entry = found->second;
        if (is_new) {
            limits::depth.enforce(double(++depth_));
            const std::size_t siblings = std::exchange(height_, 0);
            entry.node = make();
            entry.height = std::exchange(height_, siblings) + 1;
            depth_--;
        } else if (!entry.node) {
            throw LimitError("has a cycle: " + (name.empty() ? "a sub-assembly" : name) + " contains itself");
        }
        limits::depth.enforce(double(depth_ + entry.height));
        height_ = std::max(height_, entry.height);
        return *entry.node;
    }

    bool has(const Key &key) const { return entries_.count(key); }

private:
    struct Entry {
        /// Empty while it is being made.
        std::optional<Node> node;
        std::size_t height = 0;
    };
    std::map<Key, Entry> entries_;
    /// The levels above the definition that is being made, and the most that have been found below it.
    std::size_t depth_ = 0, height_ = 0;
};

struct Model {
    /// As the user named it.
    std::string file;
    Node root;
    /// Millimetres in one of the file's units.
    double unit = 1;
    /// Whether neither the file nor the user has said what the unit is.
    bool is_unit_assumed = false;
    /// What the user asked of a B-rep, or stated for a mesh.
    std::optional<double> deflection = {};
};
