// From Open CASCADE's shapes to nodes.
#pragma once
#include "../../model/model.hpp"

#include <TopoDS_Shape.hxx>

/// What a file says that a shape is. Healing turns a solid with a gap into an open shell.
enum class Declared { nothing, solid, surfaces };

/// A body whose triangles are made from a solid, a shell or a compound of loose faces.
std::shared_ptr<const ModelBody> brep_body(const TopoDS_Shape &shape, Declared declared);

/// One of the shapes that a file lists side by side.
struct ShapeItem {
    /// Null if nothing is left of it.
    TopoDS_Shape shape;
    bool is_hidden = false;
    Declared declared = Declared::nothing;
    /// Why all or some of it is missing, if any is.
    std::string loss = {};
    std::string name = {};
    /// Applies after the location of a shape that is not a loose face.
    Placement placement = {};
};

/// Takes shapes apart into bodies. Each solid or closed shell is one, and the loose faces of a compound are one more.
class Splitter {
public:
    std::map<const void *, std::string> names_by_shape;

    Node split(const TopoDS_Shape &shape, Declared declared = Declared::nothing);

    /// One node for each item, but the loose faces of all are one node at the end, or two if some are hidden.
    std::vector<Node> split(const std::vector<ShapeItem> &items);

private:
    Definitions<const void *> nodes_;
    /// Alive, so that no other shape takes an address that is a key.
    std::vector<TopoDS_Shape> kept_;
};
