// The adapter gives the library every kind of surface, so that gaps are those of the B-rep at any deflection.
#include "../../tests-c/harness.h"

#include <vde/occt_assembly.hpp>

#include <BRepAlgoAPI_Cut.hxx>
#include <BRepBuilderAPI_GTransform.hxx>
#include <BRepBuilderAPI_MakeEdge.hxx>
#include <BRepBuilderAPI_MakeFace.hxx>
#include <BRepBuilderAPI_MakeWire.hxx>
#include <BRepBuilderAPI_NurbsConvert.hxx>
#include <BRepFilletAPI_MakeFillet.hxx>
#include <BRepPrimAPI_MakeBox.hxx>
#include <BRepPrimAPI_MakeCone.hxx>
#include <BRepPrimAPI_MakeCylinder.hxx>
#include <BRepPrimAPI_MakePrism.hxx>
#include <BRepPrimAPI_MakeRevol.hxx>
#include <BRepPrimAPI_MakeSphere.hxx>
#include <BRepPrimAPI_MakeTorus.hxx>
#include <Geom_Ellipse.hxx>
#include <Geom_SurfaceOfLinearExtrusion.hxx>
#include <gp_Parab.hxx>

#include <functional>

using namespace vde::collision;

namespace {

/// A slab is brought to each of some gaps from a shape, along a direction in which the shape reaches to `reach`.
void against_a_slab(const TopoDS_Shape &source, const gp_Dir &way, double reach, double scale = 1) {
    const Shape slab = Shape::box({200, 200, 50});
    gp_Trsf turn;
    turn.SetDisplacement(gp_Ax3(), gp_Ax3({0, 0, 0}, way));
    for (const double deflection : {0.02, 0.5}) {
        const OcctShape made(source, deflection, scale);
        CHECK(made.warnings().empty());
        for (const double gap : {-0.003, 0.0, 0.003}) {
            const Pose pose = Pose::translation(Vector3D(way) * (reach * scale + 50 + gap)) * Pose(turn);
            const Clash found = check(made.shape(), {}, slab, pose, {0.001, 0.05}).value();
            CHECK(std::abs(found.gap - gap) <= found.gap_error && found.gap_error <= 1e-4 && !found.is_uncertain());
        }
    }
}

TopoDS_Shape face_of(const TopoDS_Edge &edge) { return BRepBuilderAPI_MakeFace(BRepBuilderAPI_MakeWire(edge), true); }

void every_kind_of_surface() {
    const gp_Dir way(2, 3, 6), level(3, 4, 0);
    const double across = std::hypot(way.X(), way.Y());
    const gp_Elips flat(gp_Ax2(), 8, 5), upright(gp_Ax2({20, 0, 0}, {0, 1, 0}, {1, 0, 0}), 8, 5);
    const TopoDS_Shape cam = BRepPrimAPI_MakePrism(face_of(BRepBuilderAPI_MakeEdge(flat)), gp_Vec(0, 0, 7));
    const TopoDS_Shape ring = BRepPrimAPI_MakeRevol(face_of(BRepBuilderAPI_MakeEdge(upright)), gp::OZ());
    const struct {
        TopoDS_Shape shape;
        gp_Dir way;
        double reach;
    } cases[] = {{BRepPrimAPI_MakeSphere(9), way, 9},
                 {BRepPrimAPI_MakeTorus(20, 3), way, 20 * across + 3},
                 {BRepPrimAPI_MakeCone(4, 0, 3), gp_Dir(1.8, 2.4, 4), 2.4},
                 {BRepPrimAPI_MakeCylinder(6, 10), way, 6 * across + 10 * way.Z()},
                 {cam, level, std::hypot(8 * 0.6, 5 * 0.8)},
                 {cam, way, std::hypot(8 * way.X(), 5 * way.Y()) + 7 * way.Z()},
                 {ring, way, 20 * across + std::hypot(8 * across, 5 * way.Z())}};
    gp_Trsf mirror;
    mirror.SetMirror(gp::ZOX());
    for (const auto &each : cases) {
        against_a_slab(each.shape, each.way, each.reach);
        against_a_slab(BRepBuilderAPI_NurbsConvert(each.shape), each.way, each.reach);
        against_a_slab(each.shape.Moved(mirror, false), each.way.Transformed(mirror), each.reach, 2.5);
    }

    // These have no exact NURBS, or none with the same parameters.
    const Handle(Geom_Surface) wall = new Geom_SurfaceOfLinearExtrusion(new Geom_Ellipse(flat), {0, 0, 1});
    against_a_slab(BRepBuilderAPI_MakeFace(new Geom_OffsetSurface(wall, 1.5), 0.2, 2.0, 0.0, 7.0, 1e-7), level,
                   std::hypot(8 * 0.6, 5 * 0.8) + 1.5);
    // x = y^2 / 8, whose farthest point along (-0.6, 0.8) is at y = 16/3.
    const TopoDS_Edge parabola = BRepBuilderAPI_MakeEdge(gp_Parab(gp_Ax2(), 2), -9, 9);
    against_a_slab(BRepPrimAPI_MakePrism(parabola, gp_Vec(0, 0, 7)), gp_Dir(-3, 4, 0), 32.0 / 15);
}

/// The edges of the hole are splines, on a curved face.
void a_pin_across_a_shaft() {
    const gp_Ax2 across({-20, 1, 15}, {1, 0, 0.2});
    const OcctShape shaft(BRepAlgoAPI_Cut(BRepPrimAPI_MakeCylinder(10, 40), BRepPrimAPI_MakeCylinder(across, 4, 40)),
                          0.2);
    for (const double gap : {-0.003, 0.0, 0.003}) {
        const OcctShape pin(BRepPrimAPI_MakeCylinder(across, 4 - gap, 40), 0.3);
        const Clash found = check(shaft.shape(), {}, pin.shape(), {}, {0.001, 0.05}).value();
        CHECK(std::abs(found.gap - gap) <= std::min(found.gap_error, 1e-5) && found.gap_error <= 2e-4 &&
              !found.is_uncertain());
    }
}

bool has_gap(const Shape &a, const Shape &b, const Pose &pose, double gap) {
    const auto found = check(a, {}, b, pose, {0.001, gap + 1});
    return found && std::abs(found->gap - gap) <= found->gap_error && found->gap_error <= 1e-4;
}

TopoDS_Shape rounded_box(double inset) {
    const TopoDS_Shape box =
        BRepPrimAPI_MakeBox(gp_Pnt(inset - 10, inset - 8, inset - 10), gp_Pnt(10 - inset, 8 - inset, 10 - inset));
    BRepFilletAPI_MakeFillet fillet(box);
    for (TopExp_Explorer each(box, TopAbs_EDGE); each.More(); each.Next())
        fillet.Add(2 - inset, TopoDS::Edge(each.Current()));
    return fillet.Shape();
}

void a_rounded_box_in_its_pocket() {
    const OcctShape pocket(
        BRepAlgoAPI_Cut(BRepPrimAPI_MakeBox(gp_Pnt(-15, -15, -15), gp_Pnt(15, 15, 0)), rounded_box(0)), 0.1);
    for (const double gap : {-0.003, 0.0, 0.003})
        CHECK(has_gap(pocket.shape(), OcctShape(rounded_box(gap), 0.3).shape(), {}, gap));
}

/// Stretched, a corner is a NURBS with a pole, where one triangle goes a quarter of the way round.
void a_ball_beside_a_pole() {
    gp_GTrsf stretch;
    stretch.SetVectorialPart({1.5, 0, 0, 0, 0.7, 0, 0, 0, 1});
    const OcctShape part(BRepBuilderAPI_GTransform(rounded_box(0), stretch), 0.3);
    const Shape ball = Shape::sphere(0.001);
    for (const double down : {0.001, 0.1, 0.225, 0.3})
        for (const double round : {0.1, 0.7, 1.107, 1.5}) {
            const Vector3D on{-std::sin(down) * std::cos(round), -std::sin(down) * std::sin(round), -std::cos(down)};
            const Vector3D off = Vector3D{on.x / 3, on.y / 1.4, on.z / 2}.normalized() * 0.004;
            CHECK(has_gap(part.shape(), ball,
                          Pose::translation(Vector3D{3 * on.x - 12, 1.4 * on.y - 4.2, 2 * on.z - 8} + off), 0.003));
        }
}

/// The triangles of the two sides cross, and at first the mesher tears the ends of the tube.
void walls_that_are_thinner_than_the_deflection() {
    const auto hollow = [](double wall, double end) {
        const gp_Ax2 turned({0, 0, end}, {0, 0, 1}, {1, 0.13, 0});
        return BRepAlgoAPI_Cut(BRepPrimAPI_MakeCylinder(20, 40),
                               BRepPrimAPI_MakeCylinder(turned, 20 - wall, 40 - 2 * end))
            .Shape();
    };
    for (const OcctShape &made : {OcctShape(hollow(0.02, -1), 0.05), OcctShape(hollow(0.02, 0.02), 0.5)}) {
        CHECK(has_gap(made.shape(), Shape::sphere(5), Pose::translation({14, 0, 20}), 0.98));
        CHECK(has_gap(made.shape(), Shape::sphere(0.002), Pose::translation({0, 19.984, 20}), -0.006));
    }
}

void a_face_that_is_off_its_triangles() {
    OcctTessellation made(BRepPrimAPI_MakeCylinder(6, 10).Shape(), 0.05);
    made.brep.faces[0].surface = BrepSurface::cylinder({}, {0, 0, 1}, 7);
    const OcctShape rod(made);
    CHECK(rod.warnings().size() == 1 && rod.warnings()[0].find("face 1 is checked by its triangles") == 0);
    const Shape slab = Shape::box({50, 50, 50});
    CHECK(check(rod.shape(), {}, slab, Pose::translation({56, 0, 0}), {0.001, 1}).value().is_uncertain());
    CHECK(near(check(rod.shape(), {}, slab, Pose::translation({0, 0, 59.99}), {0.001}).value().gap, -0.01));
}

} // namespace

int main() {
    every_kind_of_surface();
    a_pin_across_a_shaft();
    a_rounded_box_in_its_pocket();
    a_ball_beside_a_pole();
    walls_that_are_thinner_than_the_deflection();
    a_face_that_is_off_its_triangles();
    return finish();
}
