// Writes the B-rep files that test_files.py reads, into the current folder. Each holds cubes 10 mm wide.
#include <BRepPrimAPI_MakeBox.hxx>
#include <BRepTools.hxx>
#include <BRep_Builder.hxx>
#include <BinTools.hxx>
#include <IGESBasic_Name.hxx>
#include <IGESControl_Controller.hxx>
#include <IGESControl_Writer.hxx>
#include <IGESData_IGESModel.hxx>
#include <STEPCAFControl_Writer.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <TopoDS_Compound.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>

#include <filesystem>

namespace {

const TopoDS_Shape cube = BRepPrimAPI_MakeBox(10, 10, 10).Shape();

gp_Trsf shifted(double x, double y = 0, double z = 0) {
    gp_Trsf shift;
    shift.SetTranslation(gp_Vec(x, y, z));
    return shift;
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
    IGESControl_Controller::Init();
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
    TopoDS_Compound all;
    BRep_Builder().MakeCompound(all);
    for (const gp_Trsf &place : {gp_Trsf(), mirror, shifted(7, -5, -5) * twice})
        BRep_Builder().Add(all, cube.Located(place, false));
    return BRepTools::Write(all, "text.brep") && BinTools::Write(all, "binary.brep");
}

} // namespace

int main() {
    return !(write_iges("solids.iges", "MM", true) && write_iges("faces.igs", "IN", false) && write_brep() &&
             write_step());
}
