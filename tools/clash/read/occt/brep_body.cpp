// Tessellating a B-rep: how finely, within which limits, and what is lost.
#include "../../base/signals.hpp"
#include "session.hpp"
#include "shapes.hpp"

#include <vde/occt_tessellation.hpp>

#include <BRepAdaptor_Surface.hxx>
#include <BRepBndLib.hxx>
#include <BRepBuilderAPI_Sewing.hxx>
#include <BRepGProp.hxx>
#include <Bnd_Box.hxx>
#include <GProp_GProps.hxx>
#include <GProp_PrincipalProps.hxx>
#include <TopExp.hxx>
#include <TopExp_Explorer.hxx>

#include <cerrno>

namespace {

using ShapeIndex = NCollection_IndexedMap<TopoDS_Shape, TopTools_ShapeMapHasher>;

/// A deflection in millimetres, or the fraction of a part's size if that is more.
struct Fineness {
    double least, per_size;
};
/// For a solid, the triangles only say where to look. A coarser mesh than this saves no time.
constexpr Fineness coarse = {0.1, 1e-3};
/// Triangles tell where sheets cross, and which faces are too small to matter. A fixed deflection would give a ship's
/// hull more of them than Open CASCADE can make in an hour.
constexpr Fineness fine = {0.05, 2e-5};

/// Loose faces are sewn across gaps of up to this fraction of the deflection.
constexpr double sewing_fraction = 0.2;

/// Slivers and cracks leave a solid less open than this.
constexpr double max_open_fraction = 0.01;

bool is_unbounded(const BRepAdaptor_Surface &surface) {
    return Precision::IsInfinite(surface.LastUParameter() - surface.FirstUParameter()) ||
           Precision::IsInfinite(surface.LastVParameter() - surface.FirstVParameter());
}

/// About as many triangles as the mesher gives a face. A chord of length s strays by s^2 k / 8 at curvature k, and the
/// mesher stays well within that.
double estimate_triangles(const TopoDS_Face &face, double deflection) {
    if (!OcctTessellation::has_surface(face) || BRepAdaptor_Surface(face, false).GetType() == GeomAbs_Plane) return 2;
    const BRepAdaptor_Surface surface(face);
    if (is_unbounded(surface)) return 0;
    // A spline of many spans may be flat in places and rough in others.
    const bool is_spline = surface.GetType() == GeomAbs_BSplineSurface;
    const int samples = is_spline ? std::clamp(std::min(surface.NbUKnots(), surface.NbVKnots()) / 4, 3, 32) : 3;
    constexpr double margin = 0.7;
    const double width = surface.LastUParameter() - surface.FirstUParameter(),
                 height = surface.LastVParameter() - surface.FirstVParameter();
    double cells = 0;
    for (int i = 0; i < samples * samples; i++) {
        gp_Pnt point;
        gp_Vec du, dv, duu, dvv, duv;
        surface.D2(surface.FirstUParameter() + width * (i % samples + 0.5) / samples,
                   surface.FirstVParameter() + height * (i / samples + 0.5) / samples, point, du, dv, duu, dvv, duv);
        const Vector3D normal = Vector3D(du).cross(dv).normalized();
        const auto steps = [&](double range, const Vector3D &bend) {
            return std::max(1.0, range * std::sqrt(std::abs(normal.dot(bend)) / (8 * deflection)) / margin);
        };
        cells += steps(width, duu) * steps(height, dvv);
    }
    return 2 * cells / (samples * samples);
}

/// Whether leaving a face out loses nothing: it is narrower than the deflection, or is an unbounded construction plane.
bool is_negligible(const TopoDS_Face &face, double deflection) {
    if (!OcctTessellation::has_surface(face)) return false;
    if (!TopExp_Explorer(face, TopAbs_EDGE).More()) return is_unbounded(BRepAdaptor_Surface(face));
    GProp_GProps area, outline;
    BRepGProp::SurfaceProperties(face, area);
    BRepGProp::LinearProperties(face, outline);
    if (outline.Mass() < 4 * deflection) return true;
    // A broken outline can give an area of 0 for a face of any width, so then only a straight one counts.
    double first, second, third;
    outline.PrincipalProperties().Moments(first, second, third);
    const bool is_straight = std::min({first, second, third}) < outline.Mass() * deflection * deflection;
    return is_straight || (area.Mass() != 0 && 2 * std::abs(area.Mass()) < 0.1 * deflection * outline.Mass());
}

/// A body that is ready for the mesher, with the numbers that its faces had in the file.
class NumberedFaces {
public:
    TopoDS_Shape shape;

