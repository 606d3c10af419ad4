// From the bodies of the files to shapes and poses.
#include "../terminal.hpp"
#include "tree.hpp"

#include <vde/occt_shape.hpp>

#include <BRepBndLib.hxx>
#include <Bnd_Box.hxx>
#include <TopExp_Explorer.hxx>

#include <map>
#include <memory>

namespace {

/// A copy of a body that is only triangles, with its nodes multiplied by `linear`.
TopoDS_Shape stretched(const TopoDS_Shape &body, const gp_Mat &linear) {
    std::vector<TopoDS_Shape> faces;
    for (TopExp_Explorer each(body, TopAbs_FACE); each.More(); each.Next()) {
        TopLoc_Location location;
        const auto mesh = BRep_Tool::Triangulation(TopoDS::Face(each.Current()), location);
        std::vector<gp_XYZ> nodes;
        std::vector<Poly_Triangle> triangles;
        for (int i = 1; i <= mesh->NbNodes(); i++) nodes.push_back(linear * mesh->Node(i).Transformed(location).XYZ());
        for (int i = 1; i <= mesh->NbTriangles(); i++) triangles.push_back(mesh->Triangle(i));
        faces.push_back(face_of(nodes, triangles));
    }
    return compound_of(faces);
}

/// The factor by which `linear` scales, unless it stretches. The factor is rounded to within 7e-7, so that instances
/// whose matrices differ by rounding share their triangles. What is left over stays within the 1e-5 that a pose allows.
std::optional<double> even_scale(const gp_Mat &linear) {
    const double steps = 1 << 19;
    const double scale = std::exp2(std::round(std::log2(std::abs(linear.Determinant())) / 3 * steps) / steps);
    for (int i = 1; i <= 3; i++)
        for (int j = 1; j <= i; j++)
            if (!(std::abs(linear.Column(i).Dot(linear.Column(j)) / (scale * scale) - (i == j)) < 3e-6))
                return std::nullopt;
    return scale;
}

class Tessellator {
public:
    explicit Tessellator(std::optional<double> deflection) : deflection_(deflection) {}

    /// Empty for a body with no triangles.
    std::optional<Instance> place(const Placed &placed) {
        const auto &[linear, shift] = placed.placement;
        const std::optional<double> scale = even_scale(linear);
        const std::shared_ptr<OcctShape> made =
            scale ? shared(placed, *scale) : make(placed, stretched(placed.body, linear), 1);
        if (!made->shape().aabb()) return std::nullopt;

        Instance instance{placed.name, made->shape(), vde::core::Pose::translation(gp_Pnt(shift * placed.model->unit))};
        for (int i = 0; scale && i < 9; i++) instance.pose.m[i / 3][i % 3] = linear(i / 3 + 1, i % 3 + 1) / *scale;
        instance.file = placed.model->file;
        if (made->has_surfaces())
            instance.face_number = [made](std::uint32_t triangle) { return made->face_number(triangle); };
        return instance;
    }

private:
    std::shared_ptr<OcctShape> shared(const Placed &placed, double scale) {
        std::shared_ptr<OcctShape> &made = made_[{placed.body.TShape().get(), scale}];
        return made ? made : made = make(placed, placed.body, scale);
    }

    std::shared_ptr<OcctShape> make(const Placed &placed, const TopoDS_Shape &body, double scale) {
        scale *= placed.model->unit;
        const auto made = std::make_shared<OcctShape>(
            body, deflection_ ? *deflection_ : usual_deflection(placed, body, scale), scale);
        if (made->missing_faces())
            warn(placed.model->file + ": " + placed.name +
                 ": faces that could not be tessellated are left out: " + std::to_string(made->missing_faces()));
        return made;
    }

    /// A fixed deflection would give a ship's hull more triangles than Open CASCADE can make in an hour.
    double usual_deflection(const Placed &placed, const TopoDS_Shape &body, double scale) {
        const double finest = 0.05, share_of_size = 2e-5;
        const TopExp_Explorer faces(body, TopAbs_FACE);
        if (!faces.More() || !BRep_Tool::IsGeometric(TopoDS::Face(faces.Current()))) return finest;
        Bnd_Box box;
        BRepBndLib::Add(body, box);
        const double coarse = box.IsOpen() ? 0 : std::sqrt(box.SquareExtent()) * scale * share_of_size;
        if (coarse > finest && !std::exchange(has_warned_, true))
            warn(placed.model->file + ": parts over 2.5 m, such as " + placed.name +
                 ", are tessellated to 1/50,000 of their size; --deflection overrides that");
        return std::max(finest, coarse);
    }

    std::optional<double> deflection_;
    bool has_warned_ = false;
    std::map<std::pair<const void *, double>, std::shared_ptr<OcctShape>> made_;
};

} // namespace

std::vector<Instance> tessellate(const std::vector<Placed> &all, std::optional<double> deflection) {
    Tessellator tessellator(deflection);
    std::vector<Instance> parts;
    for (const Placed &placed : all) {
        show_progress("tessellating", double(&placed - all.data()) / double(all.size()));
        const std::string where = placed.model->file + ": " + placed.name + ": ";
        try {
            if (const auto instance = tessellator.place(placed)) parts.push_back(*instance);
        } catch (const vde::collision::Error &error) {
            throw std::runtime_error(where + error.what());
        } catch (const Standard_Failure &failure) {
            throw std::runtime_error(where + "Open CASCADE failed: " + failure.GetMessageString());
        }
    }
    if (parts.empty()) throw std::runtime_error(all.at(0).model->file + ": holds no surface that can be tessellated");
    return parts;
}
