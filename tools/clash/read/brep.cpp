// The formats that hold B-reps: STEP, IGES and Open CASCADE's own.
#include "../terminal.hpp"
#include "source.hpp"

#include <BRepTools.hxx>
#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <BinTools.hxx>
#include <IGESBasic_SubfigureDef.hxx>
#include <IGESControl_Reader.hxx>
#include <IGESData_IGESEntity.hxx>
#include <IGESData_NameEntity.hxx>
#include <Interface_CheckIterator.hxx>
#include <Interface_Static.hxx>
#include <STEPCAFControl_ExternFile.hxx>
#include <STEPCAFControl_Reader.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <TopoDS_Iterator.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>

#include <filesystem>
#include <map>
#include <sstream>

namespace {

/// Takes shapes apart into bodies. Each solid or closed shell is one, and the loose faces of a compound are one more.
class Splitter {
public:
    std::map<const TopoDS_TShape *, std::string> names;

    Node split(const TopoDS_Shape &shape) {
        const auto [entry, is_new] = done_.try_emplace(shape.TShape().get());
        if (is_new) entry->second = contents(shape.Located({}));
        Node node = entry->second;
        node.placement = Placement::of(shape.Location().Transformation());
        return node;
    }

private:
    static bool is_loose(const TopoDS_Shape &shape) {
        return shape.ShapeType() == TopAbs_FACE || (shape.ShapeType() == TopAbs_SHELL && !BRep_Tool::IsClosed(shape));
    }

    Node contents(const TopoDS_Shape &shape) {
        Node node{names[shape.TShape().get()]};
        if (shape.ShapeType() >= TopAbs_SOLID) {
            if (shape.ShapeType() <= TopAbs_FACE) node.body = shape;
            return node;
        }
        std::vector<TopoDS_Shape> loose;
        for (TopoDS_Iterator each(shape); each.More(); each.Next()) {
            if (is_loose(each.Value()))
                loose.push_back(each.Value());
            else
                node.children.push_back(split(each.Value()));
        }
        if (!loose.empty()) node.children.push_back({"", {}, compound_of(loose)});
        return node;
    }

    /// So that the instances of a compound share the body that is made of its loose faces.
    std::map<const TopoDS_TShape *, Node> done_;
};

Node node_of(const TDF_Label &label, Splitter &splitter) {
    TDF_Label product = label;
    const bool is_instance = XCAFDoc_ShapeTool::GetReferredShape(label, product);
    Node node;
    if (Handle(TDataStd_Name) name; product.FindAttribute(TDataStd_Name::GetID(), name))
        node.name = valid_utf8(TCollection_AsciiString(name->Get()).ToCString());
    if (is_instance) node.placement = Placement::of(XCAFDoc_ShapeTool::GetLocation(label).Transformation());
    if (TDF_LabelSequence components; XCAFDoc_ShapeTool::GetComponents(product, components)) {
        for (const TDF_Label &component : components) node.children.push_back(node_of(component, splitter));
    } else if (const TopoDS_Shape shape = XCAFDoc_ShapeTool::GetShape(product); !shape.IsNull()) {
        node.children.push_back(splitter.split(shape));
    }
    return node;
}

/// Null if it has none. NameValue would give a label with its subscript, as in "bolt(0)".
Handle(TCollection_HAsciiString) name_of(const Handle(IGESData_IGESEntity) & entity) {
    if (const auto subfigure = Handle(IGESBasic_SubfigureDef)::DownCast(entity)) return subfigure->Name();
    return entity->NbTypedProperties(STANDARD_TYPE(IGESData_NameEntity)) ? entity->NameValue() : entity->ShortLabel();
}

/// Open CASCADE goes on past an entity that it cannot read or convert, and a part or a face is then missing.
void warn_of_failures(const Source &source, const XSControl_Reader &reader) {
    Interface_CheckIterator checks = reader.WS()->TransferReader()->TransientProcess()->CheckList(true);
    checks.Start();
    if (checks.More() && checks.Value()->HasFailed())
        warn(source.path + ": not all of it could be converted (" + valid_utf8(checks.Value()->CFail(1)) + ')');
}

} // namespace

