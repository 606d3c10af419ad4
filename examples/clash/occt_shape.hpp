// From Open CASCADE's TopoDS_Shape to a collision shape, and from its triangles back to the faces.
// Copy this file into your program. SPDX-License-Identifier: MIT OR Apache-2.0
#pragma once
#include <vde/collision.hpp>

#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <TopExp.hxx>
#include <TopTools_IndexedMapOfShape.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Face.hxx>

#include <algorithm>

/// The triangles of a shape, where its location puts them.
///
/// To share one among the instances of a part, make it from `part.Located({})`, and pass each instance's
/// `Location().Transformation()` as the pose.
class OcctShape {
public:
    /// The triangles are multiplied by `scale`, and then lie within `deflection` of the faces.
    /// Faces that are only triangles, as from an STL file, are taken as they are.
    OcctShape(const TopoDS_Shape &source, double deflection, double scale = 1) {
        TopExp::MapShapes(source, TopAbs_FACE, faces_);
        for (int number = 1; number <= faces_.Extent() && !has_surfaces_; number++)
            has_surfaces_ = BRep_Tool::IsGeometric(TopoDS::Face(faces_(number)));
        if (has_surfaces_) BRepMesh_IncrementalMesh(source, deflection / scale, false, 0.3, true);

        std::vector<vde::core::Point3D> vertices;
        std::vector<std::array<std::uint32_t, 3>> triangles;
        for (int number = 1; number <= faces_.Extent(); number++) {
            starts_.push_back(triangles.size());
            TopLoc_Location location;
            const auto mesh = BRep_Tool::Triangulation(TopoDS::Face(faces_(number)), location);
            if (mesh.IsNull()) {
                missing_faces_++;
                continue;
            }
            const auto index = [before = vertices.size()](int node) { return std::uint32_t(before + node - 1); };
            const bool is_mirrored = location.Transformation().VectorialPart().Determinant() < 0;
            const bool is_flipped = (faces_(number).Orientation() == TopAbs_REVERSED) != is_mirrored;
            for (int i = 1; i <= mesh->NbNodes(); i++)
                vertices.push_back(vde::core::Point3D(mesh->Node(i).Transformed(location)) * scale);
            for (int i = 1; i <= mesh->NbTriangles(); i++) {
                int a, b, c;
                mesh->Triangle(i).Get(a, b, c);
                triangles.push_back({index(a), index(is_flipped ? c : b), index(is_flipped ? b : c)});
            }
        }
        vde::collision::MeshOptions options;
        options.deflection = has_surfaces_ ? deflection : 0;
        shape_ = vde::collision::Shape::mesh(vertices, triangles, options);
    }

    const vde::collision::Shape &shape() const { return shape_; }

    /// The face that a result's triangle lies on, numbered from 1 as by TopExp::MapShapes. 0 for VDE_NO_INDEX.
    int face_number(std::uint32_t triangle) const {
        if (triangle == VDE_NO_INDEX) return 0;
        return int(std::upper_bound(starts_.begin(), starts_.end(), triangle) - starts_.begin());
    }

    /// The face itself, or a null one for VDE_NO_INDEX.
    TopoDS_Face face(std::uint32_t triangle) const {
        return triangle == VDE_NO_INDEX ? TopoDS_Face() : TopoDS::Face(faces_(face_number(triangle)));
    }

    /// False if the source was only triangles.
    bool has_surfaces() const { return has_surfaces_; }

    /// How many faces Open CASCADE could not tessellate. Each leaves a hole.
    int missing_faces() const { return missing_faces_; }

private:
    vde::collision::Shape shape_;
    TopTools_IndexedMapOfShape faces_;
    std::vector<std::size_t> starts_;
    bool has_surfaces_ = false;
    int missing_faces_ = 0;
};
