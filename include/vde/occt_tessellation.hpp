// The triangles of an Open CASCADE shape, face by face.
#ifndef VDE_OCCT_TESSELLATION_HPP
#define VDE_OCCT_TESSELLATION_HPP

#include "collision.hpp"

#include <BRepBuilderAPI_Copy.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <NCollection_IndexedMap.hxx>
#include <Poly_Triangulation.hxx>
#include <TopTools_ShapeMapHasher.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Face.hxx>
#include <TopoDS_Iterator.hxx>

#include <algorithm>

/// The triangles of a shape, where its location puts them. Those of a solid face outwards.
struct OcctTessellation {
    std::vector<vde::collision::PlainPoint> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;
    /// The source's faces, in the order of TopExp::MapShapes.
    std::vector<TopoDS_Face> faces;
    /// For each face, the index of its first triangle.
    std::vector<std::size_t> starts;
    /// The faces that Open CASCADE could not tessellate. Each leaves a hole.
    std::vector<TopoDS_Face> missing_faces;
    /// How far the triangles may be from the faces. 0 if the source was only triangles.
    double deflection = 0;

    /// The triangles are multiplied by `scale`, and then lie within `max_deflection` of the faces. Faces that are only
    /// triangles are taken as they are. `source` is not changed. With `is_parallel`, the mesher uses Open CASCADE's
    /// thread pool.
    OcctTessellation(const TopoDS_Shape &source, double max_deflection, double scale = 1, bool is_parallel = true) {
        require(!source.IsNull(), "source: is a null shape");
        require(scale > 0 && std::isfinite(scale), "scale: must be finite and above 0");
        const FaceList given(source);
        for (int number = 1; number <= given.faces.Extent(); number++)
            faces.push_back(TopoDS::Face(given.faces(number)));
        if (std::none_of(faces.begin(), faces.end(), has_surface)) {
            for (std::size_t i = 0; i < faces.size(); i++) append(faces[i], faces[i], given.is_flipped[i], scale);
            return;
        }
        require(max_deflection > 0 && std::isfinite(max_deflection), "deflection: must be finite and above 0");
        deflection = max_deflection;

        // The mesher would reuse any triangles that a file or a viewer left on the faces, however coarse. A copy of
        // the topology has none.
        const TopoDS_Shape copy = BRepBuilderAPI_Copy(source.Located({}), false, false).Shape();
        const double own_scale = std::abs(source.Location().Transformation().ScaleFactor());
        BRepMesh_IncrementalMesh(copy, deflection / (scale * own_scale), false, angular_deflection, is_parallel);
        const FaceList meshed(copy.Moved(source.Location(), false));
        for (std::size_t i = 0; i < faces.size(); i++) {
            const TopoDS_Face &face = faces[i];
            append(face, has_surface(face) ? TopoDS::Face(meshed.faces(int(i + 1))) : face, given.is_flipped[i], scale);
        }
    }

    /// The most radians between the normals of neighbouring triangles.
    static constexpr double angular_deflection = 0.3;

    /// False for a face that is only triangles.
    static bool has_surface(const TopoDS_Face &face) {
        TopLoc_Location ignored;
        return !BRep_Tool::Surface(face, ignored).IsNull();
    }

private:
    struct FaceList {
        NCollection_IndexedMap<TopoDS_Shape, TopTools_ShapeMapHasher> faces;
        /// For each face, whether its triangles must be wound the other way.
        std::vector<bool> is_flipped;

        explicit FaceList(const TopoDS_Shape &shape) { add(shape, false); }

        /// A mirror on a solid turns all its faces inside out. A mirror on a single face is part of that face's
        /// surface, which its orientation already allows for.
        void add(const TopoDS_Shape &shape, bool is_parent_mirrored) {
            if (shape.ShapeType() == TopAbs_FACE) {
                if (faces.Add(shape) > int(is_flipped.size()))
                    is_flipped.push_back((shape.Orientation() == TopAbs_REVERSED) != is_parent_mirrored);
            } else if (shape.ShapeType() < TopAbs_FACE) {
                const bool is_mirrored = shape.Location().Transformation().VectorialPart().Determinant() < 0;
                for (TopoDS_Iterator child(shape); child.More(); child.Next()) add(child.Value(), is_mirrored);
            }
        }
    };

    static void require(bool condition, const char *message) {
        if (!condition) throw vde::collision::Error(VDE_ERR_INVALID, message);
    }

    void append(const TopoDS_Face &face, const TopoDS_Face &meshed, bool is_flipped, double scale) {
        starts.push_back(triangles.size());
        TopLoc_Location location;
        const auto mesh = BRep_Tool::Triangulation(meshed, location);
        if (mesh.IsNull() || mesh->NbTriangles() == 0) return missing_faces.push_back(face);
        const auto index = [before = std::uint32_t(vertices.size())](int node) {
            return before + std::uint32_t(node - 1);
        };
        for (int i = 1; i <= mesh->NbNodes(); i++)
            vertices.push_back(vde::collision::PlainPoint(mesh->Node(i).Transformed(location)) * scale);
        for (int i = 1; i <= mesh->NbTriangles(); i++) {
            int a, b, c;
            mesh->Triangle(i).Get(a, b, c);
            triangles.push_back({index(a), index(is_flipped ? c : b), index(is_flipped ? b : c)});
        }
    }
};

#endif