Node read_step(const Source &source) {
    const std::string_view text = source.text();
    if (text.substr(0, 4096).find("ISO-10303-21") == text.npos) source.fail("is not a STEP file");
    if (text.rfind("END-ISO-10303-21") == text.npos) source.fail("is cut off: it has no END-ISO-10303-21");
    source.check_encoding();

    // Open CASCADE finds the files that this one refers to only from an absolute path.
    const std::string absolute = std::filesystem::absolute(std::filesystem::u8path(source.path)).u8string();
    STEPCAFControl_Reader reader;
    reader.SetColorMode(false);
    reader.SetGDTMode(false);
    Interface_Static::SetIVal("read.step.codepage", source.encoding);
    if (std::istringstream stream{std::string(text)};
        reader.ChangeReader().ReadStream(absolute.c_str(), stream) != IFSelect_RetDone)
        source.fail("is not valid STEP");
    Handle(TDocStd_Document) document = new TDocStd_Document("BinXCAF");
    Node root;
    const bool has_shapes = reader.Transfer(document, source.progress);
    for (const Handle(STEPCAFControl_ExternFile) &part : reader.ExternFiles())
        if (part->GetLoadStatus() != IFSelect_RetDone)
            source.fail("refers to " + valid_utf8(part->GetName()->ToCString()) + ", which is missing or damaged");
    if (!has_shapes) return root;
    warn_of_failures(source, reader.Reader());

    TDF_LabelSequence labels;
    XCAFDoc_DocumentTool::ShapeTool(document->Main())->GetFreeShapes(labels);
    Splitter splitter;
    for (const TDF_Label &label : labels) root.children.push_back(node_of(label, splitter));
    return root;
}

Node read_iges(const Source &source) {
    // A line ends in the letter of its section and a number. The sections run from S to T.
    std::string sections;
    for (const std::string_view line : source.lines())
        if (const std::size_t letter = line.find_last_not_of("0123456789 "); letter != line.npos)
            sections += letter + 8 == line.size() ? line[letter] : '?';
    if (sections.find_first_of("SG") != 0) source.fail("is not an IGES file");
    if (sections.back() != 'T') source.fail("is cut off: it has no terminate section");
    source.check_encoding();

    IGESControl_Reader reader;
    if (reader.ReadFile(source.path.c_str()) != IFSelect_RetDone) source.fail("is not valid IGES");
    if (!reader.TransferRoots(source.progress)) return {};
    warn_of_failures(source, reader);

    Splitter splitter;
    const auto process = reader.WS()->TransferReader()->TransientProcess();
    for (int i = 1; i <= process->NbMapped(); i++) {
        const auto entity = Handle(IGESData_IGESEntity)::DownCast(process->Mapped(i));
        const TopoDS_Shape shape = TransferBRep::ShapeResult(process->MapItem(i));
        if (entity.IsNull() || shape.IsNull()) continue;
        const auto given = name_of(entity);
        if (given.IsNull()) continue;
        TCollection_AsciiString name = given->String();
        name.LeftAdjust();
        name.RightAdjust();
        splitter.names.try_emplace(shape.TShape().get(), source.name(name.ToCString()));
    }
    return {"", {}, {}, {splitter.split(reader.OneShape())}};
}

Node read_brep(const Source &source) {
    const std::string_view head = std::string_view(source.bytes).substr(0, 100);
    const bool is_binary = head.find("Open CASCADE Topology V") != head.npos;
    if (!is_binary && source.text().substr(0, 100).find("CASCADE Topology V") == head.npos)
        source.fail("is not a BREP file");
    std::stringstream stream;
    if (is_binary)
        stream.str(source.bytes);
    else
        for (const std::string_view line : source.lines()) stream << line << '\n';
    // Left to itself, Open CASCADE reads on past the end of a file, and may never stop.
    stream.exceptions(std::ios::failbit);
    TopoDS_Shape shape;
    try {
        if (is_binary)
            BinTools::Read(shape, stream, source.progress);
        else
            BRepTools::Read(shape, stream, BRep_Builder(), source.progress);
    } catch (...) {
        if (!stream.fail()) throw;
    }
    if (stream.fail()) source.fail(stream.eof() ? "is cut off" : "is not valid BREP");
    if (shape.IsNull()) return {};
    return {"", {}, {}, {Splitter().split(shape)}};
}
