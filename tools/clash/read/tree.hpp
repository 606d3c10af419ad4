// An assembly as a file has it, before it is tessellated.
#pragma once
#include "../assembly.hpp"

#include <Poly_Triangulation.hxx>
#include <TopoDS_Shape.hxx>
#include <gp_Trsf.hxx>

/// Any affine map. A gp_Trsf cannot stretch.
struct Placement {
    gp_Mat linear{1, 0, 0, 0, 1, 0, 0, 0, 1};
    gp_XYZ shift;

    static Placement of(const gp_Trsf &moved) { return {moved.VectorialPart(), moved.TranslationPart()}; }
    Placement operator*(const Placement &inner) const { return {linear * inner.linear, linear * inner.shift + shift}; }
};

/// A body, or a group of further nodes. A group with no name does not show in the names of its parts.
struct Node {
    std::string name = {};
    Placement placement = {};
    /// Null for a group. It has no location of its own.
    TopoDS_Shape body = {};
    std::vector<Node> children = {};
};

/// A file's contents.
struct Model {
    std::string file;
    Node root;
    /// Millimetres in one of its units.
    double unit;
};

/// A body with its full name, and its place in its file.
struct Placed {
    std::string name;
    TopoDS_Shape body;
    Placement placement;
    const Model *model;
};

TopoDS_Shape compound_of(const std::vector<TopoDS_Shape> &shapes);

/// A face that is only triangles, whose nodes are numbered from 1.
TopoDS_Shape face_of(const std::vector<gp_XYZ> &nodes, const std::vector<Poly_Triangle> &triangles);

/// Names and places every body. The result points into `models`, each of which has to hold some surface.
std::vector<Placed> flatten(std::vector<Model> &models);
/// Each body is tessellated once for each scale that it is used at.
std::vector<Instance> tessellate(const std::vector<Placed> &all, std::optional<double> deflection);