    /// Loose faces are sewn, so that neighbours share their vertices and agree on the outside.
    NumberedFaces(const TopoDS_Shape &body, double sewing_tolerance) : shape(body) {
        TopExp::MapShapes(body, TopAbs_FACE, faces_);
        for (int number = 1; number <= faces_.Extent(); number++) numbers_.push_back(number);
        const auto is_sewable = [](const TopoDS_Shape &face) {
            return OcctTessellation::has_surface(TopoDS::Face(face)) && TopExp_Explorer(face, TopAbs_EDGE).More();
        };
        if (body.ShapeType() == TopAbs_COMPOUND && body.NbChildren() > 1 &&
            std::all_of(faces_.cbegin(), faces_.cend(), is_sewable))
            sew(sewing_tolerance);
    }

    int number_of(const TopoDS_Face &face) const {
        const int index = faces_.FindIndex(face);
        return index ? numbers_[std::size_t(index - 1)] : 0;
    }

private:
    /// Leaves the faces as they are if sewing fails, or would drop one.
    void sew(double tolerance) try {
        BRepBuilderAPI_Sewing sewing(tolerance);
        sewing.Load(shape);
        sewing.Perform();
        if (sewing.SewedShape().IsNull() || sewing.NbDeletedFaces() > 0) return;
        for (int number = 1, count = faces_.Extent(); number <= count; number++)
            if (faces_.Add(sewing.ModifiedSubShape(faces_(number))) > int(numbers_.size())) numbers_.push_back(number);
        shape = sewing.SewedShape();
    } catch (const Standard_Failure &) {
    }

    ShapeIndex faces_;
    std::vector<int> numbers_;
};

/// The area vectors of a closed surface cancel. This is what is left of them, as a fraction of the area.
double open_fraction(const Mesh &mesh) {
    double area = 0;
    Vector3D sum;
    for (const Triangle &triangle : mesh.triangles) {
        const Vector3D vector = mesh.area_vector(triangle);
        area += std::sqrt(vector.dot(vector));
        sum += vector;
    }
    return sum.norm() / area;
}

bool is_closed(const Mesh &mesh) {
    return vde::collision::is_closed(vde::collision::Shape::mesh(mesh.vertices, mesh.triangles));
}

class BrepBody : public ModelBody {
public:
    BrepBody(const TopoDS_Shape &shape, Declared declared)
        : shape_(shape), declared_(shape.ShapeType() == TopAbs_SOLID ? Declared::solid : declared) {}

    double triangle_count(const Placement &stretch, std::optional<double> deflection) const override {
        double total = 0;
        with_occt_errors([&] {
            const double scale = scale_of(stretch),
                         chosen = deflection ? *deflection : usual_deflection(scale, first_fineness());
            for (TopExp_Explorer each(shape_, TopAbs_FACE); each.More(); each.Next()) {
                const double count = estimate_triangles(TopoDS::Face(each.Current()), chosen / scale);
                limits::face_triangles.enforce(
                    count, printed(" at a deflection of %g mm; give a larger --deflection", chosen));
                total += count;
            }
        });
        return total;
    }

    Surface surface(const Placement &stretch, std::optional<double> deflection) const override {
        Surface made;
        const double scale = scale_of(stretch);
        with_occt_errors([&] {
            const double least = deflection ? *deflection : usual_deflection(scale, fine);
            made = tessellate(deflection ? *deflection : usual_deflection(scale, first_fineness()), least, scale);
            // The mesher leaves more cracks where it is coarse beside a narrow face.
            if (made.deflection > least && (!made.loss.empty() || !is_closed(made.mesh)) &&
                is_affordable(least / scale))
                made = tessellate(least, least, scale);
        });
        // What is left of the stretch, if a file's matrix is not quite even.
        const Placement rest = stretch * Placement::scaling(1 / scale);
        if (stretch.axes != Placement::scaling(scale).axes) {
            for (Point3D &vertex : made.mesh.vertices) vertex = rest.apply(vertex);
            for (std::uint32_t face = 0; face < made.brep.faces.size(); face++) {
                made.brep.faces[face].surface = {};
                made.unconverted_faces.emplace_back(face, "its placement stretches it unevenly");
            }
            made.brep.edges.clear();
        }
        return made;
    }

