// The adapter: its triangles face outwards, instances share them, and findings lead back to labels and faces.
#include "../../tests-c/harness.h"

#include <vde/occt_assembly.hpp>

#include <BRepAdaptor_Surface.hxx>
#include <BRepPrimAPI_MakeBox.hxx>
#include <BRepPrimAPI_MakeCylinder.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS_Shell.hxx>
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

gp_Trsf shifted(double x, double y = 0, double z = 0) {
    gp_Trsf shift;
    shift.SetTranslation(gp_Vec(x, y, z));
    return shift;
}

gp_Trsf mirror_at(double x) {
    gp_Trsf mirror;
    mirror.SetMirror(gp_Ax2(gp_Pnt(x, 0, 0), gp_Dir(1, 0, 0)));
    return mirror;
}

TopoDS_Shape compound_of(const std::vector<TopoDS_Shape> &shapes) {
    TopoDS_Compound compound;
    BRep_Builder().MakeCompound(compound);
    for (const TopoDS_Shape &shape : shapes) BRep_Builder().Add(compound, shape);
    return compound;
}

template <class Work> vde_status status_of(Work work) {
    try {
        work();
    } catch (const Error &error) {
        return error.status();
    }
    return VDE_OK;
}

/// As IGES gives them: the side at x = 10 is the mirror image of the side at x = 0, and is reversed to face outwards.
TopoDS_Shape box_with_a_mirrored_face() {
    BRepPrimAPI_MakeBox box(10, 10, 10);
    TopoDS_Shell shell;
    BRep_Builder().MakeShell(shell);
    for (const TopoDS_Face &face : {box.BackFace(), box.LeftFace(), box.RightFace(), box.BottomFace(), box.TopFace()})
        BRep_Builder().Add(shell, face);
    BRep_Builder().Add(shell, box.BackFace().Located(mirror_at(5), false).Reversed());
    return shell;
}

/// Triangles from a file claim no deflection, so the mesher would take them for exact.
void stored_triangles_are_neither_used_nor_changed() {
    const TopoDS_Shape pin = BRepPrimAPI_MakeCylinder(50, 8).Shape();
    BRepMesh_IncrementalMesh(pin, 10, false, 1.5);
    TopLoc_Location ignored;
    const auto stored = [&] {
        return BRep_Tool::Triangulation(TopoDS::Face(TopExp_Explorer(pin, TopAbs_FACE).Current()), ignored);
    };
    const auto coarse = stored();
    coarse->Deflection(0);
    const OcctShape made(pin, 0.01);
    for (double angle = 0; angle < 6; angle += 0.1)
        CHECK(made.shape().raycast({{0, 0, 4}, {std::cos(angle), std::sin(angle), 0}}).value().t > 49.985);
    CHECK(stored() == coarse);
}

