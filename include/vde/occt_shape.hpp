// From Open CASCADE's TopoDS_Shape to a collision shape, and from its triangles back to the faces.
#ifndef VDE_OCCT_SHAPE_HPP
#define VDE_OCCT_SHAPE_HPP

#include "occt_tessellation.hpp"

/// One collision shape for all the faces of a TopoDS_Shape, where its location puts them.
///
/// To share one among the instances of a part, make it from `part.Located({})`, and pass each instance's
/// `Location().Transformation()` as the pose. OcctAssembly does that for a whole document.
class OcctShape {
public:
    /// The triangles are multiplied by `scale`, and then lie within `deflection` of the faces.
    /// Faces that are only triangles, as from an STL file, are taken as they are.
    OcctShape(const TopoDS_Shape &source, double deflection, double scale = 1)
        : OcctShape(OcctTessellation(source, deflection, scale)) {}

    explicit OcctShape(const OcctTessellation &tessellation)
        : faces_(tessellation.faces), starts_(tessellation.starts), has_surfaces_(tessellation.deflection > 0),
          missing_faces_(int(tessellation.missing_faces.size())) {
        const auto warn = [&](std::uint32_t face, std::uint32_t, const std::string &cause) {
            if (face != VDE_NO_INDEX)
                warnings_.push_back("face " + std::to_string(face + 1) + " is checked by its triangles: " + cause);
        };
        for (const auto &[face, cause] : tessellation.unconverted_faces) warn(face, VDE_NO_INDEX, cause);
        shape_ = has_surfaces_ ? tessellation.brep.mesh(tessellation.vertices, tessellation.triangles, {}, warn)
                               : vde::collision::Shape::mesh(tessellation.vertices, tessellation.triangles);
    }

    const vde::collision::Shape &shape() const { return shape_; }

    /// The face that a result's triangle lies on, numbered from 1 as by TopExp::MapShapes. 0 for VDE_NO_INDEX.
    int face_number(std::uint32_t triangle) const {
        if (triangle == VDE_NO_INDEX) return 0;
        return int(std::upper_bound(starts_.begin(), starts_.end(), triangle) - starts_.begin());
    }

    /// The face that a result's triangle lies on, or a null face for VDE_NO_INDEX.
    TopoDS_Face face(std::uint32_t triangle) const {
        const int number = face_number(triangle);
        return number ? faces_[std::size_t(number - 1)] : TopoDS_Face();
    }

    /// False if the source was only triangles.
    bool has_surfaces() const { return has_surfaces_; }

    /// How many faces Open CASCADE could not tessellate. Each leaves a hole.
    int missing_faces() const { return missing_faces_; }

    /// One for each face whose surface was refused, with the cause. Its deflection then counts as a mesh's does.
    const std::vector<std::string> &warnings() const { return warnings_; }

private:
    vde::collision::Shape shape_;
    std::vector<TopoDS_Face> faces_;
    std::vector<std::size_t> starts_;
    bool has_surfaces_;
    int missing_faces_;
    std::vector<std::string> warnings_;
};

#endif