    /// Sewing changes tolerances in place, and a solid needs none.
    bool suits_threads() const override { return shape_.ShapeType() == TopAbs_SOLID; }

private:
    static double scale_of(const Placement &stretch) {
        return std::max({stretch.axes[0].norm(), stretch.axes[1].norm(), stretch.axes[2].norm()});
    }

    Fineness first_fineness() const { return shape_.ShapeType() == TopAbs_SOLID ? coarse : fine; }

    bool is_affordable(double deflection) const {
        for (TopExp_Explorer each(shape_, TopAbs_FACE); each.More(); each.Next())
            if (estimate_triangles(TopoDS::Face(each.Current()), deflection) > limits::face_triangles.most)
                return false;
        return true;
    }

    double usual_deflection(double scale, const Fineness &fineness) const {
        if (!diagonal_) {
            Bnd_Box box;
            BRepBndLib::Add(shape_, box);
            diagonal_ = box.IsOpen() ? 0 : std::sqrt(box.SquareExtent());
        }
        return std::max(fineness.least, *diagonal_ * scale * fineness.per_size);
    }

    Surface::Topology topology(std::size_t face_count) const {
        using Topology = Surface::Topology;
        if (shape_.ShapeType() == TopAbs_SOLID)
            return shape_.NbChildren() == 1 ? Topology::single_shell_solid : Topology::solid;
        if (shape_.ShapeType() == TopAbs_SHELL && BRep_Tool::IsClosed(shape_)) return Topology::single_shell_solid;
        if (declared_ == Declared::solid) return Topology::solid;
        // One face or two are a patch or a tube, and not a solid with gaps.
        return declared_ == Declared::surfaces || face_count <= 2 ? Topology::surface_model : Topology::unknown;
    }

    /// Gaps and faces that are narrower than `resolution` do not matter.
    Surface tessellate(double deflection, double resolution, double scale) const {
        errno = 0;
        const NumberedFaces faces(shape_, sewing_fraction * resolution / scale);
        if (has_run_out_of_memory()) throw std::bad_alloc();
        std::optional<OcctTessellation> made(std::in_place, faces.shape, deflection, scale, start_occt_threads());
        if (!made->missing_faces.empty()) {
            // On this thread alone it needs less memory, and a failed allocation shows.
            errno = 0;
            made.emplace(faces.shape, deflection, scale, false);
        }
        const auto matters = [&](const TopoDS_Face &face) {
            return !is_negligible(face, resolution / scale) || has_run_out_of_memory();
        };
        const auto lost = std::size_t(std::count_if(made->missing_faces.begin(), made->missing_faces.end(), matters));
        Surface surface{{}, {}, made->deflection, topology(made->faces.size())};
        if (lost)
            surface.loss = counted(lost, "face", "faces") + " could not be tessellated" +
                           (has_run_out_of_memory() ? ": out of memory" : "");
        made->starts.push_back(made->triangles.size());
        for (std::size_t i = 0; made->deflection > 0 && i < made->faces.size(); i++)
            surface.face_numbers.resize(made->starts[i + 1], faces.number_of(made->faces[i]));
        surface.mesh = {std::move(made->vertices), std::move(made->triangles)};
        surface.brep = std::move(made->brep);
        surface.unconverted_faces = std::move(made->unconverted_faces);
        // The mesher may also cover a face only in part, and say nothing.
        if (!lost && declared_ == Declared::solid && open_fraction(surface.mesh) > max_open_fraction)
            surface.loss = "is a solid, but its triangles do not close";
        return surface;
    }

    TopoDS_Shape shape_;
    Declared declared_;
    mutable std::optional<double> diagonal_;
};

} // namespace

std::shared_ptr<const ModelBody> brep_body(const TopoDS_Shape &shape, Declared declared) {
    return std::make_shared<BrepBody>(shape, declared);
}
