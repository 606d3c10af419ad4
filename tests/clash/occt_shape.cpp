// The header that a host copies: its triangles face outwards, and lead back to their faces.
#include "occt_shape.hpp"
#include "../../tests-c/harness.h"

#include <BRepAdaptor_Surface.hxx>
#include <BRepPrimAPI_MakeBox.hxx>
#include <BRepPrimAPI_MakeCylinder.hxx>
#include <gp_Pln.hxx>

using namespace vde::collision;

namespace {

void each_side_of_a_box(const TopoDS_Shape &box, double scale, const Point3D &centre, double half) {
    const OcctShape made(box, 0.05, scale);
    CHECK(is_closed(made.shape()) && made.has_surfaces() && made.missing_faces() == 0);
    unsigned seen = 0;
    for (const Vector3D &way : {Vector3D(1, 0, 0), {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}})
        for (const Vector3D &aside : {Vector3D(0.1, 0.2, 0.4), {0.4, 0.2, 0.1}, {-0.1, -0.2, -0.4}}) {
            const RayHit hit = made.shape().raycast({centre + aside, way}).value();
            const Point3D at = hit.point / scale;
            CHECK(near((hit.point - centre).dot(way), half) && near(hit.normal.dot(way), 1));
            CHECK(near(BRepAdaptor_Surface(made.face(hit.triangle)).Plane().Distance(gp_Pnt(at.x, at.y, at.z)), 0));
            seen |= 1u << made.face_number(hit.triangle);
        }
    CHECK(seen == 0x7E && made.face_number(VDE_NO_INDEX) == 0 && made.face(VDE_NO_INDEX).IsNull());
}

/// The end of a pin is pushed 1 into the top of a block.
void the_faces_of_a_clash() {
    const OcctShape block(BRepPrimAPI_MakeBox(20, 20, 10).Shape(), 0.01),
        pin(BRepPrimAPI_MakeCylinder(3, 8).Shape(), 0.01);
    const Clash found = check(block.shape(), {}, pin.shape(), Pose::translation({10, 10, 9}), {0.1}).value();
    CHECK(found.kind == ClashKind::clash && near(found.depth, 1));
    CHECK(near(BRepAdaptor_Surface(block.face(found.triangle_a)).Plane().Location().Z(), 10));
    const RayHit side = pin.shape().raycast({{0, 0, 4}, {0.6, 0.8, 0}}).value();
    CHECK(BRepAdaptor_Surface(pin.face(side.triangle)).GetType() == GeomAbs_Cylinder && side.t > 2.99);
}

} // namespace

int main() {
    const TopoDS_Shape box = BRepPrimAPI_MakeBox(10, 10, 10).Shape();
    gp_Trsf mirror;
    mirror.SetMirror(gp_Ax2(gp_Pnt(), gp_Dir(1, 0, 0)));
    each_side_of_a_box(box, 1, {5, 5, 5}, 5);
    each_side_of_a_box(box, 2, {10, 10, 10}, 10);
    each_side_of_a_box(box.Located(mirror, false), 1, {-5, 5, 5}, 5);
    the_faces_of_a_clash();
    return finish();
}
