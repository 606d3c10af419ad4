// From Open CASCADE's shapes to nodes.
#pragma once
#include "../../model/model.hpp"

#include <TopoDS_Shape.hxx>

/// A body whose triangles are made from a solid, a shell or a compound of loose faces. `is_surface_model` says that
/// the file gives it as surfaces, and not as a solid.
std::shared_ptr<const ModelBody> brep_body(const TopoDS_Shape &shape, bool is_surface_model);

/// One of the shapes that a file lists side by side.
struct ShapeItem {
    /// Null if nothing is left of it.
    TopoDS_Shape shape;
    bool is_hidden = false;
    bool is_surface_model = false;
    /// Why all or some of it is missing, if any is.
    std::string loss = {};
    std::string name = {};
};

/// Takes shapes apart into bodies. Each solid or closed shell is one, and the loose faces of a compound are one more.
class Splitter {
public:
    std::map<const void *, std::string> names_by_shape;

    Node split(const TopoDS_Shape &shape, bool is_surface_model = false);

    /// One node for each item, but the loose faces of all are one node at the end, or two if some are hidden.
    std::vector<Node> split(const std::vector<ShapeItem> &items);

private:
    Definitions<const void *> nodes_;
    /// Alive, so that no other shape takes an address that is a key.
    std::vector<TopoDS_Shape> kept_;
};