void a_document() {
    const Handle(TDocStd_Document) document = new TDocStd_Document("BinXCAF");
    const auto tool = XCAFDoc_DocumentTool::ShapeTool(document->Main());
    const auto named = [](const TDF_Label &label, const char *name) {
        TDataStd_Name::Set(label, TCollection_ExtendedString(name, true));
        return label;
    };
    const TopoDS_Shape spare = BRepPrimAPI_MakeBox(1, 1, 1).Shape();
    const TopoDS_Shape solids = compound_of({BRepPrimAPI_MakeBox(gp_Pnt(0, 0, -20), 30, 30, 21).Shape(), spare});
    const TDF_Label cube = named(tool->AddShape(BRepPrimAPI_MakeBox(10, 10, 10).Shape()), "螺栓"),
                    base = named(tool->AddShape(solids, false), "base"), pair = named(tool->NewShape(), "pair"),
                    top = named(tool->NewShape(), "top");
    tool->AddComponent(top, base, gp_Trsf());
    const TDF_Label low = tool->AddComponent(pair, cube, shifted(5, 5, -3));
    tool->AddComponent(pair, cube, shifted(5, 5, 20));
    const TDF_Label shown = tool->AddComponent(top, pair, shifted(0, 0, 3)),
                    hidden = tool->AddComponent(top, pair, shifted(100));
    for (const TDF_Label &label : {hidden, tool->AddSubShape(base, spare)})
        XCAFDoc_DocumentTool::ColorTool(document->Main())->SetVisibility(label, false);

    OcctAssembly assembly(document, 0.05);
    const std::vector<OcctPart> &parts = assembly.parts();
    CHECK(parts.size() == 3 && parts[1].shape == parts[2].shape && assembly.hidden().size() == 2);
    const std::vector<Clash> found = assembly.world().check({0.1});
    CHECK(found.size() == 1 && found[0].a == 0 && found[0].b == 1 && near(found[0].depth, 1));
    CHECK(parts[1].name == "top/pair/螺栓" && parts[1].label == cube);
    CHECK(parts[1].path == std::vector({top, shown, low}) && parts[1].solid.ShapeType() == TopAbs_SOLID);

    const RayHit hit = assembly.world().raycast({{8, 9, 100}, {0, 0, -1}}).value();
    const TopoDS_Face face = parts[2].face(hit.triangle);
    int matches = 0;
    for (TopExp_Explorer each(parts[2].solid, TopAbs_FACE); each.More(); each.Next()) matches += each.Current() == face;
    CHECK(matches == 1 && near(BRepAdaptor_Surface(face).Plane().Location().Z(), 33));
    CHECK(parts[2].face(VDE_NO_INDEX).IsNull() && assembly.missing_faces() == 0);
    CHECK(OcctAssembly(document, 0.05, {1, true}).parts().size() == 6);
}

/// A cube; its mirror image, 2 deep in it; and one of twice the size, 3 deep. All lengths are then multiplied by 10.
void a_compound() {
    const TopoDS_Shape cube = BRepPrimAPI_MakeBox(10, 10, 10).Shape();
    gp_Trsf twice;
    twice.SetScale(gp_Pnt(), 2);
    const TopoDS_Shape all =
        compound_of({cube, cube.Located(mirror_at(1), false), cube.Located(shifted(7, -5, -5) * twice, false)});
    OcctAssembly assembly(all.Located(shifted(50)), 0.05, {10});
    const std::vector<Clash> found = assembly.world().check({0.1});
    CHECK(found.size() == 2 && near(found[0].depth, 20) && near(found[1].depth, 30) && found[0].point_a.x > 499);
    CHECK(assembly.parts()[0].shape == assembly.parts()[1].shape && assembly.parts()[0].label.IsNull());
    CHECK(near(OcctShape(all, 0.05).shape().aabb()->max.x, 27));

    TopoDS_Shape nested = cube;
    for (int level = 0; level < 40; level++) nested = compound_of({nested, nested.Moved(shifted(1))});
    CHECK(status_of([&] { OcctAssembly(nested, 0.05, {1, false, 1000}); }) == VDE_ERR_LIMIT);
    CHECK(status_of([&] { OcctAssembly(cube, 0); }) == VDE_ERR_INVALID);
    CHECK(status_of([&] { OcctShape(TopoDS_Shape(), 0.05); }) == VDE_ERR_INVALID);
}

} // namespace

int main() {
    const TopoDS_Shape box = BRepPrimAPI_MakeBox(10, 10, 10).Shape();
    each_side_of_a_box(box, 1, {5, 5, 5}, 5);
    each_side_of_a_box(box, 2, {10, 10, 10}, 10);
    each_side_of_a_box(box.Located(mirror_at(0), false), 1, {-5, 5, 5}, 5);
    each_side_of_a_box(box_with_a_mirrored_face(), 1, {5, 5, 5}, 5);
    the_faces_of_a_clash();
    stored_triangles_are_neither_used_nor_changed();
    a_document();
    a_compound();
    return finish();
}
