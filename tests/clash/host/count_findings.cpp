// Counts the clashes and contacts of a STEP file.
#include <vde/occt_assembly.hpp>

#include <STEPCAFControl_Reader.hxx>

#include <iostream>

int main(int argc, char **argv) {
    Handle(TDocStd_Document) document = new TDocStd_Document("BinXCAF");
    if (argc != 2 || !STEPCAFControl_Reader().Perform(argv[1], document)) return 2;

    OcctAssembly assembly(document, /* deflection */ 0.05);
    int clashes = 0, contacts = 0;
    for (const vde::collision::Clash &found : assembly.world().check({/* tolerance */ 0.1}))
        (found.kind == vde::collision::ClashKind::clash ? clashes : contacts)++;
    std::cout << clashes << " clashes, " << contacts << " contacts\n";
    return assembly.missing_faces() ? 2 : 0;
}
