// Writes B-rep files into the current folder: those that the tests read or, with arguments, those of the benchmark.
#include <BRepAlgoAPI_Cut.hxx>
#include <BRepAlgoAPI_Fuse.hxx>
#include <BRepPrimAPI_MakeBox.hxx>
#include <BRepPrimAPI_MakeCylinder.hxx>
#include <BRepPrimAPI_MakeSphere.hxx>
#include <BRepTools.hxx>
#include <BRep_Builder.hxx>
#include <BinTools.hxx>
#include <IGESBasic_Name.hxx>
#include <IGESControl_Controller.hxx>
#include <IGESControl_Writer.hxx>
#include <IGESData_IGESModel.hxx>
#include <STEPCAFControl_Writer.hxx>
#include <STEPControl_Writer.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS_Compound.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>

#include <filesystem>
#include <vector>

namespace {

const TopoDS_Shape cube = BRepPrimAPI_MakeBox(10, 10, 10).Shape();

gp_Trsf shifted(double x, double y = 0, double z = 0) {
    gp_Trsf shift;
    shift.SetTranslation(gp_Vec(x, y, z));
    return shift;
}

TopoDS_Shape compound_of(const std::vector<TopoDS_Shape> &shapes) {
    TopoDS_Compound all;
    BRep_Builder().MakeCompound(all);
    for (const TopoDS_Shape &shape : shapes) BRep_Builder().Add(all, shape);
    return all;
}

/// Two instances of a pair that overlaps by 2. The second pair is 0.5 above the first.
/// The folder `split` has the same with the part in a file of its own, and is the current one afterwards.
bool write_step() {
    const Handle(TDocStd_Document) document = new TDocStd_Document("BinXCAF");
    const auto tool = XCAFDoc_DocumentTool::ShapeTool(document->Main());
    const auto named = [](const TDF_Label &label, const char *name) {
        TDataStd_Name::Set(label, TCollection_ExtendedString(name, true));
        return label;
    };
    const TDF_Label part = named(tool->AddShape(cube), "螺栓"), pair = named(tool->NewShape(), "pair"),
                    top = named(tool->NewShape(), "top");
    for (const double x : {0.0, 8.0}) tool->AddComponent(pair, part, shifted(x));
    for (const double z : {0.0, 10.5}) tool->AddComponent(top, pair, shifted(0, 0, z));
    tool->UpdateAssemblies();
    STEPCAFControl_Writer whole, split;
    if (!whole.Perform(document, "mm.step")) return false;
    named(part, "bolt");
    std::filesystem::create_directory("split");
    std::filesystem::current_path("split");
    return split.Transfer(document, STEPControl_AsIs, "") && split.Write("top.step") == IFSelect_RetDone;
}

/// Two cubes that overlap by 2, as solids or as groups of trimmed surfaces.
bool write_iges(const char *file, const char *unit, bool as_solids) {
    IGESControl_Writer writer(unit, as_solids);
    for (const double x : {0.0, 8.0}) writer.AddShape(BRepPrimAPI_MakeBox(gp_Pnt(x, 0, 0), 10, 10, 10).Shape());
    // The first solid gets a name as a property, and the second as a label.
    for (int i = 1, solids = 0; i <= writer.Model()->NbEntities(); i++) {
        const auto entity = writer.Model()->Entity(i);
        if (entity->TypeNumber() != 186) continue;
        if (solids++) {
            entity->SetLabel(new TCollection_HAsciiString("lid"));
        } else {
            const Handle(IGESBasic_Name) name = new IGESBasic_Name;
            name->Init(1, new TCollection_HAsciiString("底座"));
            entity->AddProperty(name);
            writer.Model()->AddEntity(name);
        }
    }
    return writer.Write(file);
}

/// A cube; its mirror image, from x = -8 to 2; and one of twice the size, from x = 7 to 27.
bool write_brep() {
    gp_Trsf mirror, twice;
    mirror.SetMirror(gp_Ax2(gp_Pnt(1, 0, 0), gp_Dir(1, 0, 0)));
    twice.SetScale(gp_Pnt(), 2);
    const TopoDS_Shape all =
        compound_of({cube, cube.Located(mirror, false), cube.Located(shifted(7, -5, -5) * twice, false)});
    return BRepTools::Write(all, "text.brep") && BinTools::Write(all, "binary.brep");
}

bool write_plain_step(const TopoDS_Shape &shape, const std::string &file) {
    STEPControl_Writer writer;
    return writer.Transfer(shape, STEPControl_AsIs) == IFSelect_RetDone &&
           writer.Write(file.c_str()) == IFSelect_RetDone;
}

/// As STEP, IGES and BREP.
bool write_each(const TopoDS_Shape &shape, const std::string &stem) {
    IGESControl_Writer iges("MM", true);
    return iges.AddShape(shape) && iges.Write((stem + ".igs").c_str()) &&
           BRepTools::Write(shape, (stem + ".brep").c_str()) && write_plain_step(shape, stem + ".step");
}

/// A hub with a shaft that is 20 micrometres too thick for it, and one with a shaft that has as much play.
bool write_fits() {
    std::vector<TopoDS_Shape> all;
    for (const double gap : {-0.02, 0.02}) {
        const auto at = [&](double z) { return gp_Ax2({2500 * gap, 0, z}, {0, 0, 1}); };
        all.push_back(
            BRepAlgoAPI_Cut(BRepPrimAPI_MakeCylinder(at(0), 20, 15), BRepPrimAPI_MakeCylinder(at(0), 10, 15)));
        all.push_back(BRepPrimAPI_MakeCylinder(at(-5), 10 - gap, 40));
    }
    return write_each(compound_of(all), "fits");
}

/// Balls of radius 10 on studs, whose seams and poles lie in various ways, each 2 deep in a block above it.
bool write_studs() {
    std::vector<TopoDS_Shape> all;
    for (const gp_Dir &pole : {gp_Dir(0, 0, 1), gp_Dir(1, 0, 0), gp_Dir(0, 1, 1), gp_Dir(1, 2, 3)})
        for (const double turn : {0.0, 1.5707963267948966, 3.141592653589793, 4.71238898038469}) {
            const gp_Pnt centre(25.0 * double(all.size()), 0, 0);
            const gp_Ax2 frame = gp_Ax2(centre, pole).Rotated(gp_Ax1(centre, pole), turn);
            const TopoDS_Shape stud = BRepPrimAPI_MakeCylinder(gp_Ax2(centre, gp_Dir(0, 0, -1)), 4, 25).Shape();
            all.push_back(BRepAlgoAPI_Fuse(BRepPrimAPI_MakeSphere(frame, 10).Shape(), stud).Shape());
            all.push_back(BRepPrimAPI_MakeBox(centre.Translated(gp_Vec(-12, -12, 8)), 24, 24, 10).Shape());
        }
    const TopoDS_Shape dome = BRepPrimAPI_MakeSphere(10, 0, 1.5707963267948966).Shape();
    return write_plain_step(compound_of(all), "studs.step") &&
           write_plain_step(compound_of({dome, all[1]}), "dome.step");
}

/// The assembly that the tests have in every format: a clash of 2, a contact and a gap of 0.5.
bool write_row() {
    std::vector<TopoDS_Shape> row;
    for (const double x : {0.0, 8.0, 18.0, 28.5})
        row.push_back(BRepPrimAPI_MakeBox(gp_Pnt(x, 0, 0), 10, 10, 10).Shape());
    IGESControl_Writer loose("MM", false);
    for (TopExp_Explorer faces(compound_of({row[0], BRepPrimAPI_MakeBox(gp_Pnt(8, 1, 1), 8, 8, 8).Shape()}),
                               TopAbs_FACE);
         faces.More(); faces.Next())
        loose.AddShape(faces.Current());
    return write_each(compound_of(row), "row") && loose.Write("loose.igs");
}

/// A row of `count` cubes or balls, 10 wide and 0.5 apart.
bool write_many(const std::string &kind, int count) {
    std::vector<TopoDS_Shape> all;
    for (int i = 0; i < count; i++) {
        const gp_Pnt at(10.5 * i, 0, 0);
        all.push_back(kind == "balls"   ? BRepPrimAPI_MakeSphere(at, 5).Shape()
                      : kind == "parts" ? BRepPrimAPI_MakeBox(at, 10, 10, 10).Shape()
                                        : cube.Located(shifted(at.X())));
    }
    // Open CASCADE writes instances to STEP in quadratic time, and to IGES as copies.
    return kind == "instances" ? BRepTools::Write(compound_of(all), "instances.brep")
                               : write_each(compound_of(all), kind);
}

} // namespace

int main(int argc, char **argv) {
    IGESControl_Controller::Init();
    if (argc == 3) return !write_many(argv[1], std::atoi(argv[2]));
    return !(write_row() && write_studs() && write_fits() &&
             write_plain_step(BRepPrimAPI_MakeSphere(50).Shape(), "ball.step") &&
             write_iges("solids.iges", "MM", true) && write_iges("faces.igs", "IN", false) && write_brep() &&
             write_step());
}
