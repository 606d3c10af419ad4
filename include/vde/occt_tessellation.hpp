// The triangles of an Open CASCADE shape, face by face, with their true faces.
#ifndef VDE_OCCT_TESSELLATION_HPP
#define VDE_OCCT_TESSELLATION_HPP

#include "occt_geometry.hpp"
#include "occt_mesher.hpp"

#include <BRep_Tool.hxx>
#include <NCollection_IndexedMap.hxx>
#include <Poly_PolygonOnTriangulation.hxx>
#include <Poly_Triangulation.hxx>
#include <TopExp_Explorer.hxx>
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
    /// The surfaces and curves, with a face for each of `faces`. Empty if the source was only triangles.
    vde::collision::Brep brep;
    /// The faces whose surfaces could not be converted, by their indices in `faces`, each with the cause.
    std::vector<std::pair<std::uint32_t, std::string>> unconverted_faces;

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

        const double own_scale = std::abs(source.Location().Transformation().ScaleFactor());
        const TopoDS_Shape copy = vde::collision::detail::occt::meshed_copy(
            source.Located({}), deflection / (scale * own_scale), angular_deflection, is_parallel);
        const FaceList meshed(copy.Moved(source.Location(), false));
        EdgeList edges;
        for (std::size_t i = 0; i < faces.size(); i++) {
            const TopoDS_Face &face = has_surface(faces[i]) ? TopoDS::Face(meshed.faces(int(i + 1))) : faces[i];
            const auto first_vertex = std::uint32_t(vertices.size());
            append(faces[i], face, given.is_flipped[i], scale);
            add_face(face, first_vertex, scale);
            add_edges(face, first_vertex, scale, edges);
        }
    }

    /// The most radians between the normals of neighbouring triangles.
    static constexpr double angular_deflection = 0.5;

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

    /// The edges that have been added, with their indices in `brep`.
    struct EdgeList {
        NCollection_IndexedMap<TopoDS_Shape, TopTools_ShapeMapHasher> edges;
        std::vector<std::size_t> indices;
    };

    /// A surface or a curve at a location, and then multiplied by `scale`.
    template <class Geometry>
    static Geometry placed(const Geometry &geometry, const TopLoc_Location &location, double scale) {
        vde::collision::Pose map = location.Transformation();
        for (auto &row : map.m)
            for (double &entry : row) entry *= scale;
        return geometry.transformed(map, scale_of(location, scale));
    }

    static double scale_of(const TopLoc_Location &location, double scale) {
        return std::abs(location.Transformation().ScaleFactor()) * scale;
    }

    /// For the face whose triangles were appended last.
    void add_face(const TopoDS_Face &face, std::uint32_t first_vertex, double scale) {
        const std::size_t count = triangles.size() - starts.back();
        TopLoc_Location location;
        const auto mesh = BRep_Tool::Triangulation(face, location);
        vde::collision::BrepFace made{{}, 0, has_surface(face) ? deflection : 0};
        std::vector<vde::collision::Brep::CornerUvs> uvs;
        if (count > 0 && has_surface(face)) try {
                std::array<double, 2> low = {HUGE_VAL, HUGE_VAL}, high = {-HUGE_VAL, -HUGE_VAL};
                for (int i = 1; i <= mesh->NbNodes(); i++) {
                    const gp_Pnt2d uv = mesh->UVNode(i);
                    low = {std::min(low[0], uv.X()), std::min(low[1], uv.Y())};
                    high = {std::max(high[0], uv.X()), std::max(high[1], uv.Y())};
                }
                const auto surface = BRep_Tool::Surface(face, location);
                const vde::collision::detail::occt::Surface converted(surface, low, high);
                for (std::size_t i = starts.back();
                     converted.surface.c().kind == VDE_SURFACE_NURBS && i < triangles.size(); i++) {
                    uvs.emplace_back();
                    for (std::size_t corner = 0; corner < 3; corner++) {
                        const gp_Pnt2d uv = mesh->UVNode(int(triangles[i][corner] - first_vertex + 1));
                        uvs.back()[corner] = {converted.u(uv.X()), converted.v(uv.Y())};
                    }
                }
                made.surface = placed(converted.surface, location, scale);
                made.tolerance = (BRep_Tool::Tolerance(face) + converted.error) * scale_of(location, scale);
            } catch (const Standard_Failure &failure) {
                unconverted_faces.emplace_back(std::uint32_t(brep.faces.size()), failure.GetMessageString());
            }
        if (count > 0 && uvs.size() == count)
            brep.add_face(made, uvs);
        else
            brep.add_face(made, count);
    }

    /// An edge whose curve cannot be converted is left out, and the library then allows for that.
    void add_edges(const TopoDS_Face &face, std::uint32_t first_vertex, double scale, EdgeList &known) {
        TopLoc_Location of_mesh, location;
        const auto mesh = BRep_Tool::Triangulation(face, of_mesh);
        for (TopExp_Explorer each(face, TopAbs_EDGE); first_vertex < vertices.size() && each.More(); each.Next()) try {
                const TopoDS_Edge &edge = TopoDS::Edge(each.Current());
                double first, last;
                const auto curve = BRep_Tool::Curve(edge, location, first, last);
                const auto polygon = BRep_Tool::PolygonOnTriangulation(edge, mesh, of_mesh);
                if (curve.IsNull() || polygon.IsNull() || !polygon->HasParameters() || BRep_Tool::Degenerated(edge))
                    continue;
                vde::collision::BrepEdge made;
                for (int i = 1; i <= polygon->NbNodes(); i++) {
                    made.vertices.push_back(first_vertex + std::uint32_t(polygon->Node(i) - 1));
                    made.parameters.push_back(polygon->Parameter(i));
                }
                // Two faces share an edge's points, unless their locations round them differently.
                const auto is_same = [&](std::uint32_t a, std::uint32_t b) { return vertices[a] == vertices[b]; };
                if (const int number = known.edges.FindIndex(edge)) {
                    const auto &before = brep.edges[known.indices[std::size_t(number - 1)]].vertices;
                    if (std::equal(before.begin(), before.end(), made.vertices.begin(), made.vertices.end(), is_same))
                        continue;
                }
                const vde::collision::detail::occt::Curve converted(curve, first, last);
                made.curve = placed(converted.curve, location, scale);
                made.tolerance = (BRep_Tool::Tolerance(edge) + converted.error) * scale_of(location, scale);
                if (known.edges.Add(edge) > int(known.indices.size())) known.indices.push_back(brep.edges.size());
                brep.edges.push_back(std::move(made));
            } catch (const Standard_Failure &) {
            }
    }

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
